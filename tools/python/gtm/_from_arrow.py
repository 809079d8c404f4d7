"""Turns Polars and Arrow data, and Parquet files, into their pandas or plain equivalents."""

from __future__ import annotations

import importlib
import os
from typing import Any

import pandas as pd

from gtm._errors import Error, UsageError
from gtm._sources import ArrowStream, is_parquet_path


def import_pyarrow(module_name: str) -> Any:
    try:
        return importlib.import_module(module_name)
    except ImportError as error:
        raise UsageError(
            "error: Arrow tables and Parquet files need pyarrow\n  help: pip install pyarrow"
        ) from error


def convert_polars_column(column: Any) -> pd.Series[Any]:
    """Polars's own `to_pandas` needs pyarrow, and turns integers with nulls into floats."""
    if column.dtype.is_float() or (column.dtype.is_integer() and column.null_count() == 0):
        return pd.Series(column.to_numpy())
    if column.dtype.is_nested():
        return pd.Series(column.to_list(), dtype=object)
    values = column.drop_nulls().unique(maintain_order=True)
    positions = column.to_frame("value").join(
        values.to_frame("value").with_row_index(), on="value", how="left", maintain_order="left"
    )
    codes = positions["index"].cast(int).fill_null(-1).to_numpy()
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(values.to_list())))


def convert_arrow_table(table: Any) -> pd.DataFrame:
    types = import_pyarrow("pyarrow.types")

    def choose_dtype(arrow_type: Any) -> pd.ArrowDtype | None:
        # NumPy's integers cannot be missing, and a float would round a long id.
        return pd.ArrowDtype(arrow_type) if types.is_integer(arrow_type) else None

    frame: pd.DataFrame = table.to_pandas(types_mapper=choose_dtype)
    return frame


def read_parquet(path: str) -> pd.DataFrame:
    parquet = import_pyarrow("pyarrow.parquet")
    try:
        return convert_arrow_table(parquet.read_table(os.path.abspath(path)))
    except (OSError, ValueError) as error:
        raise Error(f"{path}: error: cannot read it as a Parquet file: {error}") from error


def convert_foreign_source(source: Any) -> Any:
    """Any other source is returned as it is."""
    if is_parquet_path(source):
        return read_parquet(os.fsdecode(source))
    if type(source).__module__.partition(".")[0] == "polars":
        if hasattr(source, "to_list"):
            return source.to_list()
        columns = source.lazy().collect().get_columns()
        return pd.DataFrame({column.name: convert_polars_column(column) for column in columns})
    if hasattr(source, "to_pylist") and not hasattr(source, "schema"):
        return source.to_pylist()
    if isinstance(source, ArrowStream) and not isinstance(source, pd.DataFrame | pd.Series):
        return convert_arrow_table(import_pyarrow("pyarrow").table(source))
    return source
