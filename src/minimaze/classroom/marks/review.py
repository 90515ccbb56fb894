"""List the open questions for the instructor, and the marks that moved in a run."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from minimaze import __version__
from minimaze.classroom.handins.questions import OpenQuestion, Topic
from minimaze.classroom.marks.record import TOTAL, Entry, Marks, Record, StoredResult
from minimaze.classroom.marks.runs import Rubric

TYPE_IT = "Type the points into gradebook.csv"
ENVIRONMENT_CHANGED = "Python, a package or a folder of --allow-read changed"


class ClassQuestion(NamedTuple):
    """An open question about some students. `answers` are lines for the answers file."""

    students: list[str]
    text: str
    answers: tuple[str, ...] = ()


class Move(NamedTuple):
    """A student whose marks changed, with the total before and after."""

    student: str
    before: float | None
    after: float | None
    why: str


def number(points: float | None) -> str:
    """Return a mark as text."""
    return "no mark" if points is None else f"{points:.10g}"


def open_questions(
    record: Record, rubrics: Mapping[str, Rubric], about_download: list[OpenQuestion]
) -> list[ClassQuestion]:
    """Return each question once, with all the students that it concerns."""
    students: dict[tuple[str, tuple[str, ...]], list[str]] = {
        (each.text, each.answers): [] for each in about_download
    }
    for entry in record.entries.values():
        marks = entry.marks(record.columns)
        asked = [
            (each.text, each.answers)
            for each in entry.questions
            if each.topic == Topic.OWNER or not (each.withholds_mark and marks[TOTAL] is not None)
        ]
        asked += [(text, ()) for text in _about_marks(record, entry, marks, rubrics)]
        for question in asked:
            students.setdefault(question, []).append(entry.student.name)
    return [ClassQuestion(names, text, answers) for (text, answers), names in students.items()]


def _about_marks(
    record: Record, entry: Entry, marks: Marks, rubrics: Mapping[str, Rubric]
) -> Iterator[str]:
    """Yield the questions about one student's missing, outdated or corrected marks."""
    if entry.is_kept:
        yield (
            "This download lacks the hand-in, so the earlier marks are kept. "
            "To remove them, run once with --remove STUDENT."
        )
    if not entry.hand_in and marks[TOTAL] is None and entry.corrections.keys() & marks.keys():
        yield (
            "You typed some points, but there is no hand-in, so there is no total. "
            "Type the other questions' points too, or the total."
        )
    maxima = record.maxima(entry.level)
    for name, beneath in entry.beneath(record.columns).items():
        if (typed := entry.corrections.get(name)) and typed.points != beneath:
            if typed.beneath != beneath:
                was, now = number(typed.beneath), number(beneath)
                change = f"the mark that it replaces went from {was} to {now}"
            elif typed.maximum != maxima[name]:
                change = f"its maximum went from {number(typed.maximum)} to {number(maxima[name])}"
            elif typed.work != entry.digest:
                change = "the hand-in has changed since"
            else:
                continue
            yield (
                f"You typed {number(typed.points)} for {name}, and {change}. Your number still "
                "counts. To confirm it, change its reason. To remove it, empty its cell."
            )
    digests = {} if entry.level is None else rubrics[entry.level].digests
    for column in record.columns if entry.hand_in and TOTAL not in entry.corrections else ():
        name, result = column.name, entry.results.get(column.name)
        rubric = digests.get(name, result.rubric if result else "")
        if column.by_hand and marks[name] is None:
            yield f"{name} is marked by hand. {TYPE_IT}."
        elif column.by_hand or name in entry.corrections or entry.level is None:
            continue
        elif result and result.points is None:
            yield f"{name} has no mark: {result.problem} Or {TYPE_IT.lower()}."
        elif not all(work.is_graded(name, rubric) for work in entry.candidates):
            yield f"{name} is out of date, as something has changed. Run again without -q."


class MarksSnapshot(NamedTuple):
    """A student's marks, and all that they depend on."""

    marks: Marks
    corrections: dict[str, float]
    results: dict[str, StoredResult]
    work: str | None
    is_withheld: bool
    late_percent: float
    level: str | None
    release: str


def snapshot(record: Record, entry: Entry) -> MarksSnapshot:
    return MarksSnapshot(
        entry.marks(record.columns),
        {name: each.points for name, each in entry.corrections.items()},
        dict(entry.results),
        entry.digest if entry.hand_in else None,
        entry.is_withheld,
        entry.late_percent,
        entry.level,
        record.release,
    )


def moves(record: Record, before: dict[Entry, MarksSnapshot]) -> list[Move]:
    """Return the students with a mark that differs from the one `before`."""
    found = []
    for entry in dict.fromkeys([*record.entries.values(), *before]) if before else ():
        old, new = before.get(entry), snapshot(record, entry)
        if record.entries.get(entry.student.key) is not entry:
            new, why = new._replace(marks={}), "the row is gone"
        else:
            why = _why(old, new) if old else "a new hand-in"
        marks = old.marks if old else {}
        if any(marks.get(name) != new.marks.get(name) for name in marks | new.marks):
            found.append(Move(entry.student.name, marks.get(TOTAL), new.marks.get(TOTAL), why))
    return found


def _why(old: MarksSnapshot, new: MarksSnapshot) -> str:
    """Return each cause of a change, with the marks that it moved."""
    changes: dict[str, list[str]] = {}
    for name in old.marks | new.marks:
        before, after = old.marks.get(name), new.marks.get(name)
        if before != after and (cause := _cause(name, old, new)):
            changes.setdefault(cause, []).append(f"{name} from {number(before)} to {number(after)}")
    if old.late_percent != new.late_percent:
        changes["the late penalty changed"] = [
            f"from {old.late_percent:g}% to {new.late_percent:g}%"
        ]
    return "; ".join(f"{cause} ({', '.join(moved)})" for cause, moved in changes.items())


def _cause(name: str, old: MarksSnapshot, new: MarksSnapshot) -> str:
    """Return the first thing that explains why a column's mark moved."""
    was, now = old.results.get(name), new.results.get(name)
    causes = {
        "your correction": old.corrections.get(name) != new.corrections.get(name),
        "": name == TOTAL,  # it follows from the others
        "the questions changed": name not in old.marks or name not in new.marks,
        "an open question": new.is_withheld,
        "your answer": old.is_withheld,
        "another release of minimaze": old.release != __version__,
        "the hand-in changed": old.work != new.work or (was and was.work not in ("", new.work)),
        "the level changed": old.level != new.level,
        "the tests, points or limits changed": was and now and _differ(was.rubric, now.rubric),
        ENVIRONMENT_CHANGED: was and now and _differ(was.environment, now.environment),
        "graded again": True,
    }
    return next(cause for cause, applies in causes.items() if applies)


def _differ(digest: str, other: str) -> bool:
    """Return whether two digests are both known, and are not the same."""
    return bool(digest and other) and digest != other
