"""The sprites, and their places, at one moment of a game."""

from collections.abc import Sequence
from math import ceil, floor, pi, sin
from typing import NamedTuple

from minimaze.pacman import PacmanState, Piece
from minimaze.pacman.directions import Point, manhattan
from minimaze.views.board.art import MOUTH_STEPS, Look, place

FLASH_MOVES = 12


class Sprite(NamedTuple):
    look: Look
    centre: Point


class Scene(NamedTuple):
    """`state` gives the dots and the score; `actors` are the ghosts and then Pacman."""

    state: PacmanState
    actors: list[Sprite]


def is_flashing(scared_timer: int) -> bool:
    """Return whether a scared ghost is white: two moves in four, as its timer runs out."""
    return 0 < scared_timer <= FLASH_MOVES and scared_timer % 4 in (0, 3)


def food(state: PacmanState) -> list[Sprite]:
    kinds = ((Look("dot"), state.dots), (Look("capsule"), state.capsules))
    return [Sprite(look, place(state.maze, cell)) for look, cells in kinds for cell in cells]


def scene(states: Sequence[PacmanState], time: float = 0) -> Scene:
    """Return the scene `time` rounds after the first of `states`, which are a round apart."""
    before, after, part = states[floor(time)], states[ceil(time)], time % 1
    state = before if part < 0.5 else after

    def between(old: Piece, new: Piece) -> Point:
        if manhattan(old.position, new.position) > 1:  # an eaten ghost jumps home
            return place(state.maze, (old if state is before else new).position)
        (x, y), (to_x, to_y) = old.position, new.position
        return place(state.maze, (x + (to_x - x) * part, y + (to_y - y) * part))

    bite = sin(pi * part) if before.pacman.position != after.pacman.position else 0
    mouth = Look("pacman", after.pacman.heading, round(MOUTH_STEPS * (1 - bite)))
    pacman = Sprite(
        Look("dead") if before.is_loss() else mouth, between(before.pacman, after.pacman)
    )
    actors = []
    for number, (old, new) in enumerate(zip(before.ghosts, after.ghosts, strict=True), 1):
        timer = (old if state is before else new).scared_timer
        kind = "flashing" if is_flashing(timer) else "scared" if timer else "ghost"
        actors.append(Sprite(Look(kind, new.heading, 0 if timer else number), between(old, new)))
    return Scene(state, [*actors, pacman])
