"""A set of tests, as plain data that can be sent to another machine."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from minimaze.common.words import plain_name
from minimaze.diagnosis.state_trees import StateTree
from minimaze.errors import unknown_name
from minimaze.pacman import Maze
from minimaze.pacman.courses import Course
from minimaze.pacman.edition import Edition
from minimaze.search.algorithms import ALGORITHMS, Algorithm, Ties

TREE_SECONDS = 5
QUESTION_SECONDS = 1800
# Gradescope's words for when a student sees a test's result, from the soonest to never.
VISIBILITIES = ("visible", "after_due_date", "after_published", "hidden")
VISIBLE = VISIBILITIES[0]


@dataclass(frozen=True, kw_only=True)
class Case:
    name: str
    agent: str  # the student's class
    source: str  # what --print-tests shows
    visibility: str = VISIBLE
    stated_algorithm: Algorithm | None = None

    @property
    def algorithm(self) -> Algorithm | None:
        """Return the search that the test states, or else the one in the class's name."""
        name = plain_name(self.agent)
        return self.stated_algorithm or next((each for each in ALGORITHMS if each in name), None)


@dataclass(frozen=True, kw_only=True)
class TreeCase(Case):
    """One search of a tree. It must return one of `actions`, and generate just `generated`."""

    tree: StateTree
    depth: int
    actions: tuple[str, ...] = ()
    generated: frozenset[str] = frozenset()


class TurnAnswer(NamedTuple):
    """The best actions in one position, and the number of states that the search generates."""

    actions: list[str]
    states: int


@dataclass(frozen=True, kw_only=True)
class GameCase(Case):
    """A search at each of Pacman's turns in a fixed game. `moves` has all the agents' moves.

    `answers` has a row for each turn, and a column for each right way to search (with `Stop` or
    without). If `one_way` is true, as in the courses, all the actions must fit the same column.
    """

    maze: Maze
    ghosts: int
    depth: int
    seed: int
    moves: tuple[str, ...] = ()
    answers: tuple[tuple[TurnAnswer, ...], ...] = ()
    one_way: bool = True
    seconds: float = 120


class Scale(NamedTuple):
    """Each threshold that is reached earns a point. Below the minimum, the test earns none."""

    minimum: float | None = None
    thresholds: tuple[float, ...] = ()


class Ghost(NamedTuple):
    kind: str
    arguments: dict[str, Any]
    source: str = ""  # the text of the file that defines an instructor's own ghost


@dataclass(frozen=True, kw_only=True)
class PlayCase(Case):
    """Whole games, played by the student's agent. `seconds` is its time for each."""

    options: dict[str, str | int]
    maze: Maze
    ghosts: tuple[Ghost, ...]
    games: int
    seed: int
    seconds: float
    score: Scale = field(default_factory=Scale)
    wins: Scale = field(default_factory=Scale)
    in_time: Scale = field(default_factory=Scale)
    note: str = ""
    practice: bool = False  # no points: a hidden case with another seed gives the mark


@dataclass(frozen=True, kw_only=True)
class BandsCase(PlayCase):
    """Games that are marked by score bands. A crash or a time-out ends them with no points.

    `table` has rows of (lowest average score, points), in rising order.
    """

    table: tuple[tuple[float, float], ...]
    full_points: float
    move_seconds: float


@dataclass(frozen=True)
class Question:
    """A question's tests and points. `visibility` is the default for its tests.

    If the course's own grader must mark it, `course_grader` says why. Its cases are then used
    only to diagnose a mistake.
    """

    name: str
    max_points: float
    cases: tuple[Case, ...]
    all_or_nothing: bool = True
    depends: tuple[str, ...] = ()
    visibility: str = VISIBLE
    course_grader: str = ""
    folder: str = ""  # the name of its folder of tests, which need not be its own name


@dataclass(frozen=True)
class Suite:
    """The questions to grade, and the rules that they follow.

    `ties` is None if either tie rule passes. `ghost_order` is the course whose ghosts play.
    The `course_` fields are for a course with its own grader: that grader's files by their paths,
    the command that runs it on each question, and the paths where it expects the student's files.
    """

    questions: tuple[Question, ...]
    ties: Ties | None
    ghost_order: Course
    notes: tuple[str, ...]
    built_in: bool = False
    level: str = ""
    edition: Edition = field(default_factory=Edition)
    course_files: Mapping[str, bytes] = field(default_factory=dict)
    course_commands: dict[str, tuple[str, ...]] = field(default_factory=dict)
    course_student_paths: tuple[str, ...] = ()
    course_withheld: tuple[str, ...] = ()  # modules that only the instructor's own answer imports
    given_files: Mapping[str, bytes] = field(default_factory=dict)  # `hand_out`, by their paths

    @property
    def instructors_notes(self) -> list[str]:
        """Return the suite's notes and those of its games."""
        cases = (case for question in self.questions for case in question.cases)
        mazes = (case.note for case in cases if isinstance(case, PlayCase) and case.note)
        return [*self.notes, *dict.fromkeys(mazes)]


def chosen_questions(listing: str, known: Iterable[str]) -> list[str]:
    """Return the questions that `-q q1,q2` names, in any letter case."""
    names = {name.lower(): name for name in known}
    chosen = [name.strip() for name in listing.split(",")]
    for name in chosen:
        if name.lower() not in names:
            raise unknown_name("question", name, names.values())
    return list(dict.fromkeys(names[name.lower()] for name in chosen))
