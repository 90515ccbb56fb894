"""The course's `ghostAgents` module."""

import random
from collections.abc import Mapping

from minimaze.course.game import Agent
from minimaze.course.state import GameState
from minimaze.course.util import Counter
from minimaze.pacman import PacmanState, ghosts
from minimaze.pacman.courses import WYOMING

__all__ = ["DeterministicGhost", "DirectionalGhost", "GhostAgent", "RandomGhost"]


class GhostAgent(Agent):
    """A ghost. Subclasses define `getDistribution`, and the game draws each move from that."""

    # `Match` replaces these two with its own course and generator.
    _course = WYOMING
    _generator: ghosts.Generator = random

    def getDistribution(self, state: GameState) -> Mapping[str, float]:
        """Return a dict with the probability of each legal action."""
        raise NotImplementedError(f"{type(self).__name__} has no getDistribution(self, state).")

    def getAction(self, state: GameState) -> str:
        """Draw one action from `getDistribution`."""
        distribution = self.getDistribution(state)
        if not isinstance(distribution, Mapping):
            raise TypeError(
                f"{type(self).__name__}.getDistribution returned {distribution!r}. "
                "Return a dict from legal actions to their probabilities."
            )
        if not any(weight > 0 for weight in distribution.values()):
            return "Stop"
        rules = state.copy_as(PacmanState).maze.rules
        return ghosts.pick(distribution, self._course, self._generator.random(), rules)


class RandomGhost(GhostAgent):
    """A ghost that takes each legal action with equal probability."""

    def getDistribution(self, state: GameState) -> Counter:
        return Counter(ghosts.random_ghost(state, self.index))


class DirectionalGhost(GhostAgent):
    """A ghost that mostly moves towards Pacman, and mostly away from him when scared."""

    def __init__(self, index: int, prob_attack: float = 0.8, prob_scaredFlee: float = 0.8) -> None:
        super().__init__(index)
        self.prob_attack = prob_attack
        self.prob_scaredFlee = prob_scaredFlee

    def getDistribution(self, state: GameState) -> Counter:
        keenness = self.prob_attack, self.prob_scaredFlee
        return Counter(ghosts.directional_ghost(state, self.index, *keenness))


class DeterministicGhost(GhostAgent):
    """A ghost that always moves towards Pacman, and always away from him when scared."""

    def getDistribution(self, state: GameState) -> Counter:
        return Counter(ghosts.deterministic_ghost(state, self.index))
