"""Grading the student's file, as `minimaze grade` does."""

from functools import cache, partial

from minimaze.grading import grader
from minimaze.grading.cases.suite import Case, Question, Suite
from minimaze.grading.in_process import StudentInProcess
from minimaze.grading.options import GradeOptions
from minimaze.grading.pages import report_page
from minimaze.grading.results import QuestionResult, Report, Verdict
from minimaze.lab.browser.session import Outcome, Session
from minimaze.pacman import Game
from minimaze.usercode.limits import Limits


class _Progress(grader.Listener):
    wants_replay = True

    def __init__(self, session: Session, suite: Suite) -> None:
        self._session = session
        self._steps = sum(_steps(case) for each in suite.questions for case in each.cases)
        self._done, self._question = 0, ""

    def question_started(self, question: Question) -> None:
        self._question = question.name
        self._show()

    def test_started(self, case: Case) -> None:
        self._after_test = self._done + _steps(case)

    def game_played(self, game: Game) -> None:
        self._done += 1
        self._show()

    def test_finished(self, verdict: Verdict) -> None:
        if verdict.output:
            print(f"--- {verdict.name}\n{verdict.output.rstrip()}")
        self._done = self._after_test
        self._show()

    def question_finished(self, result: QuestionResult, report: Report) -> None:
        told = next(q for q in report.as_json()["questions"] if q["name"] == result.name)
        steps = bool(result.replay or any(each.replay for each in result.diagnoses))
        self._session.tell(question={**told, "steps": steps})

    def _show(self) -> None:
        self._session.tell(doing=f"Grading {self._question}", done=self._done / max(self._steps, 1))


def _steps(case: Case) -> int:
    return int(getattr(case, "games", 1))


def grade(session: Session, question: str | None = None) -> Outcome:
    suite = _suite(session, question or session.questions)
    runner = partial(StudentInProcess, alarm=session.alarm)
    path = session.folder / session.main_file
    report = grader.grade(path, suite, Limits(), _Progress(session, suite), runner=runner)
    return {"page": report_page(report, path.name)}


@cache
def _suite(session: Session, questions: str | None) -> Suite:
    """A question that the course's folder lacks is ours, if the instructor listed it."""
    options = partial(GradeOptions, course=session.course, level=session.level)
    if not session.questions or questions == session.questions:
        return options(questions).suite()
    lacking = not any(path.name == questions for path in session.folder.glob("test_cases/*"))
    return options(questions, built_in_tests=lacking).suite()
