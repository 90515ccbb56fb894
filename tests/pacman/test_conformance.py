"""The engine against recorded runs of the courses' own engines."""

import json
import shutil
from pathlib import Path

import pytest

from minimaze.cli import main
from minimaze.pacman import PacmanState, load_maze, search_rounds
from minimaze.usercode.loader import clean_slate

CORNERS = Path(__file__).parent / "corners"


def recorded_runs(folder):
    return [json.loads(line) for line in (folder / "expected.jsonl").read_text().splitlines()]


@pytest.fixture
def replay(tmp_path, monkeypatch, capsys):
    """Play a recorded run in this process, as starting Python would take longer than most."""
    monkeypatch.chdir(tmp_path)

    def check(run, agents, mazes):
        shutil.copy(agents / "probeAgents.py", tmp_path)
        flags = ["-q", "--course", run["course"], "-l", str(mazes / run["layout"]), *run["args"]]
        with clean_slate(), pytest.raises(SystemExit) as ended:  # one agent exits by itself
            raise SystemExit(main(["play", *flags]))
        printed = capsys.readouterr().out.splitlines()
        lines = [line for line in printed if not line.startswith(("Average", "seconds="))]
        assert (ended.value.code, lines) == (0, run["stdout"]), flags

    return check


@pytest.mark.parametrize(
    "run", recorded_runs(CORNERS), ids=lambda run: f"{run['layout']}-{run['args'][1]}"
)
def test_corner_cases_of_the_rules(run, replay):
    replay(run, CORNERS, CORNERS)


def test_every_recorded_run(shared, replay):
    runs = recorded_runs(shared / "conformance")
    assert len(runs) == 80
    for run in runs:
        replay(run, shared / "conformance", shared)


@pytest.mark.parametrize("algorithm", ["minimax", "alphabeta"])
def test_the_handouts_values_on_the_courses_maze(shared, algorithm):
    state = PacmanState(load_maze(shared / "course/wyoming/layouts/minimaxClassic.lay"))
    assert [search_rounds(state, algorithm, d).value for d in (1, 2, 3, 4)] == [9, 8, 7, -492]
