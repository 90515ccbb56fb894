"""A game that is nothing but its tree, and the working of it that homework asks for."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import count, product
from math import inf
from string import ascii_uppercase
from typing import cast

from minimaze.errors import MinimazeError
from minimaze.search import CHANCE, MAX, MIN, Player, Result, search
from minimaze.search.algorithms import Algorithm, Order, Ties
from minimaze.search.trace import preorder


@dataclass(eq=False, slots=True)
class Tree:
    """A node, with all below it. An action is a child's index, counted from 0."""

    player: Player = MAX
    children: list["Tree"] = field(default_factory=list, repr=False)
    value: float = 0
    name: str = ""
    move: str = ""  # what the branch from its parent is called
    chance: Fraction | None = None  # how likely that branch is

    def to_move(self) -> Player:
        return self.player

    def actions(self) -> range:
        return range(len(self.children))

    def result(self, action: int) -> "Tree":
        return self.children[action]

    def is_terminal(self) -> bool:
        return not self.children

    def utility(self) -> float:
        return self.value

    def probability(self, action: int) -> float:
        chance = self.children[action].chance
        return cast(float, Fraction(1, len(self.children)) if chance is None else chance)

    def move_name(self, action: int) -> str:
        return self.children[action].move

    def walk(self) -> Iterator["Tree"]:
        """Every node, as typed."""
        return preorder(self)

    def __str__(self) -> str:
        return self.name


def rival(player: Player) -> Player:
    return MIN if player is MAX else MAX


def name_nodes(root: Tree) -> Tree:
    """Letter the nameless inner nodes level by level. The leaves below B are B1, B2 and so on."""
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


@dataclass
class Problem:
    """A tree and the rules to work it by."""

    tree: Tree
    algorithm: Algorithm = "alphabeta"
    order: Order = "ltr"
    ties: Ties = "cut"

    @cached_property
    def leaves(self) -> list[Tree]:
        return [node for node in self.tree.walk() if not node.children]

    @cached_property
    def has_chance(self) -> bool:
        return any(node.player is CHANCE for node in self.tree.walk())

    @property
    def min_is_random(self) -> bool:
        """A tree that marks its own chance nodes means its MIN nodes as MIN."""
        return self.algorithm == "expectimax" and not self.has_chance

    def work(self, trace: bool = False) -> tuple[Result, list[int]]:
        """The result, and the leaves never examined, counted from 0 as typed."""
        averages = self.has_chance or self.min_is_random
        if averages and any(abs(leaf.value) == inf for leaf in self.leaves):
            raise MinimazeError("an infinite leaf cannot be averaged. Give it a large number.")
        examined = set()

        def evaluate(leaf: Tree) -> float:
            examined.add(leaf)
            # Rounding must not decide whether two averages tie.
            return cast(float, Fraction(str(leaf.value))) if averages else leaf.value

        algorithm = self.algorithm
        if algorithm == "expectimax" and not self.min_is_random:
            algorithm = "minimax"
        result = search(
            self.tree, algorithm, evaluate=evaluate, order=self.order, ties=self.ties, trace=trace
        )
        return result, [index for index, leaf in enumerate(self.leaves) if leaf not in examined]

    def rules(self) -> str:
        """The rules in words."""
        words = [self.algorithm.replace("alphabeta", "alpha-beta")]
        words.append("left to right" if self.order == "ltr" else "right to left")
        if self.algorithm == "alphabeta":
            words.append("cut at α ≥ β" if self.ties == "cut" else "cut only at α > β")
        return ", ".join(words)
