"""The small trees that are put to a failing agent, each with what the right search does on it."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from minimaze.diagnosis.state_trees import ROOT_ACTIONS, StateTree, random_shape, sketch
from minimaze.grading.cases import reference
from minimaze.search import Node
from minimaze.search.algorithms import Algorithm, Ties

# Agents, depth and shape. In the first few, a state's highest, lowest, first and last values all
# differ, so that a wrong value tells how it was picked.
DESIGNED: list[tuple[int, int, Any]] = [
    (2, 1, [[5], [8], [2], [4]]),
    (2, 1, [[-5], [-2], [-8], [-4]]),
    (2, 1, [[4, 9, 2, 6], [3]]),
    (2, 1, [[4, 9, 2, 6], [1]]),
    (2, 1, [[4, 9, 2, 7], [5.25]]),
    (2, 1, [[4, 9, 2, 7], [5.75]]),
    (2, 2, [[[[4], [9], [2], [6]]], [[[8]]]]),
    (2, 2, [[[[-4], [-2], [-9], [-6]]], [[[-1]]]]),
    (3, 1, [[[4], [9], [2], [6]], [[3]]]),
    (3, 1, [[[4, 9, 2, 6]], [[3]]]),
    (2, 1, [[5], [3, 9]]),
    (2, 1, [[5], [7, 8]]),
    (2, 1, [[5], [1], [3, 9]]),
    (2, 1, [[3], [7], [5, 9]]),
    (2, 2, [[[[4]], [[7], [9]]], [[[8]]]]),
    (2, 2, [[[[4]], [[8]], [[6], [9]]], [[[7]]]]),
    (2, 2, [[[[6], [3, 9]]], [[[7]]]]),
    (2, 2, [[[[6], [1], [3, 9]]], [[[7]]]]),
    (2, 2, [[[[6]]], [[[2, 9], [8]]]]),
    (3, 1, [[[5]], [[3, 9]]]),
    (3, 1, [[[5]], [[3], [9]]]),
    (3, 2, [[[[[[4]]]], [[[[7]], [[9]]]]], [[[[[8]]]]]]),
    (3, 2, [[[[[[4]]], [[[7]], [[9]]]]], [[[[[8]]]]]]),
    (2, 2, [[[[6]]], [[[1], [3, 9]]]]),
    (3, 2, [[[[[[4]]]], [[[[8]]], [[[6]], [[9]]]]], [[[[[7]]]]]]),
    (2, 1, [[5], [5, 1]]),
    (3, 1, [[[5]], [[5, 1]]]),
    (2, 2, [[[[4]], [[4], [9]]], [[[8]]]]),
    (2, 1, [[6], [6]]),
    (2, 1, [[5], [5, 1], [2]]),
]
# Agents, depth, how many actions a state may have, and how many such trees.
DRAWN = [
    (2, 1, (2, 3), 4),
    (3, 1, (1, 2), 6),
    (2, 2, (1, 2, 2), 10),
    (4, 1, (1, 2), 4),
    (3, 2, (1, 1, 2), 6),
    (2, 3, (1, 1, 2), 4),
    (2, 2, (2, 3), 2),
    (3, 2, (1, 2, 2), 2),
]
ENDED = 19  # how many designed trees are also given with the game over at each leaf


@dataclass(frozen=True)
class SolvedProbe:
    """`aspect` names what it is there to show: one of `watching.runs.Aspect`."""

    aspect: str
    tree: StateTree
    depth: int
    trace: Node
    best: list[str]
    ties: Ties

    def as_json(self, first_only: bool = False) -> dict[str, Any]:
        """With `first_only`, only the first of equal actions passes."""
        return {
            "aspect": self.aspect,
            "tree": vars(self.tree),
            "depth": self.depth,
            "ties": self.ties,
            "right": {str(n.state): (n.alpha, n.beta, n.value) for n in self.trace.walk()},
            "best": self.best[:1] if first_only else self.best,
        }


def probe(
    aspect: str, tree: StateTree, depth: int, algorithm: Algorithm, ties: Ties
) -> SolvedProbe:
    """With no `aspect`, it is whichever the right search of the tree has to do with."""
    trace = reference.search_tree(tree, depth, algorithm, ties)
    best = reference.best_actions(tree, depth, algorithm)
    if not aspect:
        aspect = "CUTS" if any(node.pruned for node in trace.walk()) else "VALUES"
        has_ties = len({abs(score) for score in tree.scores.values()}) < len(tree.scores)
        aspect = "TIES" if has_ties or len(best) > 1 else aspect
    return SolvedProbe(aspect, tree, depth, trace, best, ties)


@cache
def all_probes(algorithm: Algorithm, ties: Ties) -> list[SolvedProbe]:
    probes = []
    for aspect, agents, depth, shape in _shapes():
        tree = sketch(agents, shape)
        # A search that stops too soon must find a value there, or it would only crash.
        tree.scores.update({name: 100.0 + number for number, name in enumerate(tree.branches)})
        if aspect == "EVALUATION":
            tree = replace(tree, supplied=tree.scores)
        probes.append(probe(aspect, tree, depth, algorithm, ties))
    return probes


def _shapes() -> Iterator[tuple[str, int, int, Any]]:
    for agents, depth in (2, 1), (3, 1), (2, 2), (3, 2), (2, 3), (4, 2), (3, 3), (2, 4):
        moves = agents * depth - 1
        yield "CHAINS", agents, depth, [_chain(moves, 3), _chain(moves, 7)]
    for agents in 2, 3:
        for moves in range(agents + 2):
            yield "ENDINGS", agents, 2, [_chain(moves, "win 3"), _chain(2 * agents - 1, 7)]
            yield "ENDINGS", agents, 2, [_chain(moves, "lose 7"), _chain(2 * agents - 1, 3)]
    for agents, depth, shape in DESIGNED:
        yield "", agents, depth, shape
    # These show a second mistake in a search whose count of depth is wrong.
    for agents, depth, shape in DESIGNED[:ENDED] + DESIGNED[-5:-2]:
        yield "", agents, depth + 3, _ended(shape)
    dice = random.Random(1)
    for agents, depth, widths, count in DRAWN:
        for number in range(count):
            shape = random_shape(dice, agents * depth, widths, range(-3, 4))
            sizes = dice.sample(range(1, 99), 98)
            yield "", agents, depth, _renumbered(shape, dice, sizes) if number % 3 else shape
    # Every choice improves on the one before, so a right search makes no cut.
    ghost = dict(zip(ROOT_ACTIONS, (8, 7, 6, 5), strict=True))
    yield "ORDER", 2, 1, {"West": {"West": 1}, "East": ghost}
    pacman = {action: {"West": value} for value, action in enumerate(ROOT_ACTIONS, start=2)}
    yield "ORDER", 2, 2, {"West": {"West": {"West": {"West": 1}}}, "East": {"West": pacman}}
    rising = [{"West": [n + 1], "Stop": [n + 2], "East": [n + 3]} for n in (0, 10, 20)]
    yield "STOP", 2, 2, {"West": [rising[0]], "Stop": [rising[1]], "East": [rising[2]]}
    for score in -900, 900:  # as low and as high as a game's, for a search that starts from -100
        yield "TEST", 2, 2, [[[[score + 4], [score + 2]]], [[[score + 3], [score + 6]]]]
        yield "TEST", 2, 2, [[[[score + 7], [score + 2]]], [[[score + 3], [score + 6]]]]
    yield "AGAIN", 2, 1, [[3, 2], [9, 5, 7]]
    yield "AGAIN", 2, 2, [[[[4]], [[1], [2]]], [[[3], [5, 8]]]]
    yield "EVALUATION", 2, 2, [_chain(3, 3), "win 4", ["lose 5"]]
    yield "EVALUATION", 3, 1, [_chain(2, 3), "lose 4", ["win 5"]]


def _chain(moves: int, leaf: Any) -> Any:
    return [_chain(moves - 1, leaf)] if moves else leaf


def _ended(shape: Any) -> Any:
    return [_ended(part) for part in shape] if isinstance(shape, list) else f"win {shape}"


def _renumbered(shape: Any, dice: random.Random, sizes: list[int]) -> Any:
    """With no two values of the same size, so that each can be followed even if it is negated."""
    if isinstance(shape, list):
        return [_renumbered(part, dice, sizes) for part in shape]
    return sizes.pop() * dice.choice((-1, 1))
