"""A game that is given as its tree, and searching it by a homework's rules."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import count, product
from math import inf
from string import ascii_uppercase
from typing import Any, Literal, NamedTuple, cast

from minimaze.errors import MinimazeError
from minimaze.search import CHANCE, MAX, MIN, Player, Result, alphabeta, maxn, search
from minimaze.search.algorithms import Algorithm, Order, Ties
from minimaze.search.trace import preorder


class Unknown(NamedTuple):
    """A leaf that is worth `times * letter + plus`."""

    written: str
    letter: str
    times: Fraction = Fraction(1)
    plus: Fraction = Fraction(0)


@dataclass(eq=False, slots=True)
class Tree:
    """A node and its subtree. An action is a child's index, counted from 0."""

    player: Player = MAX
    children: list["Tree"] = field(default_factory=list, repr=False)
    value: Any = 0  # a number, or a tuple of payoffs
    name: str = ""
    move: str = ""  # what the branch from its parent is called
    chance: Fraction | None = None  # how likely that branch is
    is_static: bool = False  # an inner node whose `value` was given, for a search that stops here
    unknown: Unknown | None = None
    seat: int | None = None  # under maxn, the player who moves, counted from 0
    origin: "Tree | None" = field(default=None, repr=False)  # the typed node, if this is a copy

    def to_move(self) -> Player:
        return self.player

    def actions(self) -> range:
        return range(len(self.children))

    def result(self, action: int) -> "Tree":
        return self.children[action]

    def is_terminal(self) -> bool:
        return not self.children

    def utility(self) -> float:
        if self.unknown:
            raise MinimazeError(
                f"the leaf {self.name} is the unknown {self.unknown.written}. "
                "Give it a number, or work the tree with `minimaze tree`."
            )
        return cast(float, self.value)

    def mover(self) -> int:
        return self.seat if self.seat is not None else 0 if self.player is MAX else 1

    def probability(self, action: int) -> float:
        chance = self.children[action].chance
        return cast(float, Fraction(1, len(self.children)) if chance is None else chance)

    def move_name(self, action: int) -> str:
        return self.children[action].move

    def walk(self) -> Iterator["Tree"]:
        """Yield every node, in the order typed."""
        return preorder(self)

    def leaves(self) -> list["Tree"]:
        return [node for node in self.walk() if not node.children]

    def copy(self, children: list["Tree"]) -> "Tree":
        """Return a copy of this node with other children."""
        return replace(self, children=children, origin=self.origin or self)

    def __str__(self) -> str:
        return self.name


def rival(player: Player) -> Player:
    return MIN if player is MAX else MAX


def name_nodes(root: Tree) -> Tree:
    """Give letters to inner nodes with no name. The leaves below B are B1, B2 and so on."""
    taken = {word for node in root.walk() for word in (node.name, node.move)}
    spellings = ("".join(s) for size in count(1) for s in product(ascii_uppercase, repeat=size))
    letters = (name for name in spellings if name not in taken)
    queue = [root]
    for node in queue:
        node.name = node.name or next(letters)
        stem = node.name if node.name[-1].isalpha() else f"{node.name}."
        for place, child in enumerate(node.children, start=1):
            if child.children:
                queue.append(child)
            elif not child.name:
                child.name = f"{stem}{place}"
    return root


def to_depth(tree: Tree, depth: int) -> Tree:
    """Return the top of a tree. The nodes at `depth` become leaves, worth their static values."""
    if depth <= 0 and tree.children and not tree.is_static:
        raise MinimazeError(
            f"the search stops at {tree.name}, which has no static value. "
            f"Give it one, as in the outline line '{tree.name} = 5', or search deeper."
        )
    return tree.copy([to_depth(child, depth - 1) for child in tree.children] if depth > 0 else [])


def exact(value: Any) -> Any:
    """Return a number as a fraction, so that rounding cannot decide whether two averages tie."""
    if isinstance(value, tuple):
        return tuple(map(exact, value))
    return Fraction(str(value)) if isinstance(value, float) and abs(value) != inf else value


@dataclass
class Problem:
    """A tree and the rules to work it by.

    With `bounds` on the leaves, which may be infinite, alpha-beta cuts at and below chance nodes.
    `unknowns` has a value for each letter of the unknown leaves.
    """

    tree: Tree
    algorithm: Algorithm | Literal["maxn"] = "alphabeta"
    order: Order = "ltr"
    ties: Ties = "cut"
    bounds: tuple[float, float] | None = None
    unknowns: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def leaves(self) -> list[Tree]:
        return self.tree.leaves()

    @cached_property
    def has_chance(self) -> bool:
        return any(node.player is CHANCE and node.children for node in self.tree.walk())

    @property
    def min_is_random(self) -> bool:
        """Whether MIN moves at random: under expectimax, if the tree has no chance nodes."""
        return self.algorithm == "expectimax" and not self.has_chance

    def worth(self, leaf: Tree) -> Any:
        if leaf.unknown and leaf.unknown.letter in self.unknowns:
            return leaf.unknown.times * self.unknowns[leaf.unknown.letter] + leaf.unknown.plus
        value = leaf.utility()
        return exact(value) if self._needs_fractions else value

    @cached_property
    def _needs_fractions(self) -> bool:
        has_fractions = any(type(leaf.value) is Fraction for leaf in self.leaves)
        return bool(self.has_averages or self.bounds or self.unknowns or has_fractions)

    @property
    def has_averages(self) -> bool:
        return self.has_chance or self.min_is_random

    def work(self, trace: bool = False) -> tuple[Result, list[int]]:
        """Search the tree. Return the result, and the indexes of the leaves never examined."""
        self.check()
        examined = set()

        def evaluate(leaf: Tree) -> Any:
            examined.add(leaf)
            return self.worth(leaf)

        options: dict[str, Any] = {"evaluate": evaluate, "order": self.order, "trace": trace}
        if self.algorithm == "maxn":
            result = maxn(self.tree, **options)
        elif self.algorithm == "alphabeta":
            result = alphabeta(self.tree, ties=self.ties, bounds=exact(self.bounds), **options)
        else:
            result = search(self.tree, "expectimax" if self.min_is_random else "minimax", **options)
        return result, [index for index, leaf in enumerate(self.leaves) if leaf not in examined]

    def check(self) -> None:
        """Refuse infinite leaves in an average, and leaves outside the bounds."""
        for leaf in self.leaves if self.has_averages or self.bounds else ():
            payoffs = leaf.value if isinstance(leaf.value, tuple) else (leaf.value,)
            if self.has_averages and (inf in payoffs or -inf in payoffs):
                raise MinimazeError("an infinite leaf cannot be averaged. Give it a large number.")
            if self.bounds and not leaf.unknown:
                low, high = exact(self.bounds)
                if not low <= exact(leaf.value) <= high:
                    raise MinimazeError(
                        f"the leaf {leaf.name} is worth {leaf.value}, which is outside the bounds "
                        f"{self.bounds[0]} to {self.bounds[1]}. Widen them."
                    )

    def rules(self) -> str:
        """Describe the rules in words."""
        words = [self.algorithm.replace("alphabeta", "alpha-beta")]
        words.append("left to right" if self.order == "ltr" else "right to left")
        if self.algorithm == "alphabeta":
            words.append("cut at α ≥ β" if self.ties == "cut" else "cut only at α > β")
        if self.bounds == (-inf, inf):
            words.append("cuts through chance")
        elif self.bounds:
            words.append(f"leaves from {self.bounds[0]} to {self.bounds[1]}")
        return ", ".join(words)
