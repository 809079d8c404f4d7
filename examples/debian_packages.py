"""Finds the roles in a buyer-seller network: the dependencies among this machine's apt packages.

A package buys from those that it depends on, and its synopsis is its text. This stands in for the
network of firms in Hisano's paper on the sparse block model with text, which is not public.
"""

import argparse
import random
from collections import Counter, defaultdict
from pathlib import Path

from apt_lists import Package, read_packages
from command_line import ExampleError, add_top_option, run_example
from csv_files import Row
from printing import print_heading, print_table, print_wrapped
from runs import Gtm, Run, Source, add_gtm_options

CREDIT = (
    "Data: the package lists of this machine's distribution, by the Debian Project or its "
    "derivative and their package maintainers. Each synopsis is under its package's licence."
)
SECTIONS = ("games", "graphics", "hamradio", "mail", "science", "sound")
APPLICATIONS_PER_SECTION = 35
DEPENDENCIES_PER_APPLICATION = range(4, 16)
BUYERS_PER_SUPPLIER = 3
# Nearly every compiled program needs these, so they tell nothing about its role.
UBIQUITOUS = {"libc6", "libgcc-s1", "libstdc++6"}


def readable_subset(packages: dict[str, Package], rng: random.Random) -> set[str]:
    """Applications from a few sections, and the suppliers that several of them share."""
    applications: set[str] = set()
    for section in SECTIONS:
        candidates = sorted(
            name
            for name, package in packages.items()
            if package.section == section
            and len(set(package.needs) - UBIQUITOUS) in DEPENDENCIES_PER_APPLICATION
        )
        applications.update(rng.sample(candidates, min(APPLICATIONS_PER_SECTION, len(candidates))))
    buyers = Counter(need for name in applications for need in packages[name].needs)
    suppliers = {name for name, count in buyers.items() if count >= BUYERS_PER_SUPPLIER}
    return (applications | suppliers) - UBIQUITOUS


def links_among(chosen: set[str], packages: dict[str, Package]) -> list[Row]:
    return [
        (name, need) for name in sorted(chosen) for need in packages[name].needs if need in chosen
    ]


def commonest(counts: Counter[str], limit: int) -> str:
    return ", ".join(label for label, _ in counts.most_common(limit)) or "none"


def print_roles(run: Run, has_words: bool, top: int) -> None:
    # Counts of the sampled roles suit every model, whereas their parameters differ.
    senders = run.latent("sender", "source")
    receivers = run.latent("receiver", "target")
    packages: dict[str, Counter[str]] = defaultdict(Counter)
    for name, role in senders + receivers:
        packages[role][name] += 1
    words: dict[str, Counter[str]] = defaultdict(Counter)
    for word, role in run.latent("role", "word") if has_words else []:
        words[role][word] += 1
    buys = Counter(role for _, role in senders)
    sells = Counter(role for _, role in receivers)

    print_heading(f"The {len(packages)} roles that links use, the busiest first")
    for role, _ in (buys + sells).most_common():
        print(f"  Role {role}: buyer in {buys[role]:,} links, seller in {sells[role]:,}")
        print_wrapped(f"packages: {commonest(packages[role], top)}", indent=4)
        if has_words:
            print_wrapped(f"words: {commonest(words[role], top)}", indent=4)

    def named(role: str) -> str:
        return f"{role} ({commonest(words[role] or packages[role], 2)})"

    pairs = Counter(zip(run.values("sender"), run.values("receiver"), strict=True))
    print_heading("The strongest links between roles")
    print_table(
        ["buyer -> seller", "links", "share"],
        [
            [f"{named(buyer)} -> {named(seller)}", f"{count:,}", f"{count / len(senders):.1%}"]
            for (buyer, seller), count in pairs.most_common(top)
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=CREDIT)
    parser.add_argument(
        "folder",
        type=Path,
        nargs="?",
        default=Path("/var/lib/apt/lists"),
        metavar="LISTS_FOLDER",
        help="apt's Packages files, plain or compressed (default: %(default)s)",
    )
    parser.add_argument(
        "--all",
        action="store_true",
        help="every package, not a few hundred; infsbt then needs a smaller alpha, or its prior "
        "favours thousands of roles",
    )
    parser.add_argument(
        "--model",
        choices=["infsbt", "sbt", "revsbt", "sb"],
        default="infsbt",
        help="(default: %(default)s)",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="overrides a param of the model",
    )
    add_top_option(parser)
    add_gtm_options(parser, "debian-packages")
    options = parser.parse_args()
    gtm = Gtm.from_options(options)

    packages = read_packages(options.folder)
    chosen = set(packages) if options.all else readable_subset(packages, random.Random(gtm.seed))
    links = links_among(chosen, packages)
    if not links:
        advice = "" if options.all else f" in the sections {', '.join(SECTIONS)}; try --all"
        raise ExampleError(f"{options.folder}: too few dependencies{advice}")
    nodes = sorted({name for link in links for name in link})
    print_wrapped(CREDIT)
    print_wrapped(
        f"{len(links):,} dependencies among {len(nodes):,} of {len(packages):,} packages; "
        f"model {options.model}."
    )

    tables = {"links": Source.written(gtm.out / "links.csv", ["source", "target"], links)}
    if options.model != "sb":
        texts = [(name, packages[name].synopsis) for name in nodes]
        path = gtm.out / "synopses.csv"
        tables["words"] = Source.written(path, ["node", "text"], texts, is_text=True)
    print_roles(gtm.fit(options.model, tables, options.set), "words" in tables, options.top)


if __name__ == "__main__":
    run_example(main)
