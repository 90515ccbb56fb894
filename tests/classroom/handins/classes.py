"""Small classes, and a stand-in grader that reads a file's points from its text."""

import io
import json
import re
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

from minimaze.classroom.handins.questions import read_answers
from minimaze.classroom.handins.roster import read_roster
from minimaze.classroom.handins.students import open_class
from minimaze.classroom.publish.starter import kit
from minimaze.grading.student_file import Expected
from minimaze.pacman.courses import WYOMING

STARTER = kit(WYOMING)["multiAgents.py"]
OUT_OF = 100


def code(points, helper=""):
    """Return work that earns these points, if the `helper` beside it has the same text."""
    imports = f"import helper  # {helper}\n" if helper else ""
    return f"{imports}class MinimaxAgent:\n    points = {points}\n"


def notebook(text):
    return json.dumps({"cells": [{"cell_type": "code", "source": text.splitlines(True)}]})


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            text = code(content) if isinstance(content, int) else content
            archive.writestr(name.replace("@", "multiAgents"), text)
    return buffer.getvalue()


def beside(submission, name):
    return submission.files.get(Path(submission.main).with_name(name).as_posix(), b"").decode()


def grade(submission):
    text = submission.files[submission.main].decode()
    points, helper = re.search(r"(?m)^    points = (\d+)", text), re.search("helper  # (.*)", text)
    return (
        int(points[1])
        if points and (not helper or helper[1] == beside(submission, "helper.py"))
        else 0
    )


class Result(NamedTuple):
    """All by the rows' names. A mark is None if it is withheld, and "" with no hand-in."""

    marks: dict
    students: dict
    works: dict
    questions: list
    notices: list


def read(files, roster="", answers="", as_folder=False, expected=None):
    """Read a class. `@` in a name is multiAgents, and a number is work that earns it."""
    with tempfile.TemporaryDirectory() as scratch:
        source, sheet, lines = (Path(scratch, n) for n in ("class.zip", "sheet.csv", "answers.txt"))
        source.write_bytes(zipped(files))
        sheet.write_text(roster, "utf-8")
        lines.write_text(answers.replace("@", "multiAgents"), "utf-8")
        if as_folder:
            with zipfile.ZipFile(source) as archive:
                archive.extractall(source := Path(scratch, "class"))
        given = expected or Expected(), read_roster(sheet) if roster else None, read_answers(lines)
        with open_class(source, *given) as download:
            students = {each.name: each for each in download.students}
            works = {name: download.work(each) for name, each in students.items()}
    assert len({each.key for each in students.values()}) == len(download.students)
    marks, questions = dict.fromkeys(works, ""), download.questions
    for name, work in ((name, work) for name, work in works.items() if work):
        points, key = list(map(grade, work.candidates)), students[name].key
        questions += filter(None, [work.doubts.question(points, OUT_OF, key)])
        is_withheld = any(each.student == key and each.withholds_mark for each in questions)
        marks[name] = None if is_withheld else next(iter(points), 0)
    return Result(marks, students, works, questions, download.notices)
