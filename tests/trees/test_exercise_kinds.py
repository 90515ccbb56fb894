"""Exercises for the rest of the chapter: set, stored, answered and marked."""

import json
import random
import re
from fractions import Fraction
from itertools import permutations, product
from pathlib import Path

import pytest

from minimaze.cli import main
from minimaze.errors import MinimazeError
from minimaze.games import parse_tree
from minimaze.search import CHANCE
from minimaze.trees.answers import blank_form, is_blank
from minimaze.trees.exercise_files import load_set
from minimaze.trees.exercises import Exercise, set_code
from minimaze.trees.inequalities import read_condition
from minimaze.trees.pictures.figure import number
from minimaze.trees.recipes import Recipe, generate
from minimaze.trees.sheets import blank_pictures, key_pictures
from minimaze.trees.source import Source
from minimaze.trees.tree import Problem
from minimaze.trees.verdicts import mark_form

SAMPLES = Path(__file__).parent / "samples"
KINDS = [
    "--algorithm maxn --shape 2x2x2",
    "--algorithm maxn --players 2 --values -3 3",
    "--algorithm expectimax --shape 2x3x2x3",
    "--chance 1 3 --shape 2x2x2x2 --root min",
    "--chance 2 --prune-chance --shape 2x2x2",
    "--chance 2 --bounds 0 10 --shape 3x3x2 --order both --tie-free",
    "--depth 2 --shape 3x2x2 --min-cuts 1",
    "--depth 3 --chance 2 --shape 2x2x2x2 --bounds -5 5",
    "--order best --shape 3x2x2",
    "--order worst --ties keep",
    "--unknown --shape 2x2x2 --order both",
]


def verdict(exercise, answer):
    return mark_form(Source(answer, "mine"), [exercise]).lines[0].removeprefix("Exercise 1: ")


def copied_from_the_key(exercise):
    """The lines that a student would copy from the key's pictures."""
    key = key_pictures([exercise])[-1]
    if exercise.unknown:
        return [note.partition(") ")[2] for note in key.notes[1:]]
    if exercise.reorder:
        return ["order:" + key.notes[1].partition(":")[2]]
    lines = []
    for figure in key.root.walk():
        if figure.searched:
            lines.append(f"{figure.name} = {figure.value}")
            for edge in ("alpha", "beta") if key.shows_window(figure) else ():
                lines[-1] += f" {edge} = " + " ".join(number(v) for _, v in figure.history(edge))
            lines += [f"cut: {child.name}" for child in figure.pruned]
    return lines


@pytest.mark.parametrize("flags", KINDS)
def test_each_kind_is_set_stored_and_marked_by_its_key(flags, tmp_path):
    sheet = tmp_path / "set.html"
    assert main(["exercise", "--seed", "3", *flags.split(), "-o", str(sheet)]) == 0
    assert "application/json" not in sheet.read_text(encoding="utf-8")
    chosen = load_set(tmp_path / "set-exercises.json")
    form = (tmp_path / "set-answers.txt").read_text(encoding="utf-8")
    assert is_blank(form) and form == blank_form(chosen.exercises)
    for exercise in chosen.exercises:
        lines = copied_from_the_key(exercise)
        assert verdict(exercise, "\n".join(lines)) == "correct."
        for left_out in (0, len(lines) - 1):
            assert (
                verdict(exercise, "\n".join(lines[:left_out] + lines[left_out + 1 :])) != "correct."
            )
    # The recorded flags set the same trees.
    answers = str(tmp_path / "set-answers.txt")
    assert main(["exercise", *chosen.flags.split(), "--check", answers]) == 1


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        (KINDS[0], "7464d2cf"),
        (KINDS[5], "f68ee17a"),
        (KINDS[6], "caf047d7"),
        (KINDS[8], "71d7e16b"),
        (KINDS[10], "b130cee0"),
    ],
)
def test_a_seed_and_a_set_keep_their_code_in_every_release(flags, code, tmp_path):
    assert main(["exercise", "--seed", "1", *flags.split(), "-o", str(tmp_path / "a.txt")]) == 0
    assert set_code(load_set(tmp_path / "a-exercises.json").exercises) == code


def test_each_kind_is_worth_setting():
    def traces(**recipe):
        exercises = generate(Recipe(**recipe), random.Random(1), 10, set())
        return [each.worked.work(trace=True)[0].trace for each in exercises]

    for trace in traces(chance_levels=(2,), bounds=(0, 20)):
        assert any(node.pruned and node.player is CHANCE for node in trace.walk())
    for trace in traces(algorithm="maxn", players=3, high=2):
        for node in trace.walk():
            own = [child.value[node.mover] for child in node.children]
            assert not own or own.count(max(own)) == 1


@pytest.mark.parametrize("version", ["v1", "v2"])  # as releases 1.0 and 1.1 wrote them
def test_the_exercises_and_forms_of_earlier_releases_still_open(version):
    exercises = load_set(SAMPLES / f"exercises-{version}.json").exercises
    form = (SAMPLES / f"answers-{version}.txt").read_text(encoding="utf-8")
    assert is_blank(form)
    head, *parts = re.split(r"(?m)^(?=exercise)", form)
    filled = [
        part + "\n".join(copied_from_the_key(each)) + "\n"
        for part, each in zip(parts, exercises, strict=True)
    ]
    assert mark_form(Source(head + "".join(filled), "mine"), exercises).right == len(parts)


@pytest.mark.parametrize(("order", "pick"), [("best", max), ("worst", min)])
def test_just_the_orders_that_prune_most_or_least_are_right(order, pick):
    rows = {"B": [3, 12], "C": [2, 4], "D": [14, 3]}
    exercise = Exercise(Problem(parse_tree(str(list(rows.values())))), reorder=order)
    pruned = {}
    for names, turns in product(permutations(rows), product((1, -1), repeat=3)):
        pairs = list(zip(names, turns, strict=True))
        tree = parse_tree(str([rows[name][::turn] for name, turn in pairs]))
        leaves = [f"{name}{place}" for name, turn in pairs for place in (1, 2)[::turn]]
        pruned[" ".join(leaves)] = len(Problem(tree).work()[1])
    for leaves, count in pruned.items():
        assert (verdict(exercise, leaves) == "correct.") == (count == pick(pruned.values()))
    assert "must stay together" in verdict(exercise, "order: B1 C1 B2 C2 D1 D2")


@pytest.mark.parametrize(
    ("cut", "said"),
    [
        ("y <= 4", "correct."),
        ("4 ≥ Y.", "correct."),
        ("-inf < y and y < 4 or y = 8/2", "correct."),
        ("y < 4", "leaves out y = 4. Cut at C: v = 4 ≤ α = 4."),
        ("y <= 3", "leaves out y = 4."),
        ("y < 5", "includes y = 4.5. Then C2 is examined."),
        ("y <= 4 or y > 100", "includes y = 101."),
        ("never", "leaves out y = "),
        ("", "you did not say when C2 is cut."),
    ],
)
def test_a_wrong_range_gets_a_number_that_shows_it(cut, said):
    exercise = Exercise(Problem(parse_tree("[[4, 9], [y, 6]]")))
    others = "the value is y when: 4 <= y <= 6\nB is best if y<=4\nc is BEST when y > 4\n"
    assert said in verdict(exercise, f"{others}C2 is cut when: {cut}")


def test_the_key_to_an_unknown_agrees_with_putting_numbers_in():
    for exercise in generate(
        Recipe((2, 2, 2), high=6, has_unknown=True), random.Random(2), 8, set()
    ):
        text = blank_form([exercise]).split("\n")[4].removeprefix("# ")
        for claim in exercise.claims:
            words = exercise.when_true(claim)
            condition = read_condition(Source(words, "key"), 0, len(words), "y")
            for y in (half / 2 for half in range(-2, 15)):
                problem = Problem(parse_tree(text.replace("y", str(y))))
                result, pruned = problem.work()
                cut = {problem.leaves[index].name for index in pruned}
                truths = {
                    "value": result.value == y,
                    "best": problem.tree.children[result.action].name == claim.node.name,
                    "cut": {leaf.name for leaf in claim.node.leaves()} <= cut,
                }
                assert condition.holds(Fraction(y)) == truths[claim.kind]


@pytest.mark.parametrize(
    "typed", ["4", "y", "y <", "y < 4 5", "3 < 4", "y < 4 or", "x < 4", "y < 2,5", "y < 4 or 5"]
)
def test_an_unreadable_range_gets_a_caret(typed):
    with pytest.raises(MinimazeError, match="expected a range such as"):
        read_condition(Source(typed, "mine"), 0, len(typed), "y")


def test_payoffs_are_marked_whole():
    tree = parse_tree("[[(4, 1), (2, 6)], [(3, 5), (7, 2)]]", payoffs=True)
    exercise = Exercise(Problem(tree, "maxn"))
    assert verdict(exercise, "A = (3,5)\nB: 2 6\nC [3; 5]") == "correct."
    assert "you wrote B = (6, 2)" in verdict(exercise, "A = (3,5)\nB = (6, 2)\nC = (3, 5)")
    with pytest.raises(MinimazeError, match="expected 2 payoffs"):
        verdict(exercise, "A = 3")


def test_either_of_equal_maxn_moves_is_right_and_counts_further_up():
    tree = parse_tree("chance([(1, 2), (4, 2)], (0, 1))", payoffs=True)
    tree.children[0].seat = 1
    exercise = Exercise(Problem(tree, "maxn"))
    for b, a, is_right in (
        ("1 2", "0.5 1.5", True),
        ("4 2", "2 1.5", True),
        ("4 2", "0.5 1.5", False),
    ):
        assert (verdict(exercise, f"A = {a}\nB = {b}") == "correct.") == is_right


@pytest.mark.parametrize(
    ("leaves", "right", "wrong"),
    [
        ("1, 1, 0", ["0.67", "0.667", "2/3", "0.6666667"], ["0.66", "0.7", "0.671", "0.663"]),
        ("4, 6", ["5", "5.00"], ["5.004", "4.996"]),
        ("0.008, 0", ["0.004"], ["0", "0.005"]),
        ("4.25, 0", ["2.125", "2.13", "2.12"], ["2.1", "2.129"]),
    ],
)
def test_an_average_may_be_rounded_and_nothing_else_passes(leaves, right, wrong):
    exercise = Exercise(Problem(parse_tree(f"[[{leaves}]]"), "expectimax"))
    for typed in right + wrong:
        assert (verdict(exercise, f"A={typed}\nB={typed}") == "correct.") == (typed in right)
    for text in (
        verdict(exercise, f"B={wrong[0]}"),
        blank_form([exercise]),
        *blank_pictures([exercise])[0].notes[-1:],
    ):
        assert "to at least two decimals" in text


def test_a_rounded_average_may_be_carried_into_the_next():
    exercise = Exercise(Problem(parse_tree("[[[[1, 1, 0]], [[0]]]]"), "expectimax"))
    below = "C = 0.67\nE = 0.67\nD = 0\nF = 0\n"
    said = [verdict(exercise, f"{below}B = {v}\nA = {v}") for v in (0.33, 0.34, 0.335, 0.35)]
    assert [each == "correct." for each in said] == [True, True, True, False]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tree": "[[x, 1], [y, 2]]"}, "one unknown"),
        ({"tree": "[[9, 8], [1, y]]", "root": "max"}, "no move or cut depends on y"),
        ({"depth": 1}, "no static value"),
        ({"depth": -1}, '"depth" must be 1 or more'),
        ({"bounds": [0, 2]}, "outside the bounds"),
        ({"bounds": [0, "9"]}, '"bounds" must be'),
        ({"order": "best", "algorithm": "minimax"}, "plain alpha-beta"),
        ({"tree": "[[inf, 1]]", "algorithm": "expectimax"}, "cannot be averaged"),
        (None, "from 1 to 400 exercises, not 0"),
    ],
)
def test_a_stored_exercise_that_cannot_be_asked(tmp_path, change, message):
    stored = json.loads((SAMPLES / "exercises-v1.json").read_text(encoding="utf-8"))
    stored["exercises"] = [stored["exercises"][0] | change] if change else []
    (tmp_path / "set.json").write_text(json.dumps(stored))
    with pytest.raises(MinimazeError, match=rf"set\.json.*{message}"):
        load_set(tmp_path / "set.json")
