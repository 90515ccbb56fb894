"""The course's `pacman` module: the state, and running games from a script."""

from minimaze.common.forwarding import forward
from minimaze.course.game import Actions, Directions
from minimaze.course.state import GameState
from minimaze.pacman.state import SCARED_TIME

_SCRIPTS = ["readCommand", "runGames"]
__all__ = ["SCARED_TIME", "Actions", "Directions", "GameState"]
__all__ += _SCRIPTS
__getattr__ = forward(_SCRIPTS, "minimaze.play.scripts")
