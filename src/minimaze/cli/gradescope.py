"""Build a Gradescope autograder: a zip with minimaze, your tests and your mazes.

minimaze gradescope                                  from test_cases and layouts here, or our own
minimaze gradescope --level 4550 --minutes 20        match the time-out that you set in Gradescope
"""

import argparse
from pathlib import Path

from minimaze.classroom.publish.gradescope import autograder_zip, is_our_zip
from minimaze.cli._grading import add_test_flags, read_options
from minimaze.common.files import write_file
from minimaze.common.flagtypes import decimal
from minimaze.common.outputs import check_outputs
from minimaze.errors import MinimazeError
from minimaze.grading.grader import USABLE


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
    if options.output.exists() and not is_our_zip(options.output):
        raise MinimazeError(
            f"{options.output} is not from minimaze. Move it, or name another with -o."
        )
    grading = read_options(options)
    tests = grading.tests_folder()
    suite = grading.suite()  # a broken test shows here, and not to the students
    names = ("question", "course", "level", "minutes")
    flags = [f"--{name}={getattr(options, name)}" for name in names if getattr(options, name)]
    write_file(
        options.output, autograder_zip(suite, tests, tests / ".." if tests else Path(), flags)
    )
    points = sum(question.max_points for question in suite.questions)
    print(*suite.instructors_notes, sep="\n")
    if any("hidden" in {q.visibility, *(c.visibility for c in q.cases)} for q in suite.questions):
        print("Students will see a total that counts `hidden` tests. `after_published` hides it.")
    print(f"Wrote {options.output}. In Gradescope, set {points:g} autograder points and a time-out")
    print(f"of at least {options.minutes:g} minutes, and upload it under Configure Autograder.")
    half = options.minutes * USABLE / 2
    print(f"On its default half core, a student's code can compute for {half:.1f} minutes in all.")
    return 0
