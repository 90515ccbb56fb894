"""Players that look no further than their own next step."""

import random
from collections.abc import Callable
from typing import Any

from minimaze.pacman import PacmanState
from minimaze.pacman.directions import LEFT, NORTH, REVERSE, RIGHT, STOP

Evaluate = Callable[[Any], float]


def left_turn(state: PacmanState) -> str:
    """Return a left turn if it is legal. Otherwise go straight on, right, or back."""
    heading = NORTH if state.pacman.heading == STOP else state.pacman.heading
    wishes = LEFT[heading], heading, RIGHT[heading], REVERSE[heading], STOP
    return next(action for action in wishes if action in state.legal_actions())


def greedy(state: PacmanState, evaluate: Evaluate, rng: random.Random) -> str:
    """Return a step whose successor has the best value. Pacman stops only if he must."""
    steps = [action for action in state.legal_actions() if action != STOP] or [STOP]
    values = [evaluate(state.successor(0, action)) for action in steps]
    return rng.choice([a for a, value in zip(steps, values, strict=True) if value == max(values)])
