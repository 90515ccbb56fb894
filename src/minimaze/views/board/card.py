"""The reasons for a move as text, which the terminal, the window and the page all show."""

import textwrap
from itertools import groupby, pairwise
from typing import TypedDict

from minimaze.common.words import counted
from minimaze.pacman import PacmanState
from minimaze.pacman.directions import Point, manhattan
from minimaze.pacman.explanation import Explanation, MoveComparison, precise
from minimaze.pacman.state import nearest_cell
from minimaze.search import Bound
from minimaze.views.board.art import place

TERMS_SHOWN = 6
COMPARED = "Your function's terms, after the moves that he chose, and after the next best:"
_BOUNDS = {Bound.EXACT: "", Bound.AT_MOST: "at most ", Bound.AT_LEAST: "at least "}


class Card(TypedDict):
    """The reasons as JSON data. `method` is the heading of `actions`, and `leaf` of `terms`."""

    title: str
    notes: list[str]
    method: str
    actions: list[list[str]]  # action, value, whether it was best or played
    line: str
    paths: list[list[list[Point]]]  # each agent's unbroken stretches, in a picture's cells
    leaf: str
    terms: list[list[str]]  # name, value, points, meaning
    comparison: list[list[str]]  # the user's own terms after two moves, under headings
    suspect: bool


def card(found: Explanation, move: int) -> Card:
    states, best = found.line_states(), found.best
    actions = []
    for action, value, bound in found.choices:
        tags = ["best"] if action in best else []
        if action == found.played:
            tags.append("played")
        actions.append([action, _BOUNDS[bound] + precise(value), ", ".join(tags)])
    return Card(
        title=f"Move {move}: {found.played}",
        notes=list(found.notes),
        method=found.method and f"{found.method}: {counted(found.nodes, 'node')} searched.",
        actions=actions,
        line=_line(found, states[-1]),
        paths=_paths(states) if found.line else [],
        leaf=_leaf(found, states[-1]),
        terms=_terms(found),
        comparison=found.comparison.table() if found.comparison else [],
        suspect=found.is_suspect,
    )


def note_card(title: str, note: str, comparison: MoveComparison | None) -> Card:
    """Return a card with a note and a table of terms, but no search results."""
    table = comparison.table() if comparison else []
    return Card(
        title=title, notes=[note], method="", actions=[], line="", paths=[], leaf="", terms=[],
        comparison=table, suspect=False,
    )  # fmt: skip


def card_text(shown: Card, state: PacmanState, width: int = 80) -> str:
    """Return the card as text for a terminal, with the line drawn on the maze."""
    rows = [list(row) for row in str(state).splitlines()]
    for agent, stretches in reversed(list(enumerate(shown["paths"]))):
        for x, y in (point for stretch in stretches for point in stretch):
            column, row = nearest_cell((x - 0.5, state.maze.height - 0.5 - y))
            cells = rows[state.maze.height - 1 - row]
            if cells[column] in " .o+":
                cells[column] = "+" if agent else "*"
    key = "   (* Pacman's expected way, + the ghosts')" if shown["paths"] else ""
    blocks = [
        shown["title"],
        "\n".join("".join(row) for row in rows) + key,
        *(textwrap.fill(note, width) for note in shown["notes"]),
        shown["method"] + _table(shown["actions"]),
        textwrap.fill(shown["line"], width),
        textwrap.fill(shown["leaf"], width) + _table(shown["terms"]),
        COMPARED + _table(shown["comparison"]) if shown["comparison"] else "",
    ]
    return "\n\n".join(filter(None, blocks))


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    padded = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "".join(f"\n  {row}" for row in padded)


def _line(found: Explanation, end: PacmanState) -> str:
    if not found.line:
        return ""
    opening = "One of the lines averaged" if found.method.startswith("Expecti") else "Expected line"
    outcome = ", and is caught" if end.is_loss() else ", and wins" if end.is_win() else ""
    return f"{opening}: Pacman plays {', '.join(found.line[:: end.num_agents])}{outcome}."


def _paths(states: list[PacmanState]) -> list[list[list[Point]]]:
    paths = []
    for pieces in zip(*((state.pacman, *state.ghosts) for state in states), strict=True):
        positions = groupby(piece.position for piece in pieces)
        points = [place(states[0].maze, position) for position, _ in positions]
        stretches = [points[:1]]
        for old, new in pairwise(points):
            if manhattan(old, new) > 1:  # an eaten ghost starts again from its home
                stretches.append([new])
            else:
                stretches[-1].append(new)
        paths.append(stretches)
    return paths


def _leaf(found: Explanation, end: PacmanState) -> str:
    if found.evaluation is None:
        return ""
    more = ", from these features (value, points):" if found.terms else "."
    worth = precise(found.evaluation)
    return f"At its end the score is {end.score:.0f} and the evaluation {worth}{more}"


def _terms(found: Explanation) -> list[list[str]]:
    terms = sorted(found.terms, key=lambda term: -abs(term.points))
    shown, rest = terms[:TERMS_SHOWN], terms[TERMS_SHOWN:]
    rows = [[t.name, f"{t.value:.4g}", f"{t.points:+.1f}", t.meaning] for t in shown if t.points]
    if any(term.points for term in rest):
        rows.append([f"{len(rest)} more", "", f"{sum(term.points for term in rest):+.1f}", ""])
    return rows
