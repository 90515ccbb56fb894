"""The course's `keyboardAgents` module."""

from minimaze.course.game import Agent
from minimaze.course.state import GameState
from minimaze.errors import MinimazeError

__all__ = ["KeyboardAgent"]

NEEDS_WINDOW = (
    "the keyboard game needs a window, {}. To watch an agent instead, name one: -p ReflexAgent"
)


class KeyboardAgent(Agent):
    """Pacman, steered by a person with the arrow keys or W, A, S and D."""

    def getAction(self, state: GameState) -> str:
        from minimaze.views.window import Window

        if not Window.showing:
            raise MinimazeError(NEEDS_WINDOW.format("and this run has none"))
        return Window.showing.steer()
