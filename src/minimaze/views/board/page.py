"""A game as one self-contained web page."""

import zlib
from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement

from minimaze.common.templating import render
from minimaze.errors import LimitError
from minimaze.pacman import Game, PacmanState
from minimaze.pacman.recording import rounds
from minimaze.views.board import art, svg
from minimaze.views.board.art import Look
from minimaze.views.board.card import Card
from minimaze.views.board.scene import food, scene

MAX_MOVES = 5_000


class TimelineEvent(NamedTuple):
    """A mark on the time line."""

    move: int
    kind: str
    label: str

    @property
    def frame(self) -> int:
        """Return the move before which the mark is shown. The game's end is after its move."""
        return self.move + (self.kind in ("win", "death"))


def check_length(moves: range) -> None:
    if len(moves) > MAX_MOVES:
        raise LimitError(f"a page holds at most {MAX_MOVES:,} moves. Choose some with --moves.")


def game_page(
    game: Game,
    moves: range,
    heading: str = "",
    cards: Sequence[Card] = (),
    last_chance: int | None = None,
    frame_time: float = 0.1,
    *,
    hindsight: str = "",
    scale: float = 1,
    focus: tuple[int, Card] | None = None,
) -> str:
    """Return the page for those of Pacman's moves, with a card for each or for none.

    `hindsight` is what the last frame of a lost game says of his last chance.
    With `focus`, the page opens at that move, and always shows that card.
    """
    states = rounds(game)[moves.start - 1 : moves.stop]
    marks = [*_events(states, moves)]
    marks += [
        TimelineEvent(move, "suspect", "not a correct search's move")
        for move, card in zip(moves, cards, strict=False)
        if card["suspect"]
    ]
    if last_chance not in moves:
        last_chance = None
    if last_chance:
        marks.append(TimelineEvent(last_chance, "chance", "the last chance to live"))
    if focus:
        marks.append(TimelineEvent(focus[0], "chance", "the move that the advice is about"))
    shows_end = game.ending and moves.stop > game.pacman_moves
    looks: dict[Look, int] = {}
    data = {
        "first": moves.start,
        "frames": _frames(states, looks),
        "cards": [{**card, "terms": [term[:3] for term in card["terms"]]} for card in cards],
        "meanings": {term[0]: term[3] for card in cards for term in card["terms"]},
        "colours": [art.agent_colour(agent) for agent in range(game.start.num_agents)],
        "ending": game.ending_line() if shows_end else "",
        "hindsight": hindsight if shows_end else "",
        "lastChance": last_chance if shows_end else None,
        "seconds": frame_time,
        "focus": focus and {"move": focus[0], "card": focus[1]},
        "fingerprint": zlib.crc32(f"{game.start.maze}{game.moves}{moves}".encode()),
    }
    scores = [state.score for state in states]
    return render(
        __package__,
        "page.html",
        title=heading or game.start.maze.name,
        board=svg.markup(_board(states[0], looks)),
        moves=moves,
        marks=sorted(marks),
        plot=" ".join(f"{index},{-score:.0f}" for index, score in enumerate(scores)),
        low=int(min(scores)),
        high=int(max(scores)),
        data=data,
        scale=scale,
        aspect=round(game.start.maze.width / game.start.maze.height, 3),
    )


def notebook_frame(game: Game) -> str | None:
    """Return the page in an iframe, so that its script and style stay out of the notebook."""
    if game.pacman_moves > MAX_MOVES:
        return None
    page = escape(game_page(game, range(1, game.pacman_moves + 1)))
    frame = 'title="Pacman" sandbox="allow-scripts" style="width: 100%; height: 680px; border: 0"'
    return f'<iframe {frame} srcdoc="{page}"></iframe>'


def _events(states: Sequence[PacmanState], moves: range) -> Iterator[TimelineEvent]:
    for move, (before, after) in zip(moves, pairwise(states), strict=True):
        if len(after.capsules) < len(before.capsules):
            yield TimelineEvent(move, "capsule", "a capsule")
        if after.ghosts_eaten > before.ghosts_eaten:
            yield TimelineEvent(move, "ghost", "a ghost eaten")
        if after.is_over():
            kind, label = ("win", "the win") if after.is_win() else ("death", "his death")
            yield TimelineEvent(move, kind, label)


def _frames(states: Sequence[PacmanState], looks: dict[Look, int]) -> list[dict[str, Any]]:
    """Return what the script draws for each state.

    `bite` is Pacman's look on his way there. `ate` is an index into the first state's food.
    """

    def look_number(look: Look) -> int:
        return looks.setdefault(look, len(looks))

    uneaten = {cell: index for index, cell in enumerate((*states[0].dots, *states[0].capsules))}
    frames = []
    for time, state in enumerate(states):
        x, y = state.pacman.position
        frames.append(
            {
                "score": int(state.score),
                "ate": uneaten.pop((int(x), int(y)), None),
                "bite": look_number(scene(states, max(0, time - 0.5)).actors[-1].look),
                "actors": [[look_number(s.look), *s.centre] for s in scene(states, time).actors],
            }
        )
    return frames


def _board(start: PacmanState, looks: dict[Look, int]) -> Element:
    board = svg.canvas(start.maze, start.maze.width, start.maze.height)
    board.attrib |= {"id": "board", "role": "img", "aria-label": "the maze"}
    definitions = SubElement(board, "defs")
    for look, number in looks.items():
        svg.draw(SubElement(definitions, "g", id=f"look{number}"), art.sprite(look))
    food_group = SubElement(board, "g", id="food")
    for sprite in food(start):
        svg.draw_sprite(food_group, sprite)
    SubElement(board, "g", id="trails")
    actors = SubElement(board, "g", id="actors")
    for _ in range(start.num_agents):
        SubElement(actors, "use")
    return board
