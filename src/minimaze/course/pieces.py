"""Where Pacman or a ghost stands, as the course's `game` module describes it."""

from functools import cached_property

from minimaze.pacman.directions import STOP, Point, direction_of
from minimaze.pacman.state import nearest_cell
from minimaze.pacman.tables import Pose

_new = object.__new__


class Configuration:
    """A position and a heading."""

    def __init__(self, pos: Point, direction: str) -> None:
        self.pos = pos
        self.direction = direction

    def getPosition(self) -> Point:
        """Return the (x, y)."""
        return self.pos

    def getDirection(self) -> str:
        """Return the direction of the last move."""
        return self.direction

    def isInteger(self) -> bool:
        """Return whether the position is on a cell, and not between two."""
        return self.pos == nearest_cell(self.pos)

    def generateSuccessor(self, vector: Point) -> "Configuration":
        """Return the configuration after a step of (dx, dy)."""
        heading = direction_of(vector) if any(vector) else self.direction
        return Configuration((self.pos[0] + vector[0], self.pos[1] + vector[1]), heading)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Configuration) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.pos, self.direction))

    def __str__(self) -> str:
        return f"(x,y)={self.pos}, {self.direction}"


class AgentState:
    """Pacman or a ghost. `scaredTimer` is the number of moves for which a ghost stays scared."""

    isPacman: bool
    scaredTimer: int

    def __init__(self, startConfiguration: Configuration, isPacman: bool) -> None:
        self.start = self.configuration = startConfiguration
        self.isPacman = isPacman
        self.scaredTimer = 0

    def getPosition(self) -> Point:
        """Return the agent's (x, y)."""
        return self.configuration.pos

    def getDirection(self) -> str:
        """Return the direction in which the agent last moved."""
        return self.configuration.direction

    def copy(self) -> "AgentState":
        """Return a copy that you may change."""
        twin = AgentState(self.start, self.isPacman)
        twin.configuration, twin.scaredTimer = self.configuration, self.scaredTimer
        return twin

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, AgentState)
            and self.configuration == other.configuration
            and self.scaredTimer == other.scaredTimer
        )

    def __hash__(self) -> int:
        return hash((self.configuration, self.scaredTimer))

    def __str__(self) -> str:
        return f"{'Pacman' if self.isPacman else 'Ghost'}: {self.configuration}"


class _AgentInGame(AgentState):
    """An `AgentState` that makes its configurations only when they are asked for.

    So those are made only when asked for. Until then, the pose answers.
    """

    _pose: Pose
    _agent: int
    _configuration: Configuration | None = None

    @cached_property
    def start(self) -> Configuration:  # type: ignore[override]
        return Configuration(self._pose.tables.starts[self._agent], STOP)

    @property
    def configuration(self) -> Configuration:
        self._configuration = self._configuration or Configuration(
            self._pose.position, self._pose.heading
        )
        return self._configuration

    @configuration.setter
    def configuration(self, value: Configuration) -> None:
        self._configuration = value

    def getPosition(self) -> Point:
        return self._configuration.pos if self._configuration else self._pose.position

    def getDirection(self) -> str:
        return self._configuration.direction if self._configuration else self._pose.heading

    def __reduce__(self) -> tuple[object, ...]:
        """Copy as a plain `AgentState`, without the maze's tables."""
        return AgentState, (self.start, self.isPacman), vars(self.copy())


def agent_state(pose: Pose, agent: int) -> AgentState:
    view = _new(_AgentInGame)
    view._pose, view._agent, view._configuration = pose, agent, None
    view.isPacman, view.scaredTimer = pose.is_pacman, pose.timer
    return view
