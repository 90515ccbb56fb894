from dataclasses import replace

import pytest
from grading import students

from minimaze.grading import text
from minimaze.grading.cases.folder import Folder
from minimaze.grading.cases.suite import TreeCase
from minimaze.grading.diagnosis.mistakes import MISTAKES
from minimaze.grading.pages import report_page

INDENT = " " * 16


def trees_only(suite):
    [question] = suite.questions
    cases = tuple(case for case in question.cases if isinstance(case, TreeCase))
    return replace(suite, questions=(replace(question, cases=cases),))


@pytest.mark.parametrize(("mistake", "style", "changes"), students.MISTAKES)
def test_our_q2_catches_each_mistake_and_names_it_first(graded, ours, mistake, style, changes):
    suite = ours("q2") if mistake == "agent-index" else trees_only(ours("q2"))
    report = graded(students.wrong(style, *changes), suite)
    assert report.points == 0
    assert report.diagnoses[0] == mistake


def test_two_mistakes_are_both_named(graded, ours):
    code = students.wrong("separate", ("alpha = max(alpha, top)", "pass"), (" LE ", " OTHER_LE "))
    assert set(graded(code, trees_only(ours("q2"))).diagnoses) == {"root-alpha", "tie-rule"}


def test_a_bound_that_ties_at_the_root_is_not_a_best_move(graded, ours):
    code = students.wrong("separate", ("v > top", "v >= top"))
    assert graded(code, trees_only(ours("q2"))).diagnoses == ["tied-bound"]


def test_an_unknown_mistake_is_shown_and_not_guessed_at(graded, ours):
    code = students.wrong("separate", ("v LE alpha", "v LE alpha + 3"))
    report = graded(code, trees_only(ours("q2")))
    [diagnosis] = report.questions[0].diagnoses
    assert report.diagnoses == ["unnamed"]
    assert diagnosis.mistake == "No known mistake fits."
    assert "a right search generates" in diagnosis.difference


def test_wrong_values_of_an_unknown_kind_are_not_guessed_at(graded, ours):
    code = students.right().replace("sum(values) / len(values)", "random.choice(values)")
    report = graded(code, trees_only(ours("q4", "berkeley")))
    assert (report.points, report.diagnoses) == (0, ["unnamed"])


def test_an_order_by_the_compass_shows_though_our_trees_pass(graded, ours):
    north_first = "sorted(state.getLegalActions(ghost), key='North'.__ne__)"
    code = students.wrong("separate", ("state.getLegalActions(ghost)", north_first))
    assert graded(code, ours("q2")).diagnoses == ["action-order"]


@pytest.mark.parametrize(
    ("slip", "hint"),
    [("min([])", "empty"), ("1 / 0", "can be 0"), ("None < 1", "return"), ("self.depth", "super")],
)
def test_a_common_crash_in_a_game_gets_its_own_hint(graded, ours, slip, hint):
    code = f"class UltimateAgent:\n    def getAction(self, state): {slip}"
    [diagnosis] = graded(code, ours("q4")).questions[0].diagnoses
    assert (diagnosis.id, hint in diagnosis.hint) == ("crash", True)


def test_a_crash_everywhere_is_not_put_down_to_finished_games(graded, ours):
    code = students.wrong("separate", ("v = INF", "v = None"))
    assert graded(code, trees_only(ours("q2"))).diagnoses == ["crash"]


def test_mistakes_that_behave_alike_are_both_mentioned(graded, ours):
    code = students.wrong("single", ("if v > best if maximizing else v < best", "if v > best"))
    [diagnosis] = graded(code, trees_only(ours("q2"))).questions[0].diagnoses
    assert "behaves just alike: A ghost maximizes." in diagnosis.mistake


def test_the_explanation_is_short_and_on_the_smallest_tree(graded, ours, page, tmp_path):
    code = students.wrong("separate", ("alpha = max(alpha, top)", "print('<script>x</script>')"))
    report = graded(code, trees_only(ours("q2")))
    lines = "\n".join(text.advice_lines(report.questions[0])).strip().splitlines()
    assert len(lines) <= 12
    assert "After evaluating c2, yours generates c3" in lines[2]
    assert "c3" in lines[-1]
    assert "<-- here" in lines[-1]

    (tmp_path / "report.html").write_text(report_page(report, "<b>me</b>"), encoding="utf-8")
    page.goto((tmp_path / "report.html").as_uri())
    theirs, right = page.locator("figure").all()
    assert theirs.bounding_box()["y"] == right.bounding_box()["y"]
    assert (theirs.locator(".cross").count(), right.locator(".cross").count()) == (0, 2)
    assert page.locator("h1").inner_text() == "<b>me</b>"
    assert page.locator("script").count() == 0


@pytest.mark.parametrize(
    ("mistake", "changes"),
    [
        ("tie-rule", [(" GE ", " OTHER_GE "), (" LE ", " OTHER_LE ")]),
        ("depth-off-by-one", [("depth == self.depth", "depth > self.depth")]),
        ("fail-hard", [(f"{bound}:\n{INDENT}return v", f"{bound}: return {bound}")
                       for bound in ("alpha", "beta")]),
        ("stop-sometimes", [("gameState.getLegalActions(0)",
                             "[a for a in gameState.getLegalActions(0) if a != 'Stop']")]),
    ],
)  # fmt: skip
def test_it_works_on_an_instructors_tests(graded, shared, mistake, changes):
    suite = Folder(shared / "course/berkeley/test_cases").suite(None, "q3")
    code = students.wrong("separate", *changes, course="berkeley")
    assert graded(code, suite).diagnoses == [mistake]


@pytest.mark.parametrize(
    ("mistake", "question", "code"),
    [
        ("unwanted-pruning", "q2", students.wrong("single").replace("AlphaBeta", "Minimax")),
        ("ghost-averages", "q2", students.HEAD + students.EXPECTIMAX.replace("Expecti", "Mini")),
        ("no-average", "q4", students.right().replace("sum(values) / len(values)", "min(values)")),
        ("no-average", "q4", students.right().replace(" / len(values)", "")),
        ("state-kept", "q3", students.wrong(
            "separate", ("choice = -INF,", "choice = getattr(self, 'a', -INF),"),
            ("return choice", "self.a = alpha; return choice"), course="berkeley")),
    ],
    ids=lambda value: value[:16],
)  # fmt: skip
def test_mistakes_of_the_other_searches(graded, ours, mistake, question, code):
    assert graded(code, ours(question, "berkeley")).diagnoses == [mistake]


def test_an_ignored_evaluation_function_passes_a_course_with_a_note(graded, shared):
    suite = Folder(shared / "course/wyoming/test_cases").suite(None, "q2")
    report = graded(
        students.wrong("single", ("self.evaluationFunction(state)", "state.getScore()")), suite
    )
    assert (report.points, report.diagnoses) == (4, [])
    assert "calls getScore" in report.questions[0].notes[0]


def test_the_manual_lists_every_mistake(pytestconfig):
    manual = (pytestconfig.rootpath / "docs/grading.md").read_text(encoding="utf-8")
    assert [id for id in MISTAKES if f"`{id}`" not in manual] == ["unnamed"]
