"""Telling which of an instructor's Python files students may have, without running them."""

import ast
import re
from pathlib import Path

from minimaze.course.multiAgents import SOLVED
from minimaze.errors import MinimazeError
from minimaze.pacman.edition import Edition
from minimaze.usercode.loader import ENGINE_MODULES

_STOCK_GHOSTS = {"GhostAgent", "RandomGhost", "DirectionalGhost"}
_TO_WRITE = re.compile(r"(?i)minimax|alpha_?beta|expectimax|ultimate|contest|better")
_UNWRITTEN = re.compile(r"(?i)raise_?not_?defined\(|\braise ")


def first_written(source: str) -> str | None:
    """The first of the assignment's classes and functions that is more than a stub."""
    for node in ast.parse(source).body:
        if isinstance(node, (ast.ClassDef, ast.FunctionDef)) and _TO_WRITE.search(node.name):
            parts = list(ast.walk(node))
            has_logic = any(isinstance(p, (ast.For, ast.While, ast.comprehension)) for p in parts)
            has_result = any(isinstance(part, ast.Return) for part in parts)
            if has_logic or (has_result and not _UNWRITTEN.search(ast.unparse(node))):
                return node.name
    return None


def ghost_classes(path: Path) -> list[str]:
    module = _parsed(path)
    classes = [node for node in module.body if isinstance(node, ast.ClassDef)] if module else []
    return sorted(_ghost_names(classes))


def ghost_files(home: Path, edition: Edition) -> list[Path]:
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
        if helpers := [name for name in _imports(module) if _is_helper(home, edition, name)]:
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


def _is_helper(home: Path, edition: Edition, module: str) -> bool:
    engine = map(edition.spell, ENGINE_MODULES)
    return module not in engine and (home / f"{module}.py").is_file()
