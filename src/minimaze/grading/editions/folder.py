"""Read an instructor's folder, and choose the files that its own grader needs.

Its Python files are read here, and never run. A student's code runs beside the chosen files, so
they must not include a solution, a roster or a note.
"""

import ast
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from minimaze.course.multiAgents import SOLVED
from minimaze.errors import LimitError, MinimazeError
from minimaze.grading.cases.fields import plain
from minimaze.grading.cases.folder import Folder
from minimaze.grading.student_file import labels
from minimaze.pacman.edition import EDITION_FILE, STUDENT_FILE, Edition, read_edition
from minimaze.usercode.loader import ENGINE_MODULES

# The courses give students these. In some projects, only the students' own files import them.
LIBRARY = (
    *ENGINE_MODULES,
    *("learningAgents", "featureExtractors", "mdp", "environment"),
    *("busters", "distanceCalculator", "bayesNet", "hunters"),
)
# These use patterns instead of `ast`, because the files may be Python 2.
_COMMENT = re.compile(r'(?s)""".*?"""|#[^\n]*')
_IMPORT = re.compile(
    r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)[\w. ]* import|import[ \t]+([\w., ]+))"
)
_LOAD = re.compile(r"""(?i)(?:load|import)\w*\(\s*['"](\w+)['"]""")
_QUOTED = re.compile(r"""['"]([\w./ -]+)['"]""")
_FOLDER = re.compile(r"""['"](?:\./)?([\w-]+)/|(?:join|listdir|Path)\(\s*['"]([\w-]+)['"]""")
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
PARTS_GRADER = "grader.py"  # a grader that lists its own parts, and has no folder of tests
MAX_BYTES = 100_000_000


def imports(code: str) -> set[str]:
    """Return the top-level names of the modules that the code imports, or loads by their names."""
    code = _COMMENT.sub("", code)
    listed = (first or several for first, several in _IMPORT.findall(code))
    names = (name for each in listed for name in re.findall(r"(?:^|,)\s*(\w+)", each))
    return {*names, *_LOAD.findall(code)}


def reachable(starts: Iterable[str], sources: Mapping[str, str]) -> set[str]:
    """Return the `starts`, and all modules in `sources` that they import, even indirectly."""
    found = [name for name in starts if name in sources]
    for name in found:
        found += sorted(imports(sources[name]) & sources.keys() - {*found})
    return set(found)


def library_modules(names: Iterable[str]) -> list[str]:
    """Return the names that belong to the courses' engine or library, in any spelling."""
    library = set(map(plain, LIBRARY))
    return [name for name in names if plain(name) in library]


def named_files(code: str, tests: str) -> Iterator[str]:
    """Yield the names of the files and folders that a grader's code or its tests may open."""
    code = _COMMENT.sub("", code)
    for text in (code, tests):
        yield from (PurePosixPath(name).name for name in _QUOTED.findall(text))
        yield from ("".join(folder) + "/" for folder in _FOLDER.findall(text))


def python_sources(files: Mapping[str, bytes]) -> dict[str, str]:
    """Return the text of each top-level module among the files, by its name."""
    modules = {name[:-3]: content for name, content in files.items() if name.endswith(".py")}
    return {name: as_text(text) for name, text in modules.items() if "/" not in name}


def staff_modules(files: Mapping[str, bytes]) -> set[str]:
    """Return the staff's solution modules, which students must not import."""
    sources = python_sources(files)
    answer = re.compile(rf"(?m)^(?:class|def) (?:{'|'.join(SOLVED)})\b")
    loaded = {name for code in sources.values() for name in _LOAD.findall(_COMMENT.sub("", code))}
    loaded.add("solution")
    staff = {name for name, code in sources.items() if name in loaded or answer.search(code)}
    return staff - reachable(library_modules(sources), sources)


class Findings(NamedTuple):
    """How a course's folder differs from minimaze.

    `difference` is the first difference that our settings cannot match. `not_run` says why its
    engine could not be run, and `not_compared` why its marks could not be compared with ours.
    """

    edition: Edition
    difference: str = ""
    not_run: str = ""
    not_compared: str = ""


@dataclass
class CourseFolder:
    """A course's folder. `tests` is its folder of tests; `test_code` is `--test-case-code`."""

    home: Path
    tests: Path | None = None
    test_code: str | None = None

    @cached_property
    def edition(self) -> Edition:
        """The edition that `minimaze init --adopt` saved, or else the standard one."""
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
        """The file name of the course's grader, or None if it has none."""
        if "autograder" in self.modules and self.tests:
            return self.modules["autograder"].name
        return PARTS_GRADER if {"grader", "graderutil"} <= self.modules.keys() else None

    @cached_property
    def commands(self) -> dict[str, tuple[str, ...]]:
        """The arguments that run the course's grader on each question, by the question's name."""
        if not self.tests or self.grader in (None, PARTS_GRADER):
            return {}
        return {name: self.command("-q", name) for name in Folder(self.tests, Edition()).all_names}

    def command(self, *flags: str) -> tuple[str, ...]:
        """Return the arguments that run its grader with these flags, and no window."""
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
            raise MinimazeError(f"{self.home} lists a student's file outside itself. Fix that.")
        return tuple(sorted(map(str, paths), key=lambda name: not labels(name, STUDENT_FILE)))

    @cached_property
    def student_files(self) -> tuple[str, ...]:
        return tuple(PurePosixPath(path).name for path in self.student_paths)

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The files that its grader and engine import or open, with its tests and mazes.

        The instructor's own copies of the students' files may be solutions, so they are left out.
        """
        paths = {path.name: path for path in self._grader_modules.values()}
        tests = self._within(self.tests, TESTS) if self.tests else {}
        code = "\n".join(map(source, paths.values()))
        test_text = "\n".join(source(path) for path in tests.values() if path.suffix == ".test")
        named = {*named_files(code, test_text), *(f"{name}/" for name in imports(code))}
        for path in sorted(self.home.glob("[!.]*")):
            if f"{path.name}/" in named and path.name not in (TESTS, "layouts"):
                paths |= self._within(path, path.name)
            elif path.name in named and self._is_needed(path) and not is_ours(path):
                paths[path.name] = path
        for name, path in (self._within(self.home / "layouts", "layouts") | tests).items():
            is_test = path.suffix.lower() in (".test", ".solution") or path.stem.upper() == "CONFIG"
            if is_test or path.suffix.lower() == ".lay" or path.name in named:
                paths[name] = path
        if self.test_code:
            paths[Path(self.test_code).name] = self._test_code_file()
        if sum(path.stat().st_size for path in paths.values()) > MAX_BYTES:
            largest = max(paths.values(), key=lambda path: path.stat().st_size)
            raise LimitError(
                f"the course's files in {self.home} are over the limit of {MAX_BYTES:,} bytes. "
                f"Move away those that its grader does not need, such as {largest}."
            )
        return {name: path.read_bytes() for name, path in paths.items()}

    @cached_property
    def withheld(self) -> tuple[str, ...]:
        """The instructor's modules that their own solution imports, but students do not get."""
        copies = filter(Path.is_file, (self.home / name for name in self.student_paths))
        imported = {name for path in copies for name in imports(source(path))}
        here = {path.stem for path in self.modules.values() if self._is_needed(path)}
        own = (imported & here) - {*library_modules(here)}
        return tuple(sorted(own and own - self._grader_modules.keys()))  # most have none to look up

    @cached_property
    def _grader_modules(self) -> dict[str, Path]:
        """The modules that the grader and the engine import, by their names."""
        modules = {path.stem: path for path in self.modules.values() if self._is_needed(path)}
        sources = {name: source(path) for name, path in modules.items()}
        scripts = [Path(name).stem for name in (self.grader or "", self.test_classes)]
        needed = reachable([*scripts, *library_modules(sources)], sources)
        return {name: modules[name] for name in sorted(needed)}

    def _test_code_file(self) -> Path:
        assert self.test_code
        for path in (self.home / self.test_code, self.modules.get(plain(self.test_code[:-3]))):
            if path and path.is_file():
                return path
        raise MinimazeError(f"there is no file {self.test_code}. Check --test-case-code.")

    def _within(self, folder: Path, name: str) -> dict[str, Path]:
        paths = filter(self._is_needed, sorted(folder.rglob("[!.]*")))
        return {f"{name}/{path.relative_to(folder).as_posix()}": path for path in paths}

    def _is_needed(self, path: Path) -> bool:
        is_students = path.name.lower() in map(str.lower, self.student_files)
        return path.is_file() and path.suffix != ".pyc" and not is_students

    def _parameter(self, name: str) -> str:
        """Return the text that projectParams.py assigns to a name, or ""."""
        if "projectparams" in self.modules:
            with suppress(SyntaxError, ValueError):
                for line in reversed(ast.parse(source(self.modules["projectparams"])).body):
                    if isinstance(line, ast.Assign) and ast.unparse(line.targets[0]) == name:
                        return str(ast.literal_eval(line.value))
        return ""


def is_course_folder(home: Path) -> bool:
    """Return whether a folder has a course's own engine or grader, even if it is adopted."""
    if (home / EDITION_FILE).is_file() or is_unchecked(home):
        return True
    markers = ("game.py", "projectParams.py", "project_params.py", "graderUtil.py")
    return any((home / name).is_file() and not is_ours(home / name) for name in markers)


def is_unchecked(home: Path) -> bool:
    """Return whether a folder was adopted with no check of its engine, as version 1.0 did."""
    is_moved = (home / BACKUP / "game.py").is_file() and is_ours(home / "pacman.py")
    return is_moved and not (home / EDITION_FILE).exists()


def is_unfinished(home: Path) -> bool:
    """Return whether an adoption, or its undoing, was stopped before it finished."""
    return any(home.glob(f"{BACKUP}*/{SWAP_FILE}")) and not (home / EDITION_FILE).exists()


def is_ours(path: Path) -> bool:
    """Return whether `minimaze init` wrote this file."""
    return path.is_file() and SIGNATURE in path.read_bytes()


def source(path: Path) -> str:
    return as_text(path.read_bytes())


def as_text(content: bytes) -> str:
    """Return a file's content as text, to search for names. It may not be valid Python 3."""
    return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", errors="replace").read()
