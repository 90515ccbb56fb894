"""The course's `layout` module."""

from collections.abc import Iterable
from functools import lru_cache

from minimaze.course.grid import CellGrid, Grid
from minimaze.errors import UnknownNameError
from minimaze.pacman import Maze, load_maze
from minimaze.pacman.directions import Cell

__all__ = ["Layout", "getLayout"]


class Layout:
    """A maze at the start of a game, made from its rows of text."""

    def __init__(self, layoutText: Iterable[str] | Maze) -> None:
        if not isinstance(layoutText, Maze):
            layoutText = Maze("\n".join(row.rstrip() for row in layoutText), "the layout")
        self.maze = maze = layoutText
        self.layoutText = list(maze.rows)
        self.width, self.height = maze.width, maze.height
        self.walls: Grid = wall_grid(maze)
        self.food: Grid = CellGrid(maze.width, maze.height, maze.dots)
        self.capsules = list(maze.capsules)
        self.totalFood = len(maze.dots)
        self.agentPositions = [(True, maze.pacman_start)]
        self.agentPositions += [(False, start) for start in maze.ghost_starts]

    def getNumGhosts(self) -> int:
        return len(self.maze.ghost_starts)

    def isWall(self, pos: Cell) -> bool:
        return pos in self.maze.walls

    def deepCopy(self) -> "Layout":
        return Layout(self.maze)

    def __str__(self) -> str:
        return str(self.maze)


def getLayout(name: str) -> Layout | None:
    """The maze of that name or path, or None if there is none."""
    try:
        return Layout(load_maze(name))
    except UnknownNameError:
        return None


def wall_grid(maze: Maze) -> Grid:
    return CellGrid(maze.width, maze.height, _sorted_walls(maze.walls))


@lru_cache(maxsize=4)
def _sorted_walls(walls: frozenset[Cell]) -> tuple[Cell, ...]:
    return tuple(sorted(walls))
