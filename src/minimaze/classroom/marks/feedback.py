"""Write what each student reads: their marks, and what the visible tests showed."""

import io
import json
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from minimaze.classroom.marks.record import TOTAL, Details, Entry, Record, Store, total_of
from minimaze.classroom.marks.review import number
from minimaze.common.templating import render
from minimaze.common.words import counted
from minimaze.grading import pages


class Feedback(NamedTuple):
    """One student's report, as a web page and as plain text."""

    page: str
    text: str


@dataclass
class StudentFeedback:
    """One student's marks. `out_of` is the platform's maximum, if they are scaled to it."""

    record: Record
    entry: Entry
    out_of: float | None

    def __post_init__(self) -> None:
        self.marks = self.entry.marks(self.record.columns)
        self.maxima = self.record.maxima(self.entry.level)
        self.questions = [column.name for column in self.record.columns]
        self.total = self.marks[TOTAL]
        self.before_penalty = total_of({name: self.marks[name] for name in self.questions}, 0)
        tested = [column.name for column in self.record.columns if not column.by_hand]
        self.corrected = [name for name in [*tested, TOTAL] if name in self.entry.corrections]
        self.results = {} if self.entry.is_withheld else self.entry.results

    @property
    def uploaded(self) -> float | None:
        """Return the number that goes to the platform."""
        if self.total is None or not (self.out_of and self.maxima[TOTAL]):
            return self.total
        return round(self.total * self.out_of / self.maxima[TOTAL], 2)

    def points(self, name: str) -> str:
        """Return a column's mark as text, such as "3/5"."""
        if self.marks[name] is None:
            return "no mark yet" if self.total is None else "no separate mark"
        return f"{number(self.marks[name])}/{number(self.maxima[name])}"

    def notes(self) -> Iterator[str]:
        """Yield the sentences that explain the total."""
        entry, beneath = self.entry, self.entry.beneath(self.record.columns)
        if self.total is None:
            yield "You have no mark yet: your instructor still has to look at your work."
        for name in (name for name in self.corrected if name != TOTAL):
            yield self._correction(name, beneath[name])
        if entry.days_late:
            late = f"{counted(entry.days_late, 'day')} late: {entry.late_percent:g}% of the"
            if beneath[TOTAL] is None:
                yield f"{late} points is taken off."
            else:
                points, left = number(self.before_penalty), number(beneath[TOTAL])
                yield f"{late} {points} points is taken off, which leaves {left}."
        if TOTAL in self.corrected:
            yield self._correction("the total", beneath[TOTAL])
        if entry.reason:
            yield f"From your instructor: {entry.reason}"
        if self.uploaded != self.total:
            yield f"In the course's gradebook, this is {number(self.uploaded)}/{self.out_of:g}."
        if entry.hand_in and not entry.is_withheld:
            yield from [f"Not graded: {entry.hand_in.problem}"] if entry.hand_in.problem else []
            yield from entry.hand_in.notes

    def _correction(self, name: str, beneath: float | None) -> str:
        if beneath is None:
            return f"Your instructor gave the mark for {name}."
        return f"Your instructor changed {name}, which was {number(beneath)}."

    def line(self) -> str:
        """Return the feedback in one line, for a cell of the platform's sheet."""
        lines = {name: result.line for name, result in self.results.items()}
        parts = [f"{name}: {self.points(name)}. {lines.get(name, '')}" for name in self.questions]
        return " ".join(" ".join([*parts, *self.notes()]).split())

    def report(self, store: Store, test_notes: Sequence[str]) -> Feedback:
        """Return the whole feedback as a web page, and as plain text."""
        details = dict.fromkeys(self.questions, Details())
        for name, result in self.results.items():
            if store.has(result.details):
                details[name] = Details(*json.loads(store.read(result.details)))
        name = self.entry.student.name
        values = {"details": details, "test_notes": test_notes, "shared": _shared}
        page = render(__package__, "feedback.html", title=name, feedback=self, **values)
        lines = [name, f"Total: {self.points(TOTAL)}", *self.notes()]
        for each in self.questions:
            lines += ["", f"Question {each}: {self.points(each)}", details[each].text]
        return Feedback(page, "\n".join(lines) + "\n")


@cache
def _shared(name: str) -> str:
    """Return the style sheet or script that this page shares with `grade --report`."""
    return pages.render(name)


def feedback_zip(feedback: Iterable[tuple[str, Feedback]]) -> bytes:
    """Return the zip for Canvas or Moodle, with each report under its `feedback_name`."""
    return _zip((name, _content(name, each)) for name, each in feedback)


def can_return(name: str) -> bool:
    """Return whether we can write a file of this type. Canvas shows it under the hand-in's name."""
    return Path(name).suffix.lower() in (
        "",
        ".htm",
        ".html",
        ".ipynb",
        ".md",
        ".py",
        ".txt",
        ".zip",
    )


def _content(name: str, feedback: Feedback) -> bytes:
    """Return feedback that suits its file name."""
    if name.lower().endswith((".html", ".htm")):
        return feedback.page.encode()
    if name.lower().endswith(".zip"):
        return _zip([("feedback.html", feedback.page.encode())])
    lines = [
        "The autograder's feedback. This is not your own file.",
        "",
        *feedback.text.splitlines(),
    ]
    if name.lower().endswith(".ipynb"):
        cell = {"cell_type": "raw", "metadata": {}, "source": "\n".join(lines)}
        notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return json.dumps(notebook).encode()
    start = "# " if name.lower().endswith(".py") else ""
    return "".join(f"{start}{line}".rstrip() + "\n" for line in lines).encode()


def _zip(files: Iterable[tuple[str, bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files:  # with no date, the same marks give the same zip
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
