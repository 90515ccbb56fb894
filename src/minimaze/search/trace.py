"""The record of a search, which pictures, answer keys and diagnoses all read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from math import inf
from operator import itemgetter
from typing import Any, NamedTuple, Protocol, TypeVar

from minimaze.common.forwarding import picture
from minimaze.search.state import CHANCE, MAX, Player, State


class _Parent(Protocol):
    @property
    def children(self) -> Sequence[Any]: ...


Branching = TypeVar("Branching", bound=_Parent)


def preorder(root: Branching) -> Iterator[Branching]:
    """Yield each node of a tree before its children, from left to right."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        if node.children:
            stack.extend(reversed(node.children))


class Bound(Enum):
    """How a node's true value compares with the value that the search gave it."""

    EXACT = "="
    AT_MOST = "≤"
    AT_LEAST = "≥"


class Update(NamedTuple):
    """A node's value, alpha and beta just after a child has passed its value up."""

    value: float
    alpha: float
    beta: float


@dataclass(eq=False, slots=True)
class Node:
    """A state that the search examined, reached by `action` with the window `alpha`, `beta`.

    `children` are in the order searched, and `updates` has an entry for each. `pruned` holds
    the actions never tried. `player` is how the search treated the state: under expectimax a
    minimizer is CHANCE. The true value lies between `low` and `high`.
    """

    state: State
    action: Any = None
    player: Player = MAX
    alpha: float = -inf
    beta: float = inf
    value: float = 0
    low: float = -inf
    high: float = inf
    children: list["Node"] = field(default_factory=list, repr=False)
    updates: list[Update] = field(default_factory=list, repr=False)
    pruned: tuple[Any, ...] = ()
    chances: Sequence[float] = field(default=(), repr=False)  # of a CHANCE node's actions
    mover: int | None = None  # under maxn, the player whose payoff decides
    bounds: tuple[float, float] | None = None  # of every leaf, where chance may be cut

    @property
    def bound(self) -> Bound:
        if self.low == self.high:
            return Bound.EXACT
        return Bound.AT_MOST if self.high == self.value else Bound.AT_LEAST

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all below it, in the order of the search."""
        return preorder(self)

    def receive(self, value: Any, narrows: bool) -> None:
        """Record that the last child passed `value` up. Only alpha-beta `narrows` its window."""
        before = self.updates[-1] if self.updates else None
        alpha, beta = self.alpha, self.beta
        if self.player is CHANCE:
            value = (before.value if before else 0) + self.chances[len(self.updates)] * value
        elif self.mover is not None:
            payoffs: list[Any] = [before.value, value] if before else [value]
            value = max(payoffs, key=itemgetter(self.mover))
        elif self.player is MAX:
            value = max(before.value, value) if before else value
            alpha = max(alpha, value) if narrows else alpha
        else:
            value = min(before.value, value) if before else value
            beta = min(beta, value) if narrows else beta
        self.updates.append(Update(value, alpha, beta))

    def close(self, value: float, pruned: tuple[Any, ...] = ()) -> None:
        """Record the value passed up, and compute `low` and `high` from the children."""
        self.value, self.pruned = value, pruned
        lowest, highest = self.bounds or (-inf, inf)
        if not self.children or self.mover is not None:
            self.low = self.high = value
        elif self.player is CHANCE:
            self.low, self.high = self.span(len(self.children)) if self.bounds else (value, value)
        elif self.player is MAX:
            self.low = max(child.low for child in self.children)
            self.high = highest if pruned else max(child.high for child in self.children)
        else:
            self.low = lowest if pruned else min(child.low for child in self.children)
            self.high = min(child.high for child in self.children)

    def span(self, seen: int) -> tuple[float, float]:
        """Return the lowest and highest value of a CHANCE node, given its first `seen` children."""
        lowest, highest = self.bounds or (-inf, inf)
        known = list(zip(self.chances, self.children[:seen], strict=False))
        unseen = sum(self.chances[seen:])
        return (
            sum(weighted(chance, child.low) for chance, child in known) + weighted(unseen, lowest),
            sum(weighted(chance, child.high) for chance, child in known)
            + weighted(unseen, highest),
        )


def weighted(chance: float, value: float) -> float:
    """Return `chance * value`, which is 0 for a chance of 0 even if the value is infinite."""
    return chance * value if chance else 0


@dataclass(frozen=True)
class Result:
    """The root's exact value, the line of play expected, and the successors generated."""

    value: float
    line: tuple[Any, ...]
    nodes: int
    trace: Node | None = field(default=None, compare=False, repr=False)

    @property
    def action(self) -> Any:
        """The first of the best actions, or None where there was no move to make."""
        return self.line[0] if self.line else None

    def _repr_svg_(self) -> str | None:
        """Draw a search that was made with `trace=True`, for a notebook."""
        return picture("trees", "top_of_tree", self.trace) if self.trace else None
