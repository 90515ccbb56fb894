"""Shapes as pixels, for the window and for GIFs."""

from collections.abc import Iterable
from functools import lru_cache

from PIL import Image, ImageDraw

from minimaze.pacman import Maze
from minimaze.pacman.directions import Point
from minimaze.views.board import art
from minimaze.views.board.art import Disc, Look, Polygon, Shape
from minimaze.views.board.scene import Sprite

_MAX_PIXELS = 12_000_000  # to paint at once; a larger picture is smoothed less


def paint(
    shapes: Iterable[Shape], cells: tuple[int, int], cell: int, shift: float = 0
) -> Image.Image:
    """Paint shapes at `cell` pixels to a cell. They are drawn large and shrunk, to be smooth."""
    smoothing = max(1, min(4, int((_MAX_PIXELS / cells[0] / cells[1]) ** 0.5 / cell)))
    scale = cell * smoothing
    image = Image.new("RGBA", (cells[0] * scale, cells[1] * scale))
    pen = ImageDraw.Draw(image)

    def pixels(points: Iterable[Point]) -> list[Point]:
        return [((x + shift) * scale - 0.5, (y + shift) * scale - 0.5) for x, y in points]

    def disc(centre: Point, radius: float, colour: str) -> None:
        x, y = centre
        pen.ellipse(pixels([(x - radius, y - radius), (x + radius, y + radius)]), colour)

    for shape in shapes:
        if isinstance(shape, Disc):
            disc(*shape)
        elif isinstance(shape, Polygon):
            pen.polygon(pixels(shape.points), shape.colour)
        else:
            for line in shape.lines:
                pen.line(pixels(line), shape.colour, round(shape.width * scale) + 1)
                for point in line:
                    disc(point, shape.width / 2, shape.colour)
    return image.reduce(smoothing)


def backdrop(maze: Maze, cell: int) -> Image.Image:
    walls = paint(art.walls(maze), (maze.width, maze.height), cell)
    image = Image.new("RGB", walls.size, art.BACKGROUND)
    image.paste(walls, mask=walls)
    return image


@lru_cache(maxsize=256)
def sprite_image(look: Look, cell: int) -> Image.Image:
    return paint(art.sprite(look), (1, 1), cell, shift=0.5)


def paste(image: Image.Image, sprites: Iterable[Sprite], cell: int) -> None:
    for look, centre in sprites:
        picture = sprite_image(look, cell)
        image.paste(picture, art.corner(centre, cell), picture)
