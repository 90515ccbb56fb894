"""Write the kit for students. It has no answers, and needs only Python 3.10 or later.

minimaze kit -o hw2.zip                  from assignment.toml or test_cases, if either is here
minimaze kit --course berkeley -q q2,q3  two of minimaze's own questions
minimaze kit -o hw4 --no-tree-tools      for a course in which trees are worked by hand
"""

import argparse
from pathlib import Path

from minimaze.classroom.publish.contents import HANDOUT, KIT, Contents, kit_files, prepare
from minimaze.cli._grading import add_test_flags, read_options
from minimaze.grading.assignment import ASSIGNMENT_FILE


def add_assignment_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that say what students get, which `minimaze lab` has too."""
    add_test_flags(parser)
    flag = parser.add_argument
    # fmt: off
    flag("--starter", type=Path, metavar="FILE",
         help="your own file of stubs, in place of ours; one with an answer in it is refused")
    flag("--no-tree-tools", dest="tree_tools", action="store_false",
         help="leave out the commands for game trees: tree, solve and exercise")
    # fmt: on


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_assignment_flags(parser)
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("kit.zip"), metavar="FOLDER|FILE.zip",
        help="what to write (%(default)s)",
    )  # fmt: skip


def run(options: argparse.Namespace) -> int:
    KIT.check(options.output)
    contents = read_assignment(options)
    KIT.write(kit_files(contents), options.output)
    print(*describe(contents), sep="\n")
    print(f"Wrote {options.output}: the kit for the {contents.course.name} course.")
    return 0


def read_assignment(options: argparse.Namespace) -> Contents:
    return prepare(read_options(options), options.starter, options.tree_tools)


def describe(contents: Contents) -> list[str]:
    """Return lines that say which of the instructor's files go out, and which do not."""
    names = [name for name in contents.course_files if name not in (ASSIGNMENT_FILE, HANDOUT)]
    cases = sum(name.lower().endswith(".test") for name in names)
    lines = [f"Tests: {cases} of yours" if cases else "Tests: minimaze's own"]
    if others := [name for name in names if not name.startswith("test_cases/")]:
        lines.append(f"Also yours: {', '.join(others)}")
    return lines + [f"Left out: {what}" for what in contents.left_out]
