"""Find the assignment from the flags and the course's folder, and build its suite of tests."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from minimaze.errors import MinimazeError, unknown_name
from minimaze.grading.assignment import (
    ASSIGNMENT_FILE,
    EVERY_LEVEL,
    Assignment,
    QuestionSpec,
    own_question,
)
from minimaze.grading.assignment_file import built_in_assignment, read_assignment
from minimaze.grading.cases.folder import Folder, entry, rules_note
from minimaze.grading.cases.suite import Question, Suite, chosen_questions
from minimaze.grading.editions.folder import CourseFolder, is_course_folder, is_ours, is_unfinished
from minimaze.grading.student_file import find_student_file
from minimaze.pacman.courses import COURSES, WYOMING, Course
from minimaze.pacman.edition import EDITION_FILE, STUDENT_FILE, Edition, read_edition
from minimaze.usercode.limits import Limits


@dataclass(frozen=True)
class GradeOptions:
    """The flags of `minimaze grade` that decide a mark. Each overrides assignment.toml.

    The methods look for the course's files in the current folder and in `places`.
    """

    question: str | None = None
    test: str | None = None
    test_directory: Path | None = None
    built_in_tests: bool = False
    course: Course | None = None
    level: str | int | None = None
    student_code: str | None = None
    code_directory: Path = Path()
    test_case_code: str | None = None
    limits: Limits = field(default_factory=Limits)
    is_alone: bool = False  # the tests of `-q` or `-t` are all that will be used of a folder

    def assignment(self, *places: Path) -> Assignment:
        """Return the whole assignment. `-q` removes no question, but it can add one of ours."""
        tests, path = self._tests_folder(places), self._assignment_file(places)
        found = self._from_file(path, tests) if path else self._from_folder(tests)
        if self.level and found.levels:
            return replace(found, levels={found.level(self.level): ()})
        return found

    def suite(self, *places: Path) -> Suite:
        """Return the tests that `-q` or `-t` chooses, at the chosen level."""
        if self.test:
            return self._single_test(places)
        assignment = self.assignment(*places)
        suite = self.suite_of(assignment.select(self.question), assignment.level())
        if self.question and suite.course_commands and not assignment.path:
            # With -q, a course's own grader lets no question block another.
            return replace(suite, questions=tuple(replace(q, depends=()) for q in suite.questions))
        return suite

    def student_file_and_suite(self) -> tuple[Path, Suite]:
        """Return the file to grade and its tests. The tests decide which file name is expected."""
        named = self.code_directory / (self.student_code or "")
        options = replace(self, is_alone=bool(self.question or self.test))
        suite = options.suite(named.parent if named.is_file() else self.code_directory)
        if not suite.questions:
            raise MinimazeError("there are no tests to run: these questions are marked by hand.")
        wanted = suite.edition.student_files
        path, note = find_student_file(self.code_directory, self.student_code, wanted)
        return path, replace(suite, notes=(note, *suite.notes)) if note else suite

    def suite_of(self, assignment: Assignment, level: str) -> Suite:
        """Return the tests of an assignment at one level. Questions marked by hand have none."""
        graded = [spec for spec in assignment.questions if not spec.by_hand]
        folder_names = {
            spec.name: (spec.tests or Path(spec.name)).name for spec in graded if not spec.own
        }
        if folder_names:
            suite = self._folder_suite(assignment, ",".join(folder_names.values()))
        else:
            suite = self._empty_suite(assignment)
        read = {question.name: question for question in suite.questions}
        questions = [
            own_question(spec, level, assignment, suite)
            if spec.own
            else _apply_spec(read[folder_names[spec.name]], spec, level)
            for spec in graded
        ]
        commands = suite.course_commands
        return replace(
            suite,
            questions=tuple(questions),
            notes=(*suite.notes, *_notes(assignment, level, suite)),
            level=level,
            course_commands={
                name: commands[old] for name, old in folder_names.items() if old in commands
            },
            given_files={name: path.read_bytes() for name, path in assignment.handed_out().items()},
        )

    def tests_folder(self, *places: Path) -> Path | None:
        """Return the folder of the instructor's tests, or None if all the tests are ours."""
        if self._assignment_file(places):
            return self.assignment(*places).tests
        return self._tests_folder(places)

    def test_file(self) -> Path:
        """Return the .test file that `-t` names."""
        assert self.test
        return Path(self.test.removesuffix(".test").removesuffix(".solution") + ".test")

    def folder_to_solve(self, tests: Path) -> Folder:
        """Return a folder of tests with its edition's rules, for --generate-solutions."""
        if not (tests.is_dir() and is_course_folder(tests / "..")):
            return Folder(tests)
        return Folder(tests, self._edition(CourseFolder(tests.resolve().parent, tests))[0])

    def _tests_folder(self, places: tuple[Path, ...]) -> Path | None:
        if self.built_in_tests:
            return None
        if self.test_directory:
            return self.test_directory
        # In a course's own folder, its tests come before any that are beside a hand-in.
        homes = (Path(), *places) if is_course_folder(Path()) else (*places, Path())
        return next(filter(Path.is_dir, (home / "test_cases" for home in homes)), None)

    def _assignment_file(self, places: tuple[Path, ...]) -> Path | None:
        """Return assignment.toml. `places` come last, because a student may have put one there."""
        if self.test_directory:
            places = (self.test_directory / "..",)
        elif self.built_in_tests or is_course_folder(Path()) or Path("test_cases").is_dir():
            places = ()
        for place in (Path(), *places):
            if (path := entry(place, ASSIGNMENT_FILE)).is_file():
                return path
            if (path := entry(place, f"{ASSIGNMENT_FILE}.txt")).is_file():  # as Notepad saves it
                raise MinimazeError(f"rename {path} to {ASSIGNMENT_FILE}, so that it is read.")
        return None

    def _from_file(self, path: Path, tests: Path | None) -> Assignment:
        """Read assignment.toml, and apply the flags that override it."""
        found = read_assignment(path)
        course = self.course or found.course
        named = self.test_directory and self.test_directory.resolve()
        if self.built_in_tests or (named and named != (found.tests or Path()).resolve()):
            other = replace(self, course=course)._from_folder(tests)
            # `out_of` was meant for the file's own questions.
            found = replace(found, questions=other.questions, levels=other.levels, out_of=None)
            course = other.course
        if not course and any(each.own for each in found.questions):
            course = self._course_of(found.tests)
        return replace(found, course=course)

    def _from_folder(self, tests: Path | None) -> Assignment:
        """Return the assignment of a folder that has no assignment.toml."""
        if tests:
            return self._from_test_cases(tests)
        if not (folder := self._course_folder(Path(), None)):
            return built_in_assignment(self.course or WYOMING)
        if self.built_in_tests or not folder.grader:
            course = self.course or COURSES.get(self._edition(folder)[0].course, WYOMING)
            return built_in_assignment(course)
        parts = self._folder_suite(Assignment(Path(), ()), None).questions
        specs = (QuestionSpec(part.name, points={EVERY_LEVEL: part.max_points}) for part in parts)
        return Assignment(Path(), tuple(specs))

    def _from_test_cases(self, tests: Path) -> Assignment:
        """Return a folder's questions. If `-q` lists one that it lacks, add ours of that name."""
        course_folder = self._course_folder(tests / "..", tests)
        folder = Folder(tests, has_grader=bool(course_folder and course_folder.commands))
        listed = [name.strip() for name in self.question.split(",")] if self.question else []
        unordered = folder.names(",".join(filter(folder.has, listed)))
        questions = tuple(
            QuestionSpec(
                name,
                points={EVERY_LEVEL: folder.max_points(name)},
                depends=folder.depends(name),
                tests=tests / name,
            )
            for name in folder.with_dependencies([*folder.names(None), *unordered])
        )
        if not (lacking := [name for name in listed if not folder.has(name)]):
            return Assignment(tests / "..", questions, course=self.course)
        ours = built_in_assignment(self._course_of(tests), tests / "..")
        known = [*folder.all_names, *(each.name for each in ours.questions)]
        chosen_questions(",".join(lacking), known)  # so that an error suggests from both lists
        return replace(ours, questions=questions + ours.select(",".join(lacking)).questions)

    def _course_of(self, tests: Path | None) -> Course:
        """Return the course whose ghost order the solutions follow, or else `--course`."""
        folder = self._course_folder(tests / "..", tests) if tests else None
        edition = self._edition(folder)[0] if folder else None
        return (tests and Folder(tests, edition).ghost_order) or self.course or WYOMING

    def _course_folder(self, home: Path, tests: Path | None) -> CourseFolder | None:
        """Return the folder with the course's own engine and grader, if we may run its code.

        We may if it is the current folder, or a flag names it. Any other could be a hand-in.
        """
        if is_unfinished(home):
            raise MinimazeError(
                f"{home.resolve()} is half adopted, or has lost its {EDITION_FILE}. "
                "Run minimaze init --adopt or minimaze init --undo in it."
            )
        is_named = self.test_directory or (self.test and tests)
        if is_course_folder(home) and (is_named or home.resolve() == Path.cwd().resolve()):
            return CourseFolder(home.resolve(), tests, self.test_case_code)
        if self.test_directory and is_course_folder(Path()):
            return CourseFolder(Path.cwd(), tests, self.test_case_code)
        return None

    def _edition(self, folder: CourseFolder) -> tuple[Edition, list[str]]:
        """Return the edition that a course's engine plays, with notes on it."""
        from minimaze.grading.editions.suites import edition_notes, findings_of  # few runs need it

        found = findings_of(folder)
        if found.difference:
            raise MinimazeError(
                f"minimaze's own tests and search do not fit the game in {folder.home}: "
                f"{found.difference}"
            )
        return found.edition, edition_notes(found)

    def _empty_suite(self, assignment: Assignment) -> Suite:
        """Return a suite with rules but no questions yet, for when all the tests are ours."""
        course, home = assignment.course or WYOMING, assignment.home
        folder = self._course_folder(home, None)
        edition, notes = self._edition(folder) if folder else (read_edition(home), [])
        title = f"Tests: minimaze's own, for the {course.name} course"
        notes = [title, *rules_note(course.ties, course).splitlines(), *notes]
        if all(each.by_hand for each in assignment.questions):
            notes = []
        return Suite((), course.ties, course, tuple(notes), built_in=True, edition=edition)

    def _folder_suite(
        self, assignment: Assignment, listing: str | None, test: Path | None = None
    ) -> Suite:
        """Return the questions of a folder of tests, or of a course's own grader."""
        tests, course = test.resolve().parents[1] if test else assignment.tests, assignment.course
        home = tests / ".." if tests else Path()
        if folder := self._course_folder(home, tests):
            from minimaze.grading.editions.suites import course_suite  # few runs need it

            if has_own := any(each.own for each in assignment.questions):
                self._edition(folder)  # raises an error if our tests do not fit this game
            return course_suite(folder, course, listing, test, self.is_alone and not has_own)
        assert tests
        if test:
            return Folder(tests).single(course, test)
        runs_on_ours = is_ours(home / "pacman.py") or (home / EDITION_FILE).exists()
        if is_course_folder(home) and not runs_on_ours:
            return _suite_without_engine(tests, course, listing)
        return Folder(tests).suite(course, listing)

    def _single_test(self, places: tuple[Path, ...]) -> Suite:
        """Return the test that `-t` names: a file, or else one of minimaze's own tests."""
        path, tests = self.test_file(), self.tests_folder(*places)
        for test in filter(Path.is_file, [path, *([tests / path] if tests else [])]):
            file = self._assignment_file((test.resolve().parent.parent.parent,))
            course = self.course or (read_assignment(file).course if file else None)
            return self._folder_suite(Assignment(Path(), (), course=course), None, test)
        own = [each.name for each in self.assignment(*places).questions if each.own]
        if len(path.parts) != 2 or path.parts[0] not in own:
            raise MinimazeError(
                f"there is no test {path}. Give its path, such as test_cases/q1/NAME."
            )
        suite = replace(self, test=None, question=path.parts[0]).suite(*places)
        cases = {case.name: case for case in suite.questions[-1].cases}
        if (name := path.with_suffix("").as_posix()) not in cases:
            raise unknown_name("test", name, cases)
        return replace(suite, questions=(Question(path.parts[0], 0, (cases[name],), False),))


def _suite_without_engine(tests: Path, course: Course | None, listing: str | None) -> Suite:
    """Return the tests of a folder that may be a hand-in, without running its engine or grader."""
    home = tests.resolve().parent
    why = (
        f"{home} has a course's own engine, which is run only from an "
        f"instructor's folder. If it is yours, add --test-directory {tests.resolve()}."
    )
    if CourseFolder(home, tests).student_files != (STUDENT_FILE,):
        raise MinimazeError(why)
    try:
        suite = Folder(tests).suite(course, listing)
    except MinimazeError as error:
        raise MinimazeError(f"{error}\n{why}") from None
    unchecked = f"These marks are by the standard rules, which may not be that course's. {why}"
    return replace(suite, notes=(*suite.notes, unchecked))


def _apply_spec(question: Question, spec: QuestionSpec, level: str) -> Question:
    """Give a folder's question the name, points and `depends` from the assignment."""
    points = spec.points_at(level)
    if points != question.max_points and (question.course_grader or not question.all_or_nothing):
        raise MinimazeError(
            f"question {spec.name}: points is {points:g}, but the tests in {spec.tests} give their "
            f"own points, out of {question.max_points:g}. Remove points, or change those tests."
        )
    # In a kit, the tests that were left out may give the rest of the points.
    if spec.tests and not (spec.practice or question.course_grader or question.all_or_nothing):
        Folder(spec.tests.parent).check_points(spec.tests.name)
    depends = tuple(name.lower() for name in spec.depends)
    return replace(question, name=spec.name, max_points=points, depends=depends)


def _notes(assignment: Assignment, level: str, suite: Suite) -> list[str]:
    """Return the report's lines on whose tests are used, the level, and marking by hand."""
    notes = []
    if (own := [each.name for each in assignment.questions if each.own]) and not suite.built_in:
        notes.append(f"By minimaze's own tests: {' '.join(own)}.")
    if any(level in {*each.points, *each.bands} - {EVERY_LEVEL} for each in assignment.questions):
        others = " or ".join(f"--level {each}" for each in assignment.levels if each != level)
        notes.append(f"Level: {level}." + (f" For another, add {others}." if others else ""))
    by_hand = (each for each in assignment.questions if each.by_hand)
    return notes + [f"Marked by hand: {q.name} ({q.points_at(level):g} points)." for q in by_hand]
