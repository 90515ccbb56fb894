"""The states of a test's tree, as the student's code sees them. They log how they are used."""

from collections.abc import Callable
from enum import Enum, auto
from types import ModuleType
from typing import Any

from minimaze.diagnosis.state_trees import StateTree

METHODS = "getLegalActions, generateSuccessor, isWin, isLose, getNumAgents and getScore"


class NoEvaluationError(Exception):
    pass


class PacmanOnlyError(AttributeError):
    pass


class Use(Enum):
    """What the code asked of a state."""

    ACTIONS = auto()
    GENERATE = auto()  # it is logged with the new state
    SCORE = auto()
    EVALUATE = auto()  # by the evaluation function that the test supplies
    IS_OVER = auto()
    AGENT_COUNT = auto()


class Log:
    """The states that were generated, and those whose value was asked for."""

    def __init__(self, tree: StateTree) -> None:
        self.tree = tree
        self.generated = {tree.start}
        self.valued: set[str] = set()
        self._evaluated: set[str] = set()

    def add(self, use: Use, state: str, agent: object = None) -> None:
        if use is Use.GENERATE:
            self.generated.add(state)
        elif use in (Use.SCORE, Use.EVALUATE):
            self.valued.add(state)
            if use is Use.EVALUATE:
                self._evaluated.add(state)

    @property
    def only_scored(self) -> list[str]:
        """The leaves that were given to `getScore`, and never to the evaluation function."""
        states = self.valued - self._evaluated
        return sorted(s for s in states if self.generated.isdisjoint(self.tree.moves(s).values()))

    def as_json(self) -> dict[str, list[str]]:
        return {
            "generated": list(self.generated),
            "evaluated": list(self.valued),
            "only_scored": self.only_scored,
        }

    def __deepcopy__(self, memo: object) -> "Log":
        return self  # what is done to a copy of a state counts too


class MultiagentTreeState:
    """It has the course's name, so that an error reads as the handout's FAQ quotes it."""

    # ruff: noqa: N802, N803, N815

    def __init__(self, log: Log, state: str, ply: int = 0) -> None:
        self._log, self._ply = log, ply
        self._name = self.state = state

    def getLegalActions(self, agentIndex: int = 0) -> list[str]:
        self._log.add(Use.ACTIONS, self._name, agentIndex)
        return list(self._log.tree.moves(self._name))

    def generateSuccessor(self, agentIndex: int, action: str) -> "MultiagentTreeState":
        moves = self._log.tree.moves(self._name)
        if action not in moves:
            legal = ", ".join(moves) or "none, as the game is over"
            raise KeyError(f"{action!r} is not legal in state {self._name}. Legal: {legal}.")
        self._log.add(Use.GENERATE, moves[action], agentIndex)
        return MultiagentTreeState(self._log, moves[action], self._ply + 1)

    def getNextState(self, agentIndex: int, action: str) -> "MultiagentTreeState":
        return self.generateSuccessor(agentIndex, action)

    generateChild = getNextState

    def isWin(self) -> bool:
        self._log.add(Use.IS_OVER, self._name)
        return self._log.tree.is_win(self._name)

    def isLose(self) -> bool:
        self._log.add(Use.IS_OVER, self._name)
        return self._name in self._log.tree.losses

    def getNumAgents(self) -> int:
        self._log.add(Use.AGENT_COUNT, self._name)
        return self._log.tree.agents

    def getScore(self) -> float:
        return _look_up(self, Use.SCORE)

    def __getattr__(self, name: str) -> Any:
        from minimaze.course.state import GameState

        error = PacmanOnlyError if hasattr(GameState, name) else AttributeError
        raise error(  # with no full stop, as Python may add one and a suggestion
            f"'MultiagentTreeState' object has no attribute {name!r}. A tree has only {METHODS}"
        )


def supplied_evaluation(currentGameState: MultiagentTreeState) -> float:
    return _look_up(currentGameState, Use.EVALUATE)


def with_supplied_evaluation(
    module: ModuleType, build: Callable[[], Any], spell: Callable[[str], str] = str
) -> Any:
    """Build an agent that has the test's evaluation function. `spell` gives an edition's names."""
    # A constructor may keep the function under a name of its own, so it must find ours too.
    names = vars(module)
    own = {key: names[key] for key in [spell("scoreEvaluationFunction")] if key in names}
    names.update(dict.fromkeys(own, supplied_evaluation))
    try:
        agent = build()
    finally:
        names.update(own)
    setattr(agent, spell("evaluationFunction"), supplied_evaluation)
    names[supplied_evaluation.__name__] = supplied_evaluation  # for an agent that builds another
    return agent


def _look_up(state: MultiagentTreeState, use: Use) -> float:
    state._log.add(use, state._name)
    tree = state._log.tree
    try:
        return tree.score(state._name) if use is Use.SCORE else tree.value(state._name)
    except KeyError:
        raise NoEvaluationError(
            "getScore() called on non-terminal state or before maximum depth achieved "
            f"(state {state._name})."
        ) from None
