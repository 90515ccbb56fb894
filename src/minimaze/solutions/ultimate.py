"""UltimateAgent's player: compiled expectimax, with a model of the ghosts learned during play."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from minimaze.pacman import PacmanState, clock
from minimaze.pacman.directions import ACTIONS, VECTORS
from minimaze.pacman.turns import Analysis
from minimaze.solutions.evaluation import Evaluation, note_own_rules
from minimaze.solutions.kernels.ghost_rules import AIMLESS, CONTRARY, DIRECT, RULES, chances_by_rule
from minimaze.solutions.kernels.jit import NODES, STOP, Array, run_stoppably
from minimaze.solutions.kernels.planner import (
    Focus,
    Planner,
    likeliest_line,
    new_planner,
    weigh_actions,
)
from minimaze.solutions.kernels.rules import ROOT, STAY, set_up
from minimaze.solutions.kernels.value import (
    CAUTION,
    CHASE,
    FLEE,
    HURRY,
    Evaluator,
    idle_hurry,
    value,
)

KEENNESS = (0.2, 0.4, 0.6, 0.8, 0.97)  # never 1, so that one surprise does not rule a guess out
ALIKE = 0.9  # the chance that a ghost plays as the others do
GROWTH = 3  # of the effort, from one pass to the next
MAX_EFFORT = 1e9
# Each RISK_STEP of risk adds one more budget of nodes, up to MAX_BUDGETS in all,
# unless one move is already CLEAR_LEAD points ahead.
RISK_STEP, MAX_BUDGETS, CLEAR_LEAD = 0.002, 10, 200


def _guesses() -> tuple[Array, Array]:
    """Return the guesses at how a ghost plays, each a mix of rules, and their prior chances."""
    each = np.eye(RULES)
    guesses = [(AIMLESS, 1.0), *((rule, k) for rule in range(1, RULES) for k in KEENNESS)]
    shares = [keenness * each[rule] + (1 - keenness) * each[AIMLESS] for rule, keenness in guesses]
    prior = np.array([10 if guess in ((AIMLESS, 1), (DIRECT, 0.8)) else 1 for guess in guesses])
    return np.array(shares), prior / prior.sum()


GUESSES, PRIOR = _guesses()


class GhostModel:
    """Estimates how each ghost plays, when hunting and when scared, by Bayes' rule."""

    def __init__(self, agents: int) -> None:
        self._likelihood = np.ones((agents, 2, len(GUESSES)))
        self._last: PacmanState | None = None

    def observe(self, state: PacmanState, evaluator: Evaluator) -> None:
        """Learn from the round that led to `state`. `evaluator` is only working space."""
        before, self._last = self._last, state
        if before is None or (step := _pacmans_step(before, state)) is None:
            return
        before = before.successor(0, step)
        set_up(evaluator.board, before)
        chances = np.zeros((RULES, len(ACTIONS)))
        for ghost, (was, now) in enumerate(zip(before.ghosts, state.ghosts, strict=True), 1):
            legal = before.legal_actions(ghost)
            if len(legal) > 1 and now.heading in legal:  # one that was eaten has no heading
                chances_by_rule(evaluator.board, evaluator.geometry, ghost, chances)
                likelihood = self._likelihood[ghost, int(was.scared_timer > 0)]
                likelihood *= (GUESSES * chances[:, ACTIONS.index(now.heading)]).sum(axis=1)
                # The floor lets the model follow a ghost that changes its ways.
                likelihood[:] = np.maximum(likelihood / likelihood.max(), 1e-4)

    def rule_shares(self) -> Array:
        """Return each rule's expected share of moves, indexed by ghost, scared and rule."""
        evidence = np.log(self._likelihood)
        others = evidence.sum(axis=(0, 1)) - evidence
        pooled = _normalized(PRIOR * np.exp(others - others.max(axis=2, keepdims=True)))
        belief = _normalized((ALIKE * pooled + (1 - ALIKE) * PRIOR) * self._likelihood)
        # Rounding hides the last bits, which differ between machines, and drops idle rules.
        shares = (belief @ GUESSES * 50).round()
        shares[..., AIMLESS] = np.maximum(shares[..., AIMLESS], 1)
        return _normalized(shares)


def keenness(rule_shares: Array) -> Array:
    """Return how often the ghosts chase, and how often they flee, each from 0 to 1."""
    purposeful = 1 - rule_shares[1:, :, AIMLESS] - rule_shares[1:, :, CONTRARY]
    mean: Array = purposeful.sum(axis=0) / max(1, len(purposeful))
    return mean


def _normalized(weights: Array) -> Array:
    shares: Array = weights / weights.sum(axis=-1, keepdims=True)
    return shares


def _pacmans_step(before: PacmanState, after: PacmanState) -> str | None:
    (x, y), (to_x, to_y) = before.pacman.position, after.pacman.position
    steps = [a for a in before.legal_actions() if VECTORS[a] == (to_x - x, to_y - y)]
    return steps[0] if steps else None


class Style(NamedTuple):
    focus: Focus
    caution: float  # a further cost of dying, in points
    table_bits: int


# PLAIN is for a user's network that has no output for the risk.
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
        """Reset the player for a new game."""
        self._game = None

    def observe(self, state: PacmanState) -> None:
        """Learn from a state in which Pacman is to move. States must come in the order played."""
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
        evaluator.conditions[HURRY] = 1 if alone else idle_hurry(self._idle)

    def think(self, state: PacmanState) -> Analysis:
        """Search deeper and deeper, until the nodes or the seconds are used up."""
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
