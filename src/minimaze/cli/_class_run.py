"""The instructor's side of `minimaze grade`: a whole class, and a submission on Gradescope.

A kit has no `classroom`, and a student should not wait for it, so it is imported only when used.
"""

import argparse
import json
import os
import sys
from dataclasses import replace
from pathlib import Path

from minimaze.cli._long_runs import add_long_run_flags
from minimaze.common.flagtypes import decimal
from minimaze.common.progress import notice
from minimaze.common.words import listed
from minimaze.errors import MinimazeError
from minimaze.grading.options import GradeOptions
from minimaze.usercode.limits import Limits

CLASS_ONLY: tuple[str, ...] = ("output", "workers", "scheduler", "journal", "resume")
CLASS_ONLY += ("roster", "column", "late", "due", "extensions", "regrade")
_NEEDS = {"column": "roster", "due": "late", "extensions": "late"}


def add_class_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument_group("a whole class").add_argument
    # fmt: off
    flag("--class", dest="hand_ins", type=Path, metavar="FOLDER|ZIP", help="grade a whole class")
    flag("-o", "--output", type=Path, metavar="FOLDER", help="where a class's results go (grades)")
    flag("--roster", type=Path, metavar="SHEET",
         help="the sheet that your platform exported, to fill in as upload.csv")
    flag("--column", metavar="NAME", help="its column for the marks, if it has several")
    flag("--late", type=_percents, metavar="PERCENT",
         help="the share lost for each day late: 10; or in all, day by day: 10,25,100")
    flag("--due", metavar="TIME", help="when the work was due, as '2026-10-01 23:59'")
    flag("--extensions", type=Path, metavar="FILE.csv",
         help="students with a later `due` or more `days`")
    flag("--regrade", action="append", metavar="STUDENT",
         help="grade this student again, by name or id, and leave the others' results alone")
    flag("--run-as", metavar="USER",
         help="as root, run a class's or Gradescope's code as this user")
    # fmt: on
    add_long_run_flags(parser)


def grade_submission(options: GradeOptions, flags: argparse.Namespace) -> None:
    from minimaze.cli import gradescope  # a student's kit has none

    gradescope.grade_submission(options, replace(_limits(options, flags), confined=True), flags)


def grade_class(options: GradeOptions, flags: argparse.Namespace) -> None:
    from minimaze.classroom.handins import times
    from minimaze.classroom.marks import class_run, late, runs, similarity

    for flag, needed in _NEEDS.items():
        if getattr(flags, flag) and not getattr(flags, needed):
            raise MinimazeError(f"--{flag} needs --{needed}.")
    due = times.read_time(flags.due or "")
    if flags.due and not due:
        raise MinimazeError(f"--due {flags.due} is not a time with one reading. {late.TIME_FORM}.")
    tests = options.tests_folder(flags.hand_ins)
    run = class_run.ClassRun(
        source=flags.hand_ins,
        output=flags.output or Path("grades"),
        home=tests / ".." if tests else Path(),
        suite=options.suite(flags.hand_ins),
        limits=_limits(options, flags),
        where=runs.Where(flags.workers, flags.scheduler, flags.journal, flags.resume),
        roster=flags.roster,
        column=flags.column,
        late=flags.late or (),
        due=due,
        extensions=flags.extensions,
        regrade=tuple(flags.regrade or ()),
    )
    book, written = class_run.run_class(run)
    if book.matches is None:
        notice(similarity.MISSING)
    if flags.json:
        json.dump(book.as_json(), sys.stdout, indent=1)
        print()
    else:
        print(*book.summary(), sep="\n")
        print(f"Wrote {listed(written, 'and')} in {run.output}")


def _percents(text: str) -> tuple[float, ...]:
    percents = tuple(decimal(0, 100)(each.strip().removesuffix("%")) for each in text.split(","))
    if list(percents) != sorted(percents):
        raise argparse.ArgumentTypeError(f"needs shares that rise day by day, not {text!r}")
    return percents


def _limits(options: GradeOptions, flags: argparse.Namespace) -> Limits:
    if flags.run_as and not flags.scheduler:
        if sys.platform == "win32" or os.geteuid():
            raise MinimazeError("--run-as needs root, on Linux or macOS.")
        import pwd

        try:
            pwd.getpwnam(flags.run_as)
        except KeyError:
            raise MinimazeError(f"there is no user {flags.run_as}. Try nobody.") from None
    return replace(options.limits, user=flags.run_as)
