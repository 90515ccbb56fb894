"""Practice for problems 1 and 5 of the paper homework: the duel's rules, and Seven's tree."""

import inspect
import re
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from math import isclose
from numbers import Real
from typing import Any, NamedTuple

from minimaze.common.templating import render
from minimaze.errors import LimitError, MinimazeError
from minimaze.games import Seven
from minimaze.games.duel import MAX_GHOSTS, Cell, Duel
from minimaze.search import MAX, MIN, solve
from minimaze.search.solver import MAX_DEPTH
from minimaze.trees.pictures.writers import SHAPES
from minimaze.trees.source import MINUS

MAX_WHOLE_TREE = 150  # nodes. In a larger tree, the moves from a position are drawn only once.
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


class PracticeQuestion(NamedTuple):
    """Something to ask. `answer` lists the words of the right answer, in any order."""

    prompt: str
    answer: list[str]
    hint: str

    def is_right(self, typed: str) -> bool:
        plain = re.sub(f"[{re.escape(MINUS)}]", "-", typed.upper())
        words = re.findall(r"-?[0-9.]*[0-9]|[^\W\d]+|[^\s,;+.]", plain)
        return set(words) - {"AND", "OR"} == {word.upper() for word in self.answer}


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


def seven_page(limit: int = 7, steps: Sequence[int] = (1, 2)) -> str:
    """Return a web page on which a student does problem 5. It holds the rules, and no answer."""
    game = _seven(limit, steps)
    return render(
        __package__,
        "seven.html",
        title="Seven" if limit == Seven().limit else f"Seven, up to {limit}",
        rules=_rules(game),
        game={"limit": limit, "steps": game.steps, "isWhole": _is_small(game)},
    )


def seven_questions(
    limit: int = 7, steps: Sequence[int] = (1, 2)
) -> Iterator[PracticeQuestion | str]:
    """Yield the questions of problem 5 in order, and the text to show between them."""
    game = _seven(limit, steps)
    values: dict[Any, float] = dict(solve(game).positions())
    positions = sorted(values, key=lambda state: (state.number, state.player is MIN))
    yield f"{_rules(game)}\n\na) Build the tree. Each position is asked about once."
    for state in positions:
        who, moves = state.player.name, [str(each) for each in state.actions()]
        prompt = f"{SHAPES[state.player]} {state}: which numbers can {who} say next (or none)?"
        yield PracticeQuestion(
            prompt, moves or ["none"], f"Add each step to {state}. Nobody may pass {limit}."
        )
    yield "\n".join(["", *_outline(game, {}), "", "b) Label the tree, from the bottom up."])
    for state in reversed(positions):
        who = state.player.name
        if state.actions():
            hint = f"{who} takes the {'highest' if state.player is MAX else 'lowest'} value below."
        elif state.number == limit:
            hint = f"The other player said {limit}, and so lost."
        else:
            hint = f"{who} cannot move, and so loses."
        prompt = f"{SHAPES[state.player]} {state}, with {who} to move: is its value +1 or -1?"
        yield PracticeQuestion(prompt, [str(values[state])], hint)
    yield "\n".join(["", *_outline(game, values), ""])
    winner = "MAX" if values[game] > 0 else "MIN"
    yield PracticeQuestion(
        "c) Who wins with best play, MAX or MIN?", [winner], "Look at the root's value."
    )
    winning = {s.number for s in positions if (values[s] > 0) == (s.player is MAX)}
    yield PracticeQuestion(
        "d) Which numbers in the tree are winning numbers (or none)? The others are losing.",
        [str(number) for number in sorted(winning)] or ["none"],
        "A number is winning if it is worth +1 when MAX is to move, and -1 when MIN is.",
    )


def _seven(limit: int, steps: Sequence[int]) -> Seven:
    if not 1 <= limit <= MAX_DEPTH:
        raise LimitError(f"to practise Seven, give a limit from 1 to {MAX_DEPTH}, not {limit:,}.")
    if not steps or min(steps) < 1:
        raise MinimazeError("give one or more steps, each of 1 or more, as in 1,2.")
    return Seven(limit, tuple(sorted(set(steps))))


def _rules(game: Seven) -> str:
    return (
        f"The first player has said 1, and MAX replies. In turn, each player adds "
        f"{' or '.join(map(str, game.steps))} and says the result. Nobody may pass {game.limit}. "
        f"A player who says {game.limit}, or who cannot move, loses."
    )


def _is_small(game: Seven) -> bool:
    """Say whether the whole tree has at most MAX_WHOLE_TREE nodes."""
    nodes = [game]
    for state in nodes:
        nodes += map(state.result, state.actions())
        if len(nodes) > MAX_WHOLE_TREE:
            return False
    return True


def _outline(game: Seven, values: dict[Any, float]) -> Iterator[str]:
    """Yield the tree's lines, with the values that are known."""
    is_whole, drawn = _is_small(game), set()
    stack = [(game, "")]
    while stack:
        state, indent = stack.pop()
        is_repeat = not is_whole and state in drawn and not state.is_terminal()
        value = f"  ({values[state]:+})" if values else ""
        yield f"{indent}{SHAPES[state.player]} {state}{value}{'  as above' if is_repeat else ''}"
        drawn.add(state)
        for action in () if is_repeat else reversed(state.actions()):
            stack.append((state.result(action), indent + "  "))
