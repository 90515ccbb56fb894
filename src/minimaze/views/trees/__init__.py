"""Pictures of a traced search, in the textbook's notation.

    trace = alphabeta(state, trace=True).trace
    print(to_text(trace))
    to_svg(trace, title="The right search", label=lambda state: state.name)

Every function takes a `search.Node` and these options, and returns a string:

    label(state)         the text in a node; by default `str(state)`, if its class has `__str__`
    move(state, action)  the text on a branch; by default `state.move_name(action)` or `str(action)`
    evaluate(state)      the value of a leaf that was never examined; by default `utility()`
    title, notes         a heading, and a tuple of lines below it
    depth                draw only so many moves
    blank                leave the values, α, β and cuts for a student to fill in
    ties                 the search's tie rule, for the wording of its cuts

To draw a pruned branch they call the state's `result`. Past 2,000 nodes they raise LimitError.
`text.for_console(text, sys.stdout.encoding)` spells the symbols in ASCII where a console needs it.
"""

from typing import Any

from minimaze.search import Node
from minimaze.views.trees.figure import Picture
from minimaze.views.trees.page import html_document
from minimaze.views.trees.svg import svg_document
from minimaze.views.trees.text import text_document
from minimaze.views.trees.tikz import tikz_document

__all__ = ["to_html", "to_svg", "to_text", "to_tikz"]


def to_text(trace: Node, **options: Any) -> str:
    """An outline for a terminal."""
    return text_document([Picture(trace, **options)])


def to_svg(trace: Node, **options: Any) -> str:
    """An `<svg>` element, which is also a whole file. Labels are escaped."""
    return svg_document([Picture(trace, **options)])


def to_tikz(trace: Node, **options: Any) -> str:
    """A LaTeX document."""
    return tikz_document([Picture(trace, **options)])


def to_html(trace: Node, **options: Any) -> str:
    """A self-contained page that steps through the search, and has a practice mode."""
    return html_document([Picture(trace, **options)])
