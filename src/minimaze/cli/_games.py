"""The games that `solve` knows by name, their flags, and a person's game against the solver."""

import argparse
import random
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from minimaze.cli._trees import say
from minimaze.common.flagtypes import whole
from minimaze.errors import LimitError, MinimazeError, unknown_name
from minimaze.games import Duel, Nim, Seven, TicTacToe
from minimaze.search import CHANCE, Player, Solution, State
from minimaze.search.solver import explore
from minimaze.views.trees.figure import move_label, number, one_line, side

MAX_LIMIT, MAX_HEAP, MAX_ITEMS = 10_000, 1_000, 20
METHODS = ("to_move", "actions", "result", "is_terminal", "utility")
FLAGS = {"seven": ("limit", "steps"), "nim": ("heaps", "misere"), "duel": ("layout",)}


def add_game_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the games' own flags").add_argument
    add("--limit", type=whole(1, MAX_LIMIT), metavar="N", help="seven: the losing number (7)")
    add("--steps", type=_numbers(1), nargs="+", metavar="N", help="seven: what may be added (1,2)")
    add("--heaps", type=_numbers(0), nargs="+", metavar="N", help="nim: the heaps (3,4,5)")
    add("--misere", action="store_true", help="nim: whoever takes the last loses")
    add("-l", "--layout", metavar="MAZE", help="duel: a maze's name or file")


def _numbers(low: int) -> Callable[[str], list[int]]:
    return lambda text: [whole(low, MAX_HEAP)(word) for word in text.replace(",", " ").split()]


def _joined(groups: list[list[int]] | None, flag: str, default: list[int]) -> list[int]:
    numbers = default if groups is None else [each for group in groups for each in group]
    if not 1 <= len(numbers) <= MAX_ITEMS:
        raise LimitError(f"{flag} takes from 1 to {MAX_ITEMS} numbers, not {len(numbers)}.")
    return numbers


def first_state(options: argparse.Namespace) -> State:
    name = re.sub(r"[-_ ]", "", options.game.lower())
    for game, flags in FLAGS.items():
        for flag in flags:
            if getattr(options, flag) and name != game:
                raise MinimazeError(f"--{flag} belongs to {game}, not to {options.game}.")
    if name == "seven":
        steps = sorted(set(_joined(options.steps, "--steps", [1, 2])))
        return Seven(options.limit or 7, tuple(steps))
    if name == "nim":
        return Nim(tuple(_joined(options.heaps, "--heaps", [3, 4, 5])), options.misere)
    if name == "tictactoe":
        return TicTacToe()
    if name == "duel":
        return _duel(options.layout)
    if ":" in name or name.endswith(".py"):
        return _users_game(options.game)
    raise unknown_name("game", options.game, [*FLAGS, "tictactoe", "file.py:Class"])


def _duel(layout: str | None) -> Duel:
    from minimaze.pacman import load_maze

    if not layout:
        raise MinimazeError("the duel needs a maze, as in: solve duel -l trappedClassic")
    maze = load_maze(layout)

    def cell(xy: tuple[int, int]) -> tuple[int, int]:
        return maze.height - 1 - xy[1], xy[0]

    return Duel.start(
        maze.height,
        maze.width,
        pacman=cell(maze.pacman_start),
        ghosts=map(cell, maze.ghost_starts),
        dots=map(cell, maze.dots),
        walls=map(cell, maze.walls),
    )


def _users_game(reference: str) -> State:
    from minimaze.play.loader import import_file

    file, _, name = reference.rpartition(":")
    if not name.isidentifier() or not file:
        raise MinimazeError(f"name the class too, as in {file or reference}:MyGame.")
    module = import_file(Path(file))
    if not hasattr(module, name):
        classes = [key for key, value in vars(module).items() if hasattr(value, "to_move")]
        raise unknown_name(f"game in {file}:", name, classes)
    state: State = getattr(module, name)
    try:
        state = state() if callable(state) else state
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:
            raise
        mend = "Give every argument a default, so that it makes the first position."
        raise MinimazeError(f"cannot call {name}() from {file}: {error}. {mend}") from None
    if missing := [method for method in METHODS if not callable(getattr(state, method, None))]:
        raise MinimazeError(f"{name} in {file} needs these methods: {', '.join(missing)}.")
    return state


def position_name(state: State) -> str:
    if type(state).__str__ is object.__str__ and type(state).__repr__ is object.__repr__:
        return str(getattr(state, "__dict__", state))
    return one_line(str(state))


def _loosely(text: str) -> list[str]:
    """What is left of a name when case, brackets and separators are set aside."""
    return re.findall(r"[0-9]+|[^\s,/|()\[\]]", text.lower())


def find_position(start: State, name: str, player: Player | None) -> State:
    """The nearest position that is written as `name`."""
    wanted, is_reached = _loosely(name), False
    try:
        for position in explore(start):
            state = position.state
            if _loosely(position_name(state)) == wanted:
                if player in (None, state.to_move()):
                    return state
                is_reached = True
    except LimitError as error:
        mend = "Give a position nearer the start, or make the game start there."
        raise LimitError(f"{name!r} was not found before {error} {mend}") from None
    if player and is_reached:
        raise MinimazeError(f"play never reaches {name!r} with {player.name} to move. Drop --root.")
    raise MinimazeError(
        f"play never reaches {name!r}. "
        f"Write a position as the first one is written: {position_name(start)}"
    )


def play(state: State, person: Player, choose: Callable[[Any], Any]) -> None:
    """Take turns at the terminal until the game ends or the person leaves."""
    say(f"You are {person.name}. Type a move, or q to leave.")
    while not state.is_terminal():
        actions, player = list(state.actions()), state.to_move()
        if player is person:
            say(f"\n{_board(state)}")
            if (index := _ask([move_label(state, action) for action in actions])) is None:
                return
            action = actions[index]
        else:
            weigh = getattr(state, "probability", lambda action: 1)
            if player is CHANCE:
                [action] = random.Random().choices(actions, [weigh(each) for each in actions])
            else:
                action = choose(state)
            say(f"{side(player)} plays {move_label(state, action)}")
        state = state.result(action)
    gain = state.utility() if person is Player.MAX else -state.utility()
    verdict = "You win" if gain > 0 else "You lose" if gain < 0 else "A draw"
    say(f"\n{_board(state)}\n{verdict}: the utility to MAX is {number(state.utility())}.")


def _board(state: State) -> str:
    state = state.state if isinstance(state, Solution) else state
    return str(state) if "\n" in str(state) else position_name(state)


def _ask(moves: list[str]) -> int | None:
    known = [_loosely(move) for move in moves]
    offer = ", ".join(moves[:16]) + (", ..." if len(moves) > 16 else "")
    while True:
        say(f"Your move ({offer}):")
        try:
            typed = input("> ")
        except EOFError:
            return None
        if _loosely(typed) in known:
            return known.index(_loosely(typed))
        if typed.strip().lower() in ("q", "quit", "exit"):
            return None
        say(f"{typed.strip()!r} is not a legal move.")
