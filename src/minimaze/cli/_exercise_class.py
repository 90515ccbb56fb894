"""`exercise --roster`. A student's kit has no `classroom`, so this is imported only when used."""

import argparse

from minimaze.classroom.exercises import folder_names, mark_class, set_for_each
from minimaze.classroom.handins.roster import read_roster
from minimaze.classroom.marks.upload import Mark, mark_column
from minimaze.cli._trees import say
from minimaze.common.outputs import protect_inputs
from minimaze.common.progress import notice
from minimaze.common.words import counted, printable
from minimaze.errors import MinimazeError
from minimaze.trees.exercise_files import ExerciseSet
from minimaze.trees.recipes import Recipe
from minimaze.trees.sheets import earlier_set, write_keeping_the_old, write_set

UPLOAD = "upload.csv"


def set_all(options: argparse.Namespace, recipe: Recipe, chosen: ExerciseSet) -> None:
    protect_inputs([options.output], [options.roster])
    roster, earlier = read_roster(options.roster), earlier_set(options.output)
    kept = earlier.students if earlier.flags == chosen.flags else []
    chosen.students = set_for_each(roster, recipe, options.seed, options.count, kept)
    folders = folder_names(chosen.students)
    notice("\n".join(write_set(options.output, options.title, chosen, folders)))
    keeping = f" The {counted(len(kept), 'student')} set before keep their trees." if kept else ""
    say(f"Set exercises for {counted(len(chosen.students) - len(kept), 'student')}.{keeping}")


def mark_all(options: argparse.Namespace, chosen: ExerciseSet) -> int:
    """Mark a class into its sheet. Return 2 if someone's work could not be marked."""
    name = options.against.stem.removesuffix("-exercises")
    folder = options.output or options.against.with_name(f"{name}-marks")
    protect_inputs([folder / UPLOAD], [options.roster])
    roster = read_roster(options.roster)
    column = mark_column(roster, options.column)
    for warning in column.warnings:
        notice(warning)
    marked = mark_class(options.check, roster, chosen, [options.roster, options.against, folder])
    counts = {verdicts.out_of for verdicts in marked.marks.values()}
    if options.scale and not column.maximum:
        raise MinimazeError(f"--scale needs a maximum, and the column {column.title} has none.")
    if column.maximum and not options.scale and (others := counts - {column.maximum}):
        raise MinimazeError(
            printable(
                f"the column {column.title} in {options.roster} is out of {column.maximum:g}, but "
                f"the exercises, at a point each, are out of {min(others)}. Change that maximum, "
                "or add --scale."
            )
        )
    marks = {
        student.id: Mark(right * (column.maximum or out_of) / out_of, " ".join(lines))
        for student, (right, out_of, lines) in marked.marks.items()
    }
    upload = column.upload(marks)
    notice("\n".join(write_keeping_the_old(folder, {UPLOAD: upload.data}, "earlier")))
    for student in marked.marks:
        say(printable(f"{student}: {marks[student.id].feedback}"))
    for student, why in marked.unmarked.items():
        say("\n".join(map(printable, f"{student} is NOT marked: {why}".split("\n"))))
    for remark in (*marked.remarks, *upload.remarks):
        say(printable(remark))
    scaled = f", scaled to its maximum of {column.maximum:g}" if options.scale else ""
    say(printable(f"Marked {len(marks):,} of {len(roster.students):,} in {column.title}{scaled}."))
    return 2 if marked.unmarked else 0
