"""What an instructor's folder holds. Its Python files are read here, and never run."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from minimaze.errors import LimitError, MinimazeError
from minimaze.grading.cases.fields import plain
from minimaze.grading.cases.folder import Folder
from minimaze.grading.student_file import labels
from minimaze.pacman.edition import EDITION_FILE, STUDENT_FILE, Edition, read_edition
from minimaze.usercode.loader import ENGINE_MODULES

OLD_ENGINE = (
    *ENGINE_MODULES,
    "autograder",
    "grading",
    "graphicsDisplay",
    "graphicsUtils",
    "multiagentTestClasses",
    "projectParams",
    "testClasses",
    "testParser",
)
SIGNATURE = b"Written by `minimaze init`."
TESTS = "test_cases"
BACKUP = "old_engine"
SWAP_FILE = "minimaze-adoption.json"  # in the backup: what adoption moved and wrote
PARTS_GRADER = "grader.py"  # has parts, which it lists itself, in place of a folder of tests
MAX_BYTES = 100_000_000
_NEVER_NEEDED = (".zip", ".pyc", ".pdf", ".html", ".jsonl", ".gif", ".xlsx")


class Findings(NamedTuple):
    """`difference` is the first that no setting removes. `not_run` says why none could be seen.

    `not_compared` says why the tests' classes are taken to mean what they usually do.
    """

    edition: Edition
    difference: str = ""
    not_run: str = ""
    not_compared: str = ""


@dataclass
class CourseFolder:
    """`tests` is its folder of tests, if it has one. `test_code` is `--test-case-code`."""

    home: Path
    tests: Path | None = None
    test_code: str | None = None

    @cached_property
    def edition(self) -> Edition:
        """What adoption found, if it has been adopted."""
        return Edition(old_engine=BACKUP) if is_unchecked(self.home) else read_edition(self.home)

    @property
    def is_adopted(self) -> bool:
        return (self.home / EDITION_FILE).is_file()

    @cached_property
    def modules(self) -> dict[str, Path]:
        """The course's own Python files by their `plain` names, wherever adoption has put them."""
        folders = [self.home, *filter(self.home.__ne__, [self.home / self.edition.old_engine])]
        paths = (path for folder in folders for path in sorted(folder.glob("[!.]*.py")))
        return {plain(path.stem): path for path in paths if path.is_file() and not is_ours(path)}

    @property
    def has_engine(self) -> bool:
        return "pacman" in self.modules or "game" in self.modules

    @cached_property
    def grader(self) -> str | None:
        """The name of the file that grades."""
        if "autograder" in self.modules and self.tests:
            return self.modules["autograder"].name
        return PARTS_GRADER if {"grader", "graderutil"} <= self.modules.keys() else None

    @cached_property
    def commands(self) -> dict[str, tuple[str, ...]]:
        """How its grader is told to grade each question of its tests."""
        if not self.tests or self.grader in (None, PARTS_GRADER):
            return {}
        return {name: self.command("-q", name) for name in Folder(self.tests, Edition()).all_names}

    def command(self, *flags: str) -> tuple[str, ...]:
        assert self.grader
        text = source(self.modules["autograder"])
        quiet = [flag for flag in ("--no-graphics", "--no_graphics") if flag in text][:1]
        code = ["--test-case-code", Path(self.test_code).name] if self.test_code else []
        return (self.grader, *flags, *quiet, *code)

    @cached_property
    def test_classes(self) -> str:
        return self.test_code or self._parameter("PROJECT_TEST_CLASSES")

    @cached_property
    def student_paths(self) -> tuple[str, ...]:
        """Where the grader looks for the student's files, the one with the agents first."""
        if self.is_adopted and "projectparams" not in self.modules:
            return self.edition.student_files
        listed = [name.strip() for name in self._parameter("STUDENT_CODE_DEFAULT").split(",")]
        if not any(listed) and "grader" in self.modules:
            loaded = re.findall(r"""\.load\(\s*['"](\w+)['"]""", source(self.modules["grader"]))
            listed = [f"{name}.py" for name in loaded if name != "solution"]
        if not any(listed):  # an engine looks for agents in files that it names
            engine = source(self.modules["pacman"]) if "pacman" in self.modules else ""
            named = [name for name in ("submission.py",) if name in engine]
            listed = named or ["multi_agents.py" if "def get_score" in engine else STUDENT_FILE]
        paths = [PurePosixPath(name) for name in listed if name]
        if any(path.is_absolute() or ".." in path.parts for path in paths):
            raise MinimazeError(f"{self.home} lists a student's file outside itself. Mend that.")
        return tuple(sorted(map(str, paths), key=lambda name: not labels(name, STUDENT_FILE)))

    @cached_property
    def student_files(self) -> tuple[str, ...]:
        return tuple(PurePosixPath(path).name for path in self.student_paths)

    @cached_property
    def files(self) -> dict[str, bytes]:
        """All that its engine and grader may need, as it was before adoption, less students' work.

        The instructor's own copies of the students' files may be solutions, so they are left out.
        """
        paths = {path.name: path for path in self._loose(self.home)}
        if self.edition.old_engine:
            paths |= {path.name: path for path in self._loose(self.home / self.edition.old_engine)}
        code = "".join(source(path) for path in paths.values() if path.suffix == ".py")
        tests = dict(self._within(self.tests, TESTS)) if self.tests else {}
        if data := [name for name, path in paths.items() if path.suffix != ".py"]:
            # A roster that lies here must not be put before students' code.
            text = code + "".join(source(path) for path in tests.values() if path.suffix == ".test")
            for name in data:
                if not re.search(rf"""['"/]{re.escape(Path(name).stem)}['".]""", text):
                    del paths[name]
        for folder in sorted(self.home.glob("[!._]*")):
            named = re.search(rf"""(['"]|import |from ){re.escape(folder.name)}['"/. \n]""", code)
            is_hand_ins = (
                any(map(self._is_students, folder.glob("*/*.py")))
                or (folder / "gradebook.csv").is_file()
            )
            if folder.name not in (TESTS, self.edition.old_engine) and named and not is_hand_ins:
                paths |= dict(self._within(folder, folder.name))
        paths |= dict(self._within(self.home / "layouts", "layouts")) | tests
        if self.test_code:
            paths[Path(self.test_code).name] = self._test_code_file()
        if sum(path.stat().st_size for path in paths.values()) > MAX_BYTES:
            largest = max(paths.values(), key=lambda path: path.stat().st_size)
            raise LimitError(
                f"the course's files in {self.home} are over the limit of {MAX_BYTES:,} bytes. "
                f"Move away those that its grader does not need, such as {largest}."
            )
        return {name: path.read_bytes() for name, path in paths.items()}

    def _test_code_file(self) -> Path:
        assert self.test_code
        for path in (self.home / self.test_code, self.modules.get(plain(self.test_code[:-3]))):
            if path and path.is_file():
                return path
        raise MinimazeError(f"there is no file {self.test_code}. Check --test-case-code.")

    def _loose(self, folder: Path) -> Iterator[Path]:
        for path in sorted(folder.glob("[!.]*")):
            ours = path.name.startswith("minimaze-") or (path.suffix == ".py" and is_ours(path))
            if self._is_needed(path) and not ours:
                yield path

    def _within(self, folder: Path, name: str) -> Iterator[tuple[str, Path]]:
        for path in sorted(folder.rglob("[!.]*")):
            if self._is_needed(path):
                yield f"{name}/{path.relative_to(folder).as_posix()}", path

    def _is_needed(self, path: Path) -> bool:
        return path.is_file() and path.suffix not in _NEVER_NEEDED and not self._is_students(path)

    def _is_students(self, path: Path) -> bool:
        """search.py and ada_search.py are, unless the course's own code imports the second."""
        if path.suffix != ".py" or not any(labels(path.name, each) for each in self.student_files):
            return path.name in self.student_files
        is_listed = path.name.lower() in map(str.lower, self.student_files)
        return is_listed or not (path.stem in self._imported or path.name == self.test_classes)

    @cached_property
    def _imported(self) -> set[str]:
        code = "\n".join(map(source, self.modules.values()))
        return set(re.findall(r"(?m)^\s*(?:from|import)\s+(\w+)", code))

    def _parameter(self, name: str) -> str:
        """A text that projectParams.py assigns."""
        if "projectparams" in self.modules:
            with suppress(SyntaxError, ValueError):
                for line in reversed(ast.parse(source(self.modules["projectparams"])).body):
                    if isinstance(line, ast.Assign) and ast.unparse(line.targets[0]) == name:
                        return str(ast.literal_eval(line.value))
        return ""


def is_course_folder(home: Path) -> bool:
    """Whether it has a course's own engine or grader, in place or moved aside by adoption."""
    if (home / EDITION_FILE).is_file() or is_unchecked(home):
        return True
    telling = ("game.py", "projectParams.py", "project_params.py", "graderUtil.py")
    return any((home / name).is_file() and not is_ours(home / name) for name in telling)


def is_unchecked(home: Path) -> bool:
    """Whether version 1.0 adopted it, which moved the engine aside without looking at it."""
    is_moved = (home / BACKUP / "game.py").is_file() and is_ours(home / "pacman.py")
    return is_moved and not (home / EDITION_FILE).exists()


def is_unfinished(home: Path) -> bool:
    """Whether an adoption, or its undoing, was cut short."""
    return any(home.glob(f"{BACKUP}*/{SWAP_FILE}")) and not (home / EDITION_FILE).exists()


def is_ours(path: Path) -> bool:
    return path.is_file() and SIGNATURE in path.read_bytes()


def source(path: Path) -> str:
    return path.read_bytes().decode("utf-8-sig", errors="replace")


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
