"""The course's `GameState`: our state under the names that students' files use."""

import copy
from collections.abc import Callable
from typing import Any, ClassVar, NoReturn

from minimaze.course.game import AgentState, Configuration
from minimaze.course.grid import CellGrid, Grid
from minimaze.course.layout import Layout, wall_grid
from minimaze.pacman import PacmanState
from minimaze.pacman.directions import Cell, Point
from minimaze.pacman.state import capsules_left, dots_left


class GameState(PacmanState):
    """Everything that its methods return is the caller's own: changing it never alters the game."""

    _explored: ClassVar[set["GameState"] | None] = None
    _custom: dict[Any, Any] | None = None

    def __init__(self, prevState: "GameState | None" = None) -> None:
        if prevState is not None:
            self.__setstate__(PacmanState.__getstate__(prevState))

    def initialize(self, layout: Layout, numGhostAgents: int = 1000) -> None:
        PacmanState.__init__(self, layout.maze, numGhostAgents)

    getLegalActions = PacmanState.legal_actions

    def generateSuccessor(self, agentIndex: int, action: str) -> "GameState":
        """The state after one agent's move."""
        child = PacmanState.successor(self, agentIndex, action)
        if self._custom:
            child._custom = copy.deepcopy(self._custom)
        if GameState._explored is not None:
            GameState._explored.update((self, child))
        return child

    def getNextState(self, agentIndex: int, action: str) -> "GameState":
        return self.generateSuccessor(agentIndex, action)

    generateChild = getNextState

    def generatePacmanSuccessor(self, action: str) -> "GameState":
        return self.generateSuccessor(0, action)

    getPacmanNextState = generatePacmanSuccessor

    def getLegalPacmanActions(self) -> list[str]:
        return self.getLegalActions(0)

    isWin = PacmanState.is_win
    isLose = PacmanState.is_loss

    def getScore(self) -> float:
        return self._score

    def getNumAgents(self) -> int:
        return len(self._poses)

    def getNumGhostEaten(self) -> int:
        return self._eaten

    def getPacmanPosition(self) -> Cell:
        return self._tables.unpacked[self._poses[0]][0]  # type: ignore[return-value]

    def getPacmanState(self) -> AgentState:
        return self._agent_state(0)

    def getGhostPosition(self, agentIndex: int) -> Point:
        return self._tables.unpacked[self._poses[self._ghost(agentIndex)]][0]

    def getGhostPositions(self) -> list[Point]:
        unpacked = self._tables.unpacked
        return [unpacked[pose][0] for pose in self._poses[1:]]

    def getGhostState(self, agentIndex: int) -> AgentState:
        return self._agent_state(self._ghost(agentIndex))

    def getGhostStates(self) -> list[AgentState]:
        return [*map(self._agent_state, range(1, len(self._poses)))]

    def getFood(self) -> Grid:
        maze = self._tables.maze
        return CellGrid(maze.width, maze.height, dots_left(self._tables, self._dots))

    def getNumFood(self) -> int:
        return self._dots.bit_count()

    def hasFood(self, x: int, y: int) -> bool:
        dot = self._tables.dot_numbers.get((x, y))
        return dot is not None and bool(self._dots >> dot & 1)

    def getCapsules(self) -> list[Cell]:
        return [*capsules_left(self._tables, self._capsules)]

    def getWalls(self) -> Grid:
        return wall_grid(self._tables.maze)

    def hasWall(self, x: int, y: int) -> bool:
        return (x, y) in self._tables.maze.walls

    def deepCopy(self) -> "GameState":
        twin = GameState(self)
        twin._custom = copy.deepcopy(self._custom)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> "GameState":
        twin = memo[id(self)] = GameState(self)
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    @property
    def data(self) -> "GameStateData":
        return GameStateData(self)

    @property
    def customData(self) -> dict[Any, Any]:
        """A dict of the caller's own, of which each successor gets a deep copy."""
        _keep_books()
        if self._custom is None:
            self._custom = {}
        return self._custom

    @customData.setter
    def customData(self, value: dict[Any, Any]) -> None:
        _keep_books()
        self._custom = value

    @staticmethod
    def getAndResetExplored() -> set["GameState"]:
        """The states that were parent or child in `generateSuccessor` since the last call."""
        _keep_books()
        explored, GameState._explored = GameState._explored, set()
        return explored or set()

    def _ghost(self, agentIndex: int) -> int:
        if not 0 < agentIndex < len(self._poses):
            raise IndexError(f"{agentIndex} is not a ghost: they are 1 to {len(self._poses) - 1}.")
        return agentIndex

    def _agent_state(self, agent: int) -> AgentState:
        tables = self._tables
        position, heading, timer = tables.unpacked[self._poses[agent]]
        view = AgentState(Configuration(tables.starts[agent], "Stop"), agent == 0)
        view.configuration = Configuration(position, heading)
        view.scaredTimer = timer
        return view


class GameStateData:
    """What older files read through `state.data`."""

    def __init__(self, state: GameState) -> None:
        vars(self)["_state"] = state

    score = property(lambda self: self._state.getScore())
    food = property(lambda self: self._state.getFood())
    capsules = property(lambda self: self._state.getCapsules())
    layout = property(lambda self: Layout(self._state._tables.maze))
    agentStates = property(
        lambda self: [self._state.getPacmanState(), *self._state.getGhostStates()]
    )

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(
            f"state.data.{name} cannot be set, because a state never changes. "
            "Keep the value in a variable of your own, or in state.customData."
        )


class _Shadowable:
    """A property that gives way when a student sets an attribute of the same name."""

    def __init__(self, read: Callable[[Any], Any]) -> None:
        self.read = read

    def __get__(self, state: GameState | None, owner: type) -> Any:
        return self if state is None else self.read(state)


for _name, _member in vars(PacmanState).items():
    if isinstance(_member, property) and _member.fget:
        setattr(GameState, _name, _Shadowable(_member.fget))

# Until `customData` or `getAndResetExplored` is first used, a successor costs nothing extra.
_with_bookkeeping = GameState.generateSuccessor
GameState.generateSuccessor = PacmanState.successor  # type: ignore[method-assign]


def _keep_books() -> None:
    GameState.generateSuccessor = _with_bookkeeping  # type: ignore[method-assign]
