import json
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

import pytest
from grading.folders import HALL, edit, write_tests
from grading.students import RIGHT
from hypothesis import given
from hypothesis import strategies as st

from minimaze.classroom.marks.gradebook import TITLES
from minimaze.cli import main
from minimaze.errors import MinimazeError
from minimaze.grading.assignment_file import as_toml, read_assignment
from minimaze.grading.options import GradeOptions

FILE = Path("assignment.toml")
TEXT = """\
version = 1
title = "Zoë's \\"fourth\\" challenge"
course = "wyoming"
solution = "staff/answer.py"
hand_out = ["search.py", "figures/*"]
out_of = 100

[due]
time = 2026-10-30T23:59:00
zone = "America/Denver"
late = [10, 25, 100]

[levels]
4550 = "COSC-4550*"
5550 = ["COSC-5550*", "*honours*"]

[[question]]
name = "search"
points = 8
tests = "test_cases/q1"

[[question]]
name = "q3"
points = 6
agent = "AlphaBetaAgent"
options = { evalFn = "better", depth = 2 }
maze = "hall"
ghosts = "RandomGhost"
games = 2
seed = 1
final_seed = 90417
least_wins = 2
bands.4550 = [[-inf, 3], [500, 6], [520, 6.5]]
bands.5550 = [[500, 5], [900, 6]]

[[question]]
name = "report"
points = { 4550 = 0, 5550 = 4 }
by_hand = true
"""


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tests(tmp_path)
    for name in ("search.py", "staff/answer.py", "figures/a.txt", "multiAgents.py"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(RIGHT)
    FILE.write_text(TEXT, encoding="utf-8")


def change(old, new):
    assert old in TEXT
    FILE.write_text(TEXT.replace(old, new, 1), encoding="utf-8")


def marks(capsys, *flags):
    assert main(["grade", "--json", *flags]) == 0
    questions = json.loads(capsys.readouterr().out)["questions"]
    return {each["name"]: (each["points"], each["max_points"]) for each in questions}


def test_the_file_is_read_with_no_flags_and_flags_override_it(capsys):
    assert marks(capsys) == {"search": (8, 8), "q3": (5, 6)}
    assert marks(capsys, "-q", "Q3", "--level", "4550") == {"q3": (6.5, 6)}
    assert marks(capsys, "-q", "q1", "--built-in-tests") == {"q1": (8, 8)}
    assignment = GradeOptions().assignment()
    assert [assignment.max_points(level) for level in assignment.levels] == [14, 18]
    assert assignment.due.time == datetime(2026, 10, 31, 5, 59, tzinfo=timezone.utc)
    assert GradeOptions(built_in_tests=True).assignment().out_of is None
    assert not GradeOptions(level=4550).assignment().has_sections


def test_the_file_as_people_save_it():
    clean = GradeOptions().assignment()
    FILE.unlink()
    saved = Path("Assignment.TOML.txt")
    saved.write_bytes(TEXT.replace(" = ", "\xa0= ").replace("\n", "\r\n").encode("utf-16"))
    with pytest.raises(MinimazeError, match=r"rename .* to assignment\.toml"):
        GradeOptions().assignment()
    saved.rename(saved.stem)
    assert replace(GradeOptions().assignment(), path=FILE) == clean


def test_a_section_gives_a_level_only_if_one_fits():
    sections = ["cosc-4550-01", " COSC-5550", "COSC-4550 honours", "MATH-1", ""]
    levels = map(GradeOptions().assignment().level_of, sections)
    assert list(levels) == ["4550", "5550", None, None, None]


def test_a_hand_in_cannot_bring_its_own_assignment(capsys):
    Path("ada").mkdir()
    Path("ada/multiAgents.py").write_text(RIGHT)
    Path("ada", FILE).write_text('[[question]]\nname = "q1"\npoints = 99\nalgorithm = "minimax"')
    assert marks(capsys, "--code-directory", "ada", "-q", "search") == {"search": (8, 8)}
    FILE.unlink()
    assert marks(capsys, "--code-directory", "ada", "-q", "q1") == {"q1": (3, 3)}


def test_only_the_final_games_count_and_nothing_names_their_seed(capsys):
    final, practice = GradeOptions("q3").suite().questions[0].cases
    assert (final.seed, final.visibility, practice.seed) == (90417, "hidden", 1)
    assert "90417" not in final.source + final.name + repr(practice)
    fails_in_practice = """
import random
class AlphaBetaAgent(MinimaxAgent):
    def getAction(self, state):
        assert random.random() != random.Random(1).random()
        return "East"
"""
    Path("multiAgents.py").write_text(RIGHT + fails_in_practice)
    assert marks(capsys, "-q", "q3") == {"q3": (5, 6)}
    change("final_seed = 90417", "")
    assert marks(capsys, "-q", "q3") == {"q3": (0, 6)}


def test_the_students_version_has_the_same_points_and_no_secret(capsys):
    before = marks(capsys)
    text = as_toml(GradeOptions().assignment().for_students())
    for secret in ("90417", "final_seed", "staff", "COSC", "out_of", "figures"):
        assert secret not in text
    FILE.write_text(text, encoding="utf-8")
    assert marks(capsys) == before
    edit(Path("test_cases/q1/CONFIG"), "class", 'visibility: "hidden"\nclass')
    assert "search" not in as_toml(read_assignment(FILE).for_students())


@pytest.mark.parametrize("flags", [{}, {"level": "4550"}])
def test_a_written_file_reads_back(flags):
    options = GradeOptions(**flags)
    assignment, suite = options.assignment(), options.suite()
    FILE.write_text(as_toml(assignment), encoding="utf-8")
    assert repr(GradeOptions().suite()) == repr(suite)
    assert replace(read_assignment(FILE), questions=()) == replace(assignment, questions=())


def test_a_wildcard_hands_out_no_code_test_or_secret():
    change('["search.py", "figures/*"]', '["search.py", "*", "**/*"]')
    Path("assignment.toml.bak").write_text(TEXT, encoding="utf-8")
    assert list(read_assignment(FILE).handed_out()) == [
        "figures/a.txt",
        "layouts/hall.lay",
        "search.py",
    ]
    assert GradeOptions().suite().given_files["layouts/hall.lay"].split() == HALL.encode().split()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2", "or upgrade it"),
        ("title =", "titel =", "unknown key 'titel'. Did you mean title"),
        ('"wyoming"', "“wyoming”", "line 3: cannot read"),
        ('"wyoming"', '"berkley"', "Did you mean berkeley"),
        ('"wyoming"', '"berkeley"', "q3 follows the rules of the berkeley course"),
        ("staff/", "../", "solution: .* inside the course's folder"),
        ('"search.py"', '"C:/secret.txt"', "inside the course's folder"),
        ('"search.py"', '"serch.py"', "serch.py does not exist"),
        ('"search.py"', '"staff/answer.py"', "answer.py is secret"),
        ("Denver", "Denvre", "due: zone: .*Write one like America/Denver"),
        ('zone = "America/Denver"', "", "needs a zone"),
        ("10-30T23:59:00", "11-01T01:30:00", "the clocks change"),
        ("T23:59:00", "", "time: .* is not a time"),
        ("10, 25", "25, 10", "must rise"),
        ("[levels]", "[levels]\nout_of = '9'", "Move it to the top"),
        ("by_hand = true", "by_hand = true\nsolution = 'a.py'", "Move it to the top"),
        ("points = 8", 'points = "8"', 'question search: points: "8" is not a number'),
        ("points = 8", "points = nan", "is not a number"),
        ("test_cases/q1", "test_cases/q11", "Did you mean q1"),
        ("test_cases/q1", "test_cases/q2", "give their own points, out of 4"),
        ("final_seed", "finalseed", "question q3: unknown key .* Did you mean final_seed"),
        ("90417", "-1", "the same games"),
        ("least_wins = 2", "least_wins = 3", "nobody can reach 3 in 2 games"),
        ("[900, 6]", "[900, 5.5]", "nobody can reach 6 at level 5550"),
        ("[900, 6]", "[400, 6]", "the rows must rise"),
        ("bands.5550", "bands.5500", "Did you mean 5550"),
        ("bands.5550", "# bands.5550", "level 5550 has none"),
        ('"hall"', '"hal"', "question q3: unknown maze 'hal'. Did you mean hall"),
        ('"RandomGhost"', '"RandomGost"', "question q3: .*Did you mean RandomGhost"),
        ("games = 2\n", "", "the key games is missing"),
        ('"report"', '"Q3"', "an earlier question has this name"),
        ("by_hand = true", "", "say how it is marked"),
        ("by_hand = true", "by_hand = true\nalgorithm = 'minimax'", "does not go with by_hand"),
    ],
)
def test_an_error_is_named(old, new, message):
    change(old, new)
    with pytest.raises(MinimazeError, match=message):
        GradeOptions().suite()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(('"report"', f'"{column.title()}"') for column in TITLES),
        ("title =", "titel ="),
        ("Denver", "Denvre"),
        ("10, 25", "25, 10"),
        ("points = 6", 'points = "6"'),
        ("test_cases/q1", "tests/q1"),
        ("depth = 2", "depth = []"),
        ("least_wins = 2", "least_wins = 3"),
        ("[900, 6]", "[400, 6]"),
        ("5550 = 4", "5500 = 4"),
    ],
)
def test_an_error_has_its_line(old, new):
    change(old, new)
    line = TEXT[: TEXT.index(old)].count("\n") + 2
    FILE.write_text(f"# [[question]] {new}\n{FILE.read_text(encoding='utf-8')}", encoding="utf-8")
    with pytest.raises(MinimazeError, match=f"^assignment.toml, line {line}: "):
        GradeOptions().assignment()


def test_no_question_waits_for_one_that_is_marked_by_hand():
    last = '[[question]]\nname = "q9"\npoints = 1\nalgorithm = "minimax"\ndepends = "report"'
    FILE.write_text(TEXT + last, encoding="utf-8")
    with pytest.raises(MinimazeError, match="question q9: depends: report is marked by hand"):
        GradeOptions().assignment()


def test_a_folder_named_like_a_gradebook_column_still_goes_into_a_kit():
    Path("test_cases/q1").rename("test_cases/problem")
    change(
        '"search"\npoints = 8\ntests = "test_cases/q1"', '"problem"\ntests = "test_cases/problem"'
    )
    assert GradeOptions().assignment().for_students().questions[0].name == "problem"


@given(
    st.integers(0, TEXT.count("\n") - 1),
    st.sampled_from(["0", "-1", "1.5", "inf", "true", '""', '"."', '"a**"', "[]", "[[]]", "{}"])
    | st.sampled_from(["[[1, 'a']]", "{ a = {} }", "12:00:00", '"\\u0000"', f'"{"x" * 5000}"']),
)
def test_any_value_is_read_or_named_briefly(line, value):
    lines = TEXT.split("\n")
    lines[line] = f"{lines[line].partition(' = ')[0]} = {value}"
    FILE.write_text("\n".join(lines), encoding="utf-8")
    try:
        assert GradeOptions().assignment().handed_out() is not None
    except MinimazeError as error:
        assert str(error).startswith("assignment.toml")
        assert len(str(error)) < 500
