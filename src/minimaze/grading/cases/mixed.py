"""An instructor's tests, with ours for the handout's questions that their folder lacks."""

from dataclasses import replace

from minimaze.errors import UnknownNameError
from minimaze.grading.cases.builtin import built_in_suite
from minimaze.grading.cases.folder import Folder
from minimaze.grading.cases.suite import Suite
from minimaze.pacman.courses import Course


def mixed_suite(folder: Folder, course: Course | None, level: int, listing: str | None) -> Suite:
    """Ours fill in only where `-q` lists them beside a question that the folder has."""
    names = (listing or "").split(",")
    theirs = [name for name in names if folder.has(name)]
    if not theirs or theirs == names:
        return folder.suite(course, listing)
    suite = folder.suite(course, ",".join(theirs))
    lacking = ",".join(name for name in names if name not in theirs)
    try:
        ours = built_in_suite(suite.ghost_order, level, folder.path / "..", lacking, folder.edition)
    except UnknownNameError:
        return folder.suite(course, listing)  # which names the unknown question
    notes = (*suite.notes, f"The folder has no {lacking}. {ours.notes[0]}")
    return replace(suite, questions=suite.questions + ours.questions, notes=notes, level=str(level))
