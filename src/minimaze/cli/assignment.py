"""Start and check assignment.toml, which grade, kit, lab and gradescope read from this folder.

minimaze assignment init                     from test_cases here, or else from our own assignment
minimaze assignment init --course berkeley   five questions, with a handout to edit
minimaze assignment check                    find errors, grade your solution, list the kit
minimaze assignment handout -o hw4.html      write the handout alone, to read or print
"""

import argparse
from pathlib import Path

from minimaze.classroom import authoring
from minimaze.classroom.publish.handout import handout
from minimaze.cli._grading import add_test_flags, read_options
from minimaze.common.folders import write_files
from minimaze.common.outputs import check_outputs, save_output
from minimaze.common.words import counted
from minimaze.errors import MinimazeError
from minimaze.grading.assignment import ASSIGNMENT_FILE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("init", "check", "handout"))
    add_test_flags(parser)
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE.html", help="the handout's file (handout.html)"
    )


def run(flags: argparse.Namespace) -> int:
    options = read_options(flags)
    if flags.output and flags.action != "handout":
        raise MinimazeError("-o goes only with `minimaze assignment handout`.")
    if flags.action == "init":
        files = {} if Path(ASSIGNMENT_FILE).exists() else authoring.initial_files(options)
        if taken := [name for name in (ASSIGNMENT_FILE, *files) if Path(name).exists()]:
            raise MinimazeError(f"{taken[0]} exists, so nothing was written. Edit it, or move it.")
        write_files(files, Path())
        print(f"Wrote {', '.join(files)}.\nEdit them, and then run: minimaze assignment check")
    elif flags.action == "handout":
        check_outputs([output := flags.output or Path("handout.html")], (".html", ".htm"))
        assignment = options.assignment().select(options.question)
        suite = options.suite_of(assignment, assignment.level())
        save_output(output, handout(assignment, suite).page)
    else:
        problems = 0
        for finding in authoring.check(options):
            print(f"Problem: {finding.text}" if finding.is_problem else finding.text, flush=True)
            problems += finding.is_problem
        if problems:
            raise MinimazeError(f"the assignment has {counted(problems, 'problem')}, listed above.")
        print("No problems.")
    return 0
