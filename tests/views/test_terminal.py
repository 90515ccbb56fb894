import io
import re
import sys

import pytest

from minimaze.pacman import Game, Maze, PacmanState, generate_maze
from minimaze.views.terminal import Terminal

LANE = "%%%%%%\n%P ..%\n%%%%%%"
AGENT = ("play", "-l", "lane", "-p", "LeftTurnAgent", "-s", 1)


class Console(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def show(monkeypatch):
    def on_a_terminal(maze, moves, frame_time=0, **environment):
        for name, value in {
            "TERM": "xterm",
            "NO_COLOR": "",
            "COLUMNS": "80",
            "LINES": "24",
            **environment,
        }.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(sys, "stdout", console := Console())
        game, display = Game(PacmanState(maze)), Terminal(frame_time)
        display.start(game)
        for action in moves:
            game.push(action)
            display.update(game)
        return console.getvalue()

    return on_a_terminal


def test_a_terminal_is_redrawn_in_place_and_in_colour(show):
    frames = show(Maze(LANE), ["East", "East"]).split("\x1b[4F")
    assert [frame.count("\n") for frame in frames] == [4, 4, 4]
    assert "\x1b[1;93m<" in frames[0]
    assert "Score: 8" in frames[2]
    assert not re.search(r"\x1b\[[\d;]*m", show(Maze(LANE), [], NO_COLOR="1"))


def test_a_large_maze_is_cropped_around_pacman(show):
    rows = re.sub(r"\x1b\[[\d;]*\w", "", show(generate_maze(1, 120, 60), [])).splitlines()
    assert len(rows) < 24
    assert max(map(len, rows)) < 80
    assert "<" in "".join(rows)


def test_a_negative_frame_time_waits_for_enter(show, monkeypatch):
    monkeypatch.setattr(sys, "stdin", keys := io.StringIO("\n\n\n"))
    show(Maze(LANE), ["East", "East"], frame_time=-1)
    assert keys.read() == "\n"


@pytest.mark.parametrize("environment", [{}, {"DISPLAY": "no such display"}])
def test_with_no_display_an_agents_game_is_plain_text(minimaze, tmp_path, environment):
    if sys.platform != "linux":
        pytest.skip("other systems have a display")
    (tmp_path / "lane.lay").write_text(LANE)
    done = minimaze(*AGENT, "--frameTime", 60, env=environment)
    assert done.stderr == "There is no display for a window, so the game is shown as text.\n"
    assert done.stdout.startswith("%%%%%%\n%< ..%\n%%%%%%\nScore: 0\n\n%%%%%%\n% <..%")
    assert done.stdout == minimaze(*AGENT, "-t").stdout

    refused = minimaze("play", "-l", "lane", env=environment)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "the keyboard game needs a window" in refused.stderr
