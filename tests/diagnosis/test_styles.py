"""Diagnoses of many styles of search, and of code that is hard to watch."""

import ast
import random
import re
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from diagnosis.diagnosing import in_process, trees_only
from diagnosis.restyle import restyled, statements
from grading import students

ROOT = Path(__file__).parents[2]
seeded = SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks/seeded.py")))
with patch.dict(sys.modules, seeded=seeded):
    benchmark = SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks/diagnosis.py")))


def test_no_right_search_is_blamed():
    for style in seeded.styles("tuned") + seeded.styles("held-out") + seeded.styles("negamax"):
        assert benchmark.mistakes(seeded.seed(style)) == []


def test_a_wrong_sign_in_negamax_is_put_at_its_own_line():
    for file in seeded.files("negamax", 1):
        assert [each.line for each in benchmark.mistakes(file)] == file.lines


def test_the_first_line_is_right_as_often_as_the_manual_says():
    manual = (ROOT / "docs/benchmarks.md").read_text(encoding="utf-8")
    total, right = map(int, re.search(r"(?m)^\| 1 \| (\d+) \| (\d+) ", manual).groups())
    firsts = []
    for file in seeded.files("held-out", 1):
        found = benchmark.mistakes(file)
        firsts.append(bool(found) and benchmark.is_near(found[0], file))
        written = ast.unparse(ast.parse(file.code))  # a trial's change is never quoted
        for quoted in re.findall("`(.*?)`", " ".join(each.observed for each in found)):
            assert quoted.removesuffix("...") in written
    assert len(firsts) == total
    assert sum(firsts) >= right


@pytest.mark.parametrize("seed", range(16))
def test_names_layout_and_kind_of_loop_change_neither_the_id_nor_the_statement(seed):
    rng = random.Random(seed)
    found = []
    while not found:  # a few slips change nothing on a tree
        style = rng.choice(seeded.styles("tuned"))
        file = seeded.seed(style, [rng.choice(seeded.slips(style))])
        found = benchmark.mistakes(file)
    text, origins = restyled(file.code, rng)
    before, after = found[0], benchmark.mistakes(file._replace(code=text))[0]
    around = [
        s for s in statements(ast.parse(file.code)) if s.lineno <= before.line <= s.end_lineno
    ]
    assert after.id == before.id
    assert around[-1].lineno in origins[after.line]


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
def test_an_endless_loop_is_cut_short_and_gets_its_line(statement):
    found = benchmark.mistakes(seeded.Seeded("q3", doing(statement), []))[0]
    assert (found.id, found.source.strip()) == ("too-slow", statement.split("\n")[0])


def test_a_question_that_passes_imports_nothing_of_the_diagnosis(minimaze, tmp_path):
    (tmp_path / "multiAgents.py").write_text(students.right())
    done = minimaze("grade", "-q", "q2", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Total: 6/6" in done.stdout
    assert "minimaze.grading.grader" in done.stderr
    assert not re.search(r"minimaze\.(grading\.diagnose|diagnosis\.search\.runs)", done.stderr)
