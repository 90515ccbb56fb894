"""A picture as plain shapes in black on white, which SVG, TikZ and the web page all draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, inf
from typing import Literal

from minimaze.search import CHANCE, MAX
from minimaze.trees.pictures.figure import Figure, Picture, number
from minimaze.trees.pictures.layout import (
    LETTER,
    LINE,
    MARGIN,
    RING,
    TOUCH_SIZE,
    TreeLayout,
    shown_move,
    text_width,
)
from minimaze.trees.pictures.rounds import steps_of

Point = tuple[float, float]
Kind = Literal["line", "polygon", "ellipse", "text"]
Style = Literal["plain", "dashed", "bold", "solid", "left"]


@dataclass(frozen=True)
class TreeShape:
    """A shape, seen from step `start` until step `end`. An ellipse has a centre and radii."""

    kind: Kind
    points: tuple[Point, ...]
    role: str
    style: Style = "plain"
    start: float = 0
    end: float = inf
    text: str = ""


class TreeScene:
    """All the shapes of a picture, or of a `part` of it, at every step of the search."""

    def __init__(self, picture: Picture, part: Sequence[Figure] = ()) -> None:
        self.picture, self.story = picture, steps_of(picture)
        self.layout = TreeLayout(picture, part)
        self.shapes: list[TreeShape] = []
        if picture.title:
            for row, line in enumerate((picture.title, *picture.notes)):
                self._text(line, (MARGIN, MARGIN + (row + 0.5) * LINE), "heading", "left")
        for figure in self.layout.places:
            for child in self.layout.children(figure):
                self._branch(figure, child)
        for figure in self.layout.places:
            self._shape(figure)
            self._value(figure)
            if self.layout.places[figure].window:
                self._window(figure)

    def printed_shapes(self) -> list[TreeShape]:
        """Return the shapes to print: those of the last step or, for a blank, of step 0."""
        step = 0 if self.picture.blank else len(self.story.steps)
        return [shape for shape in self.shapes if shape.start <= step < shape.end]

    def ring_centre(self, figure: Figure) -> Point:
        place = self.layout.places[figure]
        if figure.children:
            return place.x + place.width / 2 + place.ring + 2, place.middle
        return place.x, place.bottom + RING + 4

    def along(self, parent: Figure, child: Figure, share: float) -> Point:
        """Return a point on a branch. A `share` of 0 is at the parent, and 1 at the child."""
        upper, lower = self.layout.places[parent], self.layout.places[child]
        return (
            upper.x + share * (lower.x - upper.x),
            upper.bottom + share * (lower.stem - upper.bottom),
        )

    def _text(
        self, text: str, at: Point, role: str, style: Style, start: float = 0, end: float = inf
    ) -> None:
        if text:
            self.shapes.append(TreeShape("text", (at,), role, style, start, end, text))

    def _outline(self, kind: Kind, points: tuple[Point, ...], role: str, figure: Figure) -> None:
        """Add a shape that is dashed while its node is not part of the search."""
        start, end = self.story.dashed(figure)
        spans: list[tuple[Style, float, float]]
        spans = [("plain", 0, start), ("dashed", start, end), ("plain", end, inf)]
        self.shapes += [TreeShape(kind, points, role, *span) for span in spans if span[1] < span[2]]

    def _branch(self, parent: Figure, child: Figure) -> None:
        ends = self.along(parent, child, 0), self.along(parent, child, 1)
        self._outline("line", ends, "branch", child)
        self.shapes += [
            TreeShape("line", ends, "best", "bold", *span) for span in self.story.thick(child)
        ]
        x, y = self.along(parent, child, 0.68)
        if child in self.story.passed:
            length = hypot(ends[0][0] - x, ends[0][1] - y)
            dx, dy = (ends[0][0] - x) / length, (ends[0][1] - y) / length
            head = tuple(
                (x + ahead * dx - aside * dy, y + ahead * dy + aside * dx)
                for ahead, aside in ((8, 0), (-7, 5.5), (-3, 0), (-7, -5.5))
            )
            self.shapes.append(TreeShape("polygon", head, "arrow", start=self.story.passed[child]))
            if child is parent.kept or parent.player is CHANCE:
                closed = self.story.closed[parent]
                self.shapes.append(TreeShape("polygon", head, "kept", "solid", closed))
        elif parent.node and child in self.story.crossed:
            for slope in (7, -7):
                stroke = (x - 7, y - slope), (x + 7, y + slope)
                self.shapes.append(
                    TreeShape("line", stroke, "cross", "bold", self.story.crossed[child])
                )
        place = self.layout.places[child]
        self._text(shown_move(child), (place.x, place.stem + LINE / 2 + 1), "move", "plain")

    def _shape(self, figure: Figure) -> None:
        place = self.layout.places[figure]
        lines = figure.lines
        x, half, block = place.x, place.width / 2, len(lines) * LINE
        if figure.player is CHANCE:
            radii = max(place.height / 2, min(half, text_width("\n".join(lines)))), place.height / 2
            self._outline("ellipse", ((x, place.middle), radii), "chance", figure)
            first = place.middle - block / 2
        else:
            up = figure.player is MAX
            tip, base = (place.top, place.bottom) if up else (place.bottom, place.top)
            corners = (x, tip), (x + half, base), (x - half, base)
            self._outline("polygon", corners, figure.player.value, figure)
            first = base - block - 1 if up else base + 1
        for row, line in enumerate(lines):
            self._text(line, (x, first + (row + 0.5) * LINE), "label", "plain")

    def _value(self, figure: Figure) -> None:
        centre = self.ring_centre(figure)
        ring = centre, (self.layout.places[figure].ring, RING)
        if not figure.children:
            if figure.value:
                self._outline("ellipse", ring, "ring", figure)
                self._text(figure.value, centre, "given", "plain")
            centre = centre[0], centre[1] + RING + LINE / 2
        else:
            start, end = self.story.dashed(figure)
            span = (0, start) if start else (end, inf)
            if span[0] < inf:
                self.shapes.append(TreeShape("ellipse", ring, "ring", "plain", *span))
        for text, start, end in self.story.values(figure):
            self._text(text, centre, "running" if end < inf else "value", "plain", start, end)

    def _window(self, figure: Figure) -> None:
        """Add α and β on the node's left, with each old value struck out as on paper."""
        place, story = self.layout.places[figure], self.story
        left = place.x - place.width / 2 - place.window
        for letter, edge, offset in (("α", "alpha", -0.5), ("β", "beta", 0.5)):
            x, y = left + 2 * LETTER, place.middle + offset * TOUCH_SIZE
            self._text(letter, (left, y), "window", "left", end=story.crossed.get(figure, inf))
            if self.picture.blank:
                rule = (x - 2, y + 6), (left + place.window, y + 6)
                self.shapes.append(TreeShape("line", rule, "rule"))
            history = figure.history(edge)
            times = [
                story.passed[figure.searched[seen - 1]] if seen else story.entered[figure]
                for seen, _ in history
            ]
            for (_, value), start, end in zip(history, times, [*times[1:], inf], strict=False):
                width = text_width(number(value))
                self._text(number(value), (x + width / 2, y), edge, "plain", start)
                if end < inf:
                    stroke = (x - 1, y + 5), (x + width + 1, y - 5)
                    self.shapes.append(TreeShape("line", stroke, "struck", start=end))
                x += width + LETTER
