"""Correct searches for a course's own engine. A test that they fail is broken."""

from dataclasses import dataclass, replace
from typing import Any

from minimaze.grading.cases.casefiles import SEARCH_AGENTS
from minimaze.search import CHANCE, MAX, MIN, Player, search
from minimaze.search.algorithms import Algorithm, Ties


def student_file(names: dict[str, str], ties: Ties) -> bytes:
    """Return a student's file whose three searches are right. `names` are the edition's."""
    lines = ["from functools import partial", f"from {__name__} import RightAgent"]
    for algorithm, agent in SEARCH_AGENTS.items():
        lines.append(f"{agent} = partial(RightAgent, {algorithm!r}, {ties!r}, {names!r})")
    return "\n".join(lines).encode()


class RightAgent:
    index = 0

    def __init__(
        self, algorithm: Algorithm, ties: Ties, names: dict[str, str], depth: int | str = 2
    ) -> None:
        self.algorithm, self.ties, self.names, self.depth = algorithm, ties, names, int(depth)
        setattr(self, names.get("getAction", "getAction"), self._choose)

    def _choose(self, state: Any) -> Any:
        ghosts = CHANCE if self.algorithm == "expectimax" else MIN
        root = _Turn(state, 0, ghosts, self.names)
        moves = self.depth * root.ask("getNumAgents")
        return search(root, self.algorithm, depth=moves, ties=self.ties).action


@dataclass(frozen=True, eq=False)
class _Turn:
    """A state of the course's engine and the agent to move, in the form that `search` takes."""

    state: Any
    agent: int
    ghosts: Player
    names: dict[str, str]

    def ask(self, method: str, *arguments: object) -> Any:
        return getattr(self.state, self.names.get(method, method))(*arguments)

    def to_move(self) -> Player:
        return self.ghosts if self.agent else MAX

    def actions(self) -> list[str]:
        return list(self.ask("getLegalActions", self.agent))

    def result(self, action: str) -> "_Turn":
        after = self.ask("generateSuccessor", self.agent, action)
        return replace(self, state=after, agent=(self.agent + 1) % self.ask("getNumAgents"))

    def is_terminal(self) -> bool:
        return bool(self.ask("isWin") or self.ask("isLose"))

    def utility(self) -> float:
        return float(self.ask("getScore"))
