"""The course's `game` module: agents, directions, and where an agent stands."""

from minimaze.course import names, util
from minimaze.course.grid import Grid
from minimaze.course.state import AgentState, Configuration, GameState
from minimaze.course.util import *  # noqa: F403 - the courses' `game` also exports all of `util`
from minimaze.pacman import directions
from minimaze.pacman.directions import VECTORS, Cell, Point

__all__ = ["Actions", "Agent", "AgentState", "Configuration", "Directions", "Grid"]
__all__ += util.__all__


class Agent:
    """A player. Subclasses define `getAction`, and may define `registerInitialState` and `final`.

    Those two are called with the state before and after each game.
    """

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        names.respell_agent(cls)

    def __init__(self, index: int = 0) -> None:
        self.index = index

    def getAction(self, state: GameState) -> str:
        """Return the action to take in `state`, such as "North"."""
        raise NotImplementedError(f"{type(self).__name__} has no getAction(self, state) method.")


class Directions:
    """The five actions. The dicts `LEFT`, `RIGHT` and `REVERSE` turn one into another."""

    NORTH = directions.NORTH
    SOUTH = directions.SOUTH
    EAST = directions.EAST
    WEST = directions.WEST
    STOP = directions.STOP
    LEFT = directions.LEFT.copy()
    RIGHT = directions.RIGHT.copy()
    REVERSE = directions.REVERSE.copy()


class Actions:
    """Functions that turn actions into steps on the board, and back."""

    @staticmethod
    def directionToVector(direction: str, speed: float = 1.0) -> Point:
        """Return the (dx, dy) of one step in a direction."""
        dx, dy = VECTORS[direction]
        return dx * speed, dy * speed

    @staticmethod
    def vectorToDirection(vector: Point) -> str:
        """Return the direction of a step (dx, dy)."""
        return directions.direction_of(vector)

    @staticmethod
    def reverseDirection(action: str) -> str:
        """Return the opposite direction."""
        return directions.REVERSE.get(action, action)

    @staticmethod
    def getSuccessor(position: Point, action: str) -> Point:
        """Return the (x, y) one step from `position`, whether or not it is a wall."""
        dx, dy = Actions.directionToVector(action)
        return position[0] + dx, position[1] + dy

    @staticmethod
    def getLegalNeighbors(position: Point, walls: Grid) -> list[Cell]:
        """Return a list of the open cells at most one step away, with the cell itself."""
        return list(_exits(position, walls).values())

    @staticmethod
    def getPossibleActions(config: Configuration, walls: Grid) -> list[str]:
        """Return a list of the actions that do not run into a wall."""
        return list(_exits(config.pos, walls)) if config.isInteger() else [config.direction]


def _exits(position: Point, walls: Grid) -> dict[str, Cell]:
    x, y = util.nearestPoint(position)
    steps = {action: VECTORS[action] for action in names.edition_in_use().rules.actions}
    return {
        action: (x + dx, y + dy)
        for action, (dx, dy) in steps.items()
        if 0 <= x + dx < walls.width and 0 <= y + dy < walls.height and not walls[x + dx][y + dy]
    }
