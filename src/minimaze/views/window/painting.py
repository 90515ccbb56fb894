"""Shapes and words as pygame's surfaces, with no other library: a student's kit has none."""

import io
from collections.abc import Iterable
from functools import lru_cache
from xml.etree.ElementTree import Element, SubElement

import pygame

from minimaze.pacman import Maze
from minimaze.views.board import art, svg
from minimaze.views.board.art import Look, Shape

_FONT_SCALE = 1.4  # pygame shrinks its own font
_SMOOTHING = 3  # small letters are spaced unevenly, so they are set large and shrunk


def paint(
    shapes: Iterable[Shape], cells: tuple[int, int], cell: int, shift: float = 0
) -> pygame.Surface:
    """Draw shapes on a clear ground, with `cell` pixels to a cell. They go by SVG, to be smooth."""
    picture = Element("svg", width=str(cells[0] * cell), height=str(cells[1] * cell))
    svg.draw(
        SubElement(picture, "g", transform=f"scale({cell}) translate({shift} {shift})"), shapes
    )
    return pygame.image.load(io.BytesIO(svg.markup(picture).encode()), "shapes.svg")


def backdrop(maze: Maze, cell: int) -> pygame.Surface:
    walls = paint(art.walls(maze), (maze.width, maze.height), cell)
    surface = pygame.Surface(walls.get_size())
    surface.fill(art.BACKGROUND)
    surface.blit(walls)
    return surface


@lru_cache(maxsize=256)
def sprite(look: Look, cell: int) -> pygame.Surface:
    return paint(art.sprite(look), (1, 1), cell, shift=0.5)


@lru_cache(maxsize=256)
def text(words: str, size: int, colour: str, width: int = 0) -> pygame.Surface:
    """Draw text, wrapped to `width` pixels if that is given."""
    large = _font(size).render(words.replace("\0", ""), True, colour, None, width * _SMOOTHING)
    return pygame.transform.smoothscale_by(large, 1 / _SMOOTHING)


@lru_cache
def _font(size: int) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(None, round(size * _FONT_SCALE * _SMOOTHING))
