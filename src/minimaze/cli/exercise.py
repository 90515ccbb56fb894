"""Set fresh game-tree exercises with a key, and check a student's typed answers.

  minimaze exercise --seed 7 --shape 2x2x2x2 --count 3 --deep-cut --tie-free -o week3.tex
  minimaze exercise --check week3-answers.txt --against week3-exercises.json

-o week3.tex writes that blank sheet, week3-key.tex, the form week3-answers.txt for students to
fill in, and week3-exercises.json to check it against. The same seed and flags give the same
exercises in every release.
"""

import argparse
import random
import re
from pathlib import Path

from minimaze.cli import _trees
from minimaze.cli._trees import say
from minimaze.common.files import read_text
from minimaze.common.flagtypes import whole
from minimaze.common.outputs import check_outputs, save_output
from minimaze.common.progress import notice
from minimaze.errors import MinimazeError
from minimaze.games import answers, exercises
from minimaze.games.source import Source
from minimaze.games.tree import Problem
from minimaze.search import Player
from minimaze.search.algorithms import ORDERS
from minimaze.views.trees import WRITERS
from minimaze.views.trees.figure import Picture, number
from minimaze.views.trees.marking import first_mistake
from minimaze.views.trees.steps import Story, choice
from minimaze.views.trees.text import text_document

WRONG, UNREADABLE = 1, 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", type=whole(0), metavar="N", help="default: a fresh one, which is printed")
    add("--shape", type=_shape, default=(3, 3), help="children at each level, as in 2x3x2 (3x3)")
    add("-n", "--count", type=whole(1, exercises.MAX_EXERCISES), default=1, help="how many trees")
    add(
        "--values",
        type=whole(-1_000_000, 1_000_000),
        nargs=2,
        default=(0, 20),
        metavar=("LOW", "HIGH"),
        help="the range of the leaves (0 20)",
    )
    add("-o", "--output", type=Path, metavar="FILE", help="the sheet: .txt, .svg, .tex or .html")
    add("--key", action="store_true", help="print the key instead of the blank sheet")
    _trees.add_rules(parser, (*ORDERS, "both"))
    add = parser.add_argument_group("what makes a tree worth setting").add_argument
    add("--min-cuts", type=whole(0), default=0, metavar="N", help="at least N nodes cut")
    add("--deep-cut", action="store_true", help="a cut by a bound from above the node's parent")
    add("--orders-differ", action="store_true", help="the two orders prune unequal numbers")
    add("--tie-free", action="store_true", help="both tie rules give the same answer")
    add = parser.add_argument_group("checking").add_argument
    add("--check", type=Path, nargs="+", metavar="ANSWERS", help="name each first wrong step")
    add("--against", type=Path, metavar="FILE", help="NAME-exercises.json; or give --seed again")


def _shape(text: str) -> tuple[int, ...]:
    words = re.split(r"[xX×,\s]+", text.strip())
    if not all(re.fullmatch("[1-9][0-9]{0,5}", word) for word in words):
        raise argparse.ArgumentTypeError(
            f"needs the children at each level, as in 2x3x2, not {text!r}"
        )
    return tuple(map(int, words))


def run(options: argparse.Namespace) -> int:
    if options.against and (options.seed is not None or not options.check):
        raise MinimazeError("--against goes with --check ANSWERS, in place of --seed.")
    if options.check and (options.output or options.key):
        raise MinimazeError("--check cannot go with -o or --key. Run them one at a time.")
    if options.check:
        return _check_all(options.check, _problems_to_check(options))
    check_outputs([options.output] if options.output else [], WRITERS)
    if options.seed is None:
        options.seed = random.Random().randrange(1_000_000)
        notice(f"To get these exercises again, add --seed {options.seed}")
    problems = _generate(options)
    if options.output:
        _write_set(options.output, problems)
    else:
        say(text_document(_pictures(problems, blank=not options.key)).rstrip())
    return 0


def _generate(options: argparse.Namespace) -> list[Problem]:
    recipe = exercises.Recipe(
        options.shape,
        low=options.values[0],
        high=options.values[1],
        root=Player(options.root or "max"),
        algorithm=options.algorithm,
        orders=ORDERS if options.order == "both" else (options.order,),
        ties=options.ties,
        min_cuts=options.min_cuts,
        deep_cut=options.deep_cut,
        orders_differ=options.orders_differ,
        tie_free=options.tie_free,
    )
    return exercises.generate(recipe, options.seed, options.count)


def _pictures(problems: list[Problem], blank: bool) -> list[Picture]:
    pictures = []
    for place, problem in enumerate(problems, start=1):
        result, pruned = problem.work(trace=True)
        assert result.trace
        title = f"{'Exercise' if blank else 'Key to exercise'} {place}: {problem.rules()}"
        picture = Picture(result.trace, title, blank=blank, ties=problem.ties)
        prunes = problem.algorithm == "alphabeta"
        if blank:
            cuts = "Show α and β as they change, and cross out what is never examined."
            picture.notes = ("Write each node's value in its circle.", *[cuts] * prunes)
        else:
            best = f" Best move: {choice(picture.root.kept)}." if picture.root.kept else ""
            cuts = f" Leaves never examined: {len(pruned)}." * prunes
            picture.notes = (f"Value: {number(result.value)}.{best}{cuts}",)
        pictures.append(picture)
    return pictures


def _write_set(sheet: Path, problems: list[Problem]) -> None:
    form = sheet.with_name(f"{sheet.stem}-answers.txt")
    stored = sheet.with_name(f"{sheet.stem}-exercises.json")
    if form.exists() and not answers.is_blank(read_text(form, answers.MAX_ANSWER_BYTES)):
        raise MinimazeError(f"{form} has answers in it. Move it, or give -o another name.")
    _trees.save(sheet, _pictures(problems, blank=True))
    _trees.save(sheet.with_stem(f"{sheet.stem}-key"), _pictures(problems, blank=False))
    save_output(form, answers.blank_form(problems))
    save_output(stored, exercises.dump_exercises(problems))


def _problems_to_check(options: argparse.Namespace) -> list[Problem]:
    if options.seed is not None:
        return _generate(options)
    first, *others = options.check
    beside = first.parent / f"{first.name.removesuffix('-answers.txt')}-exercises.json"
    path = options.against or beside
    if not options.against and (others or not beside.exists()):
        raise MinimazeError(
            "say which exercises these answers are to: --against NAME-exercises.json, "
            "or the --seed and flags that set them."
        )
    return exercises.load_exercises(read_text(path, answers.MAX_ANSWER_BYTES), str(path))


def _check_all(paths: list[Path], problems: list[Problem]) -> int:
    """One student's unreadable file does not stop the others from being checked."""
    stories = [Story(picture) for picture in _pictures(problems, blank=False)]
    if len(paths) == 1:
        return _check(paths[0], problems, stories)
    status = 0
    for path in paths:
        say(f"{path}:")
        try:
            status = max(status, _check(path, problems, stories))
        except MinimazeError as error:
            status = UNREADABLE
            say(f"error: {error}")
        say()
    return status


def _check(path: Path, problems: list[Problem], stories: list[Story]) -> int:
    source = Source(read_text(path, answers.MAX_ANSWER_BYTES), str(path))
    given = answers.read_answers(source, problems)
    right = 0
    for place, story in enumerate(stories):
        mistake = first_mistake(story, given[place])
        right += not mistake
        verdict = f"first mistake at {mistake}" if mistake else "correct."
        if given[place] == answers.Answer():
            verdict = "not answered."
        say(f"Exercise {place + 1}: {verdict}")
    say(f"{right} of {len(problems)} correct.")
    return 0 if right == len(problems) else WRONG
