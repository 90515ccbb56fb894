"""Finding a maze by its name or path."""

import os
from pathlib import Path

from minimaze.common.files import read_text
from minimaze.common.words import plain_name
from minimaze.errors import UnknownNameError, unknown_name
from minimaze.pacman.edition import read_edition
from minimaze.pacman.maze import Maze
from minimaze.pacman.rules import Rules

BUILT_IN = Path(__file__).parent / "layouts"
MAX_FILE_BYTES = 1_000_000
# The two courses have different names for one maze.
SAME_MAZE = {"contestClassic": "ultimateClassic", "ultimateClassic": "contestClassic"}


def mazes_in(folder: Path) -> dict[str, Path]:
    """Return a folder's `.lay` files by their names."""
    found = {path.stem: path for path in sorted(folder.glob("*.[lL][aA][yY]"))}
    return {SAME_MAZE[name]: path for name, path in found.items() if name in SAME_MAZE} | found


def find_maze(name: str | Path, folder: Path = Path()) -> Path:
    """Return the file of a maze: in `folder`/layouts, else in `folder`, else among our own."""
    name = str(name).strip()
    for path in (folder / "layouts" / name, folder / name):
        if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on an over-long name
            return path
    given = Path(name)
    stem = given.stem if given.suffix.lower() == ".lay" else given.name
    is_path = given.name != name
    places = [folder / given.parent] if is_path else [folder / "layouts", folder, BUILT_IN]
    known: dict[str, Path] = {}
    for place in filter(os.path.isdir, places):
        known |= (here := mazes_in(place))
        by_plain_name = {plain_name(each): file for each, file in here.items()}
        if found := here.get(stem) or by_plain_name.get(plain_name(stem)):
            return found
    if not known:
        raise UnknownNameError(f"there is no maze file {name}. Check the path.")
    raise unknown_name("maze", stem, known)


def load_maze(name: str | Path, folder: Path = Path()) -> Maze:
    """Read the maze that `find_maze` finds, with the rules of the edition in `folder`.

    >>> load_maze("smallClassic").name
    'smallClassic'
    """
    return read_maze(find_maze(name, folder), read_edition(folder).rules)


def read_maze(path: Path, rules: Rules) -> Maze:
    """Read a maze's file. The maze is named by its path, or by its name if it is one of ours."""
    label = path.stem if path.parent == BUILT_IN else str(path)
    return Maze(read_text(path, MAX_FILE_BYTES), label, rules=rules)
