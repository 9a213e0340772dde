"""95% confidence intervals for what trials measure."""

import math
import statistics
from collections.abc import Sequence

TAIL = 0.025
Z_95 = statistics.NormalDist().inv_cdf(1 - TAIL)


def wilson(successes: float, trials: float) -> list[float]:
    """Wilson's score interval for a share."""
    middle = successes + Z_95**2 / 2
    spread = Z_95 * math.sqrt(successes * (trials - successes) / trials + Z_95**2 / 4)
    low, high = ((middle + sign * spread) / (trials + Z_95**2) for sign in (-1, 1))
    return [low if successes else 0.0, high if successes < trials else 1.0]


def pooled_interval(parts: Sequence[int], wholes: Sequence[int]) -> list[float]:
    """For a share of frames. Those of one trial go wrong together, so they count for less than independent ones.

    This is Wilson's interval at the sample size that would give the variance seen between trials. Where none is
    seen, each trial counts once.
    """
    trials, share = len(wholes), sum(parts) / sum(wholes)
    scatter = sum((part / whole - share) ** 2 * whole**2 for part, whole in zip(parts, wholes, strict=True))
    size = float(trials)
    if scatter:
        variance = scatter / sum(wholes) ** 2 * trials / (trials - 1)
        size = min(share * (1 - share) / variance, sum(wholes))
    return wilson(share * size, size)


def median_interval(values: Sequence[float]) -> list[float] | None:
    """Between two of the values, whatever their distribution. Fewer than six cannot give one."""
    ordered, count = sorted(values), len(values)
    rank, ways = 0, 1
    while ways / 2**count <= TAIL:
        rank += 1
        ways += math.comb(count, rank)
    return [ordered[rank - 1], ordered[-rank]] if rank else None
