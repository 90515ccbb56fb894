"""The game trees that tests and probes give to a student's search."""

import random
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from minimaze.search import MAX, MIN, Player

TAIL = 30  # moves that an open-ended tree goes on for, below its leaves
# They are not in alphabetical order, so we can see if the code sorts them.
# The root has names of its own, so we can see if an action comes from further down.
ROOT_ACTIONS = ("West", "East", "North", "South")
INNER_ACTIONS = ("Left", "Right", "Down", "Up")


@dataclass(frozen=True)
class StateTree:
    """`scores` is what `getScore` gives, and `supplied` what the agent's evaluation function does.

    With no `supplied`, the agent keeps its own function. In an `open_ended` tree, an unfinished
    leaf `c1` leads on to `c1+1`, `c1+2` and so on, so that a search that goes too deep can do so.
    """

    agents: int
    start: str
    branches: dict[str, dict[str, str]]
    wins: list[str]
    losses: list[str]
    scores: dict[str, float]
    supplied: dict[str, float] = field(default_factory=dict)
    open_ended: bool = False

    def moves(self, name: str) -> dict[str, str]:
        if name in self.branches or not self.open_ended or self.is_over(name):
            return self.branches.get(name, {})
        leaf, _, below = name.partition("+")
        return {"On": f"{leaf}+{int(below or 0) + 1}"}

    def is_win(self, name: str) -> bool:
        return name in self.wins or (self.open_ended and name.endswith(f"+{TAIL}"))

    def is_over(self, name: str) -> bool:
        return self.is_win(name) or name in self.losses

    def score(self, name: str) -> float:
        """Return a state's score, or raise KeyError if it has none."""
        return self.scores[name.partition("+")[0] if self.open_ended else name]

    def value(self, name: str) -> float:
        return self.supplied[name.partition("+")[0]] if self.supplied else self.score(name)


@dataclass(frozen=True)
class Position:
    """A state of a tree, as our own search takes it."""

    tree: StateTree
    name: str
    ply: int = 0

    def to_move(self) -> Player:
        return MIN if self.ply % self.tree.agents else MAX

    def actions(self) -> list[str]:
        return list(self.tree.moves(self.name))

    def result(self, action: str) -> "Position":
        return Position(self.tree, self.tree.moves(self.name)[action], self.ply + 1)

    def is_terminal(self) -> bool:
        return self.tree.is_over(self.name) or not self.tree.moves(self.name)

    def utility(self) -> float:
        return self.tree.value(self.name)

    def __str__(self) -> str:
        return self.name


def sketch(agents: int, shape: Any) -> StateTree:
    """Build an open-ended tree from nested lists. Leaves: 4, "win 5" or "lose -3".

    States are named by level, then from the left: a, b1, b2, c1. A dict names its own actions.
    """
    tree = StateTree(agents, "a", {}, [], [], {}, open_ended=True)
    count: Counter[int] = Counter()

    def add(part: Any, ply: int) -> str:
        count[ply] += 1
        name = f"{chr(ord('a') + ply)}{count[ply] if ply else ''}"
        if isinstance(part, list):
            part = dict(zip(INNER_ACTIONS if ply else ROOT_ACTIONS, part, strict=False))
        if isinstance(part, dict):
            tree.branches[name] = {action: add(child, ply + 1) for action, child in part.items()}
            return name
        if isinstance(part, str):
            outcome, part = part.split()
            (tree.wins if outcome == "win" else tree.losses).append(name)
        tree.scores[name] = float(part)
        return name

    add(shape, 0)
    return tree


def random_shape(
    rng: random.Random, plies: int, widths: tuple[int, ...], values: range, endings: float = 0
) -> list[Any]:
    """Return a shape for `sketch`. `endings` is the share of states in which the game is over."""

    def grow(left: int) -> Any:
        if rng.random() < endings:
            return f"{rng.choice(['win', 'lose'])} {rng.choice(values)}"
        return [grow(left - 1) for _ in range(rng.choice(widths))] if left else rng.choice(values)

    return [grow(plies - 1) for _ in range(max(2, rng.choice(widths)))]
