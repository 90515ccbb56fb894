"""Finding the first mistake in a student's values and cuts. marking.js does the same on a page."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import ceil, floor, inf
from operator import contains, mul
from typing import Any, Literal

from minimaze.search import CHANCE, MAX, Bound, Node
from minimaze.trees.answers import Entry, TreeAnswer
from minimaze.trees.pictures.figure import Figure, number, who_moves
from minimaze.trees.pictures.steps import Story

EDGES = {"alpha": "α", "beta": "β"}
PLACES = range(2, 13)  # the decimals that may be given
CARRIED_PLACES = (2, 3)  # the decimals that may be kept from one average to the next
HALF = Fraction(1, 2)
ROUNDING_RULE = "Give an average as a fraction, or to at least two decimals."
TWO_DECIMALS = 0.005000001  # the most that rounding to two decimals changes a number


@dataclass(frozen=True)
class TreeQuestion:
    """One thing that an answer must get right, and the step of the search that explains it."""

    kind: Literal["enter", "examined", "cut", "value"]
    figure: Figure
    step: int
    why: str


def questions(story: Story, figure: Figure | None = None) -> Iterator[TreeQuestion]:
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
    """Return the right lists of values of "alpha" or "beta". An answer may give just the end."""
    assert figure.node
    history, updates = figure.history(edge), figure.node.updates
    rights = [[value for _, value in history]]
    if updates[-1].alpha >= updates[-1].beta:
        # Some courses return at a cut before they update the window.
        rights.append([value for seen, value in history if seen < len(updates)])
    return rights


def _written(figure: Figure, answer: TreeAnswer) -> tuple[Any, ...]:
    """Return the student's value for an inner node, or a leaf's given value."""
    value = answer.entries[figure.label.lower()].value if figure.children else figure.given
    return tuple(map(float, payoffs(value)))


def _is_as_in_key(figure: Figure, answer: TreeAnswer) -> bool:
    assert figure.node
    return all(map(contains, accepted_numbers(figure.node), _written(figure, answer)))


def _is_right(figure: Figure, answer: TreeAnswer) -> bool:
    """Check a node's value. Under maxn any of equal moves is right, and counts further up."""
    node, written = figure.node, _written(figure, answer)
    assert node
    if not isinstance(node.value, tuple):
        return _is_as_in_key(figure, answer)
    if all(_is_as_in_key(each, answer) for each in (figure, *figure.searched)):
        return True
    below = [_written(child, answer) for child in figure.searched]
    if node.mover is not None:
        return written in below and written[node.mover] == max(v[node.mover] for v in below)
    means = [sum(map(mul, node.chances, column)) for column in zip(*below, strict=True)]
    return all(abs(a - b) <= TWO_DECIMALS for a, b in zip(written, means, strict=True))


def first_mistake(story: Story, answer: TreeAnswer) -> str | None:
    """Describe the first wrong step, or return None if the answer is right."""
    for question in questions(story):
        if fault := _fault(story, question, answer):
            return f"step {question.step}: {fault} {question.why}"
    return None


def _fault(story: Story, question: TreeQuestion, answer: TreeAnswer) -> str | None:
    figure, name = question.figure, question.figure.name
    entry = answer.entries.get(figure.label.lower(), Entry())
    if not figure.node:
        if not _is_crossed(figure, answer):
            return f"you did not cut {name}."
        for each in figure.walk():
            if each.children and each.label.lower() in answer.entries:
                return f"you filled in {each.name}, which is never examined."
        return None
    if question.kind == "examined":
        return f"you cut {name}, which is examined." if _is_crossed(figure, answer) else None
    if question.kind == "enter":
        if figure.label.lower() in answer.cuts:
            return f"you cut {name}, which is examined."
        return _window_fault(story, figure, entry, entering=True)
    if entry.value is None:
        return f"you gave {name} no value."
    written = f"you wrote {name} {entry.sign} {number(entry.value)}"
    if entry.sign in ("<", ">"):
        return f"{written}. A bound includes its number, so it is written with ≤ or ≥."
    if not _is_right(figure, answer) or Bound(entry.sign) not in true_bounds(figure.node):
        return f"{written}."
    return _window_fault(story, figure, entry, entering=False)


def _is_crossed(figure: Figure, answer: TreeAnswer) -> bool:
    """Say whether the student crossed out the node, or all of its children."""
    if figure.label.lower() in answer.cuts:
        return True
    return bool(figure.children) and all(_is_crossed(each, answer) for each in figure.children)


def _window_fault(story: Story, figure: Figure, entry: Entry, entering: bool) -> str | None:
    """Describe a wrong α or β. With `entering`, only one that the node inherited wrongly."""
    trace = story.picture.trace

    def ends_with(right: list[float], written: list[float]) -> bool:
        pairs = zip(reversed(written), reversed(right), strict=False)
        return len(written) <= len(right) and all(
            given in accepted_for_edge(trace, value) for given, value in pairs
        )

    for edge, written in entry.windows.items():
        rights = histories(figure, edge)
        starts_wrong = len(written) > 1 and written[0] not in accepted_for_edge(trace, rights[0][0])
        if entering and len(rights[0]) > 1 and not starts_wrong:
            continue
        if not any(ends_with(right, written) for right in rights):
            letter = EDGES[edge]
            wrong, right = (" → ".join(map(number, each)) for each in (written, rights[0]))
            return f"you wrote {letter} = {wrong} at {figure.name}, where {letter} = {right}."
    return None


def payoffs(value: Any) -> tuple[Any, ...]:
    """Return a value as a tuple: one number, or under maxn one for each player."""
    return value if isinstance(value, tuple) else (value,)


def accepted_numbers(node: Node) -> list[set[float]]:
    """Return what may be written for each number of a value. Only an average may be rounded."""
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


def _carried(node: Node, seat: int, places: int) -> Any:
    """Return the value that a student gets by rounding each average below to `places`."""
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
