"""Our strongest player: compiled expectimax, against ghosts whose ways it learns as it plays."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from minimaze.pacman import PacmanState, clock
from minimaze.pacman.analysis import Analysis
from minimaze.pacman.directions import ACTIONS
from minimaze.solutions.evaluation import PATIENCE, Evaluation
from minimaze.solutions.ghost_model import GhostModel, keenness
from minimaze.solutions.kernels.jit import NODES, STOP, run_stoppably
from minimaze.solutions.kernels.planner import Planner, likeliest_line, new_planner, weigh_actions
from minimaze.solutions.kernels.rules import set_up
from minimaze.solutions.kernels.value import CHASE, FLEE, HURRY, Judge

IDLE_MOVES = 30  # that he may spend without a meal, luring ghosts, before he starts to hurry
MAX_EFFORT = 1e9


class Ultimate(Evaluation):
    """Thinks for about `nodes` successors a move or, if given, for `seconds`.

    As an evaluation, it values a state with what it knows of the game so far.
    """

    role = "ultimate"

    def __init__(self, nodes: int, seconds: float | None, weights: str | Path | None) -> None:
        super().__init__(weights)
        self.nodes, self.seconds = nodes, seconds
        self._last: PacmanState | None = None
        self._idle = 0

    def forget(self) -> None:
        """Start afresh, for a new game."""
        self._game = None

    def observe(self, state: PacmanState) -> None:
        """Take in a state in which Pacman is to move. They must come in the order played."""
        state = state.copy_as(PacmanState)
        judge = self._judge_of(state)
        if state == self._last:
            return
        fed = self._last is None or state.score > self._last.score
        self._idle, self._last = 0 if fed else self._idle + 1, state
        self._ghosts.observe(state, judge)
        self._planner.habits[:] = self._ghosts.habits()
        judge.mood[[CHASE, FLEE]] = keenness(self._planner.habits)
        alone = state.num_agents == 1
        judge.mood[HURRY] = 1 if alone else max(0, self._idle - IDLE_MOVES) / PATIENCE

    def think(self, state: PacmanState) -> Analysis:
        """Search ever deeper until the budget is spent."""
        self.observe(state)
        planner = self._planner
        set_up(planner.judge.board, state.copy_as(PacmanState))
        planner.salt[0] += 1
        planner.meter[:] = 0
        started = clock.now()
        if self.seconds is None:
            found = self._deepen(planner, self.nodes)
        else:
            found = run_stoppably(
                lambda: self._deepen(planner, np.inf), planner.meter, self.seconds
            )
        return replace(found, nodes=int(planner.meter[NODES]), seconds=clock.now() - started)

    def _deepen(self, planner: Planner, nodes: float) -> Analysis:
        values, line = np.zeros(len(ACTIONS)), np.zeros(len(planner.shares), np.int64)
        effort, found = 1.0, None
        # Each pass costs about as much as all before it, so none starts past half the budget.
        while found is None or (2 * planner.meter[NODES] < nodes and effort < MAX_EFFORT):
            weigh_actions(planner, effort, values)
            if found and planner.meter[STOP]:
                break
            line[0] = values.argmax()
            moves = likeliest_line(planner, line)
            found = Analysis(
                value=float(values.max()),
                line=tuple(ACTIONS[action] for action in line[:moves]),
                nodes=0,
                depth=-(-moves // len(planner.habits)),
                values={a: float(v) for a, v in zip(ACTIONS, values, strict=True) if v > -np.inf},
            )
            effort *= 3
        return found

    def _judge_of(self, state: PacmanState) -> Judge:
        if self._game != (state.maze.tables, state.num_agents):
            with clock.excused():
                self._planner = new_planner(state, self.network, 20 if self.seconds else 16)
            self._game = state.maze.tables, state.num_agents
            self._ghosts = GhostModel(state.num_agents)
            self._last, self._idle = None, 0
        set_up(self._planner.judge.board, state)
        return self._planner.judge
