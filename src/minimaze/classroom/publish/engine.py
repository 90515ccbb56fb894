"""The part of minimaze that students get, with the libraries that it cannot do without."""

import importlib.metadata
import re
from pathlib import Path

from minimaze.classroom.publish.bundle import Files
from minimaze.classroom.publish.wheel import zip_of
from minimaze.errors import MinimazeError

PACKAGE = Path(__file__).parents[2]
# Each works without its compiled part.
LIBRARIES = ("dacite", "jinja2", "markupsafe", "tomli", "webencodings")
# Paths in the package, by how they start. Students get none of these.
INSTRUCTORS = (
    "agents.py",
    "classroom/",
    "envs/",
    "grading/editions/course_grader.py",
    "grading/editions/engine_check.py",
    "grading/editions/examiner.py",
    "grading/editions/findings.py",
    "grading/editions/grader_check.py",
    "grading/editions/old_python.py",
    "grading/editions/right_search.py",
    "grading/editions/their_engine.py",
    "grading/courses/handout/",
    "lab/node.py",
    "lab/site.py",
    "lab/templates/",
    "lab/web/",
    "solutions/",
    "cli/analyze.py",
    "cli/assignment.py",
    "cli/_exercise_class.py",
    "cli/gradescope.py",
    "cli/init.py",
    "cli/kit.py",
    "cli/lab.py",
    "cli/train.py",
)
TREE_TOOLS = (
    "cli/_dialogues.py",
    "cli/_exercise",
    "cli/_trees.py",
    "cli/exercise.py",
    "cli/solve.py",
    "cli/tree.py",
    "trees/answers.py",
    "trees/exercise_files.py",
    "trees/exercises.py",
    "trees/game_reports.py",
    "trees/homework/",
    "trees/positions.py",
    "trees/recipes.py",
    "trees/reordering.py",
    "trees/reports.py",
    "trees/sheets.py",
    "trees/templates/",
    "trees/verdicts.py",
)
_FIND_LIBRARIES = b"""
import os as _os
import sys as _sys

_sys.path.append(_os.path.join(_os.path.dirname(__file__), "libraries.zip"))  # a kit brings its own
"""


def engine_files(tree_tools: bool = True) -> Files:
    """Return the files of a kit's `minimaze` folder."""
    files = package_files(tree_tools, "lab/")
    files["minimaze/__init__.py"] += _FIND_LIBRARIES
    files["minimaze/libraries.zip"] = zip_of(library_files())
    return files | {f"minimaze/licences/{name}.txt": text for name, text in licences().items()}


def package_files(tree_tools: bool, *also_left_out: str) -> Files:
    """Return the files of our package that students may have."""
    left_out = (*INSTRUCTORS, *(() if tree_tools else TREE_TOOLS), *also_left_out)
    files = {}
    for path in sorted(PACKAGE.rglob("[!.]*")):
        name = path.relative_to(PACKAGE).as_posix()
        is_litter = "__pycache__" in path.parts or name.endswith(("~", ".pyc", ".orig"))
        if path.is_file() and not is_litter and not name.startswith(left_out):
            files[f"minimaze/{name}"] = path.read_bytes()
    return files


def library_files() -> Files:
    """Return the Python files of the libraries that a kit and a lab carry."""
    return {
        path.as_posix(): path.read_binary()
        for library in LIBRARIES
        for path in _installed_files(library)
        if path.suffix == ".py" and path.parts[0] != ".."
    }


def licences() -> dict[str, bytes]:
    return {name: _licence(name) for name in ("minimaze", *LIBRARIES)}


def _licence(distribution: str) -> bytes:
    files = _installed_files(distribution)
    named = [path for path in files if re.match("(?i)licen[cs]e|copying", path.name)]
    return b"\n".join(path.read_binary() for path in named if path.parts[0].endswith("-info"))


def _installed_files(distribution: str) -> list[importlib.metadata.PackagePath]:
    try:
        files = importlib.metadata.files(distribution)
    except importlib.metadata.PackageNotFoundError:
        files = None
    if not files:
        raise MinimazeError(
            f"a kit takes {distribution} along, and there is no list of its files here. "
            "Install minimaze with pip, in a virtual environment."
        )
    return files
