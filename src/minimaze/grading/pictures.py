"""A test's tree laid out for the report page, with what each of two searches generated."""

from collections.abc import Collection, Mapping
from math import inf
from typing import Any

from minimaze.diagnosis.state_trees import StateTree
from minimaze.search import Node

MAX_STATES = 80
COLUMN, ROW, MARGIN = 60, 54, 26


def tree_picture(
    tree: StateTree,
    right: Mapping[str, Node | None],
    generated: Collection[str],
    evaluated: Collection[str],
    difference: str = "",
) -> dict[str, Any] | None:
    """None for a tree that is too big to draw. `right` has the states that a right search needs.

    By default, `difference` is the first state that only one of the two searches generates.
    """
    spots: list[dict[str, Any]] = []
    columns = 0

    def place(name: str, parent: int | None, ply: int) -> float:
        nonlocal columns
        is_yours, number = name in generated or parent is None, len(spots)
        has_score = name in evaluated and name.partition("+")[0] in tree.scores
        spot: dict[str, Any] = {
            "name": name,
            "parent": parent,
            "mover": ply % tree.agents,
            "y": MARGIN + ROW * ply,
            "yours": is_yours,
            "needed": name in right,
            "score": f"{tree.value(name):g}" if has_score else "",
            "right": _holds(right.get(name)),
        }
        spots.append(spot)
        children = list(tree.moves(name).values())
        if name not in tree.branches:  # past a leaf, only a state or two that were generated
            children = [each for each in children if each in generated and not name.endswith("+2")]
        is_open = (is_yours or name in right) and len(spots) <= MAX_STATES
        places = [place(child, number, ply + 1) for child in children if is_open]
        if not places:
            places, columns = [COLUMN * (columns + 0.5)], columns + 1
        spot["x"] = middle = (places[0] + places[-1]) / 2
        return middle

    place(tree.start, None, 0)
    if len(spots) > MAX_STATES:
        return None
    differing = (spot["name"] for spot in spots if spot["yours"] != spot["needed"])
    return {
        "spots": spots,
        "width": round(COLUMN * (columns + 0.7)),
        "height": MARGIN + 12 + max(spot["y"] for spot in spots),
        "difference": difference or next(differing, ""),
    }


def _holds(node: Node | None) -> str:
    if not node:
        return ""
    sign = "" if node.low == node.high else f"{node.bound.value} "
    text = f"value {sign}{node.value:g}"
    if node.children and (node.alpha, node.beta) != (-inf, inf):
        text += f", given α = {node.alpha:g} and β = {node.beta:g}"
    return text.replace("inf", "∞") + (", and a cut" if node.pruned else "")
