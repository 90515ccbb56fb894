"""A game that is going on, as frames that the page shows one after another."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement

from minimaze.pacman import Game
from minimaze.views.board import art, svg
from minimaze.views.board.scene import Sprite, food, scene


def first_frame(game: Game) -> dict[str, Any]:
    """It brings the board: the walls, the food, and an empty group for each actor."""
    maze = game.start.maze
    board = svg.canvas(maze, maze.width, maze.height)
    for sprite in food(game.state):
        svg.draw_sprite(SubElement(board, "g", {"data-cell": _cell(sprite)}), sprite)
    for _ in range(game.start.num_agents):
        SubElement(board, "g", {"class": "actor"})
    return {"board": svg.markup(board), **frame(game)}


def frame(game: Game) -> dict[str, Any]:
    playing = f"Move {game.pacman_moves}, score {game.state.score:.0f}"
    return {
        "actors": [[_drawing(look), *centre] for look, centre in scene([game.state]).actors],
        "food": [_cell(sprite) for sprite in food(game.state)],
        "status": game.ending_line() if game.ending else playing,
        "over": game.ending is not None,
    }


def _cell(sprite: Sprite) -> str:
    return str(sprite.centre)


def _drawing(look: art.Look) -> str:
    group = Element("g")
    svg.draw(group, art.sprite(look))
    return svg.markup(group)
