import json
import random
from math import inf

import pytest

from minimaze.cli import main

SAMPLES = {
    "chance-pruning.txt": "R\n S (chance)\n  1/2: 8\n  1/2: 6\n T (chance)\n  1/2: 1\n  1/2: 9",
    "named-lists.txt": "['R', ['S', ('U', 7), ('V', 4)], ['T', ('W', 3), ('X', 11)]]",
    "objects.json": """{"id": "R", "type": "MAX", "children": [
 {"id": "S", "type": "MIN", "children": [{"id": "U", "value": 8}, {"id": "V", "value": 6}]},
 {"id": "T", "type": "MIN", "children": [{"id": "W", "value": 1}, {"id": "X", "value": 13}]}]}""",
    "other-notations.txt": "'((7 4) (3 11))",
    "probabilities-ignored.txt": "Start (max)\n Safe (chance)\n  0.9 Calm = 6\n  0.1 Storm = 2\n"
    " Risky (chance)\n  0.2 Jackpot = 15\n  0.8 Bust = 1",
    "static-values.txt": "R = 0\n S = 9\n  U = 2\n  V = 7\n T = 4\n  W = 5\n  X = 6",
    "tuple-leaves.txt": "[[(4,1),(2,6)],[(3,5),(7,2)]]",
    "unknown-kind.txt": "Root (expect)\n a 0.5: 1\n b 0.5: 3",
    "unknown-leaf.txt": "[[6,9],[4,x,y]]",
}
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


def test_a_row_of_leaves_with_a_shape(tree):
    assert tree("3 5 6 9", "--shape", "2x2") == tree("[[3,5],[6,9]]")
    assert tree("y", "5", "6", "9", "--shape", "2x2") == tree("[[y,5],[6,9]]")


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


@pytest.mark.parametrize(
    ("command", "value", "first", "pruned"),
    [
        ("probabilities-ignored.txt", 5.6, "Safe", []),
        ("unknown-kind.txt", 2, None, []),
        ("tuple-leaves.txt --algorithm maxn", [3, 5], "C", []),
        ("chance-pruning.txt --bounds 0 10", 7, "S", [3]),
        ("chance-pruning.txt --prune-chance", 7, "S", []),
        ("unknown-leaf.txt", 6, "B", [3, 4]),
        ("static-values.txt", 5, "T", []),
        ("static-values.txt --depth 1", 9, "S", []),
        ("named-lists.txt", 4, "S", [3]),
        ("objects.json", 6, "S", [3]),
        ("other-notations.txt", 4, "B", [3]),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_trees_that_courses_set(tree, tmp_path, command, value, first, pruned, encoding):
    name, *flags = command.split()
    (tmp_path / name).write_text(SAMPLES[name], encoding)
    answer = json.loads(tree(name, *flags, "--json"))
    assert (answer["value"], answer["pruned"]) == (value, pruned)
    assert answer["line"][:1] == ([first] if first else [])


def test_tuples_keep_their_old_result_with_a_notice(capsys):
    assert main(["tree", SAMPLES["tuple-leaves.txt"], "--json"]) == 0
    output = capsys.readouterr()
    assert json.loads(output.out)["value"] == 5 and "--algorithm maxn" in output.err


def test_maxn_tells_whose_payoff_decides_and_when_a_tie_does(tree):
    told = tree("[[(1,2,6),(4,2,3)],[(3,1,2),(7,0,1)]]", "--algorithm", "maxn", "--steps")
    assert "player 2 gets 2 = 2, so v stays (1, 2, 6)." in told
    assert "Value: (3, 1, 2)" in told and "(--order rtl), the value is (4, 2, 3)." in told


def test_cuts_at_chance_nodes_and_below_them(tree):
    told = tree(SAMPLES["chance-pruning.txt"], "--bounds", "0", "10", "--steps")
    assert "Cut at T: it is worth at most 5.5 ≤ α = 7. MAX can already get 7 at R." in told
    below = "max(5, chance(4, min(3, 9)))"
    assert "never examined (0 of 4)" in tree(below)
    told = tree(below, "--prune-chance", "--steps")
    assert "v = 3 ≤ α = 6. With C at 6 or less, B cannot be above its α = 5." in told
    assert "No leaf is above 9." in tree("[9, 3]", "--bounds", "-9", "9", "--steps")
    random_min = tree("[[8,6],[1,9]]", "--algorithm", "expectimax", "--bounds", "0", "10", "--json")
    assert json.loads(random_min)["pruned"] == [3]


def test_each_range_of_an_unknown(tree):
    assert "  y ≤ 4: value 4; best move to B; never examined: C2\n" in tree("[[4,9],[y,6]]")
    answer = json.loads(tree("[[4,9],[y,6]]", "--json", "--steps"))
    assert (answer["value"], answer["best_move"], answer["pruned"]) == (None, None, [])
    assert [(c["when"], c["value"], c["best_move"], c["pruned"]) for c in answer["cases"]] == [
        ("y ≤ 4", 4, 0, [3]),
        ("4 < y ≤ 6", "y", 1, []),
        ("y > 6", 6, 1, []),
    ]
    assert answer["cases"][1]["steps"][-1].startswith("The value of the tree is 5.")
    assert "Value: 6, whatever x and y are" in tree("[[6,9],[4,x,y]]")


def test_reordered_trees_are_counted_as_typed(tree):
    best = json.loads(tree("[[14,5,2],[6,4,2],[12,3,8]]", "--order", "best", "--json"))
    assert (best["best_move"], best["pruned"]) == (2, [0, 1, 3, 4])
    assert best["reordered"] == [[3, 8, 12], [2, 5, 14], [2, 4, 6]]
    assert json.loads(tree(BOOK, "--order", "worst", "--json"))["pruned"] == []


def test_deepening_reorders_by_the_pass_before(tree):
    typed = "R\n S = 1\n  2\n  7\n T = 4\n  5\n  6"
    assert json.loads(tree(typed, "--json"))["pruned"] == []
    answer = json.loads(tree(typed, "--deepen", "--json"))
    assert [(p["value"], p["tried"], p["pruned"]) for p in answer["passes"]] == [
        (4, [0, 1], []),
        (5, [1, 0], [1]),
    ]
    assert (answer["value"], answer["best_move"], answer["pruned"]) == (5, 1, [1])


def test_monte_carlo_search_repeats_and_finds_the_minimax_move(tree):
    flags = BOOK, "--algorithm", "mcts", "--rounds", "4", "--exploration", "1", "--steps"
    told = tree(*flags)
    assert told == tree(*flags) != tree(*flags, "--seed", "1")
    assert "Round 1. Add B. The playout goes to B2, and gets 12. Back up: B 12/1, A 12/1." in told
    assert "are B 13.05, C 5.05, D 15.05: take the highest, D." in told  # 12 + √(ln 3)
    answer = json.loads(tree(BOOK, "--algorithm", "mcts", "--rounds", "5000", "--json"))
    assert answer["best_move"] == 0 and sum(each["visits"] for each in answer["moves"]) == 5000


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("tuple-leaves.txt --algorithm maxn", "(3, 5)"),
        ("chance-pruning.txt --bounds 0 10", "5.5"),
        ("static-values.txt --deepen", "h=9"),
        ("named-lists.txt --order worst", "worst"),
        ("unknown-leaf.txt --order rtl", "y = "),
        ("chance-pruning.txt --algorithm mcts --rounds 9", "/9"),
        ("chance-pruning.txt --algorithm mcts --rounds 1001", "/1001"),
    ],
)
def test_every_way_of_working_has_every_picture(tree, tmp_path, command, shown):
    name, *flags = command.split()
    files = [f"out.{ending}" for ending in ("txt", "svg", "tex", "html")]
    tree(SAMPLES[name], *flags, *(f"-o{each}" for each in files))
    for each in files:
        assert shown in (tmp_path / each).read_text("utf-8").replace("\\ ", " "), each
    assert "(    )" in tree(SAMPLES[name], *flags, "--blank")


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("[[1,2],3] --depth 1", "stops at B, which has no static value"),
        ("[[1,2],3] --deepen", "no static value"),
        ("[1,12] --bounds 0 10", "A2 is worth 12, which is outside the bounds"),
        ("[1,2] --bounds 5 5", "a higher one"),
        ("[1,2] --algorithm minimax --prune-chance", "makes no cuts"),
        ("[1,2] --algorithm minimax --order best", "plain alpha-beta"),
        ("[1,x] --order best", "x is an unknown"),
        ("[1,[2,3]] --algorithm maxn", "a payoff for each player"),
        ("[(1,2),(1,2,3)] --algorithm maxn", "expected 2 payoffs"),
        ("[1,2] --seed 3", "belong to --algorithm mcts"),
        ("[1,2] --algorithm mcts --rounds 1001 --steps", "at most 1,000 rounds"),
        ("[ınf]", "line 1, column 2"),
    ],
)
def test_what_cannot_be_worked_is_refused(tree, command, complaint):
    assert complaint in tree(*command.split(), status=2)
