"""Tables of numbers on disk, so that every sampler reads the same rows."""

import csv
import gzip
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    # Some have tens of millions of rows, so they are streamed, and can be read only once.
    rows: Iterable[Sequence[float]]


Tables = dict[str, Table]
Labels = Iterable[Sequence[str]]


class Plates:
    """Numbers the members of each plate from 0, in order of appearance."""

    def __init__(self) -> None:
        self._members: dict[str, dict[str, int]] = defaultdict(dict)

    def table(self, rows: Labels, **plate_of_column: str) -> Table:
        plates = [self._members[plate] for plate in plate_of_column.values()]
        numbered = (
            [plate.setdefault(label, len(plate)) for plate, label in zip(plates, row, strict=True)]
            for row in rows
        )
        return Table(tuple(plate_of_column), numbered)


def read_columns(path: Path, *columns: str) -> Iterator[Sequence[str]]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        rows = csv.reader(file)
        header = next(rows)
        places = [header.index(column) for column in columns]
        for row in rows:
            yield [row[place] for place in places]


def write_tables(tables: Tables, folder: Path) -> dict[str, Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = {name: folder / f"{name}.csv" for name in tables}
    for name, table in tables.items():
        with paths[name].open("w", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(table.columns)
            writer.writerows(table.rows)
    return paths
