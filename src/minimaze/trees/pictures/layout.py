"""Where each node goes. Every subtree has a column of its own, so that nothing overlaps."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from minimaze.trees.pictures.figure import Figure, Picture, number

FONT, LETTER, LINE = 13, 8, 16  # a fixed-width font's size, and the room for a letter and a line
GAP, MARGIN, RING = 10, 16, 13
HANDWRITING_WIDTH = 7 * LETTER
TOUCH_SIZE = 24  # the smallest height and width of a box on a touch screen


@dataclass
class NodePlace:
    """The place of a node. (`x`, `top`) is its top centre, and its branch ends at height `stem`."""

    x: float = 0
    stem: float = 0
    top: float = 0
    width: float = 0
    height: float = 0
    ring: float = RING  # half the width of the circle around its value
    window: float = 0  # the width of α and β, on its left

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def middle(self) -> float:
        return self.top + self.height / 2


def text_width(text: str) -> float:
    def letters(line: str) -> int:
        return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in line)

    return LETTER * max(map(letters, text.splitlines()), default=0)


def shown_move(figure: Figure) -> str:
    return "" if figure.move == figure.label else figure.move


class TreeLayout:
    def __init__(self, picture: Picture, part: Sequence[Figure] = ()) -> None:
        """Place the nodes. For a tree that is split, `part` lists them, with the top first."""
        self.picture = picture
        self.places = {figure: NodePlace() for figure in part or picture.root.walk()}
        top = part[0] if part else picture.root
        rows = [[top]]
        while below := [child for figure in rows[-1] for child in self.children(figure)]:
            rows.append(below)
        for row in rows:
            self._size(row)
        heading = [picture.title, *picture.notes] if picture.title else []
        self.width = max([self._spread(top, MARGIN), *map(text_width, heading)])
        self.width += 2 * MARGIN
        self.height = self._stack(rows, MARGIN + (len(heading) + bool(heading)) * LINE) + MARGIN

    def children(self, figure: Figure) -> list[Figure]:
        return [child for child in figure.children if child in self.places]

    def _size(self, row: list[Figure]) -> None:
        """Give all shapes in a row the smallest size that fits every label."""
        wide = max(text_width("\n".join(figure.lines)) for figure in row) + 4
        tall = max(len(figure.lines) for figure in row) * LINE + 1
        height = max(2 * LINE + 4, tall + min(wide * 0.85, 3 * LINE))
        width = max(height * 1.1, wide / (1 - tall / height))
        inner = [figure for figure in row if figure.children]
        ring = max((_ring(text) for f in inner for text in self._values(f)), default=RING)
        for figure in row:
            place = self.places[figure]
            place.width, place.height = width, height
            place.ring = ring if figure.children else _ring(figure.value)
            if self.picture.shows_window(figure):
                place.window = max(HANDWRITING_WIDTH, self._window(figure))

    def _values(self, figure: Figure) -> list[str]:
        """Return the texts that must fit in a circle. On a blank sheet, its size is no hint."""
        roomy = "≤ 00" if self.picture.has_windows or self.picture.blank else ""
        if isinstance(self.picture.trace.value, tuple):
            roomy = "00, " * len(self.picture.trace.value) if self.picture.blank else ""
        if self.picture.blank or not figure.node:
            return [roomy]
        running = (value for value, _ in groupby(each.value for each in figure.node.updates))
        return [roomy, figure.value, *map(number, running)]

    def _window(self, figure: Figure) -> float:
        if self.picture.blank:
            return HANDWRITING_WIDTH + 3 * LETTER
        lines = (" ".join(number(v) for _, v in figure.history(e)) for e in ("alpha", "beta"))
        return 2 * LETTER + max(map(text_width, lines))

    def _spread(self, figure: Figure, left: float) -> float:
        """Place a subtree from `left` on, and return the width of its column."""
        place = self.places[figure]
        half = max(place.width, text_width(shown_move(figure))) / 2
        if not figure.children:
            half = max(half, place.ring)
            place.x = left + half
            return 2 * half
        before = max(half, place.width / 2 + place.window + 4)
        after = max(half, place.width / 2 + 2 * place.ring + 4)
        right, children = left, self.children(figure)
        if not children:
            place.x = left + before
            return before + after
        for child in children:
            right += self._spread(child, right) + GAP
        place.x = (self.places[children[0]].x + self.places[children[-1]].x) / 2
        shift = max(0, left + before - place.x)
        if shift:
            for each in self.places.keys() & figure.walk():
                self.places[each].x += shift
        return max(right - GAP + shift, place.x + after) + GAP - left

    def _stack(self, rows: list[list[Figure]], y: float) -> float:
        """Place the rows, further apart where branches spread widely. Return the lowest point."""
        for row in rows:
            moves = LINE + 2 if any(map(shown_move, row)) else 0
            reach = 0.0
            for figure in row:
                place = self.places[figure]
                place.stem, place.top = y if shown_move(figure) else y + moves, y + moves
                for child in self.children(figure):
                    reach = max(reach, abs(self.places[child].x - place.x))
            y = place.bottom + (2 * RING + 4 if row is rows[-1] else min(max(56, reach / 3), 320))
        return y


def _ring(text: str) -> float:
    return max(RING, text_width(text) / 2 + 5)
