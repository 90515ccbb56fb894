import csv
import inspect
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from grading import folders, students
from grading.students import RIGHT, WRONG
from local_cluster import LocalCluster

from minimaze.classroom.handins import archives, work
from minimaze.classroom.marks import runs, similarity
from minimaze.search import algorithms
from minimaze.usercode import sandbox
from minimaze.usercode.limits import Limits


@pytest.fixture
def grade(tmp_path, monkeypatch, capsys):
    return folders.grade_command(tmp_path, monkeypatch, capsys)


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return Path(path).read_bytes()


def test_a_class(grade, page, accessible, tmp_path):
    uses_helper = RIGHT + "import helper\nassert helper.OWNER == {!r}"
    zipped("class.zip", {
        "hw/Zoë Ñ/multiAgents.py": uses_helper.format("z"), "hw/Zoë Ñ/helper.py": "OWNER = 'z'",
        "hw/ada_multiAgents.py": uses_helper.format("a"), "hw/ada_helper.py": "OWNER = 'a'",
        "hw/=SUM(A1)_multiAgents.py": WRONG,
        "hw/<script>_multiAgents.py": "def (",
        "hw/hang_multiAgents.py": students.wrong("nested", ("seen = []", "any(iter(int, 1))")),
        "hw/copier_multiAgents.py": inspect.getsource(algorithms),
        "hw/essay.pdf": "%PDF",
    })  # fmt: skip
    assert "7 hand-ins" in grade("--class", "class.zip", "--workers", "2", "--timeout", "1").out
    with Path("grades/gradebook.csv").open(encoding="utf-8-sig") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    assert {name: row["total"] for name, row in rows.items() if row["total"] != "0"} == {
        "ada": "6",
        "Zoë Ñ": "6",
    }
    assert rows["'=SUM(A1)"]["diagnoses"] == "no-pruning"
    assert rows["hang"]["diagnoses"] == "too-slow"
    assert "SyntaxError" in rows["<script>"]["problem"]
    assert "essay.pdf" in rows["essay"]["problem"]
    assert rows["ada"]["similar_to"].startswith("Zoë Ñ")
    assert rows["copier"]["similar_to"].startswith("minimaze/search/algorithms.py")
    assert rows["hang"]["similar_to"] == ""
    assert "q2,1,ada,527.0\nq2,1,Zoë Ñ,527.0" in Path("grades/leaderboard.csv").read_text(
        "utf-8-sig"
    )

    page.goto((tmp_path / "grades/index.html").as_uri())
    assert "never cuts" in page.inner_text("#mistakes")
    assert page.locator("script").count() == 0
    assert "Total\xa0/7" in page.inner_text("#points")
    assert page.inner_text("#matches").count("Zoë Ñ") == 1
    assert sandbox.chosen_mechanism(Limits(confined=True)).description in page.inner_text("footer")
    accessible(page)
    page.get_by_role("link", name="=SUM(A1)").click()
    assert "Step" in page.locator(".stepper .now").first.inner_text()  # so its script ran
    accessible(page)
    page.go_back()
    page.get_by_role("link", name="<script>").click()
    assert page.inner_text("h1") == "<script>"


def test_a_stopped_class_goes_on_where_it_was(grade, monkeypatch):
    def stop_after_one(*result):
        save(*result)
        raise KeyboardInterrupt

    monkeypatch.setattr(similarity, "close_matches", lambda *_: None)
    zipped("hw.zip", {f"{name}_multiAgents.py": f"{RIGHT}# {name}" for name in "ab"})
    flags, save = ("--class", "hw.zip", "-q", "q1", "--workers", "1", "--json"), runs.Grader._save
    with monkeypatch.context() as patch:
        patch.setattr(runs.Grader, "_save", stop_after_one)
        assert "same command" in grade(*flags, status=130).err
    resumed = grade(*flags, "--resume")
    assert [each["points"] for each in json.loads(resumed.out)["students"]] == [3, 3]
    assert "Grading 1 hand-in." in resumed.err
    assert "copydetect is not installed" in resumed.err


def test_an_earlier_release_s_journal_is_graded_again(grade):
    zipped("class.zip", {
        "a_multiAgents.py": "def (", "a_helper.py": "", "b/multiAgents.py": "", "b/z.py": "",
        "c_11_901_multiAgents-1.py": "", "c_11_902_a.py": "",
    })  # fmt: skip
    shutil.copy(Path(__file__).with_name("journal-1.jsonl"), "run.jsonl")  # it has only a
    flags = "--class", "class.zip", "--workers", "1", "--journal", "run.jsonl", "--resume", "--json"
    said = grade(*flags)
    assert "run.jsonl is from an earlier release" in said.err
    students = json.loads(said.out)["students"]
    assert [each["diagnoses"] for each in students] == [["import-error"], [], []]
    assert "SyntaxError" in Path("grades/feedback/a.html").read_text()


def test_a_class_on_a_cluster(grade, tmp_path_factory):
    zipped(
        "class.zip",
        {"a/multiAgents.py": "from b import *", "a/b.py": RIGHT, "c/multiAgents.py": WRONG},
    )
    with LocalCluster(tmp_path_factory.mktemp("cluster")) as cluster:
        flags = "--class", "class.zip", "-q", "q2,q1", "--scheduler", cluster.address, "--json"
        book = json.loads(grade(*flags).out)
    assert [(s["points"], s["diagnoses"]) for s in book["students"]] == [
        (6, []),
        (0, ["no-pruning"]),
    ]


@pytest.mark.parametrize("name", ["../out.py", "/out.py", "a\\..\\..\\out.py", "C:/out.py", "big"])
def test_a_bad_archive_is_refused(grade, monkeypatch, name):
    monkeypatch.setattr(archives, "MAX_ZIP_BYTES", 1000)
    monkeypatch.setattr(runs, "grade_job", None)
    zipped("class.zip", {"a_multiAgents.py": "", name: "0" * (2000 if name == "big" else 1)})
    error = grade("--class", "class.zip", status=2).err
    assert ("past the limit" if name == "big" else "leaves the folder") in error
    assert not Path("grades").exists()


def test_each_zero_has_its_reason_and_an_edited_gradebook_is_kept(grade, monkeypatch):
    monkeypatch.setattr(work, "MAX_HAND_IN_BYTES", 10_000)
    monkeypatch.setattr(similarity, "close_matches", lambda *_: [])
    zipped("a class é.zip", {
        "big/multiAgents.py": WRONG, "big/demo.mov": "0" * 20_000,
        "empty/multiAgents.py": "",
        "exit/multiAgents.py": "raise SystemExit",
        "unsafe.zip": zipped("inner.zip", {"../multiAgents.py": ""}),
    })  # fmt: skip
    Path("grades").mkdir()
    Path("grades/gradebook.csv").write_text("my corrections")
    book = json.loads(grade("--class", "a class é.zip", "-q", "q1", "--workers", "1", "--json").out)
    reasons = [
        "Left out: demo.mov",
        "has no class AlphaBetaAgent",
        "sys.exit()",
        "leaves the folder",
    ]
    for student, reason in zip(book["students"], reasons, strict=True):
        assert reason in student["problem"]
    assert Path("grades/earlier/gradebook.csv").read_text() == "my corrections"
    assert (book["version"], list(book)[:7]) == (
        1, ["format", "version", "students", "leaderboard", "mistakes", "similar", "notices"],
    )  # fmt: skip
    assert (
        Path("grades/gradebook.csv")
        .read_text("utf-8-sig")
        .startswith("student,q1,total,maximum,diagnoses,problem,similar_to,feedback,")
    )
