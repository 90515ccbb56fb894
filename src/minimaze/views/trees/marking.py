"""Checking an answer in the order of the search, so that the first mistake is the one named."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from minimaze.games.answers import Answer, Entry
from minimaze.search import CHANCE, Bound, Node
from minimaze.views.trees.figure import Figure, number
from minimaze.views.trees.steps import Story


@dataclass(frozen=True)
class Question:
    """One thing that an answer must get right, and the step of the story that explains it."""

    kind: Literal["enter", "examined", "cut", "value"]
    figure: Figure
    step: int
    why: str


def questions(story: Story, figure: Figure | None = None) -> Iterator[Question]:
    figure = figure or story.picture.root
    if not figure.searched:
        return
    before = story.entered[figure]
    yield Question("enter", figure, before, story.text(before))
    for child in figure.searched:
        why = story.text(before)
        if child is figure.searched[0]:
            why = f"Once {figure.name} is entered, its first child is always examined."
        yield Question("examined", child, before, why)
        yield from questions(story, child)
        before = story.passed[child]
    for child in figure.pruned:
        yield Question("cut", child, story.crossed[child], story.text(story.crossed[child]))
    closed = story.closed[figure]
    yield Question("value", figure, closed, story.text(closed))


def true_bounds(node: Node) -> list[Bound]:
    """The signs that may stand before a value. One outside its window may be called a bound."""
    holds = {
        Bound.EXACT: True,
        Bound.AT_MOST: node.bound is Bound.AT_MOST or node.high == node.value <= node.alpha,
        Bound.AT_LEAST: node.bound is Bound.AT_LEAST or node.low == node.value >= node.beta,
    }
    return [bound for bound in holds if holds[bound]]


def tolerance(node: Node) -> float:
    """An average, or any value that the pictures round, may be given to two decimals."""
    averaged = any(each.player is CHANCE for each in node.walk())
    rounded = float(number(node.value).replace("∞", "inf")) != float(node.value)
    return 0.005001 if averaged or rounded else 0


def first_mistake(story: Story, answer: Answer) -> str | None:
    """The first wrong step and why it is wrong, or None if the answer is right."""
    for question in questions(story):
        if fault := _fault(question, answer):
            return f"step {question.step}: {fault} {question.why}"
    return None


def _fault(question: Question, answer: Answer) -> str | None:
    figure, name = question.figure, question.figure.name
    entry = answer.entries.get(figure.label.lower(), Entry())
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
        return _window_fault(figure, figure.node, entry, entering=True)
    if entry.value is None:
        return f"you gave {name} no value."
    value = float(figure.node.value)
    is_close = entry.value == value or abs(entry.value - value) <= tolerance(figure.node)
    if not is_close or entry.bound not in true_bounds(figure.node):
        return f"you wrote {name} {entry.bound.value} {number(entry.value)}."
    return _window_fault(figure, figure.node, entry, entering=False)


def _is_crossed(figure: Figure, answer: Answer) -> bool:
    """Crossing out all of a node's children crosses it out too."""
    if figure.label.lower() in answer.cuts:
        return True
    return bool(figure.children) and all(_is_crossed(each, answer) for each in figure.children)


def _window_fault(figure: Figure, node: Node, entry: Entry, entering: bool) -> str | None:
    """A wrong α or β is a mistake on entering the node if the node never changes it."""
    for edge, written in entry.windows.items():
        history = figure.history(edge)
        if entering and len(history) > 1:
            continue
        rights = [[value for _, value in history]]
        if node.updates[-1].alpha >= node.updates[-1].beta:
            # Some courses return at a cut before they update the window.
            rights.append([value for seen, value in history if seen < len(node.updates)])
        if not any(right[-len(written) :] == written for right in rights):
            letter = "α" if edge == "alpha" else "β"
            wrong, right = (" → ".join(map(number, each)) for each in (written, rights[0]))
            return f"you wrote {letter} = {wrong} at {figure.name}, where {letter} = {right}."
    return None
