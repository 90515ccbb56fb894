import json
import random
from math import inf

import pytest

from minimaze.cli import main

BOOK = "[[3,12,8],[2,4,6],[14,5,2]]"


@pytest.fixture
def tree(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(["tree", *arguments]) == status
        output = capsys.readouterr()
        return output.err if status else output.out

    return run


def test_the_published_answers(tree, shared):
    lines = (shared / "conformance" / "trees.jsonl").read_text(encoding="utf-8").splitlines()
    assert lines
    for case in map(json.loads, lines):
        answer = json.loads(tree(json.dumps(case["tree"]), *case["flags"], "--json"))
        assert (answer["value"], answer["pruned"]) == (case["value"], case["pruned"]), case


def cuts_by_the_book(tree, maximizes=True, alpha=-inf, beta=inf, seen=None):
    """Fail-hard alpha-beta, which shares no code with ours. Leaves are (index, value)."""
    if isinstance(tree, tuple):
        seen.add(tree[0])
        return min(max(tree[1], alpha), beta)
    for child in tree:
        value = cuts_by_the_book(child, not maximizes, alpha, beta, seen)
        alpha, beta = (value, beta) if maximizes else (alpha, value)
        if alpha >= beta:
            break
    return alpha if maximizes else beta


@pytest.mark.parametrize("order", ["ltr", "rtl"])
@pytest.mark.parametrize("root", ["max", "min"])
def test_trees_of_any_shape_are_pruned_as_by_the_book(tree, order, root):
    dice = random.Random(order + root)

    def grow(depth, values):
        if not depth or (values and dice.random() < 0.2):
            values.append(dice.randint(-4, 4))
            return values[-1], (len(values) - 1, values[-1])
        typed, tried = zip(
            *(grow(depth - 1, values) for _ in range(dice.randint(1, 4))), strict=True
        )
        return list(typed), list(tried if order == "ltr" else tried[::-1])

    for depth in (1, 2, 3, 4, 5, 6) * 3:
        typed, tried = grow(depth, values := [])
        value = cuts_by_the_book(tried, root == "max", seen=(seen := set()))
        answer = json.loads(tree(str(typed), "--order", order, "--root", root, "--json"))
        assert (answer["value"], answer["pruned"]) == (value, sorted({*range(len(values))} - seen))


def test_json(tree):
    assert json.loads(tree("[[1, 2], [2, 6], [2, 4]]", "--order", "rtl", "--json")) == {
        "version": 1,
        "value": 2,
        "pruned": [0],
        "best_move": 2,
        "line": ["D", "D1"],
        "leaves": 6,
        "algorithm": "alphabeta",
        "order": "rtl",
        "ties": "cut",
        "other_ties": {"ties": "keep", "pruned": []},
    }
    assert json.loads(tree("[-inf]", "--json"))["value"] == "-inf"


def test_the_three_algorithms(tree):
    assert "Leaves never examined (2 of 9): C2, C3" in tree(BOOK, "--algorithm", "Alpha-Beta")
    plain = tree(BOOK, "--algorithm", "minimax")
    assert "Value: 3" in plain and "α" not in plain and "never" not in plain
    assert "Value: 7.667" in tree(BOOK, "--algorithm", "expectimax")
    assert json.loads(tree(BOOK, "--algorithm", "expectimax", "--json"))["value"] == 23 / 3


def test_steps_give_the_comparison_behind_each_cut(tree):
    steps = tree(BOOK, "--steps")
    assert "Cut at C: v = 2 ≤ α = 3. MAX can already get 3 at A. Never examined: C2, C3." in steps
    assert "v = min(14, 5) = 5, so β = 5. No cut: v > α = 3." in steps
    assert "Cut at C: v = 2 < α = 3." in tree(BOOK, "--steps", "--ties", "keep")
    deep = tree("[5, [[[4, 9], 7]]]", "--steps", "--json")
    assert "Cut at D: v = 4 ≤ α = 5. MAX can already get 5 at A." in " ".join(
        json.loads(deep)["steps"]
    )


def test_it_says_when_the_tie_rule_matters(tree):
    assert "(--ties keep) gets the same value, but also examines C2." in tree("[[2,4],[2,6]]")
    kept = tree("[[2,4],[2,6]]", "--ties", "keep", "--steps")
    assert "but also prunes C2." in kept and "v only equals α, and ties are kept" in kept
    assert "tie rule" not in tree(BOOK)


def test_files_in_and_out(tree, tmp_path):
    (tmp_path / "é 1.txt").write_bytes(b"\xef\xbb\xbf" + BOOK.encode() + b"\r\n")
    tree("é 1.txt", "-o", "a.txt", "-o", "a.SVG", "-o", "a.tex", "-o", "a.html")
    starts = {"a.txt": "▲ A", "a.SVG": "<svg", "a.tex": r"\documentclass", "a.html": "<!doctype"}
    for name, start in starts.items():
        assert (tmp_path / name).read_text(encoding="utf-8").startswith(start)
    assert "overwrite an input" in tree("é 1.txt", "-o", "é 1.txt", status=2)
    assert "cannot read missing.txt" in tree("missing.txt", status=2)
    assert ".txt, .svg, .tex or .html" in tree(BOOK, "-o", "b.svg", "-o", "b.png", status=2)
    assert not (tmp_path / "b.svg").exists()


def test_an_output_may_replace_any_file_but_the_input(tree, tmp_path, capsys):
    (tmp_path / "in.txt").write_text(BOOK)
    (tmp_path / "same.txt").hardlink_to(tmp_path / "in.txt")
    assert "overwrite an input" in tree("in.txt", "-o", "same.txt", status=2)
    assert "no folder gone" in tree(BOOK, "-o", "a.svg", "-o", "gone/a.svg", status=2)
    assert main(["tree", BOOK, "-o", "a.svg", "-o", "a.svg"]) == 0
    assert capsys.readouterr().err == "Wrote a.svg\nReplaced a.svg\n"


def test_a_tree_typed_without_quotes(tree):
    assert tree("[[3,", "12],", "[2,", "4]]") == tree("[[3,12],[2,4]]")


@pytest.mark.parametrize(
    ("typed", "value"), [("[[3, -12, 8], [2, 4, -6]]", -6), ("-3,-4", -3), ("[-2, -.5]", -0.5)]
)
def test_a_negative_leaf_is_not_a_flag(tree, typed, value):
    assert json.loads(tree(*typed.split(), "--json"))["value"] == value


def test_a_tree_too_large_to_draw_is_still_searched(tree, tmp_path):
    large = str(list(range(2_000)))
    assert "Value: 1999" in tree(large)
    for text in (large, large.strip("[]"), "A\n" + " 1\n" * 2_000):
        assert "over the limit of 2,000 nodes to draw" in tree(text, "-o", "large.svg", status=2)
    assert not list(tmp_path.iterdir())


def test_a_pipe_and_an_old_windows_console(minimaze):
    done = minimaze("tree", "-", "--steps", input=BOOK, env={"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0 and done.stdout.isascii()
    assert "v = 2 <= alpha = 3" in done.stdout and "\\u" not in done.stdout
