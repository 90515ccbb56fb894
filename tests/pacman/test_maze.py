import contextlib
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minimaze.errors import LimitError, MinimazeError, UnknownNameError
from minimaze.pacman import Maze, MazeError, PacmanState, generate_maze, load_maze, search_rounds
from minimaze.pacman.catalogue import BUILT_IN, mazes_in
from minimaze.pacman.directions import neighbours
from minimaze.play.lineup import Lineup

SMALL = "%%%%%%\n%2o.P%\n%G.o %\n%%%%%%\n"


def test_cells_count_from_the_bottom_left_and_ghosts_by_rank():
    maze = Maze(SMALL)
    assert (maze.width, maze.height, maze.pacman_start) == (6, 4, (4, 2))
    assert maze.ghost_starts == ((1, 1), (1, 2))
    assert maze.dots == ((2, 1), (3, 2))
    assert maze.capsules == ((3, 1), (2, 2))


@pytest.mark.parametrize(
    "saved",
    [
        SMALL.replace("\n", "\r\n"),
        "\ufeff" + SMALL,
        f"\n\n{SMALL}\n  \n",
        SMALL.replace("\n", " \t\n"),
        "    " + SMALL.replace("\n", "\n    "),
        SMALL.rstrip(),
        SMALL.rstrip() + "%\n",
        SMALL.replace("\n", " 2 G. Pacman goes here\n").replace(" 2 G. Pacman goes here", "", 1),
    ],
)
def test_a_maze_reads_the_same_however_it_was_saved(saved, tmp_path):
    (tmp_path / "Mine.LAY").write_bytes(saved.encode())
    assert load_maze("mine", tmp_path) == Maze(SMALL)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "line 1, column 1: the maze is empty"),
        ("%%%\n%.%\n%%%", "line 1, column 1: the maze has no Pacman"),
        ("\n %%%%\n %PP%\n %%%%", "line 3, column 4: a second Pacman"),
        ("%%%%\n%P%\n%%%%", "line 2, column 4: this row has 3 cells and the first has 4"),
        ("%%%\n%P..%\n%%%", "line 2, column 3: a way out .* cut to the first row's width"),
        ("%%%\n%P%\n\n%%%", "line 3, column 1: this row is blank"),
        ("%%%%\n%P.%\n%% %", "line 3, column 3: a way out"),
        ("%%%%%%\n%P.%G%\n%%%%%%", "line 2, column 5: this ghost is walled in"),
    ],
)
def test_a_broken_maze_gets_its_place_and_mend(text, message):
    with pytest.raises(MazeError, match=f"^x.lay, {message}"):
        Maze(text, "x.lay")


def test_notes_past_the_first_rows_width_are_no_ghosts():
    maze = Maze("%%%%%%%\n%P . .%2\n% %%% %0\n%.   G%1\n%%%%%%%\n")
    assert search_rounds(PacmanState(maze), "minimax", 2).value == 8


def test_an_oversized_maze_is_refused():
    with pytest.raises(LimitError, match="256 by 256"):
        Maze("%" * 257)


@given(st.text("%%%%. oPG1\n\r\t", max_size=60))
def test_any_text_is_a_playable_maze_or_a_maze_error(text):
    with contextlib.suppress(MazeError):
        state = PacmanState(Maze(f"%%%%%\n%{text[:3]}%\n{text[3:]}"))
        assert search_rounds(state, "minimax", 1).action in state.legal_actions()


def test_the_users_layouts_come_first_under_either_contest_name(tmp_path):
    (tmp_path / "layouts").mkdir()
    (tmp_path / "layouts/contestClassic.lay").write_text(SMALL)
    assert load_maze("ultimateClassic", tmp_path) == Maze(SMALL)
    assert load_maze("contestClassic") == load_maze("ultimateClassic") != Maze(SMALL)


def test_an_unknown_maze_gets_the_nearest_names():
    with pytest.raises(UnknownNameError, match="Did you mean smallClassic"):
        load_maze("smalClassic")
    with pytest.raises(UnknownNameError, match="no maze file"):
        load_maze("nowhere/smallClassic.lay")


@pytest.mark.parametrize(("name", "counts"), [("small", (55, 2, 2)), ("ultimate", (69, 6, 3))])
def test_the_graded_mazes_hold_the_handouts_points(name, counts):
    maze = load_maze(f"{name}Classic")
    assert (len(maze.dots), len(maze.capsules), len(maze.ghost_starts)) == counts


def test_our_minimax_maze_gives_the_handouts_values_and_is_mostly_won():
    maze = load_maze("minimaxClassic")
    values = [search_rounds(PacmanState(maze), "minimax", depth).value for depth in (1, 2, 3, 4)]
    assert values == [9, 8, 7, -492]
    random.seed(0)
    match = Lineup(maze, "AlphaBetaAgent", {"depth": "4"}).match()
    assert sum(match.play().state.is_win() for _ in range(100)) > 50


def test_in_our_trapped_maze_minimax_takes_the_quickest_death():
    assert search_rounds(PacmanState(load_maze("trappedClassic")), "minimax", 3).value == -501


def test_each_course_maze_has_a_like_one_of_our_own_drawing(shared):
    for path in (shared / "course").glob("*/layouts/*.lay"):
        theirs, ours = load_maze(path), load_maze(path.stem)
        assert ours.walls != theirs.walls or len(set(ours.dots) ^ set(theirs.dots)) > 5
        assert (ours.width, ours.height) == (theirs.width, theirs.height)
        assert len(ours.capsules) == len(theirs.capsules)
        assert len(ours.ghost_starts) == len(theirs.ghost_starts)


@pytest.mark.parametrize("name", mazes_in(BUILT_IN))
def test_every_built_in_maze_can_be_cleared(name):
    maze = load_maze(name)
    assert set(maze.dots) <= set(dict(maze.walk(maze.pacman_start)))


@given(st.integers(), st.integers(9, 40), st.integers(7, 30), st.integers(0, 6), st.integers(0, 6))
def test_generated_mazes_are_whole_and_as_ordered(seed, width, height, ghosts, capsules):
    maze = generate_maze(seed, width, height, ghosts, capsules, dead_ends=0)
    assert maze == generate_maze(seed, width, height, ghosts, capsules, dead_ends=0)
    assert (maze.width, maze.height) == (width, height)
    assert (len(maze.ghost_starts), len(maze.capsules)) == (ghosts, capsules)
    assert len(list(maze.walk(maze.pacman_start))) == width * height - len(maze.walls)
    assert blind_ends(maze) == 0


def blind_ends(maze):
    return sum(len(set(neighbours(dot)) - maze.walls) == 1 for dot in maze.dots)


def test_the_share_of_dead_ends_is_heeded():
    few, many = (blind_ends(generate_maze(1, 60, 41, dead_ends=share)) for share in (0.2, 1))
    assert 0 < few < many / 2


def test_an_impossible_order_is_refused():
    with pytest.raises(MinimazeError, match="need a larger maze"):
        generate_maze(1, 9, 7, capsules=100)
    with pytest.raises(MinimazeError, match="from 9 by 7"):
        generate_maze(1, 5, 5)
