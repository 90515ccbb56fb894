import csv
import inspect
import json
import zipfile
from pathlib import Path

import pytest
from arena.local_cluster import LocalCluster
from grading import folders, students

from minimaze import views
from minimaze.arena.journal import Journal
from minimaze.cli import main
from minimaze.grading import classroom, handins, similarity
from minimaze.pacman.game import Watcher
from minimaze.search import algorithms

RIGHT = students.right() + students.PLAYERS
WRONG = students.wrong("single", ("break", "continue"))


@pytest.fixture
def grade(tmp_path, monkeypatch, capsys):
    """Run the command beside a small folder of tests."""
    monkeypatch.chdir(tmp_path)
    folders.write_tests(tmp_path)

    def run(*flags, status=0):
        assert main(["grade", *flags]) == status
        return capsys.readouterr()

    return run


def test_the_closing_lines_and_a_lone_hand_in(grade, tmp_path):
    assert f"in {tmp_path}" in grade(status=2).err
    Path("ada_multiAgents.py").write_text(RIGHT + "print('hello')")
    lines = grade("--no-graphics").out.splitlines()
    assert lines[-4:] == ["Question q1: 3/3", "Question q2: 3/4", "-" * 18, "Total: 6/7"]
    assert "  | hello" in lines
    assert "hello" not in grade("-q", "Q1", "--mute").out
    Path("bob_multiAgents.py").write_text(RIGHT)
    assert "--class" in grade(status=2).err


def test_json_is_one_object_in_a_fixed_format(grade):
    Path("mine.py").write_text(WRONG + "print('hello')")
    report = json.loads(grade("--student-code", "mine.py,search.py", "-q", "q1", "--json").out)
    sample = json.loads((Path(__file__).parents[1] / "grading/report-1.json").read_text("utf-8"))

    def keys(report):
        question = report["questions"][0]
        return [
            set(part) for part in (report, question, question["tests"][0], question["diagnoses"][0])
        ]

    assert (report["points"], report["diagnoses"]) == (0, ["no-pruning"])
    assert (report["version"], keys(report)) == (sample["version"], keys(sample))


def test_one_test_of_theirs_or_of_ours(grade):
    Path("multiAgents.py").write_text(RIGHT)
    out = grade("-t", "test_cases/q1/tree", "-p").out
    assert "   | top Up left" in out
    assert out.count("*** PASS") == 1
    assert "*** PASS: q2/two-ghosts" in grade("--built-in-tests", "-t", "q2/two-ghosts").out
    assert "no test" in grade("-t", "test_cases/q1/nothing", status=2).err


def test_solutions_are_generated_for_a_course(grade):
    solution = Path("test_cases/q1/tree.solution")
    assert '"left right third top w x y"' in solution.read_text()
    grade("--generate-solutions", "--course", "berkeley")
    assert '"left right third top w x y z"' in solution.read_text()
    for path in Path().rglob("*.solution"):
        path.unlink()
    assert "--course" in grade("--generate-solutions", status=2).err
    assert not list(Path().rglob("*.solution"))


def test_graphics_show_a_game_only_where_there_is_a_display(grade, monkeypatch):
    class Screen(Watcher):
        def finish(self, game):
            shown.append(game.state.score)

    shown = []
    Path("multiAgents.py").write_text(RIGHT)
    monkeypatch.setattr(views, "open_display", lambda **_: Screen())
    for present in (False, True):
        monkeypatch.setattr(views, "has_display", lambda present=present: present)
        assert "Total: 3/4" in grade("-q", "q2", "--graphics").out
    assert shown == [527]


def test_a_cp1252_console_gets_the_drawing_in_ascii(minimaze, tmp_path):
    (tmp_path / "multiAgents.py").write_text(WRONG)
    out = minimaze("grade", "-t", "q2/one-round", env={"PYTHONIOENCODING": "cp1252"}).stdout
    assert "X Right: MAX c3" in out


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return Path(path).read_bytes()


def test_a_class(grade, page, tmp_path):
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
    assert "Alpha-beta never cuts." in page.inner_text("#mistakes")
    assert page.locator("script").count() == 0
    page.get_by_role("link", name="<script>").click()
    assert page.inner_text("h1") == "<script>"


def test_a_stopped_class_goes_on_where_it_was(grade, monkeypatch):
    def stop_after_one(journal, *result):
        save(journal, *result)
        raise KeyboardInterrupt

    monkeypatch.setattr(similarity, "close_matches", lambda _: None)
    Path("hw").mkdir()
    for name in "ab":
        Path(f"hw/{name}_multiAgents.py").write_text(RIGHT)
    flags, save = ("--class", "hw", "-q", "q1", "--workers", "1", "--json"), Journal.save
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "save", stop_after_one)
        assert "--resume" in grade(*flags, status=130).err
    assert "--memory was 1024" in grade(*flags, "--resume", "--memory", "99", status=2).err
    Path("hw/b_multiAgents.py").write_text(WRONG)
    assert "the hand-in of b has changed" in grade(*flags, "--resume", status=2).err
    Path("hw/b_multiAgents.py").write_text(RIGHT)
    resumed = grade(*flags, "--resume")
    assert [each["points"] for each in json.loads(resumed.out)["students"]] == [3, 3]
    assert "copydetect is not installed" in resumed.err
    assert Path(".minimaze/class-1.jsonl").read_text().count('["a",') == 1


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


def test_exports_of_canvas_and_moodle(tmp_path):
    inner = zipped(
        tmp_path / "inner.zip", {"p/multiAgents.py": "3", "__MACOSX/p/._multiAgents.py": ""}
    )
    zipped(tmp_path / "class.zip", {
        "doejo_11_901_multiAgents-1.py": "1", "doejo_11_902_search-2.py": "",
        "doejo_LATE_12_903_jo_multiAgents.py": "2",
        "roe_13_904_project.zip": inner,
        "broken_14_905_project.zip": "not a zip",
        "Jose\u0301 Li_21_assignsubmission_file_/multiAgents.py": "4",
        "Jose\u0301 Li_21_assignsubmission_onlinetext_/onlinetext.html": "",
        "Ann Wu_22_assignsubmission_file_multiagents.py": "5",
    })  # fmt: skip
    with handins.open_class(tmp_path / "class.zip", tmp_path) as found:
        parcels = {each.student: each.pack() for each in found}
    assert "cannot read broken_14_905_project.zip" in parcels.pop("broken").problem
    assert {name: p.files[p.main] for name, p in parcels.items()} == {
        "doejo (11)": b"1", "doejo (12)": b"2", "roe": b"3", "José Li": b"4", "Ann Wu": b"5",
    }  # fmt: skip
    assert set(parcels["doejo (11)"].files) == {"multiAgents.py", "search.py"}


@pytest.mark.parametrize("name", ["../out.py", "/out.py", "a\\..\\..\\out.py", "C:/out.py", "big"])
def test_a_bad_archive_is_refused(grade, monkeypatch, name):
    monkeypatch.setattr(handins, "MAX_CLASS_BYTES", 1000)
    monkeypatch.setattr(classroom, "grade_class", None)
    zipped("class.zip", {"a_multiAgents.py": "", name: "0" * (2000 if name == "big" else 1)})
    error = grade("--class", "class.zip", status=2).err
    assert ("past the limit" if name == "big" else "leaves the folder") in error
    assert not Path("grades").exists()
