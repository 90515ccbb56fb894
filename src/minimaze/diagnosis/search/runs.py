"""Running an agent on one small tree, and seeing from outside whether its search is right."""

import random
import sys
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import cached_property
from types import FrameType, ModuleType
from typing import Any, NamedTuple

from minimaze.course.names import edition_in_use
from minimaze.diagnosis import treestate
from minimaze.diagnosis.search.messages import Task
from minimaze.diagnosis.search.program import Program
from minimaze.diagnosis.search.recording import MAX_CALL_DEPTH, Endless, Recorder, Step
from minimaze.diagnosis.state_trees import StateTree
from minimaze.diagnosis.treestate import MultiagentTreeState, Use
from minimaze.search.algorithms import Ties

BASE_LINES, LINES_PER_STATE = 5_000, 300
VALUING = Use.SCORE, Use.EVALUATE


class Aspect(IntEnum):
    """What can be wrong with a search, in the order in which to fix it."""

    CRASH = auto()
    TURNS = auto()
    DEPTH = auto()
    CHAINS = auto()  # trees in which only the root has a choice
    ENDINGS = auto()
    VALUES = auto()
    CUTS = auto()
    TIES = auto()
    ORDER = auto()
    STOP = auto()
    AGAIN = auto()  # a second search by the same agent
    TEST = auto()  # the trees of failed tests, and trees with large values
    EVALUATION = auto()
    NOTHING = auto()


class Right(NamedTuple):
    """The right search at a state: its bounds, what it passes up, and the true value's range."""

    alpha: float
    beta: float
    value: float
    low: float
    high: float


@dataclass(eq=False)
class Probe:
    """A tree, the aspect that it tests, and the right answers."""

    aspect: Aspect
    tree: StateTree
    depth: int
    right: dict[str, Right]  # for the states that are generated, in that order
    best: list[str]
    ties: Ties

    @cached_property
    def leaves(self) -> list[str]:
        return [state for state in self.right if not self.searched(state)]

    @cached_property
    def _ancestors(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {self.tree.start: [], "": []}
        states = [self.tree.start]
        for state in states:
            for child in self.tree.branches.get(state, {}).values():
                found[child] = [state, *found[state]]
                states.append(child)
        return found

    def above(self, state: str) -> list[str]:
        """Return a state's ancestors, its parent first."""
        if state not in self._ancestors:
            leaf, _, below = state.partition("+")
            parent = leaf if below == "1" else f"{leaf}+{int(below) - 1}"
            self._ancestors[state] = [parent, *self.above(parent)]
        return self._ancestors[state]

    def parent(self, state: str) -> str:
        return next(iter(self.above(state)), "")

    def children(self, state: str) -> list[str]:
        return list(self.tree.moves(state).values())

    def searched(self, state: str) -> list[str]:
        """Return the children that the right search generates."""
        return [child for child in self.children(state) if child in self.right]

    def ply(self, state: str) -> int:
        return len(self.above(state))

    def mover(self, state: str) -> int:
        return self.ply(state) % self.tree.agents


class Event(NamedTuple):
    """One use of a state. It has its `step` only in a recorded run."""

    use: Use
    state: str
    agent: object
    step: Step | None


class Stopped(BaseException):
    """Raised to end a search once it has gone wrong."""


class Run(treestate.Log):
    """One search. `slip` is the first use of a state that no right search makes."""

    def __init__(self, probe: Probe, recorder: Recorder | None = None) -> None:
        super().__init__(probe.tree)
        self.probe, self.recorder = probe, recorder
        self.stops_at_slip = not recorder
        self.events: list[Event] = []
        self.slip: Event | None = None
        self.action: Any = None
        self.error: BaseException | None = None
        self.began = 0  # the time of the search's first step
        self.lines_run = 0
        self._asked: dict[str, list[Event]] = {}

    def search(self, module: ModuleType, task: Task, program: Program) -> "Run":
        """Run the agent, for a limited number of the student's own lines."""
        max_lines = task.patience * (BASE_LINES + LINES_PER_STATE * len(self.probe.right))
        paths, open_calls = program.paths, 0

        def count_lines(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal open_calls
            # Reading `f_code` would call the sandbox's audit hook, which is slow.
            if event == "call" and frame.f_globals.get("__file__") not in paths:
                return None
            self.lines_run += 1
            open_calls += (event == "call") - (event == "return")
            if self.lines_run > max_lines or open_calls > MAX_CALL_DEPTH:
                raise Endless
            return count_lines

        tracer = sys.gettrace()
        random.seed(0)
        try:
            if self.recorder:  # which has a limit of its own
                self.recorder.current = None
            else:
                sys.settrace(count_lines)
            get_action = getattr(self._agent(module, task), edition_in_use().spell("getAction"))
            if self.probe.aspect is Aspect.AGAIN:
                get_action(MultiagentTreeState(treestate.Log(self.tree), self.tree.start))
            self.began = len(self.recorder.steps) if self.recorder else 0
            self.action = get_action(MultiagentTreeState(self, self.tree.start))
        except Stopped:
            pass
        except (Exception, SystemExit, Endless) as error:
            self.error = error
        finally:
            sys.settrace(tracer)
        # Evaluating too soon raises, as in a test. It is a slip only if the code does not catch it.
        if isinstance(self.error, treestate.NoEvaluationError) and self.events:
            self.slip = self.slip or self.events[-1]
        return self

    def add(self, use: Use, state: str, agent: object = None) -> None:
        step = self.recorder.current if self.recorder else None
        if step:
            step.use = use
        elif use is Use.IS_OVER or use is Use.AGENT_COUNT:
            return
        super().add(use, state)
        event = Event(use, state, agent, step)
        self.events.append(event)
        if use is Use.ACTIONS:
            self._asked.setdefault(state, []).append(event)
        elif use is Use.GENERATE and not self.slip:
            self.slip = self._slip(event)
            if self.slip and self.stops_at_slip:
                raise Stopped

    @property
    def fault(self) -> Aspect:
        """The first thing that is wrong with this search."""
        probe = self.probe
        if probe.aspect is Aspect.EVALUATION:
            is_ignored = set(self.only_scored).intersection(probe.leaves)
            return Aspect.EVALUATION if is_ignored else Aspect.NOTHING
        if probe.aspect is Aspect.STOP:
            return Aspect.STOP if len(set(self.tries_stop.values())) > 1 else Aspect.NOTHING
        if self.slip and probe.aspect is not Aspect.AGAIN:
            return Aspect.TURNS if self.names_wrong_agent else Aspect.DEPTH
        if self.error and probe.aspect is Aspect.CHAINS:
            return Aspect.CRASH
        if self.slip or self.error or self.generated != probe.right.keys():
            return probe.aspect
        if not self.valued.issuperset(probe.leaves):
            return probe.aspect
        valued = (e.state for e in self.events if e.use in VALUING and e.state in probe.leaves)
        if probe.aspect is Aspect.ORDER and list(dict.fromkeys(valued)) != probe.leaves:
            return probe.aspect
        is_best = isinstance(self.action, str) and self.action in probe.best
        return Aspect.NOTHING if is_best else max(probe.aspect, Aspect.VALUES)

    @property
    def names_wrong_agent(self) -> bool:
        if self.slip and self.slip.use is Use.GENERATE:
            return self.probe.ply(self.slip.state) <= self.probe.depth * self.tree.agents
        return bool(self.slip and self.slip.use is Use.ACTIONS)

    @property
    def sides_that_cut(self) -> set[bool]:
        """For each state that was only partly searched, whether it is a ghost's."""
        return {
            bool(self.probe.mover(state))
            for state, moves in self.tree.branches.items()
            if 0 < len(self.generated.intersection(moves.values())) < len(moves)
            and not (self.slip or self.error or "Stop" in moves)
        }

    @property
    def tries_stop(self) -> dict[str, bool]:
        """For each state that offers `Stop` and was searched, whether that was tried."""
        return {
            state: moves["Stop"] in self.generated
            for state, moves in self.tree.branches.items()
            if "Stop" in moves and self.generated.intersection(moves.values())
        }

    def _slip(self, generation: Event) -> Event | None:
        ply = self.probe.ply(generation.state)
        if ply > self.probe.depth * self.tree.agents:
            return generation
        mover = (ply - 1) % self.tree.agents
        asked = self._asked.get(self.probe.parent(generation.state), [])
        if asked and all(each.agent != mover for each in asked):
            return asked[-1]
        return generation if generation.agent != mover else None

    def _agent(self, module: ModuleType, task: Task) -> Any:
        build = getattr(module, task.agent)
        if not self.tree.supplied:
            return build(depth=self.probe.depth)
        return treestate.with_supplied_evaluation(
            module, lambda: build(depth=self.probe.depth), edition_in_use().spell
        )


def moves_searched(probe: Probe, module: ModuleType, task: Task, program: Program) -> list[int]:
    """Return how many moves ahead the agent looks, after each root action that it tries."""
    scores = dict.fromkeys(probe.tree.branches, 0.0) | probe.tree.scores
    run = Run(replace(probe, tree=replace(probe.tree, scores=scores)))
    run.stops_at_slip = False
    paths = [[state, *probe.above(state)] for state in run.search(module, task, program).generated]
    children = [each for each in probe.children(probe.tree.start) if each in run.generated]
    if run.error and not children:
        return [0]
    return [max(len(path) - 1 for path in paths if child in path) for child in children]
