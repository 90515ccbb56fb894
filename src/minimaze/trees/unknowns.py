"""Trees with unknown leaves: the value, the move and the cuts for each range of the unknowns.

The ordinary search is run on symbols in place of numbers. When it asks a question that could go
either way, such as `y ≤ 4`, one answer is assumed, and the search is run again for the other.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf
from typing import Any

from minimaze.errors import LimitError
from minimaze.search import CHANCE, MIN
from minimaze.trees.inequalities import (
    Inequality,
    Linear,
    Region,
    example,
    implies,
    in_words,
    simplest,
    tightest,
    union,
)
from minimaze.trees.tree import Problem, Tree, exact

MAX_UNKNOWNS, MAX_NODES, MAX_RUNS = 4, 2_000, 500


@dataclass(frozen=True)
class RegionOutcome:
    """What the search does wherever the unknowns lie in `region`."""

    region: Region
    value: Linear | float  # a float is infinite
    action: int | None
    pruned: list[int]
    example: dict[str, Fraction]  # one value for each unknown
    when: str = ""  # the region in words, such as "y ≤ 4"; empty if it is everywhere


def letters_of(tree: Tree) -> list[str]:
    return sorted({leaf.unknown.letter for leaf in tree.walk() if leaf.unknown})


def cases(problem: Problem) -> list[RegionOutcome]:
    """Return every case, from the lowest values up. They cover all values, and none overlap.

    >>> from minimaze.games import parse_tree
    >>> for case in cases(Problem(parse_tree("[[4, 9], [y, 6]]"))):
    ...     print(case.when, case.value, case.action, case.pruned, sep=" | ")
    y ≤ 4 | 4 | 0 | [3]
    4 < y ≤ 6 | y | 1 | []
    y > 6 | 6 | 1 | []
    """
    letters = letters_of(problem.tree)
    if len(letters) > MAX_UNKNOWNS or sum(1 for _ in problem.tree.walk()) > MAX_NODES:
        limits = f"{MAX_UNKNOWNS} unknowns and {MAX_NODES:,} nodes"
        raise LimitError(f"a tree with unknowns has at most {limits}. Give some leaves numbers.")
    given = _within_bounds(problem)
    merged: list[RegionOutcome] = []
    for case in _runs(problem, letters, given):
        _merge(merged, case)
    finished = [
        replace(
            case,
            example=dict.fromkeys(letters, Fraction(0)) | (example(case.region) or {}),
            when=in_words(simplest(case.region, given)),
        )
        for case in merged
    ]
    return sorted(finished, key=lambda case: [case.example[letter] for letter in letters])


def some_values(problem: Problem) -> dict[str, Fraction]:
    """Return a number for each unknown that keeps its leaves within any bounds."""
    zeros = dict.fromkeys(letters_of(problem.tree), Fraction(0))
    return zeros | (example(_within_bounds(problem)) or {})


def _within_bounds(problem: Problem) -> list[Inequality]:
    given = []
    for leaf in problem.leaves if problem.bounds else ():
        if leaf.unknown:
            worth = Linear.of(leaf.unknown.letter).times(leaf.unknown.times)
            for sign, bound in zip((1, -1), exact(problem.bounds), strict=True):
                if abs(bound) != inf:
                    gap = worth.plus(Linear(leaf.unknown.plus - bound))
                    given.append(Inequality(gap.times(sign), is_strict=False))
    if example(given) is None:
        raise LimitError("no values of the unknowns keep every leaf within the bounds. Widen them.")
    return given


def _runs(problem: Problem, letters: list[str], given: Region) -> list[RegionOutcome]:
    """Return a case for each way in which the search's comparisons can come out."""
    player = problem.tree.player
    chooses = player is not CHANCE and not (player is MIN and problem.min_is_random)
    waiting = [given]
    runs: list[RegionOutcome] = []
    while waiting:
        if len(runs) + len(waiting) > MAX_RUNS:
            raise LimitError(
                f"the unknowns can lead the search in over {MAX_RUNS} ways, which is the limit. "
                "Give some of them numbers."
            )
        assumed = _Assumptions(waiting.pop(), letters, waiting)
        symbols = {letter: _Symbol(Linear.of(letter), assumed) for letter in letters}
        result, pruned = replace(problem, unknowns=symbols).work()
        value = _as_linear(result.value)
        runs.append(
            RegionOutcome(assumed.region, value, result.action if chooses else None, pruned, {})
        )
    return [replace(run, region=simplest(run.region)) for run in runs]


def _merge(merged: list[RegionOutcome], case: RegionOutcome) -> None:
    """Add a case. Join it to a neighbouring case that has the same outcome."""
    for place in reversed(range(len(merged))):
        other = merged[place]
        if (other.action, other.pruned) != (case.action, case.pruned):
            continue
        # On the border y = 6, the values y and 6 are the same.
        values = [a.value for a, b in ((other, case), (case, other)) if _is_worth(b, a.value)]
        if values and (region := union(other.region, case.region)) is not None:
            del merged[place]
            _merge(merged, replace(case, region=region, value=values[0]))
            return
    merged.append(case)


def _is_worth(case: RegionOutcome, value: Linear | float) -> bool:
    if case.value == value or not (isinstance(value, Linear) and isinstance(case.value, Linear)):
        return case.value == value
    gap = value.minus(case.value)
    return all(implies(case.region, Inequality(gap.times(sign), False)) for sign in (1, -1))


class _Assumptions:
    """The comparisons that one run has assumed. Each other possible outcome goes to `waiting`."""

    def __init__(self, region: Region, letters: list[str], waiting: list[Region]) -> None:
        self.region, self._waiting = region, waiting
        self._values = dict.fromkeys(letters, Fraction(0)) | (example(region) or {})
        self._answers: dict[Inequality, bool] = {}

    def answer(self, question: Inequality) -> bool:
        if question not in self._answers:
            holds = self._answers[question] = question.holds(self._values)
            assumed = question if holds else question.opposite()
            if not implies(self.region, assumed):
                self._waiting.append(tightest([*self.region, assumed.opposite()]))
                self.region = tightest([*self.region, assumed])
        return self._answers[question]


def _as_linear(value: Any) -> Linear | float:
    if isinstance(value, _Symbol):
        return value.linear
    return float(value) if abs(value) == inf else Linear(Fraction(exact(value)))


@dataclass(frozen=True, eq=False)
class _Symbol:
    """An unknown that the search can use as a number: it can be averaged and compared."""

    linear: Linear
    assumed: _Assumptions

    def __add__(self, other: Any) -> Any:
        term = _as_linear(other)
        return _Symbol(self.linear.plus(term), self.assumed) if isinstance(term, Linear) else term

    def __mul__(self, factor: Any) -> "_Symbol":
        return _Symbol(self.linear.times(Fraction(factor)), self.assumed)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Any) -> Any:
        return self + other * -1

    def __rsub__(self, other: Any) -> Any:
        return self * -1 + other

    def __truediv__(self, divisor: Any) -> "_Symbol":
        return self * (1 / Fraction(divisor))

    def _exceeds(self, other: Any, is_strict: bool) -> bool:
        term = _as_linear(other)
        if not isinstance(term, Linear):
            return term < 0
        return self.assumed.answer(Inequality(self.linear.minus(term), is_strict))

    def __gt__(self, other: Any) -> bool:
        return self._exceeds(other, is_strict=True)

    def __ge__(self, other: Any) -> bool:
        return self._exceeds(other, is_strict=False)

    def __lt__(self, other: Any) -> bool:
        return not self >= other

    def __le__(self, other: Any) -> bool:
        return not self > other
