"""The search told line by line, with the comparison behind each cut."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import inf

from minimaze.search import CHANCE, MAX, MIN, Bound, Node
from minimaze.search.state import weight
from minimaze.views.trees.figure import Figure, Picture, number, side


@dataclass(frozen=True)
class Step:
    text: str
    at: Figure


class Story:
    """The steps, numbered from 1, and the step at which each thing happens to each node."""

    def __init__(self, picture: Picture) -> None:
        self.picture = picture
        self.steps: list[Step] = []
        self.entered: dict[Figure, int] = {}
        self.closed: dict[Figure, int] = {}
        self.passed: dict[Figure, int] = {}
        self.crossed: dict[Figure, int] = {}
        root = picture.root
        self._tell(root, {})
        best = f" The best move is {choice(root.kept)}." if root.kept else ""
        self._say(f"The value of the tree is {root.value}.{best}", root)

    def text(self, step: int) -> str:
        return self.steps[step - 1].text

    def _say(self, text: str, at: Figure) -> int:
        self.steps.append(Step(text, at))
        return len(self.steps)

    def _tell(self, figure: Figure, setters: dict[str, Figure]) -> None:
        """`setters` has the nodes above that last changed α and β."""
        node = figure.node
        if not node or not figure.searched:
            return
        window = f" with α = {number(node.alpha)}, β = {number(node.beta)}"
        shown = window if self.picture.has_windows and node.player is not CHANCE else ""
        self.entered[figure] = self._say(
            f"Enter {figure.name} ({side(node.player)}){shown}.", figure
        )
        for seen, (child, news) in enumerate(zip(figure.searched, _updates(node), strict=True)):
            self._tell(child, setters)
            if moved := _moved_edge(node, seen):
                setters = {**setters, moved: figure}
                news += f", so {moved} = {number(node.updates[seen].value)}"
            who = child.name if child.searched else f"Leaf {child.name}"
            passed = number(node.children[seen].value)
            text = f"{who} passes {passed} up to {figure.name}: {news}.{self._no_cut(node, seen)}"
            self.passed[child] = self._say(text, child)
        if figure.pruned:
            step = self._say(self._cut(figure, node, setters), figure)
            self.crossed.update({each: step for top in figure.pruned for each in top.walk()})
        self.closed[figure] = self._say(_verdict(figure, node), figure)

    def _no_cut(self, node: Node, seen: int) -> str:
        update = node.updates[seen]
        more = seen + 1 < len(node.children)
        if node.player is CHANCE or not self.picture.has_windows:
            return ""
        edge, limit = ("β", node.beta) if node.player is MAX else ("α", node.alpha)
        if not more or abs(limit) == inf:
            return ""
        if update.value == limit:
            return f" No cut: v only equals {edge}, and ties are kept."
        return f" No cut: v {'<' if node.player is MAX else '>'} {edge} = {number(limit)}."

    def _cut(self, figure: Figure, node: Node, setters: dict[str, Figure]) -> str:
        strict = self.picture.ties == "keep"
        if node.player is MAX:
            sign, edge, limit, rival = ">" if strict else "≥", "β", node.beta, MIN
        else:
            sign, edge, limit, rival = "<" if strict else "≤", "α", node.alpha, MAX
        reason = "Nothing can be better"
        if edge in setters:
            reason = f"{side(rival)} can already get {number(limit)} at {setters[edge].name}"
        names = ", ".join(child.name for child in figure.pruned)
        return (
            f"Cut at {figure.name}: v = {number(node.value)} {sign} {edge} = {number(limit)}. "
            f"{reason}. Never examined: {names}."
        )


def choice(child: Figure) -> str:
    """A move in words: by its own name, by where it leads, or both."""
    if child.move and child.label and child.move != child.label:
        return f"{child.move}, to {child.name.removesuffix(f' [after {child.move}]')}"
    return child.move or f"to {child.name}"


def _moved_edge(node: Node, seen: int) -> str:
    before, after = node.updates[seen - 1] if seen else node, node.updates[seen]
    return "α" if after.alpha != before.alpha else "β" if after.beta != before.beta else ""


def _updates(node: Node) -> Iterator[str]:
    """What each child's value does to the node's."""
    if node.player is CHANCE:
        weights = [weight(node.state, child.action) for child in node.children]
        whole = sum(weights)
        for share, now in zip(weights, node.updates, strict=True):
            yield f"times {number(share / whole)}, it brings the sum to {number(now.value)}"
        return
    yield f"v = {number(node.updates[0].value)}"
    for (before, now), child in zip(pairwise(node.updates), node.children[1:], strict=True):
        among = f"{number(before.value)}, {number(child.value)}"
        yield f"v = {node.player.value}({among}) = {number(now.value)}"


def _verdict(figure: Figure, node: Node) -> str:
    if node.bound is not Bound.EXACT:
        return f"{figure.name} is worth {figure.value}: only a bound, as not all below it was seen."
    how = "average" if node.player is CHANCE else "largest" if node.player is MAX else "smallest"
    return f"{figure.name} is worth {figure.value}, the {how} of the values passed up."
