"""Release 1.1 made these journals and results, with the commands and inputs of 1.0/."""

import json
import shutil
from pathlib import Path

import pytest
from releases.test_first_release import COMMANDS, FILES, assert_keeps

from minimaze.cli import main


@pytest.mark.parametrize("kind", ["arena", "tune"])
def test_a_stopped_run_goes_on_to_the_results_of_release_1_1(kind, tmp_path, monkeypatch, capfd):
    stored = FILES.with_name("1.1")
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "copy"))
    lines = (stored / f"{kind}.jsonl").read_text().splitlines(keepends=True)
    Path(f"{kind}.jsonl").write_text("".join(lines[:5]))
    assert main([*COMMANDS[kind], "--resume", "-o", "report.html", "-o", "games.csv"]) == 0
    old = json.loads((stored / f"{kind}.json").read_text())
    assert_keeps(old, json.loads(capfd.readouterr().out))
