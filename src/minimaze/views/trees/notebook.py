"""Pictures for a notebook, which shows as much of a large tree as fits."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count

from minimaze.errors import LimitError
from minimaze.search import Node, Solution
from minimaze.views.trees.figure import MAX_DRAWN, Picture
from minimaze.views.trees.svg import svg_document

COMFORTABLE = 400  # nodes


def top_of_tree(trace: Node) -> str | None:
    return _deepest(lambda depth: Picture(trace, depth=depth))


def top_of_solution(solution: Solution) -> str | None:
    return _deepest(lambda depth: Picture(solution.trace(depth, max_nodes=MAX_DRAWN)))


def _deepest(to_depth: Callable[[int], Picture]) -> str | None:
    best, drawn = None, 0
    with suppress(LimitError):
        for depth in count(1):
            picture = to_depth(depth)
            size = sum(1 for _ in picture.root.walk())
            if size == drawn or (best and size > COMFORTABLE):
                break
            best, drawn = picture, size
    return svg_document([best]) if best else None
