"""Maxⁿ: minimax for any number of players, in which each maximizes their own payoff."""

from collections.abc import Iterable, Sequence
from typing import Any

from minimaze.errors import MinimazeError
from minimaze.search.chance import average
from minimaze.search.state import CHANCE, State
from minimaze.search.trace import Result
from minimaze.search.watched import Line, Ordering, WatchedGame


class Payoffs(tuple[float, ...]):
    """A number for each player. They add and scale as a vector does, so they can be averaged."""

    def __add__(self, other: Any) -> "Payoffs":
        return Payoffs(mine + theirs for mine, theirs in zip(self, other, strict=True))

    def __radd__(self, zero: int) -> "Payoffs":
        return self

    def __rmul__(self, weight: Any) -> "Payoffs":
        return Payoffs(weight * each for each in self)

    def __truediv__(self, whole: float) -> "Payoffs":
        return Payoffs(each / whole for each in self)


def maxn(
    state: State,
    *,
    depth: int | None = None,
    evaluate: Any = None,
    order: str | Ordering = "ltr",
    trace: bool = False,
    max_nodes: int | None = None,
) -> Result:
    """Find the payoffs if each player maximizes their own. See `search` for the arguments.

    `utility()` gives a payoff for each player, and the state's `mover()` says whose turn it is,
    counted from 0. Without that method, MAX is player 0 and MIN is player 1.

    >>> from minimaze.games import parse_tree
    >>> maxn(parse_tree("[[(4, 1), (2, 6)], [(3, 5), (7, 2)]]", payoffs=True))
    Result(value=(3, 5), line=(1, 0), nodes=6)
    """
    game = WatchedGame(evaluate, order, trace=trace, max_nodes=max_nodes)

    @game.watch
    def value(state: State, depth: int) -> tuple[Any, Line]:
        if depth <= 0 or state.is_terminal():
            return _payoffs(state, game.evaluate(state)), ()
        if state.to_move() is CHANCE:
            return average(game, value, state, depth)

        player = game.mover(state)
        v: Sequence[float] = ()
        line: Line = ()
        for action in game.actions(state):
            v2, rest = value(state.result(action), depth - 1)
            if not 0 <= player < len(v2):
                raise MinimazeError(f"player {player} moves at {state}, but has no payoff in {v2}.")
            if not line or v2[player] > v[player]:
                v, line = v2, (action, *rest)
        return v, line

    return game.run(value, state, depth)


def _payoffs(state: State, utility: object) -> Payoffs:
    if not isinstance(utility, Iterable) or isinstance(utility, str | dict):
        raise MinimazeError(
            f"a leaf of {type(state).__name__} is worth {utility!r}, "
            "but maxn needs a payoff for each player, such as (3, 5)."
        )
    return Payoffs(utility)
