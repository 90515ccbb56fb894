"""Exercises for a class: different trees for each student, and their answers marked."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from minimaze.classroom.handins.archives import disk_name
from minimaze.classroom.handins.platforms import HandIn, is_receipt
from minimaze.classroom.handins.roster import Roster, RosterRow, id_key
from minimaze.classroom.handins.students import named, open_class
from minimaze.classroom.handins.work import read_files
from minimaze.common.files import decode
from minimaze.errors import LimitError, MinimazeError
from minimaze.grading.student_file import Expected
from minimaze.trees.answers import MAX_ANSWER_BYTES, code_of, is_blank
from minimaze.trees.exercise_files import MAX_IN_CLASS, ExerciseSet, StudentExercises
from minimaze.trees.exercises import Exercise, as_typed, set_code
from minimaze.trees.recipes import Recipe, generate
from minimaze.trees.source import Source
from minimaze.trees.verdicts import Verdicts, mark_form

LONGEST_FOLDER = 60
TEXT_ENDINGS = ("", ".txt", ".text", ".md")


def set_for_each(
    roster: Roster, recipe: Recipe, seed: int, count: int, earlier: Sequence[StudentExercises]
) -> list[StudentExercises]:
    """Draw different trees for each student. Those in `earlier` keep theirs."""
    if len(roster.students) * count * len(recipe.orders) > MAX_IN_CLASS:
        raise LimitError(f"a class has at most {MAX_IN_CLASS:,} exercises. Give a lower --count.")
    students, owners = list(earlier), _Owners(earlier)
    used = {as_typed(each.problem.tree) for student in earlier for each in student.exercises}
    newcomers = [each for each in roster.students if not owners.find(each)]
    # In the order of the ids, so that sorting the sheet another way changes nothing.
    drawn = {}
    for each in sorted(newcomers, key=lambda student: id_key(student.id)):
        drawn[each] = generate(recipe, random.Random(f"{seed} {id_key(each.id)}"), count, used)
    return students + [StudentExercises(s.id, s.ids, s.name, drawn[s]) for s in newcomers]


def folder_names(students: Sequence[StudentExercises]) -> list[str]:
    """Return a different folder name for each student, valid on every disk."""
    names = []
    uses: Counter[str] = Counter()
    for student in students:
        words = re.findall(r"\w+", str(student))
        name = disk_name("_".join(words)[-LONGEST_FOLDER:] or "student")
        uses[name.casefold()] += 1
        names.append(name if uses[name.casefold()] == 1 else f"{name}-{uses[name.casefold()]}")
    return names


class _Owners:
    """Finds a student's exercises. Moodle's id changes between assignments, so it is tried last."""

    def __init__(self, students: Sequence[StudentExercises]) -> None:
        self.by_own_id = {id_key(each.id): each for each in students}
        self.by_other_id: dict[str, list[StudentExercises]] = {}
        for each in students:
            for key in set(map(id_key, each.ids)):
                self.by_other_id.setdefault(key, []).append(each)

    def find(self, student: RosterRow) -> StudentExercises | None:
        own = self.by_own_id.get(id_key(student.id))
        if own and own.name == student.name:
            return own
        for key in map(id_key, student.ids):
            if len(found := self.by_other_id.get(key, [])) == 1:
                return found[0]
        return own


@dataclass
class ClassMarks:
    """A class's marks. `unmarked` says why some work has none; the instructor must check it."""

    marks: dict[RosterRow, Verdicts] = field(default_factory=dict)
    unmarked: dict[RosterRow, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def mark_class(
    downloads: Sequence[Path], roster: Roster, chosen: ExerciseSet, skip: Sequence[Path]
) -> ClassMarks:
    """Give a point for each right exercise. Work that cannot be read gets no mark, and not 0."""
    marked, owners = ClassMarks(), _Owners(chosen.students)
    for student, hand_in in _hand_ins(downloads, roster, skip, marked.remarks):
        if hand_in.is_unordered or student in marked.marks or student in marked.unmarked:
            marked.marks.pop(student, None)
            marked.unmarked[student] = "there are two hand-ins. Delete one."
            continue
        own = owners.find(student)
        exercises = own.exercises if own else chosen.exercises
        try:
            if not exercises:
                raise MinimazeError("no exercises were set for this student.")
            form = _choose_form(hand_in, exercises, chosen.students)
            marked.marks[student] = mark_form(form, exercises)
        except MinimazeError as error:
            marked.unmarked[student] = str(error)
    absent = [s for s in roster.students if s not in marked.marks and s not in marked.unmarked]
    marked.remarks += named("No hand-in, so left as they were", absent)
    return marked


def _hand_ins(
    downloads: Sequence[Path], roster: Roster, skip: Sequence[Path], remarks: list[str]
) -> Iterator[tuple[RosterRow, HandIn]]:
    for path in downloads:
        with open_class(path, Expected(()), roster, skip=skip) as download:
            remarks += [*download.notices, *(each.text for each in download.questions)]
            withheld = {each.student for each in download.questions if each.withholds_mark}
            for row in roster.students:
                if hand_in := download.hand_ins.get(row.id):
                    yield (
                        row,
                        replace(hand_in, is_unordered=True) if row.id in withheld else hand_in,
                    )


def _choose_form(
    hand_in: HandIn, exercises: Sequence[Exercise], classmates: Sequence[StudentExercises]
) -> Source:
    """Return the latest text file with answers in it. Prefer one with these exercises' code."""
    code = set_code(exercises)
    names: list[str] = []
    forms: list[Source] = []
    for upload in reversed(hand_in.uploads):
        files = {name: data for name, data in read_files(upload).items() if not is_receipt(name)}
        names += files
        found = list(_filled_forms(files))
        if matching := [form for form in found if code_of(form.text) == code]:
            forms = matching
            break
        forms = forms or found
    if not forms:
        raise MinimazeError(
            f"found no filled-in form as text, in: {', '.join(names) or 'nothing'}."
        )
    if len({form.text for form in forms}) > 1:
        raise MinimazeError(f"{forms[0].name} and {forms[-1].name} could both be the answers.")
    if (theirs := code_of(forms[-1].text)) not in ("", code):
        for classmate in classmates:
            if set_code(classmate.exercises) == theirs:
                raise MinimazeError(f"{forms[-1].name} is the form of {classmate}.")
    return forms[-1]


def _filled_forms(files: dict[str, bytes]) -> Iterator[Source]:
    for name, content in files.items():
        if Path(name).suffix.lower() in TEXT_ENDINGS and len(content) <= MAX_ANSWER_BYTES:
            text = re.sub("\r\n?", "\n", decode(content, name).text)
            if not is_blank(text):
                yield Source(text, name)
