"""Write a student's starter kit. No file is ever overwritten.

minimaze init hw4                       stubs, launchers and a README in the folder hw4
minimaze init hw4 --course berkeley     the same for CS188 and its copies
minimaze init --adopt                   move an existing course folder over to minimaze
minimaze init --undo                    put that folder back as it was
"""

import argparse
from pathlib import Path

from minimaze.classroom.publish import adoption, starter
from minimaze.errors import MinimazeError
from minimaze.grading.editions.folder import BACKUP
from minimaze.pacman.courses import COURSES, WYOMING
from minimaze.pacman.edition import EDITION_FILE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    # fmt: off
    flag("folder", nargs="?", type=Path, default=Path(), metavar="FOLDER",
         help="where to write (the current folder)")
    flag("--course", type=str.lower, choices=COURSES,
         help="use this course's questions and rules (found from the tests, or else wyoming)")
    flag = parser.add_mutually_exclusive_group().add_argument
    flag("--adopt", action="store_true",
         help=f"if the folder's engine agrees with ours, move it into {BACKUP}/")
    flag("--undo", action="store_true", help="undo --adopt, and keep what has been edited since")
    # fmt: on


def run(options: argparse.Namespace) -> int:
    folder: Path = options.folder
    if (options.adopt or options.undo) and not folder.is_dir():
        raise MinimazeError(f"there is no folder {folder}. Check the path.")
    if options.undo:
        print(*adoption.undo(folder), sep="\n")
        return 0
    course = COURSES.get(options.course)
    if options.adopt and (lines := list(adoption.adopt(folder, course))):
        print(*lines, "Next: `python autograder.py`.", sep="\n")
        return 0
    if options.adopt and (folder / EDITION_FILE).exists():
        print(f"{folder.resolve()} has been adopted already.")
        return 0
    course = course or starter.course_of(folder) or WYOMING
    for line in starter.write_kit(folder, course):
        print(line)
    if adoption.old_engine(folder):
        print("This folder has a course's own engine. Add --adopt to move that aside.")
    elif starter.course_of(folder) != course:
        print(f"For the {course.name} course, delete the two launchers and run this again.")
    else:
        print(f"Next, in {folder.resolve()}: edit your agents, then run `python autograder.py`.")
    return 0
