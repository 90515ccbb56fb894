"""The small trees that a failing agent is asked to search, each with the right answers."""

import random
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from minimaze.diagnosis.search.runs import Aspect, Probe, Right
from minimaze.diagnosis.state_trees import ROOT_ACTIONS, Position, StateTree, random_shape, sketch
from minimaze.search import Node, search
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


def right_search(tree: StateTree, depth: int, algorithm: Algorithm, ties: Ties) -> Node:
    """Return the trace of the right search. Raise KeyError if the tree lacks a value for it."""
    root = Position(tree, tree.start)
    trace = search(root, algorithm, depth=depth * tree.agents, trace=True, ties=ties).trace
    assert trace
    return trace


def make_probe(
    aspect: Aspect | None, tree: StateTree, depth: int, algorithm: Algorithm, ties: Ties
) -> Probe:
    """Solve a tree. With no `aspect`, it tests ties, cuts or values, whichever it has."""
    trace = right_search(tree, depth, algorithm, ties)
    exact = right_search(tree, depth, "minimax", ties) if algorithm == "alphabeta" else trace
    best = [child.action for child in exact.children if child.value == exact.value]
    if aspect is None:
        aspect = Aspect.CUTS if any(node.pruned for node in trace.walk()) else Aspect.VALUES
        if len(best) > 1 or len(set(map(abs, tree.scores.values()))) < len(tree.scores):
            aspect = Aspect.TIES
    right = {str(n.state): Right(n.alpha, n.beta, n.value, n.low, n.high) for n in trace.walk()}
    return Probe(aspect, tree, depth, right, best, ties)


@cache
def all_probes(algorithm: Algorithm, ties: Ties, only: tuple[Aspect, ...] = ()) -> list[Probe]:
    """Return the solved trees for a search: all of them, or those of `only` some aspects."""
    probes = []
    for aspect, agents, depth, shape in _shapes():
        if only and aspect not in only:
            continue
        tree = sketch(agents, shape)
        if aspect is Aspect.EVALUATION:
            tree = replace(tree, supplied=tree.scores)
        if aspect is not Aspect.ORDER or algorithm == "alphabeta":
            probes.append(make_probe(aspect, tree, depth, algorithm, ties))
    return probes


def _shapes() -> Iterator[tuple[Aspect | None, int, int, Any]]:
    """Yield each probe's aspect, number of agents, depth and shape."""
    for agents, depth in (2, 1), (3, 1), (2, 2), (3, 2), (2, 3), (4, 2), (3, 3), (2, 4):
        moves = agents * depth - 1
        yield Aspect.CHAINS, agents, depth, [_chain(moves, 3), _chain(moves, 7)]
    for agents in 2, 3:
        for moves in range(agents + 2):
            yield Aspect.ENDINGS, agents, 2, [_chain(moves, "win 3"), _chain(2 * agents - 1, 7)]
            yield Aspect.ENDINGS, agents, 2, [_chain(moves, "lose 7"), _chain(2 * agents - 1, 3)]
        yield Aspect.ENDINGS, agents, 2, ["win 7", _chain(2 * agents - 1, 3)]
        yield Aspect.ENDINGS, agents, 2, ["lose 3", _chain(2 * agents - 1, 7)]
    for agents, depth, shape in DESIGNED:
        yield None, agents, depth, shape
    # These show a second mistake in a search whose count of depth is wrong.
    for agents, depth, shape in DESIGNED[:ENDED] + DESIGNED[-5:-2]:
        yield None, agents, depth + 3, _ended(shape)
    rng = random.Random(1)
    for agents, depth, widths, count in DRAWN:
        for number in range(count):
            shape = random_shape(rng, agents * depth, widths, range(-3, 4))
            sizes = rng.sample(range(1, 99), 98)
            yield None, agents, depth, _renumbered(shape, rng, sizes) if number % 3 else shape
    # Every choice improves on the one before, so a right search makes no cut.
    ghost = dict(zip(ROOT_ACTIONS, (8, 7, 6, 5), strict=True))
    yield Aspect.ORDER, 2, 1, {"West": {"West": 1}, "East": ghost}
    pacman = {action: {"West": value} for value, action in enumerate(ROOT_ACTIONS, start=2)}
    yield Aspect.ORDER, 2, 2, {"West": {"West": {"West": {"West": 1}}}, "East": {"West": pacman}}
    rising = [{"West": [n + 1], "Stop": [n + 2], "East": [n + 3]} for n in (0, 10, 20)]
    yield Aspect.STOP, 2, 2, {"West": [rising[0]], "Stop": [rising[1]], "East": [rising[2]]}
    for score in -900, 900:  # as low and as high as a game's, for a search that starts from -100
        yield Aspect.TEST, 2, 2, [[[[score + 4], [score + 2]]], [[[score + 3], [score + 6]]]]
        yield Aspect.TEST, 2, 2, [[[[score + 7], [score + 2]]], [[[score + 3], [score + 6]]]]
    yield Aspect.AGAIN, 2, 1, [[3, 2], [9, 5, 7]]
    yield Aspect.AGAIN, 2, 2, [[[[4]], [[1], [2]]], [[[3], [5, 8]]]]
    yield Aspect.EVALUATION, 2, 2, [_chain(3, 3), "win 4", ["lose 5"]]
    yield Aspect.EVALUATION, 3, 1, [_chain(2, 3), "lose 4", ["win 5"]]


def _chain(moves: int, leaf: Any) -> Any:
    return [_chain(moves - 1, leaf)] if moves else leaf


def _ended(shape: Any) -> Any:
    return [_ended(part) for part in shape] if isinstance(shape, list) else f"win {shape}"


def _renumbered(shape: Any, rng: random.Random, sizes: list[int]) -> Any:
    """Give each leaf a size of its own, so that it can be followed even when it is negated."""
    if isinstance(shape, list):
        return [_renumbered(part, rng, sizes) for part in shape]
    return sizes.pop() * rng.choice((-1, 1))
