"""Marking a student's answers to a set of exercises. Only the first mistake is named."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from operator import contains, mul
from typing import Any, NamedTuple

from minimaze.common.words import listed
from minimaze.search import Bound
from minimaze.trees.answers import NodeAnswer, TreeAnswer, read_answers
from minimaze.trees.exercises import ClaimOnUnknown, Exercise
from minimaze.trees.inequalities import format_fraction, samples
from minimaze.trees.pictures.figure import Figure, number
from minimaze.trees.pictures.marking import (
    EDGES,
    TreeQuestion,
    accepted_for_edge,
    accepted_numbers,
    histories,
    payoffs,
    questions,
    true_bounds,
)
from minimaze.trees.pictures.steps import SearchSteps
from minimaze.trees.sheets import picture_of
from minimaze.trees.source import Source
from minimaze.trees.tree import Tree

TWO_DECIMALS = 0.005000001  # the most that rounding to two decimals changes a number


class Verdicts(NamedTuple):
    """`lines` has one for each exercise, and then the count of those that are right."""

    right: int
    out_of: int
    lines: list[str]


def mark_form(source: Source, exercises: Sequence[Exercise]) -> Verdicts:
    right, lines = 0, []
    for place, answer in enumerate(read_answers(source, exercises)):
        mistake = "not answered." if answer == TreeAnswer() else _mistake(exercises[place], answer)
        right += not mistake
        lines.append(f"Exercise {place + 1}: {mistake or 'correct.'}")
    return Verdicts(right, len(exercises), [*lines, f"{right} of {len(exercises)} correct."])


def _mistake(exercise: Exercise, answer: TreeAnswer) -> str | None:
    if exercise.reorder:
        return _order_mistake(exercise, answer.order)
    if exercise.unknown:
        mistakes = (_range_mistake(exercise, claim, answer) for claim in exercise.claims)
        return next(filter(None, mistakes), None)
    mistake = first_mistake(SearchSteps(picture_of(exercise.worked)), answer)
    return mistake and f"first mistake at {mistake}"


def _order_mistake(exercise: Exercise, order: list[str]) -> str | None:
    """Search the tree in the student's order, since many orders can be right."""
    places = {name: place for place, name in enumerate(order)}

    def first_mention(node: Tree) -> int:
        return min(places.get(each.name.lower(), len(order)) for each in node.walk())

    def arranged(node: Tree) -> Tree:
        return node.copy([arranged(child) for child in sorted(node.children, key=first_mention)])

    theirs = replace(exercise.problem, tree=arranged(exercise.problem.tree))
    named = [leaf for leaf in theirs.leaves if leaf.name.lower() in places]
    for before, after in pairwise(named):
        if places[before.name.lower()] > places[after.name.lower()]:
            return f"no order has {after} there: the leaves below a node must stay together."
    pruned = theirs.work()[1]
    leaves = len(theirs.leaves)
    examined, right = leaves - len(pruned), leaves - len(exercise.worked.work()[1])
    if examined == right:
        return None
    cut = [theirs.leaves[index].name for index in pruned]
    return (
        f"your order cuts {listed(cut, 'and') if cut else 'nothing'}, so it examines {examined} "
        f"of the {leaves} leaves. The {exercise.reorder} order examines {right}."
    )


def _range_mistake(exercise: Exercise, claim: ClaimOnUnknown, answer: TreeAnswer) -> str | None:
    """Test the student's range with numbers at, between and beyond its ends and the true ends."""
    condition, letter = answer.conditions.get(claim.words), exercise.unknown
    if condition is None:
        return f"you did not say when {claim.words}."
    values = samples(exercise.borders | condition.numbers())
    for value in sorted(values, key=lambda value: value.denominator):  # the simplest first
        if (is_true := exercise.is_true(claim, value)) != condition.holds(value):
            fault = f"{'leaves out' if is_true else 'includes'} {letter} = {format_fraction(value)}"
            return f"your range for '{claim.words}' {fault}. {_why(exercise, claim, value)}"
    return None


def _why(exercise: Exercise, claim: ClaimOnUnknown, value: Fraction) -> str:
    """Return the step of the search that decides the claim, for this value of the unknown."""
    story = SearchSteps(picture_of(exercise.with_unknown(value)))
    if claim.kind != "cut":
        return story.steps[-1].text
    figure = next(each for each in story.picture.root.walk() if each.state is claim.node)
    leaves = [each for each in figure.walk() if not each.children]
    if any(leaf.node for leaf in leaves):
        return f"Then {figure.name} is examined."
    return story.text(story.crossed[leaves[0]])


def _written(figure: Figure, answer: TreeAnswer) -> tuple[Any, ...]:
    """Return the student's value for an inner node, or a leaf's given value."""
    value = answer.entries[figure.label.lower()].value if figure.children else figure.given
    return tuple(map(float, payoffs(value)))


def _matches_key(figure: Figure, answer: TreeAnswer) -> bool:
    assert figure.node
    return all(map(contains, accepted_numbers(figure.node), _written(figure, answer)))


def _is_right(figure: Figure, answer: TreeAnswer) -> bool:
    """Check a node's value. Under maxn, any best move is right, and its parent must use it."""
    node, written = figure.node, _written(figure, answer)
    assert node
    if not isinstance(node.value, tuple):
        return _matches_key(figure, answer)
    if all(_matches_key(each, answer) for each in (figure, *figure.searched)):
        return True
    below = [_written(child, answer) for child in figure.searched]
    if node.mover is not None:
        return written in below and written[node.mover] == max(v[node.mover] for v in below)
    means = [sum(map(mul, node.chances, column)) for column in zip(*below, strict=True)]
    return all(abs(a - b) <= TWO_DECIMALS for a, b in zip(written, means, strict=True))


def first_mistake(story: SearchSteps, answer: TreeAnswer) -> str | None:
    """Describe the first wrong step, or return None if the answer is right."""
    for question in questions(story):
        if fault := _fault(story, question, answer):
            return f"step {question.step}: {fault} {question.why}"
    return None


def _fault(story: SearchSteps, question: TreeQuestion, answer: TreeAnswer) -> str | None:
    figure, name = question.figure, question.figure.name
    entry = answer.entries.get(figure.label.lower(), NodeAnswer())
    if not figure.node:
        if not _is_crossed(figure, answer):
            return f"you did not cut {name}."
        for each in figure.walk():
            if each.children and each.label.lower() in answer.entries:
                return f"you filled in {each.name}, which is never examined."
        return None
    if question.kind == "examined":
        return f"you cut {name}, which is examined." if _is_crossed(figure, answer) else None
    if question.kind == "enter":
        if figure.label.lower() in answer.cuts:
            return f"you cut {name}, which is examined."
        return _window_fault(story, figure, entry, entering=True)
    if entry.value is None:
        return f"you gave {name} no value."
    written = f"you wrote {name} {entry.sign} {number(entry.value)}"
    if entry.sign in ("<", ">"):
        return f"{written}. A bound includes its number, so it is written with ≤ or ≥."
    if not _is_right(figure, answer) or Bound(entry.sign) not in true_bounds(figure.node):
        return f"{written}."
    return _window_fault(story, figure, entry, entering=False)


def _is_crossed(figure: Figure, answer: TreeAnswer) -> bool:
    """Say whether the student crossed out the node, or all of its children."""
    if figure.label.lower() in answer.cuts:
        return True
    return bool(figure.children) and all(_is_crossed(each, answer) for each in figure.children)


def _window_fault(
    story: SearchSteps, figure: Figure, entry: NodeAnswer, entering: bool
) -> str | None:
    """Describe a wrong α or β. With `entering`, check only the value from the parent."""
    trace = story.picture.trace

    def ends_with(right: list[float], written: list[float]) -> bool:
        pairs = zip(reversed(written), reversed(right), strict=False)
        return len(written) <= len(right) and all(
            given in accepted_for_edge(trace, value) for given, value in pairs
        )

    for edge, written in entry.windows.items():
        rights = histories(figure, edge)
        starts_wrong = len(written) > 1 and written[0] not in accepted_for_edge(trace, rights[0][0])
        if entering and len(rights[0]) > 1 and not starts_wrong:
            continue
        if not any(ends_with(right, written) for right in rights):
            letter = EDGES[edge]
            wrong, right = (" → ".join(map(number, each)) for each in (written, rights[0]))
            return f"you wrote {letter} = {wrong} at {figure.name}, where {letter} = {right}."
    return None
