"""Replace a course folder's own engine with minimaze if the two agree, or undo that.

A list of all the changes is written first. Each later step is one rename, and the disk shows
whether it was done. So `undo` works even if an adoption, or an undo, was killed halfway.
"""

import ast
import hashlib
import importlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from minimaze.classroom.publish import starter
from minimaze.common.files import read_text, write_file
from minimaze.common.folders import make_folder
from minimaze.common.stored import Format, FormatError, read_field, reading
from minimaze.course.state import GameState
from minimaze.errors import MinimazeError
from minimaze.grading.cases.fields import plain
from minimaze.grading.cases.folder import Folder
from minimaze.grading.editions.findings import examine
from minimaze.grading.editions.folder import (
    BACKUP,
    OLD_ENGINE,
    SWAP_FILE,
    TESTS,
    CourseFolder,
    Findings,
    is_ours,
    is_unchecked,
    is_unfinished,
    source,
)
from minimaze.grading.editions.suites import is_another_project
from minimaze.grading.student_file import labels
from minimaze.pacman.courses import COURSES, WYOMING, Course
from minimaze.pacman.edition import EDITION_FILE, STUDENT_FILE, Edition
from minimaze.play.loader import added_classes
from minimaze.usercode.loader import ENGINE_MODULES

_REPLACED = (*ENGINE_MODULES, "autograder")
FORMAT = Format("adoption", 1, "Move the old files back by hand.")
MAX_FILE_BYTES = 1_000_000


def old_engine(folder: Path, *more: str) -> list[Path]:
    """Return the files of a course's engine and grader, however their names are spelt."""
    names = {plain(name.removesuffix(".py")) for name in (*OLD_ENGINE, *more)}
    paths = (path for path in sorted(folder.glob("*.py*")) if path.suffix in (".py", ".pyc"))
    return [p for p in paths if plain(p.stem) in names and p.is_file() and not is_ours(p)]


def adopt(folder: Path, course: Course | None) -> Iterator[str]:
    """Adopt a folder, and yield lines for the user. If it is refused, nothing is changed."""
    if is_unfinished(folder):
        undo(folder)
        yield "An earlier run was cut short, so the folder was first put back as it was."
    if (folder / EDITION_FILE).exists():
        if old := old_engine(folder):
            raise MinimazeError(
                f"{folder} has been adopted, but has a {old[0].name} of its own again. "
                "Run minimaze init --undo, and then adopt it again."
            )
        return
    theirs = CourseFolder(folder, folder / TESTS if (folder / TESTS).is_dir() else None)
    old = old_engine(folder, theirs.test_classes)
    if not old and is_ours(folder / "pacman.py"):
        if is_unchecked(folder):
            yield "Version 1.0 adopted this folder unchecked. To check it: --undo, then --adopt."
        return
    if is_another_project(theirs):
        raise _refusal(theirs, "none of its tests is of the multi-agent project.")
    unchecked = Findings(Edition(), not_run="it has no engine of its own")
    found = examine(theirs) if theirs.has_engine else unchecked
    _check(theirs, found, old)

    names = (BACKUP if number == 1 else f"{BACKUP}_{number}" for number in count(1))
    backup = next(name for name in names if _is_unused(folder / name))
    course = course or _course(theirs, found.edition)
    edition = replace(found.edition, old_engine="" if found.not_run else backup)
    new = _new_files(theirs, course, edition, old) | {EDITION_FILE: edition.as_text()}
    lacking = [] if found.not_run else _extra_methods(theirs, edition)
    _swap(folder, backup, [path.name for path in old], new)

    yield from _describe_checks(theirs, found)
    if lacking:
        yield (
            f"minimaze's GameState lacks {', '.join(lacking)}. Code that needs that is graded "
            "on the course's own grader, and cannot be played."
        )
    if old:
        yield f"Moved to {folder / backup}: {', '.join(path.name for path in old)}"
    for path in old:
        if added := ", ".join(added_classes(moved := folder / backup / path.name)):
            yield f"To go on using {added}, copy from {moved} into myAgents.py."
    yield f"Wrote, for the {course.name} course: {', '.join(new)}"
    yield "To put the folder back as it was: minimaze init --undo"


def _check(theirs: CourseFolder, found: Findings, old: list[Path]) -> None:
    if found.difference:
        raise _refusal(theirs, f"its game is not minimaze's: {found.difference}")
    if found.not_run and theirs.tests and old:
        try:  # its grader will not run either, so every question must be ours
            Folder(theirs.tests, found.edition).suite(WYOMING)
        except MinimazeError as error:
            problem = f"{found.not_run}\nNor can minimaze grade its tests: {error}"
            raise _refusal(theirs, problem) from None
    moved = {path.stem for path in old}
    for path in sorted(theirs.home.glob("[!.]*.py")):
        if path not in old and not is_ours(path):
            for line, name in _missing_imports(path, moved, found.edition):
                raise _refusal(
                    theirs, f"{path.name}, line {line} uses {name}, which minimaze lacks."
                )


def _refusal(theirs: CourseFolder, problem: str) -> MinimazeError:
    fix = "\n`minimaze grade` works here without adoption, on the course's own grader."
    return MinimazeError(
        f"{theirs.home.resolve()} was not adopted, and nothing was changed, because {problem}"
        f"{fix if theirs.grader else ''}"
    )


def _missing_imports(path: Path, moved: set[str], edition: Edition) -> Iterator[tuple[int, str]]:
    """Yield each name that a file imports from the old engine, and that ours does not have."""
    offered = {}
    for module in _REPLACED:
        ours = importlib.import_module(f"minimaze.course.{module}")
        names = [*vars(ours), *ours.__all__]
        offered[edition.spell(module)] = {"*", *names, *map(edition.spell, names)}
    with suppress(SyntaxError, ValueError):  # it does not run as it is
        nodes = list(ast.walk(ast.parse(source(path))))
        imported = {a.name for node in nodes if isinstance(node, ast.Import) for a in node.names}
        for node in nodes:
            uses = []
            if isinstance(node, ast.Import):
                uses = [(alias.name, "*") for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                uses = [(node.module or "", alias.name) for alias in node.names]
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
                owner = getattr(node.value, "id", "")
                # `game` and `layout` are also what people call their variables.
                uses = [(owner, node.attr)] if owner in imported - {"game", "layout"} else []
            for module, name in uses:
                if module in moved and name not in offered.get(module, ()):
                    yield getattr(node, "lineno", 1), f"{module}.{name}".removesuffix(".*")


def _extra_methods(theirs: CourseFolder, edition: Edition) -> list[str]:
    ours = {*dir(GameState), *map(edition.spell, dir(GameState))}
    classes = ast.parse(source(theirs.modules["pacman"])).body
    states = [c for c in classes if isinstance(c, ast.ClassDef) and c.name == "GameState"]
    methods = (m.name for state in states for m in state.body if isinstance(m, ast.FunctionDef))
    return [name for name in methods if name not in ours and not name.startswith("_")]


def _course(theirs: CourseFolder, edition: Edition) -> Course:
    if edition.course or edition.rules.draw_order is None:
        return COURSES.get(edition.course) or starter.course_of(theirs.home) or WYOMING
    ties = theirs.tests and Folder(theirs.tests, edition).ties
    return next((each for each in COURSES.values() if each.ties == ties), WYOMING)


def _new_files(
    theirs: CourseFolder, course: Course, edition: Edition, old: list[Path]
) -> dict[str, str]:
    files, main = starter.kit(course, edition), edition.student_files[0]
    staying = [path.name for path in theirs.home.iterdir() if path not in old]
    is_our_assignment = labels(main, STUDENT_FILE)
    if not is_our_assignment or any(name.lower().endswith(f"_{main}".lower()) for name in staying):
        del files[main]  # a blank one would be graded in place of ada_multiAgents.py
    if not is_our_assignment:
        del files["README.md"]
    present = {name.lower() for name in staying}
    return {name: text for name, text in files.items() if name.lower() not in present}


def _describe_checks(theirs: CourseFolder, found: Findings) -> Iterator[str]:
    edition = found.edition
    if found.not_run:
        yield f"Not checked: the order of actions, scores, timers and ghosts, as {found.not_run}"
        tests = "The solutions of its tests fit" if theirs.tests else "No tests speak against"
        yield f"{tests} the standard rules, so it was adopted with those."
        return
    yield "Its engine and minimaze's agree move for move in seeded games."
    if found.not_compared:
        yield f"Not checked: the marks that its tests give, as {found.not_compared}."
    if differences := edition.rules.differences():
        yield f"This edition's rules: {'; '.join(differences)}."
    if edition.names:
        ours = "getAction" if "getAction" in edition.names else min(edition.names)
        yield f"It has names of its own, such as {edition.names[ours]} for {ours}."
    for name, reason in edition.course_grader.items():
        yield f"{name} will run on the course's own grader: {reason}."


def _is_unused(backup: Path) -> bool:
    """Return whether a backup folder is missing, empty, or has only an unfinished list."""
    if not backup.is_dir():
        return not backup.exists()
    return all(path.match(_draft_of(SWAP_FILE)) for path in backup.iterdir())


def _swap(folder: Path, backup: str, old: list[str], new: dict[str, str]) -> None:
    """Move `old` into the backup, and write `new` in order. The last file shows that it is done."""
    make_folder(folder / backup)
    _drop_drafts(folder / backup, [SWAP_FILE])
    written = {name: _digest(text.encode()) for name, text in new.items()}
    listing = {**FORMAT.header, "moved": old, "written": written}
    try:
        write_file(folder / backup / SWAP_FILE, json.dumps(listing, indent=1))
        for name in old:
            _move(folder / name, folder / backup / name)
        for name, text in new.items():
            write_file(folder / name, text)
    except MinimazeError:
        undo(folder)
        raise


def undo(folder: Path) -> list[str]:
    """Put the old files back, and return lines that say which edited files were kept."""
    backups = sorted(folder.glob(f"{BACKUP}*/"), key=lambda path: (len(path.name), path.name))
    listed = [path for path in backups if (path / SWAP_FILE).is_file()]
    if listed:
        backup, (moved, written) = listed[-1], _read_swap_file(listed[-1] / SWAP_FILE)
    elif backups and (is_ours(folder / "pacman.py") or _is_unused(backups[-1])):
        backup, written = backups[-1], {}  # version 1.0 kept no list
        moved = sorted(path.name for path in backup.glob("[!.]*") if path.is_file())
    else:
        raise MinimazeError(
            f"{folder.resolve()} has not been adopted, so there is nothing to undo."
        )

    lines = []
    # The edition's file goes first, so that from then on the folder shows as unfinished.
    for name in dict.fromkeys([*reversed(written), *moved]):
        path, is_in_backup = folder / name, name in moved and (backup / name).exists()
        is_unedited = path.is_file() and _digest(path.read_bytes()) == written.get(name)
        if is_unedited:
            path.unlink()
        elif path.exists() and (is_in_backup or name == EDITION_FILE):
            kept = _free_name(path)
            _move(path, kept)
            lines.append(f"{name} may have your edits in it, so it is kept as {kept.name}.")
        elif path.exists() and name not in moved:
            lines.append(f"Kept {name}, which you have edited.")
        if is_in_backup:
            _move(backup / name, path)
        elif name in moved and not path.exists():
            lines.append(f"{name} could not be put back, as it is no longer in {backup}.")
    _drop_drafts(folder, written)
    _drop_drafts(backup, [SWAP_FILE])
    (backup / SWAP_FILE).unlink(missing_ok=True)
    with suppress(OSError):
        backup.rmdir()
    if backup.exists():
        lines.append(f"Kept {backup}, which has other files in it.")
    return [f"Put back: {', '.join(moved) or 'nothing had been moved'}", *lines]


def _read_swap_file(path: Path) -> tuple[list[str], dict[str, str]]:
    with reading(path):
        listing = FORMAT.parse(read_text(path, MAX_FILE_BYTES))
        moved, written = read_field(listing, "moved", list), read_field(listing, "written", dict)
        for name in (*moved, *written):
            if not isinstance(name, str) or Path(name).name != name or name in ("", ".."):
                raise FormatError(f"{name!r} is not the name of a file here. {FORMAT.fix}")
    return moved, written


def _draft_of(name: str) -> str:
    return f".{name}.*.part"


def _drop_drafts(folder: Path, names: Iterable[str]) -> None:
    """Delete the temporary files that `write_file` leaves if it is killed."""
    for name in names:
        for draft in folder.glob(_draft_of(name)):
            draft.unlink()


def _move(path: Path, place: Path) -> None:
    try:
        path.rename(place)
    except OSError as error:
        raise MinimazeError(
            f"cannot move {path} to {place}: {error.strerror}. Close it, if it is open."
        ) from None


def _free_name(path: Path) -> Path:
    names = (f"{path.name}.kept{number if number > 1 else ''}" for number in count(1))
    return next(path.with_name(name) for name in names if not path.with_name(name).exists())


def _digest(content: bytes) -> str:
    """Return a hash that ignores line ends, which Git may change."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
