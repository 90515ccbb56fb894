"""Pictures of a traced search, in the textbook's notation.

    trace = alphabeta(state, trace=True).trace
    print(to_text(trace))
    to_svg(trace, title="Problem 3", depth=2)

Every function takes a `search.Node` and these options, and returns a string:

    title, notes     a heading, and a tuple of lines below it
    depth            draw only so many moves
    blank            leave the values, α, β and cuts for a student to fill in
    ties             the search's tie rule, for the wording of its cuts
    evaluate(state)  the value of a leaf that was never examined; by default `utility()`

To draw a pruned branch they call the state's `result`. Past 2,000 nodes they raise LimitError.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from minimaze.errors import LimitError, MinimazeError
from minimaze.search import Node, Solution
from minimaze.trees.pictures.figure import MAX_DRAWN, Picture
from minimaze.trees.pictures.page import html_document
from minimaze.trees.pictures.writers import svg_document, text_document, tikz_document

__all__ = ["to_html", "to_svg", "to_text", "to_tikz"]

NOTEBOOK_NODES = 400  # a notebook shows as many levels as fit in this many nodes


def to_text(trace: Node, **options: Any) -> str:
    """Draw a trace as an outline for a terminal.

    >>> from minimaze.games import parse_tree
    >>> from minimaze.search import minimax
    >>> print(to_text(minimax(parse_tree("[3, 5]"), trace=True).trace), end="")
    ▲ A  (5)
    ├─ ▼ A1  (3) ↑
    └─ ▼ A2  (5) ↑  best move
    """
    return text_document([_picture(trace, options)])


def to_svg(trace: Node, **options: Any) -> str:
    """Draw a trace as an `<svg>` element, which is also a whole file. Labels are escaped.

    >>> from minimaze.games import Seven
    >>> from minimaze.search import solve
    >>> to_svg(solve(Seven()).trace(), depth=1)[:4]
    '<svg'
    """
    return svg_document([_picture(trace, options)])


def to_tikz(trace: Node, **options: Any) -> str:
    """Draw a trace as a LaTeX document.

    >>> from minimaze.games import Seven
    >>> from minimaze.search import solve
    >>> to_tikz(solve(Seven()).trace(), depth=1).splitlines()[-1]
    '\\\\end{document}'
    """
    return tikz_document([_picture(trace, options)])


def to_html(trace: Node, **options: Any) -> str:
    """Draw a trace as a self-contained page that steps through the search, with practice.

    >>> from minimaze.games import Seven
    >>> from minimaze.search import solve
    >>> to_html(solve(Seven()).trace(), depth=1)[:15]
    '<!doctype html>'
    """
    return html_document([_picture(trace, options)])


def _picture(trace: object, options: dict[str, Any]) -> Picture:
    if not isinstance(trace, Node):
        raise MinimazeError(
            f"cannot draw a {type(trace).__name__}. "
            "Give alphabeta(state, trace=True).trace, or solve(state).trace()."
        )
    return Picture(trace, **options)


def top_of_tree(trace: Node) -> str | None:
    """Return the top of a search as SVG. `Result._repr_svg_` calls this by name, in a notebook."""
    return _deepest(lambda depth: Picture(trace, depth=depth))


def top_of_solution(solution: Solution) -> str | None:
    """Return the top of a solved game as SVG. `Solution._repr_svg_` calls this by name."""
    return _deepest(lambda depth: Picture(solution.trace(depth, max_nodes=MAX_DRAWN)))


def _deepest(to_depth: Callable[[int], Picture]) -> str | None:
    best, drawn = None, 0
    with suppress(LimitError):
        for depth in count(1):
            picture = to_depth(depth)
            size = sum(1 for _ in picture.root.walk())
            if size == drawn or (best and size > NOTEBOOK_NODES):
                break
            best, drawn = picture, size
    return svg_document([best]) if best else None
