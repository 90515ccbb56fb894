"""Solve a game: its value, who wins, the best line, and the winning and losing positions.

minimaze solve seven -o seven.svg
minimaze solve nim --heaps 1,2,3 --play
minimaze solve tictactoe --from X../.O./... --depth 1
minimaze solve connect4 --play --algorithm mcts
minimaze solve duel -l trappedClassic
minimaze solve mygame.py:MyGame
"""

import argparse
import random
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from operator import attrgetter
from pathlib import Path

from minimaze.cli import _game_reports, _games, _trees
from minimaze.cli._game_play import play
from minimaze.cli._trees import plain_word, say
from minimaze.common.flagtypes import decimal, whole
from minimaze.common.outputs import check_outputs, protect_inputs
from minimaze.common.words import counted
from minimaze.errors import LimitError, MinimazeError
from minimaze.games.registry import built_in_games
from minimaze.search import Player, State, solve
from minimaze.search.lookahead import best_within
from minimaze.search.mcts import MAX_ROUNDS, mcts
from minimaze.search.solver import MAX_DEPTH, MAX_NODES
from minimaze.views.trees import WRITERS

ROUNDS = 2_000
TRY_WITH_DEPTH = 20_000  # nodes: enough to solve tic-tac-toe, and soon over if it is not enough
# A game with over HOPELESS possible positions gets only a short try, in case few can be reached.
HOPELESS, TRY_IF_HOPELESS = 10**9, 50_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, players = parser.add_argument, ("max", "min")
    names = ", ".join(game.name for game in built_in_games())
    add("game", metavar="GAME", help=f"{names}, your own file.py:Class, or openspiel:NAME")
    add("--from", dest="start", metavar="POSITION", help="start here, written as solve prints it")
    add("--root", type=plain_word, choices=players, help="who is to move at that position")
    add("--moves", nargs="+", default=[], metavar="MOVE", help="start after these moves")
    add(
        "--depth",
        type=whole(1, MAX_DEPTH),
        metavar="MOVES",
        help="draw only so deep; unless the game is small, search only so deep",
    )
    add("--exact", action="store_true", help="solve the whole game, though it may take long")
    add(
        "--algorithm",
        type=plain_word,
        choices=("minimax", "alphabeta", "maxn", "mcts"),
        help="the search that is drawn (default: minimax, for a solved game); "
        "maxn for a payoff to each player; mcts for Monte Carlo tree search",
    )
    add("--rounds", type=whole(1, MAX_ROUNDS), metavar="N", help=f"mcts: its rounds ({ROUNDS:,})")
    add("--exploration", type=decimal(0), metavar="C", help="mcts: the weight of its bonus")
    add("--seed", type=whole(0), metavar="N", help="for mcts, and for the dice in --play")
    add(
        "--play",
        nargs="?",
        const="max",
        type=plain_word,
        choices=players,
        help="play against the computer, as max (default) or min",
    )
    _trees.add_outputs(parser)
    _games.add_game_flags(parser)


def run(options: argparse.Namespace) -> int:
    if not options.algorithm and (options.rounds or options.exploration is not None):
        options.algorithm = "mcts"
    _check_flags(options)
    check_outputs(options.output, WRITERS)
    protect_inputs(options.output, [_maze_file(options.layout)] if options.layout else [])
    with _guard(options.game):
        state = _games.first_state(options)
        if options.start is not None:
            player = options.root and Player(options.root)
            state = _games.find_position(state, options.start, player)
        state = _games.after_moves(state, options.moves)
        if options.algorithm == "mcts":
            _estimate(state, options)
        elif options.algorithm == "maxn":
            _game_reports.report_maxn(state, options)
        else:
            _solve(state, options)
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


def _estimate(state: State, options: argparse.Namespace) -> None:
    rounds = options.rounds or ROUNDS
    search = partial(mcts, rounds=rounds, exploration=options.exploration)
    if options.play:
        rng = random.Random(options.seed)
        say(f"Your opponent runs {counted(rounds, 'round')} of Monte Carlo search for each move.")
        play(state, Player(options.play), lambda now: search(now, seed=rng).action, rng)
    else:
        _game_reports.report_estimate(search(state, seed=options.seed or 0), options.json)


def _solve(state: State, options: argparse.Namespace) -> None:
    """Solve the game if that is within reach, and otherwise search it to `--depth`."""
    is_hopeless = hasattr(state, "most_positions") and state.most_positions() > HOPELESS
    if options.exact:
        most = MAX_NODES
    elif options.depth:
        most = TRY_WITH_DEPTH
    else:
        most = TRY_IF_HOPELESS if is_hopeless else MAX_NODES

    try:
        solution = solve(state, max_nodes=most)
    except LimitError as error:
        why = "this board is too large to solve." if is_hopeless else str(error)
        if not options.depth or options.exact:
            mend = "Drop --exact" if options.depth else "Add --depth 4, say,"
            raise LimitError(
                f"{why} {mend} to search only that many moves ahead, or use --algorithm mcts."
            ) from None
        if not is_hopeless and f"{most:,} nodes" in why:
            why = f"it has over {most:,} nodes. --exact tries up to {MAX_NODES:,}."
        _look_ahead(state, options, why)
        return
    if options.play:
        say("Your opponent has solved the game.")
        play(solution, Player(options.play), attrgetter("action"), random.Random(options.seed))
    else:
        _game_reports.report_solution(solution, options)


def _look_ahead(state: State, options: argparse.Namespace, why: str) -> None:
    if options.play:
        say(f"Your opponent looks {counted(options.depth, 'move')} ahead.")
        choose = partial(best_within, depth=options.depth, max_nodes=MAX_NODES)
        play(state, Player(options.play), choose, random.Random(options.seed))
    else:
        _game_reports.report_search(state, options, why)
