"""What to grade, by which tests and within which limits."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from minimaze.errors import MinimazeError, unknown_name
from minimaze.grading.cases.builtin import built_in_suite
from minimaze.grading.cases.folder import Folder
from minimaze.grading.cases.mixed import mixed_suite
from minimaze.grading.cases.suite import Question, Suite
from minimaze.grading.editions.folder import CourseFolder, is_course_folder, is_ours, is_unfinished
from minimaze.grading.student_file import find_student_file
from minimaze.pacman.courses import WYOMING, Course
from minimaze.pacman.edition import EDITION_FILE, STUDENT_FILE
from minimaze.usercode.limits import Limits

DEFAULT_LEVEL = 5550


@dataclass(frozen=True)
class GradeOptions:
    """The flags of `minimaze grade` that decide a mark, read once and under the same names."""

    question: str | None = None
    test: str | None = None
    test_directory: Path | None = None
    built_in_tests: bool = False
    course: Course | None = None
    level: int = DEFAULT_LEVEL
    student_code: str | None = None
    code_directory: Path = Path()
    test_case_code: str | None = None
    limits: Limits = field(default_factory=Limits)

    def student_file_and_suite(self) -> tuple[Path, Suite]:
        """The tests beside the file say what it is called. A choice between files is noted."""
        named = self.code_directory / (self.student_code or "")
        suite = self.suite(named.parent if named.is_file() else self.code_directory)
        wanted = suite.edition.student_files
        path, note = find_student_file(self.code_directory, self.student_code, wanted)
        return path, replace(suite, notes=(note, *suite.notes)) if note else suite

    def tests_folder(self, *places: Path) -> Path | None:
        """The instructor's tests, in one of `places` or here, or None for our own."""
        if self.built_in_tests:
            return None
        if self.test_directory:
            return self.test_directory
        # A course's own folder outranks tests that lie beside a hand-in.
        homes = (Path(), *places) if is_course_folder(Path()) else (*places, Path())
        return next(filter(Path.is_dir, (home / "test_cases" for home in homes)), None)

    def test_file(self) -> Path:
        assert self.test
        return Path(self.test.removesuffix(".test").removesuffix(".solution") + ".test")

    def suite(self, *places: Path) -> Suite:
        tests = self.tests_folder(*places)
        test = self._existing_test(tests) if self.test else None
        tests = test.resolve().parents[1] if test else tests
        home = tests / ".." if tests else Path()
        if is_unfinished(home):
            raise MinimazeError(
                f"{home.resolve()} is half adopted, or has lost its {EDITION_FILE}. "
                "Run minimaze init --adopt or minimaze init --undo in it."
            )
        if is_course_folder(home) and (test or not self.test):
            if self.test_directory or test or home.resolve() == Path.cwd().resolve():
                return self._course_suite(home, tests, test)
            if not is_ours(home / "pacman.py") and not (home / EDITION_FILE).is_file():
                return self._by_its_tests_alone(home, home / "test_cases")
        elif tests and self.test_directory and is_course_folder(Path()):
            return self._course_suite(Path(), tests, test)
        if test and tests:
            return Folder(tests).single(self.course, test)
        if self.test:
            return self._built_in_test(tests)
        if tests:
            return mixed_suite(Folder(tests), self.course, self.level, self.question)
        return built_in_suite(self.course or WYOMING, self.level, Path(), self.question)

    def folder_to_solve(self, tests: Path) -> Folder:
        """The tests under their edition's rules, for writing their solutions."""
        if not (tests.is_dir() and is_course_folder(tests / "..")):
            return Folder(tests)
        from minimaze.grading.editions.suites import findings_of

        found = findings_of(CourseFolder(tests.resolve().parent, tests))
        if found.difference:
            raise MinimazeError(f"minimaze cannot solve another game's tests: {found.difference}")
        return Folder(tests, found.edition)

    def _by_its_tests_alone(self, home: Path, tests: Path) -> Suite:
        """The folder may be a hand-in, so its engine and grader are neither run nor compared."""
        why = (
            f"{home.resolve()} has a course's own engine, which is run only from an "
            f"instructor's folder. If it is yours, add --test-directory {tests.resolve()}."
        )
        if CourseFolder(home.resolve(), tests).student_files != (STUDENT_FILE,):
            raise MinimazeError(why)
        try:
            suite = mixed_suite(Folder(tests), self.course, self.level, self.question)
        except MinimazeError as error:
            raise MinimazeError(f"{error}\n{why}") from None
        unchecked = f"These marks are by the standard rules, which may not be that course's. {why}"
        return replace(suite, notes=(*suite.notes, unchecked))

    def _course_suite(self, home: Path, tests: Path | None, test: Path | None) -> Suite:
        from minimaze.grading.editions.suites import course_suite  # few runs need it

        folder = CourseFolder(home.resolve(), tests, self.test_case_code)
        return course_suite(
            folder, self.course, self.level, self.question, test, self.built_in_tests
        )

    def _existing_test(self, tests: Path | None) -> Path | None:
        path = self.test_file()
        return next(filter(Path.is_file, [path, *([tests / path] if tests else [])]), None)

    def _built_in_test(self, tests: Path | None) -> Suite:
        path = self.test_file()
        if tests or len(path.parts) != 2:
            raise MinimazeError(
                f"there is no test {path}. Give its path, such as test_cases/q1/NAME."
            )
        suite = built_in_suite(self.course or WYOMING, self.level, Path(), path.parts[0])
        cases = {case.name: case for case in suite.questions[0].cases}
        if (name := path.with_suffix("").as_posix()) not in cases:
            raise unknown_name("test", name, cases)
        return replace(suite, questions=(Question(path.parts[0], 0, (cases[name],), False),))
