"""The engine against recorded runs of the courses' own engines."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from minimaze.pacman import PacmanState, load_maze, search_rounds

CORNERS = Path(__file__).parent / "corners"
RUNS = [json.loads(line) for line in (CORNERS / "expected.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("run", RUNS, ids=lambda run: f"{run['layout']}-{run['args'][1]}")
def test_corner_cases_of_the_rules(run, minimaze, tmp_path):
    shutil.copy(CORNERS / "probeAgents.py", tmp_path)
    maze = CORNERS / run["layout"]
    done = minimaze("play", "-q", "--course", run["course"], "-l", maze, *run["args"])
    lines = [x for x in done.stdout.splitlines() if not x.startswith(("Average", "seconds="))]
    assert (done.returncode, lines) == (0, run["stdout"])


def test_every_recorded_run(shared):
    command = [
        sys.executable,
        shared / "conformance/check",
        sys.executable,
        "-m",
        "minimaze",
        "play",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "80 of 80 runs match" in done.stdout


@pytest.mark.parametrize("algorithm", ["minimax", "alphabeta"])
def test_the_handouts_values_on_the_courses_maze(shared, algorithm):
    state = PacmanState(load_maze(shared / "course/wyoming/layouts/minimaxClassic.lay"))
    assert [search_rounds(state, algorithm, d).value for d in (1, 2, 3, 4)] == [9, 8, 7, -492]
