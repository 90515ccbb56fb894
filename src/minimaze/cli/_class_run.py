"""The instructor's side of `minimaze grade`: a whole class, and a submission on Gradescope.

A kit has no `classroom`, and a student should not wait for it, so it is imported only when used.
"""

import argparse
import json
from pathlib import Path

from minimaze.cli._grading import grade_and_print
from minimaze.cli._long_runs import add_long_run_flags
from minimaze.common.folders import make_folder
from minimaze.common.progress import notice
from minimaze.common.words import counted
from minimaze.errors import MinimazeError
from minimaze.grading.grader import blank_report
from minimaze.grading.options import GradeOptions
from minimaze.grading.student_file import find_student_file

CLASS_ONLY = ("output", "workers", "scheduler", "journal", "resume")


def add_class_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument_group("a whole class").add_argument
    # fmt: off
    flag("--class", dest="hand_ins", type=Path, metavar="FOLDER|ZIP", help="grade a whole class")
    flag("-o", "--output", type=Path, metavar="FOLDER", help="where a class's results go (grades)")
    # fmt: on
    add_long_run_flags(parser)


def grade_submission(options: GradeOptions, flags: argparse.Namespace) -> None:
    """Tests that come with a submission are not used, and there is a result whatever happens."""
    from minimaze.classroom import gradescope

    suite = options.suite()
    results = gradescope.ResultsFile(flags.gradescope_output)
    results.write(blank_report("", suite))
    try:
        if options.student_code:
            path, _ = find_student_file(options.code_directory, options.student_code)
        else:
            path = gradescope.submitted_file(options.code_directory)
    except MinimazeError as error:
        results.write(blank_report("", suite, f"Not graded: {error}"))
        notice(f"Nothing to grade in {options.code_directory.resolve()}: {error}")
    else:
        grade_and_print(path, suite, options.limits, flags, results)


def grade_class(options: GradeOptions, flags: argparse.Namespace) -> None:
    from minimaze.classroom import gradebook, handins, runs, similarity

    suite, folder = options.suite(flags.hand_ins), flags.output or Path("grades")
    with handins.open_class(flags.hand_ins, skip=folder) as hand_ins:
        notice(
            "\n".join([*suite.instructors_notes, f"Grading {counted(len(hand_ins), 'hand-in')}."])
        )
        make_folder(folder)  # a folder that cannot be made shows now, not at the end
        long_run = flags.workers, flags.scheduler, flags.journal, flags.resume
        results = runs.grade_class(hand_ins, suite, options.limits, *long_run)
        matches = similarity.close_matches(each.pack() for each in hand_ins)
    book = gradebook.Gradebook(suite, results, matches)
    book.write(folder)
    if matches is None:
        notice(similarity.MISSING)
    if flags.json:
        print(json.dumps(book.as_json(), indent=1))
    else:
        print(*book.summary(), sep="\n")
        print(f"Wrote index.html, gradebook.csv, leaderboard.csv and feedback/ in {folder}")
