"""The course's `textDisplay` module: the displays that `runGames` takes."""

from minimaze.pacman.game import Watcher
from minimaze.views.terminal import Terminal

__all__ = ["NullGraphics", "PacmanGraphics"]


class NullGraphics(Watcher):
    """Shows nothing."""


class PacmanGraphics(Terminal):
    """Shows the board as text. `speed` is the seconds that a terminal gives each round."""

    def __init__(self, speed: float | None = None) -> None:
        super().__init__(speed or 0)
