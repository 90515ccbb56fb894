"""Write a student's starter kit. No file is ever overwritten.

minimaze init hw4                       stubs, launchers and a README in the folder hw4
minimaze init hw4 --course berkeley     the same for CS188 and its copies
minimaze init --adopt                   move an existing course folder over to minimaze
"""

import argparse
from pathlib import Path

from minimaze.classroom import adoption, starter
from minimaze.errors import MinimazeError
from minimaze.pacman.courses import COURSES, WYOMING


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    # fmt: off
    flag("folder", nargs="?", type=Path, default=Path(), metavar="FOLDER",
         help="where to write (the current folder)")
    flag("--course", type=str.lower, choices=COURSES,
         help="whose questions and rules apply (that of the folder's tests, or else wyoming)")
    flag("--adopt", action="store_true",
         help=f"first move the old engine's files into {adoption.BACKUP}/")
    # fmt: on


def run(options: argparse.Namespace) -> int:
    folder: Path = options.folder
    if options.adopt and not folder.is_dir():
        raise MinimazeError(f"there is no folder {folder} to adopt. Check the path.")
    found = starter.course_of(folder)
    course = COURSES.get(options.course) or found or WYOMING
    for line in adoption.move_old_engine(folder) if options.adopt else ():
        print(line)
    for line in starter.write_kit(folder, course):
        print(line)
    if adoption.old_engine(folder):
        print("This folder has a course's own engine. Add --adopt to move that aside.")
    elif starter.course_of(folder) != course:
        print(f"For the {course.name} course, delete the two launchers and run this again.")
    else:
        print(f"Next, in {folder.resolve()}: edit your agents, then run `python autograder.py`.")
    return 0
