"""Data for the catalogue's models, mostly cut from the data sets of `datasets`."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from datasets import SEED, DataSet, bag_of_words, quarter_of_packages, tokenise
from tables import Labels, Plates, Table, Tables, read_columns


def distinct(rows: Labels) -> Labels:
    return dict.fromkeys(map(tuple, rows))


def packages(folder: Path, column: str) -> Labels:
    return read_columns(folder / "nodes.csv.gz", "package", column)


def edges_of(folder: Path) -> Labels:
    return read_columns(folder / "edges.csv.gz", "source", "target")


def self_and_dependencies(folder: Path, texts: Labels) -> list[tuple[str, str]]:
    needs = defaultdict(list)
    for source, target in edges_of(folder):
        needs[source].append(target)
    return [(package, other) for package, _ in texts for other in (package, *needs[package])]


def sections_used(folder: Path, texts: Labels) -> Labels:
    section = {package: name for package, name in packages(folder, "section")}
    return distinct((a, section[b]) for a, b in self_and_dependencies(folder, texts))


def labelled(texts: Labels, labels: Labels) -> Tables:
    plates = Plates()
    return {
        "labels": plates.table(labels, doc="Doc", label="Label"),
        "tokens": plates.table(tokenise(texts), doc="Doc", word="Word"),
    }


def labelled_packages(folder: Path) -> Tables:
    texts = list(packages(folder, "text"))
    return labelled(texts, sections_used(folder, texts))


def labelled_roll_calls(folder: Path, commonest: int) -> Tables:
    rows = list(read_columns(folder / "rollcalls.csv.gz", "rollcall", "text", "title", "purpose"))
    terms = list(distinct((row[0], term) for row in rows for term in row[1].split("; ")))
    kept = dict(Counter(term for _, term in terms).most_common(commonest))
    labels = [(roll_call, term) for roll_call, term in terms if term in kept]
    with_labels = {roll_call for roll_call, _ in labels}
    return labelled(((row[0], " ".join(row[2:])) for row in rows if row[0] in with_labels), labels)


def texts_and_dependencies(folder: Path, table: str, column: str) -> Tables:
    plates = Plates()
    texts = list(quarter_of_packages(folder, "package", "text"))
    others = self_and_dependencies(folder, texts)
    tables = {
        "tokens": plates.table(tokenise(texts), doc="Doc", word="Word"),
        table: plates.table(others, **{"doc": "Doc", column: "Package"}),
    }
    if table == "mentions":
        tables["links"] = plates.table(edges_of(folder), source="Package", target="Package")
    return tables


def messages(folder: Path) -> Tables:
    plates = Plates()
    texts = list(quarter_of_packages(folder, "package", "text"))
    sections = quarter_of_packages(folder, "package", "section")
    return {
        "messages": plates.table(sections, message="Message", author="Author"),
        "recipients": plates.table(sections_used(folder, texts), message="Message", recipient="To"),
        "tokens": plates.table(tokenise(texts), message="Message", word="Word"),
    }


def partly_classified(folder: Path) -> Tables:
    plates = Plates()
    known = list(packages(folder, "section"))[::10]
    return {
        "labels": plates.table(known, **{"doc": "Doc", "class": "Class"}),
        "tokens": plates.table(tokenise(packages(folder, "text")), doc="Doc", word="Word"),
    }


def synopses(folder: Path) -> Tables:
    texts = ((package, text.partition(". ")[0]) for package, text in packages(folder, "text"))
    return {"tokens": Plates().table(tokenise(texts), doc="Doc", word="Word")}


def with_seeds(folder: Path, topics: int, each: int) -> Tables:
    tokens = list(bag_of_words(folder)["tokens"].rows)
    common = Counter(word for _, word in tokens).most_common(topics * each)
    seeds = ((rank % topics + 1, word) for rank, (word, _) in enumerate(common))
    return {"tokens": Table(("doc", "word"), tokens), "seeds": Table(("topic", "word"), seeds)}


def edge_list(folder: Path) -> Tables:
    return {"edges": Plates().table(edges_of(folder), source="Node", target="Node")}


def measurements(_: Path, items: int, features: int, clusters: int) -> Tables:
    generator = random.Random(SEED)
    centres = [[generator.gauss(0, 1) for _ in range(features)] for _ in range(clusters)]
    rows: Iterable[tuple[int, int, float]] = (
        (item, feature, round(generator.gauss(centre, 0.3), 6))
        for item in range(items)
        for feature, centre in enumerate(centres[item % clusters])
    )
    return {"values": Table(("item", "feature", "value"), rows)}


def answers(folder: Path) -> Tables:
    votes = read_columns(folder / "votes.csv.gz", "senator", "rollcall", "vote")
    return {"answers": Plates().table(votes, person="Person", question="Asked", answer="Answer")}


def ratings(folder: Path) -> Tables:
    votes = read_columns(folder / "votes.csv", "resolution", "country", "vote")
    return {"ratings": Plates().table(votes, item="Item", rater="Rater", label="Label")}


LABELLED_DEBIAN = DataSet("debian-full, 58 labels", "debian-full", labelled_packages)
LABELLED_SENATE = DataSet(
    "senate, 200 labels", "senate", partial(labelled_roll_calls, commonest=200)
)
AUTHORED, TAGGED, MENTIONING = (
    DataSet("Debian posts", "debian-full", partial(texts_and_dependencies, table=a, column=b))
    for a, b in (("authors", "author"), ("tags", "tag"), ("mentions", "entity"))
)
MESSAGES = DataSet("Debian posts", "debian-full", messages)
PARTLY_CLASSIFIED = DataSet("debian-full, a tenth known", "debian-full", partly_classified)
SYNOPSES = DataSet("Debian synopses", "debian-full", synopses)
SEEDED_AP = DataSet("ap, 100 seeds", "ap", partial(with_seeds, topics=20, each=5))
DEBIAN_EDGES = DataSet("debian-full", "debian-full", edge_list)
WIKISPEEDIA_EDGES = DataSet("wikispeedia", "wikispeedia", edge_list)
MEASUREMENTS = DataSet(
    "100,000 items of 10 features",
    "",
    partial(measurements, items=100_000, features=10, clusters=8),
)
ANSWERS = DataSet("senate", "senate", answers)
RATINGS = DataSet("un", "un", ratings)
