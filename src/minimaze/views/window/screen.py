"""Draw the window: the maze, the bar beneath it, and the panel of a paused game.

This uses only pygame, because a student's kit has no other drawing library.
"""

import io
from collections.abc import Iterable
from functools import lru_cache
from math import ceil
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement

import pygame

from minimaze.pacman import Maze, PacmanState
from minimaze.views.board import art, svg
from minimaze.views.board.art import Look, Shape
from minimaze.views.board.scene import Sprite, food, scene
from minimaze.views.window.playback import USUAL_SECONDS, Playback

if TYPE_CHECKING:
    from minimaze.views.board.card import Card

CELL, BAR, MARGIN, MIN_WIDTH = 36, 60, 12, 480
PANEL_WIDTH, PANEL_HEIGHT = 400, 600
_FONT_SCALE = 1.4  # pygame shrinks its own font
_SMOOTHING = 3  # small letters are spaced unevenly, so they are set large and shrunk


class Screen:
    def __init__(self, zoom: float) -> None:
        self.zoom = zoom
        self._maze: Maze | None = None
        self._caption = ""
        self._size = (0, 0)

    def draw(self, playback: Playback) -> None:
        moment = scene(playback.states, playback.time)
        if moment.state.maze != self._maze:
            self._lay_out(moment.state)
        move = playback.move_to_explain
        width, height = self._area
        size = (width, height) if move is None else (width + PANEL_WIDTH, max(height, PANEL_HEIGHT))
        if size != self._size:
            self._size, self.surface = size, pygame.display.set_mode(size)
            _keep_on_desktop(size)
        self.surface.fill(art.BACKGROUND)
        self._show_food(moment.state)
        self.surface.blit(self._board, self._origin)
        if move is not None:
            self._draw_reasons(playback.cards.get(move), move == playback.time + 1)
        for sprite in moment.actors:
            self._blit(self.surface, sprite, self._origin)
        self._draw_bar(playback, moment.state)
        pygame.display.flip()

    def _lay_out(self, state: PacmanState) -> None:
        self._maze = maze = state.maze
        room_x, room_y = pygame.display.get_desktop_sizes()[0]
        fits = min(
            (room_x - PANEL_WIDTH - 2 * MARGIN) // maze.width, (room_y - 3 * BAR) // maze.height
        )
        usual = min(CELL, fits)
        most = min((room_x - 2 * MARGIN) // maze.width, (room_y - 2 * BAR) // maze.height)
        self._cell = max(2, min(round(usual * self.zoom), most))
        self._walls = _backdrop(maze, self._cell)
        self._board = self._walls.copy()
        self._food: set[Sprite] = set()
        self._food_state: PacmanState | None = None
        self._card: Card | None = None
        width, height = self._walls.get_size()
        self._area = max(width + 2 * MARGIN, MIN_WIDTH), height + MARGIN + BAR
        self._origin = (self._area[0] - width) // 2, MARGIN
        pygame.display.set_icon(_sprite_image(Look("pacman", variant=art.MOUTH_STEPS), 64))

    def _show_food(self, state: PacmanState) -> None:
        """Draw again the cells whose food has changed."""
        if state is self._food_state:
            return
        wanted = set(food(state))
        for gone in self._food - wanted:
            corner = art.corner(gone.centre, self._cell)
            self._board.blit(self._walls, corner, (*corner, self._cell, self._cell))
        for new in wanted - self._food:
            self._blit(self._board, new, (0, 0))
        self._food, self._food_state = wanted, state

    def _blit(self, target: pygame.Surface, sprite: Sprite, origin: tuple[int, int]) -> None:
        x, y = art.corner(sprite.centre, self._cell)
        target.blit(_sprite_image(sprite.look, self._cell), (origin[0] + x, origin[1] + y))

    def _draw_bar(self, playback: Playback, state: PacmanState) -> None:
        width, top = self._area[0], self._area[1] - BAR
        move = f"{'after ' if playback.paused else ''}move {ceil(playback.time)}"
        speed = USUAL_SECONDS / playback.round_seconds if playback.round_seconds else 0
        pace = "paused" if playback.paused else f"speed {speed:.2g}x" if speed else "full speed"
        status = _text(f"{move}, {pace}", 15, art.FAINT)
        self.surface.blit(_text(f"Score {state.score:.0f}", 22, art.YELLOW), (2 * MARGIN, top + 2))
        self.surface.blit(status, (width - 2 * MARGIN - status.get_width(), top + 8))
        self.surface.blit(_text(_hint(playback), 13, art.FAINT), (2 * MARGIN, top + 34))

        banner = playback.ending if playback.time == playback.last else ""
        if playback.steered and not playback.heading:
            banner = "Press an arrow key or W, A, S, D"
        if banner:
            words = _text(banner, 18, art.TEXT, width - 6 * MARGIN)
            pacman_is_low = state.pacman.position[1] < state.maze.height / 2
            box = words.get_rect(center=(width // 2, top * (1 if pacman_is_low else 3) // 4))
            pygame.draw.rect(self.surface, art.PANEL, box.inflate(32, 20), border_radius=10)
            pygame.draw.rect(self.surface, art.YELLOW, box.inflate(32, 20), 2, border_radius=10)
            self.surface.blit(words, box)

        caption = f"minimaze: {state.maze.name}, {move}, score {state.score:.0f}, {pace}"
        if caption != self._caption:
            self._caption = caption
            pygame.display.set_caption(caption)

    def _draw_reasons(self, card: "Card | None", with_trails: bool) -> None:
        left = self._area[0]
        self.surface.fill(art.PANEL, (left, 0, PANEL_WIDTH, self._size[1]))
        if card is None:
            self.surface.blit(_text("Thinking...", 15, art.FAINT), (left + MARGIN, MARGIN))
            return
        if card is not self._card:
            assert self._maze
            cells = self._maze.width, self._maze.height
            self._card, self._panel = card, _panel(card, self._size[1])
            self._trails = _paint(art.trails(card["paths"]), cells, self._cell)
        self.surface.blit(self._panel, (left, 0))
        if with_trails:
            self.surface.blit(self._trails, self._origin)


def _keep_on_desktop(size: tuple[int, int]) -> None:
    """Move a window back from past the screen's edge, unless it is on a second monitor."""
    desktop = pygame.Rect((0, 0), pygame.display.get_desktop_sizes()[0])
    window = pygame.Rect(pygame.display.get_window_position(), size)
    if desktop.collidepoint(window.topleft) and not desktop.contains(window):
        pygame.display.set_window_position(window.clamp(desktop.inflate(0, -2 * BAR)).topleft)


def _hint(playback: Playback) -> str:
    if playback.steered:
        return "Arrows or WASD: steer    P: pause    + -: speed    Q: quit"
    if playback.paused:
        return f"Left, Right: step    {'P' if playback.by_key else 'Space'}: play    Q: quit"
    why = " and ask why" if playback.explains else ""
    return f"Space: pause{why}    Left, Right: step    + -: speed    Q: quit"


def _panel(card: "Card", height: int) -> pygame.Surface:
    """Draw the card in the largest font that fits."""
    inner = PANEL_WIDTH - 2 * MARGIN
    for size in range(15, 9, -1):
        panel = pygame.Surface((PANEL_WIDTH, height), pygame.SRCALPHA)
        blocks = [
            (card["title"], art.YELLOW, []),
            *((note, art.TEXT, []) for note in card["notes"]),
            (card["method"], art.FAINT, card["actions"]),
            (card["line"], art.FAINT, []),
            (card["leaf"], art.FAINT, [term[:3] for term in card["terms"]]),
        ]
        y = MARGIN
        for words, colour, rows in filter(lambda block: block[0], blocks):
            paragraph = _text(words, size + 4 * (colour == art.YELLOW), colour, inner)
            y = panel.blit(paragraph, (MARGIN, y)).y + paragraph.get_height() + 4
            for row in rows:
                for cell, x in zip(row, (0.03, 0.5, 0.76), strict=True):
                    panel.blit(_text(cell, size, art.TEXT), (MARGIN + x * inner, y))
                y += size + 5
            y += 6
        if y <= height:
            break
    return panel


def _paint(
    shapes: Iterable[Shape], cells: tuple[int, int], cell: int, shift: float = 0
) -> pygame.Surface:
    """Draw shapes on a transparent surface, `cell` pixels to a cell. SVG makes them smooth."""
    picture = Element("svg", width=str(cells[0] * cell), height=str(cells[1] * cell))
    svg.draw(
        SubElement(picture, "g", transform=f"scale({cell}) translate({shift} {shift})"), shapes
    )
    return pygame.image.load(io.BytesIO(svg.markup(picture).encode()), "shapes.svg")


def _backdrop(maze: Maze, cell: int) -> pygame.Surface:
    walls = _paint(art.walls(maze), (maze.width, maze.height), cell)
    surface = pygame.Surface(walls.get_size())
    surface.fill(art.BACKGROUND)
    surface.blit(walls)
    return surface


@lru_cache(maxsize=256)
def _sprite_image(look: Look, cell: int) -> pygame.Surface:
    return _paint(art.sprite(look), (1, 1), cell, shift=0.5)


@lru_cache(maxsize=256)
def _text(words: str, size: int, colour: str, width: int = 0) -> pygame.Surface:
    """Draw text, wrapped to `width` pixels if that is given."""
    large = _font(size).render(words.replace("\0", ""), True, colour, None, width * _SMOOTHING)
    return pygame.transform.smoothscale_by(large, 1 / _SMOOTHING)


@lru_cache
def _font(size: int) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(None, round(size * _FONT_SCALE * _SMOOTHING))
