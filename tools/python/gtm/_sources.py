"""The kinds of data that can stand where the command takes a file."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, runtime_checkable

if TYPE_CHECKING:
    import pandas as pd


@runtime_checkable
class Sparse(Protocol):
    """A SciPy sparse matrix or array."""

    def tocsr(self) -> Any: ...


@runtime_checkable
class ArrowStream(Protocol):
    """An Arrow table, a Polars DataFrame, or anything else that exports Arrow's columns."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


@dataclass(frozen=True)
class Matrix:
    """A SciPy sparse matrix, with ids for its rows and columns in place of their positions."""

    cells: Sparse
    rows: Collection[object] | None = None
    columns: Collection[object] | None = None


FilePath: TypeAlias = str | os.PathLike[str]
Documents: TypeAlias = Iterable[Iterable[object]] | Mapping[Any, Iterable[object]]
Frame: TypeAlias = "pd.DataFrame | pd.Series[Any] | ArrowStream"
Source: TypeAlias = "FilePath | Frame | Sparse | Matrix | Documents"
Sources: TypeAlias = Mapping[str, Source]


def is_parquet_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and os.fsdecode(source).lower().endswith(
        ".parquet"
    )
