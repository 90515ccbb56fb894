"""Problem 1 of the paper homework: check a student's rules for the duel."""

import inspect
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product
from math import isclose
from numbers import Real
from typing import Any, NamedTuple

from minimaze.games.duel import MAX_GHOSTS, Cell, Duel
from minimaze.search import MAX
from minimaze.trees.homework.questions import PracticeQuestion

ROWS, COLUMNS = 7, 6  # the grid in the homework's figure
GAME_LENGTHS = sorted({100, 200, *(2**power for power in range(21))})
DUEL_STARTER = '''\
# A state s has these fields:
#   s.pacman   Pacman's cell, as (row, col)
#   s.ghosts   the four ghosts' cells, each as (row, col)
#   s.dots     a dict from every (row, col) to True or False: is there a dot?
#   s.moves    the number of moves made so far


def is_terminal(s):
    """Return True if the game is over, and False if it is not."""


def utility(s, p):
    """Return what a finished game is worth to MAX. p is always "MAX"."""
'''


class CheckResult(NamedTuple):
    is_right: bool
    lines: list[str]


def action_questions() -> list[PracticeQuestion]:
    """Return problems 1a and 1b."""
    ghosts = [(0, 0)] * MAX_GHOSTS
    duel = Duel.start(ROWS, COLUMNS, pacman=(1, 1), ghosts=ghosts, dots=[(2, 2)])
    hints = (
        "Count the moves that Pacman has when no wall is near. He must move.",
        "Every ghost must move, and one action of MIN chooses a direction for all four at once.",
    )
    return [
        PracticeQuestion(
            f"What is the largest number of actions that {who} can have?", [str(most)], hint
        )
        for who, most, hint in zip(("MAX", "MIN"), duel.most_actions(), hints, strict=True)
    ]


def check_action_counts(for_max: str, for_min: str) -> CheckResult:
    """Check the typed answers to problems 1a and 1b."""
    lines, is_right = [], True
    for who, question, typed in zip(
        ("MAX", "MIN"), action_questions(), (for_max, for_min), strict=True
    ):
        if question.is_right(typed):
            lines.append(f"{who}: correct.")
            continue
        is_right = False
        advice = (
            f"not right. {question.hint}" if typed.strip().isdecimal() else "type one whole number."
        )
        lines.append(f"{who}: {advice}")
    return CheckResult(is_right, lines)


@dataclass(frozen=True)
class DuelState:
    """A state of the duel as the homework describes it."""

    pacman: Cell
    ghosts: tuple[Cell, ...]
    dots: dict[Cell, bool]
    moves: int

    def __str__(self) -> str:
        dots = ", ".join(str(cell) for cell, has_dot in self.dots.items() if has_dot)
        return (
            f"Pacman at {self.pacman}, ghosts at {', '.join(map(str, self.ghosts))}, "
            f"{f'dots at {dots}' if dots else 'no dots'}, moves = {self.moves:,}"
        )


class _CounterExampleError(Exception):
    """The student's function breaks one of the homework's rules."""


def check_duel_code(source: str, name: str = "your code") -> CheckResult:
    """Run a student's `is_terminal` and `utility` (problems 1c and 1d) on many states."""
    functions: dict[str, Any] = {"__name__": "duel"}
    try:
        exec(compile(source, name, "exec"), functions)
    except (Exception, SystemExit) as error:
        return CheckResult(False, [f"{name} did not run: {_describe(error, name)}"])
    lines = []
    for function, check in (("is_terminal", _check_is_terminal), ("utility", _check_utility)):
        try:
            check(_guarded_function(functions, function, name))
            lines.append(f"{function}: correct.")
        except _CounterExampleError as found:
            lines.append(f"{function}: {found}")
    return CheckResult(all(line.endswith(": correct.") for line in lines), lines)


def _describe(error: BaseException, name: str) -> str:
    """Return an error's kind and message, with its line in the student's code."""
    if isinstance(error, SyntaxError) and error.filename == name:
        return f"{type(error).__name__} on line {error.lineno}: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    place = "".join([f" on line {each.lineno}" for each in frames if each.filename == name][-1:])
    return f"{type(error).__name__}{place}: {error}"


def _guarded_function(
    functions: dict[str, Any], function: str, name: str
) -> Callable[[DuelState], Any]:
    """Return the student's function. It gets a copy of the state, and its errors are reported."""
    if not inspect.isfunction(own := functions.get(function)):
        raise _CounterExampleError(f"{name} has no function of this name.")
    takes_player = function == "utility" and len(inspect.signature(own).parameters) > 1

    def call(state: DuelState) -> Any:
        copy = replace(state, dots=dict(state.dots))
        try:
            return own(copy, "MAX") if takes_player else own(copy)
        except (Exception, SystemExit) as error:
            raise _CounterExampleError(f"{_describe(error, name)}\n  State: {state}") from None

    return call


def _states() -> Iterator[DuelState]:
    """Yield states with each ghost on, beside and far from Pacman, and with few dots or none."""
    cells = list(product(range(ROWS), range(COLUMNS)))
    for (row, column), moves in (((1, 2), 10), ((0, 0), 301), ((6, 5), 5_000)):
        places = [cell for cell in cells if cell[0] == row or cell[1] == column] + [
            (column, row % COLUMNS)
        ]
        for dots, place, which in product(
            ([(4, 4)], [], cells[:1], cells[-1:], cells[8:11]), places, range(MAX_GHOSTS)
        ):
            ghosts = [(3, 4), (5, 1), (4, 3), (2, 3)]
            ghosts[which] = place
            has_dot = {cell: cell in dots and cell != (row, column) for cell in cells}
            yield DuelState((row, column), tuple(ghosts), has_dot, moves)


def _outcome(state: DuelState) -> int | None:
    """Return 1 for a win, -1 for a loss, 0 for a tie, and None if the game goes on."""
    dots = frozenset(cell for cell, has_dot in state.dots.items() if has_dot)
    duel = Duel(state.pacman, state.ghosts, dots, MAX, state.moves, {})
    return duel.outcome() if duel.is_terminal() else None


SITUATIONS = {
    1: "Pacman has eaten every dot and is not caught",
    -1: "a ghost is on Pacman's cell and a dot is left",
    0: "a ghost is on Pacman's cell and no dot is left",
    None: "a dot is left and no ghost is on Pacman's cell",
}


def _check_is_terminal(is_terminal: Callable[[DuelState], Any]) -> None:
    for state in _states():
        outcome, said = _outcome(state), is_terminal(state)
        if said != (outcome is not None):
            raise _CounterExampleError(
                f"it returns {said!r}, but must return {outcome is not None} when "
                f"{SITUATIONS[outcome]}.\n  State: {state}"
            )


def _check_utility(utility: Callable[[DuelState], Any]) -> None:
    examples: dict[int, DuelState] = {}
    for state in _states():
        outcome = _outcome(state)
        if outcome is not None and examples.setdefault(outcome, state).moves == state.moves:
            _checked_utility(utility, state, outcome)
    for outcome in (1, -1):
        states = [replace(examples[outcome], moves=moves) for moves in GAME_LENGTHS]
        sooner = _checked_utility(utility, states[0], outcome)
        for quick, slow in pairwise(states):
            later = _checked_utility(utility, slow, outcome)
            if outcome * sooner <= outcome * later:
                demand = "win must be worth more" if outcome > 0 else "loss must be more negative"
                raise _CounterExampleError(
                    f"a quicker {demand}, but it returns {sooner} for moves = {quick.moves:,} "
                    f"and {later} for moves = {slow.moves:,}.\n  State: {slow}"
                )
            if isclose(sooner, later, abs_tol=1e-6):
                break  # in longer games, a computer's rounding would hide the difference
            sooner = later


def _checked_utility(utility: Callable[[DuelState], Any], state: DuelState, outcome: int) -> Any:
    """Return the student's utility of a finished game, if it is a number with the right sign."""
    value: Any = utility(state)
    is_number = isinstance(value, Real) and value == value
    if not is_number or int(value > 0) - int(value < 0) != outcome:
        wanted = {1: "a positive number", -1: "a negative number", 0: "0, for a tie,"}[outcome]
        raise _CounterExampleError(
            f"it returns {value!r}, but must return {wanted} when {SITUATIONS[outcome]}."
            f"\n  State: {state}"
        )
    return value
