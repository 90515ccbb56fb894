"""The course's `game` module: agents, directions, and where an agent stands."""

from typing import TYPE_CHECKING

from minimaze.course.grid import Grid
from minimaze.course.util import manhattanDistance, nearestPoint
from minimaze.pacman import directions
from minimaze.pacman.directions import VECTORS, Cell, Point

if TYPE_CHECKING:
    from minimaze.course.state import GameState

__all__ = [
    "Actions",
    "Agent",
    "AgentState",
    "Configuration",
    "Directions",
    "Grid",
    "manhattanDistance",
    "nearestPoint",
]


class Agent:
    """Subclasses define `getAction`, and may define `registerInitialState` and `final`.

    Those two are called with the state before and after each game.
    """

    def __init__(self, index: int = 0) -> None:
        self.index = index

    def getAction(self, state: "GameState") -> str:
        raise NotImplementedError(f"{type(self).__name__} has no getAction(self, state) method.")


class Directions:
    NORTH = directions.NORTH
    SOUTH = directions.SOUTH
    EAST = directions.EAST
    WEST = directions.WEST
    STOP = directions.STOP
    LEFT = directions.LEFT.copy()
    RIGHT = directions.RIGHT.copy()
    REVERSE = directions.REVERSE.copy()


class Configuration:
    """A position and a heading."""

    def __init__(self, pos: Point, direction: str) -> None:
        self.pos = pos
        self.direction = direction

    def getPosition(self) -> Point:
        return self.pos

    def getDirection(self) -> str:
        return self.direction

    def isInteger(self) -> bool:
        return self.pos == nearestPoint(self.pos)

    def generateSuccessor(self, vector: Point) -> "Configuration":
        heading = Actions.vectorToDirection(vector) if any(vector) else self.direction
        return Configuration((self.pos[0] + vector[0], self.pos[1] + vector[1]), heading)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Configuration) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.pos, self.direction))

    def __str__(self) -> str:
        return f"(x,y)={self.pos}, {self.direction}"


class AgentState:
    """Pacman or a ghost: where it stands, where it started, and how long it stays scared."""

    def __init__(self, startConfiguration: Configuration, isPacman: bool) -> None:
        self.start = self.configuration = startConfiguration
        self.isPacman = isPacman
        self.scaredTimer = 0

    def getPosition(self) -> Point:
        return self.configuration.pos

    def getDirection(self) -> str:
        return self.configuration.direction

    def copy(self) -> "AgentState":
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


class Actions:
    """Moves as geometry."""

    @staticmethod
    def directionToVector(direction: str, speed: float = 1.0) -> Point:
        dx, dy = VECTORS[direction]
        return dx * speed, dy * speed

    @staticmethod
    def vectorToDirection(vector: Point) -> str:
        dx, dy = vector
        if dy:
            return Directions.NORTH if dy > 0 else Directions.SOUTH
        if dx:
            return Directions.EAST if dx > 0 else Directions.WEST
        return Directions.STOP

    @staticmethod
    def reverseDirection(action: str) -> str:
        return directions.REVERSE.get(action, action)

    @staticmethod
    def getSuccessor(position: Point, action: str) -> Point:
        dx, dy = Actions.directionToVector(action)
        return position[0] + dx, position[1] + dy

    @staticmethod
    def getLegalNeighbors(position: Point, walls: Grid) -> list[Cell]:
        """The open cells at most one step away, the cell itself included."""
        return list(_exits(position, walls).values())

    @staticmethod
    def getPossibleActions(config: Configuration, walls: Grid) -> list[str]:
        return list(_exits(config.pos, walls)) if config.isInteger() else [config.direction]


def _exits(position: Point, walls: Grid) -> dict[str, Cell]:
    x, y = nearestPoint(position)
    return {
        action: (x + dx, y + dy)
        for action, (dx, dy) in VECTORS.items()
        if 0 <= x + dx < walls.width and 0 <= y + dy < walls.height and not walls[x + dx][y + dy]
    }
