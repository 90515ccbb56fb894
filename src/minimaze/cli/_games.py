"""Finding the game that `solve` is asked for, and the position to start from."""

import argparse
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from minimaze.common.flagtypes import whole
from minimaze.errors import LimitError, MinimazeError, unknown_name
from minimaze.games.adapters import adapt, openspiel
from minimaze.games.registry import GameSetting, SettingKind, built_in_games
from minimaze.search import Player, State
from minimaze.search.checks import actions_of, result_of
from minimaze.search.solver import explore
from minimaze.views.trees.figure import move_label, one_line

MAX_NUMBERS = 20
FLAG_SHAPES: dict[SettingKind, dict[str, Any]] = {
    SettingKind.NUMBER: {"metavar": "N"},
    SettingKind.NUMBERS: {"metavar": "N", "nargs": "+"},
    SettingKind.SWITCH: {"action": "store_true", "default": None},
    SettingKind.MAZE: {"metavar": "MAZE"},
}


def add_game_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the games' own flags")
    for name, settings in _settings_by_name().items():
        kind = next(iter(settings.values())).kind
        flags = ["-l", f"--{name}"] if kind is SettingKind.MAZE else [f"--{name}"]
        summary = "; ".join(f"{game}: {setting.help}" for game, setting in settings.items())
        group.add_argument(*flags, help=summary, **FLAG_SHAPES[kind])


def _settings_by_name() -> dict[str, dict[str, GameSetting]]:
    """For each flag, the games that have it."""
    found: dict[str, dict[str, GameSetting]] = defaultdict(dict)
    for game in built_in_games():
        for setting in game.settings:
            found[setting.name][game.name] = setting
    return found


def first_state(options: argparse.Namespace) -> State:
    games = {name: game for game in built_in_games() for name in (game.name, *game.aliases)}
    game = games.get(re.sub(r"[-_ ]", "", options.game.lower()))
    if not game and ":" not in options.game and not options.game.lower().endswith(".py"):
        names = {each.name for each in games.values()}
        raise unknown_name("game", options.game, [*names, "file.py:Class", "openspiel:NAME"])

    values = {}
    for flag, settings in _settings_by_name().items():
        if (typed := getattr(options, flag)) is None:
            continue
        if not game or game.name not in settings:
            owners = " and ".join(settings)
            raise MinimazeError(f"--{flag} belongs to {owners}, not to {options.game}.")
        try:
            values[flag] = _value(settings[game.name], typed)
        except argparse.ArgumentTypeError as error:
            raise MinimazeError(f"--{flag} {error}.") from None
    if game:
        return game.start(**values)
    library, _, name = options.game.partition(":")
    if library.lower() in ("openspiel", "open_spiel"):
        return adapt(openspiel.load(name))
    return _users_game(options.game)


def _value(setting: GameSetting, typed: Any) -> object:
    number = whole(setting.low, setting.high)
    if setting.kind is SettingKind.NUMBER:
        return number(typed)
    if setting.kind is SettingKind.NUMBERS:
        words = " ".join(typed).replace(",", " ").split()
        if not 1 <= len(words) <= MAX_NUMBERS:
            count = f"from 1 to {MAX_NUMBERS} numbers, not {len(words)}"
            raise LimitError(f"--{setting.name} takes {count}.")
        return tuple(map(number, words))
    if setting.kind is SettingKind.MAZE:
        from minimaze.pacman import load_maze

        return load_maze(typed)
    return typed


def _users_game(reference: str) -> State:
    from minimaze.usercode.loader import import_file

    file, _, name = reference.rpartition(":")
    if not name.isidentifier() or not file:
        raise MinimazeError(f"name the class too, as in {reference.rstrip(':')}:MyGame.")
    module = import_file(Path(file))
    if not hasattr(module, name):
        classes = [
            key
            for key, value in vars(module).items()
            if hasattr(value, "actions") or hasattr(value, "possible_moves")
        ]
        raise unknown_name(f"game in {file}:", name, classes)
    return adapt(getattr(module, name))


def position_name(state: State) -> str:
    if type(state).__str__ is object.__str__ and type(state).__repr__ is object.__repr__:
        return str(getattr(state, "__dict__", state))
    return one_line(str(state))


def loosely(text: str) -> list[str]:
    """What is left of a name when case, brackets and separators are set aside."""
    return re.findall(r"[0-9]+|[^\s,/|()\[\]]", text.lower())


def find_position(start: State, name: str, player: Player | None) -> State:
    """The nearest position that is written as `name`."""
    if hasattr(start, "position_from"):
        state: State = start.position_from(name)
        if player not in (None, state.to_move()):
            raise MinimazeError(f"{state.to_move().name} is to move at {name!r}. Drop --root.")
        return state
    wanted, is_reached = loosely(name), False
    try:
        for position in explore(start):
            state = position.state
            if loosely(position_name(state)) == wanted:
                if player in (None, state.to_move()):
                    return state
                is_reached = True
    except LimitError as error:
        mend = "Give the --moves that lead to it, or make the game start there."
        raise LimitError(f"{name!r} was not found before {error} {mend}") from None
    if player and is_reached:
        raise MinimazeError(f"play never reaches {name!r} with {player.name} to move. Drop --root.")
    raise MinimazeError(
        f"play never reaches {name!r}. "
        f"Write a position as the first one is written: {position_name(start)}"
    )


def after_moves(state: State, typed: list[str]) -> State:
    """A word is one move, or else several with commas between them."""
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
    """Which of the state's actions is meant: by its name, or else by its own spelling."""
    actions = actions_of(state)
    for names in ([move_label(state, action) for action in actions], list(map(str, actions))):
        if typed.strip() in names:
            return names.index(typed.strip())
        if loosely(typed) in (known := [loosely(name) for name in names]):
            return known.index(loosely(typed))
    return None


def list_moves(state: State, most: int = 16) -> str:
    names = [move_label(state, action) for action in actions_of(state)]
    if all(name.isdecimal() for name in names):
        names.sort(key=int)
    between = "; " if any("," in name for name in names) else ", "
    return between.join(names if len(names) <= most else [*names[:most], "..."])
