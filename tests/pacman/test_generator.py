"""The generator's styles. test_maze.py has the classic one's shape."""

import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minimaze.errors import MinimazeError
from minimaze.pacman import generate_maze
from minimaze.pacman.directions import manhattan


@pytest.mark.parametrize(("style", "checksum"), [("classic", 1045465814), ("varied", 2880011537)])
def test_a_seed_keeps_its_maze(style, checksum):
    mazes = (generate_maze(s, 9 + s, 7 + s % 17, s % 5, s % 4, s % 3 / 2, style) for s in range(40))
    assert zlib.crc32("".join(map(str, mazes)).encode()) == checksum


@given(st.integers(), st.integers(9, 30), st.integers(7, 20), st.integers(0, 5), st.integers(0, 5))
def test_varied_mazes_are_whole_and_as_ordered(seed, width, height, ghosts, capsules):
    maze = generate_maze(seed, width, height, ghosts, capsules, 0.5, "varied")
    assert (maze.width, maze.height) == (width, height)
    assert (len(maze.ghost_starts), len(maze.capsules)) == (ghosts, capsules)
    assert len(list(maze.walk(maze.pacman_start))) + len(maze.walls) == width * height
    assert maze.dots


def test_varied_mazes_differ_in_kind():
    def has_room(maze):
        floor = {cell for cell, _ in maze.walk(maze.pacman_start)}
        return any({(x + 1, y), (x, y + 1), (x + 1, y + 1)} <= floor for x, y in floor)

    mazes = [generate_maze(seed, ghosts=2, style="varied") for seed in range(30)]
    assert {has_room(maze) for maze in mazes} == {True, False}
    assert {manhattan(*maze.ghost_starts) > 8 for maze in mazes} == {True, False}
    assert {m.walls == {(19 - x, y) for x, y in m.walls} for m in mazes} == {True, False}


def test_an_unknown_style_is_named():
    with pytest.raises(MinimazeError, match="Did you mean varied"):
        generate_maze(1, style="varid")
