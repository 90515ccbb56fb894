"""Solve a game: its value, who wins, the best line, and the winning and losing positions.

minimaze solve seven -o seven.svg
minimaze solve seven --practice
minimaze solve duel --check mine.py
minimaze solve nim --heaps 1,2,3 --play
minimaze solve tictactoe --from X../.O./... --depth 1
minimaze solve connect4 --play --algorithm mcts
minimaze solve duel -l trappedClassic
minimaze solve mygame.py:MyGame
"""

import argparse
import re
from collections import defaultdict
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from minimaze.cli import _trees
from minimaze.cli._dialogues import ask_all, play_against_computer
from minimaze.cli._trees import normalize_choice, say
from minimaze.common.files import read_text
from minimaze.common.options import whole
from minimaze.common.outputs import check_outputs, protect_inputs, save_output
from minimaze.errors import LimitError, MinimazeError, unknown_name
from minimaze.games import Duel, Seven
from minimaze.games.adapters import adapt, load_openspiel
from minimaze.games.registry import GameSetting, SettingKind, built_in_games
from minimaze.search import Player, State
from minimaze.search.solver import MAX_DEPTH
from minimaze.trees.game_reports import ROUNDS, SolveOptions, solve_game
from minimaze.trees.homework import duel, seven
from minimaze.trees.pictures import WRITERS
from minimaze.trees.positions import after_moves, find_position

MAX_NUMBERS = 20
MAX_CODE_BYTES = 1_000_000
FLAG_SHAPES: dict[SettingKind, dict[str, Any]] = {
    SettingKind.NUMBER: {"metavar": "N"},
    SettingKind.NUMBERS: {"metavar": "N", "nargs": "+"},
    SettingKind.SWITCH: {"action": "store_true", "default": None},
    SettingKind.MAZE: {"metavar": "MAZE"},
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, players = parser.add_argument, ("max", "min")
    names = ", ".join(game.name for game in built_in_games())
    add("game", metavar="GAME", help=f"{names}, your own file.py:Class, or openspiel:NAME")
    add("--from", dest="start", metavar="POSITION", help="start here, written as solve prints it")
    add("--root", type=normalize_choice, choices=players, help="who is to move at that position")
    add("--moves", nargs="+", default=[], metavar="MOVE", help="start after these moves")
    add(
        "--depth",
        type=whole(1, MAX_DEPTH),
        metavar="MOVES",
        help="draw only this many moves; in a large game, also search only this many",
    )
    add("--exact", action="store_true", help="solve the whole game, though it may take long")
    add(
        "--algorithm",
        type=normalize_choice,
        choices=("minimax", "alphabeta", "maxn", "mcts"),
        help="the search that is drawn (default: minimax, for a solved game); "
        "maxn for a payoff to each player; mcts for Monte Carlo tree search",
    )
    _trees.add_mcts(add, ROUNDS)
    add("--seed", type=whole(0), metavar="N", help="for mcts, and for the dice in --play")
    add(
        "--play",
        nargs="?",
        const="max",
        type=normalize_choice,
        choices=players,
        help="play against the computer, as max (default) or min",
    )
    add(
        "--practice",
        "--practise",
        action="store_true",
        help="seven, duel: be asked the homework's questions; for seven, -o writes them as .html",
    )
    add("--check", type=Path, metavar="FILE", help="duel: check your is_terminal and utility")
    _trees.add_outputs(parser)
    group = parser.add_argument_group("the games' own flags")
    for name, settings in _settings_by_name().items():
        kind = next(iter(settings.values())).kind
        flags = ["-l", f"--{name}"] if kind is SettingKind.MAZE else [f"--{name}"]
        summary = "; ".join(f"{game}: {setting.help}" for game, setting in settings.items())
        group.add_argument(*flags, help=summary, **FLAG_SHAPES[kind])


def _settings_by_name() -> dict[str, dict[str, GameSetting]]:
    """Return, for each flag, the games that have it."""
    found: dict[str, dict[str, GameSetting]] = defaultdict(dict)
    for game in built_in_games():
        for setting in game.settings:
            found[setting.name][game.name] = setting
    return found


def run(options: argparse.Namespace) -> int:
    if not options.algorithm and (options.rounds or options.exploration is not None):
        options.algorithm = "mcts"
    _check_flags(options)
    if options.practice or options.check:
        return _homework(options)
    check_outputs(options.output, WRITERS)
    protect_inputs(options.output, [_maze_file(options.layout)] if options.layout else [])
    with _guard(options.game):
        state = _first_state(options)
        if options.start is not None:
            player = options.root and Player(options.root)
            state = find_position(state, options.start, player)
        state = after_moves(state, options.moves)
        chosen = SolveOptions(
            options.algorithm,
            options.depth,
            options.exact,
            options.rounds or ROUNDS,
            options.exploration,
            options.seed,
            _trees.wants_picture(options),
        )
        if options.play:
            play_against_computer(state, Player(options.play), chosen)
        else:
            _trees.show(solve_game(state, chosen), options)
    return 0


def _check_flags(options: argparse.Namespace) -> None:
    if options.root and options.start is None:
        raise MinimazeError("--root says who is to move at --from POSITION, so give that too.")
    if options.play and (options.json or options.output):
        raise MinimazeError("--play cannot go with --json or -o. Run them one at a time.")
    if options.play and options.algorithm == "maxn":
        raise MinimazeError("--play needs two sides and one utility, so it cannot go with maxn.")
    if options.algorithm == "mcts" and (options.depth or options.exact or options.output):
        raise MinimazeError("mcts takes --rounds, and cannot go with --depth, --exact or -o.")
    if options.algorithm != "mcts" and (options.rounds or options.exploration is not None):
        raise MinimazeError("--rounds and --exploration belong to --algorithm mcts.")


def _maze_file(layout: str) -> Path:
    from minimaze.pacman.catalogue import find_maze

    return find_maze(layout)


def _guard(game: str) -> AbstractContextManager[None]:
    if ":" not in game:
        return nullcontext()
    from minimaze.usercode.tracebacks import users_code

    return users_code()


def _first_state(options: argparse.Namespace) -> State:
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
        return adapt(load_openspiel(name))
    return _users_game(options.game)


def _value(setting: GameSetting, typed: Any) -> object:
    read = whole(setting.low, setting.high)
    if setting.kind is SettingKind.NUMBER:
        return read(typed)
    if setting.kind is SettingKind.NUMBERS:
        words = " ".join(typed).replace(",", " ").split()
        if not 1 <= len(words) <= MAX_NUMBERS:
            count = f"from 1 to {MAX_NUMBERS} numbers, not {len(words)}"
            raise LimitError(f"--{setting.name} takes {count}.")
        return tuple(map(read, words))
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


def _homework(options: argparse.Namespace) -> int:
    """Ask or check problem 1 or 5. The exit status is 1 unless every answer was correct."""
    others = ("start", "moves", "depth", "exact", "algorithm", "play", "json", "layout")
    if any(getattr(options, each) for each in others) or (options.practice and options.check):
        raise MinimazeError("--practice and --check go only with --limit, --steps and -o.")
    game = _first_state(options)
    if isinstance(game, Seven) and options.practice:
        check_outputs(options.output, [".html"])
        for path in options.output:
            save_output(path, seven.seven_page(game.limit, game.steps))
        return 0 if options.output else ask_all(seven.seven_questions(game.limit, game.steps))
    if not isinstance(game, Duel) or options.output:
        raise MinimazeError(
            "give one of: seven --practice [-o FILE], duel --practice, duel --check FILE."
        )
    if options.check:
        verdict = duel.check_duel_code(read_text(options.check, MAX_CODE_BYTES), str(options.check))
        say("\n".join(verdict.lines))
        return 0 if verdict.is_right else 1
    next_part = "\nFor parts c and d, finish this in a file, and check it with --check FILE:\n"
    return ask_all([*duel.action_questions(), next_part, duel.DUEL_STARTER])
