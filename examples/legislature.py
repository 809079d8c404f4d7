"""Makes up a small legislature whose coalitions change from one topic to the next.

Writes votes.csv (bill, member, vote) and bills.csv (bill, title, topic), and members.csv with each
member's coalition in each topic. The topics and coalitions are the truth that a fit should find.
"""

import argparse
import itertools
import random
from dataclasses import dataclass
from pathlib import Path

from command_line import run_example
from csv_files import write_csv


@dataclass(frozen=True)
class Topic:
    name: str
    coalitions: tuple[str, ...]
    subjects: tuple[str, ...]
    measures: tuple[str, ...]


@dataclass(frozen=True)
class Bill:
    number: str
    title: str
    topic: Topic


TOPICS = (
    Topic(
        "farming",
        ("growers", "ranchers", "grocers"),
        ("Wheat", "Dairy", "Cattle", "Orchard", "Irrigation", "Harvest"),
        ("Subsidies", "Tariffs", "Quotas", "Loans", "Insurance"),
    ),
    Topic(
        "schools",
        ("reformers", "unionists", "localists"),
        ("Teacher", "Student", "School", "Library", "College", "Classroom"),
        ("Grants", "Testing", "Training", "Standards", "Meals"),
    ),
    Topic(
        "transport",
        ("motorists", "commuters", "shippers"),
        ("Railway", "Highway", "Ferry", "Bridge", "Harbour", "Tram"),
        ("Tolls", "Repairs", "Fares", "Safety", "Permits"),
    ),
)
FIRST_NAMES = ("Ada", "Bruno", "Cleo", "Dev", "Esme", "Femi")
LAST_NAMES = ("Alder", "Birch", "Cedar", "Hazel", "Rowan")
MEMBERS = tuple(f"{first} {last}" for last in LAST_NAMES for first in FIRST_NAMES)
BILLS_PER_TOPIC = 30
ABSENCE_RATE = 0.05
REBELLION_RATE = 0.04

# A member's coalition, by the name of the topic and then by the member.
Coalitions = dict[str, dict[str, str]]


def draw_coalitions(topic: Topic, rng: random.Random) -> dict[str, str]:
    return dict(zip(rng.sample(MEMBERS, len(MEMBERS)), itertools.cycle(topic.coalitions)))


def draw_bills(rng: random.Random) -> list[Bill]:
    topics = list(TOPICS) * BILLS_PER_TOPIC
    rng.shuffle(topics)
    bills = []
    for number, topic in enumerate(topics, start=1):
        first, second = rng.sample(topic.subjects, 2)
        title = f"{first} and {second} {rng.choice(topic.measures)}"
        bills.append(Bill(f"B{number:02}", title, topic))
    return bills


def draw_votes(bill: Bill, coalitions: Coalitions, rng: random.Random) -> list[tuple[str, ...]]:
    # One coalition stands against the rest, since a unanimous vote says nothing about coalitions.
    loner = rng.choice(bill.topic.coalitions)
    loner_is_in_favour = rng.random() < 0.5
    votes: list[tuple[str, ...]] = []
    for member in MEMBERS:
        if rng.random() < ABSENCE_RATE:
            continue
        in_favour = (coalitions[bill.topic.name][member] == loner) == loner_is_in_favour
        if rng.random() < REBELLION_RATE:
            in_favour = not in_favour
        votes.append((bill.number, member, "yes" if in_favour else "no"))
    return votes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT_DIR", help="where the files go")
    parser.add_argument("--seed", type=int, default=1, help="the same seed gives the same files")
    options = parser.parse_args()

    rng = random.Random(options.seed)
    coalitions = {topic.name: draw_coalitions(topic, rng) for topic in TOPICS}
    bills = draw_bills(rng)
    votes = [vote for bill in bills for vote in draw_votes(bill, coalitions, rng)]

    write_csv(options.out / "votes.csv", ["bill", "member", "vote"], votes)
    write_csv(
        options.out / "bills.csv",
        ["bill", "title", "topic"],
        [(bill.number, bill.title, bill.topic.name) for bill in bills],
    )
    write_csv(
        options.out / "members.csv",
        ["member", "topic", "coalition"],
        [(member, topic, coalitions[topic][member]) for topic in coalitions for member in MEMBERS],
    )
    print(
        f"A made-up legislature is in {options.out}: {len(MEMBERS)} members cast {len(votes)} "
        f"votes on {len(bills)} bills about {', '.join(coalitions)}."
    )


if __name__ == "__main__":
    run_example(main)
