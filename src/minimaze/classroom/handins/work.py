"""Find the files that could be one student's work, and decide whether their mark is certain."""

import errno
import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from minimaze.classroom.handins.archives import TOP, File, disk_name, on_disk, open_zip
from minimaze.classroom.handins.platforms import HandIn, Upload
from minimaze.classroom.handins.questions import Answers, OpenQuestion, Topic
from minimaze.common.words import plain_name
from minimaze.errors import LimitError, MinimazeError
from minimaze.grading import student_file as rule
from minimaze.grading.editions.folder import OLD_ENGINE
from minimaze.grading.student_file import Expected, Kind, Rank

MAX_HAND_IN_BYTES = 20_000_000
MAX_PATH = 150  # characters, which leaves room for the scratch folder in Windows's 260
MAX_ZIPS = 50  # in one upload
MAX_CANDIDATES = 10
OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".tgz", ".gz", ".bz2", ".xz")
_TEXT_ENTRIES = (".html", ".htm", ".txt", ".url", ".webloc")
_COURSE_FILES = {f"{name}.py".lower() for name in OLD_ENGINE}
_BAD_NAME = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.EINVAL)


@dataclass(frozen=True)
class Submission:
    """One file to grade, `main`, with everything beside it. `name` is its path in the download."""

    name: str
    main: str
    files: dict[str, bytes]
    time: datetime | None = None
    left_out: tuple[str, ...] = ()

    @property
    def digest(self) -> str:
        """Return a hash of everything that grading can see."""
        files = sorted((name, hashlib.sha256(data).digest()) for name, data in self.files.items())
        return hashlib.sha256(ascii((self.main, files)).encode()).hexdigest()

    def unpack(self, folder: Path) -> Path:
        """Write the files, and return the one to grade. An OSError is the machine's fault."""
        for name in sorted(self.files, key=lambda name: name != self.main):
            try:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with (folder / name).open("xb") as file:  # this disk may not tell A.py from a.py
                    file.write(self.files[name])
            except OSError as error:
                if name == self.main or error.errno not in _BAD_NAME:
                    raise
        return folder / self.main


@dataclass(frozen=True)
class Unread:
    """A file or link that was not graded, and might hold the work.

    It puts a mark of 0 in doubt. If it `may_replace` the graded file, it puts any mark below the
    maximum in doubt.
    """

    name: str
    reason: str
    may_replace: bool = False


@dataclass(frozen=True)
class Doubts:
    """What could make a mark wrong. The first `tied` candidates are equally likely the work."""

    candidates: tuple[str, ...] = ()
    tied: int = 1
    unread: tuple[Unread, ...] = ()

    def question(
        self, points: Sequence[float], out_of: float, student: str = ""
    ) -> OpenQuestion | None:
        """Return why there is no mark, or None if the first candidate's points are the mark."""
        usual = points[0] if points else 0
        earned = dict(zip(self.candidates, points, strict=False))
        if max(points, default=0) > usual or len(set(points[: self.tied])) > 1:
            each = rule.list_some([f"{name} earns {earned[name]:g}" for name in earned])
            text = f"Several files could be the work: {each}. Which one counts?"
            answers = [f"grade: {name}" for name in earned]
        elif unread := [u for u in self.unread if not usual or (u.may_replace and usual < out_of)]:
            text = " ".join(["The work may be in a file that was not graded.", unread[0].reason])
            answers = [f"grade: {name}" for name in self.candidates[:1]]
            answers = answers or [f"ignore: {each.name}" for each in unread]
        else:
            return None
        return OpenQuestion(Topic.FILE, student, text, tuple(answers), withholds_mark=True)


@dataclass
class Work:
    """The files to grade for one student, the likeliest first. With none, `problem` says why."""

    candidates: list[Submission] = field(default_factory=list)
    doubts: Doubts = field(default_factory=Doubts)
    problem: str = ""
    notes: list[str] = field(default_factory=list)  # for the student


class _Found(NamedTuple):
    """A file of one upload. Its `place` is where it would lie if the zips were unpacked."""

    upload: int
    place: PurePosixPath
    file: File

    def __str__(self) -> str:
        return str(self.file.path)


class _Choice(NamedTuple):
    """The likeliest (`usual`) file for one wanted name, and the other files to grade too."""

    usual: _Found
    tied: list[_Found]
    others: list[_Found]

    @classmethod
    def of(cls, ranks: dict[_Found, Rank], hand_in: HandIn, answers: Answers) -> "_Choice":
        if picked := [each for each in ranks if str(each) in answers.grade]:
            return cls(picked[0], picked[1:], [])
        usual, *rest = ranks
        choice, is_guess = cls(usual, [], []), ranks[usual].kind != Kind.NAMED
        for each in rest:
            is_equal = ranks[each] == ranks[usual] and ranks[each].kind != Kind.UNTOUCHED
            if is_equal or (hand_in.is_unordered and ranks[each].kind == Kind.NAMED):
                choice.tied.append(each)
            elif each.upload >= usual.upload or (is_guess and each.place != usual.place):
                choice.others.append(each)
        return choice


def work_in_folder(folder: Path, expected: Expected, student_name: str = "") -> Work:
    return read_work(HandIn(student_name, [Upload([("", on_disk(folder))])]), expected, Answers())


def read_work(hand_in: HandIn, expected: Expected, answers: Answers) -> Work:
    """Return the likeliest file, and the other candidates from the same or a later upload."""
    with ExitStack() as stack:
        try:
            found, unopened = _find_files(hand_in.uploads, stack, answers)
            return _choose(hand_in, found, unopened, expected, answers)
        except MinimazeError as error:
            unread = Unread(hand_in.place, str(error), may_replace=True)
            return Work(doubts=Doubts(unread=(unread,)), problem=str(error))


def read_files(upload: Upload) -> dict[str, bytes]:
    """Return the files of one upload, with its zips opened."""
    with ExitStack() as stack:
        found, unopened = _find_files([upload], stack, Answers())
        files = {each.place: each.file for each in found}
        if unopened and not files:
            raise MinimazeError(next(iter(unopened.values())))
        _drop_large(files)
        return {str(place): file.read() for place, file in files.items()}


def is_course_file(name: str) -> bool:
    """Return whether this is a file of the course's engine, in any edition's spelling."""
    return plain_name(name) in _COURSE_FILES


def read_code(file: File) -> str:
    """Return the code in a file, or "" if it is not of a kind that holds code."""
    is_code = file.path.suffix.lower() in rule.CODE_ENDINGS and file.size <= rule.MAX_CODE_BYTES
    return rule.code_in(file.name, file.read()) if is_code else ""


def _choose(
    hand_in: HandIn,
    found: list[_Found],
    unopened: dict[_Found, str],
    expected: Expected,
    answers: Answers,
) -> Work:
    """Choose the files to grade, and list the files that could put the mark in doubt."""
    codes = {each: read_code(each.file) for each in found}
    ranks = {name: _rank_files(codes, name, expected, hand_in.names) for name in expected.files}
    choices = {
        name: _Choice.of(ranked, hand_in, answers) for name, ranked in ranks.items() if ranked
    }
    usual = {name: choice.usual for name, choice in choices.items()}
    kind = min((ranks[name][each].kind for name, each in usual.items()), default=Kind.UNTOUCHED)
    latest = max((each.upload for each in usual.values()), default=-1)
    ranked_files = {each.file: str(each) for ranked in ranks.values() for each in ranked}
    rest = [each for each in found if each.file not in ranked_files]
    reasons = unopened | dict(_may_hold_work(rest, expected, has_code=kind != Kind.UNTOUCHED))
    graded, unread = list(map(str, usual.values())), []
    for each, reason in reasons.items():
        is_unpacked = any(name.startswith(f"{each.file.path.with_suffix('')}/") for name in graded)
        is_rival = each in unopened and len(each.place.parts) == 1 and not is_unpacked
        is_newer = each.upload > latest or (each.upload == latest and is_rival)
        unread.append(Unread(str(each), reason, is_newer or kind > Kind.NAMED))
    if not usual:
        names = rule.list_some([each.place.name for each in found] or ["no files"])
        problem = f"no {expected.files[0]} was handed in. Found: {names}."
        return Work([], Doubts(unread=tuple(unread)), unread[0].reason if unread else problem)
    first, main = next(iter(usual.items()))
    if main.place.suffix.lower() != ".py":
        unread.append(Unread(str(main), f"{main} is not a .py file, and its code earns nothing."))
    tied = [(name, each) for name, choice in choices.items() for each in choice.tied]
    others = [(name, each) for name, choice in choices.items() for each in choice.others]
    to_grade = [(first, main), *tied, *others]
    for _, each in to_grade[MAX_CANDIDATES:]:
        reason = f"More than {MAX_CANDIDATES} files could be the work, such as {each}."
        unread.append(Unread(str(each), reason, may_replace=True))
    candidates = [
        _submission(usual | {name: each}, each, codes, ranks, hand_in.uploads)
        for name, each in to_grade[:MAX_CANDIDATES]
    ]
    unread = [] if answers.grade.intersection(graded) else unread
    doubts = Doubts(tuple(each.name for each in candidates), 1 + len(tied), tuple(unread))
    passed_over = [name for name in ranked_files.values() if name not in graded]
    notes = [rule.choice_note(" with ".join(graded), passed_over), *candidates[0].left_out]
    notes += [f"Left out: {reason}" for reason in unopened.values()]
    return Work(candidates, doubts, notes=list(filter(None, notes)))


def _rank_files(
    codes: dict[_Found, str], wanted: str, expected: Expected, student: str
) -> dict[_Found, Rank]:
    """Return the files that could be the wanted one, the usual one first."""
    ranks = {
        each.file: (rank, each)  # a file that has two names counts once
        for each, code in codes.items()
        if (rank := rule.rank_file(each.place, code, wanted, expected, student, -each.upload))
    }
    return {each: rank for rank, each in sorted(ranks.values(), key=lambda pair: pair[0])}


def _may_hold_work(
    files: list[_Found], expected: Expected, has_code: bool
) -> Iterator[tuple[_Found, str]]:
    """Yield links and pasted code. For a student with no code, yield other unread files too."""
    for each in files:
        name, ending = each.place.name, each.place.suffix.lower()
        is_entry = ending in _TEXT_ENTRIES and len(each.place.parts) == 1
        if is_course_file(name) or name in expected.given or (has_code and not is_entry):
            continue
        content = each.file.read() if each.file.size <= MAX_HAND_IN_BYTES else b"\0"
        is_link = re.search(rb"https?://(?!www\.w3\.org)|\b(github|gitlab)\.com/", content)
        is_named = rule.wanted_name(f"{each.place.stem}.py", expected.files)
        if name.endswith("link.html") or (is_link and (is_entry or each.file.size < 300)):
            yield each, f"{each} holds a link."
        elif ending == ".py" or re.search(rb"\b(class[ &<].{0,80}Agent|def \w+\()", content):
            yield each, f"{each} holds other code."
        elif not has_code and (b"\0" in content or is_named):
            yield each, f"{each} cannot be read as code."


def _submission(
    chosen: dict[str, _Found],
    named_after: _Found,
    codes: dict[_Found, str],
    ranks: dict[str, dict[_Found, Rank]],
    uploads: list[Upload],
) -> Submission:
    """Gather the chosen file for each wanted name, and the files beside the first of them."""
    wanted, main = next(iter(chosen.items()))
    beside = _files_beside(main, list(codes), list(ranks[wanted]))
    own = {
        PurePosixPath(name if len(ranks) > 1 else rule.python_name(each.place.name)): each
        for name, each in chosen.items()
    }
    beside |= own
    code = "\n".join(codes[each] for p, each in beside.items() if p in own or p.suffix == ".py")
    imports = " ".join(line for line in code.splitlines() if "import" in line)
    imported = set(re.findall(r"\w+", imports))
    used = [each for p, each in beside.items() if p.suffix == ".py" and p.stem in imported]
    time = uploads[max(each.upload for each in [*own.values(), *used])].time
    files = {place: each.file for place, each in beside.items()}
    left_out = _drop_large(files)
    contents = {place: file.read() for place, file in files.items()}
    contents |= {p: codes[f].encode() for p, f in own.items() if f.place.suffix.lower() != ".py"}
    home = main.place.parent if len(str(main.place)) < MAX_PATH // 3 else TOP
    names = {place: "/".join(map(disk_name, (home / place).parts)) for place in contents}
    kept = {names[place]: data for place, data in contents.items() if len(names[place]) <= MAX_PATH}
    return Submission(str(named_after), names[next(iter(own))], kept, time, tuple(left_out))


def _files_beside(
    main: _Found, found: list[_Found], ranked: list[_Found]
) -> dict[PurePosixPath, _Found]:
    """Return helper files by their paths from the main file: the latest, then the nearest."""
    homes = {each.upload: each.place.parent for each in [*reversed(ranked), main]}
    beside = []
    for each in found:
        home = homes.get(each.upload, main.place.parent)
        is_inside = each.place.is_relative_to(home)
        if is_inside or len(each.place.parts) == 1 or each.upload > main.upload:
            is_near = each.file.path.is_relative_to(main.file.path.parent)
            place = each.place.relative_to(home if is_inside else each.place.parent)
            beside.append(((each.upload, is_near, is_inside), place, each))
    return {place: each for _, place, each in sorted(beside, key=lambda each: each[0])}


def _find_files(
    uploads: list[Upload], stack: ExitStack, answers: Answers
) -> tuple[list[_Found], dict[_Found, str]]:
    """Return all files, with zips opened, and why each of the other archives was not opened."""
    found, unopened = [], {}
    for number, upload in enumerate(uploads):
        waiting, zips = [], 0
        for name, entry in upload.entries:
            if not isinstance(entry, File):
                waiting += [_Found(number, path, file) for path, file in entry.walk()]
            elif not name.startswith("._"):  # macOS's notes on a file
                waiting.append(
                    _Found(number, TOP / (name if name.strip(".") else entry.name), entry)
                )
        for each in waiting:  # it grows as zips are opened
            if answers.ignore & set(map(str, [each, *each.file.path.parents])):
                continue
            if each.file.name.lower().endswith(OTHER_ARCHIVES):
                unopened[each] = f"{each} is not a zip. Unpack it beside itself."
            if not each.file.is_zip:
                found.append(each)
                continue
            try:
                if (zips := zips + 1) > MAX_ZIPS:
                    raise LimitError(f"{each} is past the limit of {MAX_ZIPS} zips.")
                inside = open_zip(each.file, stack).walk()
                waiting += [_Found(number, each.place.parent / p, file) for p, file in inside]
            except MinimazeError as error:
                unopened[each] = str(error)
    return sorted(found, key=lambda each: (each.upload, str(each))), unopened


def _drop_large(files: dict[PurePosixPath, File]) -> list[str]:
    """Leave out the largest files that are not code, until the rest fit. Return a note on each."""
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
