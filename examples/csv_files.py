"""Reads and writes CSV files with a header."""

import csv
import gzip
from collections.abc import Iterable, Sequence
from pathlib import Path

from command_line import ExampleError

Row = tuple[str, ...]


def find_csv(folder: Path, name: str) -> Path | None:
    """The folder's NAME.csv or NAME.csv.gz, if it has either."""
    if not folder.is_dir():
        raise ExampleError(f"{folder}: no such folder")
    candidates = (folder / f"{name}.csv", folder / f"{name}.csv.gz")
    return next((path for path in candidates if path.is_file()), None)


def require_csv(folder: Path, name: str) -> Path:
    path = find_csv(folder, name)
    if path is None:
        raise ExampleError(f"{folder}: has neither {name}.csv nor {name}.csv.gz")
    return path


def read_csv(path: Path, columns: Sequence[str]) -> list[Row]:
    """The named columns of every row."""
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file)
            header = next(reader, [])
            for column in columns:
                if column not in header:
                    raise ExampleError(f"{path}:1: no column `{column}`")
            positions = [header.index(column) for column in columns]
            rows = []
            for fields in filter(None, reader):
                if len(fields) != len(header):
                    raise ExampleError(
                        f"{path}:{reader.line_num}: the header has {len(header)} fields, "
                        f"and this row {len(fields)}"
                    )
                rows.append(tuple(fields[position] for position in positions))
    except (csv.Error, UnicodeDecodeError, EOFError, gzip.BadGzipFile) as error:
        raise ExampleError(f"{path}: {error}") from error
    if not rows:
        raise ExampleError(f"{path}: no rows")
    return rows


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])
