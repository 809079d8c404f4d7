"""Group-Topic against its two-stage baseline, on roll calls of the UN or of the US Senate.

Repeats tables 1 to 6 of Wang, Mohanty and McCallum (2005), Group and Topic Discovery from Relations
and Their Attributes, with that paper's settings.
"""

import argparse
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from command_line import ExampleError, add_top_option, run_example
from csv_files import find_csv, read_csv, require_csv
from printing import print_heading, print_table, print_wrapped
from runs import Gtm, Run, Source, add_gtm_options
from t_test import paired_t_test
from voting_groups import cohesion, switching

SENATE_CATEGORIES = ("amendment", "passage")
# With fewer votes than this share of a topic's, a member's group there says little.
REGULAR_TURNOUT = 0.1


@dataclass(frozen=True)
class Record:
    votes: Source
    words: Source
    parties: dict[str, str]


@dataclass(frozen=True)
class Chamber:
    load: Callable[[Path, Path], Record]
    topics: int
    groups: int
    text_weight: int
    published_agreement: str
    credit: str


class Fit:
    """The topics and groups of a run, and the votes that they explain."""

    def __init__(self, run: Run, votes: dict[str, dict[str, str]], top: int) -> None:
        self.run = run
        self.votes = votes
        self.top_words = run.top_labels("phi", "Topic", "Word", top)
        self.topic = {event: topic for event, topic in run.latent("topic", "Event")}
        self.sizes = Counter(self.topic[event] for event in votes)
        self.topics = sorted(self.sizes, key=int)
        self.groups: dict[str, dict[str, str]] = defaultdict(dict)
        for member, topic, group in run.latent("group", "Entity", "Topic"):
            self.groups[topic][member] = group
        self.turnout: dict[str, Counter[str]] = defaultdict(Counter)
        for event, cast in votes.items():
            self.turnout[self.topic[event]].update(cast.keys())

    def cohesions(self, by_size: bool) -> list[float]:
        return [
            cohesion(cast, self.groups[self.topic[event]], by_size)
            for event, cast in self.votes.items()
        ]

    def groups_of_regulars(self, topic: str) -> dict[str, str]:
        return {
            member: self.groups[topic][member]
            for member, count in self.turnout[topic].items()
            if count >= REGULAR_TURNOUT * self.sizes[topic]
        }

    def describe(self, topic: str) -> str:
        words = ", ".join(self.top_words.get(topic, []))
        return f"Topic {topic} ({self.sizes[topic]:,} roll calls): {words}"


def load_un(folder: Path, _out: Path) -> Record:
    votes = Source(require_csv(folder, "votes"), ["resolution", "country", "vote"])
    if tokens := find_csv(folder, "words"):
        words = Source(tokens, ["resolution", "word"])
    else:
        words = Source(require_csv(folder, "resolutions"), ["resolution", "text"], is_text=True)
    # Finds a missing column before any time goes into fitting.
    read_csv(words.path, words.columns)
    return Record(votes, words, parties={})


def load_senate(folder: Path, out: Path) -> Record:
    roll_calls = read_csv(require_csv(folder, "rollcalls"), ["rollcall", "category", "text"])
    texts = {event: text for event, category, text in roll_calls if category in SENATE_CATEGORIES}
    columns = ["rollcall", "senator", "vote"]
    votes = [row for row in read_csv(require_csv(folder, "votes"), columns) if row[0] in texts]
    if not votes:
        raise ExampleError(f"{folder}: no votes in the category {' or '.join(SENATE_CATEGORIES)}")
    senators = read_csv(require_csv(folder, "senators"), ["senator", "party"])
    return Record(
        Source.written(out / "chosen-votes.csv", columns, votes),
        Source.written(out / "chosen-texts.csv", ["rollcall", "text"], texts.items(), is_text=True),
        parties={senator: party for senator, party in senators},
    )


CHAMBERS = {
    "un": Chamber(
        load_un,
        topics=3,
        groups=5,
        text_weight=500,
        published_agreement="0.8664 against 0.8548",
        credit="UN data: Erik Voeten (2013), Data and Analyses of Voting in the UN General "
        "Assembly (CC0), through David Robinson's R package unvotes.",
    ),
    "senate": Chamber(
        load_senate,
        topics=4,
        groups=4,
        text_weight=5,
        published_agreement="0.8294 against 0.8198",
        credit="Senate data (public domain): votes from the US Senate, index terms from the "
        "Congressional Research Service and the Library of Congress, collected by the "
        "unitedstates/congress project and GovTrack.",
    ),
}


def fit_both(gtm: Gtm, chamber: Chamber, record: Record) -> tuple[Run, Run]:
    tables = {"votes": record.votes, "words": record.words}
    settings = [f"T={chamber.topics}", f"G={chamber.groups}", f"text_weight={chamber.text_weight}"]
    unigrams = gtm.fit("unigrams", {"tokens": record.words}, [f"K={chamber.topics}"])
    found = unigrams.latent("topic", "Doc")
    topics = Source.written(gtm.out / "baseline-topics.csv", ["event", "topic"], found)
    return (
        gtm.fit("gt", tables, settings),
        gtm.fit("two-stage", {**tables, "topics": topics}, settings),
    )


def print_cohesion(gt: Fit, baseline: Fit, chamber: Chamber) -> None:
    print_heading(
        "Cohesion of the groups (table 1)",
        "The Agreement Index (AI) of n voters, of whom m cast the commonest vote, is "
        "(3m - n) / 2n. It is averaged over the groups of a roll call, and then over roll calls. "
        "A group of one always scores 1, hence the mean weighted by size. The t-test is two-sided "
        "and paired by roll call. On its own data the paper has a mean AI of "
        f"{chamber.published_agreement}.",
    )
    log_joints = (f"{fit.run.mean_log_joint():,.0f}" for fit in (gt, baseline))
    rows = [["mean log joint", *log_joints, "", "", ""]]
    for name, by_size in (("mean AI", False), ("size-weighted AI", True)):
        samples = gt.cohesions(by_size), baseline.cohesions(by_size)
        test = paired_t_test(*samples)
        means = (f"{statistics.fmean(sample):.4f}" for sample in samples)
        p = "< 1e-300" if test.p < 1e-300 else f"{test.p:.2g}"
        rows.append([name, *means, f"{test.t:.2f}", str(test.degrees), p])
    print_table(["", "GT", "two-stage", "t", "df", "p"], rows)


def print_topics(title: str, fit: Fit) -> None:
    print_heading(title)
    for topic in fit.topics:
        print_wrapped(fit.describe(topic), indent=2)


def print_groups(fit: Fit, parties: dict[str, str], top: int) -> None:
    print_heading(
        "Groups in each topic of GT (tables 4 and 6)",
        "Of the members who voted in a topic, those who voted most often come first.",
    )
    for topic in fit.topics:
        print()
        print_wrapped(fit.describe(topic), indent=2)
        groups: dict[str, list[str]] = defaultdict(list)
        for member, _ in fit.turnout[topic].most_common():
            groups[fit.groups[topic][member]].append(member)
        for group in sorted(groups, key=int):
            members = groups[group]
            size = str(len(members))
            if parties:
                counts = Counter(parties.get(member, "unknown") for member in members)
                size += ": " + ", ".join(f"{n} {party}" for party, n in counts.most_common())
            rest = f", and {len(members) - top} more" if len(members) > top else ""
            print_wrapped(f"Group {group} ({size}): {', '.join(members[:top])}{rest}", indent=4)


def print_switchers(fit: Fit, parties: dict[str, str], top: int) -> None:
    print_heading(
        "Members who switch groups most in GT",
        "Group numbers mean nothing across topics, so the change is in a member's group-mates: of "
        "those it has in either of two topics, the share that it has in only one, averaged over "
        "pairs of topics. 0 is the same company throughout. A member counts in a topic if it voted "
        f"on at least {REGULAR_TURNOUT:.0%} of its roll calls.",
    )
    groupings = [fit.groups_of_regulars(topic) for topic in fit.topics]
    change = switching(groupings)
    print_table(
        ["member", "change", *(f"group in topic {topic}" for topic in fit.topics)],
        [
            [
                f"{member} ({parties[member]})" if member in parties else member,
                f"{change[member]:.2f}",
                *(grouping.get(member, "-") for grouping in groupings),
            ]
            for member in sorted(change, key=lambda member: (-change[member], member))[:top]
        ],
    )


def main() -> None:
    credits = " ".join(chamber.credit for chamber in CHAMBERS.values())
    parser = argparse.ArgumentParser(description=__doc__, epilog=credits)
    parser.add_argument("chamber", choices=CHAMBERS)
    parser.add_argument(
        "folder", type=Path, metavar="DATA_FOLDER", help="examples/README.md lists its files"
    )
    add_top_option(parser)
    add_gtm_options(parser, "roll-calls")
    options = parser.parse_args()
    chamber = CHAMBERS[options.chamber]
    gtm = replace(Gtm.from_options(options), out=options.out / options.chamber)

    record = chamber.load(options.folder, gtm.out)
    votes: dict[str, dict[str, str]] = defaultdict(dict)
    for event, member, vote in read_csv(record.votes.path, record.votes.columns):
        votes[event][member] = vote
    print_wrapped(chamber.credit)
    print_wrapped(
        f"{len(votes):,} roll calls and {len(set().union(*votes.values())):,} members; "
        f"{chamber.topics} topics, {chamber.groups} groups, text weight {chamber.text_weight}."
    )

    gt, baseline = (Fit(run, votes, options.top) for run in fit_both(gtm, chamber, record))
    print_cohesion(gt, baseline, chamber)
    print_topics("Topics of the baseline, from words alone (tables 2 and 5)", baseline)
    print_topics("Topics of GT, from words and votes (tables 3 and 6)", gt)
    print_groups(gt, record.parties, options.top)
    print_switchers(gt, record.parties, options.top)


if __name__ == "__main__":
    run_example(main)
