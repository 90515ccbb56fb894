"""A class's download as one row for each student, with the questions that remain."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from minimaze.classroom.handins.archives import TOP, File, on_disk, open_zip
from minimaze.classroom.handins.owners import Match, Matcher, spellings
from minimaze.classroom.handins.pieces import DownloadReader
from minimaze.classroom.handins.platforms import HandIn, Upload, moodle_feedback_name
from minimaze.classroom.handins.questions import ANSWERS_FILE, Answers, OpenQuestion, Topic
from minimaze.classroom.handins.roster import Roster, RosterRow, id_key
from minimaze.classroom.handins.submissions import Platform
from minimaze.classroom.handins.work import Work, read_work
from minimaze.common.words import listed, printable
from minimaze.errors import MinimazeError, unknown_name
from minimaze.grading.student_file import Expected, name_words, without_copy_number


@dataclass(frozen=True)
class Student:
    """One row of the gradebook. `key` stays the same between runs, and `name` is unique too.

    `ids` has every id and name that the roster or the download has for the student.
    The fields from `feedback_name` on come from the download. Students who handed in one piece of
    work together have the same `group`.
    """

    key: str
    name: str
    ids: tuple[str, ...] = ()
    roster_id: str = ""
    section: str = ""
    feedback_name: str = ""
    is_late: bool = False
    platform: Platform = Platform.NONE
    group: str = ""
    place: str = ""


@dataclass
class Download:
    """`hand_ins` goes by each student's key. The members of a group share one."""

    expected: Expected
    answers: Answers
    students: list[Student] = field(default_factory=list)
    hand_ins: dict[str, HandIn] = field(default_factory=dict)
    questions: list[OpenQuestion] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def work(self, student: Student) -> Work | None:
        """Read a student's files, or return None if they handed nothing in."""
        hand_in = self.hand_ins.get(student.key)
        return read_work(hand_in, self.expected, self.answers) if hand_in else None

    def has_moved(self, student: Student) -> bool:
        """Return whether an earlier run's student has lost their files to an answer or a roster."""
        if student.key in self.hand_ins or not student.place:
            return False
        path = PurePosixPath(student.place)
        taken = {str(entry.path) for each in self.hand_ins.values() for entry in each.entries}
        is_split = any(place.startswith(f"{path}/") for place in taken)
        return is_split or any(str(p) in taken | self.answers.ignore for p in (path, *path.parents))


@contextmanager
def open_class(
    source: Path,
    expected: Expected,
    roster: Roster | None = None,
    answers: Answers | None = None,
    skip: Collection[Path] = (),
) -> Iterator[Download]:
    """Open a class's folder or zip, without the paths in `skip`."""
    if not source.exists():
        raise MinimazeError(f"there is no folder or zip {source}. Check the path.")
    download, matcher = Download(expected, answers or Answers()), Matcher(roster)
    with ExitStack() as stack:
        top = on_disk(source, tuple(path.resolve() for path in skip))
        folder = open_zip(top, stack, TOP) if isinstance(top, File) else top
        pieces = DownloadReader(expected, matcher, download.answers, stack).read(folder)
        if not pieces.hand_ins:
            files = f"NAME_{expected.files[0]} files" if expected.files else "a file"
            raise MinimazeError(f"{source} has no hand-ins: {files}, or a folder per student.")
        download.questions += pieces.questions
        download.notices += named("Files that are nobody's work", pieces.strays)
        _add_students(download, pieces.hand_ins, matcher)
        yield download


def find_students(text: str, students: Sequence[Student]) -> list[Student]:
    """Return the students with this key or row name, or else this id, or else this name."""
    key, names = id_key(text.removeprefix("#")), spellings(text)
    return (
        [each for each in students if text in (each.key, each.name)]
        or [each for each in students if key in map(id_key, each.ids)]
        or [each for each in students if any("".join(name_words(id)) in names for id in each.ids)]
    )


def name_order(name: str) -> tuple[str, str]:
    return unicodedata.normalize("NFD", name.casefold()), name


def named(label: str, names: Iterable[object]) -> list[str]:
    """Return one line that lists the names after a label, or no line if there are none."""
    texts = list(map(str, names))
    return [printable(f"{label} ({len(texts):,}): {'; '.join(texts)}")] if texts else []


def _add_students(download: Download, hand_ins: list[HandIn], matcher: Matcher) -> None:
    """Give a row to each student of the roster, and to each hand-in that is none of theirs."""
    owned: dict[RosterRow, list[HandIn]] = {row: [] for row in matcher.own_ids.values()}
    unowned: dict[str, list[HandIn]] = {}
    maybe: dict[str, tuple[RosterRow, ...]] = {}
    groups: dict[RosterRow, str] = {}
    for hand_in, match in zip(hand_ins, matcher.match_all(hand_ins), strict=True):
        if owner := download.answers.owner.get(hand_in.place):
            match = Match(_answered_rows(owner, matcher))
            hand_in = hand_in if match.rows else replace(hand_in, label=owner, id="")
        for row in match.rows:
            owned[row].append(hand_in)
            groups[row] = hand_in.label if match.rows[1:] else ""
        if match.rows and hand_in.people[len(match.rows) :] and not owner:
            ids = " & ".join(row.id for row in match.rows)
            text = f"Of {hand_in.label}, only {ids} are matched to the roster. Who else is there?"
            answers = f"owner: {hand_in.place} = {ids} & STUDENT", f"owner: {hand_in.place} = {ids}"
            download.questions.append(OpenQuestion(Topic.OWNER, "", text, answers))
        is_ignored = matcher.roster and hand_in.place in download.answers.ignore
        if not (match.rows or is_ignored):
            key = hand_in.id or hand_in.label
            is_namesake = key in unowned and not (hand_in.id or owner)
            if is_namesake or id_key(key) in matcher.own_ids:
                key = hand_in.place
            unowned.setdefault(key, []).append(hand_in)
            maybe[key] = match.maybe
    for row, pieces in owned.items():
        ids = (row.id, *row.ids, row.name)
        student = Student(
            row.id, row.name or row.id, ids, row.id, row.section, group=groups.get(row, "")
        )
        if matcher.roster and matcher.roster.platform == Platform.MOODLE:
            student = replace(student, feedback_name=moodle_feedback_name(row.name, row.id))
        _add(download, student, pieces)
    for key, pieces in unowned.items():
        _add(download, Student(key, pieces[0].label), pieces)
    if matcher.roster:
        download.questions += _ask_whose(download, maybe)
    else:
        download.questions += _ask_if_same(download)
    uses = Counter(each.name for each in download.students)
    unique = [
        replace(s, name=f"{s.name} ({s.key})") if uses[s.name] > 1 and s.key != s.name else s
        for s in download.students
    ]
    download.students = sorted(unique, key=lambda each: name_order(each.name))


def _answered_rows(owner: str, matcher: Matcher) -> tuple[RosterRow, ...]:
    rows = []
    for name in map(str.strip, owner.split("&") if matcher.roster else []):
        found = matcher.ids.get(id_key(name)) or matcher.names.get("".join(name_words(name)), [])
        if not found:
            known = [text for row in matcher.own_ids.values() for text in (row.id, row.name)]
            raise MinimazeError(f"{ANSWERS_FILE}: {unknown_name('student', name, known)}")
        if found[1:] and id_key(name) not in matcher.own_ids:
            fits = listed(list(map(str, found)), "and")
            raise MinimazeError(printable(f"{ANSWERS_FILE}: {name} fits {fits}. Write the id."))
        rows.append(matcher.own_ids.get(id_key(name), found[0]))
    return tuple(rows)


def _add(download: Download, student: Student, pieces: list[HandIn]) -> None:
    """Add a row. Several pieces of one student's work become one hand-in."""
    if pieces:
        hand_in = pieces[0]
        uploads = [upload for each in pieces for upload in each.uploads]
        if pieces[1:] and all(upload.time for upload in uploads):
            hand_in = replace(hand_in, uploads=sorted(uploads, key=lambda each: str(each.time)))
        elif pieces[1:]:
            together = Upload([entry for upload in uploads for entry in upload.entries])
            hand_in = replace(hand_in, uploads=[together], is_unordered=True)
        download.hand_ins[student.key] = hand_in
        others = (
            [] if student.roster_id else [id for p in hand_in.people for id in (p.name, *p.ids)]
        )
        ids = [*student.ids, *others, *(text for each in pieces for text in (each.id, each.label))]
        student = replace(
            student,
            ids=tuple(dict.fromkeys(filter(None, ids))),
            feedback_name=hand_in.feedback_name or student.feedback_name,
            platform=hand_in.platform,
            place=hand_in.place,
            is_late=all(each.is_late for each in pieces),
        )
    download.students.append(student)


def _ask_whose(
    download: Download, maybe: dict[str, tuple[RosterRow, ...]]
) -> Iterator[OpenQuestion]:
    """Ask about each hand-in that the roster does not settle."""
    anonymous = []
    for key, rows in maybe.items():
        hand_in = download.hand_ins[key]
        place = hand_in.place
        if hand_in.label == f"anon_{hand_in.id}":
            anonymous.append(hand_in.label)
            continue
        fits = f"It could be {listed(list(map(str, rows)), 'or')}." if rows else "It fits no row."
        answers = [f"owner: {place} = {id}" for id in [row.id for row in rows] or ["STUDENT"]]
        text = f"Whose work is {place}? {fits}"
        yield OpenQuestion(Topic.OWNER, key, text, (*answers, f"ignore: {place}"), bool(rows))
        for row in rows:
            if row.id in download.hand_ins and hand_in.platform == Platform.NONE:
                text = f"{row} has no mark until you say whose work {place} is."
                yield OpenQuestion(Topic.OWNER, row.id, text, withholds_mark=True)
    download.notices += named("Anonymous, so enter these marks yourself", anonymous)


def _ask_if_same(download: Download) -> Iterator[OpenQuestion]:
    """Ask about each name that is another row's name too, or that name with more words."""
    plain = {key: each for key, each in download.hand_ins.items() if each.platform == Platform.NONE}
    first_with: dict[tuple[str, ...], str] = {}
    for key, each in plain.items():
        first_with.setdefault(tuple(name_words(each.label)), key)
    for key, each in plain.items():
        words = name_words(without_copy_number(each.label)[0]), name_words(each.label)
        parts = [tuple(w[a:b]) for w in words for b in range(len(w), 0, -1) for a in range(b)]
        other = next((first_with[p] for p in parts if first_with.get(p, key) != key), "")
        is_answered = {each.place, plain[other].place if other else ""} & set(
            download.answers.owner
        )
        if other and not is_answered:
            text = (
                f"Are {plain[other].place} and {each.place} one student's? Each has a row for now."
            )
            owners = plain[other].label, key
            answers = tuple(f"owner: {each.place} = {owner}" for owner in owners)
            yield OpenQuestion(Topic.OWNER, key, text, answers)
