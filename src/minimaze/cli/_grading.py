"""What the commands that grade share: their flags, and printing one student's report."""

import argparse
import json
import sys
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path

from minimaze.common.options import CommaList
from minimaze.common.outputs import save_output
from minimaze.grading import text
from minimaze.grading.cases.suite import Suite
from minimaze.grading.console import Printer
from minimaze.grading.grader import Listener, ReplayListener, grade
from minimaze.grading.options import GradeOptions
from minimaze.grading.results import Report
from minimaze.pacman.courses import COURSES
from minimaze.usercode.limits import Limits


def add_test_flags(
    parser: argparse.ArgumentParser, instructors: "argparse._ActionsContainer | None" = None
) -> None:
    """Add the flags that choose the tests. Those for instructors go in that group, if given."""
    # fmt: off
    parser.add_argument("-q", "--question", action=CommaList, metavar="NAME",
                        help="only this question: q2, or several: q1,q2")
    parser.add_argument("--level", metavar="NAME", help="the level, if points differ by level")
    source = (instructors or parser).add_mutually_exclusive_group().add_argument
    source("--test-directory", type=Path, metavar="FOLDER",
           help="use the tests in this folder, whatever assignment.toml says")
    source("--built-in-tests", action="store_true", help="use minimaze's own questions")
    (instructors or parser).add_argument("--course", type=str.lower, choices=COURSES,
        help="the course's questions and rules, unless the tests decide (default: wyoming)")
    # fmt: on


def read_options(flags: argparse.Namespace, limits: Limits | None = None) -> GradeOptions:
    """Return the flags as options. A flag that this command lacks gets its default."""
    given = {f.name: getattr(flags, f.name) for f in fields(GradeOptions) if f.name in flags}
    given |= {"course": COURSES.get(flags.course), "limits": limits or Limits()}
    return GradeOptions(**given)


def grade_and_print(
    path: Path,
    suite: Suite,
    limits: Limits,
    flags: argparse.Namespace,
    *extra_listeners: Listener,
    grader: Callable[..., Report] = grade,
) -> None:
    """Grade one file, and print or save its report as the flags ask."""
    listeners = list(extra_listeners)
    printer = Printer(flags.print_tests, flags.mute, show_points=not flags.test)
    if not flags.json:
        printer.say(f"Grading {path}", *suite.notes)
        listeners.append(printer)
    # As in the courses, the games of a single question or test are shown by default.
    show_by_default = (flags.question or flags.test) and not suite.built_in and sys.stdout.isatty()
    if (flags.graphics or show_by_default) and not flags.no_graphics:
        from minimaze.grading.window import GameViewer  # most runs never need the window

        listeners.append(GameViewer())
    if flags.report:
        listeners.append(ReplayListener())
    with printer.bar:
        report = grader(path, suite, limits, *listeners)
    if flags.json:
        print(json.dumps(report.as_json(), indent=1))
    elif not flags.test:
        printer.say(*text.closing_lines(report))
    if flags.report:
        from minimaze.grading.pages import report_page

        save_output(flags.report, report_page(report, path.name))
