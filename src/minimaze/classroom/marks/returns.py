"""What goes back to the platform: its sheet with the marks, and a zip of the feedback pages."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from minimaze.classroom.handins.canvas import feedback_name
from minimaze.classroom.handins.matching import Matching
from minimaze.classroom.handins.submissions import HandIn, Platform
from minimaze.classroom.marks.runs import Graded
from minimaze.classroom.marks.upload import Mark, MarkColumn, named


@dataclass
class Returns:
    column: MarkColumn
    hand_ins: list[HandIn]
    matching: Matching

    def warnings(self, is_whole_class: bool) -> Iterator[str]:
        """What is known before any hand-in is graded."""
        rows, roster = self.matching.rows, self.column.roster
        uses = self._uses()
        yield from self.column.warnings
        yield from self.matching.warnings
        yield from named(
            "Matched by name, as they share no id with the sheet", self.matching.by_name
        )
        strangers = [each for each in self.hand_ins if not rows[each.student]]
        yield from named(
            f"Hand-ins with no row in {roster.table.path}", list(map(_label, strangers))
        )
        if strangers and not any(student.name for student in roster.students):
            yield "The sheet has no names to match by. Export it with last and first names."
        if is_whole_class:
            absent = [student for student in roster.students if not uses[student]]
            yield from named("No hand-in, so the cell is left as it was", absent)
        twice = [student for student in roster.students if uses[student] > 1]
        yield from named("Several hand-ins, so the cell is left as it was", twice)

    def fill(self, results: list[Graded]) -> list[str]:
        """Returns remarks for the instructor."""
        uses = self._uses()
        marks = {
            student: Mark(graded.total, graded.report["max_points"], graded.feedback)
            for graded in results
            for student in self.matching.rows.get(graded.student, ())
            if graded.total is not None and uses[student] == 1
        }
        return self.column.fill(marks)

    def feedback_names(self, results: list[Graded]) -> dict[str, str]:
        """Each file of the zip, and the student whose page it is."""
        marked, uses = {graded.student for graded in results if graded.is_marked}, self._uses()
        names = {}
        for each in self.hand_ins:
            if each.student not in marked:
                continue
            if each.platform == Platform.CANVAS and each.file_id:
                names[feedback_name(each)] = each.student
            elif self.column.roster.platform == Platform.MOODLE:
                for student in self.matching.rows[each.student]:
                    # Moodle cuts the name at its underscores, and goes by the row's own number.
                    name = re.sub(r'[_/\\:*?"<>|]', " ", student.name).strip(" .~") or "Participant"
                    if uses[student] == 1:
                        names[f"{name}_{student.id}_assignsubmission_file/feedback.html"] = (
                            each.student
                        )
        return names

    def _uses(self) -> Counter[object]:
        return Counter(student for rows in self.matching.rows.values() for student in rows)


def recipient(name: str) -> str:
    """The id in the name of a file of feedback."""
    match = re.search(r"_([^_]+)_(?:\d+_feedback|assignsubmission_file/feedback)\.html$", name)
    return match[1] if match else name


def _label(hand_in: HandIn) -> str:
    has_id = hand_in.id and hand_in.id not in hand_in.student
    return f"{hand_in.student} ({hand_in.id})" if has_id else hand_in.student
