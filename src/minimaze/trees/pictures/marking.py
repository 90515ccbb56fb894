"""What a student may write at each node. verdicts.py and marking.js check answers against this."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import ceil, floor, inf
from typing import Any, Literal

from minimaze.search import CHANCE, MAX, Bound, Node
from minimaze.trees.pictures.figure import Figure, number, who_moves
from minimaze.trees.pictures.steps import SearchSteps

EDGES = {"alpha": "α", "beta": "β"}
PLACES = range(2, 13)  # the decimals that may be given
CARRIED_PLACES = (2, 3)  # the decimals that may be kept from one average to the next
HALF = Fraction(1, 2)
ROUNDING_RULE = "Give an average as a fraction, or to at least two decimals."


@dataclass(frozen=True)
class TreeQuestion:
    """One thing that an answer must get right, and the step of the search that explains it."""

    kind: Literal["enter", "examined", "cut", "value"]
    figure: Figure
    step: int
    why: str


def questions(story: SearchSteps, figure: Figure | None = None) -> Iterator[TreeQuestion]:
    figure = figure or story.picture.root
    if not figure.searched:
        return
    before = story.entered[figure]
    yield TreeQuestion("enter", figure, before, story.text(before))
    for child in figure.searched:
        why = story.text(before)
        if child is figure.searched[0]:
            why = f"Once {figure.name} is entered, its first child is always examined."
        yield TreeQuestion("examined", child, before, why)
        yield from questions(story, child)
        before = story.passed[child]
    for child in figure.pruned:
        yield TreeQuestion("cut", child, story.crossed[child], story.text(story.crossed[child]))
    closed = story.closed[figure]
    # Under maxn the right value depends on how the student broke any ties below.
    is_maxn = isinstance(story.picture.trace.value, tuple)
    why = value_rule(figure) if is_maxn else story.text(closed)
    if figure.node and _is_average(figure.node):
        why += f" {ROUNDING_RULE}"
    yield TreeQuestion("value", figure, closed, why)


def value_rule(figure: Figure) -> str:
    """Say how a node's value is found, without saying what it is."""
    if figure.player is CHANCE:
        return "A chance node is worth the sum of each child's value times its probability."
    if figure.node and figure.node.mover is not None:
        return f"Here {who_moves(figure.node)} takes a child in which their own payoff is highest."
    best = "largest" if figure.player is MAX else "smallest"
    return f"A {figure.player.name} node is worth the {best} of the values passed up to it."


def true_bounds(node: Node) -> list[Bound]:
    """Return the signs that may stand before a value. A value outside α and β may have one."""
    if isinstance(node.value, tuple):
        return [Bound.EXACT]
    holds = {
        Bound.EXACT: True,
        Bound.AT_MOST: node.bound is Bound.AT_MOST or node.high == node.value <= node.alpha,
        Bound.AT_LEAST: node.bound is Bound.AT_LEAST or node.low == node.value >= node.beta,
    }
    return [bound for bound in holds if holds[bound]]


def histories(figure: Figure, edge: str) -> list[list[float]]:
    """Return each correct list of "alpha" or "beta" values. An answer may skip the first ones."""
    assert figure.node
    history, updates = figure.history(edge), figure.node.updates
    rights = [[value for _, value in history]]
    if updates[-1].alpha >= updates[-1].beta:
        # Some courses return at a cut before they update the window.
        rights.append([value for seen, value in history if seen < len(updates)])
    return rights


def payoffs(value: Any) -> tuple[Any, ...]:
    """Return a value as a tuple: one number, or under maxn one for each player."""
    return value if isinstance(value, tuple) else (value,)


def accepted_numbers(node: Node) -> list[set[float]]:
    """Return what may be written for each number of a value. Only an average may be rounded."""
    is_average = _is_average(node)
    accepted = []
    for seat, value in enumerate(payoffs(node.value)):
        if is_average or _as_drawn(value) != float(value):
            carried = {_value_if_rounded_below(node, seat, places) for places in CARRIED_PLACES} - {
                0
            }
            accepted.append(set().union(*map(roundings, {value} | carried)))
        else:
            accepted.append({float(value)})
    return accepted


def accepted_for_edge(trace: Node, value: float) -> set[float]:
    """Return what may be written for an α or β: the same as for the value that it came from."""
    return _accepted_by_value(trace).get(value) or roundings(value)


@lru_cache(maxsize=1)  # one tree is marked at a time
def _accepted_by_value(trace: Node) -> dict[float, set[float]]:
    accepted: dict[float, set[float]] = {}
    for node in trace.walk():
        accepted.setdefault(node.value, set()).update(accepted_numbers(node)[0])
    return accepted


def roundings(value: float) -> set[float]:
    """Return a value and its roundings. A half may go up or down, and nothing may round to 0.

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


def _value_if_rounded_below(node: Node, seat: int, places: int) -> Any:
    """Return the value that a student gets by rounding each average below to `places`."""
    value = payoffs(node.value)[seat]
    if not node.children or abs(value) == inf:
        return value
    if node.player is not CHANCE or node.pruned:
        kept = [child for child in node.children if child.value == node.value]
        return _value_if_rounded_below(kept[0], seat, places) if kept else value
    mean = Fraction(0)
    for chance, child in zip(node.chances, node.children, strict=True):
        passed = Fraction(str(_value_if_rounded_below(child, seat, places)))
        if _is_average(child):
            size = Fraction(floor(abs(passed) * 10**places + HALF), 10**places)
            passed = size if passed >= 0 else -size
        mean += Fraction(str(chance)) * passed
    return mean
