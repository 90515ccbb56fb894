"""Read and write `assignment.toml`. An error in it is reported with its line and key."""

import json
import os
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import fields, replace
from datetime import datetime
from difflib import get_close_matches
from itertools import pairwise
from math import inf
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

from minimaze.common.files import read_text
from minimaze.errors import MinimazeError, unknown_name
from minimaze.grading.assignment import (
    EVERY_LEVEL,
    GRADEBOOK_COLUMNS,
    THRESHOLD_KEYS,
    Assignment,
    BadKeyError,
    Bands,
    Due,
    QuestionSpec,
    check_games,
    check_keys_of_kind,
)
from minimaze.grading.cases.casefiles import MAX_AGENTS, MAX_GAMES, MAX_SEED
from minimaze.grading.cases.folder import Folder
from minimaze.grading.cases.suite import QUESTION_SECONDS
from minimaze.pacman.courses import COURSES, Course
from minimaze.search.algorithms import ALGORITHMS

VERSION = 1
BUILT_IN = Path(__file__).parent / "courses"
MAX_FILE_BYTES = 200_000
MAX_POINTS = 1_000_000
Value = TypeVar("Value")
Parser = Callable[[Any], Any]  # checks and converts a key's value, or raises ValueError


def built_in_assignment(course: Course, home: Path = Path()) -> Assignment:
    """Return a course's built-in assignment. It uses the mazes in `home`, and has no sections."""
    ours = read_assignment(BUILT_IN / f"{course.name}.toml")
    return replace(ours, home=home, path=None, levels=dict.fromkeys(ours.levels, ()))


def read_assignment(path: Path) -> Assignment:
    import tomli  # a folder with only test_cases never needs it

    text = read_text(path, MAX_FILE_BYTES).replace("\N{NO-BREAK SPACE}", " ")  # from a web page
    try:
        return _assignment(tomli.loads(text), path)
    except tomli.TOMLDecodeError as error:
        line = text.split("\n")[error.lineno - 1].strip()
        raise MinimazeError(
            f"{path}, line {error.lineno}: cannot read {line[:60]!r}: {error.msg}. "
            'Write key = 8 or key = "text", in straight quotes, and each key once.'
        ) from None
    except (ValueError, RecursionError) as error:
        number = _line_of(BadKeyError.keys_of(error), text)
        raise MinimazeError(f"{path}{f', line {number}' if number else ''}: {error}") from None


def _line_of(keys: tuple[str, ...], text: str) -> int | None:
    """Find each key after the one before, and return the last one's line. tomli does not say."""
    text, position = re.sub(r"#.*", "", text), 0
    for key in keys:
        pattern = rf"""(?m)(^|[{{,.])[ \t\[]*["']?{re.escape(key)}["']?(?= *[=.\]])"""
        if not (match := re.compile(pattern).search(text, position)):
            return None
        position = match.end()
    return text.count("\n", 0, position) + 1 if keys else None


def _assignment(table: dict[str, Any], path: Path) -> Assignment:
    home = path.parent
    if table.pop("version", VERSION) != VERSION:
        message = f"this minimaze reads version = {VERSION}. Write that, or upgrade it."
        raise BadKeyError(message, "version")
    parsers: dict[str, Parser] = {
        "version": _whole_number(VERSION, VERSION),
        "title": _text,
        "course": lambda value: COURSES[_choice("course", COURSES)(value)],
        "text": _path_in(home),
        "solution": _path_in(home),
        "starter": _path_in(home),
        "hand_out": _list_of(_relative_path),
        "out_of": _number(0.01, MAX_POINTS),
        "due": _due,
        "levels": lambda value: _parse(_table(value), dict.fromkeys(value, _list_of(_text))),
        "question": _list_of(_table),
    }
    given = _parse(table, parsers)
    for level in (levels := given.get("levels", {})):
        if _name(level) in parsers:
            raise BadKeyError(f"{level} is not a level. Move it to the top of the file.", level)
    questions: list[QuestionSpec] = []
    for number, each in enumerate(given.pop("question", ()), start=1):
        try:
            questions.append(_question(each, home, levels, questions, parsers))
        except ValueError as error:
            name, keys = str(each.get("name", number))[:40], BadKeyError.keys_of(error)
            raise BadKeyError(f"question {name}: {error}", *["question"] * number, *keys) from None
    if not questions:
        raise ValueError("there is no question. Start each with the line [[question]].")
    return Assignment(home, tuple(questions), path, **given)


def _question(
    table: dict[str, Any],
    home: Path,
    levels: Collection[str],
    earlier: list[QuestionSpec],
    top_keys: Collection[str],
) -> QuestionSpec:
    seed, count = _whole_number(-MAX_SEED, MAX_SEED), _whole_number(0, MAX_GAMES)
    parsers: dict[str, Parser] = {
        "name": _name,
        "title": _text,
        "text": _path_in(home),
        "points": _by_level(_number(0, MAX_POINTS), levels),
        "depends": _list_of(_choice("earlier question", [each.name for each in earlier])),
        "by_hand": _true_or_false,
        "tests": _path_in(home),
        "algorithm": _choice("algorithm", ALGORITHMS),
        "agent": _identifier,
        "options": _options,
        "maze": _relative_path,
        "ghosts": _identifier,
        "ghost_count": _whole_number(0, MAX_AGENTS - 1),
        "games": _whole_number(1, MAX_GAMES),
        "seed": seed,
        "final_seed": seed,
        "practice": _true_or_false,
        "least_wins": count,
        "bands": _by_level(_bands, levels),
        "minutes": _number(0.01, QUESTION_SECONDS // 60),
        **dict.fromkeys(THRESHOLD_KEYS, _list_of(_number(-1e9, 1e9))),
        "least_in_time": count,
        "seconds": _number(0.1, QUESTION_SECONDS),
    }
    for key in table:
        if key in top_keys and key not in parsers:
            raise BadKeyError(
                f"{key} is not a question's key. Move it to the top of the file.", key
            )
    given = _parse(table, parsers)
    check_keys_of_kind(given)
    question = QuestionSpec(**given)
    _check_names(question, earlier)
    if question.tests:
        if problem := _problem_with_tests(question.tests, home, earlier):
            raise BadKeyError(f"tests: {problem}", "tests")
        folder, name = Folder(question.tests.parent, has_grader=True), question.tests.name
        needs = folder.depends(name)
        depends = [each.name for each in earlier if each.tests and each.tests.name in needs]
        return replace(
            question,
            points=question.points or {EVERY_LEVEL: folder.max_points(name)},
            depends=question.depends if "depends" in given else tuple(depends),
        )
    if question.games:
        check_games(question, levels)
    return question


def _check_names(question: QuestionSpec, earlier: list[QuestionSpec]) -> None:
    """Check a question's own name, and those that it depends on."""
    name = question.name.lower()
    if any(each.name.lower() == name for each in earlier):
        raise BadKeyError("an earlier question has this name. Give each its own.", "name")
    # A kit writes this file for a plain test_cases too, whose folders may have any name.
    if name in GRADEBOOK_COLUMNS and not (question.tests and question.tests.name == question.name):
        raise BadKeyError(f"the gradebook has its own column {name}. Choose another name.", "name")
    if by_hand := [each.name for each in earlier if each.by_hand and each.name in question.depends]:
        problem = f"{by_hand[0]} is marked by hand, after the tests have run. Take it off the list."
        raise BadKeyError(f"depends: {problem}", "depends")


def _problem_with_tests(tests: Path, home: Path, earlier: list[QuestionSpec]) -> str:
    """Return what is wrong with a question's folder of tests, if anything is."""
    others = [each.tests for each in earlier if each.tests]
    if tests.parent.parent != home or tests == home:
        return 'name one question\'s folder, such as "test_cases/q2".'
    if not tests.parent.is_dir():
        return f"there is no folder {tests.parent}. Copy your tests there."
    if tests.name not in (folders := [each.name for each in tests.parent.glob("[!.]*/")]):
        return f"in {tests.parent}, {unknown_name('folder', tests.name, folders)}"
    if tests in others:
        return "an earlier question has these tests. Give each its own."
    if others and others[0].parent != tests.parent:
        return f"move this folder into {others[0].parent}, with the others."
    return ""


def _due(value: Any) -> Due:
    from zoneinfo import ZoneInfo, available_timezones  # a student's file has no [due]

    def zone_of(name: Any) -> ZoneInfo:
        try:
            return ZoneInfo(_text(name))
        except (KeyError, ValueError, OSError):
            names = available_timezones()
            cities = [each for each in names if each.lower().endswith(f"/{name}".lower())]
            near = cities or get_close_matches(str(name), names) or ["America/Denver"]
            raise ValueError(f"{_toml(name)[:60]} is unknown. Write one like {near[0]}.") from None

    parsers = {"time": _time, "zone": zone_of, "late": _list_of(_number(0, 100))}
    due = Due(**_parse(_table(value), parsers))
    if list(due.late) != sorted(due.late):
        raise BadKeyError("late: the percentages must rise each day, as in [10, 25, 100].", "late")
    if not due.time or (due.time.tzinfo and not due.zone):
        return due
    if not due.zone:
        raise ValueError('the time needs a zone. Add one, such as zone = "America/Denver".')
    if due.time.tzinfo:
        return replace(due, time=due.time.astimezone(due.zone))
    time = due.time.replace(tzinfo=due.zone)
    if time.utcoffset() != time.replace(fold=1).utcoffset():
        raise BadKeyError("time: the clocks change at that hour. Choose another time.", "time")
    return replace(due, time=time)


def _parse(table: dict[str, Any], parsers: dict[str, Parser]) -> dict[str, Any]:
    """Convert each value with its key's parser. Add the key's name to any error."""
    parsed = {}
    for key, value in table.items():
        if key not in parsers:
            raise BadKeyError(str(unknown_name("key", key, parsers)), key)
        try:
            parsed[key] = parsers[key](value)
        except ValueError as error:
            raise BadKeyError(f"{key}: {error}", key, *BadKeyError.keys_of(error)) from None
    return parsed


def _require(is_right: object, value: Value, wanted: str) -> Value:
    if not is_right:
        raise ValueError(f"{_toml(value)[:60]} is not {wanted}.")
    return value


def _text(value: Any) -> Any:
    _require(isinstance(value, str) and value.strip(), value, "text in quotes")
    return _require(len(value) <= 200, value, "within the limit of 200 characters")


def _name(value: Any) -> Any:
    fits = re.fullmatch(r"\w[\w.-]{0,39}", _text(value))
    return _require(fits, value, "a short name of letters and digits, such as q1")


def _identifier(value: Any) -> Any:
    return _require(_text(value).isidentifier(), value, "a valid Python name")


def _true_or_false(value: Any) -> Any:
    return _require(isinstance(value, bool), value, "true or false, without quotes")


def _time(value: Any) -> Any:
    wanted = "a time such as 2026-10-30T23:59:00, without quotes"
    return _require(isinstance(value, datetime), value, wanted)


def _table(value: Any) -> Any:
    return _require(isinstance(value, dict), value, "a table of keys")


def _number(low: float, high: float) -> Parser:
    wanted = f"a number from {low:,.10g} to {high:,.10g}, without quotes"
    return lambda value: _require(
        type(value) in (int, float) and low <= value <= high, value, wanted
    )


def _whole_number(low: int, high: int) -> Parser:
    wanted = f"a whole number from {low:,} to {high:,}, without quotes"
    return lambda value: _require(type(value) is int and low <= value <= high, value, wanted)


def _choice(kind: str, choices: Collection[str]) -> Parser:
    def parse(value: Any) -> str:
        for choice in choices:
            if choice.lower() == _text(value).lower():
                return choice
        raise ValueError(unknown_name(kind, str(value), choices))

    return parse


def _relative_path(value: Any) -> str:
    path = PureWindowsPath(_text(value))  # it splits at both kinds of slash
    inside = path.parts and not path.anchor and ".." not in path.parts and value.isprintable()
    _require(
        all(p == "**" or "**" not in p for p in path.parts),
        value,
        "a valid pattern: write * or **/*",
    )
    _require(inside, value, "a path inside the course's folder")
    return path.as_posix()


def _path_in(home: Path) -> Parser:
    return lambda value: home / _relative_path(value)


def _list_of(parse: Parser) -> Parser:
    """Return a parser of lists, which takes a single value as a list of one."""
    return lambda value: tuple(map(parse, value if isinstance(value, list) else [value]))


def _by_level(parse: Parser, levels: Collection[str]) -> Parser:
    """Return a parser of one value for every level, or of a table with a value for each."""

    def parse_levels(value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            return {EVERY_LEVEL: parse(value)}
        if not levels:
            raise ValueError("it differs by level, but the file has no [levels]. Add them.")
        by_level = _parse(value, dict.fromkeys(levels, parse))
        if missing := [level for level in levels if level not in by_level]:
            raise ValueError(f"level {missing[0]} has none. Give one for each level.")
        return by_level

    return parse_levels


def _options(value: Any) -> dict[str, str]:
    for key, each in _table(value).items():
        _identifier(key)
        fits = type(each) in (str, int, float) and re.fullmatch(r"[\w.+-]+", str(each))
        _require(fits, each, "a word or a number")
    return {key: str(each) for key, each in value.items()}


def _bands(value: Any) -> Bands:
    rows = value if isinstance(value, list) else []
    are_pairs = rows and all(isinstance(row, list) and len(row) == 2 for row in rows)
    _require(are_pairs, value, "a list of [lowest score, points], such as [[-inf, 3], [900, 6]]")
    bands = tuple((_number(-inf, 1e9)(low), _number(0, MAX_POINTS)(gain)) for low, gain in rows)
    for before, after in pairwise(bands):
        if after[0] <= before[0] or after[1] < before[1]:
            raise ValueError(f"{_toml(after)} follows {_toml(before)}, but the rows must rise.")
    return bands if bands[0][0] == -inf else ((-inf, 0), *bands)


def as_toml(assignment: Assignment) -> str:
    """Return an assignment as TOML. It has the secrets too, unless it is `for_students`."""

    def lines(record: Any, default: Any, leave_out: Collection[str] = ()) -> Iterator[str]:
        for key in (each.name for each in fields(record) if each.name not in leave_out):
            if (value := getattr(record, key)) == getattr(default, key):
                continue
            if isinstance(value, Path):
                start = BUILT_IN if value.is_relative_to(BUILT_IN) else assignment.home
                value = Path(os.path.relpath(value, start)).as_posix()
            if key in ("points", "bands"):
                for level in value.keys() & {EVERY_LEVEL} or assignment.levels:
                    yield f"{key}{'.' + _key(level) if level else ''} = {_toml(value[level])}"
            else:
                yield f"{key} = {_toml(value.name if isinstance(value, Course) else value)}"

    not_at_top = ("home", "path", "questions", "due", "levels")
    parts = [[f"version = {VERSION}", *lines(assignment, Assignment(Path(), ()), not_at_top)]]
    if assignment.due != Due():
        parts.append(["[due]", *lines(assignment.due, Due())])
    if assignment.levels:
        parts.append(
            ["[levels]", *(f"{_key(k)} = {_toml(v)}" for k, v in assignment.levels.items())]
        )
    parts += [["[[question]]", *lines(each, QuestionSpec(""))] for each in assignment.questions]
    return "\n\n".join("\n".join(part) for part in parts) + "\n"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _toml(name)


def _toml(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_key(key)} = {_toml(each)}' for key, each in value.items())} }}"
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, int | float):
        return str(value).lower()
    return json.dumps(str(value), ensure_ascii=False)
