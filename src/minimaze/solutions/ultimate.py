"""Our strongest player: compiled expectimax, against ghosts whose ways it learns as it plays."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from minimaze.pacman import PacmanState, clock
from minimaze.pacman.analysis import Analysis
from minimaze.pacman.directions import ACTIONS
from minimaze.solutions.evaluation import PATIENCE, Evaluation, note_own_rules
from minimaze.solutions.ghost_model import GhostModel, keenness
from minimaze.solutions.kernels.jit import NODES, STOP, run_stoppably
from minimaze.solutions.kernels.planner import (
    Focus,
    Planner,
    likeliest_line,
    new_planner,
    weigh_actions,
)
from minimaze.solutions.kernels.rules import ROOT, STAY, set_up
from minimaze.solutions.kernels.value import CAUTION, CHASE, FLEE, HURRY, Evaluator, value

IDLE_MOVES = 30  # that he may spend without a meal, luring ghosts, before he starts to hurry
GROWTH = 3  # of the effort, from one pass to the next
MAX_EFFORT = 1e9
# In danger the budget grows by itself for each RISK_STEP of risk, up to MAX_BUDGETS in all,
# unless one move is already CLEAR_LEAD points ahead.
RISK_STEP, MAX_BUDGETS, CLEAR_LEAD = 0.002, 10, 200


class Style(NamedTuple):
    focus: Focus
    caution: float  # a further cost of dying, in points
    table_bits: int


# A user's network may have no output for the risk, and then there is nothing to be cautious with.
PLAIN = Style(Focus(0.02, 1), caution=0, table_bits=16)
CAUTIOUS = Style(Focus(0.05, 1.2), caution=3000, table_bits=18)


class Ultimate(Evaluation):
    """Thinks for about `nodes` successors a move, and more in danger, or for `seconds`.

    As an evaluation, it values a state with what it knows of the game so far.
    """

    role = "ultimate"

    def __init__(self, nodes: int, seconds: float | None, weights: str | Path | None) -> None:
        super().__init__(weights)
        self.nodes, self.seconds = nodes, seconds
        self._last: PacmanState | None = None
        self._idle = 0

    @property
    def style(self) -> Style:
        return CAUTIOUS if self.network.knows_risk else PLAIN

    def forget(self) -> None:
        """Start afresh, for a new game."""
        self._game = None

    def observe(self, state: PacmanState) -> None:
        """Take in a state in which Pacman is to move. They must come in the order played."""
        state = state.copy_as(PacmanState)
        evaluator = self._evaluator_of(state)
        if state == self._last:
            return
        fed = self._last is None or state.score > self._last.score
        self._idle, self._last = 0 if fed else self._idle + 1, state
        self._ghosts.observe(state, evaluator)
        self._planner.rule_shares[:] = self._ghosts.rule_shares()
        evaluator.conditions[[CHASE, FLEE]] = keenness(self._planner.rule_shares)
        alone = state.num_agents == 1
        evaluator.conditions[HURRY] = 1 if alone else max(0, self._idle - IDLE_MOVES) / PATIENCE

    def think(self, state: PacmanState) -> Analysis:
        """Search ever deeper until the budget is spent."""
        self.observe(state)
        planner = self._planner
        set_up(planner.evaluator.board, state.copy_as(PacmanState))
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
        may_stop = self._last is None or self._last.maze.rules.pacman_may_stop
        value(planner.evaluator, ROOT)
        budget = in_danger = nodes * min(1 + planner.evaluator.risk[0] / RISK_STEP, MAX_BUDGETS)
        # Each pass costs about as much as all before it, so none starts past half the budget.
        while found is None or (2 * planner.meter[NODES] < budget and effort < MAX_EFFORT):
            weigh_actions(planner, effort, values)
            if found and planner.meter[STOP]:
                break
            if not may_stop:
                values[STAY] = -np.inf
            line[0] = values.argmax()
            moves = likeliest_line(planner, line)
            found = Analysis(
                value=float(values.max()),
                line=tuple(ACTIONS[action] for action in line[:moves]),
                nodes=0,
                depth=-(-moves // len(planner.rule_shares)),
                values={a: float(v) for a, v in zip(ACTIONS, values, strict=True) if v > -np.inf},
            )
            second, best = np.sort(values)[-2:]
            budget = nodes if best - second > CLEAR_LEAD else in_danger
            effort *= GROWTH
        return found

    def _evaluator_of(self, state: PacmanState) -> Evaluator:
        if self._game != (state.maze.tables, state.num_agents):
            with clock.excused():
                bits = 20 if self.seconds else self.style.table_bits
                self._planner = new_planner(state, self.network, self.style.focus, bits)
            self._planner.evaluator.conditions[CAUTION] = self.style.caution
            note_own_rules(state.maze.rules)
            self._game = state.maze.tables, state.num_agents
            self._ghosts = GhostModel(state.num_agents)
            self._last, self._idle = None, 0
        set_up(self._planner.evaluator.board, state)
        return self._planner.evaluator
