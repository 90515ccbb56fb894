"""aima-python's shape: one Game object, whose methods take a state.

That covers `games.py` (`terminal_test`, `to_move(state)`), the fourth edition's notebook
(`is_terminal`, `state.to_move`) and `StochasticGame`, in which chance comes before each move.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from minimaze.errors import MinimazeError
from minimaze.games.adapters.foreign import ForeignState, frozen, printed_by
from minimaze.search import CHANCE, MAX, MIN, Player


@dataclass(eq=False)
class AimaState(ForeignState):
    game: Any
    state: Any
    players: list[Any]  # the game's names for MAX and, once it has moved, for MIN
    is_before_chance: bool

    def to_move(self) -> Player:
        if self.is_terminal():
            return MAX if _mover(self.game, self.state) == self.players[0] else MIN
        if self.is_before_chance:
            return CHANCE
        if (mover := _mover(self.game, self.state)) not in self.players:
            self.players.append(mover)
        if len(self.players) > 2:
            raise MinimazeError(
                f"{type(self.game).__name__} has the players {self.players}. "
                "A game in aima-python's shape must have two."
            )
        return MAX if mover == self.players[0] else MIN

    def actions(self) -> list[Any]:
        offer = self.game.chances if self.is_before_chance else self.game.actions
        actions = offer(self.state)
        # A set's order changes from run to run, and so would the best line.
        return sorted(actions, key=repr) if isinstance(actions, (set, frozenset)) else list(actions)

    def result(self, action: Any) -> "AimaState":
        make = self.game.outcome if self.is_before_chance else self.game.result
        if (state := make(self.state, action)) is None:
            raise _not_a_new_state(self.game, "gave None")
        is_before_chance = _has_chance(self.game) and not self.is_before_chance
        return replace(self, state=state, is_before_chance=is_before_chance)

    def is_terminal(self) -> bool:
        for name in ("terminal_test", "is_terminal"):
            if hasattr(self.game, name):
                return bool(getattr(self.game, name)(self.state))
        return not self.game.actions(self.state)

    def utility(self) -> Any:
        if self.is_terminal():
            return self.game.utility(self.state, self.players[0])
        try:
            return self.game.utility(self.state, self.players[0]) or 0
        except (LookupError, TypeError, ValueError, AssertionError):  # it knows only the ends
            return 0

    def probability(self, action: Any) -> Any:
        return self.game.probability(action) if self.is_before_chance else 1

    def identity(self) -> Hashable:
        return frozen(self.state, {id(self.game): -1}), self.is_before_chance

    def __str__(self) -> str:
        shown = printed_by(self.game.display, self.state) if hasattr(self.game, "display") else ""
        return shown or str(self.state)


def first_state(game: Any) -> AimaState:
    if not hasattr(game, "initial"):
        raise MinimazeError(
            f"{type(game).__name__} has aima-python's shape, but no first state. "
            "Set self.initial in its __init__."
        )
    if (first := _mover(game, game.initial)) is None:
        raise MinimazeError(f"{type(game).__name__} needs to_move(state), which says who moves.")
    is_before_chance = _has_chance(game) and getattr(game.initial, "chance", None) is None
    start = AimaState(game, game.initial, [first], is_before_chance)
    if not start.is_terminal():
        before = str(start)
        for action in start.actions()[:1]:
            start.result(action)
        if str(start) != before:
            raise _not_a_new_state(game, "changed the state that it was given")
    return start


def _mover(game: Any, state: Any) -> Any:
    return game.to_move(state) if hasattr(game, "to_move") else getattr(state, "to_move", None)


def _has_chance(game: Any) -> bool:
    return hasattr(game, "chances")


def _not_a_new_state(game: Any, fault: str) -> MinimazeError:
    return MinimazeError(f"{type(game).__name__}.result() {fault}. It must return a new state.")
