"""Classes made from a known truth, with each platform's names and students' habits."""

import csv
import json
import random
from pathlib import Path
from typing import NamedTuple

import pytest
from classroom.handins.classes import STARTER, code, notebook, read, zipped
from grading import folders
from grading.students import RIGHT, WRONG

UUID = "0a1b2c3d-0000-4000-8000-0a1b2c3d4e5f"
FIRST = ["Li", "Zoë", "Ann-Marie", "Anna", "Late", "名", "Old", "Test", "Wei", "Ravi"]
LAST = ["Li", "Wei", "O'Test", "de la Sample", "Example", "前", "Bak", "Student", "Final"]
SPARES = ["notes: why?.txt", "x" * 120 + ".txt", "2024_10_report.pdf", "gradebook.csv", "._@.py"]
LITTER = {".git/@.py": "", "env/pyvenv.cfg": "", "env/@.py": "", "README.md": "https://example.org"}


class Person(NamedTuple):
    name: str
    id: int
    login: str
    points: int
    uploads: list


def ordinary(rng, work, worse):
    """Return uploads that need no question. `worse` earns less than `work`."""
    name = rng.choice(
        ["@.py", "MultiAgent.py", "20241234_@.py", "@_final.py", "@ (1).py", "hw2.py"]
    )
    files = {name: work} | dict.fromkeys(rng.sample(SPARES, rng.randrange(3)), "spare")
    if name == "@.py":
        files |= dict.fromkeys(rng.sample(["old_@.py", "Copy of @.py", "@ (1).py"], 1), worse)
    elif rng.random() < 0.3:
        files["@.py"] = STARTER
    return [{name: worse}] * (rng.random() < 0.3) + [files]


def odd(rng, work, worse):
    """Return uploads that may get a question, and must not get another mark than that of `work`."""
    other = rng.choice(["hw2.py", "@.txt", "@", "@.pyw", "old_@.py", "@ (1).py", "x_@.py"])
    return rng.choice([
        [{other: work}],
        [{"@.py": STARTER, other: work}],
        [{"@.py": worse, other: work}],
        [{"@.py": worse}, {other: work}],
        [{"@.py": STARTER, "hw2.ipynb": notebook(work)}],
        [{"@.py": STARTER, "work.rar": "Rar!"}],
        [{"entry.html": '<a href="https://example.org/work">mine</a>'}],
        [{"p.zip": "cut short"}],
    ])  # fmt: skip


def make_class(rng, habits, size, work_for=lambda points, id: code(points, f"of {id}")):
    names = rng.sample(
        [f"{first} {last}" for first in FIRST for last in LAST if first != last], size
    )
    names = list({frozenset(name.split()): name for name in names}.values())
    people = []
    for name, id in zip(names, rng.sample(range(1000, 999_999), size), strict=False):
        points = rng.randrange(2, 100)
        uploads = rng.choice(habits)(rng, work_for(points, id), work_for(1, id))
        uploads = [upload | {"helper.py": f"of {id}"} for upload in uploads]
        if rng.random() < 0.3:
            folder = rng.choice(["", "hw/", "a b/c/", "starter code/"])
            archive = rng.choice(["project.zip", "Archive.zip", "test.zip"])
            uploads = [
                {archive: zipped({folder + name: text for name, text in (upload | LITTER).items()})}
                for upload in uploads
            ]
        login = rng.choice(["s_{}", "u{}", "li-{}x"]).format(len(people) + 10)
        people.append(Person(name, id, login, points, uploads))
    return people


def canvas(people, rng):
    file_id = 7_000_000
    for each in people:
        name = "".join(filter(str.isalnum, "".join(reversed(each.name.split(" ", 1))).lower()))
        start, seen = f"{name}_{rng.choice(['', 'LATE_'])}{each.id}", set()
        for file, content in (pair for upload in each.uploads for pair in upload.items()):
            stem, dot, ending = file.rpartition(".") if "." in file else (file, "", "")
            again = rng.choice(["-1", f"-{UUID}"]) if file in seen else ""
            file_id += 1
            seen.add(file)
            yield f"{start}_{file_id}_{stem}{again}{dot}{ending}", content


def moodle(people, rng):
    joint = rng.choice(["_/", "/", "_"])
    for each in people:
        start = f"{each.name}_{each.id}_assignsubmission_"
        yield from ((f"{start}file{joint}{n}", text) for n, text in each.uploads[-1].items())
        yield f"{start}onlinetext{joint}onlinetext.html", ""


def blackboard(people, rng):
    for each in people:
        for day, upload in enumerate(each.uploads, start=9):
            start = f"HW_2_10_{each.login}_attempt_2026-10-{day:02}-12-00-00"
            yield f"{start}.txt", f"Name: {each.name} ({each.login})\r\nAssignment: HW_2_10\r\n"
            yield from ((f"{start}_{name}", text) for name, text in upload.items())


def brightspace(people, rng):
    yield "index.html", ""
    times = "Sep 30, 2026 926 PM", "Oct 1, 2026 1205 AM"
    for each in people:
        for time, upload in zip(times, each.uploads, strict=False):
            yield from ((f"{each.id}-55 - {each.name} - {time}/{n}", t) for n, t in upload.items())


def gradescope(people, rng):
    metadata = ""
    for each in people:
        metadata += f"submission_{each.id}:\n  :submitters:\n  - :name: {json.dumps(each.name)}\n"
        metadata += f"    :sid: '{each.id}'\n  :created_at: 2026-10-01 05:41:19.512000000 Z\n"
        start = f"assignment_7_export/submission_{each.id}"
        yield from ((f"{start}/{name}", text) for name, text in each.uploads[-1].items())
    yield "assignment_7_export/submission_metadata.yml", metadata


def own_folders(people, rng, sections=("",), form="{0.login}"):
    for each in people:
        start = rng.choice(sections) + form.format(each)
        yield from ((f"{start}/{name}", text) for name, text in each.uploads[-1].items())


def sections(people, rng):
    """Only a roster can settle these without a question."""
    form = rng.choice(["{0.login}", "p2-multiagent-{0.login}", "{0.name}", "{0.name} {0.id}"])
    return own_folders(people, rng, ("", "sec1/", "sec2/", "sec2/late/"), form)


PLATFORMS = [canvas, moodle, blackboard, brightspace, gradescope, own_folders]


def roster(people):
    rows = "".join(f'"{each.name}",{each.id},{each.login},\n' for each in people)
    return f"Name,ID,Username,Mark\n{rows}Absent Person,5,absent,\n"


def wrapped(files, rng):
    return rng.choice([
        files,
        {f"hw 2/{name}": text for name, text in files.items()} | {"list.xlsx": ""},
        {"submissions.zip": zipped(files), "classlist.txt": ""},
    ])  # fmt: skip


def check_class(seed, export, has_roster, habits):
    rng = random.Random(seed)
    people = make_class(rng, habits, rng.randrange(3, 7))
    result = read(wrapped(dict(export(people, rng)), rng), roster(people) if has_roster else "")
    assert len(result.marks) == len(people) + has_roster, seed
    for each in people:
        (row,) = (n for n, s in result.students.items() if {str(each.id), each.login} & {*s.ids})
        asked = [q for q in result.questions if q.student == result.students[row].key]
        assert result.marks[row] == each.points or (result.marks[row] is None and asked), seed
    assert odd in habits or not result.questions, seed


@pytest.mark.parametrize("habits", [[ordinary], [ordinary, odd]], ids=["ordinary", "odd"])
@pytest.mark.parametrize(
    ("export", "has_roster"),
    [(each, has_roster) for each in PLATFORMS for has_roster in (False, True)] + [(sections, True)],
)
def test_nobody_is_lost_and_each_mark_is_true_or_absent(export, has_roster, habits):
    for seed in range(5):
        check_class(f"{export.__name__} {has_roster} {seed}", export, has_roster, habits)


@pytest.mark.parametrize("export", [canvas, sections])
def test_such_a_class_through_the_command(export, tmp_path, monkeypatch, capsys):
    grade, rng = folders.grade_command(tmp_path, monkeypatch, capsys), random.Random(1)
    people = make_class(rng, [ordinary, odd], 3, lambda points, _: RIGHT if points > 1 else WRONG)
    Path("class.zip").write_bytes(zipped(dict(export(people, rng))))
    Path("sheet.csv").write_text(roster(people), "utf-8")
    grade("--class", "class.zip", "-q", "q1", "--roster", "sheet.csv", "--workers", "1")
    with Path("grades/upload.csv").open(encoding="utf-8") as file:
        marks = [row["Mark"] for row in csv.DictReader(file)]
    assert (len(marks), set(marks), marks[-1]) == (len(people) + 1, {"3", ""}, "")
