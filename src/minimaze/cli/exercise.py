"""Set fresh game-tree exercises with a key, and check students' typed answers.

  minimaze exercise --seed 7 --shape 2x2x2x2 --count 3 --deep-cut --tie-free -o week3.tex
  minimaze exercise --check week3-answers.txt --against week3-exercises.json

-o week3.tex writes that blank sheet, week3-key.tex, the form week3-answers.txt for students to
fill in, and week3-exercises.json to check it against. The same seed and flags give the same
exercises in every release. With --roster each student gets trees of their own, and --check fills
in the roster's marks.
"""

import argparse
import random
from importlib import import_module
from math import inf
from pathlib import Path
from types import ModuleType

from minimaze.cli._trees import add_rules, say, shape
from minimaze.common.files import read_text
from minimaze.common.options import whole
from minimaze.common.outputs import check_outputs
from minimaze.common.progress import notice
from minimaze.common.words import printable
from minimaze.errors import MinimazeError
from minimaze.search import Player
from minimaze.search.algorithms import ALGORITHMS, ORDERS
from minimaze.trees.answers import MAX_ANSWER_BYTES, code_of
from minimaze.trees.exercise_files import MAX_TREES, ExerciseSet, load_set
from minimaze.trees.exercises import set_code
from minimaze.trees.pictures import WRITERS
from minimaze.trees.pictures.writers import text_document
from minimaze.trees.recipes import MAX_LEVELS, MAX_PLAYERS, Recipe, generate
from minimaze.trees.sheets import blank_pictures, key_pictures, write_set
from minimaze.trees.source import Source
from minimaze.trees.verdicts import mark_form

WRONG, UNREADABLE = 1, 2
# These flags do not change which trees are made.
OTHER_FLAGS = ("output", "title", "key", "check", "against", "roster", "column", "scale")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    value, pair = whole(-1_000_000, 1_000_000), ("LOW", "HIGH")
    add = parser.add_argument
    add("--seed", type=whole(0), metavar="N", help="default: a random one, which is recorded")
    add("--shape", type=shape, default=(3, 3), help="children at each level, as in 2x3x2 (3x3)")
    add("-n", "--count", type=whole(1, MAX_TREES), default=1, help="how many trees")
    add("--values", type=value, nargs=2, metavar=pair, help="the range of the leaves (0 20)")
    add("-o", "--output", type=Path, metavar="FILE", help="the sheet: .txt, .svg, .tex or .html")
    add("--title", help="the sheet's heading (default: its file's name)")
    add("--key", action="store_true", help="print the key instead of the blank sheet")

    add_rules(parser, (*ORDERS, "both", "best", "worst"), (*ALGORITHMS, "maxn"))
    add = parser.add_argument_group(
        "other kinds of question", "--order best or worst asks for that order"
    ).add_argument
    add("--players", type=whole(2, MAX_PLAYERS), metavar="N", help="under maxn (default: 3)")
    level = whole(1, MAX_LEVELS)
    add(
        "--chance",
        type=level,
        nargs="+",
        metavar="LEVEL",
        help="the levels of chance nodes; the root is 1",
    )
    add("--prune-chance", action="store_true", help="cut below chance nodes too")
    add("--bounds", type=value, nargs=2, metavar=pair, help="the leaves' range, to cut at chance")
    add("--depth", type=level, metavar="N", help="stop after N moves, at static values")
    add("--unknown", action="store_true", help="make one leaf y, and ask about its ranges")

    add = parser.add_argument_group("what each tree must have").add_argument
    add("--min-cuts", type=whole(0), default=0, metavar="N", help="at least N nodes cut")
    add(
        "--deep-cut",
        action="store_true",
        help="a cut that needs alpha or beta from above the parent",
    )
    add(
        "--orders-differ",
        action="store_true",
        help="the two orders prune different numbers of leaves",
    )
    add("--tie-free", action="store_true", help="both tie rules give the same answer")

    add = parser.add_argument_group("checking").add_argument
    add(
        "--check",
        type=Path,
        nargs="+",
        metavar="ANSWERS",
        help="name the first mistake in each exercise",
    )
    add("--against", type=Path, metavar="FILE", help="NAME-exercises.json; or give --seed again")

    add = parser.add_argument_group(
        "a class", "with --roster, --check takes the download, and -o the folder for upload.csv"
    ).add_argument
    add("--roster", type=Path, metavar="SHEET", help="the CSV that the learning platform exported")
    add("--column", metavar="NAME", help="the roster's column for the marks")
    add("--scale", action="store_true", help="scale the marks to that column's maximum")


def run(options: argparse.Namespace) -> int:
    _check_flags(options)
    if options.check and options.roster:
        return int(_class_commands().mark_all(options, load_set(options.against)))
    if options.check:
        return _check_all(options.check, _set_to_check(options))
    check_outputs([options.output] if options.output else [], WRITERS)
    recipe = _recipe(options)
    if options.seed is None:
        options.seed = random.Random().randrange(1_000_000)
        notice(f"To get these exercises again, add --seed {options.seed}")
    chosen = ExerciseSet(seed=options.seed, flags=_flags(options))
    if options.roster:
        _class_commands().set_all(options, recipe, chosen)
        return 0
    chosen.exercises = generate(recipe, random.Random(options.seed), options.count, set())
    if options.output:
        for message in write_set(options.output, options.title, chosen, []):
            notice(message)
    else:
        pictures = (key_pictures if options.key else blank_pictures)(chosen.exercises)
        say(text_document(pictures, options.title or "").rstrip())
    return 0


def _check_flags(options: argparse.Namespace) -> None:
    if options.against and (options.seed is not None or not options.check):
        raise MinimazeError("--against goes with --check ANSWERS, in place of --seed.")
    if options.check and (options.key or (options.output and not options.roster)):
        raise MinimazeError("--check cannot go with -o or --key. Run them one at a time.")
    if (options.column or options.scale) and not (options.roster and options.check):
        raise MinimazeError("--column and --scale go with --roster and --check.")
    if options.roster and not (options.against if options.check else options.output):
        raise MinimazeError(
            "--roster needs -o FILE to set exercises, "
            "or --check DOWNLOAD --against NAME-exercises.json to mark them."
        )
    if options.players and options.algorithm != "maxn":
        raise MinimazeError("--players goes with --algorithm maxn.")


def _class_commands() -> ModuleType:
    try:
        return import_module("minimaze.cli._exercise_class")
    except ModuleNotFoundError as error:
        if error.name not in ("minimaze.classroom", "minimaze.cli._exercise_class"):
            raise
        raise MinimazeError("--roster is not in a student's kit. Install minimaze.") from None


def _recipe(options: argparse.Namespace) -> Recipe:
    low, high = options.values or options.bounds or (0, 20)
    bounds = (-inf, inf) if options.prune_chance else None
    orders = {"both": ORDERS, "rtl": ("rtl",)}.get(options.order, ("ltr",))
    return Recipe(
        options.shape,
        low,
        high,
        root=Player(options.root or "max"),
        algorithm=options.algorithm,
        orders=orders,
        ties=options.ties,
        min_cuts=options.min_cuts,
        deep_cut=options.deep_cut,
        orders_differ=options.orders_differ,
        tie_free=options.tie_free,
        players=(options.players or 3) if options.algorithm == "maxn" else 1,
        chance_levels=tuple(options.chance or ()),
        bounds=tuple(options.bounds) if options.bounds else bounds,
        depth=options.depth,
        reorder=options.order if options.order in ("best", "worst") else None,
        has_unknown=options.unknown,
    )


def _flags(options: argparse.Namespace) -> str:
    """Return the flags that decide the trees, always in the same spelling."""
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    words = []
    for name, default in vars(parser.parse_args(["--root", "max"])).items():
        value = getattr(options, name)
        if name in OTHER_FLAGS or value in (None, default):
            continue
        words.append("--" + name.replace("_", "-"))
        if name == "shape":
            words.append("x".join(map(str, value)))
        elif value is not True:
            words += map(str, value if isinstance(value, list) else [value])
    return " ".join(words)


def _set_to_check(options: argparse.Namespace) -> ExerciseSet:
    if options.seed is not None:
        rng = random.Random(options.seed)
        return ExerciseSet(generate(_recipe(options), rng, options.count, set()))
    first, *others = options.check
    beside = first.parent / f"{first.name.removesuffix('-answers.txt')}-exercises.json"
    if not options.against and (others or not beside.exists()):
        raise MinimazeError(
            "say which exercises these answers are to: --against NAME-exercises.json, "
            "or the --seed and flags that set them."
        )
    return load_set(options.against or beside)


def _check_all(paths: list[Path], chosen: ExerciseSet) -> int:
    """Check each file of answers. An unreadable file does not stop the others."""
    if len(paths) == 1:
        return _check(paths[0], chosen)
    status = 0
    for path in paths:
        say(f"{path}:")
        try:
            status = max(status, _check(path, chosen))
        except MinimazeError as error:
            status = UNREADABLE
            say(f"error: {error}")
        say()
    return status


def _check(path: Path, chosen: ExerciseSet) -> int:
    source, exercises = Source(read_text(path, MAX_ANSWER_BYTES), str(path)), chosen.exercises
    if chosen.students:
        code = code_of(source.text)
        student = next((s for s in chosen.students if set_code(s.exercises) == code), None)
        if not student:
            raise MinimazeError(
                f"{path} has no line '# set ...' of a student in this set. "
                "Check the whole download, with --roster."
            )
        say(f"The form of {printable(str(student))}.")
        exercises = student.exercises
    verdicts = mark_form(source, exercises)
    say("\n".join(verdicts.lines))
    return 0 if verdicts.right == verdicts.out_of else WRONG
