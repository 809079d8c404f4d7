"""Formats values as labels, so that equal values are one id in every container and dtype."""

from __future__ import annotations

import datetime
from decimal import Decimal
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from gtm import _core

# The order matters: a bool and a timedelta64 are integers too, and a datetime is a date.
LABEL_TYPES: tuple[tuple[Any, str], ...] = (
    (bool | np.bool_, "bool"),
    (np.timedelta64, "text"),
    (int | np.integer, "int"),
    (float | np.floating, "real"),
    (datetime.datetime | np.datetime64, "date"),
    (datetime.date, "day"),
)
# For a column with no values, by the kind of its dtype.
EMPTY_LABEL_TYPES = {"b": "bool", "i": "int", "u": "int", "f": "real", "M": "date"}


def get_value_type(value: object) -> str:
    if getattr(value, "tzinfo", None) is not None:
        return "text"
    return next((name for classes, name in LABEL_TYPES if isinstance(value, classes)), "text")


def infer_label_type(values: pd.Index[Any]) -> str:
    if isinstance(values, pd.CategoricalIndex):
        return infer_label_type(values.categories)
    if values.inferred_type == "string":
        return "text"
    # With any other dtype than object, one value stands for all.
    sample = values if values.dtype == object else values.dropna()[:1]
    types = set(map(get_value_type, sample)) or {EMPTY_LABEL_TYPES.get(values.dtype.kind, "text")}
    label_type = reduce(_core.find_common_type, types)
    is_arrow_date = label_type == "date" and isinstance(values.dtype, pd.ArrowDtype)
    return "arrow_date" if is_arrow_date else label_type


def format_decimal(value: Decimal) -> str:
    if value == value.to_integral_value() and value.is_finite():
        return str(int(value))
    if Decimal(repr(float(value))) == value:
        return _core.format_number_label(float(value))
    return f"{value:f}".rstrip("0")


def format_tuple(values: tuple[object, ...]) -> str:
    """As `str` would, but NumPy's scalars are formatted as Python's are."""
    items = [repr(str(each)) if isinstance(each, str) else format_label(each) for each in values]
    return f"({', '.join(items)}{',' if len(items) == 1 else ''})"


def format_label(value: object) -> str:
    if isinstance(value, str | int):
        return str(value)
    if isinstance(value, float | np.floating):
        return _core.format_number_label(float(value))
    if isinstance(value, datetime.datetime | np.datetime64):
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return str(pd.Timedelta(value))
    if isinstance(value, Decimal):
        return format_decimal(value)
    return format_tuple(value) if isinstance(value, tuple) else str(value)


def format_frame(source: pd.DataFrame | pd.Series[Any]) -> pd.DataFrame:
    """The same frame with labels for its cells and its index. Missing values stay missing."""
    frame = pd.DataFrame(source)

    def format_cells(cells: pd.Series[Any] | pd.Index[Any]) -> pd.Index[Any]:
        # Casting first keeps pandas from converting a column of integers with gaps to floats.
        labels = cells.astype(object).map(format_label, na_action="ignore")
        return pd.Index(labels, name=cells.name)

    levels = [format_cells(frame.index.get_level_values(i)) for i in range(frame.index.nlevels)]
    formatted = pd.DataFrame({i: format_cells(cells) for i, (_, cells) in enumerate(frame.items())})
    return formatted.set_axis(frame.columns, axis=1).set_axis(pd.MultiIndex.from_arrays(levels))
