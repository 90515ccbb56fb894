"""The course's `pacman` module: the state, and running games from a script."""

from minimaze.common.forwarding import forward
from minimaze.course.game import Actions, Directions
from minimaze.course.state import GameState
from minimaze.pacman.state import SCARED_TIME

_SCRIPTS = ["readCommand", "runGames"]
__all__ = ["SCARED_TIME", "Actions", "Directions", "GameState"]
__all__ += [*_SCRIPTS, "main"]
__getattr__ = forward(_SCRIPTS, "minimaze.play.scripts")


def main(argstring: str) -> None:
    """Play a command line, such as `python pacman.py -p ReflexAgent -q`, from a script.

    >>> main("python pacman.py -p GreedyAgent -l testClassic -k 0 -q -s 1")
    Pacman emerges victorious! ...
    """
    flags = argstring.split()
    while flags and not flags[0].startswith("-"):
        del flags[0]
    __getattr__("runGames")(**__getattr__("readCommand")(flags))
