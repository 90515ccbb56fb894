from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest
from classroom.marks.term import SHEET, hand_in
from grading import folders
from grading.students import RIGHT

from minimaze.classroom.marks import runs, similarity


@pytest.fixture
def grade(tmp_path, monkeypatch, capsys):
    """Run `minimaze grade` beside a Canvas class. Its workers are this process, to save time."""

    def in_turn(function, tasks):
        return ((task, function(task)) for task in tasks)

    command = folders.grade_command(tmp_path, monkeypatch, capsys)
    monkeypatch.setattr(runs, "open_pool", lambda *_: nullcontext(SimpleNamespace(map=in_turn)))
    monkeypatch.setattr(similarity, "close_matches", lambda *_: [])
    Path("test_cases/q1/game.solution").unlink()
    Path("test_cases/q1/game.test").unlink()
    Path("sheet.csv").write_text(SHEET.format(7))
    hand_in({"exampleada_11_901_multiAgents.py": RIGHT, "samplebo_LATE_12_902_multiAgents.py": ""})
    return command
