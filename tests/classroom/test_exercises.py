"""A different tree for each student, from the roster to the filled-in sheet."""

import csv
import json
import re
import sys
import zipfile
from pathlib import Path

import pytest

from minimaze.cli import main

NAMES = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus"]
CANVAS = "Student,ID,SIS Login ID,Section,Quiz (77)\r\n    Points Possible,,,,10\r\n" + "".join(
    f'"Example, {name}",{101 + n},{name.lower()},A,\r\n' for n, name in enumerate(NAMES)
)
SET = "--seed 4 -n 2 --shape 2 --algorithm minimax --roster roster.csv -o quiz.txt"
MARK = "--check download.zip --against quiz-exercises.json --roster roster.csv --scale"


@pytest.fixture
def exercise(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("roster.csv").write_bytes(CANVAS.encode())

    def run(flags, status=0):
        assert main(["exercise", *flags.split()]) == status
        return "".join(capsys.readouterr())

    return run


def trees():
    stored = json.loads(Path("quiz-exercises.json").read_text(encoding="utf-8"))
    return {s["id"]: [each["tree"] for each in s["exercises"]] for s in stored["students"]}


def form(name):
    [path] = Path("quiz-students").glob(f"*{name}_*/quiz-answers.txt")
    return path.read_text(encoding="utf-8")


def filled(blank, mistakes=0):
    values = [max(json.loads(tree)) for tree in re.findall(r"# (\[.*\])", blank)]
    values[:mistakes] = [-1] * mistakes
    return re.sub(r"(?m)^A =$", lambda _: f"A = {values.pop(0)}", blank)


def download(files):
    with zipfile.ZipFile("download.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)


def marks(path="quiz-marks/upload.csv", column=-1):
    rows = list(csv.reader(Path(path).read_text(encoding="utf-8").splitlines()))
    return [row[column] for row in rows[1:]]


def test_nobody_shares_a_tree_and_a_newcomer_changes_nobodys(exercise):
    crowded = f"{SET} --values 0 3"  # 16 trees in all
    exercise(crowded)
    before = trees()
    assert len({tree for own in before.values() for tree in own}) == 14
    assert Path("quiz.txt").read_text(encoding="utf-8").count("Example, Bo (102), exercise") == 2
    assert len(list(Path("quiz-keys").iterdir())) == 7

    changed = CANVAS.replace('"Example, Ada",101,ada', '"Example, Al",100,al')
    Path("roster.csv").write_bytes(changed.encode())
    assert "7 students set before keep their trees" in exercise(crowded)
    assert trees() == before | {"100": trees()["100"]}
    assert len({tree for own in trees().values() for tree in own}) == 16


def test_a_download_is_marked_into_the_sheet(exercise):
    exercise(SET)
    download(
        {
            "exampleada_101_9001_quiz-answers.txt": filled(form("Ada")).encode("utf-16"),
            "examplebo_102_9002_quiz-answers.txt": filled(form("Bo"), mistakes=2),
            "examplebo_102_9012_quiz-answers-1.txt": filled(form("Bo"), mistakes=1),
            "examplecy_LATE_103_9003_mine.txt": filled(form("Ada")),
            "exampledi_104_9004_quiz-answers.txt": filled(form("Di")) + "I found this hard",
            "exampleed_105_9005_photo.jpg": b"\xff\xd8\xff\0",
            "exampleflo_106_9006_mine.txt": re.sub("#.*", "", filled(form("Flo"), mistakes=2)),
            "stranger_999_9009_quiz-answers.txt": "A = 1",
        }
    )
    said = exercise(MARK, status=2)
    assert marks() == ["10", "10", "5", "", "", "", "0", ""]
    assert re.sub(r",\d+\r", ",\r", Path("quiz-marks/upload.csv").read_bytes().decode()) == (
        CANVAS.replace(",10\r", ",\r")
    )
    assert "Cy (103) is NOT marked: mine.txt is the form of Example, Ada (101)." in said
    assert "Di (104) is NOT marked: quiz-answers.txt, line" in said
    assert "Ed (105) is NOT marked: found no filled-in form" in said
    assert re.search(r"No hand-in.*\(1\): Example, Gus", said)
    assert "Whose work is stranger_999_9009_quiz-answers.txt? It fits no row." in said

    Path("mine.txt").write_text(filled(form("Gus")), encoding="utf-8")
    said = exercise("--check mine.txt --against quiz-exercises.json")
    assert said.startswith("The form of Example, Gus (107).") and "2 of 2 correct" in said


def test_moodles_ids_may_differ_between_the_setting_and_the_marking(exercise):
    def worksheet(*ids):
        head = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Feedback comments\n"
        rows = zip(ids, NAMES, strict=False)
        lines = [f"Participant {id},{n} Example,{n}@example.edu,,,4.00,\n" for id, n in rows]
        Path("roster.csv").write_text(head + "".join(lines))

    worksheet(11, 12)
    exercise(SET)
    worksheet(12, 13)
    download(
        {
            "Ada Example_12_assignsubmission_file_/a.txt": filled(form("Ada"), mistakes=1),
            "Bo Example_13_assignsubmission_file_/a.txt": filled(form("Bo")),
        }
    )
    assert "is out of 4, but" in exercise(MARK.removesuffix("--scale"), status=2)
    assert not Path("quiz-marks").exists()
    exercise(MARK)
    assert marks(column=4) == ["2", "4"]
    assert "first mistake at step" in marks()[0]


def test_a_set_for_the_whole_class_is_marked_too(exercise):
    exercise(SET.replace("--roster roster.csv", ""))
    answer = filled(Path("quiz-answers.txt").read_text(encoding="utf-8"))
    download({"exampleada_101_9001_a.txt": answer, "examplebo_102_9002_a.txt": answer})
    exercise(f"{MARK} -o out --column quiz")
    assert marks("out/upload.csv")[1:4] == ["10", "10", ""]


def test_blackboard_s_receipt_is_no_form(exercise):
    exercise(SET)
    start = "Quiz_ada_attempt_2026-10-01-12-00-00"
    answers = re.sub("#.*", "", filled(form("Ada")))
    download({f"{start}.txt": "Name: Ada Example (ada)", f"{start}_a.txt": answers})
    exercise(MARK)
    assert marks()[1] == "10"


def test_the_latest_form_counts_even_if_it_has_an_earlier_one_s_name(exercise):
    exercise(SET)
    start, wrong = "Quiz_ada_attempt_2026-10-0", filled(form("Ada"), mistakes=2)
    files = {f"{start}1-12-00-00_a.txt": wrong, f"{start}2-12-00-00_b.txt": wrong}
    download(files | {f"{start}3-12-00-00_a.txt": filled(form("Ada"))})
    exercise(MARK)
    assert marks()[1] == "10"

    latest = {f"{start}3-12-00-00_a.txt": filled(form("Ada")), f"{start}3-12-00-00_b.txt": wrong}
    download(files | latest)
    assert "could both be the answers" in exercise(f"{MARK} -o again", status=2)


def test_a_kit_says_that_it_has_no_roster(exercise, monkeypatch):
    monkeypatch.setitem(sys.modules, "minimaze.cli._exercise_class", None)
    assert "not in a student's kit" in exercise(SET, status=2)
