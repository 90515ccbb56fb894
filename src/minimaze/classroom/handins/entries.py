"""What one file or folder of a download is, going by its name and its code."""

import re

from minimaze.classroom.handins import platforms
from minimaze.classroom.handins.archives import DownloadFolder, Entry
from minimaze.classroom.handins.matching import is_version
from minimaze.classroom.handins.work import OTHER_ARCHIVES, is_course_file, read_code
from minimaze.errors import MinimazeError
from minimaze.grading import student_file as rule
from minimaze.grading.editions.folder import BACKUP
from minimaze.grading.student_file import Expected
from minimaze.pacman.edition import EDITION_FILE

_INSTRUCTOR_FILES = {"index.html", "layouts", "readme.md", "test_cases", BACKUP, platforms.METADATA}
_INSTRUCTOR_FILES |= {EDITION_FILE, "autograder.zip", "assignment.toml"}
_RESULTS = re.compile(
    r"(gradebook|leaderboard|upload)\.csv|(results|record)\.json|answers\.txt|feedback(\.zip)?"
    r"|earlier(-\d+)?"
)
_CLASS_LIST = re.compile(r"(?i).*\.(csv|tsv|xlsx?|ods)|(class.?list|roster|students)\b.*\.\w{3,4}")


def is_container(entry: Entry) -> bool:
    return isinstance(entry, DownloadFolder) or entry.is_zip


def is_class_list(entry: Entry) -> bool:
    return bool(_CLASS_LIST.fullmatch(entry.name))


def is_named_work(entry: Entry, expected: Expected) -> bool:
    """Return whether this is or holds a file with a wanted name, an archive or a link."""
    if isinstance(entry, DownloadFolder):
        return any(is_named_work(each, expected) for each in _inside(entry))
    if not expected.files or rule.wanted_name(entry.name, expected.files):
        return True
    return entry.name.lower().endswith((".zip", "link.html", *OTHER_ARCHIVES))


def holds_work(entry: Entry, expected: Expected) -> bool:
    """Return whether this is or holds work, going by file names or by the code."""
    if is_named_work(entry, expected):
        return True
    if isinstance(entry, DownloadFolder):
        return any(holds_work(each, expected) for each in _inside(entry))
    try:
        code = read_code(entry)
    except MinimazeError:
        return False
    return any(expected.count_definitions(code, name) for name in expected.files)


def author_of(entry: Entry, expected: Expected) -> str:
    """Return Ada for Ada_multiAgents.py, multiAgents_Ada.py, Ada.zip or Ada/."""
    if isinstance(entry, DownloadFolder):
        return entry.name
    stem = re.sub(r"(?i)\.(tar|py)$", "", entry.path.stem)
    if wanted := rule.wanted_name(f"{stem}.py", expected.files):
        before, after = rule.labels(f"{stem}.py", wanted) or ("", "")
        after = rule.without_copy_number(after)[0].strip("-_ ")
        names = [each for each in (before, after) if not is_version(each)]
        return names[0] if names else before or after or stem
    return stem


def without_instructor_files(entries: list[Entry]) -> list[Entry]:
    """Leave out the course's files and an earlier run's results."""
    has_results = any(entry.name == "gradebook.csv" for entry in entries)
    return [
        entry
        for entry in entries
        if entry.name.lower() not in _INSTRUCTOR_FILES
        and not is_course_file(entry.name)
        and not (has_results and _RESULTS.fullmatch(entry.name))
        and not _is_results_folder(entry)
    ]


def _is_results_folder(entry: Entry) -> bool:
    names = {each.name for each in _inside(entry)} - _INSTRUCTOR_FILES
    return "gradebook.csv" in names and all(map(_RESULTS.fullmatch, names))


def _inside(entry: Entry) -> list[Entry]:
    """List a folder. One that cannot be read is empty here, and its student's row says why."""
    try:
        return entry.entries() if isinstance(entry, DownloadFolder) else []
    except MinimazeError:
        return []
