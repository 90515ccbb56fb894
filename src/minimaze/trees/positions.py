"""Positions and moves of a game by name, as `solve` prints them and as people type them."""

import re

from minimaze.errors import LimitError, MinimazeError
from minimaze.search import Player, State
from minimaze.search.solver import explore
from minimaze.search.state import actions_of, result_of
from minimaze.trees.pictures.figure import move_label, one_line


def position_name(state: State) -> str:
    if type(state).__str__ is object.__str__ and type(state).__repr__ is object.__repr__:
        return str(getattr(state, "__dict__", state))
    return one_line(str(state))


def _letters(text: str) -> list[str]:
    """Return the letters and numbers of a name, without case, brackets or separators."""
    return re.findall(r"[0-9]+|[^\s,/|()\[\]]", text.lower())


def find_position(start: State, name: str, player: Player | None) -> State:
    """Return the nearest position that is written as `name`."""
    if hasattr(start, "position_from"):
        state: State = start.position_from(name)
        if player not in (None, state.to_move()):
            raise MinimazeError(f"{state.to_move().name} is to move at {name!r}. Drop --root.")
        return state
    wanted, is_reached = _letters(name), False
    try:
        for position in explore(start):
            state = position.state
            if _letters(position_name(state)) == wanted:
                if player in (None, state.to_move()):
                    return state
                is_reached = True
    except LimitError as error:
        fix = "Give the --moves that lead to it, or make the game start there."
        raise LimitError(f"{name!r} was not found before {error} {fix}") from None
    if player and is_reached:
        raise MinimazeError(f"play never reaches {name!r} with {player.name} to move. Drop --root.")
    raise MinimazeError(
        f"play never reaches {name!r}. "
        f"Write a position as the first one is written: {position_name(start)}"
    )


def after_moves(state: State, typed: list[str]) -> State:
    """Play the typed moves. A word is one move, or several with commas between them."""
    for word in typed:
        is_one = "," not in word or (not state.is_terminal() and find_move(state, word) is not None)
        for move in [word] if is_one else filter(str.strip, word.split(",")):
            if state.is_terminal():
                raise MinimazeError(f"--moves: the game is over before {move!r}.")
            if (index := find_move(state, move)) is None:
                raise MinimazeError(
                    f"--moves: {move!r} is not legal at {position_name(state)}. "
                    f"Choose from: {list_moves(state)}."
                )
            state = result_of(state, actions_of(state)[index])
    return state


def find_move(state: State, typed: str) -> int | None:
    """Return the index of the action whose name, or whose `str`, was typed."""
    actions = actions_of(state)
    for names in ([move_label(state, action) for action in actions], list(map(str, actions))):
        if typed.strip() in names:
            return names.index(typed.strip())
        if _letters(typed) in (known := [_letters(name) for name in names]):
            return known.index(_letters(typed))
    return None


def list_moves(state: State, most: int = 16) -> str:
    names = [move_label(state, action) for action in actions_of(state)]
    if all(name.isdecimal() for name in names):
        names.sort(key=int)
    between = "; " if any("," in name for name in names) else ", "
    return between.join(names if len(names) <= most else [*names[:most], "..."])
