"""The data sets: how the tables of each are made from the user's folder, or from a seed."""

import itertools
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tables import Labels, Plates, Table, Tables, read_columns

SEED = 1


@dataclass(frozen=True)
class DataSet:
    name: str
    # The subfolder of the user's folder that `load` is given. Made-up data need none.
    source: str
    load: Callable[[Path], Tables]


def words_of(text: str) -> list[str]:
    return re.findall("[a-z]{2,}", text.lower())


def tokenise(texts: Labels) -> Labels:
    return ((owner, word) for owner, text in texts for word in words_of(text))


def repeated(rows: Labels, copies: int, renamed_columns: int = 1) -> Labels:
    """Copies of the rows, each with members of its own in the first columns."""
    if copies == 1:
        return rows
    return (
        [*(f"{copy} {label}" for label in row[:renamed_columns]), *row[renamed_columns:]]
        for copy, row in itertools.product(range(copies), rows)
    )


def corpus(tokens: Labels) -> Tables:
    return {"tokens": Plates().table(tokens, doc="Doc", word="Word")}


def counted_tokens(folder: Path) -> Labels:
    counts = read_columns(folder / "counts.csv.gz", "doc", "word", "count")
    return ((doc, word) for doc, word, count in counts for _ in range(int(count)))


def bag_of_words(folder: Path, copies: int = 1) -> Tables:
    return corpus(repeated(counted_tokens(folder), copies))


def shuffled_rows(folder: Path) -> Tables:
    tokens = list(counted_tokens(folder))
    random.Random(SEED).shuffle(tokens)
    return corpus(tokens)


def recut_documents(folder: Path, length: int) -> Tables:
    # Counts list a word's repeats together, which would fill a short document with one word.
    generator = random.Random(SEED)
    tokens = sorted(counted_tokens(folder), key=lambda token: (int(token[0]), generator.random()))
    return corpus((str(number // length), word) for number, (_, word) in enumerate(tokens))


def every_tenth_document(folder: Path, keep: bool) -> Tables:
    """Or, without `keep`, the rest. Both number their words alike."""
    tokens = bag_of_words(folder)["tokens"]
    rows = (row for row in tokens.rows if (row[0] % 10 == 0) == keep)
    return {"tokens": Table(tokens.columns, rows)}


def descriptions(folder: Path) -> Tables:
    return corpus(tokenise(read_columns(folder / "nodes.csv.gz", "package", "text")))


def quarter_of_packages(folder: Path, *columns: str) -> Labels:
    return itertools.islice(read_columns(folder / "nodes.csv.gz", *columns), 0, None, 4)


def sentences(folder: Path) -> Tables:
    texts = (
        (f"{package} {number}", sentence)
        for package, text in quarter_of_packages(folder, "package", "text")
        for number, sentence in enumerate(text.split(". "))
    )
    return {"tokens": Plates().table(tokenise(texts), sentence="Sentence", word="Word")}


def posts(folder: Path) -> Tables:
    plates = Plates()
    sections = quarter_of_packages(folder, "package", "section")
    tokens = tokenise(quarter_of_packages(folder, "package", "text"))
    return {
        "posts": plates.table(sections, post="Post", author="Author"),
        "tokens": plates.table(tokens, post="Post", word="Word"),
    }


def bigrams(folder: Path, nodes: int) -> Tables:
    """How often each of the commonest words follows each, zeros included."""
    words: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for (text,) in read_columns(folder / "nodes.csv.gz", "text"):
        tokens = words_of(text)
        words.update(tokens)
        pairs.update(itertools.pairwise(tokens))
    common = enumerate(word for word, _ in words.most_common(nodes))
    rows = (
        (source, target, pairs[first, second])
        for (source, first), (target, second) in itertools.product(common, repeat=2)
    )
    return {"flows": Table(("source", "target", "amount"), rows)}


def gaussian_mixture(_: Path, points: int, clusters: int) -> Tables:
    generator = random.Random(SEED)
    components = [(6 * (k - clusters / 2), generator.uniform(0.5, 1.5)) for k in range(clusters)]
    shares = [generator.uniform(1, 4) for _ in components]
    chosen = generator.choices(components, shares, k=points)
    return {"points": Table(("value",), ([round(generator.gauss(*c), 6)] for c in chosen))}


def roll_calls(votes: Labels, words: Labels, copies: int = 1) -> Tables:
    plates = Plates()
    votes, words = repeated(votes, copies), repeated(words, copies)
    return {
        "votes": plates.table(votes, event="Event", entity="Entity", choice="Choice"),
        "words": plates.table(words, event="Event", word="Word"),
    }


def united_nations(folder: Path, copies: int = 1) -> Tables:
    return roll_calls(
        read_columns(folder / "votes.csv", "resolution", "country", "vote"),
        read_columns(folder / "words.csv", "resolution", "word"),
        copies,
    )


def senate_titles(folder: Path) -> Tables:
    return roll_calls(
        read_columns(folder / "votes.csv.gz", "rollcall", "senator", "vote"),
        tokenise(read_columns(folder / "rollcalls.csv.gz", "rollcall", "title")),
    )


def made_up_votes(_: Path, size: int) -> Tables:
    """`size` entities vote on each of `size` events, mostly with their group in its topic."""
    topics, groups, loyalty, words_an_event, words_a_topic = 3, 5, 0.9, 10, 300
    generator = random.Random(SEED)
    groupings = [generator.choices(range(groups), k=size) for _ in range(topics)]

    def votes() -> Iterator[Sequence[int]]:
        for event in range(size):
            chances = generator.choices([loyalty, 1 - loyalty], k=groups)
            for entity, group in enumerate(groupings[event % topics]):
                yield event, entity, int(generator.random() < chances[group])

    words = (
        (event, word * topics + event % topics)
        for event in range(size)
        for word in generator.choices(range(words_a_topic), k=words_an_event)
    )
    return {
        "votes": Table(("event", "entity", "choice"), votes()),
        "words": Table(("event", "word"), words),
    }


def network(folder: Path, texts: Labels, copies: int = 1) -> Tables:
    plates = Plates()
    links = read_columns(folder / "edges.csv.gz", "source", "target")
    return {
        "links": plates.table(repeated(links, copies, 2), source="Node", target="Node"),
        "words": plates.table(repeated(tokenise(texts), copies), node="Node", word="Word"),
    }


def debian_synopses(folder: Path, copies: int = 1) -> Tables:
    texts = read_columns(folder / "nodes.csv.gz", "package", "text")
    return network(folder, ((package, text.partition(". ")[0]) for package, text in texts), copies)


def articles(folder: Path) -> Tables:
    return network(folder, read_columns(folder / "nodes.csv.gz", "article", "text"))


AP = DataSet("ap", "ap", bag_of_words)
AP_TENFOLD = DataSet("ap ten times", "ap", partial(bag_of_words, copies=10))
AP_SHUFFLED = DataSet("ap shuffled", "ap", shuffled_rows)
AP_SHORT = DataSet("ap in 4-token documents", "ap", partial(recut_documents, length=4))
AP_LONG = DataSet("ap in 20,000-token documents", "ap", partial(recut_documents, length=20_000))
AP_TRAINING = DataSet("nine tenths of ap", "ap", partial(every_tenth_document, keep=False))
AP_HELD_OUT = DataSet("a tenth of ap", "ap", partial(every_tenth_document, keep=True))
KOS = DataSet("kos", "kos", bag_of_words)

DEBIAN_WORDS = DataSet("debian-full", "debian-full", descriptions)
DEBIAN_SENTENCES = DataSet("Debian sentences", "debian-full", sentences)
DEBIAN_POSTS = DataSet("Debian posts", "debian-full", posts)
DEBIAN_BIGRAMS = DataSet("Debian bigrams", "debian-full", partial(bigrams, nodes=1000))
DEBIAN_LINKS = DataSet("debian-full", "debian-full", debian_synopses)
DEBIAN_LINKS_TENFOLD = DataSet(
    "debian-full ten times", "debian-full", partial(debian_synopses, copies=10)
)
WIKISPEEDIA = DataSet("wikispeedia", "wikispeedia", articles)

UN = DataSet("un", "un", united_nations)
UN_TENFOLD = DataSet("un ten times", "un", partial(united_nations, copies=10))
UN_2004 = DataSet("un-2004", "un-2004", united_nations)
SENATE = DataSet("senate", "senate", senate_titles)
SENATE_110 = DataSet("senate-110", "senate-110", senate_titles)

MIXTURE = DataSet("100,000 points", "", partial(gaussian_mixture, points=100_000, clusters=8))
MANY_VOTES = DataSet("5,000 entities and 5,000 events", "", partial(made_up_votes, size=5000))
