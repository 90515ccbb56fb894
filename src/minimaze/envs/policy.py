"""A trained policy as an agent, for `minimaze play` and the arena."""

from typing import Any

from minimaze.course.game import Agent
from minimaze.course.state import GameState
from minimaze.envs.arguments import legal_action
from minimaze.envs.observations import observe
from minimaze.pacman import PacmanState


class PolicyAgent(Agent):
    """Subclasses define `choose`, which sees and acts just as in `minimaze/Pacman-v0`.

    >>> from minimaze.pacman import Maze
    >>> class Eastward(PolicyAgent):
    ...     def choose(self, planes, mask):
    ...         return 2
    >>> Eastward().getAction(PacmanState(Maze("%%%%\\n%P.%\\n%%%%")))
    'East'
    """

    def choose(self, planes: Any, mask: Any) -> int:
        """Return the number of the action to take."""
        raise NotImplementedError(f"{type(self).__name__} has no choose(self, planes, mask).")

    def getAction(self, state: GameState) -> str:  # noqa: N802
        number = self.choose(*observe(state, self.index))
        return legal_action(state.copy_as(PacmanState), self.index, number)
