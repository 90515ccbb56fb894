"""Confidence intervals: Student's for a mean, Wilson's for a rate, and both for Pacman's score."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

from minimaze.pacman.state import DEATH_COST, WIN_POINTS

CONFIDENCE = 0.95
_MAX_FREEDOM = 2000  # past this, t changes by less than a thousandth


class Interval(NamedTuple):
    """An estimate and its 95% interval."""

    value: float
    low: float
    high: float


def mean_interval(values: Sequence[float], confidence: float = CONFIDENCE) -> Interval:
    """Return the mean with Student's interval, which is infinite for a single value."""
    mean = fmean(values)
    if len(values) < 2:
        return Interval(mean, -math.inf, math.inf)
    margin = student_t(confidence, len(values) - 1) * stdev(values) / math.sqrt(len(values))
    return Interval(mean, mean - margin, mean + margin)


def rate_interval(successes: int, trials: int) -> Interval:
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    centre = (successes + z * z / 2) / (trials + z * z)
    margin = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4) / (trials + z * z)
    low = centre - margin if successes else 0.0
    high = centre + margin if successes < trials else 1.0
    return Interval(successes / trials, low, high)


def score_interval(scores: Sequence[float], wins: Sequence[bool]) -> Interval:
    """Return the mean score with an interval that allows for rare wins or losses.

    Scores fall in two groups, wins and losses. Student's interval is too narrow when one is rare,
    so the uncertainty of the win rate (Wilson's) is added to that within the groups (Student's).
    """
    won = [score for score, win in zip(scores, wins, strict=True) if win]
    lost = [score for score, win in zip(scores, wins, strict=True) if not win]
    groups = [(group, fmean(group)) for group in (won, lost) if group]
    freedom = len(scores) - len(groups)
    if not freedom or min(scores) == max(scores):
        return mean_interval(scores)
    variance = sum((score - centre) ** 2 for group, centre in groups for score in group) / freedom
    within = student_t(CONFIDENCE, freedom) * math.sqrt(variance / len(scores))
    gap = fmean(won) - fmean(lost) if won and lost else WIN_POINTS + DEATH_COST
    rate = rate_interval(len(won), len(scores))
    down, up = sorted(gap * (end - rate.value) for end in (rate.low, rate.high))
    mean = fmean(scores)
    return Interval(mean, mean - math.hypot(down, within), mean + math.hypot(up, within))


@cache
def student_t(confidence: float, freedom: int) -> float:
    """Return the t with that share of Student's distribution between -t and t."""
    freedom = min(freedom, _MAX_FREEDOM)
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _share(angle, freedom) < confidence else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _share(angle: float, freedom: int) -> float:
    """Return the share of Student's distribution within t = sqrt(freedom) tan(angle).

    In terms of the angle, the density goes as cos(angle) ** (freedom - 1).
    """
    sin, cos = math.sin(angle), math.cos(angle)
    area, whole = (angle, math.pi / 2) if freedom % 2 else (sin, 1.0)
    for power in range(3 - freedom % 2, freedom, 2):  # integration by parts
        area = (cos ** (power - 1) * sin + (power - 1) * area) / power
        whole *= (power - 1) / power
    return area / whole
