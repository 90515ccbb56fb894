"""What the instructor must hear after a run: the open questions, and whose marks moved."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from minimaze import __version__
from minimaze.classroom.handins.questions import OpenQuestion, Topic
from minimaze.classroom.marks.record import TOTAL, Entry, Marks, Record
from minimaze.classroom.marks.runs import Rubric

TYPE_IT = "Type the points into gradebook.csv"


class Ask(NamedTuple):
    """An open question about some students. `answers` are lines for the answers file."""

    students: list[str]
    text: str
    answers: tuple[str, ...] = ()


class Move(NamedTuple):
    student: str
    before: float | None
    after: float | None
    why: str


def number(points: float | None) -> str:
    return "no mark" if points is None else f"{points:.10g}"


def open_questions(
    record: Record, rubrics: Mapping[str, Rubric], about_download: list[OpenQuestion]
) -> list[Ask]:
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
    return [Ask(names, text, answers) for (text, answers), names in students.items()]


def _about_marks(
    record: Record, entry: Entry, marks: Marks, rubrics: Mapping[str, Rubric]
) -> Iterator[str]:
    if entry.is_kept:
        yield (
            "The download has no hand-in now, so the earlier marks are kept. "
            "To remove them, delete the row in gradebook.csv."
        )
    for name, beneath in entry.beneath(record.columns).items():
        if (typed := entry.corrections.get(name)) and typed.points != beneath:
            if typed.beneath != beneath:
                change = f"the mark beneath went from {number(typed.beneath)} to {number(beneath)}"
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
            yield f"{name} has no mark: {result.problem} Or else {TYPE_IT.lower()}."
        elif entry.candidates and not (result and result.is_for(entry.digest, rubric)):
            yield f"{name} is not graded on today's hand-in and tests. Run again without -q."


class Snapshot(NamedTuple):
    """A student's marks, and all that they depend on."""

    marks: Marks
    corrections: dict[str, float]
    rubrics: dict[str, str]
    works: dict[str, str]
    is_withheld: bool
    late_percent: float
    level: str | None
    release: str


def snapshot(record: Record, entry: Entry) -> Snapshot:
    return Snapshot(
        entry.marks(record.columns),
        {name: each.points for name, each in entry.corrections.items()},
        {name: result.rubric for name, result in entry.results.items()},
        {name: result.work for name, result in entry.results.items()},
        entry.is_withheld,
        entry.late_percent,
        entry.level,
        record.release,
    )


def moves(record: Record, before: dict[Entry, Snapshot]) -> list[Move]:
    """Return the students with a mark that differs from the one `before`."""
    found = []
    for entry in dict.fromkeys([*record.entries.values(), *before]) if before else ():
        new, name = snapshot(record, entry), entry.student.name
        if record.entries.get(entry.student.key) is not entry:
            found.append(Move(name, before[entry].marks[TOTAL], None, "the row is gone"))
        elif not (old := before.get(entry)):
            found.append(Move(name, None, new.marks[TOTAL], "a new row"))
        elif _known(old.marks) != _known(new.marks):
            found.append(Move(name, old.marks[TOTAL], new.marks[TOTAL], "; ".join(_why(old, new))))
    return [each for each in found if each.why != "a new row" or each.after is not None]


def _known(marks: Marks) -> Marks:
    return {name: points for name, points in marks.items() if points is not None}


def _why(old: Snapshot, new: Snapshot) -> Iterator[str]:
    for name in old.marks | new.marks:
        if old.corrections.get(name) != new.corrections.get(name):
            cause = "you typed it" if name in new.corrections else "you removed your correction"
        elif name not in old.marks or name not in new.marks:
            cause = "a new question" if name in new.marks else "the question was removed"
        elif name == TOTAL or old.marks[name] == new.marks[name]:
            continue
        elif old.is_withheld != new.is_withheld:
            cause = "see the open question" if new.is_withheld else "its question was answered"
        elif old.release != __version__:
            cause = "graded by another release of minimaze"
        elif old.level != new.level:
            cause = "another level"
        elif not (old.works.get(name) and new.works.get(name)):
            cause = (
                "the hand-in changed" if old.works.keys() != new.works.keys() else "graded again"
            )
        elif old.works[name] != new.works[name]:
            cause = "the hand-in changed"
        else:
            is_same = old.rubrics[name] == new.rubrics[name]
            cause = "graded again" if is_same else "its tests, points or limits changed"
        yield f"{name}: {number(old.marks.get(name))} to {number(new.marks.get(name))} ({cause})"
    if old.late_percent != new.late_percent:
        yield f"late penalty: {old.late_percent:g}% to {new.late_percent:g}%"
