"""Hands DataFrames, documents and sparse matrices to the library, as columns."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gtm import _core
from gtm._errors import UsageError
from gtm._from_arrow import convert_foreign_source
from gtm._labels import format_label, infer_label_type
from gtm._request import is_list
from gtm._sources import Matrix, Sparse

LARGEST_EXACT_DOUBLE = 2**53


def add_column(table: _core.Table, name: str, cells: pd.Series[Any] | pd.Index[Any]) -> None:
    if cells.dtype.kind in "iuf":
        numbers = np.ascontiguousarray(cells.to_numpy(np.float64, na_value=np.nan))
        if cells.dtype.kind == "f":
            return table.add_numbers(name, "real", numbers)
        if not (np.abs(numbers) >= LARGEST_EXACT_DOUBLE).any():
            return table.add_numbers(name, "int", numbers)
    try:
        values = pd.Categorical(cells) if cells.dtype == "category" else None
        codes, labels = pd.factorize(cells) if values is None else (values.codes, values.categories)
    except TypeError as error:
        raise UsageError(
            f"error: column `{name}` holds lists or the like\n"
            "  help: give each item a row with DataFrame.explode, or leave the column out"
        ) from error
    spelt = list(map(format_label, labels.tolist()))
    table.add_labels(name, infer_label_type(labels), np.ascontiguousarray(codes, np.int32), spelt)


def holds_positions(index: pd.Index[Any]) -> bool:
    """Whether it is the index that pandas gives by default."""
    return isinstance(index, pd.RangeIndex) and index.name is None


def from_frame(frame: pd.DataFrame, keeps_positions: bool = False) -> _core.Table:
    """The index comes first, as `to_csv` would write it."""
    table = _core.Table(infer_label_type(frame.columns))
    for level, name in enumerate(frame.index.names):
        is_wanted = keeps_positions if name is None else name not in frame.columns
        if is_wanted:
            add_column(
                table, "" if name is None else str(name), frame.index.get_level_values(level)
            )
    for heading, cells in frame.items():
        add_column(table, format_label(heading), cells)
    if keeps_positions and holds_positions(frame.index):
        table.mark_positions()
    return table


def ids_at(ids: Collection[object] | None, count: int, places: NDArray[Any], axis: str) -> Any:
    if ids is None:
        return places
    labels = pd.Index(list(ids), tupleize_cols=False)
    if len(labels) != count or labels.has_duplicates or labels.hasnans:
        raise UsageError(f"error: the {axis} need {count} ids, all different and none missing")
    return pd.Categorical.from_codes(places, labels)


def cells_of(matrix: Matrix, has_counts: bool) -> list[Any]:
    """The row, the column and the value of each stored cell."""
    cells = matrix.cells.tocsr()
    if not cells.has_canonical_format:
        cells = cells.copy()
        cells.sum_duplicates()
    lengths, columns, values = np.diff(cells.indptr), cells.indices, cells.data
    if has_counts:
        # With a count of 0, an empty row is a member all the same.
        empty = cells.indptr[:-1][lengths == 0]
        columns, values = np.insert(columns, empty, 0), np.insert(values, empty, 0)
        values = values.astype(np.float64)
        lengths = np.maximum(lengths, 1)
    rows = np.repeat(np.arange(len(lengths)), lengths)
    return [
        ids_at(matrix.rows, cells.shape[0], rows, "matrix's rows"),
        ids_at(matrix.columns, cells.shape[1], columns, "matrix's columns"),
        values,
    ]


def by_id(source: Iterable[Any]) -> pd.Series[Any]:
    """A list's ids are its positions."""
    if isinstance(source, pd.Series):
        return source
    if isinstance(source, Mapping):
        ids = pd.Index(list(source), tupleize_cols=False)
        return pd.Series(list(source.values()), ids, dtype=object)
    return pd.Series(list(source), dtype=object)


def in_order(tokens: Iterable[object]) -> list[object]:
    """The order of a set changes from one process to the next, and the results would with it."""
    return sorted(tokens, key=format_label) if isinstance(tokens, set | frozenset) else list(tokens)


def tokens_of(documents: pd.Series[Any], has_ids: bool) -> list[Any]:
    if not all(is_list(tokens) and not isinstance(tokens, Mapping) for tokens in documents):
        raise UsageError(
            "error: each document must be a list of tokens\n"
            "  help: give texts that are still to be split with text=, and rows as a DataFrame"
        )
    # With a missing word, an empty document is a member all the same.
    lists = [in_order(tokens) or [None] for tokens in documents]
    lengths = np.fromiter(map(len, lists), np.int64, len(lists))
    if not has_ids and len(lists) > 0 and (lengths == 2).all():
        raise UsageError(
            "error: these pairs could be rows, or documents of two tokens each\n"
            "  help: give rows as a DataFrame, or documents as a dict with their ids"
        )
    if any(isinstance(tokens[0], tuple) for tokens in lists):
        raise UsageError(
            "error: a token cannot be a tuple\n"
            "  help: give words and their counts as a sparse matrix, or as a DataFrame with counts="
        )
    words = np.fromiter(chain.from_iterable(lists), object, lengths.sum())
    codes, ids = pd.factorize(documents.index.to_flat_index())
    return [
        pd.Categorical.from_codes(np.repeat(codes, lengths), ids),
        pd.Series(words, dtype=object),
    ]


def from_columns(names: list[str], columns: list[Any], has_positions: bool) -> _core.Table:
    table = _core.Table("text")
    # A table of words alone takes no ids.
    for name, cells in zip(names, columns[-len(names) :], strict=True):
        add_column(table, name, pd.Series(cells, dtype=cells.dtype, copy=False))
    if has_positions and len(names) == len(columns):
        table.mark_positions()
    return table


def to_table(
    keyword: str, name: str, source: object, outline: Callable[[], _core.Outline]
) -> tuple[str, _core.Table]:
    """Gives the option that reads the table, which for a sparse matrix the model decides."""
    source = convert_foreign_source(source)
    if isinstance(source, pd.DataFrame):
        return keyword, from_frame(source, keyword != "data" and keyword != "counts")
    if keyword == "labels" and is_list(source):
        labels = by_id(source)
        return keyword, from_frame(labels.to_frame(labels.name or "label"), True)
    # The library reports a table that the model lacks.
    columns = outline().tables.get(name, ["id", "word"])
    if isinstance(source, Mapping) and columns[0] in source:
        raise UsageError(
            f"error: `{columns[0]}` could be a column of {name}, or the id of a document\n"
            "  help: give columns as a DataFrame, or documents as a Series"
        )
    if isinstance(source, Matrix | Sparse):
        if keyword in ("data", "counts", "wide") and len(columns) in (2, 3):
            matrix = source if isinstance(source, Matrix) else Matrix(source)
            has_counts = len(columns) == 2
            names = [*columns, "count"] if has_counts else columns
            table = from_columns(names, cells_of(matrix, has_counts), matrix.rows is None)
            return "counts" if has_counts else "data", table
    elif is_list(source) and getattr(source, "ndim", 1) == 1 and len(columns) <= 2:
        documents = by_id(source)
        has_positions = holds_positions(documents.index) and not isinstance(source, Mapping)
        if keyword == "data":
            has_ids = isinstance(source, Mapping | pd.Series)
            return keyword, from_columns(columns, tokens_of(documents, has_ids), has_positions)
        if keyword == "text":
            texts = [documents.index.to_flat_index(), documents.array]
            return keyword, from_columns([*columns[:-1], "text"], texts, has_positions)
    raise UsageError(
        f"error: {keyword}= cannot fill {name}({', '.join(columns)}) "
        f"from a {type(source).__name__}\n  help: give a DataFrame or a path"
    )
