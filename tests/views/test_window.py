"""The real window, on a virtual screen, driven by real key presses."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest
from PIL import ImageGrab

from minimaze.pacman.recording import load_recording

CORNER = "%%%%%%%\n%%%%.%%\n%P...%%\n%%%%%%%\n%.G  %%\n%%%%%%%"
RING = "%%%%%%%\n%P....%\n%.%%%.%\n%..G..%\n%%%%%%%"
SLOW = """
import signal, time
signal.signal(signal.SIGINT, signal.SIG_IGN)  # as in a script's background job
class Slow:
    def getAction(self, state):
        while True:
            time.sleep(0.05)
"""


@pytest.fixture(scope="module")
def screen(need):
    need(shutil.which("Xvfb") and shutil.which("xdotool"), "Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1024x768x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


class Desk:
    def __init__(self, screen, folder):
        self.screen, self.folder = screen, folder
        self.env = {**os.environ, "DISPLAY": screen, "SDL_VIDEODRIVER": "x11"}

    def play(self, maze, *flags):
        (self.folder / "maze.lay").write_text(maze)
        self.game = subprocess.Popen(
            [sys.executable, "-m", "minimaze", "play", "-l", "maze", "-s", "1", *flags],
            cwd=self.folder,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def xdotool(self, *arguments):
        command = ["xdotool", *arguments]
        return subprocess.run(command, env=self.env, capture_output=True, text=True).stdout.strip()

    def title(self):
        return self.xdotool("search", "--class", "minimaze", "getwindowname")

    def press(self, *keys):
        self.xdotool("search", "--class", "minimaze", "windowfocus", "--sync")
        self.xdotool("key", *keys)

    def until(self, is_so):
        deadline = time.monotonic() + 30
        while not is_so():
            assert self.game.poll() is None, self.game.communicate()
            assert time.monotonic() < deadline, self.title()
            time.sleep(0.05)

    def until_title(self, words):
        self.until(lambda: words in self.title())

    def result(self):
        out, errors = self.game.communicate(timeout=60)
        assert not errors
        assert not self.title()
        return self.game.returncode, out


@pytest.fixture
def desk(screen, tmp_path):
    desk = Desk(screen, tmp_path)
    yield desk
    desk.game.kill()
    desk.game.communicate()


def test_keys_move_pacman_pause_and_quit(desk):
    desk.play(CORNER, "-r")
    desk.until_title("move 0, score 0")
    time.sleep(0.3)
    desk.press("Right", "w")

    def has_eaten_four_dots_and_stopped():
        moves, score = map(int, re.findall(r"-?\d+", desk.title())[:2])
        return moves >= 6 and score == 40 - moves

    desk.until(has_eaten_four_dots_and_stopped)
    desk.press("p")
    desk.until_title("paused")
    time.sleep(0.3)
    paused = desk.title()
    time.sleep(0.4)
    assert desk.title() == paused
    desk.press("q")
    assert desk.result() == (0, "Recorded in recorded-game-1.json\n")
    moves = load_recording(desk.folder / "recorded-game-1.json").game.moves[::2]
    assert moves[:5] == ["East", "East", "East", "North", "Stop"]


def test_a_paused_game_shows_its_reasons_and_is_the_same_game_as_with_no_display(desk, minimaze):
    agent = "-p", "ExpectimaxAgent", "--max-moves", "12", "-n", "2"
    desk.play(RING, *agent, "--frameTime", "-1")
    desk.until_title("after move 0")

    def panel_has_a_title():
        right = ImageGrab.grab(xdisplay=desk.screen).crop((660, 0, 1024, 768))
        return any(r > 240 and g > 200 and b < 80 for _, (r, g, b) in right.getcolors(10**6))

    desk.until(panel_has_a_title)
    desk.press("Right", "space")
    desk.until_title("after move 2")
    desk.press(*["plus"] * 6, "p")
    assert desk.result() == (0, minimaze("play", "-l", "maze", "-s", 1, "-q", *agent).stdout)


def test_the_window_answers_while_an_agent_thinks(desk):
    (desk.folder / "slow.py").write_text(SLOW)
    desk.play(RING, "-p", "slow.py:Slow")
    desk.until_title("speed 1x")
    desk.press("plus")
    desk.until_title("speed 1.4x")
    desk.press("Escape")
    assert desk.result() == (0, "")


def test_ctrl_c_closes_the_window_and_saves_the_game(desk):
    desk.play(RING, "-r")
    desk.until_title("move 0")
    desk.game.send_signal(signal.SIGINT)
    assert desk.result() == (130, "Recorded in recorded-game-1.json\n")
