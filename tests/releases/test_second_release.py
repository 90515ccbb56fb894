"""The files in 1.1/ were made by release 1.1."""

import json
import shutil
from pathlib import Path

import pytest
from grading.editions import courses

from minimaze.cli import main
from minimaze.pacman.edition import edition_from_json
from minimaze.pacman.recording import load_recording

FILES = Path(__file__).with_name("1.1")


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "copy"))


def test_a_recording_keeps_its_game_and_its_rules():
    game = load_recording(Path("recording.json")).game
    assert (game.state.score, game.state.maze.rules.scared_time) == (527, 25)


def test_an_editions_file_is_read_whole():
    stored = json.loads(Path("edition.json").read_text())
    assert json.loads(edition_from_json(stored).as_text()) == stored


def test_an_adopted_folder_plays_and_can_be_put_back(monkeypatch):
    monkeypatch.chdir("adopted")
    script = (
        "import pacman; from game import Directions; print(pacman.SCARED_TIME, Directions.STOP)"
    )
    assert courses.python("-c", script) == "40 Stop\n"
    assert "Average Score" in courses.python("pacman.py", "-p", "GreedyAgent", "-q")
    assert main(["init", "--undo"]) == 0
    assert courses.contents(Path()) == {
        "game.py": b"print 'game'\n",
        "pacman.py": b"print 'pacman'\n",
    }


def test_a_kits_list_of_files_is_read(capsys):
    Path("kit/minimaze").mkdir(parents=True)
    shutil.copy("kit.json", "kit/minimaze")
    assert main(["kit", "-o", "kit"]) == 2
    assert "kit has been edited: README.md was removed" in capsys.readouterr().err
