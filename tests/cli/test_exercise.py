import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minimaze.cli import main
from minimaze.errors import MinimazeError
from minimaze.games import parse_tree
from minimaze.trees.answers import read_answers
from minimaze.trees.exercises import Exercise
from minimaze.trees.recipes import has_deep_cut
from minimaze.trees.source import Source
from minimaze.trees.tree import Problem

# Version 1 of both formats: every release must go on reading these.
STORED = """{"format": "minimaze-exercises", "version": 1, "exercises": [
  {"tree": "[[[3, 5], [6, 9]], [[1, 2], [0, -1]]]",
   "root": "max", "algorithm": "alphabeta", "order": "ltr", "ties": "cut"}]}"""
ANSWER = """\
version 1
exercise 1
A = 5     alpha = -inf, 5   beta = inf
B = 5     alpha =           beta = 5
C <= 2    alpha = 5         beta = 2
D = 5
E >= 6
F = 2
G =       alpha =           beta =
cut: E2 G
"""
TREE = json.loads(STORED)["exercises"][0]["tree"]
DEMANDING = "--shape 2x2x2x2 -n 2 --min-cuts 4 --deep-cut --orders-differ --tie-free"


@pytest.fixture
def exercise(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(flags, status=0):
        assert main(["exercise", *flags.split()]) == status
        output = capsys.readouterr()
        return output.err if status == 2 else output.out

    return run


@pytest.fixture
def trees(exercise, tmp_path):
    def generate(flags):
        exercise(f"{flags} -o set.txt")
        stored = json.loads((tmp_path / "set-exercises.json").read_text(encoding="utf-8"))
        return [each["tree"] for each in stored["exercises"]]

    return generate


@pytest.fixture
def check(exercise, tmp_path):
    def run(answer, status, stored=STORED):
        (tmp_path / "set.json").write_text(stored)
        (tmp_path / "mine.txt").write_bytes(answer.encode())
        return exercise("--check mine.txt --against set.json", status)

    return run


def test_a_seed_gives_the_same_exercise_in_every_release(trees):
    assert trees("--seed 7") == ["[[6, 3, 13], [1, 11, 7], [1, 10, 0]]"]
    assert trees(f"--seed 1 {DEMANDING}") == [
        "[[[[18, 17], [13, 0]], [[10, 9], [4, 7]]], [[[3, 10], [14, 0]], [[10, 0], [9, 4]]]]",
        "[[[[20, 14], [8, 15]], [[10, 7], [11, 12]]], [[[3, 2], [10, 18]], [[18, 16], [5, 11]]]]",
    ]
    assert trees("--seed 2 --shape 2x3 --values -5 5 --root min --order both --min-cuts 1") == [
        "[[1, 5, -1], [5, 4, 2]]",
        "[[1, 5, -1], [5, 4, 2]]",
    ]


@pytest.mark.parametrize("seed", range(4))
def test_the_constraints_hold(trees, seed):
    texts = trees(f"--seed {seed} {DEMANDING} --order both")
    assert len(set(texts)) == 2 and texts[0] == texts[1]
    for tree in map(parse_tree, texts):
        counts = []
        for order in ("ltr", "rtl"):
            result, pruned = Problem(tree, order=order).work(trace=True)
            assert sum(bool(node.pruned) for node in result.trace.walk()) >= 4
            assert has_deep_cut(result.trace, "cut")
            assert pruned == Problem(tree, order=order, ties="keep").work()[1]
            counts.append(len(pruned))
        assert counts[0] != counts[1]


@pytest.mark.parametrize(
    ("text", "deep"),
    [
        ("[5, [[[4, 9], 7]]]", True),
        ("[5, [[3, [4, 9]]]]", True),
        ("[5, [[6, [4, 9]]]]", False),
        ("[[3, 12], [2, 4]]", False),
    ],
)
def test_a_deep_cut_needs_a_bound_from_above_the_parent(text, deep):
    result, pruned = Problem(parse_tree(text)).work(trace=True)
    assert pruned and has_deep_cut(result.trace, "cut") == deep


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--deep-cut", "needs four levels"),
        ("--min-cuts 3", "only 2 of its nodes can cut"),
        ("--algorithm minimax --min-cuts 1", "makes no cuts"),
        ("--shape 9x9x9", "at most 8 levels and 256 leaves"),
        ("--shape 2 --values 1 1 -n 2", "no other tree"),
        ("--values 5 1", "above the highest"),
        ("--unknown --order best", "different kinds"),
        ("--depth 2", "reaches the leaves"),
        ("--bounds 0 9", "no chance nodes"),
        ("--chance 3", "a level from 1 to 2"),
        ("--roster class.csv", "needs -o FILE"),
        ("--check mine.txt", "--against NAME-exercises.json"),
    ],
)
def test_what_cannot_be_done_is_explained(exercise, flags, message):
    assert message in exercise(flags, status=2)


def test_a_sheet_its_key_and_its_form(exercise, tmp_path):
    exercise("--seed 7 -n 2 -o week.svg")
    sheet, key = ((tmp_path / f"week{end}.svg").read_text(encoding="utf-8") for end in ("", "-key"))
    assert 'class="value"' in key and 'class="value"' not in sheet and "Exercise 2" in sheet
    assert exercise("--check week-answers.txt", status=1).count("not answered") == 2
    assert "never examined\n" in exercise("--seed 7 --min-cuts 1 --key")

    exercise("--seed 8 -o week.svg")
    form = tmp_path / "week-answers.txt"
    filled = form.read_text(encoding="utf-8").replace("\nA =", "\nA = 4")
    form.write_text(filled, encoding="utf-8")
    assert "has answers in it" in exercise("--seed 9 -o week.svg", status=2)
    assert form.read_text(encoding="utf-8") == filled


def test_a_whole_class_is_checked_though_one_file_is_unreadable(check, tmp_path, capsys):
    check(ANSWER, status=0)
    (tmp_path / "a é.txt").write_text("A = five")
    (tmp_path / "b.txt").write_text(ANSWER.replace("D = 5", "D = 3"))
    assert main(["exercise", "--against", "set.json", "--check", "b.txt", "mine.txt"]) == 1
    capsys.readouterr()
    assert (
        main(["exercise", "--against", "set.json", "--check", "a é.txt", "b.txt", "mine.txt"]) == 2
    )
    unreadable, wrong, right, _ = capsys.readouterr().out.split("\n\n")
    assert unreadable.startswith("a é.txt:\nerror: a é.txt, line 1")
    assert wrong.startswith("b.txt:\nExercise 1: first mistake at step 6")
    assert right == "mine.txt:\nExercise 1: correct.\n1 of 1 correct."


def test_checking_by_seed_with_rounded_averages(exercise, trees, tmp_path):
    flags = "--seed 7 --algorithm expectimax"
    means = [round(sum(leaves) / 3, 2) for leaves in json.loads(trees(flags)[0])]
    (tmp_path / "mine.txt").write_text("A={}\nB={}\nC={}\nD={}".format(max(means), *means))
    assert "1 of 1 correct" in exercise(f"{flags} --check mine.txt")


@pytest.mark.parametrize(
    "answer",
    [
        ANSWER,
        ANSWER.replace(" ", "\u00a0"),
        "\ufeff\r\n" + "".join(f"  {line.swapcase()} \r\n" for line in ANSWER.splitlines()),
        "A: 5, α=−∞ → 5, β=+∞\nB 5 beta: inf->5\nC =<= 2\nD=5.0\nE=6 # cut\nF=4/2\nG x\npruned E2",
        "A=5\nB=5\nC=2 alpha=5 beta=inf\nD=5\nE=6\nF=2\ncuts: E2, G1, G2",
        "A=5\nB=5\nC=2 (alpha=5, beta=infinity)\nD=5\nE=6\nF=2\ncut: E2 and G.",
    ],
)
def test_a_right_answer_however_it_is_typed(check, answer):
    assert check(answer, status=0) == "Exercise 1: correct.\n1 of 1 correct.\n"


@pytest.mark.parametrize(
    ("right", "wrong", "verdict"),
    [
        ("D = 5", "D = 3", "step 6: you wrote D = 3. D is worth 5"),
        ("D = 5", "", "step 6: you gave D no value."),
        ("D = 5", "D <= 5", "step 6: you wrote D ≤ 5."),
        ("E2 G", "G", "step 10: you did not cut E2. Cut at E: v = 6 ≥ β = 5."),
        ("E2 G", "E2 F2 G", "you cut F2, which is examined. Leaf F1 passes 1 up to F"),
        ("alpha = 5 ", "alpha = 3 ", "step 15: you wrote α = 3 at C, where α = 5. Enter C"),
        ("beta = 2", "beta = 1", "you wrote β = 1 at C, where β = ∞ → 2."),
        ("beta = 2", "beta = 5, 2", "step 15: you wrote β = 5 → 2 at C, where β = ∞ → 2. Enter C"),
        ("C <= 2", "C = <2", "you wrote C < 2. A bound includes its number"),
        ("G =       alpha =", "G = alpha = 5", "you filled in G, which is never examined."),
        ("G =  ", "G = 0", "you filled in G, which is never examined."),
    ],
)
def test_the_first_wrong_step_is_named(check, right, wrong, verdict):
    later_mistake = ANSWER.replace("A = 5", "A = 6")
    assert verdict in check(later_mistake.replace(right, wrong), status=1)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("Z = 3", "line 1, column 1: expected the name of a node"),
        ("A = five", "column 5: expected a number"),
        ("A = 2,5", "expected a number such as 3 or 2.5"),
        ("A = 5 alpha = x", "expected a number, inf or -inf"),
        ("A = 5\nA = 6", "line 2, column 1: expected one answer"),
        ("exercise 2", "from 1 to 1"),
        ("version 2", "expected version 1"),
    ],
)
def test_a_malformed_answer_gets_a_caret(check, answer, message):
    error = check(answer, status=2)
    assert message in error and error.endswith("^\n")


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("{", "", "not JSON"),
        ("minimaze-", "", "not a minimaze exercises file"),
        ('"version": 1', '"version": 3', "Upgrade"),
        ('"ltr"', "[]", 'exercise 1: "order" must be one of: ltr, rtl'),
        ("[0, -1]", str([0] * 2_000), "exercise 1: its tree is over the limit of 2,000 nodes"),
        ('[\n  {"', "[" + "{}, " * 400 + '{"', "from 1 to 400 exercises, not 401"),
        (TREE, r"A\n b = 1\n B = 2", "could not name the node 'B'"),
        (TREE, r"my root\n 1\n 2", "could not name the node 'my root'"),
        (TREE, "7", "one leaf"),
        ("[0, -1]", "[]", "exercise 1, line 1"),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_file_of_exercises(check, right, wrong, message):
    assert message in check(ANSWER, status=2, stored=STORED.replace(right, wrong))


PIECES = [*"AE=<>≤,/-#: \n", "alpha", "β", "cut", "exercise", "1", "0", "inf", "->", "E2"]


@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=12).map("".join))
def test_any_text_is_an_answer_or_a_clear_error(text):
    try:
        [answer] = read_answers(Source(text, "mine"), [Exercise(Problem(parse_tree(TREE)))])
    except MinimazeError as error:
        assert str(error).endswith("^")
    else:
        assert all(name in text.lower() for name in (*answer.entries, *answer.cuts))


def test_setting_again_loses_nothing_and_the_seed_is_recorded(exercise, tmp_path):
    def files(folder):
        return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}

    exercise("--min-cuts 1 -o week.svg")
    stored = json.loads((tmp_path / "week-exercises.json").read_text(encoding="utf-8"))
    assert stored["flags"] == f"--seed {stored['seed']} --min-cuts 1" and stored["version"] == 2
    exercise(f"{stored['flags']} -o week.tex")
    first = files(tmp_path)
    assert len(first) == 6 and not (tmp_path / "week-earlier").exists()
    assert b"(seed " in first["week-key.svg"] and b"seed" not in first["week.svg"]

    exercise("--seed 1 --shape 2x2 -o week.svg")
    assert files(tmp_path / "week-earlier") == first and len(files(tmp_path)) == 4
    flags = "--check week-earlier/week-answers.txt --against week-exercises.json"
    assert "this form is for other exercises" in exercise(flags, status=2)
