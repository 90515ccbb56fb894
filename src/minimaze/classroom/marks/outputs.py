"""Write all the files of a results folder from the record, in one step."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from minimaze.classroom.handins.questions import ANSWERS_FILE
from minimaze.classroom.handins.students import named
from minimaze.classroom.marks.feedback import Feedback, StudentFeedback, can_return, feedback_zip
from minimaze.classroom.marks.gradebook import GRADEBOOK, file_digest, write_gradebook
from minimaze.classroom.marks.record import CLASS_FORMAT, RECORD_FILE, TOTAL, Record, Store
from minimaze.classroom.marks.review import ClassQuestion, Move, number
from minimaze.classroom.marks.runs import Rubric, instructors_notes
from minimaze.classroom.marks.similarity import MISSING, CloseMatch
from minimaze.classroom.marks.upload import Mark, MarkColumn
from minimaze.common.files import csv_text, write_file
from minimaze.common.folders import replacing, unused_name
from minimaze.common.templating import render
from minimaze.common.words import counted, printable
from minimaze.grading import results

OUTPUTS = (GRADEBOOK, "leaderboard.csv", "index.html", "feedback/", "results.json")
OUTPUTS_WITH_ROSTER = ("upload.csv", "feedback.zip")
MOST_MISTAKES = 5


class Place(NamedTuple):
    """One row of the leaderboard."""

    question: str
    rank: int
    student: str
    average_score: float


class Mistake(NamedTuple):
    """A diagnosis or a piece of advice, with the number of students who got it."""

    id: str
    students: int
    mistake: str


@dataclass
class Outputs:
    """A run's results. `matches` is None if similarity was not checked."""

    record: Record
    rubrics: Mapping[str, Rubric]
    questions: list[ClassQuestion]
    moves: list[Move]
    matches: list[CloseMatch] | None
    out_of: float | None = None
    notices: list[str] = field(default_factory=list)

    def publish(self, folder: Path, column: MarkColumn | None) -> list[str]:
        """Replace the record and all outputs, and return the outputs' names."""
        record = self.record
        record.backup = unused_name(folder / "earlier").name
        to_return = self._to_return() if column else set()
        with replacing(folder, OUTPUTS_WITH_ROSTER, record.backup) as draft:
            zipped = feedback_zip(self._write_pages(draft, Store(folder), set(to_return)))
            files: dict[str, str | bytes] = {"feedback.zip": zipped} if to_return else {}
            if column:
                marks = {
                    each.entry.student.roster_id: Mark(each.uploaded, each.line())
                    for each in self.students.values()
                    if each.entry.student.roster_id and each.uploaded is not None
                }
                files["upload.csv"], remarks = column.upload(marks)
                self.notices += remarks
            cells = {key: self._cells(each) for key, each in self.students.items()}
            files[GRADEBOOK] = write_gradebook(record, cells)
            files["leaderboard.csv"] = csv_text([Place._fields, *self.leaderboard])
            files["index.html"] = self._index(cells)
            files["results.json"] = json.dumps(self.as_json() | {"flags": record.flags}, indent=1)
            files[RECORD_FILE] = record.as_text()
            for name, content in files.items():
                write_file(draft / name, content)
        if file_digest(folder / record.backup / GRADEBOOK) != record.gradebook_read:
            self.notices.append(f"{GRADEBOOK} was saved just now. Run again, so that it counts.")
        return [*OUTPUTS, *(name for name in OUTPUTS_WITH_ROSTER if name in files)]

    def _write_pages(
        self, draft: Path, store: Store, to_return: set[str]
    ) -> Iterator[tuple[str, Feedback]]:
        """Write each page, and yield those for the zip one at a time, to save memory."""
        (draft / "feedback").mkdir()
        for each in self.with_pages:
            report = each.report(store, self._test_notes(each))
            (draft / each.entry.page).write_bytes(report.page.encode())
            if (name := each.entry.student.feedback_name) in to_return:
                to_return.remove(name)
                yield name, report

    def _test_notes(self, each: StudentFeedback) -> tuple[str, ...]:
        return () if each.entry.level is None else self.rubrics[each.entry.level].suite.notes

    def _to_return(self) -> set[str]:
        """Return the names in the zip. A group has one file, so its members' marks must agree."""
        lines: dict[str, set[str]] = {}
        other_type = []
        for each in self.with_pages:
            if not can_return(name := each.entry.student.feedback_name):
                other_type.append(each.entry.page)
            elif name:
                lines.setdefault(name, set()).add("" if each.total is None else each.line())
        why = "Canvas would name it as the hand-in, such as a PDF. Attach these pages yourself"
        self.notices += named(f"Not in feedback.zip, as {why}", other_type)
        mixed = [name for name in lines if len(lines[name]) > 1]
        self.notices += named("Not in feedback.zip, as the group's marks differ", mixed)
        return {name for name in lines if len(lines[name]) == 1 and "" not in lines[name]}

    @cached_property
    def students(self) -> dict[str, StudentFeedback]:
        entries = self.record.entries.items()
        return {key: StudentFeedback(self.record, entry, self.out_of) for key, entry in entries}

    @cached_property
    def with_pages(self) -> list[StudentFeedback]:
        """Return the students who have a hand-in, or a mark that was typed."""
        return [s for s in self.students.values() if s.entry.hand_in or s.entry.corrections]

    @cached_property
    def leaderboard(self) -> list[Place]:
        """Rank the students in each question of whole games. Equal scores share a rank."""
        places = []
        for question in (column.name for column in self.record.columns):
            scores = [
                (each.entry.student.name, each.results[question].summary.get("average_score"))
                for each in self.students.values()
                if question in each.results
            ]
            ranked = sorted(((n, s) for n, s in scores if s is not None), key=lambda e: -e[1])
            ranks: dict[float, int] = {}
            for rank, (name, score) in enumerate(ranked, start=1):
                places.append(Place(question, ranks.setdefault(score, rank), name, score))
        return places

    @cached_property
    def mistakes(self) -> list[Mistake]:
        """Count the students with each mistake in a search."""
        return self._commonest("diagnoses", "mistake")

    @cached_property
    def causes(self) -> list[Mistake]:
        """Count the students with each cause of weak play."""
        return self._commonest("advice", "title")

    def _commonest(self, kind: str, sentence: str) -> list[Mistake]:
        found = [_findings(each, kind) for each in self.students.values()]
        sentences = {id: each[sentence] for own in found for id, each in own.items()}
        counts = Counter(id for own in found for id in own)
        return [Mistake(id, count, sentences[id]) for id, count in counts.most_common()]

    @cached_property
    def _similar(self) -> dict[str, list[str]]:
        similar: dict[str, list[str]] = {}
        for match in self.matches or ():
            similar.setdefault(match.student, []).append(f"{match.other} ({match.share:.0%})")
        return similar

    @cached_property
    def _late(self) -> list[str]:
        return [entry.student.name for entry in self.record.entries.values() if entry.days_late]

    def _cells(self, each: StudentFeedback) -> dict[str, object]:
        """Return a student's cells in the gradebook that are only for reading."""
        entry, hand_in = each.entry, each.entry.hand_in
        cells: dict[str, object] = {
            "maximum": each.maxima[TOTAL],
            "diagnoses": " ".join(_findings(each, "diagnoses")),
            "problem": _problem(each),
            "similar_to": ", ".join(self._similar.get(entry.student.name, ())),
            "feedback": entry.page if hand_in or entry.corrections else "",
        }
        if self._late:
            points = each.before_penalty
            lost = None if points is None else round(points * entry.late_percent / 100, 4)
            cells |= {"days_late": entry.days_late, "late_penalty": lost}
        return cells | ({"remarks": " ".join(hand_in.notes)} if hand_in and hand_in.notes else {})

    def maxima_text(self, column: str) -> str:
        """Return a column's maximum, as "20 or 26" if the levels differ."""
        maxima = {self.record.maxima(level)[column] for level in self.rubrics}
        return " or ".join(map(number, sorted(maxima)))

    def _index(self, cells: dict[str, dict[str, object]]) -> str:
        notes = instructors_notes(self.rubrics)
        notes += [r.confinement for s in self.students.values() for r in s.entry.results.values()]
        return render(
            __package__,
            "class.html",
            title="The class's results",
            outputs=self,
            cells=cells,
            notes=list(filter(None, dict.fromkeys(notes))),
            pairs={frozenset(m[:2]): m for m in reversed(self.matches or [])}.values(),
            number=number,
            answers_file=ANSWERS_FILE,
            unchecked=MISSING,
        )

    def summary(self) -> Iterator[str]:
        """Yield lines for the terminal."""
        totals: dict[float, list[float]] = {}  # by maximum, since each level may have its own
        for each in self.students.values():
            if each.total is not None:
                totals.setdefault(each.maxima[TOTAL], []).append(each.total)
        count = sum(bool(each.entry.hand_in) for each in self.students.values())
        means = [f"{fmean(totals[most]):.1f}/{number(most)}" for most in sorted(totals)]
        mean = f", with a mean of {' and '.join(means)}" if means else ""
        yield f"{counted(count, 'hand-in')}{mean}."
        for each in self.with_pages:
            if each.total is not None and (problem := _problem(each)):
                yield printable(f"Problem with {each.entry.student.name}: {problem}")
        for title, found in ("mistakes", self.mistakes), ("causes of weak play", self.causes):
            yield from [f"Commonest {title}:"] if found else []
            yield from (f"{m.students:5}  {m.id}: {m.mistake}" for m in found[:MOST_MISTAKES])
        if self._similar:
            yield f"Hand-ins with a close match, which changes no points: {len(self._similar)}."
        yield from named("Late", self._late)
        yield from self.notices
        yield from ["Marks that moved:"] if self.moves else []
        for name, before, after, why in self.moves:
            yield printable(f"  {name}: {number(before)} to {number(after)}; {why}")
        yield from [f"{counted(len(self.questions), 'open question')}:"] if self.questions else []
        for names, text, answers in self.questions:
            yield printable(f"  {'; '.join(names)}{': ' if names else ''}{text}")
            yield from (printable(f"      {answer}") for answer in answers)

    def as_json(self) -> dict[str, Any]:
        return {
            **CLASS_FORMAT.header,
            "students": list(map(self._student_json, self.with_pages)),
            "leaderboard": [place._asdict() for place in self.leaderboard],
            "mistakes": [mistake._asdict() for mistake in self.mistakes],
            "similar": self.matches and [match._asdict() for match in self.matches],
            "notices": self.notices,
            "causes": [cause._asdict() for cause in self.causes],
            "open_questions": [each._asdict() for each in self.questions],
            "moved": [move._asdict() for move in self.moves],
        }

    def _student_json(self, each: StudentFeedback) -> dict[str, Any]:
        entry, student = each.entry, each.entry.student
        questions = []
        for name in each.questions:
            summary = each.results[name].summary if name in each.results else {}
            blank: dict[str, Any] = {
                "name": name,
                "diagnoses": [],
                "notes": [],
                "failed": [],
                "average_score": None,
            }
            marks = {"points": each.marks[name], "max_points": each.maxima[name]}
            questions.append(blank | summary | marks)
        return {
            "student": student.name,
            "id": "" if student.key == student.name else student.key,
            "problem": _problem(each),
            "is_marked": each.total is not None,
            "total": each.total,
            "days_late": entry.days_late,
            "late_percent": entry.late_percent,
            "level": entry.level,
            "corrections": {name: typed.points for name, typed in entry.corrections.items()},
            "reason": entry.reason,
            "graded": entry.candidates[0].name if entry.candidates else "",
            "passed_over": [work.name for work in entry.candidates[1:]],
            "remarks": entry.hand_in.notes if entry.hand_in else [],
            "feedback": each.line(),
            "page": entry.page,
            **results.FORMAT.header,
            "file": Path(entry.candidates[0].main).name if entry.candidates else "",
            "points": each.before_penalty,
            "max_points": each.maxima[TOTAL],
            "diagnoses": list(_findings(each, "diagnoses")),
            "notes": list(self._test_notes(each)),
            "questions": questions,
        }


def _findings(each: StudentFeedback, kind: str) -> dict[str, dict[str, Any]]:
    """Return a student's `diagnoses` or `advice` by id, with "stub" last."""
    found = [item for result in each.results.values() for item in result.summary.get(kind, ())]
    found.sort(key=lambda item: item["id"] == "stub")
    return {item["id"] or results.UNNAMED: item for item in found}


def _problem(each: StudentFeedback) -> str:
    """Return why there is no mark, or why the code could not be run, or else ""."""
    entry = each.entry
    if not entry.hand_in:
        return "No hand-in."
    if entry.is_withheld or not entry.candidates:
        asked = [question.text for question in entry.questions if question.withholds_mark]
        return " ".join(asked) or entry.hand_in.problem
    if unmarked := [f"{n}: {r.problem}" for n, r in each.results.items() if r.points is None]:
        return " ".join(unmarked)
    left_out = entry.candidates[0].left_out if each.before_penalty != each.maxima[TOTAL] else ()
    begun = [result for result in each.results.values() if not result.is_unwritten]
    faults = (result.problem for result in begun or each.results.values())
    return next(filter(None, [*left_out, *faults]), "")
