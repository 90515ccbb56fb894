"""Working out how the ghosts play from the moves that they have been seen to make."""

import numpy as np

from minimaze.pacman import PacmanState
from minimaze.pacman.directions import ACTIONS, VECTORS
from minimaze.solutions.kernels.ghost_rules import AIMLESS, CONTRARY, DIRECT, RULES, chances_by_rule
from minimaze.solutions.kernels.jit import Array
from minimaze.solutions.kernels.rules import set_up
from minimaze.solutions.kernels.value import Evaluator

KEENNESS = (0.2, 0.4, 0.6, 0.8, 0.97)  # never 1, so that one surprise does not rule a guess out
ALIKE = 0.9  # the chance that a ghost plays as the others do


def _guesses() -> tuple[Array, Array]:
    """Return the guesses at how a ghost plays, each a mix of rules, and their prior chances."""
    each = np.eye(RULES)
    guesses = [(AIMLESS, 1.0), *((rule, k) for rule in range(1, RULES) for k in KEENNESS)]
    shares = [keenness * each[rule] + (1 - keenness) * each[AIMLESS] for rule, keenness in guesses]
    prior = np.array([10 if guess in ((AIMLESS, 1), (DIRECT, 0.8)) else 1 for guess in guesses])
    return np.array(shares), prior / prior.sum()


GUESSES, PRIOR = _guesses()


class GhostModel:
    """Bayes' rule over a few guesses, for each ghost, hunting and scared."""

    def __init__(self, agents: int) -> None:
        self._likelihood = np.ones((agents, 2, len(GUESSES)))
        self._last: PacmanState | None = None

    def observe(self, state: PacmanState, evaluator: Evaluator) -> None:
        """Learn from the round that led to `state`. `evaluator` is only room to work in."""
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
    """Return how keenly the ghosts chase, and how keenly they flee, each from 0 to 1."""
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
