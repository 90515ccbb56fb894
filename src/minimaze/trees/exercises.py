"""An exercise: a tree, the rules to work it by, and what is asked about it."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Literal, NamedTuple

from minimaze.search import CHANCE
from minimaze.trees.inequalities import Linear, range_in_words
from minimaze.trees.reordering import reordered
from minimaze.trees.tree import Problem, Tree, to_depth
from minimaze.trees.unknowns import RegionOutcome, cases, letters_of

Reorder = Literal["best", "worst"]


class ClaimOnUnknown(NamedTuple):
    """A statement such as "B is best". A student says for which values of the unknown it holds."""

    kind: Literal["value", "best", "cut"]
    node: Tree
    words: str


@dataclass
class Exercise:
    """A problem for a student. It may have a `depth` limit or an unknown, or ask to `reorder`."""

    problem: Problem
    depth: int | None = None
    reorder: Reorder | None = None

    @cached_property
    def worked(self) -> Problem:
        """The problem as the key shows it: reordered, or cut off at `depth`."""
        if self.reorder:
            return replace(self.problem, tree=reordered(self.problem, self.reorder))
        if self.depth:
            return replace(self.problem, tree=to_depth(self.problem.tree, self.depth))
        return self.problem

    @cached_property
    def unknown(self) -> str:
        """The letter of the unknown leaf, if there is one."""
        return "".join(letters_of(self.problem.tree)[:1])

    @cached_property
    def cases(self) -> list[RegionOutcome]:
        return cases(self.problem)

    @cached_property
    def claims(self) -> list[ClaimOnUnknown]:
        """The statements that depend on the unknown, which are what the exercise asks about."""
        root, claims = self.problem.tree, []
        if any(str(case.value) == self.unknown for case in self.cases):
            claims.append(ClaimOnUnknown("value", root, f"the value is {self.unknown}"))
        moves = {case.action for case in self.cases if case.action is not None}
        for move in sorted(moves) if len(moves) > 1 else ():
            child = root.children[move]
            claims.append(ClaimOnUnknown("best", child, f"{child} is best"))
        return claims + list(self._cuts_that_vary())

    def _cuts_that_vary(self) -> Iterator[ClaimOnUnknown]:
        """Yield a claim for each largest branch that is cut for some values but not for all."""
        pruned = [{self.problem.leaves[index] for index in case.pruned} for case in self.cases]
        waiting = [self.problem.tree]
        for node in waiting:
            outcomes = {tuple(leaf in each for each in pruned) for leaf in node.leaves()}
            if len(outcomes) > 1:
                waiting += node.children
            elif len(set(outcomes.pop())) > 1:
                yield ClaimOnUnknown("cut", node, f"{node} is cut")

    @cached_property
    def borders(self) -> set[Fraction]:
        """The only values of the unknown at which a claim can turn from true to false."""
        sides = [each.side for case in self.cases for each in case.region if each.side.terms]
        values = [case.value for case in self.cases if not isinstance(case.value, float)]
        sides += [value.minus(Linear.of(self.unknown)) for value in values]
        return {-side.number / side.terms[0][1] for side in sides if side.terms}

    def with_unknown(self, value: Fraction) -> Problem:
        return replace(self.problem, unknowns={self.unknown: value})

    def is_true(self, claim: ClaimOnUnknown, value: Fraction) -> bool:
        result, pruned = self.with_unknown(value).work()
        if claim.kind == "value":
            return result.value == value
        if claim.kind == "best":
            return self.problem.tree.children[result.action] is claim.node
        return set(claim.node.leaves()) <= {self.problem.leaves[index] for index in pruned}

    def when_true(self, claim: ClaimOnUnknown) -> str:
        """Return the right answer to a claim, such as `y ≤ 4 or y > 6`."""
        return range_in_words(self.unknown, self.borders, partial(self.is_true, claim))

    def rules(self) -> str:
        if self.reorder:
            return f"the {self.reorder} order for {self.problem.rules()}"
        return self.problem.rules() + (f", to depth {self.depth}" if self.depth else "")


def as_typed(tree: Tree) -> str:
    """Write a tree as nested lists or, if it has chance or static values, as an outline."""
    if any(node.player is CHANCE or node.is_static for node in tree.walk()):
        return "\n".join(_outline(tree, ""))
    return _nested(tree)


def _nested(tree: Tree) -> str:
    if tree.children:
        return f"[{', '.join(map(_nested, tree.children))}]"
    return tree.unknown.written if tree.unknown else str(tree.value)


def _outline(tree: Tree, indent: str) -> Iterator[str]:
    move = f"{tree.move}: " if tree.move else ""
    kind = f" ({tree.player.name.lower()})" if tree.children else ""
    value = f" = {tree.value}" if tree.is_static or not tree.children else ""
    yield f"{indent}{move}{tree.name}{kind}{value}"
    for child in tree.children:
        yield from _outline(child, indent + "  ")


def set_code(exercises: Sequence[Exercise]) -> str:
    """Return the code that ties a form to its set, so that it is never marked against another.

    Forms that were handed out hold this, so what goes into it must never change.
    """
    facts = []
    for each in exercises:
        problem = each.problem
        rules = problem.tree.player.name, problem.algorithm, problem.order, problem.ties
        facts += [as_typed(problem.tree), *rules, str(each.depth), str(each.reorder)]
        facts += [str(float(bound)) for bound in problem.bounds or ()]
    return f"{zlib.crc32('|'.join(facts).encode(errors='replace')):08x}"
