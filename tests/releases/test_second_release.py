"""The files in 1.1/ were made by release 1.1."""

import json
import shutil
from pathlib import Path

import pytest
from grading.editions import courses
from releases.test_first_release import COMMANDS, assert_keeps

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


@pytest.mark.parametrize("kind", ["arena", "tune"])
def test_a_stopped_run_goes_on_to_the_results_of_release_1_1(kind, tmp_path, monkeypatch, capfd):
    """It was made with the commands and inputs of 1.0/."""
    monkeypatch.chdir(shutil.copytree(FILES.with_name("1.0"), tmp_path / "inputs"))
    lines = (FILES / f"{kind}.jsonl").read_text().splitlines(keepends=True)
    # The arena's journal stays whole, as its UltimateAgent is not today's.
    Path(f"{kind}.jsonl").write_text("".join(lines[:5] if kind == "tune" else lines))
    assert main([*COMMANDS[kind], "--resume", "-o", "report.html", "-o", "games.csv"]) == 0
    old = json.loads((FILES / f"{kind}.json").read_text())
    assert_keeps(old, json.loads(capfd.readouterr().out))
