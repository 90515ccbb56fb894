"""Fresh trees that are worth setting, and the file that keeps them.

A seed gives the same trees in every release, so change neither what is drawn from the generator
nor how a tree is judged.
"""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import prod
from operator import mul
from typing import Any

from minimaze.errors import LimitError, MinimazeError
from minimaze.games.parse import parse_tree
from minimaze.games.tree import Problem, Tree, from_lists
from minimaze.search import MAX, Node, Player
from minimaze.search.algorithms import ALGORITHMS, ORDERS, TIES, Algorithm, Order, Ties

FORMAT, VERSION = "minimaze-exercises", 1
MAX_LEAVES, MAX_LEVELS, MAX_EXERCISES = 256, 8, 200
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
        level: list[Any] = list(leaves)
        for width in reversed(self.shape):
            level = [level[start : start + width] for start in range(0, len(level), width)]
        return from_lists(level[0], self.root)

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
    stored = {"format": FORMAT, "version": VERSION, "exercises": exercises}
    return json.dumps(stored, indent=2) + "\n"


def load_exercises(text: str, name: str) -> list[Problem]:
    mend = "Give the NAME-exercises.json that `minimaze exercise -o` wrote."
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise MinimazeError(f"{name} is not JSON: {error}. {mend}") from None
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise MinimazeError(f"{name} is not a file of exercises. {mend}")
    if (version := stored.get("version")) != VERSION:
        message = f"{name} has version {version!r}, not the number {VERSION}."
        raise MinimazeError(f"{message} Upgrade minimaze if a newer one wrote it.")
    exercises = stored.get("exercises")
    if not isinstance(exercises, list) or not exercises:
        raise MinimazeError(f"{name} has no list of 'exercises'. {mend}")
    return [_load(each, f"{name}, exercise {n}") for n, each in enumerate(exercises, start=1)]


def _load(stored: Any, name: str) -> Problem:
    if not isinstance(stored, dict) or not isinstance(stored.get("tree"), str):
        raise MinimazeError(f"{name}: 'tree' must be a typed tree, in quotes.")
    choices = {"root": ("max", "min"), "algorithm": ALGORITHMS, "order": ORDERS, "ties": TIES}
    for key, allowed in choices.items():
        stored[key] = str(stored.get(key)).strip().lower()
        if stored[key] not in allowed:
            raise MinimazeError(f"{name}: {key!r} must be one of {', '.join(allowed)}.")
    tree = parse_tree(stored["tree"], Player(stored["root"]), name=name)
    return Problem(tree, stored["algorithm"], stored["order"], stored["ties"])
