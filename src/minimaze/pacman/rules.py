"""What a course's edition of the game may set differently."""

from dataclasses import dataclass

from minimaze.pacman.directions import ACTIONS


@dataclass(frozen=True)
class Rules:
    """The defaults are the rules of the Wyoming and Berkeley courses."""

    actions: tuple[str, ...] = ACTIONS  # the order in which legal actions are listed
    pacman_may_stop: bool = True
    move_cost: float = 1
    dot_points: float = 10
    capsule_points: float = 0
    ghost_points: float = 200
    win_points: float = 500
    death_cost: float = 500
    scared_time: int = 40


STANDARD_RULES = Rules()
