"""Runs a course's script on a current Python. Arguments: STUDENT/FILES SCRIPT FLAGS."""

import html
import importlib.machinery
import importlib.util
import re
import runpy
import sys
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO

_MARKS = re.compile(r"(?=Question \S+: -?[\d.]+ ?/|Total: -?[\d.]+ ?/|END PART )")
STUDENTS_MARK = "(printed by the student's code) "


def supply_what_python_dropped() -> None:
    """`cgi.escape` went in 3.8, `imp` in 3.12. Tk is imported by engines that draw nothing."""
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
        from unittest.mock import MagicMock

        sys.modules["tkinter"] = MagicMock()


def _load(name: str, path: str) -> ModuleType:
    """As `imp` did, this runs the file again in a module that is already loaded."""
    module = sys.modules.setdefault(name, ModuleType(name))
    module.__file__ = path
    loader = importlib.machinery.SourceFileLoader(name, path)
    exec(loader.source_to_code(loader.get_data(path), path), vars(module))
    return module


class _Labelled:
    """Standard output, on which a line of the student's cannot pass for the grader's marks."""

    def __init__(self, stream: TextIO, students: list[str]) -> None:
        self._stream, self._students = stream, students

    def write(self, text: str) -> int:
        if Path(sys._getframe(1).f_code.co_filename).name in self._students:
            text = _MARKS.sub(STUDENTS_MARK, text)
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def main() -> None:
    _, students, *sys.argv = sys.argv
    supply_what_python_dropped()
    warnings.simplefilter("ignore", SyntaxWarning)  # of the escapes in old regular expressions
    sys.path.insert(0, str(Path.cwd()))
    sys.dont_write_bytecode = True
    sys.stdout = _Labelled(sys.stdout, students.split("/"))
    sys.stderr = _Labelled(sys.stderr, students.split("/"))
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
