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
from minimaze.common.options import decimal
from minimaze.common.progress import notice
from minimaze.common.words import listed
from minimaze.errors import MinimazeError
from minimaze.grading.options import GradeOptions
from minimaze.usercode.limits import Limits

CLASS_ONLY: tuple[str, ...] = ("output", "workers", "scheduler", "journal", "resume", "remove")
CLASS_ONLY += ("roster", "column", "id_column", "scale", "late", "due", "extensions", "regrade")
_NEEDS = dict.fromkeys(("column", "id_column", "scale"), "roster")
_NEEDS |= dict.fromkeys(("due", "extensions"), "late")


def add_class_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument_group("a whole class").add_argument
    # fmt: off
    flag("--class", dest="hand_ins", type=Path, metavar="FOLDER|ZIP", help="grade a whole class")
    flag("-o", "--output", type=Path, metavar="FOLDER", help="where a class's results go (grades)")
    flag("--roster", type=Path, metavar="SHEET",
         help="the sheet that your platform exported, to fill in as upload.csv")
    flag("--column", metavar="NAME", help="the sheet's column for the marks, if it has several")
    flag("--id-column", metavar="NAME", help="the sheet's column of ids, if it is not found")
    flag("--scale", action="store_true", help="scale the marks to that sheet's maximum")
    flag("--late", type=_percents, metavar="PERCENT",
         help="the percentage lost per day late (10), or in all after each day (10,25,100)")
    flag("--due", metavar="TIME",
         help="when the work was due, as '2026-10-01 23:59 America/Denver'")
    flag("--extensions", type=Path, metavar="FILE.csv",
         help="students with a later `due` or more `days`")
    flag("--regrade", action="append", metavar="STUDENT",
         help="grade this student again (a name or id), and ignore others' changed files")
    flag("--remove", action="append", metavar="STUDENT",
         help="drop the earlier marks of this student, whom the download now lacks")
    flag("--run-as", metavar="USER",
         help="if you are root, run the students' code as this user")
    # fmt: on
    add_long_run_flags(parser)


def grade_submission(options: GradeOptions, flags: argparse.Namespace) -> None:
    from minimaze.cli import gradescope  # a student's kit has none

    gradescope.grade_submission(options, confined_limits(options, flags), flags)


def grade_class(options: GradeOptions, flags: argparse.Namespace) -> None:
    from minimaze.classroom.handins.times import read_due
    from minimaze.classroom.marks import class_run, similarity

    assignment = options.assignment(flags.hand_ins)
    due, flags.late = assignment.due, flags.late or assignment.due.late
    for flag, needed in _NEEDS.items():
        if getattr(flags, flag) and not getattr(flags, needed):
            raise MinimazeError(f"--{flag.replace('_', '-')} needs --{needed}.")
    time = read_due(flags.due) if flags.due else due.time
    run = class_run.ClassRun(
        options=replace(options, limits=confined_limits(options, flags)),
        assignment=assignment,
        source=flags.hand_ins,
        output=flags.output or Path("grades"),
        roster=flags.roster,
        column=flags.column,
        id_column=flags.id_column,
        scale=flags.scale,
        late=flags.late,
        due=time and time.replace(tzinfo=time.tzinfo or due.zone),
        extensions=flags.extensions,
        regrade=tuple(flags.regrade or ()),
        remove=tuple(flags.remove or ()),
        workers=flags.workers,
        scheduler=flags.scheduler,
        journal=flags.journal,
    )
    journals = [flags.journal] if flags.journal else Path(".minimaze").glob("class-*.jsonl")
    if flags.resume and (old := next(filter(Path.is_file, journals), None)):
        notice(
            f"{old} is from an earlier release, which ran hand-ins without confining them. "
            "Its results are not used: those hand-ins are graded again."
        )
    elif flags.journal:
        notice(f"A class needs no journal: its results are saved in {run.output} as they come.")
    outputs, written = class_run.run_class(run)
    if outputs.matches is None:
        notice(similarity.MISSING)
    if flags.json:
        json.dump(outputs.as_json(), sys.stdout, indent=1)
        print()
    else:
        print(*outputs.summary(), sep="\n")
        print(f"Wrote {listed(written, 'and')} in {run.output}")


def _percents(text: str) -> tuple[float, ...]:
    percents = tuple(decimal(0, 100)(each.strip().removesuffix("%")) for each in text.split(","))
    if list(percents) != sorted(percents):
        raise argparse.ArgumentTypeError(f"needs percentages that rise day by day, not {text!r}")
    return percents


def confined_limits(options: GradeOptions, flags: argparse.Namespace) -> Limits:
    """Return the limits for code that is not the user's own."""
    if flags.run_as and not flags.scheduler:
        if sys.platform == "win32" or os.geteuid():
            raise MinimazeError("--run-as needs root, on Linux or macOS.")
        import pwd

        try:
            pwd.getpwnam(flags.run_as)
        except KeyError:
            raise MinimazeError(f"there is no user {flags.run_as}. Try nobody.") from None
    return replace(options.limits, user=flags.run_as, confined=True)
