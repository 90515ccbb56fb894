from functools import cache
from pathlib import Path

import pytest

from minimaze.grading.cases.builtin import built_in_suite
from minimaze.grading.grader import grade
from minimaze.pacman.courses import COURSES
from minimaze.processes.limits import Limits


@pytest.fixture(scope="session")
def ours():
    """Our own tests for one question of a course."""

    @cache
    def suite(question, course="wyoming", level=5550):
        return built_in_suite(COURSES[course], level, Path(__file__).parent, question)

    return suite


@pytest.fixture
def graded(tmp_path):
    """The report on a student's code."""

    def run(code, suite, **limits):
        (tmp_path / "multiAgents.py").write_text(code, encoding="utf-8")
        return grade(tmp_path / "multiAgents.py", suite, Limits(**limits))

    return run
