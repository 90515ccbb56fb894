"""A tree's states as the student's code meets them. They keep a log of what it does."""

from typing import Any

from minimaze.grading.cases.trees import Tree

MAX_EVENTS = 20_000
METHODS = "getLegalActions, generateSuccessor, isWin, isLose, getNumAgents and getScore"


class NoEvaluationError(Exception):
    pass


class PacmanOnlyError(AttributeError):
    pass


class Log:
    """Each distinct call, in the order first made: its kind, its state and the agent named."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.events: dict[tuple[str, str, int | None], None] = {}
        self.generated = {tree.start}

    def add(self, kind: str, state: str, agent: object = None) -> None:
        if len(self.events) < MAX_EVENTS:
            self.events[kind, state, agent if isinstance(agent, int) else None] = None

    def __deepcopy__(self, memo: object) -> "Log":
        return self  # what is done to a copy of a state counts too


class MultiagentTreeState:
    """It has the course's name, so that an error reads as the handout's FAQ quotes it."""

    # ruff: noqa: N802, N803, N815

    def __init__(self, log: Log, state: str) -> None:
        self._log = log
        self._name = self.state = state

    def getLegalActions(self, agentIndex: int = 0) -> list[str]:
        self._log.add("actions", self._name, agentIndex)
        return list(self._log.tree.moves(self._name))

    def generateSuccessor(self, agentIndex: int, action: str) -> "MultiagentTreeState":
        moves = self._log.tree.moves(self._name)
        if action not in moves:
            legal = ", ".join(moves) or "none, as the game is over"
            raise KeyError(f"{action!r} is not legal in state {self._name}. Legal: {legal}.")
        self._log.add("generate", moves[action], agentIndex)
        self._log.generated.add(moves[action])
        return MultiagentTreeState(self._log, moves[action])

    def getNextState(self, agentIndex: int, action: str) -> "MultiagentTreeState":
        return self.generateSuccessor(agentIndex, action)

    generateChild = getNextState

    def isWin(self) -> bool:
        return self._log.tree.is_win(self._name)

    def isLose(self) -> bool:
        return self._name in self._log.tree.losses

    def getNumAgents(self) -> int:
        return self._log.tree.agents

    def getScore(self) -> float:
        return _look_up(self, "score")

    def __getattr__(self, name: str) -> Any:
        from minimaze.course.state import GameState

        error = PacmanOnlyError if hasattr(GameState, name) else AttributeError
        raise error(
            f"'MultiagentTreeState' object has no attribute {name!r}. A tree has only {METHODS}."
        )


def supplied_evaluation(currentGameState: MultiagentTreeState) -> float:
    return _look_up(currentGameState, "evaluate")


def _look_up(state: MultiagentTreeState, kind: str) -> float:
    state._log.add(kind, state._name)
    tree = state._log.tree
    try:
        return tree.score(state._name) if kind == "score" else tree.value(state._name)
    except KeyError:
        raise NoEvaluationError(
            "getScore() called on non-terminal state or before maximum depth achieved "
            f"(state {state._name})."
        ) from None
