"""A moment of a game as SVG."""

import textwrap
from collections.abc import Iterable, Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from minimaze.common.words import printable
from minimaze.pacman import Maze, PacmanState
from minimaze.pacman.directions import Point
from minimaze.views.board import art
from minimaze.views.board.art import Disc, Polygon, Shape
from minimaze.views.board.card import Card
from minimaze.views.board.scene import Sprite, food, scene

CELL = 28
_LINE_HEIGHT, _LETTERS_A_CELL = 0.7, 3.3
_MIN_TEXT_CELLS = 16


def state_svg(state: PacmanState, shown: Card | None = None, scale: float = 1) -> str:
    """Draw the position and its score. With a card, add the expected line and the reasons."""
    maze = state.maze
    width = max(maze.width, _MIN_TEXT_CELLS) if shown else maze.width
    words = [f"Score {state.score:.0f}"]
    if shown:
        words = [f"{shown['title']}. {words[0]}.", *shown["notes"], shown["method"]]
        words += [f"{a}: {value} {tags and f'({tags})'}" for a, value, tags in shown["actions"]]
        words += [shown["line"], shown["leaf"]]
        words += [
            f"{name}: {value and f'{value}, '}{points}" for name, value, points, _ in shown["terms"]
        ]
    lines = [line for each in words for line in textwrap.wrap(each, int(width * _LETTERS_A_CELL))]
    height = maze.height + _LINE_HEIGHT * (len(lines) + 0.5)

    svg = canvas(maze, width, height)
    svg.attrib |= {"width": f"{width * CELL * scale:.0f}", "height": f"{height * CELL * scale:.0f}"}
    for sprite in food(state):
        draw_sprite(svg, sprite)
    draw(svg, art.trails(shown["paths"] if shown else []))
    for sprite in scene([state]).actors:
        draw_sprite(svg, sprite)
    # Browsers draw tiny fonts badly, so the text is set large and scaled down.
    font = {"font-family": "sans-serif", "font-size": "14", "transform": f"scale({1 / CELL:.5f})"}
    text = SubElement(svg, "g", font)
    for row, line in enumerate(lines):
        y = CELL * (maze.height + _LINE_HEIGHT * (row + 0.8))
        colour = art.TEXT if row else art.YELLOW
        SubElement(text, "text", x="8", y=f"{y:.0f}", fill=colour).text = printable(line)
    return markup(svg)


def maze_svg(maze: Maze) -> str:
    return state_svg(PacmanState(maze, len(maze.ghost_starts)))


def canvas(maze: Maze, width: float, height: float) -> Element:
    """Draw the background and the walls. A unit is a cell."""
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width:g} {height:g}")
    SubElement(svg, "rect", width=f"{width:g}", height=f"{height:g}", fill=art.BACKGROUND)
    draw(svg, art.walls(maze))
    return svg


def draw_sprite(parent: Element, sprite: Sprite) -> None:
    group = SubElement(parent, "g", transform=f"translate({_points([sprite.centre])})")
    draw(group, art.sprite(sprite.look))


def draw(parent: Element, shapes: Iterable[Shape]) -> None:
    for shape in shapes:
        if isinstance(shape, Disc):
            x, y = (f"{each:.5g}" for each in shape.centre)
            SubElement(parent, "circle", cx=x, cy=y, r=f"{shape.radius:.3g}", fill=shape.colour)
        elif isinstance(shape, Polygon):
            SubElement(parent, "polygon", points=_points(shape.points), fill=shape.colour)
        else:
            path = "".join(f"M{_points(line)}" for line in shape.lines)
            pen = {"stroke-width": f"{shape.width:g}", "stroke": shape.colour, "fill": "none"}
            pen |= {"stroke-linecap": "round", "stroke-linejoin": "round"}
            SubElement(parent, "path", pen, d=path)


def markup(svg: Element) -> str:
    return ElementTree.tostring(svg, encoding="unicode")


def _points(points: Sequence[Point]) -> str:
    return " ".join(f"{round(x, 3):g},{round(y, 3):g}" for x, y in points)
