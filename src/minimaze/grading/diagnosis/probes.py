"""Small trees that are put to a failing agent, and what it did on each."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from string import ascii_lowercase
from typing import Any, Literal, NamedTuple

from minimaze.grading.cases.trees import ROOT_ACTIONS, Tree, random_shape, sketch
from minimaze.grading.process import Reply

Purpose = Literal["depth", "ending", "compass", "values", "test"]
# Agents, depth, how many actions a state may have, and how many such trees.
DRAWN = [
    (2, 1, (1, 2), 16),
    (2, 1, (2, 3), 8),
    (3, 1, (1, 2), 16),
    (2, 2, (1, 1, 2), 40),
    (2, 2, (2, 2, 3), 10),
    (3, 2, (1, 2, 2), 10),
    (4, 1, (1, 2), 8),
    (4, 2, (1, 1, 2), 4),
    (2, 3, (1, 2, 2), 6),
]
SMALLEST = [
    (2, 1, [[5], [3, 9]]),
    (2, 1, [[5], [5, 1]]),
    (2, 1, [[1, 9], [4]]),
    (2, 1, [[-5], [-2]]),
    (2, 2, [[[[4]], [[4], [9]]]]),
    (2, 2, [[[[4]], [[7], [9]]]]),
]


class Probe(NamedTuple):
    purpose: Purpose
    tree: Tree
    depth: int

    def with_choice(self) -> "Probe":
        """The same, with its only first move offered twice."""
        [child] = self.tree.moves(self.tree.start).values()
        root = {self.tree.start: dict.fromkeys(ROOT_ACTIONS[:2], child)}
        return self._replace(tree=replace(self.tree, branches=self.tree.branches | root))


@cache
def all_probes() -> list[Probe]:
    """The agent is given an evaluation function that agrees with `getScore`, on every state."""
    probes = []
    for purpose, agents, depth, shape in _shapes():
        tree = sketch(agents, shape)
        dice = random.Random(len(tree.scores))
        tree.scores.update({name: float(dice.randrange(-9, 10)) for name in tree.branches})
        tree.supplied.update(tree.scores)
        probes.append(Probe(purpose, tree, depth))
    return probes


def _shapes() -> Iterator[tuple[Purpose, int, int, Any]]:
    chain: Any = 1
    for _ in ascii_lowercase[1:]:
        chain = [chain]
    for depth, agents in product(range(1, 6), range(2, 5)):
        yield "depth", agents, depth, chain
    for (agents, depth), outcome in product([(2, 2), (3, 3)], ("win", "lose")):
        ending: Any = f"{outcome} 3"
        for _ in range(agents + 2):
            yield "ending", agents, depth, [ending]
            ending = [ending]
    rising = [{"West": [n + 1], "Stop": [n + 2], "East": [n + 3]} for n in (0, 10, 20)]
    yield "compass", 2, 2, {"West": [rising[0]], "Stop": [rising[1]], "East": [rising[2]]}
    # Every choice improves on the one before, so a right search makes no cut.
    ghost = dict(zip(ROOT_ACTIONS, (8, 7, 6, 5), strict=True))
    yield "compass", 2, 1, {"West": {"West": 1}, "East": ghost}
    pacman = {action: {"West": value} for value, action in enumerate(ROOT_ACTIONS, start=2)}
    yield "compass", 2, 2, {"West": {"West": {"West": {"West": 1}}}, "East": {"West": pacman}}
    for agents, depth, shape in SMALLEST:
        yield "values", agents, depth, shape
    dice = random.Random(1)
    for agents, depth, widths, count in DRAWN:
        for number in range(count):
            values = range(-2, 3) if number % 2 else range(-20, 21)  # with many ties, and with few
            yield "values", agents, depth, random_shape(dice, agents * depth, widths, values)


@dataclass(eq=False)
class Run:
    """The student's search of one tree."""

    probe: Probe
    reply: Reply

    def __post_init__(self) -> None:
        self.tree, self.fault = self.probe.tree, self.reply.fault
        self.action = self.reply.result.get("action")
        self.events: list[tuple[str, str, int | None]] = self.reply.result.get("events", [])
        self.plies = self.probe.depth * self.tree.agents  # of a right search
        self.generated = self.states("generate")
        self.evaluated = self.states("evaluate", "score")
        self._parents = {c: p for p, moves in self.tree.branches.items() for c in moves.values()}

    def states(self, *kinds: str) -> list[str]:
        return list(dict.fromkeys(state for kind, state, _ in self.events if kind in kinds))

    def parent(self, state: str) -> str:
        leaf, _, below = state.partition("+")
        if not below:
            return self._parents[state]
        return leaf if below == "1" else f"{leaf}+{int(below) - 1}"

    def ply(self, state: str) -> int:
        """How many moves lead to a state of a sketched tree, which its name tells."""
        return ord(state[0]) - ord("a") + int(state.partition("+")[2] or 0)

    @cached_property
    def horizon(self) -> int:
        """How many moves ahead it looked."""
        return max(map(self.ply, self.evaluated), default=0)

    @cached_property
    def leaves(self) -> list[str]:
        return [state for state in self.evaluated if self.ply(state) == self.horizon]

    @cached_property
    def searched(self) -> dict[str, list[str]]:
        """For each state, the children from which a leaf was reached, in that order."""
        searched: dict[str, list[str]] = {}
        for state in self.leaves:
            while state != self.tree.start:
                siblings = searched.setdefault(self.parent(state), [])
                if state in siblings:
                    break
                siblings.append(state)
                state = self.parent(state)
        return searched

    @cached_property
    def wasted(self) -> set[str]:
        """States that were generated, and led to no evaluation."""
        used = {child for children in self.searched.values() for child in children}
        return set(self.generated) - used - set(self.evaluated)

    @property
    def has_action(self) -> bool:
        return self.action in self.tree.moves(self.tree.start)

    @property
    def size(self) -> tuple[int, int]:
        if self.probe.purpose == "depth":  # the rest of the chain is never drawn
            return self.plies, self.tree.agents
        return len(self._parents), self.tree.agents
