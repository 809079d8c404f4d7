"""Calls gtm, and reads the runs that it writes."""

import argparse
import itertools
import json
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from command_line import ExampleError, at_least
from csv_files import Row, read_csv, write_csv

BUILD = Path(__file__).resolve().parent.parent / "build"
# gtm puts a quote before a label that a spreadsheet would take for a formula.
FORMULA_GUARD = re.compile(r"^'(?='*[=+\-@\t\r])")


@dataclass(frozen=True)
class Source:
    """The file behind one of a model's tables."""

    path: Path
    columns: Sequence[str]
    is_text: bool = False

    @staticmethod
    def written(
        path: Path, columns: Sequence[str], rows: Iterable[Row], is_text: bool = False
    ) -> "Source":
        write_csv(path, columns, rows)
        return Source(path, columns, is_text)

    def arguments(self, table: str) -> list[str]:
        option = "--text" if self.is_text else "--data"
        return [option, f"{table}={self.path}", "--columns", f"{table}={','.join(self.columns)}"]


@dataclass(frozen=True)
class Run:
    folder: Path

    def read(self, file: str, columns: Sequence[str]) -> list[Row]:
        rows = read_csv(self.folder / file, columns)
        return [tuple(FORMULA_GUARD.sub("", field) for field in row) for row in rows]

    def latent(self, name: str, *index: str) -> list[Row]:
        """The index columns of each of the variable's instances, and then its value."""
        return self.read(f"latents/{name}.csv", [*index, "value"])

    def values(self, name: str) -> list[str]:
        return [value for (value,) in self.latent(name)]

    def manifest(self) -> Any:
        return json.loads((self.folder / "run.json").read_text(encoding="utf-8"))

    def mean_log_joint(self) -> float:
        return float(max(self.manifest()["summary"]["mean_log_joints"]))

    def top_labels(self, name: str, cluster: str, label: str, limit: int) -> dict[str, list[str]]:
        """The likeliest labels of a parameter, in each cluster."""
        means: dict[str, dict[str, float]] = defaultdict(dict)
        for key, text, mean in self.read(f"estimates/{name}.csv", [cluster, label, "mean"]):
            means[key][text] = float(mean)
        return {key: likeliest(cells, limit) for key, cells in means.items()}


def likeliest(means: Mapping[str, float], limit: int) -> list[str]:
    # Labels that a cluster never used tie for the last place, and would pad a short list.
    floor = min(means.values())
    used = [label for label, mean in means.items() if mean > floor]
    return sorted(used, key=lambda label: -means[label])[:limit]


def failure(messages: str) -> str:
    """gtm's error and its advice on one line, without the progress that came before them."""
    lines = itertools.dropwhile(lambda line: "error: " not in line, messages.splitlines())
    return "; ".join(line.strip().replace("error: ", "", 1) for line in lines)


@dataclass(frozen=True)
class Gtm:
    """The program, and the options that all of an example's fits share."""

    program: str
    out: Path
    seed: int
    warmup: int | None
    sweeps: int | None

    @staticmethod
    def from_options(options: argparse.Namespace) -> "Gtm":
        program = shutil.which(options.gtm)
        if program is None:
            raise ExampleError(f"{options.gtm}: no such program; run scripts/build, or give --gtm")
        return Gtm(program, options.out, options.seed, options.warmup, options.sweeps)

    def call(self, *arguments: object) -> str:
        command = [self.program, *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
        if result.returncode != 0:
            reason = failure(result.stderr) or f"ended with status {result.returncode}"
            raise ExampleError(f"gtm {arguments[0]}: {reason}")
        return result.stdout

    def fit(self, model: str, tables: Mapping[str, Source], settings: Iterable[str] = ()) -> Run:
        folder = self.out / model
        print(f"Fitting {folder}", file=sys.stderr)
        arguments = ["--out", folder, "--force", "--seed", self.seed]
        for table, source in tables.items():
            arguments += source.arguments(table)
        for setting in settings:
            arguments += ["--set", setting]
        for option, count in (("--warmup", self.warmup), ("--sweeps", self.sweeps)):
            if count is not None:
                arguments += [option, count]
        self.call("fit", model, *arguments)
        return Run(folder)

    def compare(self, run: Run, truth: Path, *arguments: str) -> Any:
        return json.loads(self.call("compare", run.folder, truth, *arguments, "--json"))

    def score(self, run: Run, table: str, held_out: Source) -> Any:
        scores = json.loads(self.call("score", run.folder, *held_out.arguments(table), "--json"))
        return scores["tables"][0]


def add_gtm_options(
    parser: argparse.ArgumentParser, name: str, warmup: int | None = None, sweeps: int | None = None
) -> None:
    parser.add_argument(
        "--gtm",
        default=str(BUILD / "bin" / "gtm"),
        metavar="PATH",
        help="the program (default: build/bin/gtm)",
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=BUILD / "examples" / name,
        metavar="DIR",
        help=f"where the runs go, replacing earlier ones (default: build/examples/{name})",
    )
    parser.add_argument(
        "--seed", type=at_least(0), default=1, metavar="N", help="fixes the results (default: 1)"
    )
    for option, minimum, default, meaning in (
        ("--warmup", 0, warmup, "sweeps that search for a good region"),
        ("--sweeps", 1, sweeps, "sweeps of exact sampling"),
    ):
        parser.add_argument(
            option,
            type=at_least(minimum),
            default=default,
            metavar="N",
            help=f"{meaning} (default: {default or 'as in gtm fit'})",
        )
