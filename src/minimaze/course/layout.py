"""The course's `layout` module."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from minimaze.course.grid import Grid, Pattern
from minimaze.course.names import edition_in_use
from minimaze.errors import UnknownNameError
from minimaze.pacman import Maze
from minimaze.pacman.catalogue import BUILT_IN, find_maze, read_maze
from minimaze.pacman.directions import Cell
from minimaze.pacman.tables import Tables

__all__ = ["Layout", "getLayout"]


class Layout:
    """A maze at the start of a game, made from its rows of text."""

    layoutText: list[str]
    totalFood: int
    agentPositions: list[tuple[bool, Cell]]

    def __init__(self, layoutText: Iterable[str] | Maze) -> None:
        if not isinstance(layoutText, Maze):
            layoutText = Maze(
                "\n".join(row.rstrip() for row in layoutText),
                "the layout",
                rules=edition_in_use().rules,
            )
        self.maze = maze = layoutText
        self.layoutText = list(maze.rows)
        self.width, self.height = maze.width, maze.height
        self.walls: Grid = wall_pattern(maze.tables).grid()
        self.food: Grid = Pattern(maze.width, maze.height, maze.dots).grid()
        self.capsules = list(maze.capsules)
        self.totalFood = len(maze.dots)
        self.agentPositions = [(True, maze.pacman_start)]
        self.agentPositions += [(False, start) for start in maze.ghost_starts]

    def getNumGhosts(self) -> int:
        """Return how many ghosts the maze has."""
        return len(self.maze.ghost_starts)

    def isWall(self, pos: Cell) -> bool:
        """Return whether there is a wall at the (x, y)."""
        return pos in self.maze.walls

    def deepCopy(self) -> "Layout":
        """Return a copy that you may change."""
        return Layout(self.maze)

    def __str__(self) -> str:
        return str(self.maze)


def getLayout(name: str, back: int = 2) -> Layout | None:
    """Return the maze of that name or path, or None if there is none.

    As in the courses, it is also looked for `back` + 1 folders up. Ours come last.

    >>> getLayout("smallClassic").width, getLayout("nowhere")
    (20, None)
    """
    found = []
    for folder in [Path(), *Path.cwd().parents][: max(back, -1) + 2]:
        with suppress(UnknownNameError):
            found.append(find_maze(name, folder))
    if not found:
        return None
    path = min(found, key=lambda each: each.parent == BUILT_IN)
    return Layout(read_maze(path, edition_in_use().rules))


@lru_cache(maxsize=4)
def wall_pattern(tables: Tables) -> Pattern:
    return Pattern(tables.maze.width, tables.maze.height, tuple(sorted(tables.maze.walls)))
