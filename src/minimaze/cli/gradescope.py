"""Build a Gradescope autograder: a zip with minimaze, your tests and your mazes.

minimaze gradescope                                  from assignment.toml or test_cases, or our own
minimaze gradescope --level 4550 --minutes 20        match the time-out that you set in Gradescope
"""

import argparse
from dataclasses import replace
from pathlib import Path

from minimaze.classroom.publish import gradescope
from minimaze.cli._grading import add_test_flags, grade_and_print, read_options
from minimaze.common.files import write_file
from minimaze.common.options import decimal
from minimaze.common.outputs import check_outputs
from minimaze.common.progress import notice
from minimaze.common.words import listed
from minimaze.errors import MinimazeError
from minimaze.grading.cases.suite import VISIBLE
from minimaze.grading.grader import USABLE
from minimaze.grading.options import GradeOptions
from minimaze.grading.process import GraderError
from minimaze.grading.student_file import find_student_file
from minimaze.usercode.limits import Limits


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_test_flags(parser)
    # fmt: off
    parser.add_argument("--minutes", type=decimal(0.01, 40), default=10,
                        help="the time-out that the assignment has in Gradescope (%(default)s)")
    parser.add_argument("-o", "--output", type=Path, default=Path("autograder.zip"),
                        metavar="FILE.zip", help="the file to write (%(default)s)")
    # fmt: on


def run(options: argparse.Namespace) -> int:
    check_outputs([options.output], (".zip",))
    if options.output.exists() and not gradescope.is_our_zip(options.output):
        raise MinimazeError(
            f"{options.output} is not from minimaze. Move it, or name another with -o."
        )
    grading = read_options(options)
    assignment = grading.assignment().select(options.question)
    if assignment.has_sections:
        raise MinimazeError(
            f"Gradescope does not know a student's level. Build one autograder for each, with "
            f"--level {listed(list(assignment.levels), 'or')}."
        )
    suite = grading.suite()  # a broken test shows here, and not to the students
    names = ("minutes",) if assignment.path else ("question", "course", "level", "minutes")
    flags = [f"--{name}={getattr(options, name)}" for name in names if getattr(options, name)]
    write_file(options.output, gradescope.autograder_zip(assignment, suite, flags))
    points = sum(question.max_points for question in suite.questions)
    print(*suite.instructors_notes, sep="\n")
    cases = [case for question in suite.questions for case in question.cases]
    if {q.visibility for q in suite.questions} | {case.visibility for case in cases} != {VISIBLE}:
        print("Gradescope shows a student no total while any of their tests is hidden.")
    print(f"Wrote {options.output}. In Gradescope, set {points:g} autograder points and a time-out")
    print(f"of at least {options.minutes:g} minutes, and upload it under Configure Autograder.")
    half = options.minutes * USABLE / 2
    print(f"With the default half core, a student's code can run for {half:.1f} minutes in all.")
    return 0


def grade_submission(options: GradeOptions, limits: Limits, flags: argparse.Namespace) -> None:
    """Grade one upload by the tests of the current folder, and write results whatever happens."""
    suite, folder = options.suite(), options.code_directory
    results = gradescope.ResultsFile(flags.gradescope_output, suite)
    results.write()

    def grade_file(path: Path) -> None:
        grade_and_print(path, suite, limits, flags, grader=results.stages.grade)

    try:
        if options.student_code:
            wanted = suite.edition.student_files
            grade_file(find_student_file(folder, options.student_code, wanted)[0])
            return
        work = gradescope.read_submission(folder, suite)
        suite = replace(suite, notes=(*work.notes, *suite.notes))
        gradescope.grade_work(work, results, limits, grade_file)
        if work.problem:
            notice(f"Nothing to grade in {folder.resolve()}: {work.problem}")
    except GraderError as error:
        results.write(str(error), is_ours=True)
        raise
    except MinimazeError as error:
        if any(results.stages.results.values()):
            raise
        results.write(str(error))
        notice(f"Nothing to grade in {folder.resolve()}: {error}")
