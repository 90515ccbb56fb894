"""The verdict on a student's answers to a set of exercises, of whichever kind each is."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from minimaze.common.words import listed
from minimaze.trees.answers import TreeAnswer, read_answers
from minimaze.trees.conditions import samples
from minimaze.trees.exercises import ClaimOnUnknown, Exercise
from minimaze.trees.inequalities import spell
from minimaze.trees.pictures.marking import first_mistake
from minimaze.trees.pictures.steps import Story
from minimaze.trees.sheets import picture_of
from minimaze.trees.source import Source
from minimaze.trees.tree import Tree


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
    mistake = first_mistake(Story(picture_of(exercise.worked)), answer)
    return mistake and f"first mistake at {mistake}"


def _order_mistake(exercise: Exercise, order: list[str]) -> str | None:
    """Many orders are right, so the student's own is searched."""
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
    """Put in a number at, between and beyond every border, the student's and the true ones."""
    condition, letter = answer.conditions.get(claim.words), exercise.unknown
    if condition is None:
        return f"you did not say when {claim.words}."
    values = samples(exercise.borders | condition.numbers())
    for value in sorted(values, key=lambda value: value.denominator):  # the simplest first
        if (is_true := exercise.is_true(claim, value)) != condition.holds(value):
            fault = f"{'leaves out' if is_true else 'takes in'} {letter} = {spell(value)}"
            return f"your range for '{claim.words}' {fault}. {_why(exercise, claim, value)}"
    return None


def _why(exercise: Exercise, claim: ClaimOnUnknown, value: Fraction) -> str:
    """The step that settles the claim, with that value of the unknown."""
    story = Story(picture_of(exercise.with_unknown(value)))
    if claim.kind != "cut":
        return story.steps[-1].text
    figure = next(each for each in story.picture.root.walk() if each.state is claim.node)
    leaves = [each for each in figure.walk() if not each.children]
    if any(leaf.node for leaf in leaves):
        return f"Then {figure.name} is examined."
    return story.text(story.crossed[leaves[0]])
