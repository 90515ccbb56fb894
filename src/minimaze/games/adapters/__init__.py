"""Games written for aima-python, easyAI and OpenSpiel, as States. MAX is the first player."""

import inspect
from typing import Any

from minimaze.errors import MinimazeError
from minimaze.games.adapters import aima, easyai, openspiel
from minimaze.search import State

METHODS = ("to_move", "actions", "result", "is_terminal", "utility")


def adapt(game: Any) -> State:
    """The position that a game starts from, whichever library's shape it has.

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
        return openspiel.first_state(game)
    if hasattr(game, "possible_moves") and not hasattr(game, "result"):
        _require(game, ("make_move", "is_over"))
        return easyai.first_state(game)
    if callable(getattr(game, "actions", None)) and _needs_arguments(game.actions):
        _require(game, ("result", "utility"))
        return aima.first_state(game)
    _require(game, METHODS)
    state: State = game
    return state


def _call(make: Any) -> Any:
    try:
        if "players" in inspect.signature(make).parameters and hasattr(make, "possible_moves"):
            return make(players=easyai.two_players())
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
