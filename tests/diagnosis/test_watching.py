"""The watcher on many styles of search, and on code that is hard to watch."""

import ast
import random
import re
import runpy
from pathlib import Path

import pytest
from diagnosis.diagnosing import in_process, trees_only
from grading import students

from minimaze.diagnosis.search.findings import first_finding
from minimaze.diagnosis.search.runs import Aspect, Probe, Task
from minimaze.diagnosis.search.watcher import MistakeFinder
from minimaze.grading.diagnosis.probes import all_probes
from minimaze.usercode.clean_slate import clean_slate
from minimaze.usercode.loader import import_file

SEEDED = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/seeded.py"))
STYLES = SEEDED["styles"]("tuned") + SEEDED["styles"]("held-out")
SEARCHES = {
    "q2": ("MinimaxAgent", "minimax"),
    "q3": ("AlphaBetaAgent", "alphabeta"),
    "q4": ("ExpectimaxAgent", "expectimax"),
}


@pytest.mark.parametrize("number", range(len(STYLES)))
def test_no_right_search_is_given_a_line(tmp_path, number):
    """The watcher is asked directly, since a question that passes never comes to it."""
    file, dice = SEEDED["seed"](STYLES[number]), random.Random(number)
    (tmp_path / "multiAgents.py").write_text(file.code)
    agent, algorithm = SEARCHES[file.question]
    probes = [Probe.from_json(each.as_json()) for each in all_probes(algorithm, "keep")]
    probes = [each for each in probes if each.aspect is not Aspect.ORDER or file.question == "q3"]
    with clean_slate(tmp_path):
        module = import_file(tmp_path / "multiAgents.py")
        watcher = MistakeFinder(module, Task(agent, algorithm), probes, float("inf"))
        assert watcher.mistakes() == []
        # Nor would any be given beside a mistake elsewhere, which has searches recorded.
        for probe in dice.sample([each for each in probes if each.aspect < Aspect.STOP], 3):
            recording = watcher.record(probe)
            assert (recording.run.fault, first_finding(recording)) == (Aspect.NOTHING, None)


def test_seeded_mistakes_are_found_and_only_the_students_own_code_is_quoted(tmp_path, ours):
    files, firsts = list(SEEDED["files"]("tuned", 2, 1))[::3], 0
    for file in files:
        report = in_process(tmp_path, file.code, trees_only(ours(file.question, "berkeley")))
        diagnoses = report.questions[0].diagnoses
        firsts += any(abs(diagnoses[0].line - line) <= 1 for line in file.lines)
        written = ast.unparse(ast.parse(file.code))
        for quoted in re.findall("`(.*?)`", " ".join(each.observed for each in diagnoses)):
            assert quoted.removesuffix("...") in written
    assert firsts >= 0.75 * len(files)


def doing(statement, *changes):
    line = "following = (agent + 1) % state.getNumAgents()"
    return students.wrong("single", (line, f"{statement}\n        {line}"), *changes)


BAD = "type('Bad', (Exception,), dict.fromkeys(['__repr__', '__str__', '__eq__'], None))"


@pytest.mark.parametrize(
    "statement",
    [
        "print('x' * 5000)",
        "big = [0] * 20_000, 'x' * 10**5, 10**400, float('nan')",
        f"bad = {BAD}(); ring = []; ring.append(ring)",
        "match agent:\n            case 0: (k := f'{agent!r:>{left}}')",
    ],
    ids=["prints", "huge", "no repr", "new syntax"],
)
def test_what_else_the_code_does_hides_no_mistake(tmp_path, ours, statement):
    code = doing(statement, ("if left == 0", "if left < 0"))
    report = in_process(tmp_path, code, trees_only(ours("q2")))
    [diagnosis] = report.questions[0].diagnoses
    assert diagnosis.source.startswith("if left < 0")
    assert len(str(diagnosis.replay)) < 200_000


def test_a_file_from_windows_has_the_same_line(tmp_path, ours):
    code = "\ufeff# é\f" + students.WRONG.replace("\n", "\r\n").replace("    ", "\t")
    [diagnosis] = in_process(tmp_path, code, trees_only(ours("q2"))).questions[0].diagnoses
    assert code.split("\n")[diagnosis.line - 1].strip() == diagnosis.source == "continue"


@pytest.mark.parametrize(
    ("statement", "id"),
    [
        ("self.value(state, agent, left, alpha, beta)", "runaway-recursion"),
        (f"raise {BAD}()", "crash"),
        ("import nowhere", "crash"),
    ],
)
def test_code_that_gives_no_answer_gets_its_line(tmp_path, ours, statement, id):
    report = in_process(tmp_path, doing(statement), trees_only(ours("q2")))
    assert [(each.id, each.source) for each in report.questions[0].diagnoses] == [(id, statement)]


@pytest.mark.parametrize(
    "statement",
    [
        "while agent: pass",
        "while True: print('x' * 100)",
        "while True:\n            try: left = 1\n            except: pass",
    ],
)
def test_an_endless_loop_is_cut_short_and_gets_its_line(tmp_path, statement):
    (tmp_path / "multiAgents.py").write_text(doing(statement))
    probes = [Probe.from_json(each.as_json()) for each in all_probes("alphabeta", "cut")]
    with clean_slate(tmp_path):
        module = import_file(tmp_path / "multiAgents.py")
        watcher = MistakeFinder(module, Task(*SEARCHES["q3"]), probes, float("inf"))
        [mistake] = watcher.mistakes()
    assert (mistake["id"], mistake["source"].strip()) == ("too-slow", statement.split("\n")[0])


def test_a_question_that_passes_imports_nothing_of_the_diagnosis(minimaze, tmp_path):
    (tmp_path / "multiAgents.py").write_text(students.right())
    done = minimaze("grade", "-q", "q2", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Total: 6/6" in done.stdout
    assert "minimaze.grading.grader" in done.stderr
    assert not re.search(r"minimaze\.grading\.(watching|diagnosis\.|pictures)", done.stderr)
