"""The reasons for one of Pacman's moves, as plain data."""

from dataclasses import dataclass, replace
from math import isclose
from typing import NamedTuple

from minimaze.pacman.reflex import Evaluate
from minimaze.pacman.state import PacmanState
from minimaze.search import Bound


class Term(NamedTuple):
    """One part of an evaluation: what was measured, and the points that it adds."""

    name: str
    value: float
    points: float
    meaning: str


class Choice(NamedTuple):
    """One of Pacman's actions, with its value to him."""

    action: str
    value: float
    bound: Bound = Bound.EXACT


@dataclass(frozen=True)
class MoveComparison:
    """The terms of a user's evaluation function after two moves, side by side, as text.

    Each row has a term's line number, its code, and its value after `played` and after `other`.
    """

    played: str
    other: str
    rows: list[list[str]]

    def table(self) -> list[list[str]]:
        """Return the rows under a row of headings."""
        return [["Line", "Term", self.played, self.other], *self.rows]


@dataclass(frozen=True)
class Explanation:
    """The reasons for playing `played` in `state`. With no `choices`, the `notes` say why not.

    `line` is the play expected, Pacman's action first; `evaluate` values the state at its end.
    `is_suspect` marks a move that a correct search would not choose.
    """

    state: PacmanState
    played: str
    notes: tuple[str, ...] = ()
    method: str = ""
    choices: tuple[Choice, ...] = ()
    line: tuple[str, ...] = ()
    nodes: int = 0
    evaluation: float | None = None
    terms: tuple[Term, ...] = ()
    comparison: MoveComparison | None = None
    is_suspect: bool = False

    @property
    def best(self) -> list[str]:
        top = max((choice.value for choice in self.choices), default=0)
        return [choice.action for choice in self.choices if is_same_value(choice.value, top)]

    def value(self, action: str) -> float:
        return next(choice.value for choice in self.choices if choice.action == action)

    def line_states(self) -> list[PacmanState]:
        """Return `state`, and the state after each move of the line."""
        states = [self.state]
        for number, action in enumerate(self.line):
            states.append(states[-1].successor(number % self.state.num_agents, action))
        return states

    def noting(self, *notes: str) -> "Explanation":
        return replace(self, notes=(*self.notes, *notes))

    def evaluated(self, evaluate: Evaluate) -> "Explanation":
        """Return a copy with the evaluation at the end of the line, and its terms if it has any."""
        end = self.line_states()[-1]
        terms = evaluate.explain(end) if hasattr(evaluate, "explain") else ()
        return replace(self, evaluation=evaluate(end), terms=tuple(terms))


def precise(value: float) -> str:
    """Return a number as short text, with enough digits to tell close values apart."""
    return f"{float(value) + 0.0:.7g}"


def told_apart(first: float, second: float) -> tuple[str, str]:
    """Return two values as text, with more digits if they would wrongly look like a tie."""
    if precise(first) == precise(second) and not is_same_value(first, second):
        return f"{first:.14g}", f"{second:.14g}"
    return precise(first), precise(second)


def is_same_value(a: float, b: float) -> bool:
    return isclose(a, b, rel_tol=1e-12, abs_tol=1e-12)  # averages differ by the order of adding
