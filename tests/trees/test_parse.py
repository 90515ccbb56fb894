from fractions import Fraction
from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minimaze.errors import LimitError, MinimazeError
from minimaze.games import parse_tree
from minimaze.search import CHANCE, MAX, MIN
from minimaze.trees.tree import Problem

OUTLINE = """\
Start (max)
  safe: B
    3
    x: D = 12
  gamble: C (chance)
    heads 1/4: E
      4
      -2.5
    tails 3/4: 9
"""


def lists(tree):
    return [lists(child) for child in tree.children] if tree.children else tree.value


def facts(tree):
    return [(n.name, n.move, n.player, n.value, n.chance, len(n.children)) for n in tree.walk()]


@pytest.mark.parametrize(
    "text",
    [
        "[[3,-12,0.5],[2,[4]]]",
        "((3 −12 .5) (2 (4)))",
        "{{+3; –12; 5e-1} {2, {4,},}}",
        "[3, -12, 0.5], [2, [4]]",
        "[3 -12 0.5]\n[2[4]]",
        "\ufeff\r\n  # week 3\r\n  tree = [[3, -12, 0.5],  # left [\r\n\t[2,\u00a0[4]]]  \r\n\r\n",
        "root\n\ta\n\t\t3\n\t\t−12\n\t\t0.5\n\tb\n\t\t2\n\t\tc\n\t\t\t4",
        "- MAX\n - MIN:\n  - 3\n  - -12  # low\n  - 0.5\n - MIN\n  - 2\n  - MAX\n   - 4",
    ],
)
def test_a_tree_reads_the_same_however_it_is_typed(text):
    assert lists(parse_tree(text)) == [[3, -12, 0.5], [2, [4]]]


@given(
    st.recursive(
        st.integers(-(10**20), 10**20) | st.floats(-1e9, 1e9), lambda t: st.lists(t, min_size=1)
    )
)
def test_any_python_list_reads_back(tree):
    assert lists(parse_tree(repr(tree))) == tree


def test_infinite_leaves():
    assert lists(parse_tree("[+∞, −∞, inf, -Infinity]")) == [inf, -inf, inf, -inf]
    with pytest.raises(MinimazeError, match="cannot be averaged"):
        Problem(parse_tree("[[inf, -inf]]"), "expectimax").work()


def test_nodes_are_lettered_level_by_level():
    names = [node.name for node in parse_tree("[[[1], 2], [3]]").walk()]
    assert names == ["A", "B", "D", "D1", "B2", "C", "C1"]


def test_an_outline_has_names_moves_and_chance():
    assert facts(parse_tree(OUTLINE)) == [
        ("Start", "", MAX, 0, None, 2),
        ("B", "safe", MIN, 0, None, 2),
        ("B1", "", MAX, 3, None, 0),
        ("D", "x", MAX, 12, None, 0),
        ("C", "gamble", CHANCE, 0, None, 2),
        ("E", "heads 1/4", MIN, 0, Fraction(1, 4), 2),
        ("E1", "", MAX, 4, None, 0),
        ("E2", "", MAX, -2.5, None, 0),
        ("C2", "tails 3/4", MIN, 9, Fraction(3, 4), 0),
    ]


def test_an_outline_reads_the_same_however_it_is_saved():
    messy = "\ufeff\r\n" + "".join(f"    {line}  \r\n\r\n" for line in OUTLINE.splitlines())
    assert facts(parse_tree(messy.replace("(chance)", "CHANCE"))) == facts(parse_tree(OUTLINE))


def test_an_outline_may_put_names_before_the_colon():
    tree = parse_tree("R: min\n  S: max\n    T: 3\n  U: 4")
    assert [(n.name, n.move, n.player) for n in tree.walk()] == [
        ("R", "", MIN),
        ("S", "", MAX),
        ("T", "", MIN),
        ("U", "", MAX),
    ]


@pytest.mark.parametrize(
    ("moves", "value"),
    [(("0.33",) * 3, 6), (("50%", "p=.25", "c (1/4)"), 5.25), (("a", "b", "c"), 6)],
)
def test_probabilities(moves, value):
    text = "chance\n {}: 3\n {}: 6\n {}: 9".format(*moves)
    assert Problem(parse_tree(text)).work()[0].value == value


def test_min_stays_min_under_expectimax_if_the_tree_has_its_own_chance_nodes():
    assert Problem(parse_tree(OUTLINE), "expectimax").work()[0].value == 6.125
    assert Problem(parse_tree("[[3, 12], [4, 6]]"), "expectimax").work()[0].value == 7.5


def test_rounding_does_not_decide_a_tie():
    tree = parse_tree("max\n 0.15\n min\n  chance\n   0.1\n   0.2\n  7")
    assert Problem(tree).work()[1] == [3]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[[3,12],[2,^xx]]", "expected a number or a list, not 'xx'"),
        ("[[3,12^),[2]]", "or ']', not ')'"),
        ("[[3,12],[2]^", "expected ']' to close the list that opens at line 1, column 1"),
        ("[[3],[^]]", "expected a number or a list"),
        ("[3,^,4]", "not ','"),
        ("[3]^]", "not ']'"),
        ("[^3-2]", "not '3-2'"),
        ("[^1.2.3]", "not '1.2.3'"),
        ("[^ınf, 3]", "not 'ınf'"),
        ("A\n  B =^ İnf", "expected a number"),
        ("[^nan]", "not 'nan'"),
        ("[^1e999]", "a number of at most"),
        ("[[1,5^ 2,5]]", "decimal point"),
        ("[[1; 2^,5]]", "decimal point"),
        ("^", "expected a tree"),
        ("[[1, 2],\n [3, ^four]]", "line 2, column 6"),
        ("A\n  B^\n  3", "expected '= NUMBER'"),
        ("A\n  B =^ ten", "expected a number"),
        ("A\n  3\n^B", "one root"),
        ("A\n    B\n      1\n  ^2", "indent of a line above"),
        ("A\n  1\n\t\t^2", "only spaces, or only tabs"),
        ("A\n  1\n    ^2", "makes it a leaf"),
        ("^chance\n  0.5: 1\n  0.4: 2", "add up to 1, not 0.9"),
        ("^chance\n  0.5: 1\n  2", "on every branch"),
    ],
)
def test_a_malformed_tree_gets_a_caret_under_the_place(marked, expected):
    with pytest.raises(MinimazeError) as caught:
        parse_tree(marked.replace("^", ""))
    message, _, caret = str(caught.value).split("\n")
    assert expected in message
    assert caret.index("^") - 2 == len(marked.partition("^")[0].rpartition("\n")[2])


def test_the_caret_stays_in_view_on_a_long_line():
    with pytest.raises(MinimazeError) as caught:
        parse_tree("[" + "1, " * 500 + "@" + ", 1" * 500 + "]")
    _, line, caret = str(caught.value).split("\n")
    assert len(line) < 100 and line[caret.index("^")] == "@"


def test_a_long_run_of_digits_is_refused_without_trying_every_split():
    with pytest.raises(MinimazeError, match="column 2: expected a number"):
        parse_tree("[" + "1" * 200_000 + "x]")


def test_the_limits():
    def chain(depth):
        return "".join(" " * level + "max\n" for level in range(depth)) + " " * depth + "1"

    for text in ("[" * 200 + "1" + "]" * 200, chain(200)):
        assert Problem(parse_tree(text)).work()[0].value == 1
    for text in ("[" * 201 + "1" + "]" * 201, "[" * 200 + "1" + "]" * 200 + "2", chain(201)):
        with pytest.raises(LimitError, match="limit of 200 moves"):
            parse_tree(text)
    for text in ("[" + "x," * 1_000_000 + "]", "A\n" + " 1\n" * 1_000_000):
        with pytest.raises(LimitError, match="limit of 1,000,000 nodes"):
            parse_tree(text)


PIECES = [*"[](),;:=#-−.%/ \t\n\n", "\n ", "\n  ", "1", "0", "2.5", "a", "max", "chance", "∞", "->"]


@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=25).map("".join))
def test_any_text_is_a_tree_or_a_clear_error(text):
    try:
        tree = parse_tree(text)
    except MinimazeError as error:
        assert str(error).endswith("^")
    else:
        assert all(node.name for node in tree.walk())


@pytest.mark.parametrize(
    "text", ["3,12,8;2,4,6", "[3 12 8; 2 4 6]", "3,12,8 2,4,6", "1; 2 3", "3 12 8\n2 4 6"]
)
def test_groups_without_brackets_are_never_flattened(text):
    with pytest.raises(MinimazeError, match="brackets around each"):
        parse_tree(text)
