"""Runs gtm or a rival once, and times its sweeps alone."""

import csv
import json
import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import run
from tables import read_columns

BENCHMARKS = Path(__file__).resolve().parent
BUILD = BENCHMARKS.parent / "build"
MALLET = BUILD / "mallet"


@dataclass(frozen=True)
class Job:
    model: str
    tables: dict[str, Path]
    params: dict[str, float]
    sweeps: int
    seed: int = 1
    threads: int = 1
    gtm_options: tuple[str, ...] = ()


@dataclass(frozen=True)
class Result:
    seconds_a_sweep: float
    log_joint: float
    peak_megabytes: float | None = None
    open_plate_size: float | None = None


def data_options(tables: dict[str, Path]) -> list[str]:
    return [f"--data={name}={path}" for name, path in tables.items()]


def fit_arguments(job: Job, out: Path) -> list[str]:
    own_model = BENCHMARKS / "models" / f"{job.model}.gtm"
    return [
        *("fit", str(own_model) if own_model.exists() else job.model, f"--out={out}"),
        *(f"--seed={job.seed}", f"--threads={job.threads}", *job.gtm_options),
        *("--warmup=0", f"--sweeps={job.sweeps}", f"--trace-every={job.sweeps}"),
        *data_options(job.tables),
        *(f"--set={name}={value}" for name, value in job.params.items()),
    ]


def stage_seconds(out: Path) -> dict[str, float]:
    return dict(json.loads((out / "run.json").read_text())["seconds"])


def run_gtm(program: Path, job: Job) -> Result:
    with TemporaryDirectory() as folder:
        out = Path(folder, "run")
        process = run(program, *fit_arguments(job, out))
        seconds = stage_seconds(out)["sample"]
        *_, last = csv.DictReader((out / "trace.csv").read_text().splitlines())
    size = next((int(cell) for column, cell in last.items() if column.startswith("size_")), None)
    return Result(seconds / job.sweeps, float(last["log_joint"]), process.peak_megabytes, size)


def run_rival(*command: str | Path) -> Result:
    return Result(*map(float, run(*command).output.split()))


def run_baseline(program: Path, job: Job) -> Result:
    arguments = {**job.tables, **job.params, "sweeps": job.sweeps, "seed": job.seed}
    return run_rival(program, *(f"{name}={value}" for name, value in arguments.items()))


def by_document(table: Path, column: str) -> dict[str, list[str]]:
    documents = defaultdict(list)
    for document, value in read_columns(table, "doc", column):
        documents[document].append(value)
    return documents


@cache
def line_for_each_document(tokens: Path, table: Path, column: str) -> Path:
    """The table's values of a column, for each document that has tokens."""
    values = by_document(table, column)
    documents = values if table == tokens else by_document(tokens, "word")
    path = table.with_suffix(".txt")
    path.write_text("".join(" ".join(values[document]) + "\n" for document in documents))
    return path


def run_tomotopy(job: Job) -> Result:
    files = (
        line_for_each_document(job.tables["tokens"], job.tables[table], column)
        for table, column in (("tokens", "word"), ("labels", "label"))
        if table in job.tables
    )
    settings = map(str, (job.model, job.sweeps, job.threads, job.seed, json.dumps(job.params)))
    return run_rival(sys.executable, BENCHMARKS / "run_tomotopy.py", *settings, *files)


def run_mallet(job: Job) -> Result:
    java = (MALLET / "bin/java", f"--class-path={MALLET}/class:{MALLET}/lib/mallet-deps.jar")
    documents = line_for_each_document(job.tables["tokens"], job.tables["tokens"], "word")
    params = (job.params[name] for name in ("K", "alpha", "beta"))
    settings = map(str, (*params, job.sweeps, job.threads, job.seed))
    return run_rival(*java, BENCHMARKS / "MalletLda.java", documents, *settings)
