"""Runs a program, and measures it from outside."""

import subprocess
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Process:
    output: str
    seconds: float
    peak_megabytes: float


def run(*command: str | Path) -> Process:
    # Linux starts a child's peak memory at its parent's, so the parent must be small: GNU time.
    timed = ["time", "--format=\n%M", *command]
    start = time.perf_counter()
    process = subprocess.run(timed, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    errors, _, kilobytes = process.stderr.rstrip().rpartition("\n")
    if process.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{errors}")
    return Process(process.stdout, seconds, int(kilobytes) / 1024)
