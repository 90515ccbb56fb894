"""Grading one student's file, question by question."""

import time
from collections.abc import Callable
from pathlib import Path

from minimaze.grading.cases.casefiles import why_broken
from minimaze.grading.cases.suite import (
    QUESTION_SECONDS,
    Case,
    GameCase,
    PlayCase,
    Question,
    Suite,
    TreeCase,
)
from minimaze.grading.coaching import Coach
from minimaze.grading.process import StudentProcess, StudentRunner
from minimaze.grading.results import FaultKind, QuestionResult, Report, Verdict
from minimaze.grading.verdicts import GRACE_SECONDS, judge_game, judge_play, judge_tree
from minimaze.pacman import Game, PacmanState
from minimaze.usercode.limits import Limits

# The messages of these faults are ours, so they are given the edition's method names.
OUR_WORDS = (
    FaultKind.STUB,
    FaultKind.NO_ACTION,
    FaultKind.EARLY_EVALUATION,
    FaultKind.PACMAN_ONLY_METHOD,
)
HOUSE_RULES = ("action-order", "eager-successors", "tie-rule")  # mistakes only where tests say so
MAX_OVERRUNS = 3  # tests in a row that hit a limit, before a lost question's others are skipped
USABLE = 0.93  # of the minutes allowed; the rest is for starting up and writing the results
UNFINISHED = "Not graded: grading stopped before it finished this question."


class Listener:
    """An object that is told of each step of the grading."""

    wants_replay = False  # of each search, for the report page, even where it passes

    def question_started(self, question: Question) -> None: ...

    def test_started(self, case: Case) -> None: ...

    def game_played(self, game: Game) -> None: ...

    def test_finished(self, verdict: Verdict) -> None: ...

    def question_finished(self, result: QuestionResult, report: Report) -> None:
        """`report` also has the questions still to come, at 0 points."""


class ReplayListener(Listener):
    """A listener that only asks for a search to step through in each question."""

    wants_replay = True


def blank_report(name: str, suite: Suite, reason: str = UNFINISHED) -> Report:
    questions = [QuestionResult(q.name, q.max_points, notes=[reason]) for q in suite.questions]
    return Report(name, list(suite.notes), questions)


def grade(
    path: Path,
    suite: Suite,
    limits: Limits,
    *listeners: Listener,
    runner: Callable[[Path, Limits, float, float], StudentRunner] = StudentProcess,
) -> Report:
    """Grade a file, loading it again for each question. A failure of ours raises GraderError."""
    report = blank_report(path.name, suite)
    complete: set[str] = set()
    deadline = time.monotonic() + 60 * limits.minutes * USABLE
    with runner(path, limits, deadline, QUESTION_SECONDS + GRACE_SECONDS) as student:
        student.edition, student.given_files = suite.edition, suite.given_files
        for number, question in enumerate(suite.questions):
            for listener in listeners:
                listener.question_started(question)
            result = QuestionResult(question.name, question.max_points)
            if unmet := " and ".join(name for name in question.depends if name not in complete):
                result.notes.append(f"Not graded: it needs full points in {unmet} first.")
                unmarked = {each.name.lower() for each in report.questions if not each.has_mark}
                if set(question.depends) - complete <= unmarked:
                    result.problem = f"it depends on {unmet}, which has no mark."
            elif time.monotonic() > student.deadline:
                result.notes.append("Not graded: the time for grading ran out.")
            else:
                if question.course_grader:
                    result = _on_course_grader(student, question, suite)
                else:
                    result = _on_our_engine(student, question, suite, listeners)
                if result.points >= result.max_points:
                    complete.add(question.name.lower())
            report.questions[number] = result
            for listener in listeners:
                listener.question_finished(result, report)
    return report


def _on_our_engine(
    student: StudentRunner, question: Question, suite: Suite, listeners: tuple[Listener, ...]
) -> QuestionResult:
    """Grade a question ourselves. A course's grader retries code that needs its own engine."""
    ours = QuestionResult(question.name, question.max_points)
    _grade_question(student, question, suite, ours, listeners)
    if not (held_back := _held_back(ours.tests, suite)):
        return ours
    from minimaze.grading.editions.course_grader import second_opinion  # most runs never need it

    result = second_opinion(ours, student.path, question, suite, student.limits, student.deadline)
    if result is ours:
        for verdict in held_back:
            for listener in listeners:
                listener.test_finished(verdict)
    return result


def _held_back(verdicts: list[Verdict], suite: Suite) -> list[Verdict]:
    """Return the failures that are not shown until the course's own grader has run."""
    return [verdict for verdict in verdicts if verdict.fault and suite.course_commands]


def _on_course_grader(student: StudentRunner, question: Question, suite: Suite) -> QuestionResult:
    """Return the mark of the course's own grader, with our diagnosis where we have trees for it."""
    from minimaze.grading.editions.course_grader import grade_question

    theirs = grade_question(student.path, question, suite, student.limits, student.deadline)
    has_passed = theirs.points >= theirs.max_points
    if question.cases and theirs.has_mark and not (has_passed and theirs.tests):
        ours = QuestionResult(question.name, question.max_points)
        _grade_question(student, question, suite, ours, ())
        if has_passed:
            ours.diagnoses = [each for each in ours.diagnoses if each.id not in HOUSE_RULES]
        if ours.diagnoses and all(test.fault in (None, FaultKind.STUB) for test in ours.tests):
            theirs.notes.append("The diagnosis is from minimaze's own run, and changes no mark.")
            theirs.diagnoses = ours.diagnoses
    return theirs


def _grade_question(
    student: StudentRunner,
    question: Question,
    suite: Suite,
    result: QuestionResult,
    listeners: tuple[Listener, ...],
) -> None:
    student.next_question()
    coach, failed = Coach(), []
    for case in question.cases:
        for listener in listeners:
            listener.test_started(case)
        verdict = _judge(case, student, suite, listeners, coach)
        if student.was_killed:  # try again: only a second kill is blamed on the code
            student.was_killed, student.import_fault = False, None
            student.take_output()
            verdict = _judge(case, student, suite, listeners, coach)
        verdict.output = student.take_output()
        if not verdict.passed and (problem := why_broken(case, question, suite.ties)):
            result.problem = result.problem or problem
            continue
        failed += [] if verdict.passed else [(case, verdict)]
        if not verdict.fault or verdict.fault in OUR_WORDS:
            verdict.messages = [suite.edition.reword(line) for line in verdict.messages]
        if isinstance(case, PlayCase) and case.note:
            result.notes.append(case.note)
        result.tests.append(verdict)
        for listener in () if _held_back([verdict], suite) else listeners:
            listener.test_finished(verdict)
        if case is not question.cases[-1] and (reason := _reason_to_stop(result.tests, student)):
            result.notes.append(f"The other tests were not run: {reason}.")
            break
    result.notes += student.notes
    if not any(verdict.fails_question for verdict in result.tests):
        earned = sum(verdict.points for verdict in result.tests)
        result.points = question.max_points if question.all_or_nothing else earned
    # The mark is settled, so nothing from here on can change it.
    coach.advise(result, student, suite.ghost_order)
    wants_replay = any(listener.wants_replay for listener in listeners)
    # Games that only scored too little show no mistake.
    failed = [(case, v) for case, v in failed if v.fault or not isinstance(case, PlayCase)]
    has_course_trees = question.folder and any(isinstance(c, TreeCase) for c in question.cases)
    if failed or wants_replay or has_course_trees:
        _diagnose(student, question, suite, result, failed, wants_replay)
    if wants_replay or not all(verdict.passed for verdict in result.tests):
        student.stop()
    result.notes = [suite.edition.reword(note) for note in result.notes]


def _diagnose(
    student: StudentRunner,
    question: Question,
    suite: Suite,
    result: QuestionResult,
    failed: list[tuple[Case, Verdict]],
    wants_replay: bool,
) -> None:
    from minimaze.grading.diagnose import Diagnoser  # a search that passes our tests never needs it

    diagnoser = Diagnoser(question, suite, student)
    if failed:
        result.diagnoses = diagnoser.diagnose(failed)
    elif question.folder and result.has_mark:
        result.notes += diagnoser.unseen_mistakes()
    can_run = not student.import_fault and not any(v.fault for _, v in failed)
    if wants_replay and can_run and not any(each.replay for each in result.diagnoses):
        result.replay = diagnoser.walk_through()
    result.notes += diagnoser.notes


def _judge(
    case: Case, student: StudentRunner, suite: Suite, listeners: tuple[Listener, ...], coach: Coach
) -> Verdict:
    def on_game(game: Game) -> None:
        coach.watch(case, game)
        for listener in listeners:
            listener.game_played(game)

    if isinstance(case, TreeCase):
        return judge_tree(case, student)
    if isinstance(case, PlayCase):
        coach.start(case)
        return judge_play(case, student, suite.ghost_order, on_game)
    assert isinstance(case, GameCase)
    verdict = judge_game(case, student)
    game = Game(PacmanState(case.maze, case.ghosts))
    for move in case.moves:
        game.push(move)
    on_game(game)
    return verdict


def _reason_to_stop(verdicts: list[Verdict], student: StudentRunner) -> str | None:
    """Return why a question's other tests need not run, once it has lost its points."""
    if verdicts[-1].fault in (FaultKind.STUB, FaultKind.MISSING) and verdicts[-1].fails_question:
        return "some code that they need is not written yet"
    if verdicts[-1].fault == FaultKind.BUDGET:
        return "the time for grading ran out"
    if student.import_fault:
        return "the file does not load"
    recent = verdicts[-MAX_OVERRUNS:]
    limits = FaultKind.TOO_SLOW, FaultKind.OUT_OF_MEMORY
    overruns = [each for each in recent if each.fails_question and each.fault in limits]
    return f"{MAX_OVERRUNS} in a row went past a limit" if len(overruns) == MAX_OVERRUNS else None
