"""Cutting the ghosts that some tests name out of the instructor's files, and nothing else."""

import ast
from collections.abc import Iterable, Mapping
from pathlib import Path

from minimaze.classroom.publish.answers import first_search
from minimaze.course.multiAgents import SOLVED
from minimaze.errors import MinimazeError
from minimaze.grading.cases.suite import Case, PlayCase
from minimaze.grading.editions.course_files import imports, library_modules

_DEFINITIONS = (ast.ClassDef, ast.FunctionDef)


def own_ghosts(cases: Iterable[Case]) -> dict[str, str]:
    """Return the instructor's classes that the tests name as ghosts, with their files' text."""
    ghosts = (ghost for case in cases if isinstance(case, PlayCase) for ghost in case.ghosts)
    return {ghost.kind: ghost.source for ghost in ghosts if ghost.source}


def ghost_files(
    ghosts: dict[str, str], home: Path, given: Mapping[str, bytes], for_students: bool = True
) -> dict[str, bytes]:
    """Return a file for each file of ghosts, with only those classes and what they need.

    `given` are the instructor's other files that go along. A ghost in one of those needs no file.
    """
    files = {}
    whole = [content.split() for name, content in given.items() if name.endswith("gents.py")]
    sources = [
        each for each in dict.fromkeys(ghosts.values()) if each.encode().split() not in whole
    ]
    for number, source in enumerate(sources, start=1):
        names = [name for name in ghosts if ghosts[name] == source]
        statements = _needed_statements(ast.parse(source), names)
        code = ast.unparse(ast.Module(statements, []))
        modules = sorted(imports(code) - {*library_modules(imports(code))})
        for module in modules:
            if (home / f"{module}.py").is_file() and f"{module}.py" not in given:
                raise MinimazeError(
                    f"the ghost {names[0]} imports {module}.py, which students do not get. Copy "
                    "what it needs into its own file, or list that file in hand_out."
                )
        for node in statements:
            name = getattr(node, "name", "")
            is_answer = name in SOLVED or (name and name not in names and first_search(node))
            if is_answer and for_students:
                raise MinimazeError(
                    f"the ghost {names[0]} uses {name}, which is a search or an answer, and "
                    "students get the ghosts of a visible test. Hide the test, or change the ghost."
                )
        files[f"courseGhost{number if number > 1 else ''}Agents.py"] = f"{code}\n".encode()
    return files


def _needed_statements(module: ast.Module, names: list[str]) -> list[ast.stmt]:
    """Return the top-level statements that define or change `names`, and what those use."""
    needed, kept = {*names, "*"}, []
    while more := [each for each in module.body if each not in kept and _changes(each) & needed]:
        kept += more
        needed |= {n.id for each in more for n in ast.walk(each) if isinstance(n, ast.Name)}
    return [each for each in module.body if each in kept]


def _changes(statement: ast.stmt) -> set[str]:
    """Return the names that a top-level statement defines, imports, assigns to or calls into."""
    if isinstance(statement, _DEFINITIONS):
        return {statement.name}
    if isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test):
        return set()
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, _DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.Expr) or isinstance(getattr(node, "ctx", None), ast.Store):
            names.add(ast.unparse(node).replace("[", ".").partition(".")[0])
    return names
