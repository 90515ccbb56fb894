"""A class's download as one row for each student, with the questions that remain."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from minimaze.classroom.handins.archives import TOP, File, on_disk, open_zip
from minimaze.classroom.handins.downloads import DownloadReader
from minimaze.classroom.handins.matching import Matcher, RosterMatch, is_version, spellings
from minimaze.classroom.handins.platforms import HandIn, Platform, Upload, moodle_feedback_name
from minimaze.classroom.handins.questions import ANSWERS_FILE, Answers, OpenQuestion, Topic
from minimaze.classroom.handins.roster import Roster, RosterRow, id_key
from minimaze.classroom.handins.work import Unread, Work, read_work
from minimaze.common.words import listed, printable
from minimaze.errors import MinimazeError, unknown_name
from minimaze.grading.student_file import Expected, name_words


@dataclass(frozen=True)
class Student:
    """One row of the gradebook. `key` stays the same between runs, and `name` is unique too.

    `ids` has every id and name that the roster or the download has for the student. Students who
    handed in one piece of work together have the same `group`.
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


@dataclass
class Download:
    """A class's students and their work. `hand_ins` is by student key; a group shares one."""

    expected: Expected
    answers: Answers
    students: list[Student] = field(default_factory=list)
    hand_ins: dict[str, HandIn] = field(default_factory=dict)
    questions: list[OpenQuestion] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    namesakes: dict[str, str] = field(default_factory=dict)  # by key: other work that may be theirs

    def work(self, student: Student) -> Work | None:
        """Read a student's files, or return None if they handed nothing in."""
        if not (hand_in := self.hand_ins.get(student.key)):
            return None
        work = read_work(hand_in, self.expected, self.answers)
        if place := self.namesakes.get(student.key):
            unread = Unread(place, f"{place} may be this student's too.")
            work.doubts = replace(work.doubts, unread=(*work.doubts.unread, unread))
        return work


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
    """Find students by key or row name. If none fits, try their ids, and then their names."""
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
    answers, roster = download.answers, matcher.roster
    students = {row.id: _roster_student(row, roster) for row in matcher.own_ids.values()}
    pieces: dict[str, list[HandIn]] = defaultdict(list)
    anonymous = []
    matched = zip(hand_ins, matcher.match_all(hand_ins), strict=True)
    # Answered hand-ins come last, so that they can join the others' rows.
    for hand_in, match in sorted(matched, key=lambda each: each[0].place in answers.owner):
        owner = answers.owner.get(hand_in.place, "")
        if owner:
            match = RosterMatch(_answered_rows(owner, matcher))
        for row in match.rows:
            pieces[row.id].append(hand_in)
            if match.rows[1:]:
                students[row.id] = replace(students[row.id], group=hand_in.label)
        if match.rows and hand_in.people[len(match.rows) :] and not owner:
            download.questions.append(_ask_who_else(hand_in, match))
        if match.rows or (roster and hand_in.place in answers.ignore):
            continue
        key, name = owner or hand_in.id or hand_in.label, owner or hand_in.label
        is_same_person = owner or (hand_in.id and students.get(key) == Student(key, name))
        if key in students and not is_same_person:
            key = f"./{hand_in.place}" if hand_in.place in students else hand_in.place
        students.setdefault(key, Student(key, name))
        pieces[key].append(hand_in)
        if roster and hand_in.label == f"anon_{hand_in.id}":
            anonymous.append(name)
        elif roster:
            download.questions += _ask_whose(key, hand_in, match)
    download.hand_ins = {key: _merge(each) for key, each in pieces.items()}
    download.notices += named("Anonymous, so enter these marks yourself", anonymous)
    if not roster:
        download.questions += _ask_if_same(download)
    uses = Counter(each.name for each in students.values())
    for key, student in students.items():
        is_namesake = uses[student.name] > 1 and key != student.name
        name = f"{student.name} ({key})" if is_namesake else student.name
        download.students.append(replace(_with_work(student, pieces[key]), name=name))
    download.students.sort(key=lambda each: name_order(each.name))
    has_work = {"", *download.hand_ins}
    download.questions = [each for each in download.questions if each.student in has_work]


def _roster_student(row: RosterRow, roster: Roster | None) -> Student:
    is_moodle = roster and roster.platform == Platform.MOODLE
    feedback_name = moodle_feedback_name(row.name, row.id) if is_moodle else ""
    ids = row.id, *row.ids, row.name
    return Student(row.id, row.name or row.id, ids, row.id, row.section, feedback_name)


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


def _merge(pieces: list[HandIn]) -> HandIn:
    """Return one student's pieces of work as one hand-in."""
    uploads = [upload for each in pieces for upload in each.uploads]
    if not pieces[1:]:
        return pieces[0]
    if all(upload.time for upload in uploads):
        return replace(pieces[0], uploads=sorted(uploads, key=lambda each: str(each.time)))
    together = Upload([entry for upload in uploads for entry in upload.entries])
    return replace(pieces[0], uploads=[together], is_unordered=True)


def _with_work(student: Student, pieces: list[HandIn]) -> Student:
    """Return the student with the ids, lateness and feedback name from their hand-ins."""
    ids = [*student.ids, *(text for each in pieces for text in (each.id, each.label))]
    for each in pieces:
        if not student.roster_id:
            ids += [text for person in each.people for text in (person.name, *person.ids)]
        name, is_late = each.feedback_name or student.feedback_name, each.is_late or student.is_late
        student = replace(student, feedback_name=name, is_late=is_late, platform=each.platform)
    return replace(student, ids=tuple(dict.fromkeys(filter(None, ids))))


def _ask_who_else(hand_in: HandIn, match: RosterMatch) -> OpenQuestion:
    ids = " & ".join(row.id for row in match.rows)
    text = f"Of {hand_in.label}, the roster has only {ids}. Who else is in this group?"
    answer = f"owner: {hand_in.place} = {ids}"
    return OpenQuestion(Topic.OWNER, "", text, (f"{answer} & STUDENT", answer))


def _ask_whose(key: str, hand_in: HandIn, match: RosterMatch) -> Iterator[OpenQuestion]:
    """Ask whose a hand-in is, if the roster does not say. It may be somebody's second one."""
    place, rows = hand_in.place, match.maybe
    fits = f"It could be {listed(list(map(str, rows)), 'or')}." if rows else "It fits no row."
    answers = [f"owner: {place} = {id}" for id in [row.id for row in rows] or ["STUDENT"]]
    text = f"Whose work is {place}? {fits}"
    yield OpenQuestion(Topic.OWNER, key, text, (*answers, f"ignore: {place}"), bool(rows))
    for row in rows if hand_in.platform == Platform.NONE else ():
        text = f"{row} has no mark until you say whose work {place} is."
        yield OpenQuestion(Topic.OWNER, row.id, text, withholds_mark=True)


def _ask_if_same(download: Download) -> Iterator[OpenQuestion]:
    """Ask if two rows are one student, where one name contains the other (`ada`, `ada_bak`).

    A name such as ada/v1 is left alone, since its folder has a question already.
    """
    plain = {key: each for key, each in download.hand_ins.items() if each.platform == Platform.NONE}
    words, first_with = {}, {}
    for key, each in plain.items():
        whole = name_words(each.label)
        words[key] = tuple([w for w in whole if w.isdecimal() or not is_version(w)] or whole)
    for key in reversed(plain):
        first_with[words[key]] = key
    for key, each in plain.items():
        parts = (words[key][a:b] for b in range(len(words[key]), 0, -1) for a in range(b))
        other = next((first_with[p] for p in parts if first_with.get(p, key) != key), "")
        if other and "/" not in each.label and each.place not in download.answers.owner:
            text = f"Are {plain[other].place} and {each.place} one student's? Each has a row."
            download.namesakes |= {key: plain[other].place, other: each.place}
            answers = tuple(f"owner: {each.place} = {owner}" for owner in (other, key))
            yield OpenQuestion(Topic.OWNER, key, text, answers)
