"""NAME-exercises.json: the file that answers are checked against."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import Any

from minimaze.common.files import read_text
from minimaze.common.stored import Format, FormatError, read_choice, read_field, reading
from minimaze.errors import MinimazeError
from minimaze.search import MAX, MIN
from minimaze.search.algorithms import ALGORITHMS, ORDERS, TIES
from minimaze.trees.exercises import Exercise, as_typed
from minimaze.trees.notations import parse_tree
from minimaze.trees.source import LARGEST_NUMBER, TooManyNodesError
from minimaze.trees.tree import Problem, Tree
from minimaze.trees.unknowns import letters_of

FORMAT = Format("exercises", 2, "Give the NAME-exercises.json that `minimaze exercise -o` wrote.")
MAX_TREES, MAX_IN_CLASS = 200, 20_000  # trees per student; exercises in a whole class
MAX_NODES = 2_000  # in a stored tree, which may be an instructor's own
MAX_BYTES = 50_000_000
NAME = re.compile(r"[^\s,;:=<>≤≥#]+")  # a node's name that a student can type


@dataclass
class StudentExercises:
    """One student's own exercises. `id` and `ids` are as in a roster."""

    id: str
    ids: tuple[str, ...]
    name: str
    exercises: list[Exercise]

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name not in ("", self.id) else self.id


@dataclass
class ExerciseSet:
    """The same `exercises` for everyone, or different ones for each of the `students`."""

    exercises: list[Exercise] = field(default_factory=list)
    students: list[StudentExercises] = field(default_factory=list)
    seed: int | None = None
    flags: str = ""  # the flags of `minimaze exercise` that make these trees again


def dump_set(chosen: ExerciseSet) -> str:
    stored = FORMAT.header | {"seed": chosen.seed, "flags": chosen.flags}
    if chosen.students:
        stored["students"] = [
            {"id": s.id, "ids": s.ids, "name": s.name, "exercises": list(map(_dump, s.exercises))}
            for s in chosen.students
        ]
    else:
        stored["exercises"] = list(map(_dump, chosen.exercises))
    return json.dumps(stored, indent=2) + "\n"


def _dump(exercise: Exercise) -> dict[str, Any]:
    problem = exercise.problem
    first_mover = next((n.player for n in problem.tree.walk() if n.player in (MAX, MIN)), MAX)
    stored: dict[str, Any] = {
        "tree": as_typed(problem.tree),
        "root": first_mover.value,
        "algorithm": problem.algorithm,
        "order": exercise.reorder or problem.order,
        "ties": problem.ties,
    }
    if exercise.depth:
        stored["depth"] = exercise.depth
    if problem.bounds:
        stored["bounds"] = [None if abs(bound) == inf else bound for bound in problem.bounds]
    return stored


def load_set(path: Path) -> ExerciseSet:
    """Read an exercises file. Version 2 only added keys, so version 1 is read in the same way."""
    try:
        stored = json.loads(read_text(path, MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise FormatError(f"{path} is not JSON: {error}. {FORMAT.fix}") from None
    with reading(path):
        FORMAT.check(stored)
        seed = read_field(stored, "seed", int) if stored.get("seed") is not None else None
        flags = read_field(stored, "flags", str) if "flags" in stored else ""
        if "students" not in stored:
            listed = _read_list(stored, "exercises", MAX_TREES * len(ORDERS))
        else:
            listed = _read_list(stored, "students", MAX_IN_CLASS)
    if "students" not in stored:
        return ExerciseSet(_load_all(listed, str(path)), [], seed, flags)
    students = [_load_student(each, f"{path}, student {n}") for n, each in enumerate(listed, 1)]
    return ExerciseSet([], students, seed, flags)


def _read_list(stored: Any, key: str, most: int) -> list[Any]:
    listed = read_field(stored, key, list)
    if not 1 <= len(listed) <= most:
        raise FormatError(f"it must hold from 1 to {most:,} {key}, not {len(listed):,}.")
    return listed


def _load_student(stored: Any, place: str) -> StudentExercises:
    with reading(place):
        id, name = read_field(stored, "id", str), read_field(stored, "name", str)
        ids = tuple(map(str, read_field(stored, "ids", list)))
        listed = _read_list(stored, "exercises", MAX_TREES * len(ORDERS))
    return StudentExercises(id, ids, name, _load_all(listed, place))


def _load_all(listed: Sequence[Any], place: str) -> list[Exercise]:
    return [_load(each, f"{place}, exercise {n}") for n, each in enumerate(listed, start=1)]


def _load(stored: Any, place: str) -> Exercise:
    def choice(key: str, words: Sequence[Any]) -> Any:
        return read_choice(stored, key, {word: word for word in words})

    with reading(place):
        root = read_choice(stored, "root", {"max": MAX, "min": MIN})
        algorithm = choice("algorithm", (*ALGORITHMS, "maxn"))
        order, ties = choice("order", (*ORDERS, "best", "worst")), choice("ties", TIES)
        depth = read_field(stored, "depth", int) if stored.get("depth") is not None else None
        if depth is not None and depth < 1:
            raise FormatError('"depth" must be 1 or more.')
        bounds, text = _bounds(stored.get("bounds")), read_field(stored, "tree", str)
        try:
            payoffs = algorithm == "maxn"
            tree = parse_tree(text, root, name=place, max_nodes=MAX_NODES, payoffs=payoffs)
        except TooManyNodesError:
            raise FormatError(f"its tree is over the limit of {MAX_NODES:,} nodes.") from None
        _check_names(tree)
        problem = Problem(tree, algorithm, order if order in ORDERS else "ltr", ties, bounds)
        exercise = Exercise(problem, depth, None if order in ORDERS else order)
        _check_it_can_be_asked(exercise)
        return exercise


def _bounds(stored: Any) -> tuple[float, float] | None:
    if stored is None:
        return None
    if isinstance(stored, list) and len(stored) == 2:
        given = [each for each in stored if each is not None]
        if all(type(each) in (int, float) and abs(each) <= LARGEST_NUMBER for each in given):
            low, high = stored
            if len(given) < 2 or low <= high:
                return -inf if low is None else low, inf if high is None else high
    raise FormatError('"bounds" must be [LOW, HIGH], with null for no bound.')


def _check_names(tree: Tree) -> None:
    if not tree.children:
        raise FormatError("its tree is one leaf, which leaves nothing to answer.")
    seen = set()
    for node in tree.walk():
        if not NAME.fullmatch(node.name) or node.name.lower() in seen:
            raise FormatError(
                f"an answer could not name the node {node.name!r}. "
                "Give each node a name of its own, in one word."
            )
        seen.add(node.name.lower())


def _check_it_can_be_asked(exercise: Exercise) -> None:
    problem = exercise.problem
    if len(letters_of(problem.tree)) > 1:
        raise FormatError("an exercise may have one unknown. Give the others numbers.")
    if problem.bounds and problem.algorithm != "alphabeta":
        raise FormatError('"bounds" is for alphabeta only.')
    if exercise.unknown and (exercise.depth or problem.bounds or problem.algorithm == "maxn"):
        raise FormatError('a tree with an unknown can have no "depth", "bounds" or maxn.')
    if exercise.reorder and (exercise.depth or exercise.unknown):
        raise FormatError('a tree to reorder can have no "depth" and no unknown.')
    try:
        exercise.worked.check()
        has_nothing_to_ask = exercise.unknown and not exercise.claims
    except MinimazeError as error:
        raise FormatError(str(error)) from None
    if has_nothing_to_ask:
        raise FormatError(f"no move or cut depends on {exercise.unknown}. Give it a number.")
