"""The game of Pacman: mazes, the immutable state and its rules, and a game's record."""

from minimaze.pacman.catalogue import load_maze
from minimaze.pacman.courses import BERKELEY, WYOMING
from minimaze.pacman.game import Ending, Game
from minimaze.pacman.generator import generate_maze
from minimaze.pacman.maze import Maze, MazeError
from minimaze.pacman.state import IllegalMoveError, PacmanState, Piece
from minimaze.pacman.turns import Turn, search_rounds

__all__ = [
    "BERKELEY",
    "WYOMING",
    "Ending",
    "Game",
    "IllegalMoveError",
    "Maze",
    "MazeError",
    "PacmanState",
    "Piece",
    "Turn",
    "generate_maze",
    "load_maze",
    "search_rounds",
]
