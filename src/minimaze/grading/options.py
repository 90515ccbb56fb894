"""What to grade, by which tests and within which limits."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from minimaze.errors import MinimazeError, unknown_name
from minimaze.grading.cases.builtin import built_in_suite
from minimaze.grading.cases.folder import Folder
from minimaze.grading.cases.mixed import mixed_suite
from minimaze.grading.cases.suite import Question, Suite
from minimaze.grading.process import Limits
from minimaze.grading.student_file import find_student_file
from minimaze.pacman.courses import WYOMING, Course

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
        beside = (place / "test_cases" for place in (*places, Path()))
        return self.test_directory or next(filter(Path.is_dir, beside), None)

    def test_file(self) -> Path:
        assert self.test
        return Path(self.test.removesuffix(".test").removesuffix(".solution") + ".test")

    def suite(self, *places: Path) -> Suite:
        tests = self.tests_folder(*places)
        if self.test:
            return self._single_test(tests)
        if tests:
            return mixed_suite(Folder(tests), self.course, self.level, self.question)
        return built_in_suite(self.course or WYOMING, self.level, Path(), self.question)

    def _single_test(self, tests: Path | None) -> Suite:
        path = self.test_file()
        for found in filter(Path.is_file, [path, *([tests / path] if tests else [])]):
            return Folder(found.resolve().parents[1]).single(self.course, found)
        if tests or len(path.parts) != 2:
            raise MinimazeError(
                f"there is no test {path}. Give its path, such as test_cases/q1/NAME."
            )
        suite = built_in_suite(self.course or WYOMING, self.level, Path(), path.parts[0])
        cases = {case.name: case for case in suite.questions[0].cases}
        if (name := path.with_suffix("").as_posix()) not in cases:
            raise unknown_name("test", name, cases)
        return replace(suite, questions=(Question(path.parts[0], 0, (cases[name],), False),))
