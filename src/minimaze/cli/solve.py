"""Solve a game: its value, who wins, the best line, and the winning and losing positions.

minimaze solve seven -o seven.svg
minimaze solve nim --heaps 1,2,3 --play
minimaze solve tictactoe --from X../.O./... --depth 1
minimaze solve duel -l trappedClassic
minimaze solve mygame.py:MyGame
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from math import log10
from operator import attrgetter
from pathlib import Path
from typing import Any

from minimaze.cli import _games, _trees
from minimaze.cli._trees import json_number, plain_word, say, some_of
from minimaze.common.flagtypes import whole
from minimaze.common.outputs import check_outputs, protect_inputs
from minimaze.common.progress import notice
from minimaze.common.words import counted
from minimaze.errors import LimitError, MinimazeError
from minimaze.games import Duel, Nim
from minimaze.search import (
    CHANCE,
    MAX,
    Node,
    Player,
    Result,
    Solution,
    State,
    alphabeta,
    minimax,
    solve,
)
from minimaze.search.solver import MAX_DEPTH, MAX_NODES
from minimaze.views.trees import WRITERS
from minimaze.views.trees.figure import MAX_DRAWN, Picture, move_label, number
from minimaze.views.trees.text import text_document

VERDICTS = ("winning", "losing", "drawn")
SHOWN_UNASKED = 200  # nodes
# A duel with over HOPELESS possible positions gets only a short try, in case few can be reached.
HOPELESS, SHORT_TRY = 10**9, 50_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, players = parser.add_argument, ("max", "min")
    add("game", metavar="GAME", help="seven, nim, tictactoe, duel, or your own file.py:Class")
    add("--from", dest="start", metavar="POSITION", help="start here, written as solve prints it")
    add("--root", type=plain_word, choices=players, help="who is to move at that position")
    add(
        "--depth",
        type=whole(1, MAX_DEPTH),
        metavar="MOVES",
        help="draw only so deep; a game too large to solve is searched so deep",
    )
    add(
        "--algorithm",
        type=plain_word,
        choices=("minimax", "alphabeta"),
        help="the search that is drawn (default: minimax, for a solved game)",
    )
    add(
        "--play",
        nargs="?",
        const="max",
        type=plain_word,
        choices=players,
        help="play against the solver, as max (default) or min",
    )
    _trees.add_outputs(parser)
    _games.add_game_flags(parser)


def run(options: argparse.Namespace) -> int:
    check_outputs(options.output, WRITERS)
    protect_inputs(options.output, [_maze_file(options.layout)] if options.layout else [])
    if options.root and options.start is None:
        raise MinimazeError("--root says who is to move at --from POSITION, so give that too.")
    if options.play and (options.json or options.output):
        raise MinimazeError("--play cannot go with --json or -o. Run them one at a time.")
    with _guard(options.game):
        state = _games.first_state(options)
        if options.start is not None:
            state = _games.find_position(
                state, options.start, options.root and Player(options.root)
            )
        solution = _solve(state, options.depth)
        if options.play and solution:
            _games.play(solution, Player(options.play), attrgetter("action"))
        elif options.play:
            _games.play(state, Player(options.play), lambda now: _look_ahead(now, options).action)
        elif solution:
            _report_solution(solution, options)
        else:
            _report_search(state, options)
    return 0


def _maze_file(layout: str) -> Path:
    from minimaze.pacman.catalogue import find_maze

    return find_maze(layout)


def _guard(game: str) -> AbstractContextManager[None]:
    if ":" not in game:
        return nullcontext()
    from minimaze.play.tracebacks import users_code

    return users_code()


def _solve(state: State, depth: int | None) -> Solution | None:
    """None if the game is too large, and there is a depth to search it to instead."""
    is_hopeless = isinstance(state, Duel) and state.most_positions() > HOPELESS
    try:
        return solve(state, max_nodes=SHORT_TRY if is_hopeless else MAX_NODES)
    except LimitError as error:
        if depth:
            return None
        cause = "this board is too large to solve." if is_hopeless else error
        mend = "Add --depth 4, say, to search only that many moves ahead."
        raise LimitError(f"{cause} {mend}") from None


def _look_ahead(state: State, options: argparse.Namespace, nodes: int | None = None) -> Result:
    """`nodes` asks for a trace of at most so many."""
    look = minimax if options.algorithm == "minimax" else alphabeta
    return look(state, depth=options.depth, trace=bool(nodes), max_nodes=nodes or MAX_NODES)


def _draw(trace: Callable[[int], Node | None], options: argparse.Namespace, shown: int) -> None:
    """Write the pictures asked for, or else print the tree if it has at most `shown` nodes."""
    if options.json and not options.output:
        return
    most = MAX_DRAWN if options.output else shown
    picture = None
    with suppress(LimitError):
        node = trace(most)
        picture = node and Picture(node, room=most)
    if picture and options.output:
        for output in options.output:
            _trees.save(output, [picture])
    elif picture:
        say(text_document([picture]))
    else:
        part = f"{'a lower --depth' if options.depth else '--depth 2'} or --from POSITION"
        if options.output:
            raise LimitError(f"the tree is over the limit of {most:,} nodes to draw. Give {part}.")
        whole_tree = "" if most == MAX_DRAWN else f"; -o FILE draws up to {MAX_DRAWN:,}"
        notice(f"The tree has over {most:,} nodes. To see a part, give {part}{whole_tree}.")


def _moves(state: State, line: tuple[Any, ...]) -> list[str]:
    names = []
    for action in line:
        names.append(move_label(state, action))
        state = state.result(action)
    return names


def _json_line(state: State, line: tuple[Any, ...]) -> list[Any]:
    names = _moves(state, line)
    return [a if type(a) is int else name for a, name in zip(line, names, strict=True)]


def _report_search(state: State, options: argparse.Namespace) -> None:
    result = _look_ahead(state, options)
    _draw(lambda most: _look_ahead(state, options, most).trace, options, SHOWN_UNASKED)
    if options.json:
        unknown = dict.fromkeys(("winner", "ends", "positions", "games", *VERDICTS))
        facts = {"version": 1, "value": json_number(result.value), "exact": False}
        _trees.say_json(facts | {"line": _json_line(state, result.line), **unknown})
        return
    say(f"The game is too large to solve, so it was searched {options.depth} moves ahead.")
    say(f"Value to that depth: {number(result.value)} ({result.nodes:,} nodes)")
    if isinstance(state, Duel):
        forced = f"{'Pacman wins' if result.value > 0 else 'The ghosts win'} within that depth."
        say(forced if abs(result.value) > 1 else "Neither side can force a win within that depth.")
    say(f"Best line: {some_of(_moves(state, result.line))}")


def _by_verdict(solution: Solution) -> dict[str, list[Any]]:
    """The positions, by how they turn out for the player to move."""
    found: dict[Any, dict[Player, str]] = defaultdict(dict)
    for each, value in solution.positions():
        if (player := each.to_move()) is not CHANCE:
            gain = value if player is MAX else -value
            name = each.heaps if isinstance(each, Nim) else _games.position_name(each)
            found[name][player] = "winning" if gain > 0 else "losing" if gain < 0 else "drawn"
    lists: dict[str, list[Any]] = {verdict: [] for verdict in VERDICTS}
    for name, verdicts in found.items():
        if len(set(verdicts.values())) == 1 and not isinstance(solution.state, Duel):
            is_number = isinstance(name, str) and name.isascii() and name.isdigit()
            is_number = is_number and len(name) < 16 and str(int(name)) == name
            lists[verdicts.popitem()[1]].append(int(name) if is_number else name)
        else:
            for player, verdict in verdicts.items():
                lists[verdict].append(f"{name} ({player.name} to move)")
    for names in lists.values():
        names.sort(key=lambda name: (isinstance(name, str), "" if isinstance(name, str) else name))
    return lists


def _report_solution(solution: Solution, options: argparse.Namespace) -> None:
    algorithm = options.algorithm or "minimax"
    shown = MAX_DRAWN if options.depth else SHOWN_UNASKED
    _draw(lambda n: solution.trace(options.depth, algorithm=algorithm, max_nodes=n), options, shown)
    value, verdicts = solution.value, _by_verdict(solution)
    players = [state.to_move() for state, _ in solution.positions()]
    winner = None if CHANCE in players or not value else "max" if value > 0 else "min"
    if options.json:
        facts = {"version": 1, "value": json_number(value), "exact": True, "winner": winner}
        sizes = {"ends": solution.ends, "positions": len(players), "games": solution.games}
        _trees.say_json(facts | {"line": _json_line(solution, solution.line), **sizes, **verdicts})
        return
    say(f"Value: {number(value)}, from {_games.position_name(solution.state)}")
    say("It is an average over chance." if CHANCE in players else _who_wins(solution, winner))
    again = "" if solution.ends else ", and round again"
    say(f"Best line: {some_of(_moves(solution, solution.line), most=40)}{again}")
    say(f"Positions: {len(players):,}. Different games: {_count(solution.games)}.")
    for verdict, names in verdicts.items():
        if names or verdict != "drawn":
            words = [",".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in names]
            between = "; " if any("," in word for word in words) else ", "
            most = 3 if any(len(word) > 20 for word in words) else 12
            heading = verdict.title() + " on average" * (CHANCE in players)
            say(f"{heading} for the player to move: {some_of(words, between, most)}")


def _who_wins(solution: Solution, winner: str | None) -> str:
    if not solution.ends:
        return "Neither side can force an end: with best play the game goes on for ever."
    if not winner:
        return "With best play it is a draw."
    who = "who moves first here" if solution.to_move().value == winner else "who moves second here"
    if isinstance(solution.state, Duel):
        who = "Pacman" if winner == "max" else "the ghosts"
    if solution.is_terminal():
        return f"The game is over, and {winner.upper()} has won."
    moves = counted(len(solution.line), "move")
    return f"With best play {winner.upper()} ({who}) wins, in {moves}."


def _count(games: int | None) -> str:
    if games is None:
        return "no end of them"
    return f"{games:,}" if games < 10**18 else f"about 10^{log10(games):.0f}"
