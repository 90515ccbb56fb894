"""Hand-ins that no platform named: ada_multiAgents.py with ada_search.py, ada.zip, or ada/."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import PurePosixPath

from minimaze.classroom.handins.archives import DownloadFolder, Entry, File, open_zip
from minimaze.classroom.handins.old_names import is_backup, labels, name_words, without_copy_number
from minimaze.classroom.handins.submissions import HandIn, Upload
from minimaze.errors import MinimazeError
from minimaze.grading.editions.folder import OLD_ENGINE

_COURSE_FILES = {f"{name}.py".lower() for name in OLD_ENGINE}
_USUAL_EXTRAS = {"search", "util", "utils", "helper", "helpers", "report", "readme", "writeup"}


def is_work(name: str, wanted: Sequence[str]) -> bool:
    return not wanted or any(labels(name, each) for each in wanted)


def is_course_file(name: str) -> bool:
    """In any edition's spelling."""
    return name.lower().replace("_", "") in _COURSE_FILES


def plain_hand_ins(entries: list[Entry], wanted: Sequence[str]) -> list[HandIn]:
    """Each hand-in has one upload. `entries` has the shortest names first."""
    by_name: dict[str, list[HandIn]] = defaultdict(list)
    extras = []
    for entry in entries:
        if isinstance(entry, DownloadFolder) or entry.is_zip or is_work(entry.name, wanted):
            _add_work(entry, by_name, wanted)
        else:
            extras.append(entry)
    owners = {name.casefold(): namesakes[0] for name, namesakes in by_name.items()}
    rests = Counter(_owner(file, owners)[1].casefold() for file in extras)
    for file in extras:
        owner, rest = _owner(file, owners)
        if not owner:
            name = _author(file, wanted)
            owner = owners[name.casefold()] = HandIn(name, [Upload([])])
            by_name[name].append(owner)
        elif rests[rest.casefold()] == 1 and rest != file.name and not _is_usual(rest):
            owner.doubts.append(f"{file.name} was taken as theirs, and not another student's.")
        names = dict.fromkeys([file.name, rest])  # it is imported either way
        owner.uploads[0].entries += [(name, file) for name in names]
    return [hand_in for namesakes in by_name.values() for hand_in in namesakes]


def _add_work(entry: Entry, by_name: dict[str, list[HandIn]], wanted: Sequence[str]) -> None:
    """Only a backup, a true copy or another of the wanted files joins a hand-in that is there."""
    named = "" if isinstance(entry, DownloadFolder) else entry.name, entry
    name, number = without_copy_number(_author(entry, wanted))
    if number and not (name in by_name and entry.name.count("(")):
        name = _author(entry, wanted)  # team-1 and team-2 are no copies
    is_spare = isinstance(entry, File) and is_backup(entry.name, name if name in by_name else "")
    if is_spare and name not in by_name:
        words = [word for word in name_words(name) if word != "of" and not is_backup(word)]
        name = next((other for other in by_name if words and name_words(other) == words), name)
    for hand_in in by_name[name]:
        others = [other for _, other in hand_in.uploads[0].entries]
        if any(_is_same(entry, other) for other in others):
            return
        if is_spare or all(_complements(entry, other, wanted) for other in others):
            hand_in.uploads[0].entries.append(named)
            return
    new = HandIn(name, [Upload([named])])
    if by_name[name]:
        first = by_name[name][0].uploads[0].entries[0][1]
        new.doubts.append(f"{first.name} and {entry.name} may be one student's. Each has a row.")
    by_name[name].append(new)


def _author(entry: Entry, wanted: Sequence[str]) -> str:
    """Ada, for Ada_multiAgents.py, multiAgents_Ada.py, Ada_multiAgents.zip, Ada.zip or Ada/."""
    if isinstance(entry, DownloadFolder):
        return entry.name
    stem = PurePosixPath(entry.name).stem
    for name in sorted(wanted, key=len, reverse=True):
        if found := labels(stem + PurePosixPath(name).suffix, name):
            return found[0] or without_copy_number(found[1])[0].strip("-_ ") or stem
    return stem


def _owner(file: File, owners: dict[str, HandIn]) -> tuple[HandIn | None, str]:
    """The student with the longest name that starts the file's, and the rest of the file's name."""
    if owner := owners.get(PurePosixPath(file.name).stem.casefold()):
        return owner, file.name
    for match in reversed(list(re.finditer("_(?=[^.])", file.name))):
        if owner := owners.get(file.name[: match.start()].casefold()):
            return owner, file.name[match.end() :]
    return None, file.name


def _is_usual(name: str) -> bool:
    return PurePosixPath(name).stem.lower() in _USUAL_EXTRAS


def _complements(entry: Entry, other: Entry, wanted: Sequence[str]) -> bool:
    kinds = [
        max((name for name in wanted if labels(each.name, name)), key=len, default="")
        for each in (entry, other)
    ]
    return all(kinds) and kinds[0] != kinds[1]


def _is_same(entry: Entry, other: Entry) -> bool:
    """Only for a numbered copy: two students may well hand in the same file."""
    if not re.search(r"\(\d+\)(\.\w+)?$", entry.name):
        return False
    with suppress(MinimazeError), ExitStack() as stack:
        return _contents(entry, stack) == _contents(other, stack)
    return False


def _contents(entry: Entry, stack: ExitStack) -> dict[str, int]:
    if isinstance(entry, File) and not entry.is_zip:
        return {"": hash(entry.read())}
    folder = entry if isinstance(entry, DownloadFolder) else open_zip(entry, stack)
    return {str(path): hash(file.read()) for path, file in folder.walk()}
