"""An assignment: its questions, points, levels and due time, as `assignment.toml` states them.

Each field of these classes has the name of its key in that file.
"""

import re
import shlex
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from minimaze.errors import MinimazeError, UnknownNameError, unknown_name
from minimaze.grading.cases.builtin import search_cases
from minimaze.grading.cases.casefiles import named_ghost, named_maze
from minimaze.grading.cases.folder import has_hidden_tests, is_all_hidden
from minimaze.grading.cases.suite import (
    QUESTION_SECONDS,
    BandsCase,
    PlayCase,
    Question,
    Scale,
    Suite,
    chosen_questions,
)
from minimaze.pacman.courses import Course
from minimaze.pacman.edition import Edition
from minimaze.pacman.state import DEFAULT_GHOSTS
from minimaze.search.algorithms import Algorithm

ASSIGNMENT_FILE = "assignment.toml"
EVERY_LEVEL = ""
MOVE_SECONDS = 60  # so that an endless loop does not use up the time for all the games
Bands = tuple[tuple[float, float], ...]  # rows of (lowest average score, points), in rising order
GRADEBOOK_COLUMNS = (
    *("student", "total", "maximum", "diagnoses", "problem", "similar_to", "feedback"),
    *("days_late", "late_penalty", "remarks", "reason", "row_id"),
)
THRESHOLD_KEYS = ("score_thresholds", "wins_thresholds", "in_time_thresholds")

_COMMON_KEYS = ("name", "title", "text", "points", "depends", "by_hand")
_GAME_KEYS = (
    *("agent", "options", "maze", "ghosts", "ghost_count", "games"),
    *("seed", "final_seed", "practice", "least_wins"),
)
_NEVER_HANDED_OUT = re.compile(r"(^|/)\.|assignment[^/]*\.toml|multi_?agents[^/]*\.py", re.I)
_CODE = re.compile(r"\.i?py", re.I)
# Only these go to students, so a key that is added later stays secret until it is listed here.
_PUBLIC_QUESTION_KEYS = (
    *("name", "title", "points", "depends", "by_hand", "tests", "algorithm", "agent", "options"),
    *("maze", "ghosts", "ghost_count", "games", "seed", "least_wins", "bands", "minutes"),
    *("score_thresholds", "wins_thresholds", "in_time_thresholds", "least_in_time", "seconds"),
)


class BadKeyError(ValueError):
    """An error in assignment.toml. `keys` lead to its place, such as ("due", "zone")."""

    def __init__(self, message: str, *keys: str) -> None:
        super().__init__(message)
        self.keys = keys

    @staticmethod
    def keys_of(error: Exception) -> tuple[str, ...]:
        return error.keys if isinstance(error, BadKeyError) else ()


@dataclass(frozen=True)
class QuestionSpec:
    """One question. It is marked `by_hand`, by `tests`, by an `algorithm`'s trees, or by `games`.

    `points` and `bands` have an entry for each level, or one for EVERY_LEVEL.
    """

    name: str
    title: str = ""
    text: Path | None = None  # a Markdown file
    points: dict[str, float] = field(default_factory=dict)
    depends: tuple[str, ...] = ()
    by_hand: bool = False
    tests: Path | None = None  # a folder such as test_cases/q2
    algorithm: Algorithm | None = None
    agent: str = ""
    options: dict[str, str] = field(default_factory=dict)
    maze: str = ""
    ghosts: str = "RandomGhost"
    ghost_count: int = DEFAULT_GHOSTS
    games: int = 0
    seed: int = 1
    final_seed: int | None = None
    practice: bool = False  # in the students' copy: a final seed or hidden tests were left out
    least_wins: int | None = None
    # Games are marked either by bands, with these two keys ...
    bands: dict[str, Bands] = field(default_factory=dict)
    minutes: float = QUESTION_SECONDS // 60  # for all the games together
    # ... or by thresholds, with the rest. Each threshold that is reached earns a point.
    score_thresholds: tuple[float, ...] = ()
    wins_thresholds: tuple[float, ...] = ()
    in_time_thresholds: tuple[float, ...] = ()
    least_in_time: int | None = None
    seconds: float = 120  # for each game

    @property
    def own(self) -> bool:
        """Return whether minimaze makes this question's tests."""
        return bool(self.algorithm or self.games)

    def points_at(self, level: str) -> float:
        return self.points[level if level in self.points else EVERY_LEVEL]

    def bands_at(self, level: str) -> Bands:
        return self.bands[level if level in self.bands else EVERY_LEVEL]


@dataclass(frozen=True)
class Due:
    """The due time, and the percentages that late work loses, as in `--late`."""

    time: datetime | None = None
    zone: tzinfo | None = None
    late: tuple[float, ...] = ()


@dataclass(frozen=True)
class Assignment:
    """The questions, and the settings at the top of the file.

    `home` is the course's folder, and `path` is its assignment.toml, if it has one. `course` is
    None if the rules must be worked out from the tests. `levels` maps each level's name to
    patterns for the roster's sections. `hand_out` holds patterns for files in `home`.
    """

    home: Path
    questions: tuple[QuestionSpec, ...]
    path: Path | None = None
    title: str = "Adversarial search"
    course: Course | None = None
    text: Path | None = None
    solution: Path | None = None
    starter: Path | None = None
    hand_out: tuple[str, ...] = ()
    out_of: float | None = None
    due: Due = Due()
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def tests(self) -> Path | None:
        """Return the folder that holds the questions' test folders, such as test_cases."""
        return next((each.tests.parent for each in self.questions if each.tests), None)

    @property
    def has_sections(self) -> bool:
        """Return whether a student's level depends on their section."""
        return any(self.levels.values())

    def level(self, name: object = None) -> str:
        """Return the level of that name. With no name, return the last, or EVERY_LEVEL."""
        if not name or not self.levels:
            return [EVERY_LEVEL, *self.levels][-1]
        if str(name) not in self.levels:
            raise unknown_name("level", str(name), self.levels)
        return str(name)

    def level_of(self, section: str) -> str | None:
        """Return the level of a roster's section, or None unless exactly one level fits."""
        if not self.has_sections:
            return self.level()
        fitting = [
            level
            for level, patterns in self.levels.items()
            if any(fnmatchcase(section.strip().lower(), each.lower()) for each in patterns)
        ]
        return fitting[0] if len(fitting) == 1 else None

    def max_points(self, level: str) -> float:
        """Return the points of all questions, also those marked by hand."""
        return sum(question.points_at(level) for question in self.questions)

    def select(self, listing: str | None) -> "Assignment":
        """Return the questions that `-q` lists, each after those that it depends on."""
        if not listing:
            return self
        by_name = {question.name: question for question in self.questions}

        def with_dependencies(name: str) -> list[str]:
            return [
                *(each for need in by_name[name].depends for each in with_dependencies(need)),
                name,
            ]

        names = (
            each for name in chosen_questions(listing, by_name) for each in with_dependencies(name)
        )
        return replace(self, questions=tuple(by_name[name] for name in dict.fromkeys(names)))

    def handed_out(self) -> dict[str, Path]:
        """Return the files that `hand_out` matches, by their paths in the course's folder.

        No pattern matches the solution, a test, this assignment's file or a student's own file.
        Code may hold an answer, so it goes out only if it is listed by its exact name.
        """
        home, files = self.home.resolve(), {}
        secrets = [p.resolve() for p in (self.solution, self.tests, home / "test_cases") if p]
        matches = (match for pattern in self.hand_out for match in home.glob(pattern))
        for path in sorted(path for match in matches for path in (match, *match.rglob("*"))):
            name, target = path.relative_to(home).as_posix(), path.resolve()  # it may be a link
            if not (path.is_file() and target.is_relative_to(home)):
                continue
            is_secret = _NEVER_HANDED_OUT.search(target.relative_to(home).as_posix())
            is_unnamed_code = _CODE.search(target.name) and name not in self.hand_out
            if not (is_secret or is_unnamed_code or any(map(target.is_relative_to, secrets))):
                files[name] = path
        for name in self.hand_out:
            if not (name in files or (home / name).is_dir() or re.search(r"[*?[]", name)):
                why = "is secret" if (home / name).exists() else "does not exist"
                raise MinimazeError(f"{self.path}: hand_out: {name} {why}. Take it off the list.")
        return files

    def for_students(self, without: Collection[str] = ()) -> "Assignment":
        """Return the copy that goes into a kit or a lab, with no secrets.

        It leaves out the questions named in `without`, and those that have only hidden tests.
        """
        kept = [
            question
            for question in self.questions
            if question.name not in without
            and not (question.tests and is_all_hidden(question.tests))
        ]
        questions = tuple(
            replace(
                QuestionSpec(**{key: getattr(question, key) for key in _PUBLIC_QUESTION_KEYS}),
                depends=tuple(each.name for each in kept if each.name in question.depends),
                tests=question.tests and Path("test_cases", question.tests.name),
                practice=question.practice
                or question.final_seed is not None
                or bool(question.tests and has_hidden_tests(question.tests)),
            )
            for question in kept
        )
        levels: dict[str, tuple[str, ...]] = dict.fromkeys(self.levels, ())
        return Assignment(Path(), questions, title=self.title, course=self.course, levels=levels)


def check_keys_of_kind(given: dict[str, Any]) -> None:
    """Check that a question has the keys that its kind needs, and none that it would ignore."""
    needed: tuple[str, ...] = ("points",)
    allowed: tuple[str, ...] = ()
    if given.get("by_hand"):
        kind = "by_hand"
    elif "tests" in given:
        kind, needed, allowed = "tests", (), ("practice",)
    elif "algorithm" in given:
        kind, allowed = "algorithm", ("agent",)
    elif kind := next((key for key in ("bands", *THRESHOLD_KEYS) if key in given), ""):
        needed += ("agent", "maze", "games")
        own = ("minutes",) if kind == "bands" else (*THRESHOLD_KEYS, "least_in_time", "seconds")
        allowed = (*_GAME_KEYS, *own)
    else:
        raise ValueError("say how it is marked: add algorithm, tests, bands or by_hand = true.")
    for key in given:
        if key not in (kind, *_COMMON_KEYS, *allowed):
            problem = f"{key} does not go with {kind}. Remove one, or make two questions."
            raise BadKeyError(problem, key)
    for key in ("name", *needed):
        if key not in given:
            raise ValueError(f"the key {key} is missing. Add it.")


def check_games(question: QuestionSpec, levels: Collection[str]) -> None:
    """Check that a question's games can earn its points, and that its two seeds differ."""
    for key in ("least_wins", "least_in_time", "wins_thresholds", "in_time_thresholds"):
        value = getattr(question, key) or 0
        if (most := max(value) if isinstance(value, tuple) else value) > question.games:
            raise BadKeyError(f"{key}: nobody can reach {most:g} in {question.games} games.", key)
    if question.final_seed is not None and abs(question.final_seed) == abs(question.seed):
        problem = "final_seed gives the same games as seed. Choose another number."
        raise BadKeyError(problem, "final_seed")
    for level in levels or [EVERY_LEVEL]:
        points, at_level = question.points_at(level), f" at level {level}" if level else ""
        best: float = sum(len(getattr(question, key)) for key in THRESHOLD_KEYS)
        if question.bands:
            best = question.bands_at(level)[-1][1]
        if best < points:
            problem = f"nobody can reach {points:g}{at_level}, as the best games earn {best:g}."
            raise BadKeyError(f"points: {problem}", "points")


def own_question(spec: QuestionSpec, level: str, assignment: Assignment, suite: Suite) -> Question:
    """Build one of minimaze's own questions, under the same rules as `suite`."""
    points, depends = spec.points_at(level), tuple(name.lower() for name in spec.depends)
    course, rules = assignment.course or suite.ghost_order, suite.edition.rules
    other_ghosts = spec.games and rules.draw_order is None and suite.ghost_order != course
    if other_ghosts or (spec.algorithm == "alphabeta" and suite.ties != course.ties):
        raise MinimazeError(
            f"question {spec.name} follows the rules of the {course.name} course, but the "
            f"solutions in {assignment.tests} do not. Change `course`, or generate them again."
        )
    if spec.algorithm:
        cases = search_cases(spec.name, spec.algorithm, course, rules)
        if spec.agent:
            cases = [replace(c, agent=spec.agent, stated_algorithm=spec.algorithm) for c in cases]
        return Question(spec.name, points, tuple(cases), depends=depends)
    try:
        shown = _play_case(spec, level, assignment.home, suite.edition)
    except UnknownNameError as error:  # of a maze or a ghost
        raise UnknownNameError(f"{ASSIGNMENT_FILE}: question {spec.name}: {error}") from None
    cases = [shown]
    if spec.final_seed is not None:
        source = "The same games with another seed.\n"
        name = f"{shown.name}-final"
        final = replace(shown, name=name, source=source, seed=spec.final_seed, visibility="hidden")
        # The final games come first, so that the practice games cannot use up their time.
        cases = [final, replace(shown, practice=True)]
    return Question(spec.name, points, tuple(cases), all_or_nothing=False, depends=depends)


def play_command(spec: QuestionSpec, edition: Edition) -> str:
    """Return the command with which a student plays a question's games."""
    words = ["python", "pacman.py", "-l", spec.maze, "-p", spec.agent]
    if spec.options:
        words += ["-a", ",".join(f"{edition.spell(k)}={v}" for k, v in spec.options.items())]
    if spec.ghosts != "RandomGhost":
        words += ["-g", spec.ghosts]
    if spec.ghost_count != DEFAULT_GHOSTS:
        words += ["-k", str(spec.ghost_count)]
    return shlex.join([*words, "-s", str(spec.seed), "-q", "-n", str(spec.games)])


def _play_case(spec: QuestionSpec, level: str, home: Path, edition: Edition) -> PlayCase:
    maze, note = named_maze(spec.maze, home, edition.rules)
    if spec.practice:
        note = f"Your mark will come from games with another seed. {note}".strip()
    common: dict[str, Any] = {
        "name": f"{spec.name}/{Path(spec.maze).stem}",
        "agent": spec.agent,
        "source": play_command(spec, edition) + "\n",
        "options": {edition.spell(key): value for key, value in spec.options.items()},
        "maze": maze,
        "note": note,
        "ghosts": (named_ghost(spec.ghosts, home),) * spec.ghost_count,
        "games": spec.games,
        "seed": spec.seed,
        "wins": Scale(spec.least_wins, spec.wins_thresholds),
    }
    if spec.bands:
        return BandsCase(
            table=spec.bands_at(level),
            full_points=spec.points_at(level),
            seconds=60 * spec.minutes,
            move_seconds=MOVE_SECONDS,
            **common,
        )
    return PlayCase(
        score=Scale(None, spec.score_thresholds),
        in_time=Scale(spec.least_in_time, spec.in_time_thresholds),
        seconds=spec.seconds,
        **common,
    )
