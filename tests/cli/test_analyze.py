import json

import pytest

from minimaze.cli import main
from minimaze.pacman import PacmanState, load_maze, search_rounds
from minimaze.solutions import lookahead


@pytest.fixture
def analyze(capsys):
    def run(*flags):
        assert main(["analyze", "--json", *map(str, flags)]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize("flags", [[], ["--algorithm", "minimax"], ["--algorithm", "alphabeta"]])
def test_the_handouts_values(analyze, flags):
    found = [analyze("-l", "minimaxClassic", "--depth", depth, *flags) for depth in (1, 2, 3, 4)]
    assert [(each["depth"], each["value"]) for each in found] == [(1, 9), (2, 8), (3, 7), (4, -492)]


def test_sixteen_rounds_of_the_courses_medium_maze(analyze, shared):
    maze = shared / "course/wyoming/layouts/mediumClassic.lay"
    assert analyze("-l", maze, "--depth", 16)["value"] == 144


@pytest.mark.parametrize("algorithm", ["minimax", "alphabeta", "expectimax"])
def test_a_timed_search_reports_a_whole_one(analyze, algorithm):
    timed = analyze("-l", "smallClassic", "--algorithm", algorithm, "--seconds", 60, "--depth", 3)
    expected = search_rounds(PacmanState(load_maze("smallClassic")), algorithm, 3)
    assert (timed["value"], timed["nodes"]) == (expected.value, expected.nodes)


def test_agents_switch_to_the_compiled_search_with_the_same_result(monkeypatch):
    state = PacmanState(load_maze("smallClassic"))
    monkeypatch.setattr(lookahead, "_python_nodes_left", 10)
    found, expected = lookahead.look_ahead(state, "minimax", 4), search_rounds(state, "minimax", 4)
    assert found.depth == 4  # only the compiled search reports one
    assert (found.line, found.nodes) == (expected.line, expected.nodes)


def test_a_recorded_position(analyze, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "row.lay").write_text("%%%%%%\n%P...%\n%%%%%%\n")
    main(["play", "-q", "-r", "-s", "1", "-p", "GreedyAgent", "-l", "row"])
    capsys.readouterr()
    found = analyze(next(tmp_path.glob("*.json")), "--move", 3, "--depth", 1)
    assert (found["value"], found["action"]) == (527, "East")


def test_the_text_report_marks_bounds(capsys):
    main(["analyze", "-l", "minimaxClassic", "--depth", "1", "--algorithm", "alphabeta"])
    report = capsys.readouterr().out
    assert "Value:   9 at depth 1" in report
    assert "<=" in report


def test_the_evaluation_feature_by_feature(minimaze):
    report = json.loads(minimaze("analyze", "-l", "smallClassic", "--features", "--json").stdout)
    points = {feature["name"]: feature["points"] for feature in report["features"]}
    assert points["points left"] == 55 * 10 + 500
    assert sum(points.values()) == pytest.approx(report["value"], abs=0.1)
    assert (
        "  +1050     1050  points left: 10 for"
        in minimaze("analyze", "-l", "smallClassic", "--features").stdout
    )
