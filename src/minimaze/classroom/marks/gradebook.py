"""A class's results together: the gradebook's rows, the leaderboard and the commonest mistakes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

from minimaze.classroom.marks.runs import Graded
from minimaze.classroom.marks.similarity import MISSING, CloseMatch
from minimaze.classroom.marks.upload import named
from minimaze.common.stored import Format, FormatError, read_field
from minimaze.common.templating import render
from minimaze.common.words import counted, printable
from minimaze.grading.cases.suite import Suite
from minimaze.grading.diagnosis.mistakes import MISTAKES

FORMAT = Format("class", 1, "Grade the whole class first.")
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
    """`matches` is None where similarity was not checked. `notices` concern the whole class."""

    suite: Suite
    results: list[Graded]
    matches: list[CloseMatch] | None
    pages: dict[str, str]
    notices: list[str] = field(default_factory=list)

    @cached_property
    def leaderboard(self) -> list[Place]:
        """Each question of whole games, by average score. Equal scores share a rank."""
        places = []
        for number, question in enumerate(self.suite.questions):
            scores = {
                g.student: g.report["questions"][number]["average_score"] for g in self.results
            }
            ranked = [(name, score) for name, score in scores.items() if score is not None]
            ranked.sort(key=lambda entry: -entry[1])
            ranks: dict[float, int] = {}
            for rank, (name, score) in enumerate(ranked, start=1):
                places.append(Place(question.name, ranks.setdefault(score, rank), name, score))
        return places

    @cached_property
    def mistakes(self) -> list[Mistake]:
        counts = Counter(id for graded in self.results for id in graded.report["diagnoses"])
        return [Mistake(id, count, MISTAKES[id][0]) for id, count in counts.most_common()]

    @cached_property
    def pairs(self) -> list[CloseMatch]:
        """The matches, with each two students once."""
        pairs: dict[frozenset[str], CloseMatch] = {}
        for match in self.matches or ():
            pairs.setdefault(frozenset((match.student, match.other)), match)
        return list(pairs.values())

    @property
    def max_points(self) -> float:
        return sum(question.max_points for question in self.suite.questions)

    @cached_property
    def columns(self) -> list[str]:
        """Those after `feedback` are there only when some row needs them."""
        names = [question.name for question in self.suite.questions]
        usual = ["total", "maximum", "diagnoses", "problem", "similar_to", "feedback"]
        late = ["days_late", "late_penalty"] if any(g.days_late for g in self.results) else []
        remarks = ["remarks"] if any(graded.remarks for graded in self.results) else []
        return ["student", *names, *usual, *late, *remarks]

    def row(self, graded: Graded) -> list[object]:
        """A cell is empty where 0 would not be the student's own."""
        similar = (f"{m.other} ({m.share:.0%})" for m in self._similar.get(graded.student, ()))
        cells: list[object] = [
            graded.student,
            *self.points(graded),
            graded.total,
            graded.report["max_points"],
        ]
        cells += [" ".join(graded.report["diagnoses"]), graded.problem, ", ".join(similar)]
        cells.append(self.pages[graded.student])
        if "days_late" in self.columns[len(cells) :]:
            lost = (
                None if graded.total is None else round(graded.report["points"] - graded.total, 4)
            )
            cells += [graded.days_late, lost]
        if len(cells) < len(self.columns):
            cells.append(" ".join(graded.remarks))
        return [int(c) if isinstance(c, float) and c.is_integer() else c for c in cells]

    @staticmethod
    def points(graded: Graded) -> list[float | None]:
        questions = graded.report["questions"]
        was_run = graded.is_marked or any(each.get("problem") for each in questions)
        return [q["points"] if was_run and not q.get("problem") else None for q in questions]

    def page(self) -> str:
        return render(
            __package__, "class.html", title="The class's results", book=self, unchecked=MISSING
        )

    def summary(self) -> Iterator[str]:
        """Lines for the terminal."""
        totals = [graded.total for graded in self.results if graded.total is not None]
        mean = (
            f", with a mean of {sum(totals) / len(totals):.1f}/{self.max_points:g}"
            if totals
            else ""
        )
        yield f"{counted(len(self.results), 'hand-in')}{mean}."
        for graded in self.results:
            if graded.problem:
                yield printable(f"Problem with {graded.student}: {graded.problem}")
            if graded.remarks:
                yield printable(f"{graded.student}: {' '.join(graded.remarks)}")
        if self.mistakes:
            yield "Commonest mistakes:"
        for each in self.mistakes[:MOST_MISTAKES]:
            yield f"{each.students:5}  {each.id}: {each.mistake}"
        if count := len(self._similar):
            yield f"Close matches, which change no points: {counted(count, 'hand-in')}."
        yield from named("Late", [graded.student for graded in self.results if graded.days_late])
        yield from self.notices

    def as_json(self) -> dict[str, Any]:
        students = []
        for graded in self.results:
            own = {key: value for key, value in asdict(graded).items() if key != "report"}
            extra = {"total": graded.total, "page": self.pages[graded.student]}
            students.append(own | extra | graded.report)
        return {
            **FORMAT.header,
            "students": students,
            "leaderboard": [place._asdict() for place in self.leaderboard],
            "mistakes": [mistake._asdict() for mistake in self.mistakes],
            "similar": self.matches and [match._asdict() for match in self.matches],
            "notices": self.notices,
        }

    @cached_property
    def _similar(self) -> dict[str, list[CloseMatch]]:
        similar: dict[str, list[CloseMatch]] = {}
        for match in self.matches or ():
            similar.setdefault(match.student, []).append(match)
        return similar


def from_json(stored: Any, suite: Suite) -> Gradebook:
    """What `as_json` gave, for the same questions."""
    FORMAT.check(stored)
    results, pages = [], {}
    questions = [(question.name, question.max_points) for question in suite.questions]
    try:
        for each in read_field(stored, "students", list):
            own = {f.name: each.pop(f.name) for f in fields(Graded) if f.name != "report"}
            pages[own["student"]], _ = each.pop("page"), each.pop("total")
            if [(q["name"], q["max_points"]) for q in each["questions"]] != questions:
                raise FormatError("its questions are not these. Give the same -q and tests.")
            results.append(Graded(**own, report=each))
        matches = stored["similar"] and [CloseMatch(**match) for match in stored["similar"]]
    except (KeyError, TypeError, AttributeError):
        raise FormatError(f"it is damaged. {FORMAT.mend}") from None
    return Gradebook(suite, results, matches, pages)


def page_names(students: Iterable[str], known: dict[str, str]) -> dict[str, str]:
    """Each student's page, under a name that any file system takes. Those `known` keep theirs."""
    pages = dict(known)
    taken = {"aux", "con", "nul", "prn"}  # devices on Windows
    taken |= {f"{device}{number}" for device in ("com", "lpt") for number in range(10)}
    taken |= {
        page.removeprefix("feedback/").removesuffix(".html").casefold() for page in known.values()
    }
    for student in students:
        if student not in pages:
            stem = name = re.sub(r"[^\w-]+", "_", student)[:55].strip("_-") or "student"
            while name.casefold() in taken:
                name = f"{stem}-{len(taken)}" if name == stem else f"{name}-2"
            taken.add(name.casefold())
            pages[student] = f"feedback/{name}.html"
    return pages
