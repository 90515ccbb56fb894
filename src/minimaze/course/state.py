"""The course's `GameState`, `AgentState` and `Configuration`, under the names students use."""

import copy
from functools import cached_property, lru_cache
from typing import Any, NoReturn

from minimaze.course.grid import Grid, Pattern
from minimaze.course.layout import Layout, wall_pattern
from minimaze.pacman import PacmanState
from minimaze.pacman.directions import STOP, Cell, Point, direction_of
from minimaze.pacman.state import capsules_left, dots_left, move_observers, nearest_cell
from minimaze.pacman.tables import Pose, Tables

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
    """An `AgentState` that reads from a pose, and makes a `Configuration` only when asked."""

    _pose: Pose
    _agent: int
    _configuration: Configuration | None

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


@lru_cache(maxsize=64)
def _food_pattern(tables: Tables, dots: int) -> Pattern:
    return Pattern(tables.maze.width, tables.maze.height, dots_left(tables, dots))


class _Shadowable:
    """A property that a student's attribute of the same name can replace."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.read = vars(PacmanState)[name].fget

    def __get__(self, state: PacmanState | None, owner: type) -> Any:
        return self if state is None else self.read(state)


class GameState(PacmanState):
    """One moment of a game. You may change what its methods return: the game is not affected."""

    maze: Any = _Shadowable()
    score: Any = _Shadowable()
    num_agents: Any = _Shadowable()
    ghosts_eaten: Any = _Shadowable()
    pacman: Any = _Shadowable()
    ghosts: Any = _Shadowable()
    dots: Any = _Shadowable()
    capsules: Any = _Shadowable()
    _custom: dict[Any, Any] | None = None
    _counted_after = 0  # the value of `_observer.resets` when this state was last counted

    def __init__(self, prevState: "GameState | None" = None) -> None:
        if prevState is not None:
            self.__setstate__(PacmanState.__getstate__(prevState))

    def initialize(self, layout: Layout, numGhostAgents: int = 1000) -> None:
        """Make this state the start of a game on `layout`."""
        PacmanState.__init__(self, layout.maze, numGhostAgents)

    getLegalActions = PacmanState.legal_actions
    generateSuccessor = PacmanState.successor

    def getNextState(self, agentIndex: int, action: str) -> "GameState":
        """Return the state after one agent's move, as `generateSuccessor` does."""
        return self.generateSuccessor(agentIndex, action)

    generateChild = getNextState

    def generatePacmanSuccessor(self, action: str) -> "GameState":
        """Return the state after Pacman takes `action`."""
        return self.generateSuccessor(0, action)

    getPacmanNextState = generatePacmanSuccessor

    def getLegalPacmanActions(self) -> list[str]:
        """Return a list of the actions that Pacman may take."""
        return self.getLegalActions(0)

    isWin = PacmanState.is_win
    isLose = PacmanState.is_loss

    def getScore(self) -> float:
        """Return the score that the game shows."""
        return self._score

    def getNumAgents(self) -> int:
        """Return the number of agents: Pacman and all the ghosts."""
        return len(self._poses)

    def getNumGhostEaten(self) -> int:
        """Return how many ghosts Pacman has eaten so far."""
        return self._eaten

    def getPacmanPosition(self) -> Cell:
        """Return Pacman's (x, y). (0, 0) is at the bottom left."""
        return self._poses[0].position  # type: ignore[return-value]

    def getPacmanState(self) -> AgentState:
        """Return Pacman's `AgentState`, with his position and direction."""
        return agent_state(self._poses[0], 0)

    def getGhostPosition(self, agentIndex: int) -> Point:
        """Return one ghost's (x, y). Ghosts count from 1. A scared one may be between two cells."""
        return self._poses[self._ghost(agentIndex)].position

    def getGhostPositions(self) -> list[Point]:
        """Return a list with each ghost's (x, y)."""
        return [pose.position for pose in self._poses[1:]]

    def getGhostState(self, agentIndex: int) -> AgentState:
        """Return one ghost's `AgentState`, with its `scaredTimer`. Ghosts count from 1."""
        return agent_state(self._poses[self._ghost(agentIndex)], agentIndex)

    def getGhostStates(self) -> list[AgentState]:
        """Return a list with each ghost's `AgentState`."""
        ghosts: list[AgentState] = []
        for pose in self._poses[1:]:
            ghosts.append(agent_state(pose, len(ghosts) + 1))
        return ghosts

    def getFood(self) -> Grid:
        """Return a `Grid` that is True where a dot is left. `asList()` gives their positions."""
        return _food_pattern(self._poses[0].tables, self._dots).grid()

    def getNumFood(self) -> int:
        """Return how many dots are left."""
        return self._dots.bit_count()

    def hasFood(self, x: int, y: int) -> bool:
        """Return whether a dot is left at (x, y)."""
        dot = self._poses[0].tables.dot_numbers.get((x, y))
        return dot is not None and bool(self._dots >> dot & 1)

    def getCapsules(self) -> list[Cell]:
        """Return a list with the (x, y) of each capsule that is left."""
        return [*capsules_left(self._poses[0].tables, self._capsules)]

    def getWalls(self) -> Grid:
        """Return a `Grid` that is True where there is a wall."""
        return wall_pattern(self._poses[0].tables).grid()

    def hasWall(self, x: int, y: int) -> bool:
        """Return whether there is a wall at (x, y)."""
        return (x, y) in self._poses[0].tables.maze.walls

    def deepCopy(self) -> "GameState":
        """Return a copy of this state."""
        twin = self.copy_as(GameState)
        twin._custom = copy.deepcopy(self._custom)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> "GameState":
        twin = memo[id(self)] = self.copy_as(GameState)
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    @property
    def data(self) -> "GameStateData":
        """The score, food, capsules, agentStates and layout, to read only."""
        return GameStateData(self)

    @property
    def customData(self) -> dict[Any, Any]:
        """A dict for your own use. Each successor gets a deep copy of it."""
        _observer.attach()
        if self._custom is None:
            self._custom = {}
        return self._custom

    @customData.setter
    def customData(self, value: dict[Any, Any]) -> None:
        _observer.attach()
        self._custom = value

    @staticmethod
    def getAndResetExplored() -> set["GameState"]:
        """Return the states that `generateSuccessor` has used or made since the last call."""
        _observer.attach()
        _observer.resets += 1
        explored, _observer.explored = _observer.explored, set()
        return explored or set()

    def _ghost(self, agentIndex: int) -> int:
        if not 0 < agentIndex < len(self._poses):
            raise IndexError(f"{agentIndex} is not a ghost: they are 1 to {len(self._poses) - 1}.")
        return agentIndex


class GameStateData:
    """What older files read through `state.data`."""

    def __init__(self, state: GameState) -> None:
        vars(self)["_state"] = state

    score = property(lambda self: self._state.getScore())
    food = property(lambda self: self._state.getFood())
    capsules = property(lambda self: self._state.getCapsules())
    layout = property(lambda self: Layout(self._state.copy_as(PacmanState).maze))
    agentStates = property(
        lambda self: [self._state.getPacmanState(), *self._state.getGhostStates()]
    )
    _win = property(lambda self: self._state.isWin())
    _lose = property(lambda self: self._state.isLose())

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(
            f"state.data.{name} cannot be set, because a state never changes. "
            "Keep the value in a variable of your own, or in state.customData."
        )


class _MoveObserver:
    """Copies `customData` and counts explored states, from the first time that either is used."""

    def __init__(self) -> None:
        self.explored: set[GameState] | None = None
        self.resets = 0

    def attach(self) -> None:
        if self.on_move not in move_observers:
            move_observers.append(self.on_move)

    def on_move(self, parent: PacmanState, child: GameState) -> None:
        if not isinstance(parent, GameState):
            return
        if parent._custom:
            child._custom = copy.deepcopy(parent._custom)
        if (explored := self.explored) is not None:
            if parent._counted_after != self.resets:  # most were counted as children
                explored.add(parent)
            explored.add(child)
            child._counted_after = self.resets


_observer = _MoveObserver()


def stop_counting_states() -> None:
    """Stop recording explored states, which would slow the next user's games."""
    _observer.explored = None
    if _observer.on_move in move_observers:
        move_observers.remove(_observer.on_move)
