"""Drawing the board as pixels, and a game as a looping GIF."""

import io
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from minimaze.errors import LimitError
from minimaze.pacman import Maze, PacmanState
from minimaze.pacman.directions import Point
from minimaze.views.board import art
from minimaze.views.board.art import Disc, Look, Polygon, Shape
from minimaze.views.board.scene import Scene, Sprite, food, scene

_MAX_PIXELS = 12_000_000  # to paint at once; a larger picture is smoothed less
GIF_CELL = 24
MAX_GIF_PIXELS = 500_000_000  # in all frames together, which are held in memory
_MIN_FRAME_MS, _FRAME_MS, _LAST_FRAME_MS = 20, 50, 1500
_MAX_FRAMES_A_MOVE = 4
_BLENDS = 4  # steps from each colour to the background, for smooth edges
_COLOURS = (
    *(art.WALL_EDGE, art.WALL, art.DOT, art.YELLOW, art.WHITE, art.SCARED, art.PUPIL),
    *art.GHOST_COLOURS,
)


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


def game_gif(states: Sequence[PacmanState], scale: float = 1, frame_time: float = 0.1) -> bytes:
    """Return a GIF of `states`, which are one round, or `frame_time` seconds, apart."""
    maze, cell = states[0].maze, max(2, round(GIF_CELL * scale))
    steps = max(1, min(_MAX_FRAMES_A_MOVE, round(1000 * frame_time / _FRAME_MS)))
    times = [frame / steps for frame in range(steps * (len(states) - 1) + 1)]
    fit = MAX_GIF_PIXELS // (maze.width * (maze.height + 1) * cell**2)
    if len(times) > fit:
        raise LimitError(
            f"a GIF of this size holds at most {max(fit - 1, 0) // steps:,} moves. "
            "Choose fewer with --moves, or a smaller --scale."
        )
    first, *rest = _frames([scene(states, time) for time in times], cell)
    duration = max(_MIN_FRAME_MS, round(100 * frame_time / steps) * 10)
    durations = [duration] * len(rest) + [_LAST_FRAME_MS]
    file = io.BytesIO()
    first.save(
        file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, optimize=True
    )
    return file.getvalue()


def _frames(scenes: list[Scene], cell: int) -> Iterator[Image.Image]:
    walls, palette = backdrop(scenes[0].state.maze, cell), _palette()
    font = ImageFont.load_default(max(6, 0.7 * cell))
    drawn = None
    for moment in scenes:
        if moment.state is not drawn:
            drawn = moment.state
            board = Image.new("RGB", (walls.width, walls.height + cell), art.BACKGROUND)
            board.paste(walls)
            paste(board, food(drawn), cell)
            score = f"Score {drawn.score:.0f}"
            ImageDraw.Draw(board).text((cell // 3, walls.height), score, art.YELLOW, font)
        frame = board.copy()
        paste(frame, moment.actors, cell)
        yield frame.quantize(palette=palette, dither=Image.Dither.NONE)


def _palette() -> Image.Image:
    """Return the colours of all frames. With one palette, only what moves is stored."""
    ground = Image.new("RGB", (1, 1), art.BACKGROUND)
    shades = [
        Image.blend(ground, Image.new("RGB", (1, 1), colour), step / _BLENDS)
        for colour in _COLOURS
        for step in range(1, _BLENDS + 1)
    ]
    palette = Image.new("P", (1, 1))
    palette.putpalette(b"".join(shade.tobytes() for shade in (ground, *shades)))
    return palette
