"""Trees as people have them: each notation is read, or refused with its place and an example."""

from fractions import Fraction
from math import inf

import pytest

from minimaze.common.words import for_console
from minimaze.errors import LimitError, MinimazeError
from minimaze.games import parse_tree
from minimaze.search import CHANCE, MAX, MIN
from minimaze.trees.notations import read_tree
from minimaze.trees.pictures.figure import Picture
from minimaze.trees.pictures.writers import text_document
from minimaze.trees.source import Source
from minimaze.trees.tree import Problem, to_depth


def lists(tree):
    if tree.children:
        return [lists(child) for child in tree.children]
    return tree.unknown.written if tree.unknown else tree.value


def names(tree):
    return " ".join(node.name for node in tree.walk())


def value(text, **options):
    return Problem(parse_tree(text, **options)).work()[0].value


def notices(text, payoffs=False):
    read_tree(source := Source(text, "it"), None, payoffs)
    return " ".join(source.notices.values())


@pytest.mark.parametrize(
    "text",
    [
        "['R', ['S', ('U', 7), ('V', -4)], ['T', ('W', 3), ('X', 11)]]",
        "[‘R’, [‘S’, (‘U’, 7), (‘V’, −4)],\n  [“T”, (“W”, 3), (“X”, 11)]]",
        't = ("R", None,\n ("S", None, ("U", 7), ("V", -4)),\n ("T", None, ("W", 3), ("X", 11)))',
        "  ('R', [('S', [('U', 7), ('V', -4)]),\n  ('T', [('W', 3), ('X', 11)])])\n",
        "('R', 'max', [('S', 'min', [('U', 7, []), ('V', -4, [])]), ('T', ('W', 3), ('X', 11))])",
        "(R (S (U 7) (V -4)) (T (W 3) (X 11)))",
        "[R [S [U 7] [V -4]] [T [W 3] [X 11]]]",
        """depth = 2
succs = Dict(R=['S', 'T'], S=['U', 'V'], T=['W', 'X'], U=None)
utils = {'R': None, 'U': 7, 'V': -4, 'W': 3, 'X': 11}
value, move = minimax(succs, utils, 'R')""",
        "{'R': {'S': {'U': 7, 'V': -4}, 'T': {'W': 3, 'X': 11}}}",
        '{"R": [{"S": [{"U": 7}, {"V": -4}]}, {"T": [{"W": 3}, {"X": 11}]}]}',
        """{"tree": {"name": "R", "value": null, "isMax": true, "children": [
           {"name": "S", "children": [{"name": "U", "value": 7, "children": []},
                                      {"name": "V", "type": "leaf", "value": -4}]},
           {"label": "T", "left": {"id": "W", "score": 3}, "right": {"id": "X", "score": 11}}]}}""",
        """const tree = {id: "R", children: [ // the root
           {id: "S", children: {U: 7, V: -4}}, {id: "T", children: {W: 3, X: 11}}]};""",
        "Node('R', [Node('S', [Node('U', 7), Node('V', value=-4)]),\n"
        "  MinNode('T', children=[Leaf('W', 3), Leaf('X', 11)])])",
        "U = 7\nV = -4\nS = [U, V]\nT = [('W', 3), ('X', 11)]\nroot = ['R', S, T]",
        """class Figure(Game):
    '''The game of the figure.'''
    succs = dict(R=dict(a1='S', a2='T'),
                 S=dict(b1='U', b2='V'), T=dict(c1='W', c2='X'))
    utils = dict(U=7, V=-4, W=3, X=11)
    initial = 'R'

    def actions(self, state):
        return list(self.succs.get(state, {}).keys())
""",
        "{'S': ['U', 'V'], 'R': ['S', 'T'], 'T': ['W', 'X'], 'U': 7, 'V': -4, 'W': 3, 'X': 11}",
        """{"succs": {"R": ["S", "T"], "S": ["U", "V"], "T": ["W", "X"]},
            "utils": {"U": 7, "V": -4, "W": 3, "X": 11}}""",
        "R\n  S\n    U 7\n    V -4\n  T\n    W, 3\n    X (11)",
        "R\n├── S\n│   ├── U = 7\n│   └── V = -4\n│\n└── T\n    ├── W = 3\n    └── X = 11",
        "R (MAX)\n|-- S [min]\n|   |-- U 7\n|   `-- V -4\n`-- T\n    +-- W 3\n    \\-- X 11",
        "Maximizer R\n S (minimiser)\n  U (7)\n  V (-4)\n T (Min node)\n  W (3)\n  X (11)",
    ],
)
def test_named_trees(text):
    tree = parse_tree(text)
    assert (lists(tree), names(tree)) == ([[7, -4], [3, 11]], "R S U V T W X")
    assert [node.player for node in tree.walk() if node.children] == [MAX, MIN, MIN]
    assert not any(node.is_static for node in tree.walk())


@pytest.mark.parametrize(
    "text",
    [
        "; homework\n'((1/2 inf) ; left\n (3 -inf))",
        "'[[1/2, inf], [3, -inf]]'",
        "```python\n[[1/2, inf], [3, -inf]]\n```\n",
        "[[1 / 2, float('inf')], [3, -float(\"inf\")]]",
        "from math import inf\ntree = [[1/2, math.inf], [3, float('-inf')]]",
        "max(min(1/2, ∞),\n    min(3, -inf))",
        "MAX (MIN ([1/2, inf]), MIN ([3, -inf]))",
        "Max[Min[1/2, Infinity], Min[3, -Infinity]]",
        "max{min{1/2, ∞}, min{3, -∞}}",
        '{"tree": [[0.5, Infinity], [3, -Infinity]], "depth": 2}',
        "tree = [[1/2, inf], [3, -inf]]\npruned = []\nalpha = -inf\nbest = minimax(tree)",
        "Node(0, [Node(0, [Node(1/2, []), Node(inf)]), Node(0, [3, -inf])])",
        "MaxNode(0, [MinNode(0, [Leaf(1/2), Leaf(inf)]), MinNode(0, [3, -inf])])",
        "{'root': ['B', 'C'], 'B': [1/2, inf], 'C': [3, -inf]}",
        "{'root': [['B', 1/2, inf], ['C', 3, -inf]], 'depth': 2}",
        "Node(0, Node(0, Node(1/2, None, None), Node(inf)), Node([3, -inf]))",
        "(max (min 1/2 inf) (min 3 -inf))",
        "[[1/2 inf], [3 -inf]]",
        "[[1/2, inf] [3, -inf]]",
        "A\n Move 1\n  D 1/2\n  E inf\n Move 2\n  F 3\n  G -inf",
        '["max", ["min", "1/2", "inf"], ["min", [3, -Infinity]]]',
        '{"max": [{"min": [0.5, Infinity]}, {"min": [3, -Infinity]}]}',
        "{'A': ['B', 'C'], 'B': [1/2, inf], 'C': [3, -inf]}",
        "A\n B\n  1/2\n  float('inf')\n C\n  D = 6/2\n  E = -math.inf",
    ],
)
def test_other_notations_and_leaves(text):
    assert lists(parse_tree(text)) == [[Fraction(1, 2), inf], [3, -inf]]


@pytest.mark.parametrize(
    "text",
    [
        "; homework\n(define tree '(R (S (U 7) (V -4)) ; left\n (T (W 3) (X 11))))",
        "R(S(U(7), V(-4)), T(W(3), X(11)))",
        "(define tree '((1/2 ∞) (3 -∞)))",
        "[A [B [1/2] [inf]] [C [3] [-inf]]]",
        "(max(min 1/2 inf)(min 3 -inf))",
        "edges = {1: [2, 3], 2: [4, 5], 3: [6, 7]}\nutils = {4: 0.5, 5: inf, 6: 3, 7: -inf}",
        '{"type": "expect", "probs": [0.9, 0.1], "children": [6, 2]}',
        "succs = {'A': [(0.9, 'B'), ('C', 0.1)]}\nutils = {'B': 6, 'C': 2}",
        "succs = {'A': {'B': 0.9, 'C': 0.1}}\nutils = {'B': 6, 'C': 2}",
        "succs = {'A': ['B', 'C']}\nutils = {'B': 6, 'C': 2}\nprobs = {'B': 0.9, 'C': 0.1}",
        "Node('chance', children=[6, 2], prob=[0.9, 0.1])",
        "{1: [2, 3], 2: [4, 5], 3: [6, 7]}",
        "{'A': {'B': 0.9, 'C': 0.1}, 'B': 6, 'C': 2}",
        "Node(7, Node(4, 5))",
        "[Fraction(1, 2), 3]",
        "A\n 0,9 -> 6\n 0,1 -> 2",
        "A\n ¾: 6\n ¼: 2",
        "A\n D (90 percent) = 6\n E (10 percent) = 2",
        "A (chance)\n p0.2 = 1\n p0.8 = 9",
        "A\n D (max, p=0.9)\n  6\n E (min, p=0.1)\n  2",
        "A\n B (chance\n  1\n  2",
    ],
)
def test_a_notation_that_we_do_not_read_is_refused_and_never_misread(text):
    with pytest.raises(MinimazeError, match=r"line \d+, column \d+"):
        parse_tree(text)


def test_a_row_of_leaves_takes_a_shape():
    assert lists(parse_tree("3 5 6 9 1 x", shape=(2, 3))) == [[3, 5, 6], [9, 1, "x"]]
    assert lists(parse_tree("v = [1, 2, 3, 4]", shape=(2, 1, 2))) == [[[1, 2]], [[3, 4]]]
    assert lists(parse_tree("(1,2) (3,4)", payoffs=True, shape=(1, 2))) == [[(1, 2), (3, 4)]]
    for text, message in (
        ("3 5 6", "has 4 leaves, but this row has 3"),
        ("[3 5] 6 9 1", "one row"),
    ):
        with pytest.raises(MinimazeError, match=message):
            parse_tree(text, shape=(2, 2))


def test_calls_say_who_moves():
    assert value("min(max(3, 4), min(5, 6), max(max(1, 9), 2))") == 4
    assert value("max(avg(1, 4), 2)") == 2.5
    assert value("(max(7, (2)))") == value("{'root': ['B', 'C'], 'B': 7, 'C': 2}") == 7


@pytest.mark.parametrize(
    "kind", ['"isMaxPlayer": false', '"max": false', '"is_min": true', '"side": "MIN"']
)
def test_an_object_says_who_moves_under_any_key(kind):
    assert value(f'{{{kind}, "children": [[3, 4], [2, 9]]}}') == 4
    assert value(f'{{{kind}, "tree": [[3, 4], [2, 9]]}}') == 4


@pytest.mark.parametrize("kind", [" (chance)", " (expect)", " [Random]", "(AVG)", ""])
@pytest.mark.parametrize(
    "branches",
    [
        ("0.9 Calm = 6", "0.1 Storm = 2"),
        ("D (0.9) = 6", "E [.1] = 2"),
        ("F p=0.9 = 6", "G P = 1/10 = 2"),
        ("0.9: 6", "0.1: 2"),
        ("D = 6 (p=0.9)", "E = 2, prob = 10%"),
        ("D = 6 (0.9)", "E = 2 with probability 10%"),
        ("w.p. 0.9 -> 6", "1 / 10 -> 2"),
        ("D (p: 0.9): 6", "E (p: 0.1) = 2"),
        ("D = 6 w.p. 0.9", "E = 2 @ 0.1"),
        ("90% D 6", "E 0.1 2"),
        ("0.9\n   6", "0.1:\n   2"),
    ],
)
def test_probabilities_are_used_wherever_they_stand(kind, branches):
    tree = parse_tree("Start\n Safe{}\n  {}\n  {}".format(kind, *branches))
    assert tree.children[0].player is CHANCE
    assert Problem(tree).work()[0].value == Fraction("5.6")
    assert not any(set(node.name) & set("%=./") for node in tree.walk())


@pytest.mark.parametrize(
    "text",
    [
        "chance((0.9, 6), (0.1, 2))",
        "chance([(6, 9/10), (min(2, 3), 1/10)])",
        "(chance (0.9 6) (0.1 2))",
        "['chance', ('Calm', 0.9, 6), ('Storm', 0.1, 2)]",
        "{0.9: 6, 0.1: [2, 1]}",
        '{"type": "chance", "children": [{"p": 0.9, "value": 6}, {"prob": "10%", "value": 2}]}',
        '{"children": [{"prob": 0.9, "node": {"value": 6}}, {"prob": 0.1, "node": 2}]}',
        "chance\n 0.9 6\n 0.1 2",
    ],
)
def test_probabilities_in_every_notation(text):
    assert value(text) == Fraction("5.6")


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("A (max)\n ^0.5: 1\n 0.5: 2", "a player moves above it"),
        ("^A\n 0.5 B = 1\n 0.2 C = 2", "add up to 1, not 0.7"),
        ("^A\n B (0.4) = 1\n C = 2", "on every branch"),
        ("^A (chance)\n 3 B = 1\n 1 C = 2", "add up to 1, not 4"),
        ("^A (chance)\n -0.5: 1\n 1.5: 2", "add up to 1"),
        ("^A (chance)\n p: 1\n 1-p: 2", "a probability on every branch"),
        ("A (chance)\n ^0.5: B (0.4) = 1\n 0.5: 2", "not two"),
        ("A (chance)\n B 3 0.4^\n C 5 0.6", "= NUMBER"),
        ("[[^(0.9, 6), (0.1, 2)], [3, 4]]", "are these probabilities?"),
        ("^chance(0.5, 3, 0.5, 7)", "numbers below probabilities?"),
        ("^chance([0.3, 0.7], [3, 7])", "numbers below probabilities?"),
        ("^A (chance)\n B = 0.3\n  5\n C = 0.7\n  9", "numbers below probabilities?"),
        ("chance(^(0.3, 0.4), (0.7, 0.6))", "either number"),
        ('{"children": [{"value": 1, "odds": ^0.5}]}', "'odds' is not known"),
        ("A ^(opponent)\n 1\n 2", "'opponent' is not a kind"),
        ('{"type": ^"mx", "children": [1]}', "'mx' is not a kind"),
        ("max(^sum(1, 2), 3)", "'sum' is not a kind"),
        ("A\n ^B (player 3)\n  1", "no player 3"),
        ("A\n ^B = (4, 1)", "--algorithm maxn"),
        ("[^x, [y, 3]]", "a node's name, or an unknown leaf?"),
        ("['A', ^5, ('B', 3)]", "a leaf, or a static value?"),
        ("A\n B = 3\n Leaf 2^", "= NUMBER"),
        ("initial = 'A'\nt = {'A': ['B'], 'B': [^'A']}", "below itself"),
        ("{'A': ['B', ^'C'], 'B': 1}", "successors or a value"),
        ("['é', ('ü', 1), ^__import__('os')]", "is not a kind"),
        ("['A', 1 ^+ 2]", "not '+'"),
        ("['A', ['B', 1 ^2]]", "expected a comma"),
        ("^A (chance)\n B (weight 1) = 1\n C (weight 4) = 2", "add up to 1, not 5"),
        ("((3,4)^B,(2,9)C)A", "a comma before 'B'"),
        ("t = [1, 2]\n^t = shuffled(t)", "t is set again"),
        ("t = [1, 2]\n^t[0] = best(t)", "code is not run"),
        ("[[3^: 12], [2, 4]]", "not ':'"),
        ("chance((0.9^: 2), (0.1, 4))", "not ':'"),
        ("[[3, 12^ 8], [2, 4]]", "separated in two ways"),
        ("[[3, x^ 8], [2, 4]]", "separated in two ways"),
        ("[[3, 12], [2. ^4]]", "a comma before '4'"),
        ("[[3, 12], [2, 4]] ^9", "a comma before '9'"),
        ("t = [[3, 12], 9 ^[2, 4]]", "a comma before '['"),
        ("t = [[3, 12], [2, 4]] ^(9)", "a comma before '('"),
        ("A\n ^B max)\n  1\n  2", "its partner"),
        ("A\n B - 3^\n C - 4", "= NUMBER"),
        ("A\n├── 3\n^├──\n└── 4", "one branch in each line"),
        ("A\n├── 3 ^├── 5\n└── 4", "one branch in each line"),
        ("A\n  B = 1\n    ^C = 2\n  D = 3", "indented too far"),
        ("A\n  B 1\n    ^C 2\n  D 3", "indented too far"),
        ("A\n  B\n   D = 1\n    ^E = 2\n    F = 3\n  C = 3", "indented too far"),
        ("[^1/0]", "no 0 below"),
        ("    A\n   ^/ \\\n  3   4", "or an indent"),
    ],
)
def test_what_is_not_plain_is_refused_at_its_place(marked, expected):
    with pytest.raises(MinimazeError) as caught:
        parse_tree(marked.replace("^", ""))
    message, _, caret = str(caught.value).split("\n")
    before = marked.partition("^")[0]
    assert expected in message and f"line {before.count(chr(10)) + 1}," in message
    assert caret.index("^") - 2 == len(before.rpartition("\n")[2])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[(4,1),(2,6)],[(3,5),(7,2)]]", "--algorithm maxn"),
        ("[[[0.5, 3], [0.5, 7]]]", "may hold probabilities"),
        ("A\n Chance1\n  1\n  3", "Chance1 is worked as MIN"),
        ("A (chance)\n Roll 1 = 3\n Roll 2 = 5", "equally likely"),
        ("A (max)\n bet 0.5: 3\n fold: 5", "part of a name"),
        ("{'A': ['B', 'C'], 'B': (4, 1), 'C': (2, 6)}", "--algorithm maxn"),
        ("[[1,000, 2,000], [500, 3]]", "separating two leaves"),
        ("[1,5, 2,5]", "separating two leaves"),
        ("A\n Move 1\n  D 3\n  E 4\n C 2", "read as a name"),
        ("1,5, 2,5", "separating two leaves"),
        ("A\n B\n  D = 1\n E = 2\n  F = 3\n  G = 4", "read as a static value"),
        ("[0, [9, [2], [7]], [4, [5], [6]]]", "read as a leaf"),
        ("3 5 6 9 1 2 0 -1", "as in --shape 2x2x2."),
        ("[3, 5, 6, 9, 1]", "one move with 5 choices"),
        ("tree = [1, 2]\nmaximizing = False", "is left out"),
        ('{"value": 3, "colour": "red"}', "'colour' is not known"),
    ],
)
def test_a_doubtful_reading_gets_a_notice(text, expected):
    assert expected in notices(text)


@pytest.mark.parametrize(
    "text",
    ["[[3,12],[2,4]]", "((3 12) (2 4))", "[(3,12),(2,4,6)]", "1.0 (max)\n 1.1 = 3\n 1.2 = 4"],
)
def test_a_plain_tree_gets_none(text):
    assert notices(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        "R = 0\n S = 9\n  U = 2\n  V = 7\n T = 4\n  W = 5\n  X = 6",
        "R 0\n S 9\n  U 2\n  V 7\n T 4\n  W 5\n  X 6",
        "R (0)\n S (9)\n  U (2)\n  V (7)\n T [4]\n  W (5)\n  X (6)",
        "R\n S (min) [h=9]\n  2\n  7\n T (min) = 4\n  5\n  6",
        "Node(0, [Node(9, [Node(2), Node(7)]), Node(4, Node(5), Node(6))])",
        "0\n 9\n  2\n  7\n 4\n  5\n  6",
        "('R', None, ('S', 9, ('U', 2), ('V', 7)), ('T', 4, ('W', 5), ('X', 6)))",
        "('R', 0, ('S', 9, ('U', 2), ('V', 7)), ('T', 4, [('W', 5), ('X', 6)]))",
        '{"children": [{"value": 9, "children": [2, 7]}, {"h": 4, "children": [5, 6]}]}',
    ],
)
def test_static_values(text):
    tree = parse_tree(text)
    assert (lists(tree), lists(to_depth(tree, 1))) == ([[2, 7], [5, 6]], [9, 4])


@pytest.mark.parametrize(
    "text",
    [
        "[[(4,1,0),(2,6,1)],(3,5,-2)]",
        "(((4 1 0) (2 6 1)) (3 5 -2))",
        "A\n B (player 2)\n  (4, 1, 0)\n  D = [2 6 1]\n C (3, 5, -2)",
        "['A', ['B', ('D', (4, 1, 0)), ('E', 2, 6, 1)], ('C', [3, 5, -2])]",
        '{"children": [{"children": [{"value": [4, 1, 0]}, [2, 6, 1]]}, {"payoffs": [3, 5, -2]}]}',
    ],
)
def test_payoffs(text):
    tree = parse_tree(text, payoffs=True)
    assert lists(tree) == [[(4, 1, 0), (2, 6, 1)], (3, 5, -2)]
    assert [node.seat for node in tree.walk() if node.children] == [0, 1]


@pytest.mark.parametrize(
    "text",
    [
        "[[4, x], [-y, 2x+1]]",
        "max(min(4, x), min(-y, 2*x + 1))",
        "A\n B\n  4\n  x\n C\n  D = -y\n  go: 2x + 1",
    ],
)
def test_unknowns(text):
    leaves = parse_tree(text).leaves()[1:]
    assert [leaf.unknown[1:] for leaf in leaves] == [("x", 1, 0), ("y", -1, 0), ("x", 2, 1)]


def facts(tree):
    return [
        (n.name, n.move, n.children and n.player, n.value, n.chance, n.unknown, n.seat)
        for n in tree.walk()
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
@pytest.mark.parametrize("blank", [True, False])
@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("[[3,12,1/3],[2,[4,-0.5],6],14]", {}),
        ("[[4,9],[y,6]]", {"unknowns": {"y": 5}}),
        ("[[(4,1,0),(2,6,1)],[[(3,5,1)],(7,2,1)]]", {"algorithm": "maxn"}),
        ("R = 0\n go on: S = 9\n  X = 2\n  V = 7\n T (min)\n  1\n  left: X = 0.5", {}),
        ("R (min)\n 1\n S (chance)\n  a 1/4: 0.5\n  0.75 Big = 8", {"bounds": (0, 9)}),
    ],
)
def test_our_own_drawings_read_back(text, rules, blank, encoding):
    payoffs = rules.get("algorithm") == "maxn"
    tree = parse_tree(text, payoffs=payoffs)
    picture = Picture(Problem(tree, **rules).work(trace=True)[0].trace, blank=blank)
    drawn = for_console(text_document([picture]), encoding) + ("" if blank else "\nValue: 3\n")
    again = parse_tree(drawn, payoffs=payoffs)
    for each in (*tree.leaves(), *again.leaves()):
        each.seat = None
    assert facts(again) == facts(tree), drawn


def test_a_table_that_doubles_at_each_level_is_refused():
    rows = {f"n{level}": [f"n{level + 1}"] * 2 for level in range(60)} | {"n60": 1}
    with pytest.raises(LimitError, match="limit of 1,000 nodes"):
        parse_tree(repr(rows), max_nodes=1000)


def test_a_name_stands_for_what_it_was_given_and_never_for_itself():
    assert lists(parse_tree("x = 3\ny = x\ntree = [y, z]")) == [3, "z"]
    with pytest.raises(LimitError, match="deeper than the limit"):
        parse_tree("a = [a]\ntree = [a]")
