"""An instructor's `test_cases` folder: its questions, and the rules that its solutions follow."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from minimaze.errors import MinimazeError, UnknownNameError
from minimaze.grading.cases import casefiles
from minimaze.grading.cases.fields import BrokenTestError, Fields, WrongKeyError
from minimaze.grading.cases.suite import (
    VISIBILITIES,
    VISIBLE,
    Case,
    GameCase,
    PlayCase,
    Question,
    Suite,
    TreeCase,
    chosen_questions,
)
from minimaze.pacman.courses import COURSES, WYOMING, Course
from minimaze.pacman.edition import Edition, read_edition
from minimaze.search.algorithms import ALGORITHMS, Ties

TEST_FILES = "[!#~.]*.[tT][eE][sS][tT]"  # without the backups that editors leave
ALL_OR_NOTHING = {"passalltestsquestion": True, "partialcreditquestion": False}
TIE_RULES = {"cut": "v >= beta, v <= alpha", "keep": "v > beta, v < alpha"}
ASK_FOR_COURSE = "Add --course wyoming or --course berkeley."


def rules_note(ties: Ties | None, order: Course | None) -> str:
    """Return two lines for the report: the tie rule and the ghost order."""
    rule = f"cut when {TIE_RULES[ties]}" if ties else "either passes"
    owner = next((f" ({c.name})" for c in COURSES.values() if c.ties == ties), "")
    draws = f"{', '.join(order.draw_order)} ({order.name})" if order else "not needed"
    return f"Tie rule: {rule}{owner}.\nGhost order: {draws}."


def entry(folder: Path, name: str) -> Path:
    """Return the path of a file in a folder, whatever the letter case of its name."""
    if (folder / name).exists():
        return folder / name
    return next((p for p in folder.glob("*") if p.name.lower() == name.lower()), folder / name)


def visibility(path: Path) -> str:
    """Return the visibility that a test states, or else its question's or its folder's CONFIG."""
    configs = (entry(path.parent.parent, "CONFIG"), entry(path.parent, "CONFIG"))
    files = [Fields(each) for each in (*configs, path) if each.exists()]
    return _last_value(files, "visibility", VISIBILITIES, VISIBLE)


def is_all_hidden(question: Path) -> bool:
    """Return whether every test in a question's folder is hidden."""
    files = list(question.glob(TEST_FILES)) or [entry(question, "CONFIG")]
    return all(visibility(path) != VISIBLE for path in files)


def has_hidden_tests(question: Path) -> bool:
    return any(visibility(path) != VISIBLE for path in question.glob(TEST_FILES))


def visible_files(tests: Path, without: Collection[str] = ()) -> dict[str, bytes]:
    """Return the visible tests with their solutions and CONFIGs, by their paths in `tests`.

    The CONFIGs name no question that is hidden, or that is in `without`.
    """
    folders = (each for each in sorted(tests.glob("[!.]*")) if each.is_dir())
    kept = [each for each in folders if each.name not in without and not is_all_hidden(each)]
    names = {each.name.lower() for each in kept}

    def without_others(listing: re.Match[str]) -> str:
        listed = [name for name in listing[2].split() if name.lower() in names]
        return f'{listing[1]}"{" ".join(listed)}"' if listed else ""

    files = {}
    for config in filter(Path.exists, (entry(each, "CONFIG") for each in (tests, *kept))):
        listings = r'(?im)^(\s*(?:order|depends)\s*:\s*)"+([^"]*)"+'
        files[config] = re.sub(listings, without_others, Fields(config).source).encode()
    for test in (test for each in kept for test in sorted(each.glob(TEST_FILES))):
        pair = (test, entry(test.parent, f"{test.stem}.solution"))
        if visibility(test) == VISIBLE:
            files |= {path: path.read_bytes() for path in pair if path.exists()}
    return {path.relative_to(tests).as_posix(): content for path, content in files.items()}


def _last_value(files: list[Fields], key: str, choices: Collection[str], default: str) -> str:
    """Return a key's value in the last of the files that has it."""
    for fields in files:
        if fields.text(key, ""):
            default = fields.choice(key, choices, default)
    return default


class Folder:
    """A `test_cases` folder. Its `edition` is that of the course's folder, unless one is given.

    With `has_grader`, a question that we cannot read is left to the course's own grader.
    """

    def __init__(
        self, path: Path, edition: Edition | None = None, has_grader: bool = False
    ) -> None:
        if not path.is_dir():
            raise MinimazeError(f"there is no folder {path}. Check --test-directory.")
        self.path, self.has_grader = path, has_grader
        self.edition = edition or read_edition(path / "..")
        # Each file is parsed, and each solution checked, only once.
        self._fields, self.read = cache(Fields), cache(self._read)
        self._solutions = cache(self._read_solution)
        self._real_name = cache(lambda folder: folder.resolve().name)

    def suite(
        self, course: Course | None, question: str | None = None, is_alone: bool = False
    ) -> Suite:
        """Return the questions in order, each after those that it depends on.

        If it `is_alone`, with no tests to be added, a suite of whole games needs no tie rule.
        """
        questions = list(map(self.question, self.with_dependencies(self.names(question))))
        needs_ties = not is_alone or any(
            each.course_grader or not all(isinstance(case, PlayCase) for case in each.cases)
            for each in questions
        )
        return self._suite(course, questions, needs_ties)

    def with_dependencies(self, names: list[str]) -> list[str]:
        """Return these questions once each, after those that they depend on."""
        ordered = (each for name in names for each in self._dependency_order(name, ()))
        return list(dict.fromkeys(ordered))

    def depends(self, question: str) -> tuple[str, ...]:
        return tuple(self._listed(self._config(question), "depends"))

    def max_points(self, question: str) -> float:
        config = self._config(question)
        points = config.number(config.text("max_points"), config.line("max_points"))
        return int(points) if points.is_integer() else points

    def single(self, course: Course | None, test: Path) -> Suite:
        """Return a suite of one test, whose question has no points."""
        name = test.resolve().parent.name
        question = Question(name, 0, (), False, folder=name)
        question = self._with_cases(question, lambda: (self._with_solution(test),))
        return self._suite(course, [question])

    def check_points(self, question: str) -> None:
        """Raise an error if the thresholds of a question's tests cannot add up to its points."""
        keys = [f"{measure}Thresholds" for measure in casefiles.MEASURES]
        best = sum(
            len(self._fields(test).numbers(k)) for test in self.tests(question) for k in keys
        )
        if best < (points := self.max_points(question)):
            raise self._config(question).error(
                "max_points",
                f"nobody can reach {points:g} points: each threshold earns one, and the tests "
                f"have {best}. Change max_points, or the thresholds.",
            )

    @property
    def all_names(self) -> list[str]:
        return list(self._names.values())

    def names(self, questions: str | None) -> list[str]:
        """Return the questions that `-q` lists, or else those of the folder's `order`."""
        known, config = self._names, entry(self.path, "CONFIG")
        if not known:
            raise MinimazeError(f"{self.path} has no questions: folders such as q1, with a CONFIG.")
        if questions:
            try:
                return chosen_questions(questions, known.values())
            except UnknownNameError as error:
                ours = "For minimaze's own questions, add --built-in-tests."
                raise UnknownNameError(f"{self.path}: {error} {ours}") from None
        if not config.exists():
            return list(known.values())
        casefiles.check_keys(fields := self._fields(config), "order", self.path / "..")
        if "order" not in fields:
            return list(known.values())
        if not (names := self._listed(fields, "order")):
            raise fields.error("order", 'no question is listed. Write order: "q1 q2".')
        return names

    def has(self, question: str) -> bool:
        return question.strip().lower() in self._names

    def tests(self, question: str) -> list[Path]:
        """Return a question's .test files, except those that are disabled."""
        paths = sorted((self.path / question).glob(TEST_FILES), key=lambda path: path.name)
        return [path for path in paths if self._fields(path).text("disabled", "").lower() != "true"]

    def _read(self, path: Path) -> tuple[Case, Fields]:
        """Return a test without its solution, and its file's fields."""
        name = f"{self._real_name(self.path)}/{self._real_name(path.parent)}/{path.name}"
        fields, configs = self._fields(path), (entry(f, "CONFIG") for f in (self.path, path.parent))
        files = [*(self._fields(each) for each in configs if each.exists()), fields]
        case = casefiles.read_case(fields, name, self.path.absolute() / "..", self.edition.rules)
        algorithm: Any = _last_value(files, "algorithm", ALGORITHMS, "") or None
        seen = _last_value(files, "visibility", VISIBILITIES, VISIBLE)
        return replace(case, visibility=seen, stated_algorithm=algorithm), fields

    @cached_property
    def ghost_order(self) -> Course | None:
        """Return the one order that reproduces the folder's games, if there is one."""
        if self.edition.course or self.edition.rules.draw_order is not None:
            return COURSES.get(self.edition.course, WYOMING)  # the edition decides
        implied = {next(iter(fits)) for fits in self._tests_of(GameCase) if len(fits) == 1}
        return implied.pop() if len(implied) == 1 else None

    @cached_property
    def ties(self) -> Ties | None:
        """Return the one rule that reproduces the alpha-beta solutions, if there is one."""
        for kind in (TreeCase, GameCase):  # trees are much quicker
            cases = (next(iter(fits.values())) for fits in self._tests_of(kind, "alphabeta"))
            fitting = list(map(casefiles.fitting_ties, cases))
            if implied := [rules.pop() for rules in fitting if len(rules) == 1]:
                rule: Ties = max(sorted(implied), key=implied.count)
                return rule
        return None

    def _suite(
        self, course: Course | None, questions: list[Question], needs_ties: bool = True
    ) -> Suite:
        stated = course.ties if course else None
        ties = (self.ties or stated) if needs_ties else stated  # finding it reads every test
        order = self.ghost_order or course
        has_games = any(isinstance(case, PlayCase) for each in questions for case in each.cases)
        own_order = self.edition.rules.draw_order is not None
        if has_games and not order:
            raise MinimazeError(
                f"the solutions in {self.path} do not tell in which order its ghosts draw their "
                f"moves. {ASK_FOR_COURSE}"
            )
        notes = [f"Tests: {self.path}"]
        if not all(question.course_grader for question in questions):
            tie_note, order_note = rules_note(ties, order).splitlines()
            notes += [tie_note] if needs_ties else []
            notes += [] if own_order else [order_note]
            if course and not own_order and (ties, order) != (course.ties, course):
                notes.append(
                    f"These come from the solution files, and not from the course {course.name}."
                )
        return Suite(tuple(questions), ties, order or WYOMING, tuple(notes), edition=self.edition)

    @cached_property
    def _names(self) -> dict[str, str]:
        """Return the question folders' names, by their lower case."""
        folders = sorted(path for path in self.path.glob("[!.]*") if path.is_dir())
        folders = [p for p in folders if entry(p, "CONFIG").exists() or any(p.glob("*.test"))]
        return {path.name.lower(): path.name for path in folders}

    def _config(self, question: str) -> Fields:
        return self._fields(entry(self.path / question, "CONFIG"))

    def _listed(self, fields: Fields, key: str) -> list[str]:
        """Return the question folders that a key such as `order` lists."""
        for name in (names := fields.text(key, "").split()):
            if name.lower() not in self._names and not self.has_grader:  # that grader skips it
                raise fields.error(key, f"there is no question folder {self.path / name}.")
        return [self._names[name.lower()] for name in names if name.lower() in self._names]

    def _dependency_order(self, name: str, path: tuple[str, ...]) -> Iterator[str]:
        config = self._config(name)
        if name in path:
            raise config.error("depends", f"{name} depends on itself. Remove one depends.")
        for need in self._listed(config, "depends"):
            yield from self._dependency_order(need, (*path, name))
        yield name

    def question(self, name: str) -> Question:
        """Read one question: its CONFIG, its tests and their solutions."""
        config = self._config(name)
        kind = config.text("class").lower()

        def read_cases() -> tuple[Case, ...]:
            if kind not in ALL_OR_NOTHING:
                raise config.error(
                    "class",
                    f"unknown class {config.text('class')!r}. "
                    "Use PassAllTestsQuestion or PartialCreditQuestion.",
                )
            config.whole("max_points", 0, 1_000_000)
            casefiles.check_keys(config, "class max_points depends", self.path / "..")
            return tuple(map(self._with_solution, self.tests(name)))

        question = Question(
            name,
            self.max_points(name),
            (),
            ALL_OR_NOTHING.get(kind, True),
            tuple(config.text("depends", "").lower().split()),
            visibility(config.path),
            folder=name,
        )
        return self._with_cases(question, read_cases)

    def _with_cases(self, question: Question, read: Callable[[], tuple[Case, ...]]) -> Question:
        """Add a question's tests, or else the reason why the course's grader must mark it."""
        reason = self.edition.course_grader.get(question.name, "")
        if reason and not self.has_grader:
            raise MinimazeError(
                f"{question.name} needs the course's own grader, as {reason}, and that is not "
                f"beside {self.path}. Grade it in the instructor's folder."
            )
        try:
            cases = read()
        except MinimazeError as error:
            if not self.has_grader or isinstance(error, WrongKeyError):
                raise
            cases, reason = (), _why_unreadable(error, self.path)
        if not reason:
            return replace(question, cases=cases)
        # That grader prints the results of all the tests, so one hidden test hides them all.
        seen = [question.visibility]
        for path in (self.path / question.name).glob(TEST_FILES):
            if re.search(b"(?i)visi|hid|secret|private|public|show", path.read_bytes()):
                seen.append(visibility(path))  # we may not be able to parse the other files
        trees = tuple(case for case in cases if isinstance(case, TreeCase))
        seen.sort(key=VISIBILITIES.index)
        return replace(question, cases=trees, visibility=seen[-1], course_grader=reason)

    def _with_solution(self, path: Path) -> Case:
        fits = self._solutions(path)
        return fits.get(self.ghost_order or WYOMING) or next(iter(fits.values()))

    def _read_solution(self, path: Path) -> Mapping[Course, Case]:
        """Return the test with its solution, under each ghost order that it allows."""
        case, fields = self.read(path)
        if isinstance(case, GameCase):
            return casefiles.with_game_solution(case, _solution(path))
        if isinstance(case, TreeCase):
            case = casefiles.with_tree_solution(case, fields, _solution(path))
        return dict.fromkeys(COURSES.values(), case)

    def _tests_of(self, kind: type[Case], algorithm: str = "") -> Iterator[Mapping[Course, Case]]:
        """Yield the tests of one kind, with their solutions. Skip broken ones without an error."""
        for path in sorted(self.path.glob(f"*/{TEST_FILES}")):
            with suppress(MinimazeError):
                case, _ = self.read(path)
                if isinstance(case, kind) and algorithm in ("", case.algorithm):
                    yield self._solutions(path)


def _why_unreadable(error: MinimazeError, tests: Path) -> str:
    if unknown := re.search(r"unknown class '(.*?)'", str(error)):
        return f"minimaze does not know its {unknown[1]}"
    problem = str(error).partition("\n")[0].replace(f"{tests}{os.sep}", "")
    return f"minimaze cannot read it ({problem.partition('. ')[0]})"


def _solution(test: Path) -> Fields:
    path = entry(test.parent, f"{test.stem}.solution")
    if not path.exists():
        raise BrokenTestError(f"{test} has no {path.name}. Write it with --generate-solutions.")
    return Fields(path)
