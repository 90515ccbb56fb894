"""The tests that students may not have: those whose `visibility` is anything but `visible`."""

import re
from collections.abc import Collection
from pathlib import Path

from minimaze.common.files import read_text
from minimaze.grading.cases.fields import MAX_FILE_BYTES
from minimaze.grading.cases.folder import TEST_FILES, entry, visibility
from minimaze.grading.cases.suite import VISIBLE
from minimaze.grading.student_file import labels
from minimaze.pacman.edition import STUDENT_FILE

_STUDENTS_NEED = ("config", ".test", ".solution", "gents.py")  # the last hold ghosts


def is_all_hidden(question: Path) -> bool:
    """Return whether students may see nothing of a question's folder."""
    files = list(question.glob(TEST_FILES)) or [entry(question, "CONFIG")]
    return all(visibility(path) != VISIBLE for path in files)


def hidden_files(tests: Path, without: Collection[str] = ()) -> list[Path]:
    """Hidden tests with their solutions and backups, and all of a question that has no others."""
    hidden: list[Path] = []
    for question in sorted(path for path in tests.glob("[!.]*") if path.is_dir()):
        files = sorted(path for path in question.rglob("*") if path.is_file())
        if question.name in without or is_all_hidden(question):
            hidden += files
        else:
            cases = question.glob(TEST_FILES)
            secret = {case.stem.lower() for case in cases if visibility(case) != VISIBLE}
            hidden += [path for path in files if _test_name(path) in secret]
    return hidden


def visible_files(tests: Path, without: Collection[str] = ()) -> dict[str, bytes]:
    """The folder as students get it, by path. Its CONFIGs name no question that was left out.

    The questions in `without` are left out as hidden ones are.
    """
    hidden = set(hidden_files(tests, without))
    gone = {path.parent.name.lower() for path in hidden if path.name.upper() == "CONFIG"}

    def without_gone(listing: re.Match[str]) -> str:
        kept = [name for name in listing[2].split() if name.lower() not in gone]
        return f'{listing[1]}"{" ".join(kept)}"' if kept else ""

    files = {}
    for path in sorted([*tests.glob("[!.]*"), *tests.glob("[!.]*/[!.]*")]):
        if path in hidden or not path.name.lower().endswith(_STUDENTS_NEED):
            continue
        if path.suffix == ".py" and labels(path.name, STUDENT_FILE):
            continue
        content = path.read_bytes()
        if gone and path.name.upper() == "CONFIG":
            listings = r'(?im)^(\s*(?:order|depends)\s*:\s*)"+([^"]*)"+'
            content = re.sub(listings, without_gone, read_text(path, MAX_FILE_BYTES)).encode()
        files[path.relative_to(tests).as_posix()] = content
    return files


def _test_name(path: Path) -> str:
    """`big` for big.test, big.solution and an editor's #big.test# alike."""
    return re.sub(r"^[#~.]+|\.(test|solution)\b.*", "", path.name.lower())
