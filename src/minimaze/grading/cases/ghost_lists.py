"""A test's `ghosts: "[RandomGhost(1), ShyGhost(2, reach=3)]"`, which is parsed and never run."""

import ast
from pathlib import Path

from minimaze.common.files import read_text
from minimaze.errors import UnknownNameError, unknown_name
from minimaze.grading.cases.fields import MAX_FILE_BYTES, Fields, plain
from minimaze.grading.cases.suite import Ghost
from minimaze.grading.student_file import labels
from minimaze.pacman.edition import STUDENT_FILE, read_edition

GHOST_PARAMETERS = {
    "RandomGhost": ("index",),
    "DeterministicGhost": ("index",),
    "DirectionalGhost": ("index", "prob_attack", "prob_scaredFlee"),
}


def read_ghosts(fields: Fields, home: Path) -> tuple[Ghost, ...]:
    """A class that is not built in is the instructor's, in a *gents.py in or beside the tests."""
    folders = [fields.path.parent / "..", *_folders(home)]
    try:
        listing = ast.parse(fields.text("ghosts"), mode="eval").body
        if isinstance(listing, ast.List):
            return tuple(_ghost(call, n, folders) for n, call in enumerate(listing.elts, start=1))
    except (SyntaxError, ValueError, TypeError, LookupError, RecursionError, MemoryError):
        pass
    raise fields.error(
        "ghosts",
        "write the ghosts like [RandomGhost(1), DirectionalGhost(2)], numbered from 1. "
        f"The classes are {', '.join(GHOST_PARAMETERS)}, and your own in a Python 3 file such as "
        "myGhostAgents.py beside the tests.",
    )


def named_ghost(kind: str, home: Path) -> Ghost:
    """Return one of our ghosts, or one from a *gents.py in `home`, with no arguments."""
    try:
        return Ghost(kind, {}, "" if kind in GHOST_PARAMETERS else _own(kind, _folders(home))[0])
    except (LookupError, SyntaxError):
        own = "Your own goes in a Python 3 file such as myGhostAgents.py."
        raise UnknownNameError(f"{unknown_name('ghost', kind, GHOST_PARAMETERS)} {own}") from None


def _folders(home: Path) -> list[Path]:
    return [home, home / read_edition(home).old_engine]


def _ghost(call: ast.expr, index: int, folders: list[Path]) -> Ghost:
    if not isinstance(call, ast.Call):
        raise ValueError
    kind = ast.unparse(call.func).rpartition(".")[2]
    source, names = (
        ("", GHOST_PARAMETERS[kind]) if kind in GHOST_PARAMETERS else _own(kind, folders)
    )
    spellings = {plain(name): name for name in names}
    given = {names[place]: value for place, value in enumerate(call.args)}
    given |= {spellings[plain(keyword.arg or "")]: keyword.value for keyword in call.keywords}
    arguments = {name: ast.literal_eval(value) for name, value in given.items()}
    if arguments.pop(names[0]) != index:
        raise ValueError
    if source and {*map(type, arguments.values())} <= {int, float, bool, str, type(None)}:
        return Ghost(kind, arguments, source)
    if not all(0 <= float(chance) <= 1 for chance in arguments.values()):
        raise ValueError
    return Ghost(kind, {name: float(chance) for name, chance in arguments.items()})


def _own(kind: str, folders: list[Path]) -> tuple[str, tuple[str, ...]]:
    """The text of the file that defines the class, and its constructor's parameters."""
    for path in (path for folder in folders for path in sorted(folder.glob("[!.]*gents.py"))):
        if labels(path.name, STUDENT_FILE):
            continue
        if f"class {kind}" in (source := read_text(path, MAX_FILE_BYTES)):
            classes = {c.name: c for c in ast.parse(source).body if isinstance(c, ast.ClassDef)}
            if kind in classes:
                return source, _parameters(kind, classes)
    raise LookupError


def _parameters(kind: str, classes: dict[str, ast.ClassDef]) -> tuple[str, ...]:
    if kind not in classes:
        return GHOST_PARAMETERS.get(kind, ("index",))
    for member in classes[kind].body:
        if isinstance(member, ast.FunctionDef) and member.name == "__init__":
            return tuple(each.arg for each in member.args.args[1:] + member.args.kwonlyargs)
    return _parameters(ast.unparse(classes[kind].bases[0]).rpartition(".")[2], classes)
