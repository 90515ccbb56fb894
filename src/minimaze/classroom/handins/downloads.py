"""Telling whose files are whose in a class's folder or zip, from all of its names together.

Where two readings remain, the hand-ins stay apart and say so: a row too many can be mended by
hand, but a lost student is not noticed.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from minimaze.classroom.handins import old_platforms as platforms
from minimaze.classroom.handins.archives import TOP, DownloadFolder, Entry, File, on_disk, open_zip
from minimaze.classroom.handins.canvas import canvas
from minimaze.classroom.handins.old_names import Claim, claim, is_backup
from minimaze.classroom.handins.plain_names import is_course_file, is_work, plain_hand_ins
from minimaze.classroom.handins.submissions import HandIn, Platform
from minimaze.errors import MinimazeError
from minimaze.grading.editions.folder import BACKUP
from minimaze.pacman.edition import EDITION_FILE, STUDENT_FILE

RESULTS: tuple[str, ...] = ("gradebook.csv", "leaderboard.csv", "index.html", "feedback")
RESULTS += ("results.json", "upload.csv", "feedback.zip")
MAX_WRAPPERS = 5
_NOBODYS = {"index.html", "layouts", "readme.md", "test_cases", BACKUP, platforms.METADATA}
_NOBODYS |= {EDITION_FILE, "autograder.zip"}
_VERSION = re.compile(r"(?<!\d)\d(?!\d)| \(.*")
_CLASS_LIST = re.compile(r"(?i).*\.(csv|tsv|xlsx?|ods)|(class.?list|roster|students)\b.*\.\w{3,4}")


@dataclass
class Download:
    """`strays` are the files that were taken as nobody's."""

    hand_ins: list[HandIn] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)


@contextmanager
def open_class(
    source: Path,
    wanted: Sequence[str] = (STUDENT_FILE,),
    skip: Collection[Path] = (),
    known_ids: Collection[str] = (),
) -> Iterator[Download]:
    """Every hand-in in a folder or zip, in the order of the names. `skip` are nobody's.

    With no `wanted` names, any file is a student's work. `known_ids`, from a roster and in lower
    case, settle where an id ends in a file's name.
    """
    if not source.exists():
        raise MinimazeError(f"there is no folder or zip {source}. Check the path.")
    with ExitStack() as stack:
        top = on_disk(source, tuple(path.resolve() for path in skip))
        folder = top if isinstance(top, DownloadFolder) else open_zip(top, stack)
        download = _Reader(wanted, known_ids).read(folder, stack, MAX_WRAPPERS)
        if not download.hand_ins:
            files = f"NAME_{wanted[0]} files" if wanted else "a file"
            raise MinimazeError(f"{source} has no hand-ins: {files}, or a folder per student.")
        _tell_apart(download.hand_ins)
        download.hand_ins.sort(key=lambda each: name_order(each.student))
        yield download


def name_order(student: str) -> tuple[str, str]:
    return unicodedata.normalize("NFD", student.casefold()), student


@dataclass
class _Reader:
    wanted: Sequence[str]
    known_ids: Collection[str]

    def read(self, folder: DownloadFolder, stack: ExitStack, wrappers: int) -> Download:
        """`wrappers` is how many more folders or zips may lie around a class."""
        entries = sorted(folder.entries(), key=lambda entry: (len(entry.name), entry.name))
        found = platforms.gradescope(entries) + platforms.moodle(entries)
        found += platforms.blackboard(_left(entries, found), self.known_ids)
        found += platforms.brightspace(_left(entries, found))
        entries = self._without_the_instructors(_left(entries, found))
        from_canvas, not_from_canvas = canvas(entries, self.wanted, self.known_ids)
        download = Download(found + from_canvas)
        entries = _left(entries, from_canvas)
        for entry, inner in self._classes_inside(entries, download, stack, wrappers).items():
            entries.remove(entry)
            download.hand_ins += inner.hand_ins
            download.strays += inner.strays
        is_settled = bool(download.hand_ins)
        for hand_in in plain_hand_ins(entries, self.wanted):
            own = [entry for _, entry in hand_in.uploads[0].entries]
            if all(self._is_stray(entry, is_settled) for entry in own):
                download.strays += dict.fromkeys(entry.name for entry in own)
                continue
            if any(entry.name in not_from_canvas for entry in own):
                hand_in.doubts.append("It is named as if by Canvas, but the names do not fit that.")
            download.hand_ins.append(hand_in)
        return download

    def _without_the_instructors(self, entries: list[Entry]) -> list[Entry]:
        has_results = any(entry.name == RESULTS[0] for entry in entries)
        return [
            entry
            for entry in entries
            if entry.name.lower() not in _NOBODYS
            and not is_course_file(entry.name)
            and not (has_results and entry.name in RESULTS)
            and not self._is_results_folder(entry)
        ]

    def _is_results_folder(self, entry: Entry) -> bool:
        if isinstance(entry, File) or not any(e.name == RESULTS[0] for e in _entries(entry)):
            return False
        files = (file for path, file in entry.walk() if not set(path.parts) & set(RESULTS))
        return not any(file.is_zip or is_work(file.name, self.wanted) for file in files)

    def _is_stray(self, entry: Entry, is_settled: bool) -> bool:
        """Beside a platform's files or a class's folder, a document is the instructor's."""
        if _is_container(entry) or entry.name.lower().endswith(".py"):
            return False
        if not self.wanted:
            return is_settled
        return not is_work(entry.name, self.wanted) and (
            is_settled or bool(_CLASS_LIST.fullmatch(entry.name))
        )

    def _classes_inside(
        self, entries: list[Entry], beside: Download, stack: ExitStack, wrappers: int
    ) -> dict[Entry, Download]:
        """The folders and zips that hold a class, or a section of one, and not a student."""
        containers = list(filter(_is_container, entries)) if wrappers else []
        files = [entry for entry in entries if not _is_container(entry)]
        has_loose_work = any(
            is_work(file.name, self.wanted)
            and not _CLASS_LIST.fullmatch(file.name)
            and file.name not in self.wanted  # the starter
            for file in files
        )
        is_alone = len(containers) == 1 and not beside.hand_ins and not has_loose_work
        outer_platforms = {each.platform for each in beside.hand_ins} - {Platform.NONE}
        classes, sections, has_students = {}, {}, has_loose_work
        for entry in containers:
            with ExitStack() as own:
                try:
                    folder = entry if isinstance(entry, DownloadFolder) else open_zip(entry, own)
                    inner = self.read(
                        folder, own, wrappers - 1 if is_alone else min(wrappers - 1, 1)
                    )
                except MinimazeError:
                    if is_alone and isinstance(entry, DownloadFolder):
                        raise
                    has_students = True  # whose row will say what is wrong
                    continue
                working = [each for each in inner.hand_ins if self._has_work(each)]
                has_plain_work = self._holds_plain_work(folder)
                has_work = bool(working) or has_plain_work
                is_one_student = has_plain_work or any(map(self._is_helper, inner.hand_ins))
                if not is_alone or is_one_student:
                    working = [each for each in working if each.id or not is_backup(each.student)]
                exports = {each.platform for each in working} - {Platform.NONE}
                is_export = exports and (is_alone or working[1:] or exports <= outer_platforms)
                wraps_one = working and isinstance(entry, DownloadFolder) and not is_one_student
                if is_export or (is_alone and (working[1:] or wraps_one)):
                    classes[entry] = inner
                elif working[1:] and self.wanted and not has_plain_work:
                    sections[entry] = inner, {_VERSION.sub("", each.student) for each in working}
                else:
                    has_students |= has_work
                    continue
                stack.push(own.pop_all())
        for entry, (inner, names) in sections.items():
            # Among students' folders, two names, or v1 to v3, are one student's versions.
            if len(names) > 2 or not has_students:
                classes[entry] = inner
                for hand_in in inner.hand_ins:
                    hand_in.doubts.append(
                        f"{entry.name} was taken as a section, and not one student's."
                    )
        return classes

    def _has_work(self, hand_in: HandIn) -> bool:
        """Whether it could be a student's own, and not the starter file beside a class."""
        entries = [entry for upload in hand_in.uploads for _, entry in upload.entries]
        if not hand_in.id and self._holds_plain_work(DownloadFolder(TOP, entries.copy)):
            return False
        files = [entry for entry in entries if isinstance(entry, File)]
        files += [
            file for entry in entries if isinstance(entry, DownloadFolder) for file in _files(entry)
        ]
        return any(file.is_zip or is_work(file.name, self.wanted) for file in files)

    def _is_helper(self, hand_in: HandIn) -> bool:
        name = hand_in.uploads[0].entries[0][1].name
        return name.endswith(".py") and not is_work(name, self.wanted)

    def _holds_plain_work(self, folder: DownloadFolder) -> bool:
        student = folder.name.removesuffix(".zip")
        return any(
            is_work(entry.name, [name]) and claim(entry.name, name, student) <= Claim.NUMBERED
            for entry in folder.entries()
            for name in self.wanted
        )


def _left(entries: list[Entry], hand_ins: list[HandIn]) -> list[Entry]:
    taken = {entry for each in hand_ins for upload in each.uploads for _, entry in upload.entries}
    return [entry for entry in entries if entry not in taken]


def _is_container(entry: Entry) -> bool:
    return isinstance(entry, DownloadFolder) or entry.is_zip


def _entries(folder: DownloadFolder) -> list[Entry]:
    """Nothing, for a folder that cannot be read. That shows in its student's row."""
    try:
        return folder.entries()
    except MinimazeError:
        return []


def _files(folder: DownloadFolder) -> Iterator[File]:
    for entry in _entries(folder):
        yield from [entry] if isinstance(entry, File) else _files(entry)


def _tell_apart(hand_ins: list[HandIn]) -> None:
    """Namesakes get their id, or else their file's name, or else a number."""
    for round in range(3):
        uses = Counter(each.student for each in hand_ins)
        seen: Counter[str] = Counter()
        for each in [each for each in hand_ins if uses[each.student] > 1]:
            seen[each.student] += 1
            if round == 0 and each.id:
                each.student += f" ({each.id})"
            elif round == 1 and seen[each.student] > 1:
                each.student += f" ({each.uploads[0].entries[0][1].name})"
            elif round == 2 and seen[each.student] > 1:
                each.student += f" #{seen[each.student]}"
