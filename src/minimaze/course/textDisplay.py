"""The course's `textDisplay` module: the displays that `runGames` takes."""

from minimaze.pacman import Game
from minimaze.pacman.game import Watcher

__all__ = ["NullGraphics", "PacmanGraphics"]


class NullGraphics(Watcher):
    """Shows nothing."""


class PacmanGraphics(Watcher):
    """Prints the board after each round."""

    def __init__(self, speed: float | None = None) -> None:
        self.speed = speed

    def start(self, game: Game) -> None:
        print(game.state)

    def update(self, game: Game) -> None:
        if game.turn == 0 or game.ending:
            print(game.state)
