"""Run `grade --class`: read the download and the gradebook, grade, and write the results."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from minimaze import __version__
from minimaze.classroom.handins import questions as asking
from minimaze.classroom.handins.questions import OpenQuestion, Topic
from minimaze.classroom.handins.roster import read_roster
from minimaze.classroom.handins.students import find_students, open_class
from minimaze.classroom.marks import review, runs, similarity, updating
from minimaze.classroom.marks.gradebook import (
    GRADEBOOK,
    TITLES,
    file_digest,
    read_corrections,
    use_own_columns_as_marks,
)
from minimaze.classroom.marks.late import Extension, LatePolicy, late_policy
from minimaze.classroom.marks.outputs import OUTPUTS, OUTPUTS_WITH_ROSTER, Outputs
from minimaze.classroom.marks.record import (
    RECORD_FILE,
    TOTAL,
    Column,
    Entry,
    Record,
    Store,
    read_record,
)
from minimaze.classroom.marks.upload import MarkColumn, mark_column
from minimaze.common.files import write_file
from minimaze.common.folders import finish_replacing, make_folder
from minimaze.common.progress import notice
from minimaze.common.words import listed, printable
from minimaze.errors import MinimazeError, unknown_name
from minimaze.grading.assignment import Assignment
from minimaze.grading.options import GradeOptions
from minimaze.grading.student_file import Expected


@dataclass(frozen=True)
class ClassRun:
    """The flags of `grade --class`."""

    options: GradeOptions
    assignment: Assignment
    source: Path
    output: Path
    roster: Path | None = None
    column: str | None = None
    id_column: str | None = None
    scale: bool = False
    late: tuple[float, ...] = ()
    due: datetime | None = None
    extensions: Path | None = None
    regrade: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    workers: int | None = None
    scheduler: str | None = None
    journal: Path | None = None


def run_class(run: ClassRun) -> tuple[Outputs, list[str]]:
    """Return the results and the files written. All input is checked before any grading."""
    roster = read_roster(run.roster, run.id_column) if run.roster else None
    column = mark_column(roster, run.column) if roster else None
    _check_not_open(run.output)
    finish_replacing(run.output)
    record, store = read_record(run.output), Store(run.output)
    before = {entry: review.snapshot(record, entry) for entry in record.entries.values()}
    read_corrections(record, run.output)
    removed = [record.entries[_named_student(name, {}, record)] for name in run.remove]
    # -q can add our own questions to a folder's, and those stay in the class.
    ours = [*(each.name for each in record.columns if each.is_ours), run.options.question]
    with_ours = replace(run.options, question=",".join(filter(None, ours)))
    run = replace(run, assignment=with_ours.assignment(run.source))
    chosen, rubrics = _choose_questions(run, record)
    questions = _compare_flags(run, record, column, len(chosen) < len(record.columns))
    questions += _ask_about_unread_gradebooks(run.output, record)
    out_of = _scaled_to(run, record, column)
    wanted = next(iter(rubrics.values())).suite.edition.student_files
    answers = run.output / asking.ANSWERS_FILE
    expected = Expected.of(wanted, run.assignment.home)
    skip = list(filter(None, [run.output, run.roster, run.extensions, run.journal]))
    needs_code = not all(question.by_hand for question in run.assignment.questions)
    with open_class(run.source, expected, roster, asking.read_answers(answers), skip) as download:
        make_folder(store.folder)
        hand_ins = updating.read_hand_ins(download, run.source, store, needs_code)
    questions += [each for each in download.questions if not each.student]
    again = [_named_student(name, hand_ins, record) for name in run.regrade]
    notices = [*download.notices, *(column.warnings if column else ())]
    notices += updating.update_entries(record, hand_ins, again, removed)
    entries = list(record.entries.values())
    if lacking := [e.student.name for e in entries if e.candidates and not store.has(e.digest)]:
        raise MinimazeError(
            f"{run.source} lacks {printable('; '.join(lacking))}, and {run.output} does not have "
            "their files. Give the whole class once, or --remove each of them."
        )
    for entry in entries:  # those outside the roster get the default level
        by_section = run.assignment.level_of(entry.student.section)
        entry.level = by_section if entry.student.roster_id else run.assignment.level()
    use_own_columns_as_marks(record)
    policy = None
    if any(run.late):
        students = [each.student for each in entries]
        policy = late_policy(run.late, run.due, students, roster, run.extensions)
        notices += policy.check({each.student: _time(each) for each in entries if each.hand_in})
        questions += policy.questions

    notice("\n".join([*runs.instructors_notes(rubrics), *notices]))
    grader = runs.Grader(rubrics, store, run.workers, run.scheduler)
    grader.grade(entries, chosen, [each for each in entries if each.student.key in again])
    for entry in entries:
        _review_hand_in(record, entry, policy)
    matches = _close_matches(run, entries, store, wanted)

    if file_digest(run.output / GRADEBOOK) != record.gradebook_read:  # saved in the meantime
        read_corrections(record, run.output, again=True)
        use_own_columns_as_marks(record)
    record.release = __version__
    if not answers.exists():
        write_file(answers, asking.ANSWERS_TEMPLATE)
    asked, moves = review.open_questions(record, rubrics, questions), review.moves(record, before)
    outputs = Outputs(record, rubrics, asked, moves, matches, out_of, notices)
    return outputs, outputs.publish(run.output, column)


def _compare_flags(
    run: ClassRun, record: Record, column: MarkColumn | None, leaves_questions: bool
) -> list[OpenQuestion]:
    """Refuse -q or --regrade without an earlier run's flag, and ask about a changed column."""
    earlier, options = record.flags, run.options
    record.flags = {
        "--late": ",".join(f"{percent:g}" for percent in run.late),
        "--extensions": str(run.extensions or ""),
        "--roster": str(run.roster or ""),
        "--column": column.title if column else "",
        "--level": str(options.level or ""),
        "--course": options.course.name if options.course else "",
        "--test-directory": str(options.test_directory or ""),
        "--built-in-tests": "yes" if options.built_in_tests else "",
    }
    if run.regrade and not record.entries:
        raise MinimazeError(f"{run.output} has no marks. Grade the whole class first, or give -o.")
    for flag in record.flags if run.regrade or leaves_questions else ():
        if earlier.get(flag) and not record.flags[flag]:
            raise MinimazeError(f"the class was graded with {flag}. Give it again.")
    if not column or earlier.get("--column", "") in ("", column.title):
        return []
    text = (
        f"These marks were for the column {earlier['--column']}, and now fill {column.title}. "
        "If that is another assignment, grade it into another folder, with -o."
    )
    return [OpenQuestion(Topic.OWNER, "", text)]


def _ask_about_unread_gradebooks(folder: Path, record: Record) -> Iterator[OpenQuestion]:
    """Ask about each gradebook in the folder whose corrections this run cannot take."""
    for path in sorted(folder.glob("gradebook*")):
        if path.name != GRADEBOOK:
            text = f"{path.name} is not read. Save corrections in {GRADEBOOK}, and move it away."
            yield OpenQuestion(Topic.FILE, "", text)
        elif not record.rows:
            text = (
                f"The {GRADEBOOK} that was here had no {RECORD_FILE}, so it was not read, and is "
                "now in the newest earlier folder. Type its corrections into the new one."
            )
            yield OpenQuestion(Topic.FILE, "", text)


def _choose_questions(run: ClassRun, record: Record) -> tuple[list[str], dict[str, runs.Rubric]]:
    """Set the record's columns. Return the questions to grade, and each level's tests."""
    assignment = run.assignment
    levels = [*assignment.levels] if assignment.has_sections else [assignment.level()]
    order = [question.name for question in assignment.questions]
    earlier = {column.name: column for column in record.columns}
    listing = run.options.question
    if not listing and not run.regrade:
        earlier = {}  # the assignment's questions take their place
    known = [name for name in order if name in earlier]
    if not listing or not record.release:
        listing = ",".join(filter(None, [listing, *known]))
    chosen = assignment.select(listing).questions
    if taken := [each.name for each in chosen if each.name.lower() in TITLES]:
        raise MinimazeError(f"the gradebook needs the name {taken[0]}. Rename that question.")
    columns = earlier | {
        each.name: Column(each.name, {n: each.points_at(n) for n in levels}, each.by_hand, each.own)
        for each in chosen
    }
    record.columns = [
        columns[name] for name in dict.fromkeys([*order, *columns]) if name in columns
    ]
    whole = assignment.select(",".join(name for name in order if name in columns))
    suites = {level: run.options.suite_of(replace(whole, levels={}), level) for level in levels}
    rubrics = {level: runs.Rubric(suites[level], run.options.limits) for level in levels}
    return [each.name for each in chosen], rubrics


def _scaled_to(run: ClassRun, record: Record, column: MarkColumn | None) -> float | None:
    """Return the maximum that marks are scaled to, if the instructor has asked for that."""
    assignment = run.assignment
    if not column:
        return None
    is_whole = {q.name for q in assignment.questions} <= {each.name for each in record.columns}
    out_of = assignment.out_of if is_whole else None
    if run.scale:
        if not (column.maximum or out_of):
            raise MinimazeError(f"--scale needs a maximum, and the column {column.title} has none.")
        return column.maximum or out_of
    levels = {assignment.level_of(row.section) for row in column.roster.students}
    for level in sorted(each for each in levels if each is not None):
        points = record.maxima(level)[TOTAL]
        if column.maximum and round(column.maximum - (out_of or points), 2):
            names = listed([each.name for each in record.columns], "and")
            names += f" at level {level}" if assignment.has_sections else ""
            ours = f"out_of is {out_of:g}" if out_of else f"the points for {names} are {points:g}"
            raise MinimazeError(
                printable(
                    f"the column {column.title} in {run.roster} is out of {column.maximum:g}, but "
                    f"{ours}. Grade the missing questions too, or change that maximum. To scale "
                    f"the marks, add --scale, or out_of = {column.maximum:g} in assignment.toml."
                )
            )
    return out_of


def _check_not_open(folder: Path) -> None:
    """Check, before the grading, that the results can be written."""
    for path in (folder / name for name in OUTPUTS + OUTPUTS_WITH_ROSTER):
        try:
            if path.is_file():
                path.open("r+b").close()  # this fails while Excel has the file open
        except OSError as error:
            problem = f"cannot replace {path}: {error.strerror}."
            raise MinimazeError(f"{problem} Close it, if it is open, or give -o.") from None


def _named_student(name: str, hand_ins: updating.HandIns, record: Record) -> str:
    """Return the key of a student in the download, or else in the record."""
    students = [*hand_ins], [entry.student for entry in record.entries.values()]
    found = find_students(name, students[0]) or find_students(name, students[1])
    if not found:
        raise unknown_name("student", name, [each.name for group in students for each in group])
    if len(found) > 1:
        fits = listed([each.name for each in found], "and")
        raise MinimazeError(printable(f"{name} fits {fits}. Give one of them."))
    return found[0].key


def _time(entry: Entry) -> datetime | None:
    time = entry.hand_in and entry.hand_in.time
    return datetime.fromisoformat(time) if time else None


def _review_hand_in(record: Record, entry: Entry, policy: LatePolicy | None) -> None:
    """Set a student's late penalty, and the open questions about their hand-in."""
    entry.questions, entry.days_late, entry.late_percent = [], 0, 0
    if not (hand_in := entry.hand_in):
        return
    key, maxima = entry.student.key, record.maxima(entry.level)
    tested = [column.name for column in record.columns if not column.by_hand]
    for work in hand_in.candidates:
        work.results = {name: work.results[name] for name in tested if name in work.results}
    asked: list[OpenQuestion | None] = [*hand_in.questions]
    if entry.level is None:
        text = (
            f"The section {entry.student.section!r} fits no single level. Fix the roster, or "
            "[levels] in assignment.toml; or give --level, if the class has only one."
        )
        asked.append(OpenQuestion(Topic.OWNER, key, text, withholds_mark=True))
    elif hand_in.doubts:
        # A result that is missing counts in favour of the file that was passed over.
        marked = [name for name, result in entry.results.items() if result.points is not None]
        points = [
            sum(maxima[n] if (earned := each.points(n)) is None else earned for n in marked)
            for each in hand_in.candidates
        ]
        asked.append(hand_in.doubts.question(points, sum(maxima[n] for n in marked), key))
    if policy:
        entry.days_late, entry.late_percent, question = policy.lateness(entry.student, _time(entry))
        asked += [question, _ask_if_roster_is_old(entry, policy)]
    entry.questions = list(filter(None, asked))


def _ask_if_roster_is_old(entry: Entry, policy: LatePolicy) -> OpenQuestion | None:
    """Ask about new work that counts as on time because Moodle's sheet still has the old time."""
    key, digests = entry.student.key, [work.digest for work in entry.candidates]
    time = policy.in_roster.get(key, Extension()).handed_in
    if not (time and digests) or policy.extensions.get(key, Extension()).handed_in:
        return None
    first_seen = entry.work_by_time.setdefault(time.isoformat(), digests)
    if entry.days_late or {*first_seen} & {*digests}:
        return None
    text = (
        "The hand-in has changed, but its time in the sheet has not, so it counts as on time. "
        "Download the sheet again, or give a `handed in` time in --extensions."
    )
    return OpenQuestion(Topic.TIME, key, text)


def _close_matches(
    run: ClassRun, entries: list[Entry], store: Store, wanted: tuple[str, ...]
) -> list[similarity.CloseMatch] | None:
    home = run.assignment.home
    starters = [(home / name).read_bytes() for name in wanted if (home / name).is_file()]
    given = {path.name for path in home.glob("*.py") if home.resolve() != run.source.resolve()}
    # The members of a group share one file, which is compared once, under the first name.
    owners = {(w.name, w.main, w.digest): e for e in reversed(entries) for w in e.candidates[:1]}
    codes = (
        (entry.student.name, similarity.own_code(main, runs.stored_files(work, store), given))
        for (_, main, work), entry in reversed(owners.items())
    )
    return similarity.close_matches(codes, starters, store)
