"""Putting one small tree to an agent, and seeing from outside whether its search is right."""

import random
import sys
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from types import FrameType, ModuleType
from typing import Any, NamedTuple

from minimaze.diagnosis import treestate
from minimaze.diagnosis.search.recording import MAX_CALL_DEPTH, Endless, Recorder, Step
from minimaze.diagnosis.state_trees import StateTree

BASE_LINES, LINES_PER_STATE = 5_000, 300


class Aspect(IntEnum):
    """What can be wrong with a search, in the order in which to mend it."""

    CRASH = 0
    TURNS = 1
    DEPTH = 2
    CHAINS = 3
    ENDINGS = 4
    VALUES = 5
    CUTS = 6
    TIES = 7
    ORDER = 8
    STOP = 9
    AGAIN = 10
    TEST = 11
    EVALUATION = 12
    NOTHING = 13


class Right(NamedTuple):
    """What the right search comes to a state with, and what it passes up."""

    alpha: float
    beta: float
    value: float


@dataclass(eq=False)
class Probe:
    """A tree, the aspect that it is there to show, and its answers, which the grader sends."""

    aspect: Aspect
    tree: StateTree
    depth: int
    right: dict[str, Right]  # for the states that are generated, in that order
    best: list[str]
    ties: str
    _plies: dict[str, int] = field(default_factory=dict)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Probe":
        right = {state: Right(*map(float, row)) for state, row in data["right"].items()}
        aspect, tree = Aspect[data["aspect"]], StateTree(**data["tree"])
        return cls(aspect, tree, data["depth"], right, data["best"], data["ties"])

    @cached_property
    def leaves(self) -> list[str]:
        return [state for state in self.right if not self.searched(state)]

    @cached_property
    def _parents(self) -> dict[str, str]:
        return {c: parent for parent, moves in self.tree.branches.items() for c in moves.values()}

    def children(self, state: str) -> list[str]:
        return list(self.tree.moves(state).values())

    def searched(self, state: str) -> list[str]:
        return [child for child in self.children(state) if child in self.right]

    def parent(self, state: str) -> str:
        if state in self._parents or state == self.tree.start:
            return self._parents.get(state, "")
        leaf, _, below = state.partition("+")
        return leaf if below == "1" else f"{leaf}+{int(below) - 1}"

    def above(self, state: str) -> list[str]:
        """A state's ancestors, its parent first."""
        parent = self.parent(state) if state else ""
        return [parent, *self.above(parent)] if parent else []

    def ply(self, state: str) -> int:
        if state not in self._plies:
            self._plies[state] = len(self.above(state))
        return self._plies[state]

    def mover(self, state: str) -> int:
        return self.ply(state) % self.tree.agents


@dataclass
class Task:
    """What the question asks for. `names` has the edition's spelling of the course's names."""

    agent: str
    algorithm: str
    names: dict[str, str] = field(default_factory=dict)
    patience: int = 1  # how many times the usual number of lines a search may run
    sides_that_cut: set[bool] = field(default_factory=set)

    def spell(self, name: str) -> str:
        return self.names.get(name, name)


class Event(NamedTuple):
    """A call on a state: "actions", "generate" (which gave `state`), "score" or "evaluate"."""

    kind: str
    state: str
    agent: object
    step: Step | None


class Parted(BaseException):
    """The search has gone wrong, and nobody needs the rest of it."""


class Run(treestate.Log):
    """One search. `slip` is the first call that no right search makes, if there is one."""

    def __init__(self, probe: Probe, recorder: Recorder | None = None, patience: int = 1) -> None:
        super().__init__(probe.tree)
        self.probe, self.recorder = probe, recorder
        self.history: list[Event] = []
        self.evaluated: set[str] = set()
        self.slip: Event | None = None
        self.action: Any = None
        self.error: BaseException | None = None
        self._asked: dict[str, list[Event]] = {}
        self.began = 0  # the time of the search's first step
        self._open_calls = 0
        self._lines, self._most_lines = (
            0,
            patience * (BASE_LINES + LINES_PER_STATE * len(probe.right)),
        )

    def search(self, module: ModuleType, task: Task, paths: set[str | None]) -> "Run":
        """Only the lines of `paths` count towards the limit."""

        def count_lines(frame: FrameType, event: str, argument: object) -> Any:
            if event == "call" and frame.f_code.co_filename not in paths:
                return None
            self._lines += 1
            self._open_calls += (event == "call") - (event == "return")
            if self._lines > self._most_lines or self._open_calls > MAX_CALL_DEPTH:
                raise Endless
            return count_lines

        tracer = sys.gettrace()
        random.seed(0)
        if self.recorder:
            self.recorder.current = None  # no line of the student's makes the first call
        try:
            if not self.recorder:  # which has a limit of its own
                sys.settrace(count_lines)
            get_action = getattr(self._agent(module, task), task.spell("getAction"))
            if self.probe.aspect is Aspect.AGAIN:
                get_action(treestate.MultiagentTreeState(treestate.Log(self.tree), self.tree.start))
            self.began = len(self.recorder.steps) if self.recorder else 0
            self.action = get_action(treestate.MultiagentTreeState(self, self.tree.start))
        except Parted:
            pass
        except (Exception, SystemExit, Endless) as error:
            self.error = error
        finally:
            sys.settrace(tracer)
        return self

    def add(self, kind: str, state: str, agent: object = None) -> None:
        event = Event(kind, state, agent, self.recorder.current if self.recorder else None)
        self.history.append(event)
        super().add(kind, state)
        if kind == "actions":
            self._asked.setdefault(state, []).append(event)
        elif kind != "generate":
            self.evaluated.add(state)
        self.slip = self.slip or self._slip(event)
        if self.slip and not self.recorder:
            raise Parted

    @property
    def fault(self) -> Aspect:
        """The first thing that is wrong with this search."""
        probe = self.probe
        if probe.aspect is Aspect.EVALUATION:
            return Aspect.EVALUATION if self.own_evaluations else Aspect.NOTHING
        if probe.aspect is Aspect.STOP:
            return Aspect.STOP if len(set(self.tries_stop.values())) > 1 else Aspect.NOTHING
        if self.slip and probe.aspect is not Aspect.AGAIN:
            return Aspect.TURNS if self.names_wrong_agent else Aspect.DEPTH
        if self.error and probe.aspect is Aspect.CHAINS:
            return Aspect.CRASH
        if self.slip or self.error or self.generated != probe.right.keys():
            return probe.aspect
        if not self.evaluated.issuperset(probe.leaves):
            return probe.aspect
        valued = (e.state for e in self.history if e.kind in ("score", "evaluate"))
        if probe.aspect is Aspect.ORDER and list(dict.fromkeys(valued)) != probe.leaves:
            return probe.aspect
        is_best = isinstance(self.action, str) and self.action in probe.best
        return Aspect.NOTHING if is_best else max(probe.aspect, Aspect.VALUES)

    @property
    def work(self) -> int:
        return 1 + self._lines // 20

    @property
    def sides_that_cut(self) -> set[bool]:
        """Whether it was a ghost's state, for each state that was left part searched."""
        return {
            bool(self.probe.mover(state))
            for state, moves in self.tree.branches.items()
            if 0 < len(self.generated.intersection(moves.values())) < len(moves)
            and not (self.slip or self.error or "Stop" in moves)
        }

    @property
    def names_wrong_agent(self) -> bool:
        slip = self.slip
        if not slip or slip.kind != "generate":
            return bool(slip and slip.kind == "actions")
        return self.probe.ply(slip.state) <= self.probe.depth * self.tree.agents

    @property
    def own_evaluations(self) -> list[Event]:
        """Leaves that were valued by `getScore` alone."""
        leaves = set(self.only_scored).intersection(self.probe.leaves)
        return [event for event in self.history if event.kind == "score" and event.state in leaves]

    @property
    def tries_stop(self) -> dict[str, bool]:
        """For each state that offers `Stop` and was searched, whether that was tried."""
        return {
            state: moves["Stop"] in self.generated
            for state, moves in self.tree.branches.items()
            if "Stop" in moves and self.generated.intersection(moves.values())
        }

    def _slip(self, event: Event) -> Event | None:
        probe = self.probe
        plies = probe.depth * self.tree.agents
        if event.kind == "generate":
            ply = probe.ply(event.state)
            mover = (ply - 1) % self.tree.agents
            asked = self._asked.get(probe.parent(event.state), [])
            if ply <= plies and asked and all(each.agent != mover for each in asked):
                return asked[-1]
            return event if ply > plies or event.agent != mover else None
        goes_on = event.kind != "actions" and self.tree.moves(event.state)
        return event if goes_on and probe.ply(event.state) < plies else None

    def _agent(self, module: ModuleType, task: Task) -> Any:
        build = getattr(module, task.agent)
        if not self.tree.supplied:
            return build(depth=self.probe.depth)
        return treestate.with_supplied_evaluation(
            module, lambda: build(depth=self.probe.depth), task.spell
        )
