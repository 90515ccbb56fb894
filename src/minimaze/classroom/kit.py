"""What an instructor hands out: the starter, the engine, and the course's own tests and mazes."""

import ast
import re
import tempfile
from pathlib import Path

from minimaze.classroom import starter
from minimaze.classroom.bundle import Bundle, Files
from minimaze.classroom.engine import engine_files
from minimaze.common.stored import Format
from minimaze.course.multiAgents import SOLVED
from minimaze.errors import MinimazeError
from minimaze.grading.cases.builtin import built_in_suite
from minimaze.grading.cases.folder import Folder
from minimaze.grading.cases.hidden import visible_files
from minimaze.grading.cases.mixed import mixed_suite
from minimaze.grading.cases.suite import Suite
from minimaze.pacman.catalogue import mazes_in
from minimaze.pacman.courses import Course
from minimaze.pacman.edition import EDITION_FILE, read_edition
from minimaze.play.loader import ENGINE_MODULES

KIT = Bundle(Format("kit", 1), "minimaze/kit.json")
_STOCK_GHOSTS = {"GhostAgent", "RandomGhost", "DirectionalGhost"}


def kit_files(
    course: Course, tests: Path | None, level: int | None = None, tree_tools: bool = True
) -> Files:
    texts = starter.kit(course, read_edition(home_of(tests)), with_engine=True, level=level)
    files = {name: text.encode() for name, text in texts.items()}
    return files | course_files(tests) | engine_files(tree_tools)


def home_of(tests: Path | None) -> Path:
    """Mazes, ghosts and settings come from beside the tests, or else from the current folder."""
    return tests.resolve().parent if tests else Path()


def course_files(tests: Path | None) -> Files:
    """The instructor's own files. Each is chosen for what it is, so no solution comes along."""
    home = home_of(tests)
    visible = visible_files(tests) if tests else {}
    files = {f"test_cases/{name}": content for name, content in visible.items()}
    for path in [*mazes_in(home).values(), *mazes_in(home / "layouts").values()]:
        files[f"layouts/{path.name}"] = path.read_bytes()
    for path in [*home.glob(EDITION_FILE), *ghost_files(home)]:
        files[path.name] = path.read_bytes()
    return files


def visible_suite(course: Course, tests: Path | None, level: int, question: str | None) -> Suite:
    """The tests as students will read them, so that what would fail there fails here."""
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        for path, content in course_files(tests).items():
            (home / path).parent.mkdir(parents=True, exist_ok=True)
            (home / path).write_bytes(content)
        if not tests:
            return built_in_suite(course, level, home, question)
        if not any(home.glob("test_cases/*/*")):
            raise MinimazeError(
                f"every test in {tests} is hidden. To hand out ours, add --built-in-tests."
            )
        return mixed_suite(Folder(home / "test_cases"), course, level, question)


def ghost_classes(path: Path) -> list[str]:
    module = _parsed(path)
    classes = [node for node in module.body if isinstance(node, ast.ClassDef)] if module else []
    return sorted(_ghost_names(classes))


def ghost_files(home: Path) -> list[Path]:
    """The files of agents that add ghosts. One that holds or needs anything else is refused."""
    found = []
    for path in sorted(home.glob("[!.]*gents.py")):
        if re.search("(?i)multi_?agents", path.name) or not (module := _parsed(path)):
            continue
        classes = [node for node in module.body if isinstance(node, ast.ClassDef)]
        ghosts = _ghost_names(classes)
        if ghosts <= _STOCK_GHOSTS:
            continue
        players = [
            node.name for node in classes if node.name not in ghosts and _may_play_pacman(node)
        ]
        functions = [node.name for node in module.body if isinstance(node, ast.FunctionDef)]
        if answers := players + [name for name in functions if _may_evaluate(name)]:
            raise MinimazeError(
                f"{path} has ghosts, which students get, and {answers[0]}, which may be an answer. "
                "Move the ghosts into a file of their own, such as courseGhostAgents.py."
            )
        if helpers := [name for name in _imports(module) if _is_helper(home, name)]:
            raise MinimazeError(
                f"the ghosts in {path} import {helpers[0]}, which students do not get. "
                f"Copy what they need into {path.name}."
            )
        found.append(path)
    return found


def _parsed(path: Path) -> ast.Module | None:
    try:
        return ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):  # such as Python 2's, whose ghosts could not play
        return None


def _ghost_names(classes: list[ast.ClassDef]) -> set[str]:
    ghosts: set[str] = set()
    for node in classes:
        bases = [ast.unparse(base) for base in node.bases]
        methods = [each.name for each in node.body if isinstance(each, ast.FunctionDef)]
        named = any("Ghost" in name or name in ghosts for name in [node.name, *bases])
        if named or {"getDistribution", "get_distribution"} & {*methods}:
            ghosts.add(node.name)
    return ghosts


def _may_play_pacman(node: ast.ClassDef) -> bool:
    return bool(re.search(r"Agent\b|def get_?[aA]ction", ast.unparse(node)))


def _may_evaluate(function: str) -> bool:
    return function in SOLVED or "evaluation" in function.lower()


def _imports(module: ast.Module) -> list[str]:
    names = []
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.append(node.module)
    return names


def _is_helper(home: Path, module: str) -> bool:
    engine = map(read_edition(home).spell, ENGINE_MODULES)
    return module not in engine and (home / f"{module}.py").is_file()
