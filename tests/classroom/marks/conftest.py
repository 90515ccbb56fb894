from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest
from classroom.marks.term import SHEET, hand_in
from grading import folders
from grading.students import RIGHT

from minimaze.classroom import stages
from minimaze.classroom.marks import runs, similarity
from minimaze.grading.results import QuestionResult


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


@pytest.fixture
def quickly(grade, monkeypatch):
    """Run `grade` with a stand-in for the tests, and list what it is asked to grade."""

    def stand_in(path, suite, limits, *listeners):
        for question in suite.questions:
            run.graded.append(question.name)
            result = QuestionResult(question.name, question.max_points)
            if RIGHT in path.read_text():
                result.points = 3 if question.name == "q1" else len(question.cases[0].score[1])
            for listener in listeners:
                listener.question_finished(run.change(result, path), None)

    def run(*flags, status=0):
        run.graded.clear()
        return grade(*flags, status=status)

    run.graded, run.change = [], lambda result, path: result
    monkeypatch.setattr(stages, "grade", stand_in)
    return run
