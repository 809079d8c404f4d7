"""Seeded tables of a realistic size and skew, for any shipped model."""

import random
import re

from harness import REPOSITORY, csv_text

CLUSTER_COUNT = 8
MEMBER_COUNTS = {
    **dict.fromkeys(("Doc", "Message", "Item", "Person", "Node"), 600),
    **dict.fromkeys(("Author", "Recipient", "Entity", "Tag"), 96),
    **dict.fromkeys(("Question", "Feature", "Rater"), 16),
    **dict.fromkeys(("Label", "Class"), 8),
    **dict.fromkeys(("Choice", "Answer", "Topic"), 3),
    "Sentence": 3000,
    "Event": 200,
    "Word": 2400,
}
ROWS_PER_MEMBER = {"tokens": 80, "words": 30, "links": 20, "edges": 12, "tags": 4, "mentions": 4}


def list_tables(model):
    """Each table's name, column names, column types and number of key columns."""
    text = (REPOSITORY / "models" / f"{model}.gtm").read_text()
    for name, columns, key in re.findall(r"^data (\w+)\((.*?)\)(?: key\((.*)\))?$", text, re.M):
        names, types = zip(*(column.split(": ") for column in columns.split(", ")), strict=True)
        yield name, names, types, len(key.split(",")) if key else 0


def draw_value(rng, column_type, cluster):
    """Mostly one of the cluster's own members, with a long tail."""
    if rng.random() < 0.2:
        cluster = rng.randrange(CLUSTER_COUNT)
    if column_type == "real":
        return f"{cluster % 4 - 2 + rng.random():.3f}"
    if column_type == "bool":
        return int(cluster % 4 == 0)
    count = MEMBER_COUNTS[column_type]
    rank = rng.randrange(1 + rng.randrange(1 + count // CLUSTER_COUNT))
    return 1 + (rank * CLUSTER_COUNT + cluster) % count


def generate_rows(name, types, key_length):
    rng = random.Random(name)
    first_count = MEMBER_COUNTS[types[0]]
    if name == "dyads":
        first_count = 80
    for first in range(1, first_count + 1):
        cluster = (first - 1) % CLUSTER_COUNT
        if key_length == 2:
            for second in range(1, (80 if name == "dyads" else MEMBER_COUNTS[types[1]]) + 1):
                yield first, second, draw_value(rng, types[2], (cluster + second) % CLUSTER_COUNT)
            continue
        if name == "labels" and key_length == 1 and first % 5 != 0:
            continue
        row_count = 1 if key_length == 1 else ROWS_PER_MEMBER.get(name, 3)
        if types[0] == "Sentence":
            row_count = 15
        rows = [
            (first, *(draw_value(rng, each, cluster) for each in types[1:]))
            for _ in range(row_count)
        ]
        yield from rows if name in ROWS_PER_MEMBER else sorted(set(rows))


def generate_tables(model):
    """The CSV text of each table, by name."""
    return {
        name: csv_text(",".join(names), generate_rows(name, types, key_length))
        for name, names, types, key_length in list_tables(model)
    }
