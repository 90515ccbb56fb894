"""A hand-in's contents, ready to travel: the file to grade and what lies beside it."""

import errno
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from minimaze.classroom.handins.archives import DownloadFolder, Entry, File, disk_name, open_zip
from minimaze.classroom.handins.old_names import (
    Claim,
    NoFileError,
    SeveralFilesError,
    candidates_for,
    choice_note,
    choose_file,
    claim,
    labels,
    rank,
)
from minimaze.classroom.handins.plain_names import is_course_file
from minimaze.classroom.handins.submissions import HandIn, Upload
from minimaze.errors import LimitError, MinimazeError
from minimaze.pacman.edition import STUDENT_FILE

MAX_HAND_IN_BYTES = 20_000_000
MAX_PATH = 150  # characters, which leaves room for the scratch folder in Windows's 260
MAX_ZIPS = 50  # opened for one upload
_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".tgz", ".gz", ".bz2", ".xz")
_TEXTS = (".py", ".ipynb", ".txt", ".html")
_BAD_NAME = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.EINVAL)
_TOP = PurePosixPath()


@dataclass
class Parcel:
    """With a `problem` there is nothing to grade, and unless `is_sure` there may be work unseen.

    `graded` is the main file's name as the download has it, and `time` when the code came.
    """

    student: str
    main: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    problem: str = ""
    is_sure: bool = True
    graded: str = ""
    passed_over: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    time: datetime | None = None

    @property
    def notes(self) -> list[str]:
        """For the student."""
        notes = [choice_note(self.graded, self.passed_over)] if self.passed_over else []
        return notes + self.left_out


class UploadedFile(NamedTuple):
    """A file of the upload numbered `upload`. Only its `path` has the names of zips around it."""

    upload: int
    path: PurePosixPath
    place: PurePosixPath
    shown: str
    file: File


def pack(hand_in: HandIn, wanted: Sequence[str] = (STUDENT_FILE,)) -> Parcel:
    """The latest upload that has a wanted file gives it. Others may add helpers."""
    parcel = Parcel(hand_in.student, time=hand_in.uploads[-1].time)
    with ExitStack() as stack:
        try:
            _fill(parcel, hand_in, *_find_all(hand_in.uploads, stack), wanted)
        except MinimazeError as error:
            is_sure = isinstance(error, NoFileError)
            return Parcel(hand_in.student, problem=str(error), is_sure=is_sure, time=parcel.time)
    return parcel


def read_files(hand_in: HandIn) -> dict[str, bytes]:
    """Every file, with zips opened, the earliest upload's first. A later one replaces it."""
    with ExitStack() as stack:
        found, unopened = _find_all(hand_in.uploads, stack)
        files = {each.place: each.file for each in found}
        if unopened and not files:
            raise MinimazeError(next(iter(unopened.values())))
        _drop_large(files)
        return {str(place): file.read() for place, file in files.items()}


def unpack(parcel: Parcel, folder: Path) -> Path:
    """Returns the file to grade. An OSError is the machine's fault, and not the hand-in's."""
    for name in sorted(parcel.files, key=lambda name: name != parcel.main):
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("xb") as file:  # this disk may not tell A.py from a.py
                file.write(parcel.files[name])
        except OSError as error:
            if name == parcel.main or error.errno not in _BAD_NAME:
                raise
    return folder / parcel.main


def _fill(
    parcel: Parcel,
    hand_in: HandIn,
    found: list[UploadedFile],
    unopened: dict[UploadedFile, str],
    wanted: Sequence[str],
) -> None:
    chosen: dict[str, UploadedFile] = {}
    for name in wanted:
        fitting = set(candidates_for(name, (each.path for each in found), wanted))
        if candidates := [each for each in found if each.path in fitting]:
            chosen[name] = best = _choose(candidates, name, hand_in.names)
            parcel.passed_over += [each.shown for each in candidates if each.file != best.file]
    for archive, reason in unopened.items():
        # It may hold the work, or better work.
        if all(
            archive.upload > each.upload
            or claim(each.path.name, name, hand_in.names) == Claim.BACKUP
            for name, each in chosen.items()
        ):
            raise MinimazeError(reason)
    if not chosen:
        if unseen := next(filter(_may_be_work, found), None):
            raise MinimazeError(f"there is no {wanted[0]}, but {unseen.shown} may have the work.")
        choose_file((each.path for each in found), wanted[0])  # raises, and lists what is there
    main = next(iter(chosen.values()))
    beside = _beside(main, found, next(iter(chosen)))
    for name, each in chosen.items():
        beside[PurePosixPath(name if wanted[1:] else each.place.name)] = each
    code = [each for each in beside.values() if each.place.suffix.lower() == ".py"]
    parcel.time = hand_in.uploads[max(each.upload for each in [main, *code])].time
    parcel.graded = " with ".join(each.shown for each in chosen.values())
    home = main.place.parent if len(str(main.place)) < MAX_PATH // 3 else _TOP
    files = {_on_disk(home / place): each.file for place, each in beside.items()}
    parcel.main = str(_on_disk(home / (next(iter(chosen)) if wanted[1:] else main.place.name)))
    parcel.left_out += _drop_large(files)
    parcel.left_out += [
        f"Left out: {reason}"
        for archive, reason in unopened.items()
        if archive.file.is_zip or len(archive.path.parts) == 1  # further in, it is data
    ]
    parcel.files = {str(p): file.read() for p, file in files.items() if len(str(p)) <= MAX_PATH}


def _may_be_work(found: UploadedFile) -> bool:
    """A link, or agents under another name: in hw2.py, a notebook, or a text box."""
    name = found.path.name.lower()
    if is_course_file(name) or not name.endswith(_TEXTS) or found.file.size > MAX_HAND_IN_BYTES:
        return False
    return name.endswith("_link.html") or bool(re.search(rb"class \w+Agent\(", found.file.read()))


def _choose(candidates: list[UploadedFile], name: str, student: str) -> UploadedFile:
    """A later upload outranks any name, unless its file is a backup."""
    in_earnest = [c for c in candidates if claim(c.path.name, name, student) < Claim.BACKUP]
    latest = max(each.upload for each in in_earnest or candidates)
    by_path = {each.path: each for each in reversed(candidates) if each.upload == latest}
    try:
        return by_path[choose_file(by_path, name, student).file]
    except SeveralFilesError as error:
        first, second = (by_path[path].file for path in error.paths)
        if first.size != second.size or first.size > MAX_HAND_IN_BYTES:
            raise
        if first.read() != second.read():
            raise
        return _choose([each for each in candidates if each.path != error.paths[1]], name, student)


def _beside(
    main: UploadedFile, found: list[UploadedFile], wanted: str
) -> dict[PurePosixPath, UploadedFile]:
    """By their places from the main file's folder. The latest wins, then the nearest."""
    beside: dict[PurePosixPath, UploadedFile] = {}
    strength: dict[PurePosixPath, tuple[int, bool, bool]] = {}
    works = [each for each in found if labels(each.path.name, wanted)]
    works.sort(key=lambda each: rank(each.path, wanted), reverse=True)
    homes = {each.upload: each.place.parent for each in works}
    homes[main.upload] = main.place.parent
    for each in found:
        home = homes.get(each.upload, main.place.parent)
        is_inside = each.place.is_relative_to(home)
        if is_inside or len(each.path.parts) == 1 or (each.upload > main.upload):
            place = each.place.relative_to(home if is_inside else each.place.parent)
            own = each.upload, each.path.is_relative_to(main.path.parent), is_inside
            if own >= strength.get(place, own):
                beside[place], strength[place] = each, own
    return beside


def _find_all(
    uploads: list[Upload], stack: ExitStack
) -> tuple[list[UploadedFile], dict[UploadedFile, str]]:
    """The files, and why each archive among them was not opened."""
    found, unopened = [], {}
    for number, upload in enumerate(uploads):
        # A journal holds a digest of the files in this order.
        entries = sorted(upload.entries, key=lambda each: (len(each[1].name), each[1].name))
        waiting = [each for name, entry in entries for each in _find(number, name, entry)]
        is_all_folders = len(uploads) == 1 and not any(name for name, _ in entries)
        if is_all_folders and len({each.path for each in waiting}) == len(waiting):
            waiting = [each._replace(shown=str(each.path)) for each in waiting]
        zips = 0
        for each in waiting:  # it grows as zips are opened
            if each.file.name.lower().endswith(_OTHER_ARCHIVES):
                unopened[each] = f"{each.shown} is not a zip. Unpack it yourself, beside it."
            if not each.file.is_zip:
                found.append(each)
                continue
            try:
                if (zips := zips + 1) > MAX_ZIPS:
                    raise LimitError(f"{each.shown} is past the limit of {MAX_ZIPS} zips.")
                waiting += [
                    UploadedFile(
                        number, each.path / p, each.place.parent / p, f"{each.shown}/{p}", file
                    )
                    for p, file in open_zip(each.file, stack).walk()
                ]
            except MinimazeError as error:
                unopened[each] = str(error)
    return found, unopened


def _find(upload: int, name: str, entry: Entry) -> Iterator[UploadedFile]:
    if isinstance(entry, DownloadFolder):
        for path, file in sorted(entry.walk(), key=lambda each: each[0]):
            yield UploadedFile(upload, path, path, f"{entry.name}/{path}", file)
    elif not name.startswith("._"):  # macOS's notes on a file
        path = PurePosixPath(name if name.strip(".") else entry.name)
        yield UploadedFile(upload, path, path, entry.name, entry)


def _drop_large(files: dict[PurePosixPath, File]) -> list[str]:
    """Leave out the largest files that are not code, until the rest fit. Returns a note on each."""
    limit = f"the limit of {MAX_HAND_IN_BYTES // 10**6} MB"
    size, notes = sum(file.size for file in files.values()), []
    for place in sorted(files, key=lambda p: (p.suffix.lower() == ".py", -files[p].size)):
        if size <= MAX_HAND_IN_BYTES:
            break
        if place.suffix.lower() == ".py":
            raise LimitError(f"the hand-in is past {limit}. Leave out large files such as {place}.")
        size -= files.pop(place).size
        notes.append(f"Left out: {place}, which puts the hand-in past {limit}.")
    return notes


def _on_disk(place: PurePosixPath) -> PurePosixPath:
    return PurePosixPath(*map(disk_name, place.parts))
