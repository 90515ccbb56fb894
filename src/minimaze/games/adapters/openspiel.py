"""OpenSpiel's games in which players take turns and see everything. Player 0 is MAX."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

from minimaze.errors import MinimazeError, unknown_name
from minimaze.games.adapters.foreign import ForeignState
from minimaze.search import CHANCE, MAX, MIN, Player


@dataclass(eq=False)
class OpenSpielState(ForeignState):
    state: Any
    has_one_utility: bool  # player 0's return says all: there is no other, or it is the opposite
    player_before: Player = MIN  # OpenSpiel has nobody to move at the end, but pictures need one

    def to_move(self) -> Player:
        if self.state.is_terminal():
            return MAX if self.player_before is MIN else MIN
        if self.state.is_chance_node():
            return CHANCE
        return MAX if self.mover() == 0 else MIN

    def mover(self) -> int:
        return max(int(self.state.current_player()), 0)

    def actions(self) -> list[int]:
        return list(self.state.legal_actions())

    def result(self, action: int) -> "OpenSpielState":
        return OpenSpielState(self.state.child(action), self.has_one_utility, self.to_move())

    def is_terminal(self) -> bool:
        return bool(self.state.is_terminal())

    def utility(self) -> Any:
        returns = tuple(self.state.returns())
        return returns[0] if self.has_one_utility else returns

    def probability(self, action: int) -> float:
        return self._chances[action] if self.state.is_chance_node() else 1

    @cached_property
    def _chances(self) -> dict[int, float]:
        return dict(self.state.chance_outcomes())

    def move_name(self, action: int) -> str:
        return str(self.state.action_to_string(action))

    def identity(self) -> Hashable:
        """The drawing may leave out counters, so the moves must match too, in any order."""
        moves = tuple(sorted(self.state.history()))
        return str(self), self.state.current_player(), tuple(self.state.returns()), moves

    def __str__(self) -> str:
        return str(self.state).strip("\n")


def load(name: str) -> Any:
    """The game that OpenSpiel calls `name`, as in `connect_four(rows=4,columns=4)`."""
    try:
        pyspiel = import_module("pyspiel")
    except ImportError:
        raise MinimazeError("OpenSpiel is not installed. Run: pip install open_spiel") from None
    if (short := name.partition("(")[0]) not in pyspiel.registered_names():
        raise unknown_name("OpenSpiel game", short, pyspiel.registered_names())
    try:
        return pyspiel.load_game(name)
    except (pyspiel.SpielError, LookupError, ValueError) as error:
        raise MinimazeError(f"OpenSpiel cannot load {name}: {str(error).strip()}") from None


def first_state(source: Any) -> OpenSpielState:
    """`source` is one of OpenSpiel's games, or a state of one."""
    game = source if hasattr(source, "new_initial_state") else source.get_game()
    kind = game.get_type()
    if kind.dynamics.name != "SEQUENTIAL":
        raise MinimazeError(f"in {kind.short_name} players move at once. A search needs turns.")
    if kind.information.name != "PERFECT_INFORMATION":
        raise MinimazeError(f"{kind.short_name} hides things from a player. A search sees all.")
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        raise MinimazeError(f"{kind.short_name} does not list its chances. A search needs them.")
    are_opposed = game.num_players() == 2 and kind.utility.name in ("ZERO_SUM", "CONSTANT_SUM")
    state = game.new_initial_state() if source is game else source.clone()
    return OpenSpielState(state, has_one_utility=are_opposed or game.num_players() == 1)
