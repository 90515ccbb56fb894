"""Putting minimaze in the place of a course folder's own engine."""

from collections.abc import Iterator
from pathlib import Path

from minimaze.classroom.starter import is_ours
from minimaze.common.folders import move_aside
from minimaze.play.loader import ENGINE_MODULES, added_classes

BACKUP = "old_engine"
OLD_ENGINE = (
    *ENGINE_MODULES,
    "autograder",
    "grading",
    "graphicsDisplay",
    "graphicsUtils",
    "multiagentTestClasses",
    "projectParams",
    "testClasses",
    "testParser",
)


def old_engine(folder: Path) -> list[Path]:
    paths = [folder / f"{name}{ending}" for name in OLD_ENGINE for ending in (".py", ".pyc")]
    return [path for path in paths if path.is_file() and not is_ours(path)]


def move_old_engine(folder: Path) -> Iterator[str]:
    """Yield lines for the user, if there was anything to move."""
    if not (paths := old_engine(folder)):
        return
    backup = move_aside(paths, folder / BACKUP)
    yield f"Moved to {backup}: {', '.join(path.name for path in paths)}"
    for path in paths:
        if added := ", ".join(added_classes(backup / path.name)):
            yield f"To go on using {added}, copy from {backup / path.name} into myAgents.py."
