"""Shapes a run's trace or draws as ArviZ takes them: groups of arrays by chain and draw."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import arviz
import numpy as np
import pandas as pd
import xarray as xr

from gtm._errors import UsageError
from gtm._folder import Tables

if TYPE_CHECKING:
    from gtm._run import Run


def gathered(groups: dict[str, Any]) -> Any:
    # ArviZ 1 needs Python 3.12, so both kinds are in use.
    if arviz.__version__.startswith("0."):
        return arviz.InferenceData(**groups)
    return xr.DataTree.from_dict(groups)


def variable_name(name: str) -> str:
    """ArviZ keeps two names for its own dimensions."""
    return f"{name}_2" if name in ("chain", "draw") else name


def by_chain(chains: pd.Series[Any], sweeps: pd.Series[Any], values: pd.DataFrame) -> Any:
    """Draws are numbered by their sweep. `alpha[1]`, `alpha[2]` and so on become one variable."""
    coords = {"chain": chains.unique(), "draw": sweeps.unique()}
    shape = (len(coords["chain"]), len(coords["draw"]))
    lists: dict[str, list[str]] = {}
    for column in values.columns:
        lists.setdefault(column.partition("[")[0], []).append(column)
    group = xr.Dataset(coords=coords)
    for name, columns in lists.items():
        cells = values[columns].to_numpy().reshape(*shape, len(columns))
        if columns == [name]:
            group[variable_name(name)] = ("chain", "draw"), cells[..., 0]
        else:
            group[variable_name(name)] = ("chain", "draw", f"{name}_element"), cells
            group.coords[f"{name}_element"] = np.arange(1, len(columns) + 1)
    return group


def of_trace(run: Run) -> Any:
    groups = {}
    for phase, prefix in (("sample", ""), ("warmup", "warmup_")):
        rows = run.trace[run.trace.iloc[:, 2] == phase]
        if not rows.empty:
            group = by_chain(rows.iloc[:, 0], rows.iloc[:, 1], rows.iloc[:, 3:])
            groups[prefix + "posterior"] = group
            groups[prefix + "sample_stats"] = group[["log_joint"]].rename(log_joint="lp")
    return gathered(groups)


def of_draws(run: Run) -> Any:
    if "draws" not in Tables(run, "chains"):
        raise UsageError("error: this run kept no draws\n  help: fit with keep_draws=100")
    rows = Tables(run, "chains")["draws"]
    group = by_chain(rows.iloc[:, 0], rows.iloc[:, 1], rows.iloc[:, 2:])
    for name, frame in run.draws.items():
        item = f"{name}_item"
        values = frame.iloc[:, -len(rows) :].to_numpy().T
        shape = (-1, group.sizes["draw"], len(frame))
        group[variable_name(name)] = ("chain", "draw", item), values.reshape(shape)
        group.coords[item] = frame.index.to_numpy()
        for column in frame.columns[: -len(rows)]:
            group.coords[f"{name}_{column}"] = item, frame[column].to_numpy()
    return gathered({"posterior": group})
