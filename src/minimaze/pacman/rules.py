"""The rules that a course's edition of the game may change."""

from dataclasses import dataclass, replace

from minimaze.pacman.directions import ACTIONS

MAX_SCARED_TIME = 63  # a pose has six bits for it


@dataclass(frozen=True)
class Rules:
    """The defaults are the rules of the Wyoming and Berkeley courses.

    `draw_order` is the order in which a ghost adds up its probabilities. None means the course's
    order, and () means the order in which the ghost lists them.
    """

    actions: tuple[str, ...] = ACTIONS  # the order in which legal actions are listed
    pacman_may_stop: bool = True
    move_cost: float = 1
    dot_points: float = 10
    capsule_points: float = 0
    ghost_points: float = 200
    win_points: float = 500
    death_cost: float = 500
    scared_time: int = 40
    draw_order: tuple[str, ...] | None = None

    @property
    def are_compiled(self) -> bool:
        """Whether these are the standard rules, which are the only ones that the kernels know."""
        return replace(self, draw_order=None) == STANDARD_RULES

    def differences(self) -> list[str]:
        """Describe how these rules differ from the standard ones.

        >>> Rules(scared_time=20).differences()
        ['scared time 20']
        """
        changed = {k: v for k, v in vars(self).items() if v != getattr(STANDARD_RULES, k)}
        return [f"{key.replace('_', ' ')} {_in_words(value)}" for key, value in changed.items()]


def _in_words(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(value) or "as listed"
    return "never" if value is False else f"{value:g}"


STANDARD_RULES = Rules()
