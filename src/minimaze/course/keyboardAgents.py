"""The course's `keyboardAgents` module."""

from minimaze.course.game import Agent
from minimaze.course.state import GameState
from minimaze.errors import MinimazeError

__all__ = ["KeyboardAgent"]


class KeyboardAgent(Agent):
    """Pacman, steered by a person."""

    def getAction(self, state: GameState) -> str:
        raise MinimazeError("the keyboard game needs a window. Name an agent with -p.")
