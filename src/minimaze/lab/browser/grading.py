"""The job that grades the student's file, as `minimaze grade` does."""

from functools import cache, partial

from minimaze.diagnosis.evaluation.advice import Advice
from minimaze.grading import grader
from minimaze.grading.cases.suite import Case, Question, Suite
from minimaze.grading.in_process import StudentInProcess
from minimaze.grading.options import GradeOptions
from minimaze.grading.pages import report_page
from minimaze.grading.results import Diagnosis, QuestionResult, Report, Verdict
from minimaze.lab.browser.session import Outcome, Session
from minimaze.pacman import Game
from minimaze.usercode.limits import Limits


class _Progress(grader.Listener):
    """Tells the page how far the grading is, and each question's result as soon as it is known."""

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
        session = self._session
        incidents = [
            Advice("", "Pacman lost points here.", each.observed, "", 0, incident=each)
            for each in result.incidents
        ]
        findings = [_finding(session, each) for each in result.diagnoses]
        findings += [_finding(session, each) for each in result.shown_advice + incidents]
        page = report_page(Report(report.file, report.notes, [result]), session.main_file)
        pages = [page, *(finding.pop("replay") for finding in findings)]
        session.tell(question={**_card(result), "findings": findings}, pages=pages)

    def _show(self) -> None:
        self._session.tell(doing=f"Grading {self._question}", done=self._done / max(self._steps, 1))


def _steps(case: Case) -> int:
    return int(getattr(case, "games", 1))


def _card(result: QuestionResult) -> Outcome:
    """Return what a question's card shows: the games' results and the first failed test."""
    failed = [test for test in result.tests if not test.passed]
    told = [test for test in result.tests if test.max_points is not None or test in failed[:1]]
    passed = f"{len(result.tests) - len(failed)} of {len(result.tests)} tests passed"
    notes = [result.problem, result.ledger and result.ledger.band_text(), *result.notes]
    return {
        "name": result.name,
        "points": result.points if result.has_mark else None,
        "maxPoints": result.max_points,
        "mean": result.average_score,
        "ledger": result.ledger.rows() if result.ledger else [],
        "summary": f"{passed}; {told[0].name}" if told and len(result.tests) > 1 else "Result",
        "messages": "\n".join(line for test in told for line in test.messages),
        "notes": [note for note in notes if note],
        "canStep": bool(result.replay or any(each.replay for each in result.diagnoses)),
    }


def _finding(session: Session, found: Diagnosis | Advice) -> Outcome:
    if isinstance(found, Diagnosis):
        title, observed, incident = found.mistake, found.observed or found.difference, None
    else:
        title, observed = found.title, f"{found.observed} {found.trial}".strip()
        incident = found.incident if found.incident and found.incident.replay else None
    return {
        "title": title,
        "observed": observed,
        "hint": found.hint,
        "place": session.place(found.file, found.line),
        "isAdvice": isinstance(found, Advice),
        "incident": incident.place if incident else "",
        "replay": incident.replay_page() if incident else "",
    }


def grade(session: Session, level: str, question: str | None = None) -> Outcome:
    """Grade one question, or all of them."""
    suite, runner = _suite(question, level), partial(StudentInProcess, alarm=session.alarm)
    path = session.folder / session.main_file
    grader.grade(path, suite, Limits(), _Progress(session, suite), runner=runner)
    return {}


@cache
def _suite(question: str | None, level: str) -> Suite:
    return GradeOptions(question, level=level).suite()
