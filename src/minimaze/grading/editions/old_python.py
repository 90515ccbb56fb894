"""Run a course's script on a current Python, and keep the student's code apart from it.

The arguments are JSON with the `students` files and the `staff` modules, the script, and its flags.
"""

import builtins
import errno
import html
import importlib.machinery
import importlib.util
import json
import os
import re
import runpy
import sys
import traceback
import warnings
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, TextIO

from minimaze.usercode.randomness import protect_games
from minimaze.usercode.tracebacks import is_users_file

_MARKS = re.compile(
    r"(?=(?:Question\s+\S+|Total)\s*:\s*-?[\d.]+\s*/|END PART |\*\*\* (?:PASS|FAIL))"
)
STUDENTS_MARK = "(printed by the student's code) "
HANDED_IN = "handed_in"  # the folder for a student's helper that has the name of a course's file


def supply_what_python_dropped() -> None:
    """Supply `cgi.escape` and `imp`, which Python has dropped, and Tk if it is not installed."""
    cgi = sys.modules["cgi"] = ModuleType("cgi")
    vars(cgi)["escape"] = lambda text, quote=False: html.escape(text, bool(quote))
    imp = sys.modules["imp"] = ModuleType("imp")
    vars(imp).update(
        new_module=ModuleType,
        load_module=lambda name, file, path, details: _load(name, file.name if file else path),
        load_source=lambda name, path, file=None: _load(name, path),
        reload=importlib.reload,
        PY_SOURCE=1,
    )
    if not importlib.util.find_spec("_tkinter"):
        sys.modules["tkinter"] = _NoTk("tkinter")


class _NoTk(ModuleType):
    """A placeholder for tkinter. Engines import it even when they draw nothing."""

    def __getattr__(self, name: str) -> "_NoTk":
        if name.startswith("__"):
            raise AttributeError(name)
        return self


def _load(name: str, path: str) -> ModuleType:
    """Run a file as a module. As `imp` did, this reuses a module that is already loaded."""
    module = sys.modules.setdefault(name, ModuleType(name))
    module.__file__ = path
    loader = importlib.machinery.SourceFileLoader(name, path)
    exec(loader.source_to_code(loader.get_data(path), path), vars(module))
    return module


@cache
def _absolute(path: str) -> str:
    return str(Path.cwd() / path)


def _is_students(frame: FrameType, students: Collection[str]) -> bool:
    return _absolute(frame.f_code.co_filename) in students


def _keep_imports_apart(students: Collection[str], staff: Collection[str]) -> None:
    """Make the student's imports find their own helpers, and never the staff's solution."""
    helpers = {Path(path).stem for path in students if Path(path).parent.name == HANDED_IN}

    def guarded(usual_import: Callable[..., ModuleType]) -> Callable[..., ModuleType]:
        def import_module(name: str, *arguments: Any, **named: Any) -> ModuleType:
            is_staff = name.partition(".")[0] in staff
            if (name in helpers or is_staff) and _is_students(sys._getframe(1), students):
                if name not in helpers:
                    raise ModuleNotFoundError(f"No module named {name!r}", name=name)
                return importlib.import_module(f"{HANDED_IN}.{name}")
            return usual_import(name, *arguments, **named)

        return import_module

    builtins.__import__ = guarded(builtins.__import__)
    importlib.import_module = guarded(importlib.import_module)


def _keep_files_unread(students: Collection[str], staff: Collection[str]) -> None:
    """Refuse the student's code the files of the staff's solution, which the grader may read."""
    secret = {path.resolve() for name in staff if (path := Path(f"{name}.py")).is_file()}

    def check(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.link", "os.rename") or isinstance(arguments[0], int):
            return
        if Path(os.fsdecode(arguments[0])).resolve() in secret:
            frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
            asker = next((f for f in frames if _is_in_a_users_file(f)), None)
            if asker and _is_students(asker, students):
                raise PermissionError(errno.EACCES, "That file is the staff's", arguments[0])

    if secret:
        sys.addaudithook(check)


def _is_in_a_users_file(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return file.endswith(".py") and is_users_file(_absolute(file))


class _Labelled:
    """An output stream that labels a student's line if it looks like the grader's marks."""

    def __init__(self, stream: TextIO, students: Collection[str]) -> None:
        self._stream, self._students = stream, students

    def write(self, text: str) -> int:
        if _is_students(sys._getframe(1), self._students):
            text = _MARKS.sub(STUDENTS_MARK, text)
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def main() -> None:
    _, request, *sys.argv = sys.argv
    lists = json.loads(request)
    students = {str(Path.cwd() / name) for name in lists.get("students", ())}
    _keep_imports_apart(students, lists.get("staff", ()))
    _keep_files_unread(students, lists.get("staff", ()))
    protect_games(lambda path: _absolute(path) in students, print)
    supply_what_python_dropped()
    warnings.simplefilter("ignore", SyntaxWarning)  # of the escapes in old regular expressions
    sys.path.insert(0, str(Path.cwd()))
    sys.dont_write_bytecode = True
    sys.stdout = _Labelled(sys.stdout, students)
    sys.stderr = _Labelled(sys.stderr, students)
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
