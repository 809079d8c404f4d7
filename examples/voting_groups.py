"""Measures of the groups that a model finds among voters."""

import itertools
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

# The group of each member, in one topic.
Grouping = Mapping[str, str]


def agreement_index(votes: Sequence[str]) -> float:
    """1 for a unanimous group, and 0 for one that splits evenly three ways."""
    commonest = max(Counter(votes).values())
    return (3 * commonest - len(votes)) / (2 * len(votes))


def cohesion(votes: Mapping[str, str], grouping: Grouping, by_size: bool) -> float:
    """The mean Agreement Index of the groups that took part in one roll call."""
    groups: dict[str, list[str]] = defaultdict(list)
    for member, vote in votes.items():
        groups[grouping[member]].append(vote)
    if by_size:
        return sum(len(group) * agreement_index(group) for group in groups.values()) / len(votes)
    return statistics.fmean(map(agreement_index, groups.values()))


def switching(groupings: Iterable[Grouping]) -> dict[str, float]:
    """The Jaccard distance between each member's group-mates in two topics, over all such pairs."""
    distances: dict[str, list[float]] = defaultdict(list)
    for first, second in itertools.combinations(groupings, 2):
        in_both = first.keys() & second.keys()
        for member in in_both:
            before, after = (
                {other for other in in_both if grouping[other] == grouping[member]} - {member}
                for grouping in (first, second)
            )
            distances[member].append(len(before ^ after) / max(len(before | after), 1))
    return {member: statistics.fmean(values) for member, values in distances.items()}
