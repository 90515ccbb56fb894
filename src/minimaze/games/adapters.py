"""Games written for aima-python, easyAI and OpenSpiel, as States. MAX is the first player."""

import inspect
import io
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable, Mapping, Set
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from minimaze.errors import MinimazeError, unknown_name
from minimaze.search import CHANCE, MAX, MIN, Player, State
from minimaze.search.state import as_number, not_a_new_state

METHODS = ("to_move", "actions", "result", "is_terminal", "utility")


def adapt(game: Any) -> State:
    """Return the first position of a game from any of these libraries.

    `game` may also be a class or a function that makes one. A State is returned as it is.

    >>> class Sticks:  # in easyAI's shape: whoever takes the last stick wins
    ...     sticks, current_player = 4, 1
    ...     def possible_moves(self): return [1, 2][: self.sticks]
    ...     def make_move(self, taken): self.sticks -= taken
    ...     def is_over(self): return self.sticks == 0
    ...     def scoring(self): return -100 if self.is_over() else 0
    >>> from minimaze.search import solve
    >>> solve(adapt(Sticks)).value
    100
    """
    if callable(game):
        game = _call(game)
    if hasattr(game, "new_initial_state") or hasattr(game, "apply_action"):
        return _first_openspiel_state(game)
    if hasattr(game, "possible_moves") and not hasattr(game, "result"):
        _require(game, ("make_move", "is_over"))
        return _first_easyai_state(game)
    if callable(getattr(game, "actions", None)) and _needs_arguments(game.actions):
        _require(game, ("result", "utility"))
        return _first_aima_state(game)
    _require(game, METHODS)
    state: State = game
    return state


def _call(make: Any) -> Any:
    try:
        if "players" in inspect.signature(make).parameters and hasattr(make, "possible_moves"):
            return make(players=_two_players())
        return make()
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:
            raise  # from inside the user's code
        raise MinimazeError(
            f"cannot call {getattr(make, '__name__', make)}(): {error}. "
            "Give every argument a default, or name a function that makes the game."
        ) from None


def _needs_arguments(method: Any) -> bool:
    parameters = inspect.signature(method).parameters.values()
    return any(
        each.default is each.empty and each.kind < each.VAR_POSITIONAL for each in parameters
    )


def _require(game: Any, methods: tuple[str, ...]) -> None:
    if missing := [method for method in methods if not callable(getattr(game, method, None))]:
        raise MinimazeError(f"{type(game).__name__} needs these methods: {', '.join(missing)}.")


class AdaptedState:
    """Another library's position. Two are equal if their `identity()` is equal."""

    def identity(self) -> Hashable:
        raise NotImplementedError

    @cached_property
    def _key(self) -> Hashable:
        return self.identity()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AdaptedState) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


def frozen(value: Any, seen: dict[int, int] | None = None) -> Hashable:
    """Return a hashable copy of `value`. An object with hidden contents equals only itself.

    An object's own `==` is not used: it may ignore something, such as whose turn it is.
    """
    if value is None or isinstance(value, (str, int, float, bytes, Enum, type)):
        return value
    seen = {} if seen is None else seen
    attributes = getattr(value, "__dict__", None)
    if attributes:
        if id(value) in seen:  # as when a piece points back at its board
            return "seen", seen[id(value)]
        seen[id(value)] = len(seen)

    contents: Any
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        contents = frozen(value.tolist(), seen)
    elif isinstance(value, OrderedDict):
        contents = tuple((key, frozen(each, seen)) for key, each in value.items())
    elif isinstance(value, Mapping):
        contents = frozenset((key, frozen(each, seen)) for key, each in value.items())
    elif isinstance(value, (list, tuple, deque, bytearray)):
        contents = tuple([frozen(each, seen) for each in value])
    elif isinstance(value, Set):
        contents = frozenset(value)
    elif attributes is None or _has_slots(value) or inspect.isroutine(value):
        return value if isinstance(value, Hashable) else object()
    else:
        contents = type(value)
    return (contents, frozen(attributes, seen)) if attributes else contents


def _has_slots(value: Any) -> bool:
    return any(vars(each).get("__slots__") for each in type(value).__mro__)


def printed_by(show: Callable[..., object], *arguments: Any) -> str:
    with redirect_stdout(io.StringIO()) as output:
        show(*arguments)
    return "\n".join(line.rstrip() for line in output.getvalue().splitlines() if line.strip())


@dataclass(eq=False)
class AimaState(AdaptedState):
    """aima-python's shape: one Game object, whose methods take a state.

    In a `StochasticGame`, chance moves before each player's move.
    """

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
            raise not_a_new_state(self.game, "gave None")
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
        except (
            LookupError,
            TypeError,
            ValueError,
            AssertionError,
        ):  # it is only for finished games
            return 0

    def probability(self, action: Any) -> Any:
        return self.game.probability(action) if self.is_before_chance else 1

    def identity(self) -> Hashable:
        return frozen(self.state, {id(self.game): -1}), self.is_before_chance

    def __str__(self) -> str:
        shown = printed_by(self.game.display, self.state) if hasattr(self.game, "display") else ""
        return shown or str(self.state)


def _first_aima_state(game: Any) -> AimaState:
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
            raise not_a_new_state(game, "changed the state that it was given")
    return start


def _mover(game: Any, state: Any) -> Any:
    return game.to_move(state) if hasattr(game, "to_move") else getattr(state, "to_move", None)


def _has_chance(game: Any) -> bool:
    return hasattr(game, "chances")


@dataclass(eq=False)
class EasyAIState(AdaptedState):
    """easyAI's shape: a move changes the game in place, and scores are for the player to move."""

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


def _two_players() -> list[SimpleNamespace]:
    """Return placeholder players, since some games keep pieces or scores on them."""
    return [SimpleNamespace(name="Player 1"), SimpleNamespace(name="Player 2")]


def _first_easyai_state(game: Any) -> EasyAIState:
    name = type(game).__name__
    turn = "current_player" if hasattr(game, "current_player") else "nplayer"  # before easyAI 2
    if getattr(game, turn, None) not in (1, 2):
        raise MinimazeError(f"{name} must say who starts: set self.current_player to 1 or 2.")
    if not any(hasattr(game, method) for method in ("scoring", "win", "lose")):
        raise MinimazeError(f"{name} needs scoring(), the game's worth to the player to move.")
    return EasyAIState(game, turn, getattr(game, turn))


@dataclass(eq=False)
class OpenSpielState(AdaptedState):
    """An OpenSpiel game in which players take turns and see everything. Player 0 is MAX."""

    state: Any
    has_one_utility: bool  # true for one player, and for two with opposite returns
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
        # The drawing may leave out counters, so the moves must match too, in any order.
        moves = tuple(sorted(self.state.history()))
        return str(self), self.state.current_player(), tuple(self.state.returns()), moves

    def __str__(self) -> str:
        return str(self.state).strip("\n")


def load_openspiel(name: str) -> Any:
    """Load an OpenSpiel game by its name, as in `connect_four(rows=4,columns=4)`."""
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


def _first_openspiel_state(source: Any) -> OpenSpielState:
    """Adapt one of OpenSpiel's games, or a state of one."""
    game = source if hasattr(source, "new_initial_state") else source.get_game()
    kind = game.get_type()
    if kind.dynamics.name != "SEQUENTIAL":
        raise MinimazeError(f"in {kind.short_name} players move at once. A search needs turns.")
    if kind.information.name != "PERFECT_INFORMATION":
        raise MinimazeError(
            f"{kind.short_name} has hidden information. A search needs the whole state."
        )
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        raise MinimazeError(f"{kind.short_name} does not list its chances. A search needs them.")
    are_opposed = game.num_players() == 2 and kind.utility.name in ("ZERO_SUM", "CONSTANT_SUM")
    state = game.new_initial_state() if source is game else source.clone()
    return OpenSpielState(state, has_one_utility=are_opposed or game.num_players() == 1)
