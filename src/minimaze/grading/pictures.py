"""Laying out a test's tree for the report page, with what each of two searches generated."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import inf

from minimaze.diagnosis.state_trees import StateTree
from minimaze.search import Node

MAX_STATES = 80
COLUMN, ROW, MARGIN = 64, 58, 26


@dataclass
class DrawnState:
    """One state in a picture. `parent` is an index into the picture's spots."""

    name: str
    action: str
    parent: int | None
    mover: int
    yours: bool  # the student's search generated it
    needed: bool  # a right search does
    score: str
    right: str  # what the right search holds there
    y: int
    x: float = 0


@dataclass
class TreePicture:
    """A tree that is too large to draw has no spots."""

    spots: list[DrawnState]
    width: int = 0
    height: int = 0
    difference: str = ""


def tree_picture(
    tree: StateTree,
    right: Mapping[str, Node | None],
    generated: Collection[str],
    evaluated: Collection[str],
    difference: str = "",
) -> TreePicture:
    """Lay out a tree. `right` has the states that a right search needs.

    By default, `difference` is the first state that only one of the two searches generates.
    """
    spots: list[DrawnState] = []
    columns = 0

    def place(name: str, action: str, parent: int | None, ply: int) -> float:
        nonlocal columns
        is_yours, number = name in generated or parent is None, len(spots)
        has_score = name in evaluated and name.partition("+")[0] in tree.scores
        score = f"{tree.value(name):g}" if has_score else ""
        holds, y = _right_text(right.get(name)), MARGIN + ROW * ply
        spot = DrawnState(
            name, action, parent, ply % tree.agents, is_yours, name in right, score, holds, y
        )
        spots.append(spot)
        moves = tree.moves(name)
        if name not in tree.branches:  # past a leaf, only a state or two that were generated
            moves = {a: c for a, c in moves.items() if c in generated and not name.endswith("+2")}
        is_open = (is_yours or name in right) and len(spots) <= MAX_STATES
        places = [place(child, move, number, ply + 1) for move, child in moves.items() if is_open]
        if not places:
            places, columns = [COLUMN * (columns + 0.5)], columns + 1
        spot.x = (places[0] + places[-1]) / 2
        return spot.x

    place(tree.start, "", None, 0)
    if len(spots) > MAX_STATES:
        return TreePicture([])
    differing = (spot.name for spot in spots if spot.yours != spot.needed)
    width, height = round(COLUMN * (columns + 0.7)), MARGIN + 12 + max(spot.y for spot in spots)
    return TreePicture(spots, width, height, difference or next(differing, ""))


def _right_text(node: Node | None) -> str:
    if not node:
        return ""
    sign = "" if node.low == node.high else f"{node.bound.value} "
    text = f"value {sign}{node.value:g}"
    if node.children and (node.alpha, node.beta) != (-inf, inf):
        text += f", given α = {node.alpha:g} and β = {node.beta:g}"
    return text.replace("inf", "∞") + (", and a cut" if node.pruned else "")
