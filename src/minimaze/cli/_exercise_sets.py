from collections.abc import Sequence
from pathlib import Path

from minimaze.common.progress import notice
from minimaze.trees import sheets
from minimaze.trees.exercise_files import ExerciseSet

earlier_set = sheets.earlier_set


def write_set(sheet: Path, title: str | None, chosen: ExerciseSet, folders: Sequence[str]) -> None:
    notice("\n".join(sheets.write_set(sheet, title, chosen, folders)))


def write_keeping_the_old(folder: Path, files: dict[Path, bytes], backup: str) -> None:
    named = {str(path): content for path, content in files.items()}
    notice("\n".join(sheets.write_keeping_the_old(folder, named, backup)))
