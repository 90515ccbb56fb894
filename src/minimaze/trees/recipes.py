"""Making random trees for exercises.

A seed gives the same trees in every release, so do not change which random numbers are
drawn, or how a tree is judged.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import accumulate, combinations, pairwise
from math import inf, prod
from operator import mul
from typing import Any, Literal, cast

from minimaze.errors import LimitError, MinimazeError
from minimaze.search import CHANCE, MAX, MIN, Node, Player
from minimaze.search.algorithms import ORDERS, Algorithm, Order, Ties
from minimaze.trees.exercises import Exercise, Reorder, as_typed
from minimaze.trees.tree import Problem, Tree, Unknown, name_nodes, rival
from minimaze.trees.unknowns import cases

MAX_LEAVES, MAX_LEVELS, MAX_PLAYERS = 256, 8, 4
MAX_LEAVES_TRIED = 100_000  # the total for all attempts to make one tree
TENTHS = 10  # each probability is a multiple of 1/10

Numbers = tuple[int, ...]  # the random numbers that make one tree


@dataclass(frozen=True)
class Recipe:
    """What kind of tree to make. `shape` has the number of children at each level."""

    shape: tuple[int, ...] = (3, 3)
    low: int = 0
    high: int = 20
    root: Player = MAX
    algorithm: Algorithm | Literal["maxn"] = "alphabeta"
    orders: tuple[Order, ...] = ("ltr",)
    ties: Ties = "cut"
    min_cuts: int = 0
    deep_cut: bool = False
    orders_differ: bool = False
    tie_free: bool = False
    players: int = 1  # how many numbers each leaf has
    chance_levels: tuple[int, ...] = ()  # the root is level 1
    bounds: tuple[float, float] | None = None
    depth: int | None = None
    reorder: Reorder | None = None
    has_unknown: bool = False

    def __post_init__(self) -> None:
        if len(self.shape) > MAX_LEVELS or prod(self.shape) > MAX_LEAVES:
            limits = f"{MAX_LEVELS} levels and {MAX_LEAVES} leaves"
            raise LimitError(f"an exercise has at most {limits}. Give a smaller --shape.")
        if self.low > self.high:
            raise MinimazeError(f"the lowest value, {self.low}, is above the highest, {self.high}.")
        self._check_kind()
        self._check_chance()
        self._check_cuts()

    def _check_kind(self) -> None:
        asked = {
            "--algorithm maxn": self.algorithm == "maxn",
            "--chance": self.chance_levels,
            "--depth": self.depth,
            f"--order {self.reorder}": self.reorder,
            "--unknown": self.has_unknown,
        }
        kinds = [flag for flag in asked if asked[flag]]
        if len(kinds) > 1 and kinds != ["--chance", "--depth"]:
            raise MinimazeError(
                f"{kinds[0]} and {kinds[-1]} ask for different kinds of exercise. Give one."
            )
        if self.depth and self.depth >= len(self.shape):
            raise MinimazeError(
                f"--depth {self.depth} reaches the leaves. Give a lower one, or a deeper --shape."
            )
        if (self.reorder or self.has_unknown) and len(self.shape) < 2:
            raise MinimazeError(f"{kinds[0]} needs two levels or more, as in --shape 3x3.")
        if self.algorithm == "maxn" and self.root is MIN:
            raise MinimazeError("under maxn, player 1 moves first. Drop --root.")

    def _check_chance(self) -> None:
        for level in self.chance_levels:
            if level > len(self.shape) or self.shape[level - 1] > TENTHS:
                raise MinimazeError(
                    f"--chance needs a level from 1 to {len(self.shape)}, "
                    f"whose nodes have at most {TENTHS} children."
                )
        if self.bounds and not self.chance_levels:
            raise MinimazeError("there are no chance nodes to cut at. Add one, as in --chance 2.")
        if self.bounds and not self.bounds[0] <= self.low <= self.high <= self.bounds[1]:
            raise MinimazeError("--values must lie within --bounds. Widen them, or drop --values.")

    def _check_cuts(self) -> None:
        counts_cuts = self.min_cuts or self.deep_cut or self.orders_differ
        is_about_cuts = counts_cuts or self.bounds or self.reorder or self.has_unknown
        if self.algorithm != "alphabeta" and is_about_cuts:
            raise MinimazeError(f"{self.algorithm} makes no cuts. Use --algorithm alphabeta.")
        if (self.reorder or self.has_unknown) and (counts_cuts or self.tie_free):
            raise MinimazeError(
                "here the cuts depend on the answer. "
                "Drop --min-cuts, --deep-cut, --orders-differ and --tie-free."
            )
        searched = self.shape[: self.depth]
        if self.deep_cut and (len(searched) < 4 or self.chance_levels):
            raise MinimazeError(
                "a deep cut needs four levels or more, as in --shape 2x2x2x2, and no chance."
            )
        # The first branch is searched with no bound, so nothing on it is ever cut.
        most = sum(width - 1 for width in accumulate(searched[:-1], mul))
        if self.min_cuts > most:
            raise MinimazeError(
                f"no tree of this shape has {self.min_cuts} cuts: only {most} of its nodes can "
                "cut. Ask for fewer, or give a larger --shape."
            )

    def choices(self) -> list[range]:
        """Return the range of each of a tree's numbers, in the order in which `tree` takes them."""
        values = range(self.low, self.high + 1)

        def below(level: int) -> Iterator[range]:
            if level > len(self.shape):
                yield from [values] * self.players
                return
            if self.depth and level > 1:
                yield values
            if level in self.chance_levels:
                yield range(len(_splits(self.shape[level - 1])))
            for _ in range(self.shape[level - 1]):
                yield from below(level + 1)

        return [*below(1), *([range(prod(self.shape))] if self.has_unknown else [])]

    def tree(self, numbers: Numbers) -> Tree:
        drawn = iter(numbers)

        def grow(level: int, player: Player) -> Tree:
            node = Tree(player)
            if self.algorithm == "maxn":
                node.player, node.seat = MAX, (level - 1) % self.players
            if level > len(self.shape):
                payoffs = tuple(next(drawn) for _ in range(self.players))
                node.value = payoffs if self.algorithm == "maxn" else payoffs[0]
                return node
            width = self.shape[level - 1]
            if self.depth and level > 1:
                node.value, node.is_static = next(drawn), True
            if level not in self.chance_levels:
                node.children = [grow(level + 1, rival(player)) for _ in range(width)]
                return node
            node.player = CHANCE
            for tenths in _splits(width)[next(drawn)]:
                child = grow(level + 1, player)
                child.chance, child.move = Fraction(tenths, TENTHS), f"{tenths / TENTHS:g}"
                node.children.append(child)
            return node

        root = grow(1, self.root)
        if self.has_unknown:
            leaf = root.leaves()[next(drawn)]
            leaf.value, leaf.unknown = 0, Unknown("y", "y")
        return name_nodes(root)

    def exercises(self, numbers: Numbers) -> list[Exercise]:
        tree = self.tree(numbers)
        problems = [Problem(tree, self.algorithm, o, self.ties, self.bounds) for o in self.orders]
        return [Exercise(problem, self.depth, self.reorder) for problem in problems]

    def faults(self, numbers: Numbers) -> int:
        """Count the requirements that the tree does not meet."""
        exercises = self.exercises(numbers)
        faults = sum(map(self._faults_in_order, exercises))

        def pruned(order: Order, ties: Ties) -> list[int]:
            problem = Problem(exercises[0].worked.tree, "alphabeta", order, ties, self.bounds)
            return problem.work()[1]

        if self.orders_differ:
            faults += len(pruned("ltr", self.ties)) == len(pruned("rtl", self.ties))
        if self.tie_free and self.algorithm != "maxn":
            faults += sum(pruned(order, "cut") != pruned(order, "keep") for order in ORDERS)
        return faults

    def _faults_in_order(self, exercise: Exercise) -> int:
        problem = exercise.worked
        if self.has_unknown:  # the unknown must decide a cut
            return len({tuple(case.pruned) for case in cases(problem)}) == 1
        if self.reorder:  # the order as drawn must not be an answer
            return len(problem.work()[1]) == len(exercise.problem.work()[1])
        if not (self.min_cuts or self.deep_cut or self.bounds or self.algorithm == "maxn"):
            return 0
        result, pruned = problem.work(trace=True)
        assert result.trace
        cutters = [node.player for node in result.trace.walk() if node.pruned]
        faults = max(0, self.min_cuts - len(cutters))
        if self.deep_cut and not has_deep_cut(result.trace, self.ties):
            faults += 1
        if self.bounds:  # cutting through chance must make a difference
            faults += pruned == replace(problem, bounds=None).work()[1]
            faults += self.bounds != (-inf, inf) and CHANCE not in cutters
        return faults + sum(map(_has_tie, result.trace.walk()))


@cache
def _splits(width: int) -> list[list[int]]:
    """List every way to divide ten tenths between `width` branches."""
    cuts = combinations(range(1, TENTHS), width - 1)
    return [[high - low for low, high in pairwise((0, *each, TENTHS))] for each in cuts]


def _has_tie(node: Node) -> bool:
    """Say whether a maxn node has two best moves. Courses break such ties in different ways."""
    if node.mover is None or not node.children:
        return False
    payoffs = [cast(Any, child.value)[node.mover] for child in node.children]
    return payoffs.count(max(payoffs)) > 1


def has_deep_cut(trace: Node, ties: Ties) -> bool:
    """Say whether some cut needs an α or β from further up than the node's parent."""
    for parent in trace.walk():
        for seen, child in enumerate(parent.children):
            if child.pruned:
                if not seen:
                    return True
                gain = child.value - parent.updates[seen - 1].value
                if (gain if parent.player is MAX else -gain) > 0 or (not gain and ties == "keep"):
                    return True
    return False


def generate(recipe: Recipe, rng: random.Random, count: int, used: set[str]) -> list[Exercise]:
    """Make exercises on `count` trees whose texts are not in `used`, and add those texts to it.

    A longer run starts with the trees of a shorter one.
    """
    exercises = []
    for _ in range(count):
        exercises += recipe.exercises(_find_numbers(recipe, rng, used))
        used.add(as_typed(exercises[-1].problem.tree))
    return exercises


def _find_numbers(recipe: Recipe, rng: random.Random, used: set[str]) -> Numbers:
    """Find a tree's numbers by hill climbing: change one, and keep it if no fault is added."""
    choices = recipe.choices()

    def pick(among: range, share: float) -> int:
        return among[int(share * len(among))]  # only random() is the same in every Python

    def faults(numbers: Numbers) -> int:
        return recipe.faults(numbers) + (as_typed(recipe.tree(numbers)) in used)

    numbers = tuple(pick(among, rng.random()) for among in choices)
    fewest = faults(numbers)
    for _ in range(min(MAX_LEAVES_TRIED // prod(recipe.shape), 5_000)):
        if not fewest:
            break
        share = rng.random()
        place = pick(range(len(choices)), rng.random())
        changed = (*numbers[:place], pick(choices[place], share), *numbers[place + 1 :])
        if (now := faults(changed)) <= fewest:
            numbers, fewest = changed, now
    if fewest:
        raise MinimazeError(
            f"found {'no other' if used else 'no'} tree that meets all the constraints. "
            "Ask for less, or give a larger --shape or a wider range of --values."
        )
    return numbers


def fresh_tree(
    shape: tuple[int, ...], algorithm: Any, order: str = "ltr", ties: Ties = "cut"
) -> str:
    """Return a random tree to practise on, as text. Under alpha-beta it has a cut, if it can."""
    can_cut = algorithm == "alphabeta" and len(shape) > 1 and min(shape) > 1
    recipe = Recipe(
        shape,
        algorithm="minimax" if algorithm == "mcts" else algorithm,
        orders=("rtl" if order == "rtl" else "ltr",),
        ties=ties,
        min_cuts=1 if can_cut else 0,
        players=3 if algorithm == "maxn" else 1,
    )
    [exercise] = generate(recipe, random.Random(), 1, used=set())
    return as_typed(exercise.problem.tree)
