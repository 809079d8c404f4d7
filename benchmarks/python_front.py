"""Times a fit from Python against the same fit by the command, and checks that they agree.

    build/python/bin/python benchmarks/python_front.py lda --counts tokens=counts.csv.gz

It takes the options of `gtm fit`. Python is given DataFrames that are already in memory.
"""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gtm
import pandas as pd


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and of CPU time in this process and its children."""

    def now() -> tuple[float, float]:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime

    before = now()
    work()
    after = now()
    return after[0] - before[0], after[1] - before[1]


def keywords_for(arguments: list[str]) -> dict[str, Any]:
    keywords: dict[str, Any] = {}
    for option, text in zip(arguments[::2], arguments[1::2], strict=True):
        keyword = option.removeprefix("--").replace("-", "_")
        name, _, value = text.partition("=")
        if keyword in ("data", "counts", "text"):
            keywords.setdefault(keyword, {})[name] = pd.read_csv(value, keep_default_na=False)
        elif keyword in ("set", "columns", "start"):
            keywords.setdefault(keyword, {})[name] = value
        else:
            keywords[keyword] = text
    return keywords


def time_once(model: str, arguments: list[str], keywords: dict[str, Any], folder: Path) -> Any:
    theirs, ours = folder / "command", folder / "python"
    # The program itself, without the wheel's launcher.
    command = [str(Path(gtm.__file__).with_name("gtm")), "fit", model, *arguments]
    times = {
        "command": timed(
            lambda: subprocess.run([*command, "--out", theirs], check=True, capture_output=True)
        ),
        "gtm.fit": timed(lambda: gtm.fit(model, out=ours, quiet=True, **keywords)),
    }
    run = gtm.load(ours)
    times["reading back"] = timed(lambda: (run.trace, dict(run.latents), dict(run.estimates)))
    for file in theirs.rglob("*.csv"):
        if file.read_bytes() != (ours / file.relative_to(theirs)).read_bytes():
            sys.exit(f"{file.name} differs")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("model")
    parser.add_argument("--repeats", type=int, default=5)
    options, arguments = parser.parse_known_args()
    keywords = keywords_for(arguments)
    repeats = []
    for _ in range(options.repeats):
        with tempfile.TemporaryDirectory() as folder:
            repeats.append(time_once(options.model, arguments, keywords, Path(folder)))
    print(f"The results are identical. Medians of {options.repeats}, in seconds:")
    for name in repeats[0]:
        clock, cpu = (statistics.median(each[name][i] for each in repeats) for i in (0, 1))
        print(f"  {name:14}{clock:8.3f} on the clock{cpu:8.3f} CPU")


if __name__ == "__main__":
    main()
