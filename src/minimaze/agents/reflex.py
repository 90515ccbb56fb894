"""Players that look no further than their own next step."""

import random
from collections.abc import Callable
from typing import Any

from minimaze.pacman import PacmanState
from minimaze.pacman.directions import LEFT, NORTH, REVERSE, RIGHT, STOP, manhattan
from minimaze.pacman.state import DEATH_COST

Evaluate = Callable[[Any], float]


def left_turn(state: PacmanState) -> str:
    """Left if he can; else straight on, right, or back."""
    heading = NORTH if state.pacman.heading == STOP else state.pacman.heading
    wishes = LEFT[heading], heading, RIGHT[heading], REVERSE[heading], STOP
    return next(action for action in wishes if action in state.legal_actions())


def greedy(state: PacmanState, evaluate: Evaluate, dice: random.Random) -> str:
    """One of the steps whose successor evaluates best. He stops only if he must."""
    steps = [action for action in state.legal_actions() if action != STOP] or [STOP]
    values = [evaluate(state.successor(0, action)) for action in steps]
    return dice.choice([a for a, value in zip(steps, values, strict=True) if value == max(values)])


def step_value(state: PacmanState) -> float:
    """The score, less a little for the walk to the nearest dot, and much for a ghost in reach."""
    if state.is_over():
        return state.score
    x, y = pacman = state.pacman.position
    dots = set(state.dots)
    walk = next((steps for cell, steps in state.maze.walk((int(x), int(y))) if cell in dots), 0)
    in_reach = any(g.scared_timer < 2 and manhattan(g.position, pacman) < 2 for g in state.ghosts)
    return state.score - walk / (1 + walk) - DEATH_COST / 2 * in_reach
