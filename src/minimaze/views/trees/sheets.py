"""The pictures of a set of exercises: the blank sheet, and the key."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

from minimaze.trees.exercises import Exercise
from minimaze.trees.tree import Problem
from minimaze.views.trees.figure import Picture, number
from minimaze.views.trees.steps import choice


def blank_pictures(exercises: Sequence[Exercise], student: str = "") -> list[Picture]:
    pictures = []
    for place, exercise in enumerate(exercises, start=1):
        problem = exercise.problem
        if exercise.reorder:
            problem = replace(problem, algorithm="minimax")  # α and β are not asked for
        if exercise.unknown:
            problem = replace(problem, unknowns=exercise.cases[0].example)
        name = f"{student}, exercise" if student else "Exercise"
        picture = picture_of(problem, blank=True)
        picture.title, picture.rules = f"{name} {place}: {exercise.rules()}", exercise.rules()
        picture.notes = tuple(_instructions(exercise))
        pictures.append(picture)
    return pictures


def key_pictures(exercises: Sequence[Exercise]) -> list[Picture]:
    """An exercise with an unknown has a picture for each range of it."""
    pictures = []
    for place, exercise in enumerate(exercises, start=1):
        for when, picture in _worked(exercise):
            picture.title = f"Key to exercise {place}{when}: {exercise.rules()}"
            picture.rules = exercise.rules()
            pictures.append(picture)
    return pictures


def picture_of(problem: Problem, blank: bool = False) -> Picture:
    trace = problem.work(trace=True)[0].trace
    assert trace
    return Picture(trace, blank=blank, ties=problem.ties)


def _instructions(exercise: Exercise) -> Iterator[str]:
    problem = exercise.problem
    if exercise.reorder:
        how_many = "few" if exercise.reorder == "best" else "many"
        yield f"Reorder each node's children, to examine as {how_many} leaves as possible."
        yield "List the leaves in their new order."
        return
    if letter := exercise.unknown:
        yield f"{letter} may be any number, whole or not. Of equal moves, the first tried is best."
        yield f"For which values of {letter} is each of these true?"
        for place, claim in enumerate(exercise.claims, start=1):
            yield f"({place}) {claim.words} when: {'_' * 24}"
        return
    if problem.algorithm == "maxn":
        yield "Each player (P1, P2, ...) takes the move with the highest payoff of their own."
    if exercise.depth:
        yield f"Stop at depth {exercise.depth}, and use the static values (h) there."
    yield "Write each node's value in its circle."
    if problem.algorithm != "alphabeta":
        return
    yield "Show α and β as they change, and cross out what is never examined."
    if problem.bounds:
        yield "Below a chance node, α and β are the values that would bring its average to its own."
    elif problem.has_chance:
        yield "Each child of a chance node starts with α = -∞ and β = ∞."
    if problem.bounds and problem.bounds != (-inf, inf):
        low, high = map(number, problem.bounds)
        yield f"Start with α = {low} and β = {high}, and keep them within that range."
        yield "A chance node that cuts passes up the most, or the least, that it could be worth."


def _worked(exercise: Exercise) -> Iterator[tuple[str, Picture]]:
    if not exercise.unknown:
        picture = picture_of(exercise.worked)
        picture.notes = (_outcome(picture, exercise.worked),)
        if exercise.reorder:
            leaves = " ".join(leaf.name for leaf in exercise.worked.leaves)
            picture.notes += (f"One {exercise.reorder} order: {leaves}.",)
        yield "", picture
        return
    for case in exercise.cases:
        problem = replace(exercise.problem, unknowns=case.example)
        picture = picture_of(problem)
        cut = ", ".join(problem.leaves[index].name for index in case.pruned) or "none"
        value = number(case.value) if isinstance(case.value, float) else str(case.value)
        picture.notes = (f"Value: {value}.{_best_move(picture)} Never examined: {cut}.",)
        if case is exercise.cases[-1]:
            picture.notes += tuple(
                f"({place}) {claim.words} when: {exercise.when_true(claim)}."
                for place, claim in enumerate(exercise.claims, start=1)
            )
        yield f", where {case.when}", picture


def _outcome(picture: Picture, problem: Problem) -> str:
    outcome = f"Value: {number(picture.trace.value)}.{_best_move(picture)}"
    if problem.algorithm == "alphabeta":
        outcome += f" Never examined: {len(problem.work()[1])} of {len(problem.leaves)} leaves."
    return outcome


def _best_move(picture: Picture) -> str:
    return f" Best move: {choice(picture.root.kept)}." if picture.root.kept else ""
