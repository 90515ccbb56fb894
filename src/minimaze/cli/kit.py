"""Write what students are handed. It has no answers, and needs only Python 3.10 or later.

minimaze kit --course berkeley -o hw2.zip      with test_cases and layouts, if they are here
minimaze kit -o hw4 --no-tree-tools            for a course that sets trees by hand
"""

import argparse
from pathlib import Path
from typing import NamedTuple

from minimaze.classroom.kit import KIT, course_files, kit_files, visible_suite
from minimaze.common.words import counted
from minimaze.grading.cases.builtin import LEVELS, built_in_suite
from minimaze.grading.cases.folder import Folder
from minimaze.grading.cases.hidden import hidden_files
from minimaze.grading.options import DEFAULT_LEVEL
from minimaze.pacman.courses import COURSES, WYOMING, Course


class Assignment(NamedTuple):
    course: Course
    tests: Path | None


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
    flag("--level", type=int, choices=LEVELS, help="the handout's score table for our q3 and q4")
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
    course, tests = read_assignment(options)
    visible_suite(course, tests, options.level or DEFAULT_LEVEL, None)
    files = kit_files(course, tests, options.level, options.tree_tools)
    KIT.write(files, options.output)
    print(*describe(tests), sep="\n")
    print(f"Wrote {options.output}: the kit for the {course.name} course, with a blank starter.")
    return 0


def read_assignment(options: argparse.Namespace) -> Assignment:
    """The tests are read now, so that a broken one shows here and not to the students."""
    course, tests = COURSES.get(options.course), options.test_directory
    if not tests and not options.built_in_tests and Path("test_cases").is_dir():
        tests = Path("test_cases")
    if not tests:
        built_in_suite(course or WYOMING, options.level or DEFAULT_LEVEL, Path())
        return Assignment(course or WYOMING, None)
    folder = Folder(tests)
    folder.suite(course)
    by_ties = (each for each in COURSES.values() if each.ties == folder.ties)
    return Assignment(next(by_ties, course or folder.ghost_order or WYOMING), tests)


def describe(tests: Path | None) -> list[str]:
    """What of the instructor's goes to the students, and what does not."""
    names = list(course_files(tests))
    cases = sum(name.lower().endswith(".test") for name in names)
    lines = [f"Tests: {cases} from {tests}" if tests else "Tests: minimaze's own"]
    if tests and (hidden := [p for p in hidden_files(tests) if p.suffix.lower() == ".test"]):
        lines.append(f"Left out: {counted(len(hidden), 'hidden test')}")
    if mazes := sum(name.startswith("layouts/") for name in names):
        lines.append(f"Mazes: {mazes} of yours")
    if others := [name for name in names if "/" not in name]:
        lines.append(f"Also yours: {', '.join(others)}")
    return lines
