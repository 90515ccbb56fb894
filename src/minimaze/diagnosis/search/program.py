"""A student's files as syntax trees, which can be run again as they are, or rewritten."""

import ast
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from minimaze.usercode.loader import users_paths

FUNCTIONS = (ast.FunctionDef, ast.Lambda)
LOOPS = (ast.For, ast.While)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
Rewrite = Callable[[ast.stmt], list[ast.stmt]]


@dataclass
class SourceFile:
    module: ModuleType
    name: str  # relative to the folder of the graded file
    text: str
    tree: ast.Module


class Program:
    """The graded module, and those that it imported from its own folder."""

    def __init__(self, module: ModuleType) -> None:
        folder = Path(str(module.__file__)).parent
        # Python lists a module once it has finished loading, so each comes after its imports.
        modules = dict.fromkeys(m for m in list(sys.modules.values()) if _is_helper(m, folder))
        modules.pop(module, None)
        self.sources = [_read(each, folder) for each in [*modules, module]]
        self.paths = {source.module.__file__ for source in self.sources}
        self.parents: dict[ast.AST, ast.AST] = {}
        for source in self.sources:
            self._link(source.tree)
        self._compiled: dict[tuple[ast.stmt, Rewrite | None], CodeType] = {}

    def load(self, rewrite: Rewrite | None = None, /, **names: Any) -> ModuleType:
        """Run the files again, with `names` as extra globals, and return the graded module."""
        for source in self.sources:
            namespace = vars(source.module)
            for name in [name for name in namespace if not name.startswith("__")]:
                if not isinstance(namespace[name], ModuleType):  # a package keeps its modules
                    del namespace[name]
            namespace.update(names)
            for statement in source.tree.body:
                exec(self._compile(statement, source, rewrite), namespace)
        return self.sources[-1].module

    def replace(self, old: ast.AST, new: ast.AST) -> None:
        """Put one node in the place of another, somewhere inside a class or a function."""
        parent = self.parents[old]
        outermost = [parent, *self.around(parent)][-2]
        for name, value in ast.iter_fields(parent):
            if value is old:
                setattr(parent, name, new)
            elif isinstance(value, list) and old in value:
                setattr(parent, name, [new if each is old else each for each in value])
        self._link(new)
        self.parents[new] = parent
        for key in [key for key in self._compiled if key[0] is outermost]:
            del self._compiled[key]

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """Yield the nodes that enclose one, from the inside out."""
        while node in self.parents:
            node = self.parents[node]
            yield node

    def within(self, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Yield each node around one, inside its function, with the part that holds it."""
        for outer in self.around(node):
            if isinstance(outer, FUNCTIONS):
                return
            yield outer, node
            node = outer

    def statement(self, node: ast.AST) -> ast.stmt:
        return next(each for each in [node, *self.around(node)] if isinstance(each, ast.stmt))

    def source_of(self, node: ast.AST) -> SourceFile:
        outermost = [node, *self.around(node)][-1]
        return next((each for each in self.sources if each.tree is outermost), self.sources[-1])

    def place(self, node: Any) -> str:
        """Return a node's line as "12", or as "12 of mine.py" if there are several files."""
        file = f" of {self.source_of(node).name}" if len(self.sources) > 1 else ""
        return f"{node.lineno}{file}"

    def _link(self, top: ast.AST) -> None:
        for parent in ast.walk(top):
            for child in ast.iter_child_nodes(parent):
                self.parents[child] = parent

    def _compile(
        self, statement: ast.stmt, source: SourceFile, rewrite: Rewrite | None
    ) -> CodeType:
        """Compile one top-level statement, so that a change recompiles only its own class."""
        if (statement, rewrite) not in self._compiled:
            futures = [s for s in source.tree.body if getattr(s, "module", "") == "__future__"]
            body = [] if statement in futures else rewrite(statement) if rewrite else [statement]
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                code = compile(ast.Module(futures + body, []), str(source.module.__file__), "exec")
            self._compiled[statement, rewrite] = code
        return self._compiled[statement, rewrite]


def _is_helper(module: object, folder: Path) -> bool:
    paths = [] if module is sys.modules["__main__"] else users_paths(module)
    return any(path.suffix == ".py" and folder in path.parents for path in paths)


def _read(module: ModuleType, folder: Path) -> SourceFile:
    path = Path(str(module.__file__))
    text = decode_source(path.read_bytes())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.ExceptHandler) and not node.type:  # or it would catch our limits
            node.type = ast.copy_location(ast.Name("Exception", ast.Load()), node)
    return SourceFile(module, path.relative_to(folder).as_posix(), text, tree)
