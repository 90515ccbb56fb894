"""The flags of `pacman.py`, shared by `minimaze play`, `readCommand` and the arena."""

import argparse
import random
from typing import Any

from minimaze.common.options import CommaList, decimal, option_names, parse_options, whole
from minimaze.common.progress import notice
from minimaze.pacman import load_maze
from minimaze.pacman.courses import COURSES, WYOMING
from minimaze.pacman.edition import read_edition
from minimaze.pacman.game import DEFAULT_MAX_MOVES
from minimaze.pacman.state import DEFAULT_GHOSTS
from minimaze.play.lineup import Lineup, agent_class

DEFAULT_MAZE = "mediumClassic"


def add_rule_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that set up a position's rules: how many ghosts, and which course."""
    parser.add_argument(
        "-k", "--numghosts", type=whole(0), default=DEFAULT_GHOSTS, metavar="N",
        help="at most this many ghosts (%(default)s)",
    )  # fmt: skip
    parser.add_argument(
        "--course", type=str.lower, choices=COURSES, default=read_edition().course or WYOMING.name,
        help="whose ghost order and tie rule apply (%(default)s)",
    )  # fmt: skip


def add_opponent_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that set up whole games, apart from the maze and Pacman."""
    add_rule_flags(parser)
    flag = parser.add_argument
    flag("-g", "--ghosts", default="RandomGhost", metavar="CLASS", help="the ghosts (%(default)s)")
    flag(
        "--max-moves", type=whole(0), default=DEFAULT_MAX_MOVES, metavar="N",
        help="lose after this many of Pacman's moves; 0 for no limit (%(default)s)",
    )  # fmt: skip


def add_play_flags(parser: argparse.ArgumentParser) -> None:
    spellings = read_edition().names

    def flag(*names: str, **settings: Any) -> None:
        """Add a flag, with an edition's own spellings: --num_games and --num-games."""
        theirs = spellings.get(names[-1].lstrip("-"))
        more = [f"--{theirs}", f"--{theirs.replace('_', '-')}"] if theirs else []
        parser.add_argument(*dict.fromkeys([*names, *more]), **settings)

    # fmt: off
    flag("-l", "--layout", default=DEFAULT_MAZE, metavar="MAZE",
         help="a maze's name or path; ./layouts is searched first (%(default)s)")
    flag("-p", "--pacman", default="KeyboardAgent", metavar="CLASS",
         help="Pacman's class, from a *gents.py file here or built in; or FILE.py:CLASS")
    flag("-a", "--agentArgs", action=CommaList, metavar="OPTIONS",
         help="the agent's options: depth=3,evalFn=better")
    add_opponent_flags(parser)
    flag("-n", "--numGames", type=whole(1), default=1, metavar="N", help="games to play (1)")
    flag("-x", "--numTraining", type=whole(0), default=0, metavar="N",
         help="how many of the first games are silent and uncounted (0)")
    flag("-s", "--seed", type=int, metavar="N", help="seed the ghosts, once, before the first game")
    flag("-f", "--fixRandomSeed", action="store_true", help="use the course's fixed seed")
    flag("-q", "--quietTextGraphics", action="store_true", help="show nothing but the results")
    flag("-t", "--textGraphics", action="store_true", help="show the board as text")
    flag("-z", "--zoom", type=decimal(0.1, 10), default=1.0, help="the window's scale (1.0)")
    flag("--frameTime", type=decimal(-1e9, 60), default=0.1,
         metavar="SECONDS", help="time for one frame; below 0, wait for a key (0.1)")
    flag("-r", "--recordActions", action="store_true", help="save each game as a new .json file")
    flag("--replay", metavar="FILE", help="show a saved game")
    flag("-c", "--catchExceptions", action="store_true",
         help="a crash or a time-out ends that game only")
    flag("--timeout", type=decimal(0), default=30, metavar="SECONDS",
         help="with -c, an agent's time for one game (30)")
    # fmt: on


def choose_seed(flags: argparse.Namespace) -> int | str:
    """Return the seed that the flags ask for, or a fresh one."""
    if flags.seed is not None:
        return int(flags.seed)
    if flags.fixRandomSeed:
        return read_edition().fixed_seed
    return random.SystemRandom().randrange(1_000_000)


def name_seed(flags: argparse.Namespace, seed: int | str) -> None:
    if flags.seed is None and not flags.fixRandomSeed:
        notice(f"Seed {seed}: add -s {seed} to repeat this run.")


def read_lineup(flags: argparse.Namespace) -> Lineup:
    maze = load_maze(flags.layout)
    options = parse_options(flags.agentArgs)
    if flags.numTraining:  # a learning agent is told how many games it has to learn in
        known = option_names(agent_class(flags.pacman, "agent"))
        if known is None or "numTraining" in known:
            options.setdefault("numTraining", flags.numTraining)
    course = COURSES[flags.course]
    return Lineup(
        maze, flags.pacman, options, flags.ghosts, flags.numghosts, course, flags.max_moves
    )
