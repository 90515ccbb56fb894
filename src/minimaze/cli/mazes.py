"""List the mazes, show some, or generate a new one.

minimaze mazes
minimaze mazes smallClassic
minimaze mazes --generate --seed 7 --size 24x13 --ghosts 3 -o mine.lay
"""

import argparse
import random
import re
from pathlib import Path

from minimaze.common.files import write_file
from minimaze.common.options import decimal, whole
from minimaze.common.progress import notice
from minimaze.errors import MinimazeError
from minimaze.pacman import Maze, generate_maze, load_maze
from minimaze.pacman.catalogue import BUILT_IN, mazes_in
from minimaze.pacman.generator import STYLES

_GENERATE_FLAGS = ("seed", "size", "ghosts", "capsules", "dead_ends", "style", "output")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    task = parser.add_mutually_exclusive_group()
    task.add_argument("names", nargs="*", default=[], metavar="MAZE", help="show these mazes")
    task.add_argument("--generate", action="store_true", help="make a new maze")
    flag = parser.add_argument_group("with --generate").add_argument
    flag("-s", "--seed", type=int, metavar="N", help="the same seed gives the same maze")
    flag("--size", type=_size, metavar="WxH", help="in cells, walls included (20x11)")
    flag("--ghosts", type=whole(0), metavar="N", help="the number of ghosts (2)")
    flag("--capsules", type=whole(0), metavar="N", help="the number of capsules (2)")
    flag("--dead-ends", type=decimal(0, 1), metavar="SHARE", help="share of dead ends kept (0.1)")
    flag("--style", choices=STYLES, help="varied has rooms, and ghosts that start apart (classic)")
    flag("-o", "--output", type=Path, metavar="FILE", help="a new .lay file, instead of printing")


def run(options: argparse.Namespace) -> int:
    if options.generate:
        _generate(options)
    elif given := [name for name in _GENERATE_FLAGS if getattr(options, name) is not None]:
        raise MinimazeError(f"--{given[0].replace('_', '-')} goes with --generate. Add that flag.")
    elif options.names:
        for maze in [load_maze(name) for name in options.names]:
            print(f"{maze.name}: {_summary(maze)}\n{maze}")
    else:
        _list()
    return 0


def _list() -> None:
    for name, path in sorted((mazes_in(BUILT_IN) | mazes_in(Path("layouts"))).items()):
        try:
            where = "built in" if path.parent == BUILT_IN else path
            print(f"{name:<16} {_summary(load_maze(path))}  ({where})")
        except MinimazeError as error:
            print(f"{name:<16} broken: {error}")


def _summary(maze: Maze) -> str:
    counts = {"dot": maze.dots, "capsule": maze.capsules, "ghost": maze.ghost_starts}
    parts = [f"{len(each)} {kind}{'s' * (len(each) != 1)}" for kind, each in counts.items()]
    return ", ".join([f"{maze.width}x{maze.height}", *parts])


def _generate(options: argparse.Namespace) -> None:
    if options.output and options.output.exists():
        raise MinimazeError(f"{options.output} exists already. Choose a new name.")
    seed = random.randrange(1_000_000) if options.seed is None else options.seed
    recipe = {name: getattr(options, name) for name in ("ghosts", "capsules", "dead_ends", "style")}
    given = {name: value for name, value in recipe.items() if value is not None}
    maze = generate_maze(seed, *(options.size or ()), **given)
    if options.seed is None:
        notice(f"Seed {seed}: add --seed {seed} to make this maze again.")
    if options.output:
        write_file(options.output, f"{maze}\n")
        print(f"Wrote {options.output}: {_summary(maze)}")
    else:
        print(maze)


def _size(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX×,*]|by)\s*(\d{1,9})\s*", text):
        return int(match[1]), int(match[2])
    raise argparse.ArgumentTypeError(f"needs a width and a height, such as 20x11, not {text!r}")
