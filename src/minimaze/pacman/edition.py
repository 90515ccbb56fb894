"""A course's edition of the assignment: its rules, its names, and the file that holds them."""

import json
import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from minimaze.common.files import read_text
from minimaze.common.stored import Format, FormatError, reading
from minimaze.pacman.courses import COURSES
from minimaze.pacman.directions import ACTIONS, STOP
from minimaze.pacman.rules import MAX_SCARED_TIME, STANDARD_RULES, Rules

STUDENT_FILE = "multiAgents.py"
EDITION_FILE = "minimaze-edition.json"
FORMAT = Format("edition", 1, "Write it with minimaze init --adopt.")
MAX_FILE_BYTES = 1_000_000


@dataclass(frozen=True)
class Edition:
    """A course's settings. `names` maps our names to the edition's, where they differ.

    The first of `student_files` holds the agents. `course` is the course whose ghosts use random
    numbers in the same way. `fixed_seed` is the seed of `pacman.py -f`. `course_grader` has the
    questions that must run on the course's own grader, each with the reason. `old_engine` is the
    folder to which adoption moved that grader.
    """

    rules: Rules = STANDARD_RULES
    names: dict[str, str] = field(default_factory=dict)
    student_files: tuple[str, ...] = (STUDENT_FILE,)
    course: str = ""
    fixed_seed: int | str = "cs188"
    course_grader: dict[str, str] = field(default_factory=dict)
    old_engine: str = ""

    def spell(self, name: str) -> str:
        """Return this edition's spelling of a name in the course API."""
        return self.names.get(name, name)

    def reword(self, text: str) -> str:
        """Return a message with the course API's names spelt as this edition spells them.

        >>> Edition(names={"getAction": "get_action"}).reword("getAction returned None.")
        'get_action returned None.'
        """
        if self.student_files[0] != STUDENT_FILE:
            text = re.sub(r"\bmultiAgents\.py\b", lambda _: self.student_files[0], text)
        return re.sub(r"\w+", lambda word: self.spell(word[0]), text) if self.names else text

    def as_json(self) -> dict[str, Any]:
        settings = {key: value for key, value in vars(self).items() if key != "names"}
        return {**FORMAT.header, **settings, "rules": vars(self.rules), "names": self.names}

    def as_text(self) -> str:
        """Return the text of the edition's file, with each list on one line."""
        text = json.dumps(self.as_json(), indent=2)
        return re.sub(r"\[\n\s*(.*?)\n\s*\]", _on_one_line, text, flags=re.DOTALL) + "\n"


def _on_one_line(listing: re.Match[str]) -> str:
    return "[" + re.sub(r"\n\s*", " ", listing[1]) + "]"


def read_edition(folder: Path = Path()) -> Edition:
    """Return the edition of an adopted folder, or else the standard one."""
    path = folder / EDITION_FILE
    if not path.is_file():
        return Edition()
    with reading(path):
        try:
            return edition_from_json(json.loads(read_text(path, MAX_FILE_BYTES)))
        except json.JSONDecodeError as error:
            raise FormatError(f"line {error.lineno} is not JSON: {error.msg}.") from None
        except RecursionError:
            raise FormatError(f"this is not an edition file. {FORMAT.fix}") from None


def edition_from_json(stored: Any) -> Edition:
    """Read an edition's JSON. A setting that is left out keeps its default."""
    FORMAT.check(stored)
    given = {key: value for key, value in stored.items() if key not in FORMAT.header}
    _check_keys(given, vars(Edition()))
    given["rules"] = rules_from_json(given.get("rules", {}))
    edition = Edition(**given)
    files, names, reasons = edition.student_files, edition.names, edition.course_grader
    _require("student_files", _all_match(files, r"[\w. -]+") and files, "a list of file names")
    _require(
        "names", type(names) is dict and _all_match([*names.values()], r"\w+"), "pairs of names"
    )
    _require("course", edition.course in ("", *COURSES), " or ".join(COURSES))
    _require("fixed_seed", type(edition.fixed_seed) in (int, str), "a whole number or text")
    _require(
        "course_grader", type(reasons) is dict and _all_match([*reasons.values()], ".+"), "reasons"
    )
    _require("old_engine", _all_match([edition.old_engine], r"\w*"), "a folder's name")
    return replace(edition, student_files=tuple(files))


def rules_from_json(stored: Any) -> Rules:
    _require("rules", type(stored) is dict, "an object")
    _check_keys(stored, vars(STANDARD_RULES))
    given = vars(STANDARD_RULES) | stored
    for key, value in given.items():
        if key.endswith(("_points", "_cost")):
            _require(key, type(value) in (int, float) and abs(value) < math.inf, "a number")
    actions, order, time = given["actions"], given["draw_order"], given["scared_time"]
    moves = [action for action in ACTIONS if action != STOP]
    _require(
        "actions", _is_order(actions, ACTIONS), f"a list of {', '.join(ACTIONS)}, in any order"
    )
    _require(
        "draw_order", order in (None, [], ()) or _is_order(order, moves), "null, [] or 4 moves"
    )
    _require("pacman_may_stop", type(given["pacman_may_stop"]) is bool, "true or false")
    in_range = type(time) is int and 0 <= time <= MAX_SCARED_TIME
    _require("scared_time", in_range, f"a whole number from 0 to {MAX_SCARED_TIME}")
    order = None if order is None else tuple(order)
    return Rules(**given | {"actions": tuple(actions), "draw_order": order})


def _check_keys(given: dict[str, Any], known: dict[str, Any]) -> None:
    if unknown := [key for key in given if key not in known]:
        raise FormatError(f'"{unknown[0]}" is not a setting. They are: {", ".join(known)}.')


def _require(key: str, holds: object, wanted: str) -> None:
    if not holds:
        raise FormatError(f'"{key}" must be {wanted}.')


def _all_match(words: Any, pattern: str) -> bool:
    is_list = type(words) in (list, tuple)
    return is_list and all(type(word) is str and re.fullmatch(pattern, word) for word in words)


def _is_order(given: Any, actions: Any) -> bool:
    return _all_match(given, r"\w+") and sorted(given) == sorted(actions)
