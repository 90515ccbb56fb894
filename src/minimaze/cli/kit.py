"""Write the kit for students. It has no answers, and needs only Python 3.10 or later.

minimaze kit -o hw2.zip                  from assignment.toml or test_cases, if either is here
minimaze kit --course berkeley -q q2,q3  two of minimaze's own questions
minimaze kit -o hw4 --no-tree-tools      for a course in which trees are worked by hand
"""

import argparse
from pathlib import Path

from minimaze.classroom.publish.contents import HANDOUT, KIT, Contents, kit_files, prepare
from minimaze.grading.assignment import ASSIGNMENT_FILE
from minimaze.grading.options import GradeOptions
from minimaze.pacman.courses import COURSES


def add_assignment_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that say what students get, which `minimaze lab` has too."""
    flag = parser.add_argument
    source = parser.add_mutually_exclusive_group().add_argument
    # fmt: off
    flag("--course", type=str.lower, choices=COURSES,
         help="use this course's questions and rules (found from the tests, or else wyoming)")
    source("--test-directory", type=Path, metavar="FOLDER",
           help="your tests; mazes and ghosts come from beside them (test_cases, or else our own)")
    source("--built-in-tests", action="store_true", help="use our tests, not test_cases")
    flag("--level", metavar="LEVEL",
         help="use only this level's points, such as 4550 (otherwise each student chooses)")
    flag("--starter", type=Path, metavar="FILE",
         help="your own file of stubs, in place of ours; one with an answer in it is refused")
    flag("--no-tree-tools", dest="tree_tools", action="store_false",
         help="leave out the commands for game trees: tree, solve and exercise")
    # fmt: on


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_assignment_flags(parser)
    parser.add_argument("-q", "--question", metavar="q1,q2", help="only these questions")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("kit.zip"), metavar="FOLDER|FILE.zip",
        help="what to write (%(default)s)",
    )  # fmt: skip


def run(options: argparse.Namespace) -> int:
    KIT.check(options.output)
    contents = read_assignment(options, options.question)
    KIT.write(kit_files(contents), options.output)
    print(*describe(contents), sep="\n")
    print(f"Wrote {options.output}: the kit for the {contents.course.name} course.")
    return 0


def read_assignment(options: argparse.Namespace, question: str | None = None) -> Contents:
    choice = GradeOptions(
        question,
        test_directory=options.test_directory,
        built_in_tests=options.built_in_tests,
        course=COURSES.get(options.course),
        level=options.level,
    )
    return prepare(choice, options.starter, options.tree_tools)


def describe(contents: Contents) -> list[str]:
    """Return lines that say which of the instructor's files go out, and which do not."""
    names = [name for name in contents.course_files if name not in (ASSIGNMENT_FILE, HANDOUT)]
    cases = sum(name.lower().endswith(".test") for name in names)
    lines = [f"Tests: {cases} of yours" if cases else "Tests: minimaze's own"]
    if others := [name for name in names if not name.startswith("test_cases/")]:
        lines.append(f"Also yours: {', '.join(others)}")
    return lines + [f"Left out: {what}" for what in contents.left_out]
