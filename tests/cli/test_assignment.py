import html
import re
from pathlib import Path

import pytest
from grading.folders import edit, write_tests
from grading.students import RIGHT, WRONG

from minimaze.cli import main
from minimaze.grading.options import GradeOptions
from minimaze.pacman.courses import COURSES

FILE = Path("assignment.toml")
ON_PAPER = """\
title = "Game trees <b>"
[due]
time = 2026-10-30T23:59:00
zone = "America/Denver"
late = [10, 25, 100]
[[question]]
name = "seven"
points = 4
by_hand = true
text = "text/seven.md"
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    (tmp_path / "course").mkdir()
    monkeypatch.chdir(tmp_path / "course")

    def assignment(*words, status=0):
        assert main(["assignment", *words]) == status
        return "".join(capsys.readouterr())

    return assignment


def page(run):
    run("handout")
    return Path("handout.html").read_text(encoding="utf-8")


def words(markup):
    return " ".join(html.unescape(re.sub(r"<.*?>", " ", markup)).split())


def set_on_paper(text):
    FILE.write_text(ON_PAPER)
    Path("text").mkdir()
    Path("text/seven.md").write_text(text, encoding="utf-8")


@pytest.mark.parametrize("course", COURSES)
def test_init_copies_our_assignment_and_overwrites_nothing(run, course):
    ours = GradeOptions(course=COURSES[course]).suite()
    run("init", "--course", course)
    assert repr(GradeOptions().suite()) == repr(ours)
    assert "data:image/svg+xml;base64," in page(run)
    assert "assignment.toml exists" in run("init", status=2)
    FILE.unlink()
    assert "nothing was written" in run("init", status=2)
    assert not FILE.exists()


def test_init_adds_our_questions_to_a_folder_and_the_handout_follows_the_file(run):
    write_tests(Path())
    run("init", "-q", "q1,q2,q3,q4")
    edit(FILE, 'text = "handout/reflex.md"', "")
    edit(FILE, "[1100, 6.5]", "[1234, 6.5]")
    edit(FILE, "least_wins = 26", "least_wins = 30\nfinal_seed = 90417")
    edit(
        Path("test_cases/q2/play.test"),
        'winsMinimum: "1"',
        'winsMinimum: "7"\nvisibility: "hidden"',
    )
    text = page(run)
    for shown in (
        "Hidden tests 4 4 Total 13 19",
        "1100 or more 6 6 1234 or more 6.5 (0.5 extra) 6",
        "you need at least 30",
        "python pacman.py -l ultimateClassic -p UltimateAgent -g DirectionalGhost -s 1 -q -n 10",
        "python autograder.py -q q3 --level 4550",
        "v >= beta or v <= alpha",
        "secret seed",
        "q1: Alpha-beta pruning Write getAction",
    ):
        assert shown in words(text)
    assert not re.search("90417|9000|at least 7| hall", words(text))


def test_check_grades_the_solution_and_lists_what_goes_out(run):
    write_tests(Path())
    run("init", "-q", "q1")
    edit(FILE, "# solution", "solution")
    edit(FILE, '# hand_out = ["search.py"]', 'hand_out = ["search.py", "*.pdf"]')
    said = run("check", status=2)
    assert "3 problems" in said
    assert re.search(r"no file staff.multiAgents.py.*search.py does not.*\*.pdf", said, re.DOTALL)
    Path("staff").mkdir()
    for name in ("search.py", "notes.pdf", "private.txt"):
        Path(name).write_text("")
    Path("staff/multiAgents.py").write_text(RIGHT)
    said = run("check")
    assert "The solution: q1 3/3." in said
    assert "The starter: q1 0/3." in said
    assert {"notes.pdf", "search.py", "handout.html"} < set(said.split())
    assert "test_cases/q1, with solutions: game, tree" in said
    assert "private.txt" not in said

    Path("staff/multiAgents.py").write_text(WRONG)
    edit(Path("test_cases/q1/tree.solution"), "third", "")
    said = run("check", status=2)
    assert "tree.test is broken" in said
    assert "the solution does not earn full points" in said


def test_check_names_points_that_nobody_can_miss(run):
    write_tests(Path())
    for path in Path("test_cases/q1").glob("*.test"):
        path.unlink()
    edit(Path("test_cases/q2/CONFIG"), "PartialCredit", "PassAllTests")
    said = run("check", "--course", "wyoming", status=2)
    assert "q1 has no tests, so everybody gets full points" in said
    assert "q2 ignores its games' minimums and thresholds" in said
    run("handout", "--course", "wyoming")
    assert "at least" not in Path("handout.html").read_text(encoding="utf-8")


def test_hidden_games_may_give_some_of_a_questions_points(run):
    tests = write_tests(Path()) / "q2"
    hidden = (tests / "play.test").read_text() + 'visibility: "hidden"\n'
    (tests / "secret.test").write_text(hidden)
    edit(tests / "CONFIG", '"4"', '"8"')
    assert "Left out: 1 hidden test" in run("check")


def test_homework_on_paper_has_pictures_formulas_and_no_markup_of_its_own(run):
    set_on_paper(
        "# Seven\n\nIt costs $5 or $10. <script>alert(1)</script> [x](javascript:alert(1))\n\n"
        r"$a < \alpha$ $\text{<img src=x onerror=alert(1)>}$ $\href{javascript:alert(1)}{b}$"
        "\n\n$$\\frac{1}{2}$$\n\n![the tree](<../my tree.svg>)"
    )
    assert main(["solve", "seven", "-o", "my tree.svg"]) == 0
    assert "No problems" in run("check")
    text = page(run).partition("<body>")[2]
    assert (text.count("<math"), text.count("<img"), text.count("<mfrac>")) == (4, 1, 1)
    assert re.findall(r'(?:href|src)="(.{5})', text) == ["#seve", "data:"]
    assert "<script" not in text
    assert "<h3>Seven</h3>" in text
    for shown in (
        "Game trees <b>",
        "$5 or $10",
        "a < α",
        "4 points. This question is marked by hand",
    ):
        assert shown in words(text)
    assert "Friday 30 October 2026, 23:59 (America/Denver)" in words(text)
    assert "25% of its points on day 2, and 100% from day 3 on" in words(text)


def test_homework_on_paper_speaks_of_no_tests(run, capsys):
    set_on_paper("Draw the tree.")
    assert GradeOptions().suite().notes == ("Marked by hand: seven (4 points).",)
    assert main(["grade"]) == 2
    assert "no tests to run" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("![](../../outside.png)", "outside the course's folder"),
        ("![](..%2F..%2Foutside.png)", "outside the course's folder"),
        ("![](../assignment.toml)", "Use a file of type"),
        ("![](https://example.org/a.png)", "save the picture"),
        ("![](missing.png)", "cannot read"),
        (r"$\alfa$", r"unknown command \alfa"),
        ("$x^$", "cannot read the formula"),
    ],
)
def test_a_picture_or_formula_that_cannot_be_shown_is_named(run, text, message):
    set_on_paper(f"One.\n\nTwo,\nand {text}")
    Path("../outside.png").write_bytes(b"secret")
    said = run("handout", status=2)
    assert "seven.md, line 4: " in said
    assert message in said
    assert not Path("handout.html").exists()


def test_a_link_cannot_bring_a_file_from_outside(run):
    set_on_paper("![](link.png)")
    Path("../outside.png").write_bytes(b"secret")
    try:
        Path("text/link.png").symlink_to("../../outside.png")
        Path("text/link.png").lstat()  # Wine makes no link, and says nothing
    except OSError:
        pytest.skip("needs the right to make links")
    assert "outside the course's folder" in run("handout", status=2)
