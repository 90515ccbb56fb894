"""Our evaluation function: the final score to expect from a state, with no look-ahead."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from minimaze.common.progress import notice
from minimaze.pacman import PacmanState, clock
from minimaze.pacman.explanation import Term
from minimaze.pacman.rules import STANDARD_RULES, Rules
from minimaze.pacman.state import DEATH_COST, DOT_POINTS, GHOST_POINTS, SCARED_TIME
from minimaze.solutions.kernels.features import FEATURES
from minimaze.solutions.kernels.rules import set_up
from minimaze.solutions.kernels.value import (
    HURRY,
    NETWORK_POINTS,
    PATIENCE,
    TERMS,
    Evaluator,
    new_evaluator,
    value,
)
from minimaze.solutions.network import load_network, slopes

LEAST_HURRY = 0.15  # with 0, a shallow search delays eating dots that it could eat now


class Evaluation:
    """Call it with a state. `weights` is a file from `minimaze train`; by default, ours."""

    role = "better"

    def __init__(self, weights: str | Path | None = None) -> None:
        self.network = load_network(self.role, Path(weights) if weights else None)
        self._game: tuple[object, int] | None = None

    def __call__(self, state: PacmanState) -> float:
        return value(self._evaluator_of(state.copy_as(PacmanState)), 0)

    def explain(self, state: PacmanState) -> list[Term]:
        """Return the parts that add up to a state's value.

        Near any one position the network is linear, so each feature has its own share there.
        """
        evaluator = self._evaluator_of(state.copy_as(PacmanState))
        value(evaluator, 0)
        parts = dict(zip(TERMS, map(float, evaluator.terms), strict=True))
        shares = []
        if parts["baseline"]:
            features = evaluator.units[: self.network.inputs]
            points = NETWORK_POINTS * slopes(self.network, features) * features
            shares = [
                Term(name, float(measured), float(share), FEATURES[name])
                for name, measured, share in zip(FEATURES, features, points, strict=False)
                if measured
            ]
            parts["baseline"] -= sum(share.points for share in shares)
        return [
            Term(name, part, part, TERMS[name]) for name, part in parts.items() if part
        ] + shares

    def _evaluator_of(self, state: PacmanState) -> Evaluator:
        if self._game != (state.maze.tables, state.num_agents):
            with clock.excused():
                self._evaluator = new_evaluator(state, 0, self.network)
            note_own_rules(state.maze.rules)
            self._game = state.maze.tables, state.num_agents
        set_up(self._evaluator.board, state)
        self._evaluator.conditions[HURRY] = hurry(state, len(self._evaluator.geometry.spots))
        return self._evaluator


@cache
def note_own_rules(rules: Rules) -> None:
    """Warn once if an edition's rules differ from those that the compiled code uses."""
    if not (rules := replace(rules, actions=STANDARD_RULES.actions)).are_compiled:
        notice(
            f"This edition has its own rules ({'; '.join(rules.differences())}). The game follows "
            "them, but minimaze's own agents plan by the standard ones, and may play worse."
        )


def hurry(state: PacmanState, cells: int) -> float:
    """Return how much Pacman should hurry. It grows in a long game, so that none stalls."""
    maze, (_, dots, _, score, ghosts_eaten, _) = state.maze, state.packed()
    if state.num_agents == 1:
        return 1
    # Each move costs a point, so the score tells how many have been made.
    earned = DOT_POINTS * (len(maze.dots) - dots.bit_count()) + GHOST_POINTS * ghosts_eaten
    moves = earned - DEATH_COST * state.is_loss() - score
    return LEAST_HURRY + max(0, moves - 2 * cells - SCARED_TIME * len(maze.capsules)) / PATIENCE
