"""Chance cuts, maxn, orders and unknowns, each held to brute force on small random trees."""

import random
from dataclasses import replace
from fractions import Fraction
from itertools import permutations, product
from math import factorial, inf, prod

import pytest

from minimaze.errors import LimitError, MinimazeError
from minimaze.games import parse_tree
from minimaze.search import CHANCE, MAX, MIN, maxn
from minimaze.trees.inequalities import Linear
from minimaze.trees.pictures.figure import Picture
from minimaze.trees.pictures.steps import SearchSteps
from minimaze.trees.reordering import deepen, reordered
from minimaze.trees.reports import TreeOptions, work_tree
from minimaze.trees.tree import Problem, Tree, Unknown, name_nodes
from minimaze.trees.unknowns import cases

ties = pytest.mark.parametrize("ties", ["cut", "keep"])


def grow(rng, depth, players=(MAX, MIN), values=range(6), width=3):
    def node(depth, is_root=False):
        if not depth or (not is_root and rng.random() < 0.2):
            return Tree(value=rng.choice(values))
        tree = Tree(rng.choice(players), [node(depth - 1) for _ in range(rng.randint(1, width))])
        if tree.player is CHANCE:
            weights = [rng.randint(0, 3) for _ in tree.children]
            weights[rng.randrange(len(weights))] += 1
            for child, weight in zip(tree.children, weights, strict=True):
                child.chance = Fraction(weight, sum(weights))
        return tree

    return name_nodes(node(depth, is_root=True))


def true_value(tree):
    values = [true_value(child) for child in tree.children]
    if values and tree.player is CHANCE:
        return sum(tree.probability(place) * value for place, value in enumerate(values))
    return (max if tree.player is MAX else min)(values, default=tree.value)


@ties
@pytest.mark.parametrize("bounds", [(0, 5), (-3, 9), (0, inf), (-inf, inf)])
def test_chance_cuts_change_neither_the_value_nor_the_move(ties, bounds):
    rng, saved = random.Random(f"{ties}{bounds}"), 0
    for _ in range(60):
        tree = grow(rng, 4, (MAX, MIN, CHANCE))
        problem = Problem(tree, order=rng.choice(["ltr", "rtl"]), ties=ties)
        plain, plain_pruned = problem.work()
        result, pruned = replace(problem, bounds=bounds).work(trace=True)
        assert (result.value, result.action) == (true_value(tree), plain.action)
        assert set(pruned) >= set(plain_pruned)
        saved += len(pruned) - len(plain_pruned)
        for node in result.trace.walk():
            assert node.low <= true_value(node.state) <= node.high
            assert node.value in (node.low, node.high)
        assert "nan" not in " ".join(s.text for s in SearchSteps(Picture(result.trace)).steps)
        for place in pruned:  # what was never examined cannot matter
            problem.leaves[place].value = rng.choice([0, 5])
        assert true_value(tree) == result.value
    assert saved or bounds == (-inf, inf)


def test_maxn_on_zero_sum_pairs_is_minimax():
    rng = random.Random(1)
    for _ in range(100):
        tree = grow(rng, 4, (MAX, MIN, CHANCE))
        expected = Problem(tree, "minimax").work()[0]
        result = maxn(tree, evaluate=lambda leaf: (leaf.value, -leaf.value))
        assert (result.value, result.line) == ((expected.value, -expected.value), expected.line)


def test_maxn_refuses_plain_numbers():
    with pytest.raises(MinimazeError, match="a payoff for each player"):
        maxn(parse_tree("[1, 2]"))


def every_order(tree):
    for children in product(*map(every_order, tree.children)):
        for order in permutations(children):
            yield tree.copy(list(order))


@ties
def test_no_order_prunes_more_than_the_best_or_less_than_the_worst(ties):
    rng, tried = random.Random(ties), 0
    while tried < 40:
        players = rng.choice([(MAX, MIN), (MAX, MIN, MAX, MIN, CHANCE)])
        values = range(4) if CHANCE in players else rng.choice([range(9), (-inf, 0, 1, inf)])
        tree = grow(rng, 4, players, values)
        if not 16 <= prod(factorial(len(node.children)) for node in tree.walk()) <= 300:
            continue
        tried += 1
        counts = [len(Problem(each, ties=ties).work()[1]) for each in every_order(tree)]
        for order, expected in (("best", max(counts)), ("worst", min(counts))):
            result, pruned = Problem(reordered(Problem(tree, ties=ties), order), ties=ties).work()
            assert (result.value, len(pruned)) == (true_value(tree), expected)


@ties
@pytest.mark.parametrize("letters", ["x", "xx", "xy", "xyz"])
def test_the_ranges_of_unknowns_agree_with_putting_numbers_in(ties, letters):
    rng = random.Random(ties + letters)
    for _ in range(24 // len(letters) ** 2 + 2):
        tree = grow(rng, 3, rng.choice([(MAX, MIN), (MAX, MIN, CHANCE)]))
        leaves = tree.leaves()
        for leaf, letter in zip(rng.sample(leaves, len(leaves)), letters, strict=False):
            leaf.unknown = Unknown(letter, letter)
        problem = Problem(tree, ties=ties, bounds=rng.choice([None, None, (-1, 6), (-inf, inf)]))
        found = cases(problem)
        guesses = [{each: Fraction(rng.randint(-2, 12), 2) for each in letters} for _ in range(25)]
        for values in guesses + [case.example for case in found]:
            (case,) = (each for each in found if all(i.holds(values) for i in each.region))
            result, pruned = replace(problem, unknowns=values).work()
            assert (case.value.at(values), case.pruned) == (result.value, pruned)
            assert case.action == (None if tree.player is CHANCE else result.action)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[6, 9], [4, x, y]]", {"": "6"}),
        ("[[3, 12], [x, 5], 1]", {"x ≤ 3": "3", "3 < x ≤ 5": "x", "x > 5": "5"}),
        ("[x, y]", {"x ≥ y": "x", "x < y": "y"}),
        ("[x, -x]", {"x < 0": "-x", "x ≥ 0": "x"}),
        ("[x, inf]", {"": "inf"}),
        ("max(5, chance(x, 4, 1))", {"x ≤ 10": "5", "x > 10": "x/3 + 5/3"}),
        ("max(2.5, chance(x, y))", {"x + y ≤ 5": "2.5", "x + y > 5": "0.5x + 0.5y"}),
    ],
)
def test_ranges_are_written_plainly(text, expected):
    assert {c.when: str(c.value) for c in cases(Problem(parse_tree(text)))} == expected


def test_a_sum_is_written_with_its_signs():
    assert (
        str(Linear(Fraction(-1), (("x", Fraction(-2, 3)), ("y", Fraction(1))))) == "-2x/3 + y - 1"
    )


def test_an_unknown_is_never_taken_for_a_number():
    with pytest.raises(MinimazeError, match="A2 is the unknown x"):
        Problem(parse_tree("[1, x]")).work()


@pytest.mark.parametrize("order", ["ltr", "rtl"])
def test_each_pass_of_a_deepening_starts_with_the_best_move_of_the_last(order):
    rng = random.Random(order)
    for _ in range(40):
        tree = grow(rng, 4)
        for node in tree.walk():
            node.value, node.is_static = rng.randrange(6), bool(node.children)
        best = None
        for problem in deepen(Problem(tree, order=order)):
            result = problem.work(trace=True)[0]
            assert best in (None, result.trace.children[0].state.origin)
            best = problem.tree.children[result.action].origin
        assert result.value == true_value(tree) == true_value(best)


def test_the_limits():
    with pytest.raises(LimitError, match="at most 4 unknowns"):
        cases(Problem(parse_tree("[1, a, b, c, d, e]")))
    with pytest.raises(LimitError, match="30 children"):
        reordered(Problem(parse_tree(str(list(range(31))))), "best")


def test_the_note_on_the_other_tie_rules_order_follows_that_rule():
    text = "A\n B = 0\n  D = 3\n   1\n  E = 3\n   1\n C = 0\n  F = 3\n   1\n  G = 3\n   1"
    *_, ties, estimate = work_tree(text, TreeOptions(order="best", depth=2)).summary
    assert ties.startswith("The tie rule") and ties.endswith("Its own order may differ.")
    assert estimate.endswith("at static values.")
