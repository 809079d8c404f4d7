"""Times the whole of `gtm fit` on data so small that only the fixed costs are left."""

import itertools
import re
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bench import Bench
from markdown import print_header, print_row
from processes import run
from samplers import Job, fit_arguments
from tables import Table, Tables, write_tables

# Fixed plates number their members from 1, and the smallest has three.
MEMBERS = (1, 2, 3)


def shipped_models(gtm: Path) -> list[str]:
    listing = re.findall("or one of: (.*)", run(gtm, "fit", "--help").output)[0]
    return re.findall(r"[\w-]+", listing)


def made_up_table(types: dict[str, str], key: list[str]) -> Table:
    """A row for each combination of the key's columns; the other columns take turns."""
    rows = []
    for number, members in enumerate(itertools.product(MEMBERS, repeat=len(key))):
        row = {
            name: number % 2 if kind == "bool" else MEMBERS[number % len(MEMBERS)]
            for name, kind in types.items()
        }
        row.update(zip(key, members, strict=True))
        rows.append(tuple(row.values()))
    return Table(tuple(types), rows)


def made_up_tables(gtm: Path, model: str) -> Tables:
    tables = {}
    declaration = r"reads +(\w+)\((.*?)\)(?: key\((.*?)\))?"
    for name, columns, key in re.findall(declaration, run(gtm, "check", model).output):
        types = dict(re.findall(r"(\w+): (\w+)", columns))
        tables[name] = made_up_table(types, key.split(", ") if key else list(types))
    return tables


def startup_seconds(gtm: Path, model: str) -> float:
    with TemporaryDirectory() as folder:
        tables = write_tables(made_up_tables(gtm, model), Path(folder))
        job = Job(model, tables, params={}, sweeps=1)
        return run(gtm, *fit_arguments(job, Path(folder, "run"))).seconds


def startup_times(bench: Bench) -> None:
    print_header("The whole of `gtm fit`, for one sweep of made-up data.", "model", "ms")
    for model in shipped_models(bench.gtm):
        seconds = median(startup_seconds(bench.gtm, model) for _ in range(bench.repeats))
        print_row(model, f"{seconds * 1e3:.0f}")
