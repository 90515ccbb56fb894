"""Quick grading, for the tests of diagnoses."""

from dataclasses import replace

from minimaze.grading.cases.suite import TreeCase
from minimaze.grading.grader import grade
from minimaze.grading.in_process import StudentInProcess
from minimaze.usercode.limits import Limits


def in_process(folder, code, suite):
    (folder / "multiAgents.py").write_bytes(code.encode())
    return grade(folder / "multiAgents.py", suite, Limits(), runner=StudentInProcess)


def trees_only(suite):
    [question] = suite.questions
    cases = tuple(case for case in question.cases if isinstance(case, TreeCase))
    return replace(suite, questions=(replace(question, cases=cases),))
