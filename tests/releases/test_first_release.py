"""The files in 1.0/ were made by the first release, with the commands in commands.txt."""

import json
import shutil
from pathlib import Path

import pytest

from minimaze.cli import main

FILES = Path(__file__).with_name("1.0")
COMMANDS = dict(
    zip(
        ("arena", "tune", "report", "class"),
        map(str.split, (FILES / "commands.txt").read_text().splitlines()),
        strict=True,
    )
)
FREE_TO_CHANGE = {"seconds_per_move", "notes", "hint", "mistake", "words", "problem"}


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "copy"))


def assert_keeps(old, new):
    """Today's JSON may gain fields. It loses none, and its numbers stay."""
    if isinstance(old, dict):
        assert old.keys() <= new.keys()
        for key in old.keys() - FREE_TO_CHANGE:
            assert_keeps(old[key], new[key])
    elif isinstance(old, list):
        for before, now in zip(old, new, strict=True):
            assert_keeps(before, now)
    else:
        new = new.replace('"', "") if str(old).startswith("minimaze play") else new  # for cmd.exe
        assert new == (pytest.approx(old) if isinstance(old, float) else old)


def cut_short(journal):
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:3]))


def test_a_run_whose_agent_has_changed_reports_its_games_and_plays_no_more(capfd):
    cut_short(journal := Path("arena.jsonl"))
    before = journal.read_text()
    assert main([*COMMANDS["arena"], "--resume"]) == 1
    out, err = capfd.readouterr()
    assert "UltimateAgent" in err
    assert json.loads(out)["scores"] == json.loads(Path("arena.json").read_text())["scores"][:1]
    assert journal.read_text() == before


@pytest.mark.parametrize("kind", COMMANDS)
def test_a_run_goes_on_to_the_results_of_the_first_release(kind, capfd):
    journal, flags = Path(f"{kind}.jsonl"), []
    if journal.exists():
        flags = ["--resume"]
    if kind == "tune":  # the arena's journal stays whole, as its UltimateAgent is not today's
        cut_short(journal)
    assert main([*COMMANDS[kind], *flags]) == 0
    assert_keeps(json.loads(Path(f"{kind}.json").read_text()), json.loads(capfd.readouterr().out))


def test_a_recording_is_replayed_and_explained(capfd):
    assert main(["replay", "recording.json", "-o", "game.html"]) == 0
    assert main(["explain", "recording.json", "--move", "1", "-p", "myAgents.py"]) == 0
    assert "Walker has no evaluationFunction" in capfd.readouterr().out
