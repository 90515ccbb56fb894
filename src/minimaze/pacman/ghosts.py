"""How ghosts choose: a probability for each legal action, and the draw that picks one."""

from collections.abc import Mapping
from typing import Protocol

from minimaze.pacman.courses import Course
from minimaze.pacman.directions import VECTORS, manhattan
from minimaze.pacman.rules import STANDARD_RULES, Rules
from minimaze.pacman.state import PacmanState

Distribution = dict[str, float]


class Generator(Protocol):
    """What ghosts draw from: a `random.Random`, or the `random` module as in the courses."""

    def random(self) -> float: ...


def random_ghost(state: PacmanState, ghost: int) -> Distribution:
    legal = state.legal_actions(ghost)
    return {action: 1 / len(legal) for action in legal}


def directional_ghost(
    state: PacmanState, ghost: int, attack: float = 0.8, flee: float = 0.8
) -> Distribution:
    """Return each action's chance. The best actions share `attack`, or `flee` if scared.

    All legal actions share the remaining probability.
    """
    legal, best = state.legal_actions(ghost), best_actions(state, ghost)
    keenness = flee if state.ghosts[ghost - 1].scared_timer else attack
    return {
        action: (keenness / len(best) if action in best else 0) + (1 - keenness) / len(legal)
        for action in dict.fromkeys(best + legal)  # some editions draw in this order
    }


def deterministic_ghost(state: PacmanState, ghost: int) -> Distribution:
    return dict.fromkeys(best_actions(state, ghost)[:1], 1.0)


def best_actions(state: PacmanState, ghost: int) -> list[str]:
    """Return the actions that end nearest Pacman (Manhattan distance), or farthest if scared."""
    (x, y), _, timer = state.ghosts[ghost - 1]
    pacman = state.pacman.position
    speed = 0.5 if timer else 1
    distances = {
        action: manhattan((x + speed * VECTORS[action][0], y + speed * VECTORS[action][1]), pacman)
        for action in state.legal_actions(ghost)
    }
    best = (max if timer else min)(distances.values(), default=0)
    return [action for action, distance in distances.items() if distance == best]


def pick(
    distribution: Mapping[str, float], course: Course, draw: float, rules: Rules = STANDARD_RULES
) -> str:
    """Return the first action at which the probabilities, in the course's order, reach `draw`."""
    possible = [action for action, weight in distribution.items() if weight > 0]
    if len(possible) == 1:  # as in every corridor
        return possible[0]
    order = course.draw_order if rules.draw_order is None else rules.draw_order
    ordered = [action for action in order if action in possible]
    ordered += [action for action in possible if action not in ordered]  # as they were listed
    total = sum(distribution[action] for action in ordered)
    running = 0.0
    for action in ordered:
        running += distribution[action] / total
        if running >= draw:
            return action
    return ordered[-1]  # rounding left the sum just under 1
