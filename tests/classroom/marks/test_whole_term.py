"""Whatever happens in a term, the outputs are those of one fresh run plus the corrections."""

import os
import random
import re
import shutil
from pathlib import Path

import pytest
from classroom.marks.term import ADA, BO, CY, WITH_ROSTER, gradebook, hand_in, totals, type_in
from grading import folders

from minimaze.classroom import stages
from minimaze.cli import main
from minimaze.grading.results import QuestionResult

FILES = {ADA: "exampleada_{}11_9{}", BO: "samplebo_{}12_9{}", CY: "absentcy_{}13_9{}"}


def quick_grader(path, suite, limits, *listeners):
    """Stand in for the tests: a file states its points in q1, and its score in q2's games."""
    points, score = map(int, re.findall(r"\d+", path.read_text()) or (0, 0))
    for question in suite.questions:
        if question.name == "q2":
            points = sum(score >= each for each in question.cases[0].score.thresholds)
        result = QuestionResult(question.name, question.max_points, points)
        for listener in listeners:
            listener.question_finished(result, None)


class Term:
    """Each step changes something, and returns flags that may narrow the next run."""

    def __init__(self, rng):
        self.rng, self.late, self.corrections = rng, "10", {}

    def upload(self):
        student = self.rng.choice(list(FILES))
        for path in Path("hw").glob(FILES[student].format("*", "*")):
            path.unlink()
        name = FILES[student].format(self.rng.choice(["", "LATE_"]), self.rng.randrange(10, 99))
        code = f"POINTS, SCORE = {self.rng.randrange(4)}, {self.rng.randrange(1000)}"
        hand_in({f"{name}_multiAgents.py": code})
        return ["--regrade", student]

    def change_thresholds(self):
        low, high = self.rng.randrange(500), self.rng.randrange(500, 1000)
        Path("test_cases/q2/play.test").write_text(
            folders.PLAY.replace("500 9000", f"{low} {high}")
        )
        return self.rng.choice([["-q", "q2"], ["--regrade", ADA], ["-q", "q2", "--regrade", BO]])

    def change_late_policy(self):
        self.late = self.rng.choice(["0", "10", "25"])
        return self.rng.choice([["-q", "q1"], ["--regrade", ADA]])

    def correct(self):
        if Path("grades/gradebook.csv").exists():  # a kill may have come just as it was replaced
            student, column = self.rng.choice(list(FILES)), self.rng.choice(["q1", "q2", "total"])
            points = self.rng.choice(["", "0.37", "1.37", "2.37"])
            points = points.replace("37", "41") if column == "total" else points  # never the sum
            if gradebook()[student][column] != points:
                type_in(student, **{column: points})
                self.corrections[student, column] = points
        return self.rng.choice([["-q", "q1"], ["--regrade", BO]])

    def expected(self):
        """Return each student's cells, from a fresh run and the corrections."""
        shutil.rmtree("fresh", ignore_errors=True)
        assert main(["grade", *WITH_ROSTER, "--late", self.late, "-o", "fresh"]) == 0
        for name, row in gradebook("fresh").items():
            cells = {key: self.corrections.get((name, key)) or row[key] for key in ("q1", "q2")}
            share = 1 - int(row.get("days_late") or 0) * int(self.late) / 100
            total = share * sum(map(float, cells.values())) if all(cells.values()) else None
            total = self.corrections.get((name, "total")) or total
            yield name, cells, total if total is None else pytest.approx(float(total))


def run_until_killed(command, renames, monkeypatch):
    """Every change to the results folder ends in a rename, so stop the run before one of those."""

    def counted(usual):
        def rename(*paths):
            if (renames.pop() if renames else None) is None:
                raise KeyboardInterrupt
            return usual(*paths)

        return rename

    with monkeypatch.context() as patch:
        for name in "rename", "replace":
            patch.setattr(Path, name, counted(getattr(Path, name)))
        assert main(command) in (0, 130)


@pytest.mark.parametrize("seed", range(int(os.environ.get("MINIMAZE_TERMS", 4))))
def test_a_term(grade, monkeypatch, seed):
    monkeypatch.setattr(stages, "grade", quick_grader)
    term = Term(rng := random.Random(seed))
    hand_in({"exampleada_11_901_multiAgents.py": "POINTS, SCORE = 3, 700"})
    grade(*WITH_ROSTER, "--late", term.late)
    for _ in range(12):
        step = rng.choice(
            [term.upload, term.change_thresholds, term.change_late_policy, term.correct]
        )
        narrowing = step() if rng.random() < 0.7 else step()[:0]
        command = ["grade", *WITH_ROSTER, "--late", term.late, *narrowing]
        while rng.random() < 0.4:
            run_until_killed(command, [True] * rng.randrange(30), monkeypatch)
            term.correct()
        grade(*command[1:])
        found, rows = totals(), gradebook()
        for name, cells, total in term.expected():
            assert ({key: rows[name][key] for key in cells}, found.get(name)) == (cells, total)
