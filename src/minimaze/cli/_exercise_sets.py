"""Writing a set of exercises to files, without losing one that may have been handed out."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from minimaze.common.files import read_text, write_file
from minimaze.common.folders import make_folder, move_aside
from minimaze.common.progress import notice
from minimaze.common.words import counted, printable
from minimaze.errors import MinimazeError
from minimaze.trees import answers
from minimaze.trees.exercise_files import ExerciseSet, dump_set, load_set
from minimaze.trees.exercises import Exercise, set_code
from minimaze.views.trees import WRITERS
from minimaze.views.trees.figure import Picture
from minimaze.views.trees.page import html_document
from minimaze.views.trees.sheets import blank_pictures, key_pictures
from minimaze.views.trees.svg import svg_document
from minimaze.views.trees.text import text_document
from minimaze.views.trees.tikz import tikz_document

TITLED_WRITERS = {".html": html_document, ".svg": svg_document, ".tex": tikz_document}


def titled_text(pictures: Sequence[Picture], title: str | None) -> str:
    return (f"{title}\n\n" if title else "") + text_document(pictures)


def earlier_set(sheet: Path) -> ExerciseSet:
    """The set of the same name, which is empty if there is none that can be read."""
    with suppress(MinimazeError):
        return load_set(_stored(sheet))
    return ExerciseSet()


def write_set(sheet: Path, title: str | None, chosen: ExerciseSet, folders: Sequence[str]) -> None:
    """`folders` has a name for each of the set's students."""
    stem, ending = sheet.stem, sheet.suffix

    def drawn(pictures: Sequence[Picture], heading: str) -> str:
        writer = TITLED_WRITERS.get(ending.lower())
        return writer(pictures, heading) if writer else titled_text(pictures, title and heading)

    name = title or stem
    key_name = f"Key to {name} (seed {chosen.seed})"  # on the sheet, a seed would give the key
    files = {}
    if chosen.students:
        blanks = []
        for student, folder in zip(chosen.students, folders, strict=True):
            who, own = printable(str(student)), Path(f"{stem}-students", folder)
            pictures = blank_pictures(student.exercises, who)
            blanks += pictures
            files[own / sheet.name] = drawn(pictures, name)
            files[own / f"{stem}-answers.txt"] = answers.blank_form(student.exercises, who)
            key = drawn(key_pictures(student.exercises), f"{key_name}, for {who}")
            files[Path(f"{stem}-keys", folder + ending)] = key
        files[Path(sheet.name)] = drawn(blanks, name)
    else:
        form = sheet.with_name(f"{stem}-answers.txt")
        if form.is_file() and not answers.is_blank(read_text(form, answers.MAX_ANSWER_BYTES)):
            raise MinimazeError(f"{form} has answers in it. Move it, or give -o another name.")
        files[Path(sheet.name)] = drawn(blank_pictures(chosen.exercises), name)
        files[Path(f"{stem}-key{ending}")] = drawn(key_pictures(chosen.exercises), key_name)
        files[Path(form.name)] = answers.blank_form(chosen.exercises)
    files[Path(_stored(sheet).name)] = dump_set(chosen)
    stale = [] if _codes(earlier_set(sheet)) <= _codes(chosen) else _files_of_set(sheet)
    contents = {path: text.encode() for path, text in files.items()}
    write_keeping_the_old(sheet.parent, contents, f"{stem}-earlier", stale)


def write_keeping_the_old(
    folder: Path, files: dict[Path, bytes], backup: str, stale: Sequence[Path] = ()
) -> None:
    """Write files below a folder. What they would replace, and `stale`, first goes to `backup`."""
    changed = [path for path, content in files.items() if _is_in_the_way(folder / path, content)]
    old = list(dict.fromkeys([*(folder / path.parts[0] for path in changed), *stale]))
    if old:
        moved_to = move_aside(old, folder / backup)
        notice(f"Moved the earlier {', '.join(path.name for path in old)} to {moved_to}")
    for path, content in files.items():
        make_folder((folder / path).parent)
        write_file(folder / path, content)
    for top in dict.fromkeys(path.parts[0] for path in files):
        inside = sum(path.parts[0] == top for path in files if path.parts[1:])
        notice(f"Wrote {folder / top}" + (f" ({counted(inside, 'file')})" if inside else ""))


def _is_in_the_way(path: Path, content: bytes) -> bool:
    try:
        return path.stat().st_size != len(content) or path.read_bytes() != content
    except FileNotFoundError:
        return False
    except OSError as error:
        raise MinimazeError(f"cannot write {path}: {error.strerror}.") from None


def _stored(sheet: Path) -> Path:
    return sheet.with_name(f"{sheet.stem}-exercises.json")


def _codes(chosen: ExerciseSet) -> set[str]:
    lists: list[list[Exercise]] = [chosen.exercises, *(s.exercises for s in chosen.students)]
    return {set_code(each) for each in lists if each}


def _files_of_set(sheet: Path) -> list[Path]:
    """In whichever formats it was drawn. A file is known for a sheet by its key."""
    stem = sheet.stem
    names = [f"{stem}-{end}" for end in ("answers.txt", "exercises.json", "students", "keys")]
    for ending in WRITERS:
        is_keyed = sheet.with_name(f"{stem}-key{ending}").exists()
        if is_keyed or any(sheet.with_name(f"{stem}-keys").glob(f"*{ending}")):
            names += [stem + ending, f"{stem}-key{ending}"]
    return [path for path in map(sheet.with_name, names) if path.exists()]
