"""What a mark depends on besides the hand-in and the tests: Python, packages and shared folders."""

import sys
from collections.abc import Iterable, Mapping
from importlib.machinery import PathFinder
from pathlib import Path

from minimaze.classroom.marks.record import digest
from minimaze.grading.cases.suite import Suite
from minimaze.grading.editions.folder import as_text, imports
from minimaze.usercode.limits import Limits
from minimaze.usercode.sandbox import import_path


class Environment:
    """What hand-ins can import and read on this machine, when they run a suite."""

    def __init__(self, suite: Suite, limits: Limits) -> None:
        self._import_path = import_path(limits)
        needed = imported_by({**suite.given_files, **suite.course_files})
        shared = (path for folder in limits.readable for path in Path(folder).rglob("*"))
        files = sorted(path for path in shared if path.is_file() and path.suffix != ".pyc")
        times = {file: _last_change(file) for file in files}
        self._common = digest(ascii([sys.version_info[:2], self._packages(needed), times]).encode())

    def digest_for(self, modules: Iterable[str]) -> str:
        """Return a digest of all that could change the marks of work that imports these modules."""
        return digest(ascii([self._common, self._packages(modules)]).encode())

    def _packages(self, modules: Iterable[str]) -> dict[str, int]:
        """Return the modules that are installed, and when each last changed."""
        names = (name for name in modules if name not in sys.stdlib_module_names)
        specs = filter(None, (PathFinder.find_spec(name, self._import_path) for name in names))
        return {spec.name: _last_change(Path(str(spec.origin))) for spec in specs}


def imported_by(files: Mapping[str, bytes]) -> tuple[str, ...]:
    """Return the modules that the Python files among these import."""
    sources = (as_text(content) for name, content in files.items() if name.endswith(".py"))
    return tuple(sorted({module for source in sources for module in imports(source)}))


def _last_change(file: Path) -> int:
    return file.stat().st_mtime_ns if file.is_file() else 0  # a package may have no file
