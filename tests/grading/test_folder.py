import json
import re
import shutil

import pytest
from grading import students
from grading.folders import edit, write_tests
from hypothesis import given, settings
from hypothesis import strategies as st

from minimaze.errors import MinimazeError
from minimaze.grading.cases.casefiles import why_broken
from minimaze.grading.cases.fields import Fields
from minimaze.grading.cases.folder import Folder, visible_files
from minimaze.grading.cases.solution_files import write_solutions
from minimaze.grading.options import GradeOptions
from minimaze.pacman.courses import BERKELEY, COURSES, WYOMING


@pytest.fixture
def tests(tmp_path):
    return write_tests(tmp_path)


@pytest.mark.parametrize("style", students.STYLES)
@pytest.mark.parametrize(("course", "points"), [("wyoming", 8), ("berkeley", 15)])
def test_right_agents_pass_the_courses_own_tests(graded, shared, style, course, points):
    suite = Folder(shared / "course" / course / "test_cases").suite(None)
    report = graded(students.right(style, course), suite)
    assert (suite.ties, suite.ghost_order) == (COURSES[course].ties, COURSES[course])
    assert (report.points, report.diagnoses) == (points, [])


@pytest.mark.parametrize("course", COURSES)
def test_our_tree_solutions_are_the_courses(shared, tmp_path, course):
    original = shared / "course" / course / "test_cases"
    copy = shutil.copytree(original, tmp_path / "test_cases", copy_function=shutil.copyfile)
    trees = [path for path in copy.glob("*/*.test") if "GraphGame" in path.read_text()]
    for folder in copy.iterdir():
        folder.chmod(0o755)
    written = write_solutions(Folder(copy), trees, None)
    assert len(written) > 40
    for path in written:
        ours, theirs = Fields(path), Fields(original / path.relative_to(copy))
        assert [ours.text(k) for k in ("action", "generated")] == [
            theirs.text(k) for k in ("action", "generated")
        ]


def test_our_game_solution_is_the_courses(shared, tmp_path):
    original = shared / "course/wyoming/test_cases/q2/6-pacman-game.test"
    (tmp_path / "q2").mkdir()
    [path] = write_solutions(
        Folder(tmp_path), [shutil.copyfile(original, tmp_path / "q2/a.test")], WYOMING
    )
    ours, theirs = (
        Fields(p).rows("optimalActions") for p in (path, original.with_suffix(".solution"))
    )
    assert [json.loads(row) for _, row in ours] == [json.loads(row) for _, row in theirs]


def test_the_rules_are_told_apart_and_outrank_the_flag(tmp_path):
    tests = write_tests(tmp_path, "berkeley")
    suite = Folder(tests).suite(WYOMING)
    assert (suite.ties, suite.ghost_order) == ("keep", BERKELEY)
    assert "not from the course wyoming" in suite.notes[-1]


def test_the_course_is_asked_for_only_when_it_is_needed(tests):
    (tests / "q1/game.test").unlink()
    assert Folder(tests).suite(None, "q1").ties == "cut"
    with pytest.raises(MinimazeError, match="--course"):
        Folder(tests).suite(None)
    assert Folder(tests).suite(BERKELEY).ghost_order == BERKELEY


def test_thresholds_minimums_and_depends(graded, tests):
    code = students.right() + students.PLAYERS
    assert [q.points for q in graded(code, Folder(tests).suite(None)).questions] == [3, 3]
    edit(tests / "q2/CONFIG", "class", 'depends: "q1"\nclass')
    report = graded(students.HEAD + students.PLAYERS, Folder(tests).suite(None, "q2"))
    assert [q.points for q in report.questions] == [0, 0]
    assert "full points in q1" in report.questions[1].notes[0]
    edit(tests / "q2/play.test", 'winsMinimum: "1"', 'winsMinimum: "4"')
    assert graded(code, Folder(tests).suite(None)).questions[1].points == 0


def test_a_crash_or_a_time_out_spoils_one_game_only(graded, tests):
    edit(tests / "q2/play.test", 'maxTime: "20"', 'maxTime: "1"\nnonTimeoutThresholds: "2 3"')
    code = """
class ReflexAgent:
    games = 0
    def registerInitialState(self, state): self.games += 1
    def getAction(self, state):
        while self.games == 1: pass
        return "East" if self.games == 3 else 1 / 0
"""
    [test] = graded(code, Folder(tests).suite(None, "q2")).questions[0].tests
    assert (test.points, test.messages[1].split()[1:]) == (2, ["0.0,", "0.0,", "527.0"])


def test_an_equally_good_action_keeps_its_verdict_and_is_called_so(graded, tests):
    code = students.wrong("separate", ("v > top", "v >= top"))
    (tests / "q1/game.test").unlink()
    report = graded(code, Folder(tests).suite(None, "q1"))
    [diagnosis] = report.questions[0].diagnoses
    assert (report.points, diagnosis.id, diagnosis.source) == (0, "tied-bound", "if v >= top:")
    assert "Under is equally good" in report.questions[0].tests[0].messages[-1]


@pytest.mark.parametrize(
    ("file", "old", "new", "line"),
    [
        ("CONFIG", "q2", "q9", 1),
        ("q1/CONFIG", '"3"', '"three"', 1),
        ("q1/CONFIG", "PassAll", "Other", 2),
        ("q1/CONFIG", "class", 'depends: "q1"\nclass', 2),
        ("q1/tree.test", 'depth: "1"', "depth: 1", 3),
        ("q1/tree.test", '"top"', '"root"', 5),
        ("q1/tree.test", "left One x", "left x", 12),
        ("q1/tree.test", 'nowhere\n"""', "nowhere", 8),
        ("q1/tree.test", "y 5", "y five", 20),
        ("q1/tree.test", "y 5\n", "", 19),
        ("q1/tree.solution", "Up", "Sideways", 2),
        ("q1/tree.solution", "left", "lift", 3),
        ("q1/game.test", "%.%.....%.%", "%.%..", 9),
        ("q1/game.solution", 'optimalActions: """\n', 'optimalActions: """\n[[[], 3]]\n', 3),
        ("q1/game.solution", 'optimalActions: """\n', 'optimalActions: """\n[[["South"], 3]]\n', 3),
        ("q2/play.test", "hall", "nowhere", 3),
        ("q2/play.test", "RandomGhost(1)", "open('made', 'w')", 10),
        ("q2/play.test", "RandomGhost(1)", "RandomGhost(int('1'))", 10),
    ],
)
def test_a_broken_file_is_named_with_its_line(tests, file, old, new, line):
    edit(tests / file, old, new)
    with pytest.raises(MinimazeError) as caught:
        Folder(tests).suite(WYOMING)
    assert str(caught.value).startswith(f"{tests / file}, line {line}")


def test_files_as_people_save_them(tests):
    def contents():
        questions = Folder(tests).suite(None).questions
        return [{**vars(case), "source": ""} for question in questions for case in question.cases]

    clean = contents()
    edit(tests / "q1/tree.test", "successors", "Children")
    edit(tests / "q1/tree.test", "AlphaBetaAgent", "alphabetaagent")
    for name in ("CONFIG", "q1/CONFIG", "q1/tree.solution"):
        (tests / name).rename((tests / name).with_name((tests / name).name.swapcase()))
    for path in filter(lambda path: path.is_file(), tests.rglob("*")):
        lines = [f"  {line} " for line in path.read_text().splitlines()]
        path.write_bytes("\r\n".join(["\ufeff", *lines]).encode())
    assert contents() == clean


@settings(max_examples=150)
@given(
    st.sampled_from(
        ["q1/tree.test", "q1/tree.solution", "q1/CONFIG", "q2/play.test", "q1/game.test"]
    ),
    st.floats(0, 1),
    st.integers(0, 9),
    st.text('"\n :#[(1-x') | st.just("9" * 5000),
)
def test_a_damaged_file_is_read_or_named_briefly(tests, name, place, length, patch):
    text = (tests / name).read_text()
    start = int(place * len(text))
    (tests / name).write_text(text[:start] + patch + text[start + length :])
    try:
        assert Folder(tests).suite(WYOMING).questions
    except MinimazeError as error:
        assert str(error).startswith(str(tests))
        assert len(str(error)) < 700
    finally:
        (tests / name).write_text(text)


def add(path, line):
    path.write_text(f"{path.read_text()}{line}\n")


def test_a_test_has_its_questions_visibility_unless_it_states_its_own(tests):
    add(tests / "q1/CONFIG", 'visibility: "After due date"')
    add(tests / "q1/tree.test", 'visibility: "visible"')
    first, second = Folder(tests).suite(None).questions
    assert [case.visibility for case in first.cases] == ["after_due_date", "visible"]
    assert (first.visibility, second.visibility) == ("after_due_date", "visible")
    assert [name for name in visible_files(tests) if name.startswith("q1/")] == [
        "q1/CONFIG",
        "q1/tree.test",
        "q1/tree.solution",
    ]


def test_the_folder_s_own_config_hides_every_question_that_does_not_say(tests):
    add(tests / "CONFIG", 'visibility: "after_published"')
    add(tests / "q2/CONFIG", 'visibility: "visible"')
    questions = Folder(tests).suite(None).questions
    assert [each.cases[0].visibility for each in questions] == ["after_published", "visible"]
    assert {name.partition("/")[0] for name in visible_files(tests)} == {"CONFIG", "q2"}


def test_a_question_with_only_hidden_tests_is_left_out_whole(tests, tmp_path):
    add(tests / "q1/tree.test", 'visibility: "hidden"')
    add(tests / "q1/game.test", 'visibility: "after_published"')
    add(tests / "q2/CONFIG", 'depends: "q1"')
    files = visible_files(tests)
    assert sorted(files) == ["CONFIG", "q2/CONFIG", "q2/play.solution", "q2/play.test"]
    assert files["CONFIG"] == b'order: "q2"\n'
    assert b"q1" not in files["q2/CONFIG"]


def test_a_misspelt_visibility_never_shows_a_test(tests):
    add(tests / "q1/tree.test", 'visibility: "hiden"')
    with pytest.raises(MinimazeError, match=r"tree.test, line \d+: visibility is 'hiden'"):
        visible_files(tests)


@pytest.mark.parametrize("has_grader", [False, True])
@pytest.mark.parametrize(
    ("file", "line", "nearest"),
    [
        ("q1/tree.test", 'visiblity: "hidden"', "visibility"),
        ("q1/game.test", 'hidden: "true"', "visibility"),
        ("q1/CONFIG", 'Visible: "false"', "visibility"),
        ("CONFIG", 'is_secret: "yes"', "visibility"),
        ("q2/play.test", 'winsMinumum: "3"', "winsMinimum"),
        ("q1/tree.test", 'disable: "true"', "disabled"),
        ("q2/CONFIG", 'depend: "q1"', "depends"),
        ("CONFIG", 'oder: "q1"', "order"),
    ],
)
def test_a_key_that_would_be_ignored_is_an_error(tests, file, line, nearest, has_grader):
    add(tests / file, line)
    with pytest.raises(MinimazeError, match=rf"line \d+: unknown key .* Did you mean {nearest}"):
        Folder(tests, has_grader=has_grader).suite(WYOMING)


def test_a_key_that_describes_a_test_or_that_the_course_reads_is_accepted(tests):
    add(tests / "q2/play.test", 'author: "staff"\nmovesLimit: "9"')
    (tests / "../multiagentTestClasses.py").write_text("limit = test['movesLimit']")
    assert len(Folder(tests).suite(WYOMING).questions) == 2


def test_points_that_the_thresholds_cannot_reach_are_an_error(tests):
    edit(tests / "q2/CONFIG", '"4"', '"10"')
    with pytest.raises(MinimazeError, match="CONFIG, line 1: nobody can reach 10 points"):
        GradeOptions(test_directory=tests).suite()


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("tree", '"Up"', '"Over"'), ("tree", " third", ""), ("game", r"\], (?=\d)", "], 1")],
)
def test_a_test_that_no_right_search_passes_is_called_broken(tests, name, old, new):
    def reasons():
        suite = Folder(tests).suite(WYOMING, "q1")
        [question] = suite.questions
        return [text for case in question.cases if (text := why_broken(case, question, suite.ties))]

    edit(tests / "q1/tree.test", "y 5", "y 4")
    assert reasons() == []
    path = tests / f"q1/{name}.solution"
    path.write_text(re.sub(old, new, path.read_text()))
    [reason] = reasons()
    assert re.search(f"{name}.test is broken.*--generate-solutions", reason)


def test_solutions_for_two_tie_rules_in_one_question_are_broken(tests):
    for name in ("second", "other"):
        shutil.copy(tests / "q1/tree.test", tests / f"q1/{name}.test")
    shutil.copy(tests / "q1/tree.solution", tests / "q1/second.solution")
    write_solutions(Folder(tests), [tests / "q1/other.test"], BERKELEY)
    [question] = (suite := Folder(tests).suite(None, "q1")).questions
    broken = [case.name for case in question.cases if why_broken(case, question, suite.ties)]
    assert broken == ["test_cases/q1/other.test"]
