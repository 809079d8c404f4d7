"""Student's paired t-test."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class TTest:
    t: float
    degrees: int
    p: float


def paired_t_test(first: Sequence[float], second: Sequence[float]) -> TTest:
    """Two-sided. t is positive when `first` is greater, and not a number for a single pair."""
    differences = [a - b for a, b in zip(first, second, strict=True)]
    degrees = len(differences) - 1
    if degrees < 1:
        return TTest(math.nan, 0, math.nan)
    mean = statistics.fmean(differences)
    error = statistics.stdev(differences) / math.sqrt(len(differences))
    if mean == 0:
        return TTest(0.0, degrees, 1.0)
    t = mean / error if error else math.copysign(math.inf, mean)
    return TTest(t, degrees, incomplete_beta(degrees / (degrees + t * t), degrees / 2, 0.5))


def incomplete_beta(x: float, a: float, b: float) -> float:
    """The regularised I_x(a, b), by its hypergeometric series, whose terms are all positive."""
    if x == 0:
        return 0.0
    if x > (a + 1) / (a + b + 2):
        # Beyond this point the terms grow before they shrink; those of the mirror image do not.
        return 1 - incomplete_beta(1 - x, b, a)
    total, term, n = 0.0, 1.0, 0
    while total + term != total:
        total += term
        term *= x * (a + b + n) / (a + 1 + n)
        n += 1
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) * total / a
