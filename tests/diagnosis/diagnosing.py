"""Quick grading for the tests of diagnoses, which checks what holds for every diagnosis."""

import re
from dataclasses import replace

from minimaze.grading.cases.suite import TreeCase
from minimaze.grading.grader import grade
from minimaze.grading.in_process import StudentInProcess
from minimaze.usercode.limits import Limits


def in_process(folder, code, suite, *listeners, limits=None):
    path = folder / "multiAgents.py"
    path.write_bytes(code.encode())
    report = grade(path, suite, limits or Limits(), *listeners, runner=StudentInProcess)
    for question in report.questions:
        for diagnosis in question.diagnoses:
            check_sentences(diagnosis)
    return report


def check_sentences(diagnosis):
    """There are at most three, and every state and action in them is in the drawn tree."""
    prose = re.sub("`.*?`", "code", re.sub(r" raises .*", "", diagnosis.observed))
    assert len(re.findall(r"\.(?: |$)", prose)) <= 3, prose
    if diagnosis.drawing:
        for name in re.findall(r"\b(?:[b-z]\d+(?:\+\d+)?|Left|Right|Up|Down|On(?='))\b", prose):
            assert re.search(rf"\b{re.escape(name)}\b", diagnosis.drawing), prose


def trees_only(suite):
    [question] = suite.questions
    cases = tuple(case for case in question.cases if isinstance(case, TreeCase))
    return replace(suite, questions=(replace(question, cases=cases),))
