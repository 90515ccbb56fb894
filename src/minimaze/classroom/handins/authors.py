"""Group the plain files of one folder by author: ada_search.py goes with ada_multiAgents.py."""

import re
from pathlib import PurePosixPath

from minimaze.classroom.handins.archives import DownloadFolder, Entry, File
from minimaze.classroom.handins.entries import author_of, holds_work, is_container, is_named_work
from minimaze.classroom.handins.matching import Matcher, is_version
from minimaze.classroom.handins.platforms import HandIn, Upload
from minimaze.classroom.handins.questions import Answers
from minimaze.classroom.handins.work import read_code
from minimaze.grading import student_file as rule
from minimaze.grading.student_file import Expected


def group_by_author(
    entries: list[Entry], expected: Expected, matcher: Matcher, answers: Answers
) -> list[HandIn]:
    """Make a hand-in of each folder, zip and wanted file. Add other files by their prefix."""
    hand_ins: list[HandIn] = []
    by_author: dict[str, HandIn] = {}

    def add(entry: Entry, names: list[str], owner: HandIn | None) -> None:
        if not owner or str(entry.path) in answers.owner:
            owner = HandIn(author_of(entry, expected), [Upload()])
            hand_ins.append(owner)
            by_author.setdefault(owner.label.casefold(), owner)
        owner.uploads[0].entries += [(name, entry) for name in names]

    others = []
    for entry in entries:
        if is_container(entry) or is_named_work(entry, expected):
            owner = by_author.get(author_of(entry, expected).casefold())
            add(entry, [entry.name], owner if owner and _joins(entry, owner, expected) else None)
        else:
            others.append(entry)
    for entry in others:
        owner, rest = _owner_by_prefix(entry.name, by_author)
        if not owner or _is_somebody_elses(entry, rest, owner, expected, matcher):
            add(entry, [entry.name], None)
        elif rest == entry.name:
            add(entry, [entry.name], owner)
        else:
            add(entry, [entry.name, rest], owner)  # ada_search.py may be imported as `search` too
    return hand_ins


def _joins(entry: Entry, hand_in: HandIn, expected: Expected) -> bool:
    """Return whether a file is part of a hand-in: another wanted file, a version or a copy."""
    first = hand_in.entries[0]
    if isinstance(entry, DownloadFolder) or isinstance(first, DownloadFolder):
        return False
    if wanted := rule.wanted_name(entry.name, expected.files):
        first_wanted = rule.wanted_name(first.name, expected.files)
        if first_wanted and first_wanted != wanted:
            return True
        _, after = rule.labels(entry.name, wanted) or ("", "")
        if rule.without_copy_number(after)[0] and is_version(after):
            return True
    return entry.read() == first.read()


def _owner_by_prefix(name: str, by_author: dict[str, HandIn]) -> tuple[HandIn | None, str]:
    """Return the author with the longest name that starts a file's name, and the rest of it."""
    if owner := by_author.get(PurePosixPath(name).stem.casefold()):
        return owner, name
    for match in reversed(list(re.finditer("_(?=[^.])", name))):
        if owner := by_author.get(name[: match.start()].casefold()):
            return owner, name[match.end() :]
    return None, name


def _is_somebody_elses(
    file: Entry, rest: str, owner: HandIn, expected: Expected, matcher: Matcher
) -> bool:
    """Return whether li_wei.py, beside li_multiAgents.py, could be Li Wei's and not Li's."""
    if rows := matcher.by_label(file.path.stem).rows:
        return rows != matcher.by_label(owner.label).rows
    module = PurePosixPath(rest).stem
    if is_version(module) or not holds_work(file, expected):
        return False
    code = "".join(read_code(each) for each in owner.entries if isinstance(each, File))
    return not re.search(rf"(import|from) +\w*{re.escape(module)}\b", code)
