"""What an instructor gets for a class: spreadsheets, an overview, and a page for each student."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from minimaze.classroom.pages import render
from minimaze.classroom.runs import Graded
from minimaze.classroom.similarity import MISSING, Match
from minimaze.common.files import write_file
from minimaze.common.folders import make_folder, move_aside
from minimaze.common.progress import notice
from minimaze.common.spreadsheet import csv_text
from minimaze.common.stored import Format
from minimaze.common.words import counted, printable
from minimaze.grading.cases.suite import Suite
from minimaze.grading.diagnosis.mistakes import MISTAKES

WRITTEN = ("gradebook.csv", "leaderboard.csv", "index.html", "feedback")
FORMAT = Format("class", 1)
MOST_MISTAKES = 5


class Place(NamedTuple):
    question: str
    rank: int
    student: str
    average_score: float


class Mistake(NamedTuple):
    id: str
    students: int
    mistake: str


@dataclass
class Gradebook:
    """`matches` is None where similarity was not checked."""

    suite: Suite
    results: list[Graded]
    matches: list[Match] | None

    @cached_property
    def leaderboard(self) -> list[Place]:
        """Each question of whole games, by average score. Equal scores share a rank."""
        places = []
        for number, question in enumerate(self.suite.questions):
            scores = {
                g.student: g.report["questions"][number]["average_score"] for g in self.results
            }
            ranked = [(-score, name) for name, score in scores.items() if score is not None]
            ranked.sort(key=lambda entry: entry[0])
            order = [score for score, _ in ranked]
            places += [Place(question.name, order.index(s) + 1, name, -s) for s, name in ranked]
        return places

    @cached_property
    def mistakes(self) -> list[Mistake]:
        counts = Counter(id for graded in self.results for id in graded.report["diagnoses"])
        return [Mistake(id, count, MISTAKES[id][0]) for id, count in counts.most_common()]

    @cached_property
    def pages(self) -> dict[str, str]:
        """Each student's page, under a name that any file system takes."""
        pages: dict[str, str] = {}
        taken = {"aux", "con", "nul", "prn"}  # devices on Windows
        for graded in self.results:
            stem = name = re.sub(r"[^\w-]+", "_", graded.student)[:60].strip("_-") or "student"
            while name.casefold() in taken:
                name = f"{stem}-{len(taken)}" if name == stem else f"{name}-2"
            taken.add(name.casefold())
            pages[graded.student] = f"feedback/{name}.html"
        return pages

    def write(self, folder: Path) -> None:
        """An earlier run's files are kept, since the instructor may have edited them."""
        if earlier := [folder / name for name in WRITTEN if (folder / name).exists()]:
            notice(f"The earlier results are now in {move_aside(earlier, folder / 'earlier')}")
        make_folder(folder / "feedback")
        for graded in self.results:
            write_file(folder / self.pages[graded.student], graded.page)
        write_file(folder / "gradebook.csv", csv_text(self._rows()))
        write_file(folder / "leaderboard.csv", csv_text([Place._fields, *self.leaderboard]))
        page = render("class.html", title="The class's results", book=self, unchecked=MISSING)
        write_file(folder / "index.html", page)

    def summary(self) -> Iterator[str]:
        """Lines for the terminal."""
        reports = [graded.report for graded in self.results]
        most = reports[0]["max_points"]
        mean = sum(report["points"] for report in reports) / len(reports)
        yield f"{counted(len(reports), 'hand-in')}, with a mean of {mean:.1f}/{most:g}."
        for graded in self.results:
            if graded.problem:
                yield printable(f"Problem with {graded.student}: {graded.problem}")
        if self.mistakes:
            yield "Commonest mistakes:"
        for each in self.mistakes[:MOST_MISTAKES]:
            yield f"{each.students:5}  {each.id}: {each.mistake}"
        if count := len({match.student for match in self.matches or ()}):
            yield f"Close matches, which change no points: {counted(count, 'hand-in')}."

    def as_json(self) -> dict[str, Any]:
        return {
            **FORMAT.header,
            "students": [
                {"student": g.student, "problem": g.problem} | g.report for g in self.results
            ],
            "leaderboard": [place._asdict() for place in self.leaderboard],
            "mistakes": [mistake._asdict() for mistake in self.mistakes],
            "similar": self.matches and [match._asdict() for match in self.matches],
        }

    def _rows(self) -> Iterator[list[object]]:
        names = [question.name for question in self.suite.questions]
        similar: dict[str, list[str]] = {}
        for match in self.matches or ():
            similar.setdefault(match.student, []).append(f"{match.other} ({match.share:.0%})")
        remarks = "diagnoses", "problem", "similar_to", "feedback"
        yield ["student", *names, "total", "maximum", *remarks]
        for graded in self.results:
            yield [
                graded.student,
                *(question["points"] for question in graded.report["questions"]),
                graded.report["points"],
                graded.report["max_points"],
                " ".join(graded.report["diagnoses"]),
                graded.problem,
                ", ".join(similar.get(graded.student, ())),
                self.pages[graded.student],
            ]
