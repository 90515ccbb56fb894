"""Saying why a question failed. The work is in modules that a passing question never imports."""

from dataclasses import replace

from minimaze.diagnosis.state_trees import sketch
from minimaze.grading.cases.suite import PlayCase, Question, Suite, TreeCase
from minimaze.grading.process import Student
from minimaze.grading.results import Diagnosis, QuestionResult, Verdict
from minimaze.grading.verdicts import ask_tree


def diagnose(
    question: Question, verdicts: list[Verdict], suite: Suite, student: Student
) -> list[Diagnosis]:
    """The mistakes behind a question's failures, in the order in which to mend them."""
    failed = [pair for pair in zip(question.cases, verdicts, strict=False) if not pair[1].passed]
    # Games that only scored too little show no mistake.
    if all(isinstance(case, PlayCase) and not verdict.fault for case, verdict in failed):
        return []
    from minimaze.grading.diagnosis.explain import explain

    found = explain(failed, suite, student)
    # Leaving a bonus question undone is no mistake.
    return [each for each in found if question.max_points or each.id != "stub"]


def add_replay(result: QuestionResult, question: Question, suite: Suite, student: Student) -> None:
    """Give the page a search to step through, if no diagnosis has one."""
    from minimaze.grading.diagnosis.explain import walk_through

    if student.running and not any(each.replay for each in result.diagnoses):
        result.replay = walk_through(question, suite, student)


def warnings(question: Question, student: Student) -> list[str]:
    """What a course's tests let through."""
    tree = sketch(2, ["win 3", [4]])
    tree = replace(tree, supplied=tree.scores)
    agents = {case.agent for case in question.cases if isinstance(case, TreeCase)}
    return [
        f"{agent} passes these tests, but it calls getScore where it should call "
        "self.evaluationFunction. That will matter once you write a better one."
        for agent in sorted(agents)
        if ask_tree(student, agent, tree, 1).result.get("only_scored")
    ]
