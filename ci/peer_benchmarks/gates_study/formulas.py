"""The peers' significance test, and the interval of a rate."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence


def u_test(first: Sequence[float], second: Sequence[float]) -> float:
    """The two-sided p-value of the Mann-Whitney test, which compare.py takes from SciPy.

    Above eight values a side, that is the normal approximation corrected for ties and continuity.
    """
    ordered = sorted(second)
    u = sum(bisect_left(ordered, value) + bisect_right(ordered, value) for value in first) / 2
    pairs, count = len(first) * len(second), len(first) + len(second)
    ties = sum(size**3 - size for size in Counter([*first, *second]).values())
    variance = pairs / 12 * (count + 1 - ties / (count * (count - 1)))
    if variance <= 0:
        return 1.0
    return min(1.0, math.erfc((abs(u - pairs / 2) - 0.5) / math.sqrt(2 * variance)))


def rate_interval(hits: int, count: int) -> tuple[float, float]:
    """Clopper and Pearson's exact 95% interval."""
    return least_rate(hits, count), 1 - least_rate(count - hits, count)


def least_rate(hits: int, count: int) -> float:
    """The rate at which this many hits or more have a chance of 2.5%."""
    if hits == 0:
        return 0.0
    ways = {k: math.log(math.comb(count, k)) for k in range(hits, count + 1)}
    low, high = 0.0, 1.0
    for _ in range(30):
        rate = (low + high) / 2
        hit, miss = math.log(rate), math.log1p(-rate)
        chance = sum(math.exp(log + k * hit + (count - k) * miss) for k, log in ways.items())
        low, high = (rate, high) if chance < 0.025 else (low, rate)
    return low
