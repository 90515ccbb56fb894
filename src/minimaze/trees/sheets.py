"""The sheet and the key of a set of exercises, and writing them to files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from pathlib import Path

from minimaze.common.files import read_text
from minimaze.common.folders import finish_replacing, replacing, unused_name, write_files
from minimaze.common.words import counted, printable
from minimaze.errors import MinimazeError
from minimaze.trees import answers
from minimaze.trees.exercise_files import ExerciseSet, dump_set, load_set
from minimaze.trees.exercises import Exercise, set_code
from minimaze.trees.pictures import WRITERS
from minimaze.trees.pictures.figure import Picture, number
from minimaze.trees.pictures.marking import ROUNDING_RULE
from minimaze.trees.pictures.steps import choice
from minimaze.trees.results import value_text
from minimaze.trees.tree import Problem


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
        picture.has_practice = False  # a sheet that checks answers would give away the key
        picture.title, picture.rules = f"{name} {place}: {exercise.rules()}", exercise.rules()
        picture.notes = tuple(_instructions(exercise))
        pictures.append(picture)
    return pictures


def key_pictures(exercises: Sequence[Exercise]) -> list[Picture]:
    """Draw the key. An exercise with an unknown has a picture for each range of it."""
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
    if problem.has_averages:
        yield ROUNDING_RULE
    if problem.algorithm != "alphabeta":
        return
    yield "Show α and β as they change, and cross out what is never examined."
    if problem.bounds:
        yield "A chance node's child gets the α and β at which the average would reach the node's."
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
        value = value_text(case.value)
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


def earlier_set(sheet: Path) -> ExerciseSet:
    """Return the set that was last written under this name, or else an empty set."""
    finish_replacing(sheet.parent)
    with suppress(MinimazeError):
        return load_set(sheet.with_name(f"{sheet.stem}-exercises.json"))
    return ExerciseSet()


def write_set(
    sheet: Path, title: str | None, chosen: ExerciseSet, folders: Sequence[str]
) -> list[str]:
    """Write the sheet, the key, the form and the exercises file. Return what to tell the user.

    `folders` has a folder's name for each of the set's students.
    """
    stem, ending, earlier = sheet.stem, sheet.suffix, earlier_set(sheet)

    def draw(pictures: Sequence[Picture], heading: str) -> str:
        is_untitled = ending.lower() == ".txt" and not title
        return WRITERS[ending.lower()](pictures, "" if is_untitled else heading)

    name, form = title or stem, f"{stem}-answers.txt"
    key_name = f"Key to {name} (seed {chosen.seed})"  # on the sheet, a seed would give the key
    files = {}
    if chosen.students:
        blanks = []
        for student, folder in zip(chosen.students, folders, strict=True):
            who = printable(str(student))
            pictures, keys = blank_pictures(student.exercises, who), key_pictures(student.exercises)
            blanks += pictures
            files[f"{stem}-students/{folder}/{sheet.name}"] = draw(pictures, name)
            files[f"{stem}-students/{folder}/{form}"] = answers.blank_form(student.exercises, who)
            files[f"{stem}-keys/{folder}{ending}"] = draw(keys, f"{key_name}, for {who}")
        files[sheet.name] = draw(blanks, name)
    else:
        path = sheet.with_name(form)
        if path.is_file() and not answers.is_blank(read_text(path, answers.MAX_ANSWER_BYTES)):
            raise MinimazeError(f"{path} has answers in it. Move it, or give -o another name.")
        files[sheet.name] = draw(blank_pictures(chosen.exercises), name)
        files[f"{stem}-key{ending}"] = draw(key_pictures(chosen.exercises), key_name)
        files[form] = answers.blank_form(chosen.exercises)
    files[f"{stem}-exercises.json"] = dump_set(chosen)
    stale = [] if _codes(earlier) <= _codes(chosen) else _files_of_set(sheet)
    contents = {path: text.encode() for path, text in files.items()}
    return write_keeping_the_old(sheet.parent, contents, f"{stem}-earlier", stale)


def write_keeping_the_old(
    folder: Path, files: dict[str, bytes], backup: str, stale: Sequence[str] = ()
) -> list[str]:
    """Write files below a folder, and return what to tell the user.

    Files that would be overwritten, and those in `stale`, move to a new folder called `backup`.
    """
    finish_replacing(folder)
    entries = {name: name.partition("/")[0] for name in files}
    same = {name for name in files if _has_content(folder / name, files[name])}
    changed = {entries[name] for name in files if name not in same}.union(stale)
    old = sorted(entry for entry in changed if (folder / entry).exists())
    kept_in = unused_name(folder / backup)
    with replacing(folder, remove=stale, backup=kept_in.name) as draft:
        write_files({name: files[name] for name in files if entries[name] in changed}, draft)
    messages = [f"Moved the earlier {', '.join(old)} to {kept_in}"] if old else []
    for entry, count in Counter(entries.values()).items():
        size = "" if entry in files else f" ({counted(count, 'file')})"
        messages.append(f"Wrote {folder / entry}{size}")
    return messages


def _has_content(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content


def _codes(chosen: ExerciseSet) -> set[str]:
    lists: list[list[Exercise]] = [chosen.exercises, *(s.exercises for s in chosen.students)]
    return {set_code(each) for each in lists if each}


def _files_of_set(sheet: Path) -> list[str]:
    """Name the files of the set, in every format. A file counts as a sheet only if it has a key."""
    stem = sheet.stem
    names = [f"{stem}-{end}" for end in ("answers.txt", "exercises.json", "students", "keys")]
    for ending in WRITERS:
        is_keyed = sheet.with_name(f"{stem}-key{ending}").exists()
        if is_keyed or any(sheet.with_name(f"{stem}-keys").glob(f"*{ending}")):
            names += [stem + ending, f"{stem}-key{ending}"]
    return names
