"""A small Canvas class, and what an instructor does with its results."""

import csv
import io
import re
import zipfile
from pathlib import Path

from grading.students import RIGHT

SHEET = """\
Student,ID,Section,HW 2 (501)
Points Possible,,,{}
"Example, Ada",11,A,
"Sample, Bo",12,B,
"Absent, Cy",13,A,5
"""
ADA, BO, CY = "Example, Ada", "Sample, Bo", "Absent, Cy"
CLASS = "--class", "hw", "--course", "wyoming"
WITH_ROSTER = *CLASS, "--roster", "sheet.csv"
ASSIGNMENT = """\
version = 1
course = "wyoming"
{}
[[question]]
name = "q1"
tests = "test_cases/q1"
"""
REPORT = '[[question]]\nname = "report"\nby_hand = true\npoints = {}\n'
BO_AGAIN = {"samplebo_LATE_12_904_multiAgents-1.py": RIGHT + "# Bo's"}


def hand_in(files, instead=False):
    for path in Path("hw").glob("*") if instead else ():
        path.unlink()
    Path("hw").mkdir(exist_ok=True)
    for name, code in files.items():
        Path("hw", name).write_text(code, encoding="utf-8")


def read_sheet(path, key):
    return {row[key]: row for row in csv.DictReader(io.StringIO(Path(path).read_text("utf-8-sig")))}


def gradebook(folder="grades"):
    return read_sheet(Path(folder, "gradebook.csv"), "student")


def save_gradebook(rows, encoding="utf-8-sig", **dialect):
    rows = list(rows.values())
    with Path("grades/gradebook.csv").open(
        "w", encoding=encoding, errors="replace", newline=""
    ) as f:
        writer = csv.DictWriter(f, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)


def type_in(student, /, **cells):
    rows = gradebook()
    rows[student] |= cells
    save_gradebook(rows)


def page(student):
    return Path("grades", gradebook()[student]["feedback"]).read_text("utf-8")


def index():
    return Path("grades/index.html").read_text("utf-8")


def totals():
    """Return the totals by name, after checking that all the outputs agree on them."""
    upload, found = read_sheet("grades/upload.csv", "Student"), {}
    exported = read_sheet("sheet.csv", "Student")
    returned = []
    if Path("grades/feedback.zip").exists():
        with zipfile.ZipFile("grades/feedback.zip") as archive:
            returned = [archive.read(name).decode("utf-8-sig") for name in archive.namelist()]
    for name, row in gradebook().items():
        total, cell = row["total"], upload[name]["HW 2 (501)"]
        listed = re.search(rf'>{name}(?:</a>)?</td>\n<td class="number"><b.*?>(.*?)<', index())[1]
        assert listed == (total or "no\xa0mark")
        on_page = re.findall(r'id="total">(.*?)/', page(name)) if row["feedback"] else []
        assert on_page == ([total] if total else [])
        in_zip = [t for text in returned for t in re.findall(rf"{name}\n#? ?Total: (.*?)/", text)]
        assert in_zip == on_page or (not in_zip and re.search(r"No hand-in|\.rar", row["problem"]))
        if total:
            assert abs(float(cell) - float(total)) < 0.0051
            found[name] = float(total)
        else:
            assert cell == exported[name]["HW 2 (501)"]
    return found
