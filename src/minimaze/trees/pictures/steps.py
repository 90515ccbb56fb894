"""The steps of a search in words, and what each step changes in its picture."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple, cast

from minimaze.search import CHANCE, MAX, Bound, Node
from minimaze.trees.pictures.figure import Figure, Picture, number, side, who_moves


@dataclass(frozen=True)
class SearchStep:
    text: str
    at: Figure


class TimedText(NamedTuple):
    text: str
    start: float
    end: float


class SearchSteps:
    """The steps, numbered from 1, and the step at which each thing happens to each node."""

    def __init__(self, picture: Picture) -> None:
        self.picture = picture
        self.steps: list[SearchStep] = []
        self.entered: dict[Figure, int] = {}
        self.closed: dict[Figure, int] = {}
        self.passed: dict[Figure, int] = {}
        self.crossed: dict[Figure, int] = {}
        self._best = set(picture.best_line())
        self._add_all_steps()

    def _add_all_steps(self) -> None:
        root = self.picture.root
        self._add_subtree(root, {})
        best = f" The best move is {choice(root.kept)}." if root.kept else ""
        self._add_step(f"The value of the tree is {root.value}.{best}", root)

    def text(self, step: int) -> str:
        return self.steps[step - 1].text

    def dashed(self, figure: Figure) -> tuple[float, float]:
        """Return the steps between which the node is drawn in dashes."""
        return self.crossed.get(figure, inf), inf

    def thick(self, figure: Figure) -> list[tuple[float, float]]:
        """Return the ranges of steps in which the branch to the node is drawn thick."""
        return [(len(self.steps), inf)] if figure in self._best else []

    def values(self, figure: Figure) -> list[TimedText]:
        """Return the values that an inner node shows in turn."""
        if not figure.node or not figure.children:
            return []
        times = [*(self.passed[child] for child in figure.searched), self.closed[figure], inf]
        texts = [*(number(update.value) for update in figure.node.updates), figure.value]
        return [TimedText(text, *span) for text, span in zip(texts, pairwise(times), strict=True)]

    def _add_step(self, text: str, at: Figure) -> int:
        self.steps.append(SearchStep(text, at))
        return len(self.steps)

    def _add_subtree(self, figure: Figure, reasons: dict[str, str]) -> None:
        """Add the steps of a subtree. `reasons` says why α and β have their values."""
        node = figure.node
        if not node or not figure.searched:
            return
        window = f" with α = {number(node.alpha)}, β = {number(node.beta)}"
        shown = window if self.picture.shows_window(figure) else ""
        self.entered[figure] = self._add_step(
            f"Enter {figure.name} ({who_moves(node)}){shown}.", figure
        )
        for seen, (child, news) in enumerate(zip(figure.searched, _updates(node), strict=True)):
            self._add_subtree(child, self._below_chance(figure, child) if node.chances else reasons)
            if moved := _moved_edge(node, seen):
                value = number(node.updates[seen].value)
                reason = f"{side(node.player)} can already get {value} at {figure.name}"
                reasons = {**reasons, moved: reason}
                news += f", so {moved} = {value}"
            who = child.name if child.searched else f"Leaf {child.name}"
            passed = number(node.children[seen].value)
            text = f"{who} passes {passed} up to {figure.name}: {news}.{self._no_cut(node, seen)}"
            self.passed[child] = self._add_step(text, child)
        if figure.pruned:
            step = self._add_step(self._cut(figure, node, reasons), figure)
            self.crossed.update({each: step for top in figure.pruned for each in top.walk()})
        self.closed[figure] = self._add_step(_verdict(figure, node), figure)

    def _below_chance(self, figure: Figure, child: Figure) -> dict[str, str]:
        """Add a step that explains the α and β of a chance node's child, and return the reasons."""
        node, below, reasons = figure.node, child.node, {}
        if not (node and below and node.bounds and child.searched):
            return {}
        start = f"With {child.name} at"
        if below.alpha > node.bounds[0]:
            reasons["α"] = (
                f"{start} {number(below.alpha)} or less, "
                f"{figure.name} cannot be above its α = {number(node.alpha)}"
            )
        if below.beta < node.bounds[1]:
            reasons["β"] = (
                f"{start} {number(below.beta)} or more, "
                f"{figure.name} cannot be below its β = {number(node.beta)}"
            )
        if reasons:
            self._add_step(" ".join(f"{each}." for each in reasons.values()), figure)
        return reasons

    def _no_cut(self, node: Node, seen: int) -> str:
        update = node.updates[seen]
        more = seen + 1 < len(node.children)
        if node.player is CHANCE:
            return _range_so_far(node, seen + 1)
        edge, limit = ("β", node.beta) if node.player is MAX else ("α", node.alpha)
        if not more or abs(limit) == inf:
            return ""
        if update.value == limit:
            return f" No cut: v only equals {edge}, and ties are kept."
        return f" No cut: v {'<' if node.player is MAX else '>'} {edge} = {number(limit)}."

    def _cut(self, figure: Figure, node: Node, reasons: dict[str, str]) -> str:
        strict = self.picture.ties == "keep"
        if node.player is MAX or (node.player is CHANCE and node.low > node.alpha):
            sign, edge, limit, beyond = ">" if strict else "≥", "β", node.beta, "above"
        else:
            sign, edge, limit, beyond = "<" if strict else "≤", "α", node.alpha, "below"
        reason = "Nothing can be better"
        if abs(limit) != inf:
            reason = f"No leaf is {beyond} {number(limit)}"
        value = f"v = {number(node.value)}"
        if node.player is CHANCE:
            value = f"it is worth at {'most' if edge == 'α' else 'least'} {number(node.value)}"
        names = ", ".join(child.name for child in figure.pruned)
        return (
            f"Cut at {figure.name}: {value} {sign} {edge} = {number(limit)}. "
            f"{reasons.get(edge, reason)}. Never examined: {names}."
        )


def choice(child: Figure) -> str:
    """Describe a move by its name, by where it leads, or by both."""
    if child.move and child.label and child.move != child.label:
        return f"{child.move}, to {child.name.removesuffix(f' [after {child.move}]')}"
    return child.move or f"to {child.name}"


def _moved_edge(node: Node, seen: int) -> str:
    before, after = node.updates[seen - 1] if seen else node, node.updates[seen]
    return "α" if after.alpha != before.alpha else "β" if after.beta != before.beta else ""


def _updates(node: Node) -> Iterator[str]:
    """Describe how each child's value changes the node's value."""
    if node.player is CHANCE:
        for chance, now in zip(node.chances, node.updates, strict=False):
            yield f"times {number(chance)}, it brings the sum to {number(now.value)}"
        return
    yield f"v = {number(node.updates[0].value)}"
    for (before, now), child in zip(pairwise(node.updates), node.children[1:], strict=True):
        if node.mover is None:
            among = f"{number(before.value)}, {number(child.value)}"
            yield f"v = {node.player.value}({among}) = {number(now.value)}"
        else:
            new, old = (cast(Any, each.value)[node.mover] for each in (child, before))
            sign = ">" if new > old else "<" if new < old else "="
            outcome = "=" if new > old else "stays"
            compared = f"{who_moves(node)} gets {number(new)} {sign} {number(old)}"
            yield f"{compared}, so v {outcome} {number(now.value)}"


def _range_so_far(node: Node, seen: int) -> str:
    """Describe what a chance node can still be worth, if children are left and that is known."""
    if not node.bounds or seen == len(node.chances):
        return ""
    least, most = node.span(seen)
    if (least, most) == (-inf, inf):
        return ""
    return f" The average will be from {number(least)} to {number(most)}."


def _verdict(figure: Figure, node: Node) -> str:
    if node.bound is not Bound.EXACT:
        return f"{figure.name} is worth {figure.value}: only a bound, as not all below it was seen."
    if node.mover is not None:
        return f"{figure.name} is worth {figure.value}, the best for {who_moves(node)}."
    if node.pruned:
        return f"{figure.name} is worth {figure.value}, whatever the rest are worth."
    how = "average" if node.player is CHANCE else "largest" if node.player is MAX else "smallest"
    return f"{figure.name} is worth {figure.value}, the {how} of the values passed up."
