"""easyAI's shape: the game is its own state, a move changes it, and scores are the mover's."""

from collections.abc import Hashable
from copy import deepcopy
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from minimaze.errors import MinimazeError
from minimaze.games.adapters.foreign import ForeignState, frozen, printed_by
from minimaze.search import MAX, MIN, Player
from minimaze.search.checks import as_number


@dataclass(eq=False)
class EasyAIState(ForeignState):
    game: Any
    turn: str  # the name of the attribute that holds 1 or 2
    first: int

    def to_move(self) -> Player:
        return MAX if getattr(self.game, self.turn) == self.first else MIN

    def actions(self) -> list[Any]:
        return list(self.game.possible_moves())

    def result(self, move: Any) -> "EasyAIState":
        game = self.game.copy() if hasattr(self.game, "copy") else deepcopy(self.game)
        game.make_move(move)
        if hasattr(game, "switch_player"):
            game.switch_player()
        else:
            setattr(game, self.turn, 2 if getattr(game, self.turn) == 1 else 1)
        return EasyAIState(game, self.turn, self.first)

    def is_terminal(self) -> bool:
        return bool(self.game.is_over())

    def utility(self) -> float:
        if hasattr(self.game, "scoring"):
            score = as_number(self, self.game.scoring())
        elif hasattr(self.game, "win") and self.game.win():
            score = 1
        else:
            score = -1 if hasattr(self.game, "lose") and self.game.lose() else 0
        return score if self.to_move() is MAX else -score

    def identity(self) -> Hashable:
        return frozen(self.game)

    def __str__(self) -> str:
        kind: Any = type(self.game)
        if kind.__str__ is not object.__str__:
            return str(self.game)
        if hasattr(self.game, "show"):
            return printed_by(self.game.show)
        held = vars(self.game).items()
        return " ".join(f"{k}={v}" for k, v in held if k not in ("players", self.turn))


def two_players() -> list[SimpleNamespace]:
    """Nobody asks them for a move, but some games keep pieces or scores on them."""
    return [SimpleNamespace(name="Player 1"), SimpleNamespace(name="Player 2")]


def first_state(game: Any) -> EasyAIState:
    name = type(game).__name__
    turn = "current_player" if hasattr(game, "current_player") else "nplayer"  # before easyAI 2
    if getattr(game, turn, None) not in (1, 2):
        raise MinimazeError(f"{name} must say who starts: set self.current_player to 1 or 2.")
    if not any(hasattr(game, method) for method in ("scoring", "win", "lose")):
        raise MinimazeError(f"{name} needs scoring(), the game's worth to the player to move.")
    return EasyAIState(game, turn, getattr(game, turn))
