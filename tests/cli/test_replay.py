"""`minimaze replay`, and `--replay`."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from minimaze.cli import main
from minimaze.course import ghostAgents, layout, multiAgents, pacman
from minimaze.pacman.recording import load_recording
from minimaze.views.board import page, raster

SAMPLE = Path(__file__).parents[1] / "pacman" / "samples" / "recording-v1.json"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "game.json")
    Path("loop.lay").write_text(str(load_recording(SAMPLE).game.start.maze))


def test_each_recorded_game_replays_to_the_same_ending_line(capsys):
    assert main(["play", "-l", "loop", "-p", "GreedyAgent", "-q", "-r", "-n", "3", "-s", "5"]) == 0
    lines = capsys.readouterr().out.splitlines()
    for saved, ending in zip(lines[0:6:2], lines[1:6:2], strict=True):
        assert main(["play", "--replay", saved.removeprefix("Recorded in "), "-q"]) == 0
        assert capsys.readouterr().out == f"{ending}\n"


def test_a_replay_in_text_shows_every_round(capsys):
    assert main(["play", "--replay", "game.json", "-t"]) == 0
    shown = capsys.readouterr().out
    assert shown.count("\nScore: ") == 22
    assert shown.endswith("Pacman died! Score: -61\n")


def test_a_script_records_through_runGames():
    flags = "-l loop -p AlphaBetaAgent -a depth=1 -g DirectionalGhost -q -r -s 2"
    pacman.runGames(**pacman.readCommand(flags.split()))
    assert load_recording("recorded-game-1.json").game.moves == load_recording(SAMPLE).game.moves

    agent, ghosts = multiAgents.MinimaxAgent(depth=1), [ghostAgents.RandomGhost(1)]
    pacman.runGames(layout.getLayout("loop"), agent, ghosts, record=True, maxMoves=2)
    assert load_recording("recorded-game-2.json").pacman.options["depth"] == "1"


def test_a_gif_of_some_moves_at_a_scale():
    assert main(["replay", "game.json", "-o", "a.GIF", "--moves", "3-5", "--scale", "2"]) == 0
    with Image.open("a.GIF") as picture:
        assert (picture.size, picture.n_frames) == ((9 * 48, 6 * 48), 7)
        yellow = (0xFF, 0xD8, 0x3B)
        assert picture.convert("RGB").getpixel((48 + 24, 48 + 8)) == yellow
        picture.seek(6)
        assert picture.convert("RGB").getpixel((48 + 24, 48 + 8)) != yellow
        assert picture.convert("RGB").getpixel((2 * 48 + 8, 3 * 48 + 24)) == yellow


def test_several_outputs_at_once():
    assert main(["replay", "game.json", "-o", "a.svg", "-o", "a.html"]) == 0
    assert "Move 21" in Path("a.svg").read_text(encoding="utf-8")
    assert "Move 21" in Path("a.html").read_text(encoding="utf-8")


def test_an_svg_of_one_move_keeps_names_as_text():
    saved = json.loads(SAMPLE.read_text())
    saved["pacman"] |= {"by": "user", "name": "<b>&\x01", "file": "a.py", "sha256": ""}
    Path("odd.json").write_text(json.dumps(saved))
    for file, words in [("game.json", "West: 228 (best, played)"), ("odd.json", "<b>&?")]:
        assert main(["replay", file, "-o", "move.svg", "--move", "12"]) == 0
        text = " ".join(ElementTree.parse("move.svg").getroot().itertext())
        assert "Move 12: West. Score 29." in text
        assert words in text


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("missing.json -o a.gif", "cannot read missing.json"),
        ("game.json -o a.svg -o game.json", "end its name in .html, .gif or .svg"),
        ("game.json -o nowhere/a.svg", "cannot write"),
        ("game.json -o a.gif --moves 22-30", "has moves 1 to 21"),
        ("game.json -o a.svg --moves 2-3", "an SVG shows one move"),
        ("game.json -o a.gif", "at most 4 moves"),
        ("game.json -o a.html", "at most 20 moves"),
    ],
)
def test_bad_input_writes_nothing(flags, message, capsys, monkeypatch):
    monkeypatch.setattr(raster, "MAX_GIF_PIXELS", 9 * 6 * 24 * 24 * 10)
    monkeypatch.setattr(page, "MAX_MOVES", 20)
    assert main(["replay", *flags.split()]) == 2
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["game.json", "loop.lay"]
    assert Path("game.json").read_bytes() == SAMPLE.read_bytes()
