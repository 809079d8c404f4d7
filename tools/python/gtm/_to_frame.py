"""Makes DataFrames of the columns that the library reads from result files."""

from __future__ import annotations

import datetime
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gtm import _core


def typed(labels: list[str], kind: str) -> pd.Index[Any]:
    if kind == "int":
        return pd.Index(list(map(int, labels)), dtype=None if labels else np.int64)
    if kind == "real":
        return pd.Index(list(map(float, labels)), dtype=np.float64)
    if kind == "bool":
        return pd.Index([label.lower() == "true" for label in labels], dtype=bool)
    if kind in ("date", "arrow_date"):
        times = pd.to_datetime(labels, format="ISO8601")
        is_arrow = kind == "arrow_date" and find_spec("pyarrow") is not None
        return pd.Index(times, dtype=f"timestamp[{times.unit}][pyarrow]") if is_arrow else times
    if kind == "day":
        return pd.Index(list(map(datetime.date.fromisoformat, labels)), dtype=object)
    return pd.Index(labels, dtype=str)


def to_series(kind: str, cells: NDArray[Any], labels: list[str] | None) -> pd.Series[Any]:
    if labels is None:
        return pd.Series(cells.astype(np.int64) if kind == "int" else cells, copy=False)
    values = pd.Series(typed(labels, kind))
    if kind in ("int", "bool") and (cells < 0).any():
        values = values.convert_dtypes()
    return pd.Series(values.array.take(cells, allow_fill=True), dtype=values.dtype, copy=False)


def to_frame(columns: list[_core._Column]) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(to_series(*each[1:]) for each in columns)), copy=False)
    frame.columns = pd.Index([each[0] for each in columns])
    return frame


def read_frame(folder: Path, group: str, name: str, file: str) -> pd.DataFrame:
    if not file.endswith(".npy"):
        return to_frame(_core.read_table(folder, group, name))
    # Many draws are kept as an array, which is shaped here as their CSV file would be.
    latent = read_frame(folder, "latents", name, "")
    draws = read_frame(folder, "chains", "draws", "").iloc[:, :2].to_numpy()
    _core.verify_result_file(folder / file)
    values = np.load(folder / file).T
    if latent["value"].dtype == bool:
        values = values.astype(bool)
    names = [f"chain{chain}_sweep{sweep}" for chain, sweep in draws]
    index = latent.iloc[:, : latent.columns.tolist().index("value")]
    return pd.concat([index, pd.DataFrame(values, columns=names, copy=False)], axis=1)


def from_rows(rows: list[dict[str, object]], index: str) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=None if rows else [index]).set_index(index)
