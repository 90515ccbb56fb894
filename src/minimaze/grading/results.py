"""The results of grading one student's file."""

from dataclasses import asdict, dataclass, field
from typing import Any

from minimaze.common.stored import Format
from minimaze.diagnosis.evaluation.advice import Advice, Incident
from minimaze.diagnosis.evaluation.ledger import Ledger
from minimaze.diagnosis.search.messages import Replay
from minimaze.grading.faults import FaultKind as FaultKind
from minimaze.grading.pictures import TreePicture

FORMAT = Format("report", 1)
UNNAMED = "unnamed"  # stands in a list of ids for a mistake that has none


@dataclass(frozen=True)
class CodeError:
    """An exception's last line, and the innermost line of the student's that it came from."""

    file: str = ""
    line: int | None = None
    text: str = ""


@dataclass
class Verdict:
    """One test's result. A test of whole games has `max_points`, and may earn part of them."""

    name: str
    passed: bool
    messages: list[str] = field(default_factory=list)
    fault: str | None = None  # why the code gave no answer
    equally_good: bool = False  # it failed only for choosing another of the best actions
    points: float = 0
    max_points: float | None = None
    average_score: float | None = None
    output: str = ""
    error: CodeError | None = None  # of the fault
    picture: TreePicture | None = None  # of a failed test's tree, for the page

    @property
    def fails_question(self) -> bool:
        return not self.passed and self.max_points is None


@dataclass
class Stepper:
    """A recorded search and its tree, for the page to step through."""

    search: Replay
    picture: TreePicture
    setting: str
    file: str = ""
    line: int | None = None  # the line that is blamed
    fixed: str = ""  # earlier mistakes' lines, which were changed for this run

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass
class Diagnosis:
    """One mistake. `id` is None when it has no name, and `hint` is "" when its cause is unknown."""

    id: str | None
    mistake: str
    hint: str
    difference: str = ""
    setting: str = ""
    drawing: str = ""
    file: str = ""  # relative to the folder of the graded file
    line: int | None = None  # counted from 1
    source: str = ""  # the text of that line
    observed: str = ""  # what the code did there, in its own names
    replay: Stepper | None = None

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else ""


@dataclass
class QuestionResult:
    name: str
    max_points: float
    points: float = 0
    tests: list[Verdict] = field(default_factory=list)
    diagnoses: list[Diagnosis] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    graded_by: str = "minimaze"  # or "course", when it ran on the course's own grader
    output: str = ""  # what the course's grader printed
    problem: str = ""  # why there is no mark: a broken test, or a course's grader that gave none
    by_hand: bool = False  # the instructor marks it
    replay: Stepper | None = None  # of a search that has no diagnosis, if one is asked for
    ledger: Ledger | None = None  # of a question of whole games
    advice: list[Advice] = field(default_factory=list)
    incidents: list[Incident] = field(default_factory=list)  # where no cause can be told

    @property
    def has_mark(self) -> bool:
        """Without a mark, `points` means nothing and must not be shown."""
        return not (self.problem or self.by_hand)

    @property
    def shown_advice(self) -> list[Advice]:
        """The advice to read: none that repeats a diagnosis. `--json` has all of it."""
        places = {each.place for each in self.diagnoses if each.line}
        has_no_value = any(each.id == "evaluation-no-value" for each in self.diagnoses)
        return [
            each
            for each in self.advice
            if not (each.id == "crash" and each.place in places)
            and not (each.id == "not-a-number" and has_no_value)
        ]

    @property
    def average_score(self) -> float | None:
        """The score that the leaderboard ranks."""
        return next((t.average_score for t in self.tests if t.average_score is not None), None)


@dataclass
class Report:
    file: str
    notes: list[str]
    questions: list[QuestionResult]

    @property
    def points(self) -> float:
        return sum(question.points for question in self.questions)

    @property
    def max_points(self) -> float:
        return sum(question.max_points for question in self.questions)

    @property
    def has_mark(self) -> bool:
        return all(question.has_mark for question in self.questions)

    @property
    def has_points(self) -> bool:
        """Whether there are points to show. A single test has none."""
        return any(question.max_points or question.points for question in self.questions)

    @property
    def has_replay(self) -> bool:
        return any(q.replay or any(each.replay for each in q.diagnoses) for q in self.questions)

    @property
    def diagnoses(self) -> list[str]:
        """The ids of all the mistakes. Work that is not begun comes last."""
        ids = (each.id or UNNAMED for question in self.questions for each in question.diagnoses)
        return sorted(dict.fromkeys(ids), key="stub".__eq__)

    def as_json(self) -> dict[str, Any]:
        questions = [asdict(question) for question in self.questions]
        for question, result in zip(questions, self.questions, strict=True):
            question["points"] = result.points if result.has_mark else None
            question["average_score"] = result.average_score
            incidents = [each["incident"] for each in question["advice"] if each["incident"]]
            for part in question, *question["diagnoses"], *question["incidents"], *incidents:
                del part["replay"]
            for test in question["tests"]:
                del test["picture"], test["error"]
        return {
            **FORMAT.header,
            "file": self.file,
            "points": self.points if self.has_mark else None,
            "max_points": self.max_points,
            "diagnoses": self.diagnoses,
            "notes": self.notes,
            "questions": questions,
        }
