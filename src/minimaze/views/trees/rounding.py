"""The numbers that a student may write for a value. Only an average may be rounded."""

from fractions import Fraction
from functools import lru_cache
from math import ceil, floor, inf
from typing import Any

from minimaze.search import CHANCE, Node
from minimaze.views.trees.figure import number

PLACES = range(2, 13)  # the decimals that may be given
CARRIED_PLACES = (2, 3)  # the decimals that may be kept from one average to the next
HALF = Fraction(1, 2)


def payoffs(value: Any) -> tuple[Any, ...]:
    """A value as a tuple: one number, or under maxn one for each player."""
    return value if isinstance(value, tuple) else (value,)


def accepted_numbers(node: Node) -> list[set[float]]:
    """For each of the value's numbers, itself and its right roundings."""
    is_average = _is_average(node)
    accepted = []
    for seat, value in enumerate(payoffs(node.value)):
        if is_average or _as_drawn(value) != float(value):
            carried = {_carried(node, seat, places) for places in CARRIED_PLACES} - {0}
            accepted.append(set().union(*map(roundings, {value} | carried)))
        else:
            accepted.append({float(value)})
    return accepted


def accepted_for_edge(trace: Node, value: float) -> set[float]:
    """α or β may be rounded as the value that it came from may."""
    return _accepted_by_value(trace).get(value) or roundings(value)


@lru_cache(maxsize=1)  # one tree is marked at a time
def _accepted_by_value(trace: Node) -> dict[float, set[float]]:
    accepted: dict[float, set[float]] = {}
    for node in trace.walk():
        accepted.setdefault(node.value, set()).update(accepted_numbers(node)[0])
    return accepted


def roundings(value: float) -> set[float]:
    """A half may go either way, but a value that is not 0 may not become 0.

    >>> sorted(roundings(2.125)), sorted(roundings(0.004))
    ([2.12, 2.125, 2.13], [0.004])
    """
    found = set()
    for places in PLACES if abs(value) != inf else ():
        scaled = Fraction(str(value)) * 10**places
        found |= {floor(scaled + HALF) / 10**places, ceil(scaled - HALF) / 10**places}
    return (found - {0}) | {float(value), _as_drawn(value)}


def _as_drawn(value: float) -> float:
    return float(number(value).replace("∞", "inf"))


def _is_average(node: Node) -> bool:
    if node.player is CHANCE and node.children:
        return True
    return any(child.value == node.value and _is_average(child) for child in node.children)


def _carried(node: Node, seat: int, places: int) -> Any:
    """The value that comes of rounding the averages below, and going on with those numbers."""
    value = payoffs(node.value)[seat]
    if not node.children or abs(value) == inf:
        return value
    if node.player is not CHANCE or node.pruned:
        kept = [child for child in node.children if child.value == node.value]
        return _carried(kept[0], seat, places) if kept else value
    mean = Fraction(0)
    for chance, child in zip(node.chances, node.children, strict=True):
        passed = Fraction(str(_carried(child, seat, places)))
        if _is_average(child):
            size = Fraction(floor(abs(passed) * 10**places + HALF), 10**places)
            passed = size if passed >= 0 else -size
        mean += Fraction(str(chance)) * passed
    return mean
