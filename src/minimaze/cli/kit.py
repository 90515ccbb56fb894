"""Write what students are handed. It has no answers, and needs only Python 3.10 or later.

minimaze kit --course berkeley -o hw2.zip      with test_cases and layouts, if they are here
minimaze kit -o hw4 --no-tree-tools            for a course that sets trees by hand
"""

import argparse
from pathlib import Path

from minimaze.classroom.publish.contents import Assignment, prepare
from minimaze.classroom.publish.kit import KIT, kit_files
from minimaze.grading.cases.builtin import LEVELS
from minimaze.grading.options import DEFAULT_LEVEL, GradeOptions
from minimaze.pacman.courses import COURSES


def add_assignment_flags(parser: argparse.ArgumentParser) -> None:
    """The flags that say what students get, which `minimaze lab` has too."""
    flag = parser.add_argument
    source = parser.add_mutually_exclusive_group().add_argument
    # fmt: off
    flag("--course", type=str.lower, choices=COURSES,
         help="whose questions and rules apply (that of the tests, or else wyoming)")
    source("--test-directory", type=Path, metavar="FOLDER",
           help="your tests; mazes and ghosts come from beside them (test_cases, or else our own)")
    source("--built-in-tests", action="store_true", help="our own tests, even beside test_cases")
    flag("--level", type=int, choices=LEVELS, default=DEFAULT_LEVEL,
         help="the handout's score table for our q3 and q4 (%(default)s)")
    flag("--starter", type=Path, metavar="FILE",
         help="your own file of stubs, in place of ours; one with an answer in it is refused")
    flag("--no-tree-tools", dest="tree_tools", action="store_false",
         help="leave out what works and sets game trees: tree, solve and exercise")
    # fmt: on


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_assignment_flags(parser)
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("kit.zip"), metavar="FOLDER|FILE.zip",
        help="what to write (%(default)s)",
    )  # fmt: skip


def run(options: argparse.Namespace) -> int:
    KIT.check(options.output)
    assignment = read_assignment(options)
    KIT.write(kit_files(assignment), options.output)
    print(*describe(assignment), sep="\n")
    print(f"Wrote {options.output}: the kit for the {assignment.course.name} course.")
    return 0


def read_assignment(options: argparse.Namespace, question: str | None = None) -> Assignment:
    choice = GradeOptions(
        question,
        test_directory=options.test_directory,
        built_in_tests=options.built_in_tests,
        course=COURSES.get(options.course),
        level=options.level,
    )
    return prepare(choice, options.starter, options.tree_tools)


def describe(assignment: Assignment) -> list[str]:
    """What of the instructor's goes to the students, and what does not."""
    names = list(assignment.course_files)
    cases = sum(name.lower().endswith(".test") for name in names)
    lines = [f"Tests: {cases} of yours" if cases else "Tests: minimaze's own"]
    if mazes := sum(name.startswith("layouts/") for name in names):
        lines.append(f"Mazes: {mazes} of yours")
    if others := [name for name in names if "/" not in name]:
        lines.append(f"Also yours: {', '.join(others)}")
    return lines + [f"Left out: {what}" for what in assignment.left_out]
