"""Problem 5 of the paper homework: build and label the tree of Seven."""

from collections.abc import Iterator, Sequence
from typing import Any

from minimaze.common.templating import render
from minimaze.errors import LimitError, MinimazeError
from minimaze.games import Seven
from minimaze.search import MAX, MIN, solve
from minimaze.search.solver import MAX_DEPTH
from minimaze.trees.homework.questions import PracticeQuestion
from minimaze.trees.pictures.writers import SHAPES

MAX_WHOLE_TREE = 150  # nodes. In a larger tree, the moves from a position are drawn only once.


def seven_page(limit: int = 7, steps: Sequence[int] = (1, 2)) -> str:
    """Return a web page on which a student does problem 5. It holds the rules, and no answer."""
    game = _seven(limit, steps)
    return render(
        "minimaze.trees",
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
