"""Fresh trees that are worth setting, and the file that keeps them.

A seed gives the same trees in every release, so change neither what is drawn from the generator
nor how a tree is judged.
"""

import json
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import prod
from operator import mul
from typing import Any

from minimaze.common.stored import Format, FormatError, read_choice, read_field, reading
from minimaze.errors import LimitError, MinimazeError
from minimaze.games.parse import parse_tree
from minimaze.games.source import TooManyNodesError
from minimaze.games.tree import Problem, Tree, name_nodes, rival
from minimaze.search import MAX, MIN, Node, Player
from minimaze.search.algorithms import ALGORITHMS, ORDERS, TIES, Algorithm, Order, Ties

FORMAT = Format("exercises", 1, "Give the NAME-exercises.json that `minimaze exercise -o` wrote.")
MAX_LEAVES, MAX_LEVELS, MAX_EXERCISES = 256, 8, 200
MAX_NODES = 2_000  # in a stored tree, which may be an instructor's own
NAME = re.compile(r"[^\s,;:=<>≤≥#]+")  # of a node, as an answer can give it
PATIENCE = 100_000  # leaves judged for one tree before we give up


@dataclass(frozen=True)
class Recipe:
    """`shape` has the number of children at each level. A tree is set once in each of `orders`."""

    shape: tuple[int, ...] = (3, 3)
    low: int = 0
    high: int = 20
    root: Player = MAX
    algorithm: Algorithm = "alphabeta"
    orders: tuple[Order, ...] = ("ltr",)
    ties: Ties = "cut"
    min_cuts: int = 0
    deep_cut: bool = False
    orders_differ: bool = False
    tie_free: bool = False

    def __post_init__(self) -> None:
        if len(self.shape) > MAX_LEVELS or prod(self.shape) > MAX_LEAVES:
            limits = f"{MAX_LEVELS} levels and {MAX_LEAVES} leaves"
            raise LimitError(f"an exercise has at most {limits}. Give a smaller --shape.")
        if self.low > self.high:
            raise MinimazeError(f"the lowest value, {self.low}, is above the highest, {self.high}.")
        if self.algorithm != "alphabeta" and (self.min_cuts or self.deep_cut or self.orders_differ):
            raise MinimazeError(f"{self.algorithm} makes no cuts. Use --algorithm alphabeta.")
        if self.deep_cut and len(self.shape) < 4:
            raise MinimazeError("a deep cut needs four levels or more, as in --shape 2x2x2x2.")
        # The first branch is searched with no bound, so nothing on it is ever cut.
        most = sum(width - 1 for width in accumulate(self.shape[:-1], mul))
        if self.min_cuts > most:
            raise MinimazeError(
                f"no tree of this shape has {self.min_cuts} cuts: only {most} of its nodes can "
                "cut. Ask for fewer, or give a larger --shape."
            )

    def tree(self, leaves: Sequence[int]) -> Tree:
        values = iter(leaves)

        def grow(shape: tuple[int, ...], player: Player) -> Tree:
            if not shape:
                return Tree(player, value=next(values))
            return Tree(player, [grow(shape[1:], rival(player)) for _ in range(shape[0])])

        return name_nodes(grow(self.shape, self.root))

    def faults(self, tree: Tree) -> int:
        """How far the tree is from what was asked."""
        faults = 0
        for order in self.orders if self.min_cuts or self.deep_cut else ():
            trace = Problem(tree, "alphabeta", order, self.ties).work(trace=True)[0].trace
            assert trace
            faults += max(0, self.min_cuts - sum(bool(node.pruned) for node in trace.walk()))
            faults += self.deep_cut and not has_deep_cut(trace, self.ties)

        def pruned(order: Order, ties: Ties) -> list[int]:
            return Problem(tree, "alphabeta", order, ties).work()[1]

        if self.orders_differ:
            faults += len(pruned("ltr", self.ties)) == len(pruned("rtl", self.ties))
        if self.tie_free:
            faults += sum(pruned(order, "cut") != pruned(order, "keep") for order in ORDERS)
        return faults


def has_deep_cut(trace: Node, ties: Ties) -> bool:
    """Whether some node is cut by a bound from further up, where its parent's own would not do."""
    for parent in trace.walk():
        for seen, child in enumerate(parent.children):
            if child.pruned:
                if not seen:
                    return True
                gain = child.value - parent.updates[seen - 1].value
                if (gain if parent.player is MAX else -gain) > 0 or (not gain and ties == "keep"):
                    return True
    return False


def generate(recipe: Recipe, seed: int, count: int) -> list[Problem]:
    """`count` different trees. A longer run starts with the trees of a shorter one."""
    generator = random.Random(seed)

    def below(limit: int) -> int:
        return int(generator.random() * limit)  # only random() is the same in every Python

    found: list[list[int]] = []
    for _ in range(count):
        found.append(_find_leaves(recipe, below, found))
    return [
        Problem(recipe.tree(leaves), recipe.algorithm, order, recipe.ties)
        for leaves in found
        for order in recipe.orders
    ]


def _find_leaves(recipe: Recipe, below: Callable[[int], int], used: list[list[int]]) -> list[int]:
    """Start at random, and change a leaf at a time, keeping each change that does no harm."""
    size, span = prod(recipe.shape), recipe.high - recipe.low + 1

    def faults(leaves: list[int]) -> int:
        return recipe.faults(recipe.tree(leaves)) + (leaves in used)

    leaves = [recipe.low + below(span) for _ in range(size)]
    fewest = faults(leaves)
    for _ in range(min(PATIENCE // size, 5_000)):
        if not fewest:
            break
        changed = leaves.copy()
        changed[below(size)] = recipe.low + below(span)
        if (now := faults(changed)) <= fewest:
            leaves, fewest = changed, now
    if fewest:
        raise MinimazeError(
            f"found {'no other' if used else 'no'} tree that meets all the constraints. "
            "Ask for less, or give a larger --shape or a wider range of --values."
        )
    return leaves


def as_typed(tree: Tree) -> str:
    return f"[{', '.join(map(as_typed, tree.children))}]" if tree.children else str(tree.value)


def dump_exercises(problems: Sequence[Problem]) -> str:
    exercises = [
        {
            "tree": as_typed(each.tree),
            "root": each.tree.player.value,
            "algorithm": each.algorithm,
            "order": each.order,
            "ties": each.ties,
        }
        for each in problems
    ]
    return json.dumps(FORMAT.header | {"exercises": exercises}, indent=2) + "\n"


def load_exercises(text: str, name: str) -> list[Problem]:
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"{name} is not JSON: {error}. {FORMAT.mend}") from None
    with reading(name):
        FORMAT.check(stored)
        exercises = read_field(stored, "exercises", list)
        if not 1 <= len(exercises) <= (most := MAX_EXERCISES * len(ORDERS)):
            raise FormatError(f"it must hold from 1 to {most} exercises, not {len(exercises):,}.")
    return [_load(each, f"{name}, exercise {n}") for n, each in enumerate(exercises, start=1)]


def _load(stored: Any, name: str) -> Problem:
    with reading(name):
        root = read_choice(stored, "root", {"max": MAX, "min": MIN})
        try:
            tree = parse_tree(read_field(stored, "tree", str), root, name=name, max_nodes=MAX_NODES)
        except TooManyNodesError:
            raise FormatError(f"its tree is over the limit of {MAX_NODES:,} nodes.") from None
        _check_names(tree)
        return Problem(
            tree,
            read_choice(stored, "algorithm", {each: each for each in ALGORITHMS}),
            read_choice(stored, "order", {each: each for each in ORDERS}),
            read_choice(stored, "ties", {each: each for each in TIES}),
        )


def _check_names(tree: Tree) -> None:
    if not tree.children:
        raise FormatError("its tree is one leaf, which leaves nothing to answer.")
    seen = set()
    for node in tree.walk():
        if not NAME.fullmatch(node.name) or node.name.lower() in seen:
            raise FormatError(
                f"an answer could not name the node {node.name!r}. "
                "Give each node a name of its own, in one word."
            )
        seen.add(node.name.lower())
