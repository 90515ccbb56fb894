# ruff: noqa: E501 - a line of a student's code stays in one piece

import re
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from itertools import count

import pytest
from diagnosis.diagnosing import in_process, trees_only
from grading import students

from minimaze.diagnosis.search.mistakes import MISTAKES
from minimaze.diagnosis.search.words import show
from minimaze.grading import diagnose, text
from minimaze.grading.cases.folder import Folder
from minimaze.grading.grader import Listener, grade
from minimaze.grading.in_process import StudentInProcess
from minimaze.pacman import Maze
from minimaze.usercode.limits import Limits

INDENT = " " * 16


@pytest.fixture
def graded(tmp_path):
    return partial(in_process, tmp_path)


def changed_lines(right, wrong):
    changes = SequenceMatcher(None, right.splitlines(), wrong.splitlines()).get_opcodes()
    spans = [(start, end) for kind, _, _, start, end in changes if kind != "equal"]
    return {line for start, end in spans for line in range(start + 1, max(end, start + 1) + 1)}


def test_our_q2_catches_every_mistake(graded, ours, monkeypatch):
    monkeypatch.setattr(diagnose.Diagnoser, "diagnose", lambda *_: [])
    for mistake, style, changes in students.MISTAKES:
        suite = ours("q2") if mistake == "agent-index" else trees_only(ours("q2"))
        assert graded(students.wrong(style, *changes), suite).points == 0, changes


ONE_OF_EACH = {mistake[0]: mistake for mistake in students.MISTAKES}


@pytest.mark.parametrize(("mistake", "style", "changes"), ONE_OF_EACH.values())
def test_each_mistake_is_named_with_its_line(graded, ours, mistake, style, changes):
    suite = ours("q2") if mistake == "agent-index" else trees_only(ours("q2"))
    code = students.wrong(style, *changes)
    report = graded(code, suite)
    diagnoses = report.questions[0].diagnoses
    assert (report.points, diagnoses[0].id) == (0, mistake)
    changed = changed_lines(students.wrong(style), code)
    for each in diagnoses:
        assert changed & {each.line - 1, each.line, each.line + 1}
        assert each.source == code.splitlines()[each.line - 1].strip()


# Each file's mistakes, and a piece of the line of each.
INPUTS = {
    "average-inside-loop": [("no-average", "total = (total")],
    "bounds-as-values-swapped": [(None, "got < low")],
    "child-action-overwrites": [(None, "move is not None")],
    "cut-after-loop": [("one-sided-pruning", "top <= low")],
    "default-evaluation-changed": [("evaluation-ignored", "def __init__")],
    "delegates-to-other-agent": [("other-agent", "return AlphaBetaAgent")],
    "helper-never-called": [("unfinished", "return min(found)")],
    "helper-returns-action": [("crash", "low, INF)[1]")],
    "last-ghost-never-cuts": [(None, "i==1")],
    "missing-import": [("crash", "math.inf")],
    "missing-method": [("crash", "self.worth")],
    "no-base-case": [("no-depth-limit", "follower =")],
    "outer-state-evaluated": [("wrong-state", "evaluationFunction(start)")],
    "outer-state-searched": [("wrong-state", "start.getLegalActions(mover)")],
    "own-evaluation-hard-coded": [("evaluation-ignored", "betterEvaluationFunction(node)")],
    "right-q2": [],
    "right-q3": [],
    "search-result-ignored": [("best-action-lost", "moves[0]")],
    "second-mistake-hidden": [("agent-index", "(follower, move)"), ("no-pruning", "pass")],
    "swapped-arguments": [("agent-index", "left, follower")],
    "terminal-test-always-true": [("end-test-always-true", "isWin(), node")],
    "unfinished": [("unfinished", "return start")],
    "unguarded-stop-removal": [("fixed-actions", "remove"), ("depth-per-agent", "0 in (")],
}


@pytest.mark.parametrize("name", INPUTS)
def test_mistakes_after_real_students(graded, ours, shared, name):
    code = (shared / "inputs/mistakes" / f"{name}.py").read_text(encoding="utf-8")
    question = re.search(r"-q (q\d)", code)[1]
    suite = ours(question, "wyoming" if "wyoming" in code else "berkeley")
    diagnoses = graded(code, trees_only(suite)).questions[0].diagnoses
    assert [each.id for each in diagnoses] == [id for id, _ in INPUTS[name]]
    for diagnosis, (_, piece) in zip(diagnoses, INPUTS[name], strict=True):
        assert piece in diagnosis.source


def test_two_mistakes_are_both_named(graded, ours):
    code = students.wrong("separate", ("alpha = max(alpha, top)", "pass"), (" LE ", " OTHER_LE "))
    assert set(graded(code, trees_only(ours("q2"))).diagnoses) == {"root-alpha", "tie-rule"}


def test_a_bound_that_ties_at_the_root_is_not_a_best_move(graded, ours):
    code = students.wrong("separate", ("v > top", "v >= top"))
    [found] = graded(code, trees_only(ours("q2"))).questions[0].diagnoses
    assert (found.id, "East is worth at most 5" in found.observed) == ("tied-bound", True)


def test_a_mistake_with_no_name_still_has_its_line(graded, ours):
    code = students.wrong(
        "separate",
        ("max(v, self.minValue", "sum((1, self.minValue"),
        ("depth, alpha, beta))\n            if v GE", "depth, alpha, beta)))\n            if v GE"),
    )
    report = graded(code, trees_only(ours("q2")))
    [diagnosis] = report.questions[0].diagnoses
    assert (report.diagnoses, diagnosis.id) == (["unnamed"], None)
    assert diagnosis.source.startswith("v = sum(")


def test_an_order_by_the_compass_shows_though_our_trees_pass(graded, ours):
    north_first = "sorted(state.getLegalActions(ghost), key='North'.__ne__)"
    code = students.wrong("separate", ("state.getLegalActions(ghost)", north_first))
    assert graded(code, ours("q2")).diagnoses == ["action-order"]


@pytest.mark.parametrize(
    ("slip", "hint"),
    [("min([])", "empty"), ("1 / 0", "can be 0"), ("self.depth", "super")],
)
def test_a_common_crash_in_a_game_gets_its_own_hint(graded, ours, slip, hint):
    code = f"class UltimateAgent:\n    def getAction(self, state): {slip}"
    [diagnosis] = graded(code, ours("q4")).questions[0].diagnoses
    assert (diagnosis.id, hint in diagnosis.hint) == ("crash", True)


def test_a_crash_everywhere_is_not_put_down_to_finished_games(graded, ours):
    code = students.wrong("separate", ("v = INF", "v = None"))
    assert graded(code, trees_only(ours("q2"))).diagnoses == ["crash"]


def test_the_explanation_is_short_and_on_the_smallest_tree(graded, ours):
    code = students.wrong("separate", ("alpha = max(alpha, top)", "pass"))
    report = graded(code, trees_only(ours("q2")))
    lines = "\n".join(text.advice_lines(report.questions[0])).strip().splitlines()
    assert len(lines) <= 14
    assert lines[1] == "  multiAgents.py:26: pass"
    assert "alpha should be 5" in lines[2]
    assert "c3" in lines[-1]
    assert "<-- here" in lines[-1]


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
    assert "does not use the evaluation function" in report.questions[0].notes[0]


def test_swapped_bounds_are_told_in_the_students_names(graded, ours):
    code = students.wrong("separate", ("1, 0, alpha, INF", "1, 0, INF, alpha"))
    [diagnosis] = graded(code, trees_only(ours("q2"))).questions[0].diagnoses
    assert "1, 0, INF, alpha" in diagnosis.source
    assert "`alpha` = inf" in diagnosis.observed


def test_a_count_of_depth_is_followed_from_value_to_value(graded, ours):
    code = students.wrong("separate", ("ghost + 1, depth,", "ghost + 1, depth + 1,"))
    [diagnosis] = graded(code, trees_only(ours("q2"))).questions[0].diagnoses
    assert "`depth` went 0 → 1 → 2" in diagnosis.observed


def test_a_crash_is_kept_beside_another_mistake(graded, ours):
    crash = ("v = INF", "v = INF if ghost < 4 else 1 / 0")
    code = students.wrong("separate", crash, ("alpha = max(alpha, top)", "pass"))
    assert graded(code, trees_only(ours("q2"))).diagnoses == ["root-alpha", "crash"]


def test_a_crashs_hint_is_from_the_first_test_that_crashes(graded, ours):
    crashes = "v = INF if ghost < 4 else min([]) if self.depth < 2 else 1 / 0"
    question = graded(students.wrong("separate", ("v = INF", crashes)), ours("q2")).questions[0]
    errors = [test.messages[-1].partition(":")[0] for test in question.tests if test.fault]
    [diagnosis] = question.diagnoses
    assert len(set(errors)) == 2
    assert errors[0] in diagnosis.observed
    assert ("empty" in diagnosis.hint) == (errors[0] == "ValueError")


def test_each_mistake_is_shown_on_a_tree_of_its_own(graded, ours):
    changes = ("ghost + 1, depth,", "ghost, depth,"), ("alpha = max(alpha, top)", "pass")
    question = graded(students.wrong("separate", *changes), trees_only(ours("q2"))).questions[0]
    assert [(each.id, each.setting) for each in question.diagnoses] == [
        ("agent-index", "depth 1 with 2 ghosts"),
        ("root-alpha", "depth 1 with 1 ghost"),
    ]


def test_a_right_agent_may_hand_its_move_to_another(graded, ours):
    code = students.right(course="berkeley").replace("ExpectimaxAgent", "Helper")
    code += """
class ExpectimaxAgent(MultiAgentSearchAgent):
    def getAction(self, state):
        return Helper(self.evaluationFunction.__name__, self.depth).getAction(state)
"""
    report = graded(code, trees_only(ours("q4", "berkeley")))
    assert (report.points, report.diagnoses) == (report.max_points, [])


def test_a_misspelt_method_is_the_line_named(graded, ours):
    code = students.wrong("single", ("def getAction", "def get_action"))
    [diagnosis] = graded(code, trees_only(ours("q2"))).questions[0].diagnoses
    assert (diagnosis.id, diagnosis.source) == ("unfinished", "def get_action(self, gameState):")


def test_a_mistake_in_a_helper_file_is_placed_there(graded, ours, tmp_path):
    (tmp_path / "mine.py").write_text(students.WRONG)
    report = graded("from mine import *", trees_only(ours("q2")))
    [diagnosis] = report.as_json()["questions"][0]["diagnoses"]
    line = students.WRONG.splitlines()[diagnosis["line"] - 1]
    assert (diagnosis["file"], line.strip()) == ("mine.py", "continue")


# Each file's question, mistake and line, and some words that its diagnosis must have.
MISSED = {
    "wrong-helper-at-root": ("q2", "agent-index", 22, "`who` = 0"),
    "sum-starts-inside-a-pair": ("q4", "no-average", 31, "a right search returns"),
    "finished-state-dropped": ("q2", "no-terminal-test", 37, "never evaluated"),
    "child-move-passed-up": ("q2", "inner-action", 35, "returns 'Left'"),
    "move-from-below-the-drawn-tree": ("q2", "inner-action", 37, "an action from below the tree"),
    "ghosts-side-by-side": ("q2", "first-ghost-only", 36, "ghost 2's turn"),
    "evaluation-tried-and-caught": ("q2", "fixed-ending", 31, "returns inf"),
    "none-as-a-start": ("q2", "crash", 20, "Start from a number"),
    "default-evaluation-rewritten": ("q2", "pacman-only-method", 5, "Leave it as it was"),
    "pairs-compared-by-move": ("q2", "pairs-compared", 31, "by their first items"),
    "every-move-minus-infinity": ("q5", "evaluation-infinite", 40, "returns -inf"),
}


@pytest.mark.parametrize("name", MISSED)
def test_more_mistakes_after_real_students(graded, ours, shared, name):
    question, id, line, words = MISSED[name]
    suite = ours(question, "berkeley")
    code = (shared / "inputs/missed" / f"{name}.py").read_text(encoding="utf-8")
    found = graded(code, suite if question == "q5" else trees_only(suite)).questions[0].diagnoses[0]
    assert (found.id, found.line) == (id, line)
    assert words in f"{found.observed} {found.hint}"


def test_a_sum_that_passes_a_courses_tests_keeps_its_mark_with_a_note(graded, shared):
    suite = trees_only(Folder(shared / "course/berkeley/test_cases").suite(None, "q4"))
    code = (shared / "inputs/missed/sum-passes-unwatched.py").read_text(encoding="utf-8")
    [question] = graded(code, suite).questions
    assert (question.points, question.diagnoses) == (5, [])
    assert re.search("average of its children.* multiAgents.py:31: tally", question.notes[0])
    assert graded(students.right(), suite).questions[0].notes == []


LAZY = (
    "for action in state.getLegalActions(agent):\n            child = state.generateSuccessor(agent, action)",
    "for action, child in ((a, state.generateSuccessor(agent, a)) for a in state.getLegalActions(agent)):",
)


@pytest.mark.parametrize(
    ("mistake", "old", "new"),
    [
        ("depth-per-agent", "left - 1 if following == 0 else left", "left - 1"),
        ("root-alpha", "max(alpha, best)", "max(alpha, best) if left < self.depth else alpha"),
        ("eager-successors", "in ((a, state.", "in list((a, state."),
        ("tie-rule", " GE ", " OTHER_GE "),
    ],
)
def test_children_from_a_generator_hide_no_mistake(graded, ours, mistake, old, new):
    code = students.wrong("single", LAZY, (old, new))
    [found] = graded(code, trees_only(ours("q2"))).questions[0].diagnoses
    assert (found.id, {found.line}) == (
        mistake,
        changed_lines(students.wrong("single", LAZY), code),
    )


def test_a_helpers_name_does_not_make_it_an_evaluation(graded, ours):
    code = students.wrong("nested", ("min if agent else max", "max"))
    helper = re.search(r"def (\w+)\(state, ply", code)[1]
    code = re.sub(rf"\b{helper}\b", "minimaxEvaluation", code)
    assert graded(code, trees_only(ours("q2"))).diagnoses == ["ghost-maximizes"]


@pytest.mark.parametrize(
    ("id", "ending", "source"),
    [
        ("evaluation-no-value", "    state.getScore()\nbetter = betterEvaluationFunction", "state"),
        ("better-missing", "    return state.getScore()", "def betterEvaluationFunction"),
    ],
)
def test_a_fault_in_a_game_is_put_down_to_the_evaluation(graded, ours, id, ending, source):
    code = f"{students.right()}\ndef betterEvaluationFunction(state):\n{ending}\n"
    [found] = graded(code, ours("q5", "berkeley")).questions[0].diagnoses
    assert (found.id, found.source.startswith(source)) == (id, True)


def test_a_deleted_default_evaluation_is_named(graded, ours):
    code = students.right().replace("def scoreEvaluationFunction", "def mine")
    [found] = graded(code, ours("q2")).questions[0].diagnoses
    assert (found.id, "evalFn" in found.source) == ("missing", True)
    assert "scoreEvaluationFunction" in found.observed


@pytest.mark.parametrize(
    ("code", "ids"),
    [("", []), ("class UltimateAgent:\n    def __init__(self): 1 / 0", ["crash"])],
)
def test_an_agent_that_cannot_be_created_does_not_break_the_diagnosis(graded, ours, code, ids):
    assert graded(code, ours("q4")).diagnoses == ids


SORTED = """
class MinimaxAgent(MultiAgentSearchAgent):
    def value(self, state, agent, left):
        if state.isWin() or state.isLose() or not left:
            return self.evaluationFunction(state)
        after = (agent + 1) % state.getNumAgents()
        left = left - (after == 0)
        found = [self.value(state.generateSuccessor(agent, a), after, left) for a in state.getLegalActions(agent)]
        return min(found) if agent else max(found)

    def getAction(self, state):
        return sorted(state.getLegalActions(0), key=lambda a: self.value(state.generateSuccessor(0, a), 1, self.depth))[-1]
"""


@pytest.mark.parametrize(
    ("id", "old", "new"),
    [
        ("depth-per-agent", "left - (after == 0)", "left - 1"),
        ("depth-off-by-one", "1, self.depth", "1, self.depth + 1"),
    ],
)
def test_a_search_as_a_sort_key_with_no_comparison_of_depth(graded, ours, id, old, new):
    code = students.HEAD + SORTED
    report = graded(code.replace(old, new), trees_only(ours("q2", "berkeley")))
    [found] = report.questions[0].diagnoses
    assert (found.id, new in found.source) == (id, True)


def test_a_line_in_a_sentence_has_its_file_if_there_are_several(graded, ours, tmp_path):
    code = students.wrong("separate", ("ghost + 1, depth,", "ghost + 1, depth + 1,"))
    (tmp_path / "mine.py").write_text(code)
    [found] = graded("from mine import *", trees_only(ours("q2"))).questions[0].diagnoses
    assert set(re.findall(r"[Ll]ine \d+(.{0,11})", found.observed)) == {" of mine.py"}


def test_a_game_that_reaches_the_move_limit_is_not_called_slow(graded, ours):
    [question] = ours("q4").questions
    case = replace(question.cases[0], maze=Maze("%%%%\n%P.%\n%%%%"), ghosts=())
    suite = replace(ours("q4"), questions=(replace(question, cases=(case,)),))
    code = "class UltimateAgent:\n    def getAction(self, state): return 'Stop'"
    [found] = graded(code, suite).questions[0].diagnoses
    assert found.mistake == "Your agent did not finish within the test's limit."


def test_a_diagnosis_that_fails_says_so(ours, tmp_path, monkeypatch, failed_diagnoses):
    monkeypatch.setattr("minimaze.diagnosis.search.finder.first_finding", lambda _: 1 / 0)
    path = tmp_path / "multiAgents.py"
    path.write_text(students.WRONG)
    [question] = grade(path, trees_only(ours("q2")), Limits(), runner=StudentInProcess).questions
    assert diagnose.FAILED in text.question_text(question)
    assert [each.line for each in question.diagnoses] == [None]
    assert "ZeroDivisionError" in failed_diagnoses.pop()


def test_a_diagnosis_does_not_depend_on_the_clock(graded, ours, monkeypatch):
    """Every reading of the clock is a minute later, once the tests are over."""
    hurried = partial(monkeypatch.setattr, "time.monotonic", partial(next, count(1e9, 60)))
    listener = Listener()
    listener.test_finished = lambda _: hurried()
    report = graded(students.WRONG, trees_only(ours("q2")), listener)
    assert report.diagnoses == ["no-pruning"]


def test_a_mistake_in_a_package_of_the_hand_in_is_placed_there(graded, ours, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/agents.py").write_text(students.WRONG)
    report = graded("from mine.agents import *", trees_only(ours("q2")))
    [found] = report.questions[0].diagnoses
    assert (found.file, found.source) == ("mine/agents.py", "continue")


@pytest.mark.parametrize(
    ("number", "shown"),
    [(-1234567.5, "-1234567.5"), (1e308, "1e+308"), (1 / 3, "0.333333"), (float("nan"), "nan")],
)
def test_a_number_is_shown_as_it_was_typed(number, shown):
    assert show(number) == shown


@pytest.mark.parametrize(
    ("style", "changes", "line", "words"),
    [
        ("nested", [("def moves(", "def moves(self, ")], "in moves(", "self only for a method"),
        ("single", [("-INF, INF)", "-INF, -INF)")], "-INF, -INF)", "beta has the wrong value"),
    ],
    ids=["self-in-a-nested-function", "beta-starts-low"],
)
def test_right_code_beside_a_mistake_is_not_blamed(graded, ours, style, changes, line, words):
    code = students.wrong(style, *changes)
    found = graded(code, trees_only(ours("q2"))).questions[0].diagnoses[0]
    assert line in found.source
    assert words in f"{found.mistake} {found.observed} {found.hint}"


GIVEN_ITS_ACTIONS = """
class MinimaxAgent(MultiAgentSearchAgent):
    def getAction(self, state):
        return self.value(state, 0, 0)

    def value(self, state, agent, ply):
        if state.isWin() or state.isLose() or ply == self.depth * state.getNumAgents():
            return self.evaluationFunction(state)
        return self.best(state, state.getLegalActions(agent), agent, ply)

    def best(self, state, actions, agent, ply):
        agent = (agent + 1) % state.getNumAgents()
        found = []
        for action in actions:
            found += self.value(state.generateSuccessor(agent, action), agent, ply + 1)
        return max(found)
"""


def test_a_helper_that_is_given_the_actions_keeps_its_own_mistake(graded, ours):
    report = graded(students.HEAD + GIVEN_ITS_ACTIONS, trees_only(ours("q2", "berkeley")))
    found = report.questions[0].diagnoses[0]
    assert found.id == "agent-index"
    assert "generateSuccessor(agent" in found.source or "agent + 1" in found.source


SWAPPED_TWICE = """
class MinimaxAgent(MultiAgentSearchAgent):
    def getAction(self, state):
        return self.value(state, 0, 0)[1]

    def value(self, state, agent, rounds):
        if state.isWin() or state.isLose() or rounds == self.depth:
            return self.evaluationFunction(state), None
        after = (agent + 1) % state.getNumAgents()
        if after == 0:
            rounds += 1
        found = []
        for move in state.getLegalActions(agent):
            child = state.generateSuccessor(agent, move)
            if agent == 0:
                found.append((self.value(child, rounds, after)[0], move))
            else:
                found.append((self.value(child, rounds, after)[0], None))
        return min(found) if agent else max(found)
"""


def test_a_right_first_call_is_not_blamed_for_swapped_arguments(graded, ours):
    report = graded(students.HEAD + SWAPPED_TWICE, trees_only(ours("q2", "berkeley")))
    assert "rounds, after" in report.questions[0].diagnoses[0].source


def test_a_changed_default_evaluation_is_not_what_the_test_expects(graded, ours):
    code = students.right().replace('evalFn="scoreEvaluationFunction"', 'evalFn="mine"')
    code += "def mine(state): return state.getFood()"
    found = graded(code, trees_only(ours("q2"))).questions[0].diagnoses[0]
    assert "evalFn" in found.source
    assert found.mistake.endswith("that the test expects.")


# Each case's style, its changes, a piece of the line to name, and words that must be said.
TOLD_TRULY = {
    "cut-is-told-at-the-parent": (
        "separate", [("v = -INF", "v = alpha"), ("v = INF", "v = beta")],
        "v = beta", "A right search cuts after"),
    "stops-at-the-root": (
        "single", [("left == 0 or", "left >= 0 or")],
        "left >= 0", "stops at the wrong depth"),
    "count-gives-the-turn": (
        "nested", [("self.depth * agents", "self.depth + 1")],
        "ply >= self.depth + 1", "whole rounds"),
    "return-missing-after-loop": (
        "separate", [("beta = min(beta, v)\n        return v", "if v <= beta: beta = v\n            else: continue")],
        "else: continue", "without returning a value"),
    "bound-returned-early": (
        "separate", [(f"v LE alpha:\n{INDENT}return v", "v < beta: return beta"), ("0, alpha, INF", "0, alpha, 500")],
        "return beta", "returns 500"),
    "action-given-for-state": (
        "separate", [("self.maxValue(child,", "self.maxValue(action,")],
        "self.maxValue(action,", "'str' object has no attribute"),
}  # fmt: skip


@pytest.mark.parametrize("name", TOLD_TRULY)
def test_the_line_and_the_words_fit_the_mistake(graded, ours, name):
    style, changes, line, words = TOLD_TRULY[name]
    code = students.wrong(style, *changes, course="berkeley")
    found = graded(code, trees_only(ours("q3", "berkeley"))).questions[0].diagnoses[0]
    assert line in found.source
    assert words in f"{found.mistake} {found.observed}"


IN_TWO_STEPS = """
class MinimaxAgent(MultiAgentSearchAgent):
    def getAction(self, start):
        options = [(start.generateSuccessor(0, way), way) for way in start.getLegalActions(0)]
        rated = [(self.rate(after, 1, 0), way) for after, way in options]
        return max(rated)[1]

    def rate(self, here, who, rounds):
        if rounds == self.depth or here.isWin() or here.isLose():
            return self.evaluationFunction(here)
        return self.choose(here, who, rounds)

    def choose(self, here, who, rounds):
        kept = "", INF if who else -INF
        whole, following = divmod(who + 1, here.getNumAgents())
        for way in here.getLegalActions(who):
            got = way, self.rate(here.generateSuccessor(who, way), following, rounds + whole)
            if who == 0:
                kept = max(kept, got, key=lambda pair: pair[1])
            elif following != 0:
                kept = min(kept, got, key=lambda both: both[1])
            else:
                kept = min(got, kept, key=lambda pair: pair[1])
        return kept[1]
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("self.rate(after, 1, 0)", "self.rate(start, 1, 0)"),
        ("got, key=lambda both: both[1])", "got)"),
    ],
    ids=["state", "pairs"],
)
def test_a_change_that_only_hides_a_mistake_blames_no_other_line(graded, ours, old, new):
    code = students.HEAD + IN_TWO_STEPS.replace(old, new)
    [found] = graded(code, trees_only(ours("q2", "berkeley"))).questions[0].diagnoses
    assert new in found.source


def test_a_leafs_wrong_value_is_blamed_at_the_leaf(graded, shared):
    suite = trees_only(Folder(shared / "course/berkeley/test_cases").suite(None, "q2"))
    cut_short = "self.evaluationFunction(state)", "self.evaluationFunction(state) // 1"
    code = students.HEAD + students.agent("separate", "berkeley", "MinimaxAgent", [cut_short])
    assert "// 1" in graded(code, suite).questions[0].diagnoses[0].source


def test_a_count_that_is_tested_only_near_the_root_is_not_said_to_stay(graded, ours):
    code = students.HEAD + IN_TWO_STEPS.replace("way, self.rate(", "way, self.choose(")
    found = graded(code, trees_only(ours("q2", "berkeley"))).questions[0].diagnoses[0]
    assert (found.id, "stayed" in found.observed) == ("no-depth-limit", False)


def test_the_manual_lists_every_mistake(pytestconfig):
    manual = (pytestconfig.rootpath / "docs/reference/formats.md").read_text(encoding="utf-8")
    assert [id for id in MISTAKES if f"`{id}`" not in manual] == []
