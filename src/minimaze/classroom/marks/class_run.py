"""A class from the download to the upload."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from minimaze.classroom.handins.downloads import name_order, open_class
from minimaze.classroom.handins.matching import Matching, find_hand_ins, match_rows
from minimaze.classroom.handins.parcels import MAX_HAND_IN_BYTES, pack
from minimaze.classroom.handins.plain_names import is_work
from minimaze.classroom.handins.roster import read_roster
from minimaze.classroom.handins.submissions import HandIn
from minimaze.classroom.marks import runs, similarity
from minimaze.classroom.marks.gradebook import Gradebook, from_json, page_names
from minimaze.classroom.marks.late import LatePolicy, read_extensions, roster_extensions
from minimaze.classroom.marks.results_folder import (
    ResultsFolder,
    earlier_gradebook,
    earlier_results,
    open_results,
    set_row,
)
from minimaze.classroom.marks.returns import Returns
from minimaze.classroom.marks.runs import Graded, Where
from minimaze.classroom.marks.similarity import CloseMatch
from minimaze.classroom.marks.upload import MarkColumn, mark_column, named
from minimaze.common.files import read_bytes
from minimaze.common.progress import notice
from minimaze.common.spreadsheet import csv_text
from minimaze.common.stored import reading
from minimaze.common.words import counted, listed, printable
from minimaze.errors import MinimazeError, unknown_name
from minimaze.grading.cases.suite import Suite
from minimaze.usercode.journal import fingerprint
from minimaze.usercode.limits import Limits


@dataclass(frozen=True)
class ClassRun:
    """The flags of `grade --class`, under their own names. `home` is the instructor's folder."""

    source: Path
    output: Path
    home: Path
    suite: Suite
    limits: Limits
    where: Where
    roster: Path | None = None
    column: str | None = None
    late: tuple[float, ...] = ()
    due: datetime | None = None
    extensions: Path | None = None
    regrade: tuple[str, ...] = ()


def run_class(run: ClassRun) -> tuple[Gradebook, list[str]]:
    """The results and the names written. Every input and output is checked before the grading."""
    column = mark_column(read_roster(run.roster), run.column) if run.roster else None
    wanted, known_ids = run.suite.edition.student_files, column.roster.known_ids if column else ()
    skip = list(filter(None, [run.output, run.roster, run.extensions, run.where.journal]))
    flags, book = _flags(run, column), Gradebook(run.suite, [], None, {})
    if run.regrade:
        book, column = _earlier(run, flags, column)
    with open_class(run.source, wanted, skip, known_ids) as download:
        everyone = download.hand_ins
        _keep_labels(everyone, book.results)
        matching = match_rows(column.roster, everyone) if column else Matching()
        chosen = _chosen(run.regrade, everyone, matching) if run.regrade else everyone
        policy = _late_policy(run, column, everyone, matching)
        returns = Returns(column, chosen, matching) if column else None
        notices = list(named("Taken as nobody's", download.strays))
        notices += policy.check(chosen) if policy else []
        notices += returns.warnings(not run.regrade) if returns else []
        if run.regrade:
            notices += named("New rows", [h.student for h in chosen if h.student not in book.pages])
        with open_results(run.output) as folder:
            starting = f"Grading {counted(len(chosen), 'hand-in')}."
            notice("\n".join([*run.suite.instructors_notes, *notices, starting]))
            pages = page_names((each.student for each in chosen), book.pages)
            results = list(_grade(run, chosen, policy, folder, pages))
            by_name = {graded.student: graded for graded in book.results + results}
            in_order = [by_name[name] for name in sorted(by_name, key=name_order)]
            unmarked = [graded.student for graded in in_order if not graded.is_marked]
            notices += named("No mark, so look at these yourself", unmarked)
            try:
                matches = _similar(run, everyone, book.matches)
                book = Gradebook(run.suite, in_order, matches, pages, notices)
                return book, _write(run, folder, book, results, returns, flags)
            except OSError as error:
                problem = f"cannot write the results: {error.strerror}."
            except MinimazeError as error:
                problem = str(error)
            raise MinimazeError(f"{problem} The marks are saved: add --resume.")


def _keep_labels(hand_ins: list[HandIn], earlier: list[Graded]) -> None:
    """A later download may lack the namesake who gave a row its id, or may bring a new one."""
    ids = {graded.student: graded.id for graded in earlier}
    labels = {graded.id: graded.student for graded in earlier if graded.id}
    uses = Counter(each.id for each in hand_ins)
    for each in hand_ins:
        if each.id in labels and uses[each.id] == 1:
            each.student = labels[each.id]
        elif each.id and ids.get(each.student, "") not in ("", each.id):
            each.student += f" ({each.id})"


def _chosen(names: tuple[str, ...], everyone: list[HandIn], matching: Matching) -> list[HandIn]:
    find, students = find_hand_ins(everyone, matching), set()
    for name in names:
        if not (found := find(name)):
            raise unknown_name("student", name, [each.student for each in everyone])
        if len(found) > 1:
            raise MinimazeError(printable(f"{name} fits {listed(found, 'and')}. Give one of them."))
        students.update(found)
    return [each for each in everyone if each.student in students]


def _late_policy(
    run: ClassRun, column: MarkColumn | None, everyone: list[HandIn], matching: Matching
) -> LatePolicy | None:
    if not run.late:
        return None
    policy = LatePolicy(run.late, run.due)
    if column:
        policy.in_roster = roster_extensions(column.roster, matching)
    if run.extensions:
        policy.extensions, policy.warnings = read_extensions(run.extensions, everyone, matching)
    return policy


def _flags(run: ClassRun, column: MarkColumn | None) -> dict[str, Any]:
    return {
        "--late": ",".join(f"{percent:g}" for percent in run.late),
        "--extensions": str(run.extensions or ""),
        "--roster": fingerprint(column.roster.table.as_bytes()) if column else "",
        "--column": column.title if column else "",
    }


def _earlier(
    run: ClassRun, flags: dict[str, Any], column: MarkColumn | None
) -> tuple[Gradebook, MarkColumn | None]:
    """The results to add to. With the same sheet, so is the upload: it has the others' marks."""
    stored, upload = earlier_results(run.output), run.output / "upload.csv"
    with reading(run.output / "results.json"):
        book = from_json(stored, run.suite)
    earlier_gradebook(run.output)
    before = stored["flags"] if isinstance(stored.get("flags"), dict) else {}
    for flag in ("--late", "--extensions", "--roster"):
        if before.get(flag) and not flags[flag]:
            raise MinimazeError(f"the class was graded with {flag}. Give it again with --regrade.")
    if (
        column
        and upload.is_file()
        and all(before.get(f) == flags[f] for f in ("--roster", "--column"))
    ):
        column = mark_column(read_roster(upload), column.title)
    elif column:
        column.warnings.append(
            "This sheet is new, so the other students' cells stay as it has them."
        )
    return book, column


def _grade(
    run: ClassRun,
    hand_ins: list[HandIn],
    policy: LatePolicy | None,
    folder: ResultsFolder,
    pages: dict[str, str],
) -> Iterator[Graded]:
    """Pages go to the disk as they come, so that a large class takes little memory."""
    by_name = {each.student: each for each in hand_ins}
    for graded, page in runs.grade_class(hand_ins, run.suite, run.limits, policy, run.where):
        folder.write(pages[graded.student], page)
        graded.id = by_name[graded.student].id
        graded.remarks = by_name[graded.student].doubts + graded.remarks
        yield graded


def _similar(
    run: ClassRun, everyone: list[HandIn], earlier: list[CloseMatch] | None
) -> list[CloseMatch] | None:
    """Earlier matches stand for the students whose hand-ins are not at hand."""
    wanted = run.suite.edition.student_files
    starters = [
        read_bytes(run.home / n, MAX_HAND_IN_BYTES) for n in wanted if (run.home / n).is_file()
    ]
    given = {path.name for path in run.home.glob("*.py") if not is_work(path.name, wanted)}
    if run.home.resolve() == run.source.resolve():
        given = set()  # they are the students'
    parcels = (pack(each, wanted) for each in everyone)
    if (matches := similarity.close_matches(parcels, starters, given)) is None:
        return None
    here = {each.student for each in everyone}
    return matches + [match for match in earlier or () if match.student not in here]


def _write(
    run: ClassRun,
    folder: ResultsFolder,
    book: Gradebook,
    results: list[Graded],
    returns: Returns | None,
    flags: dict[str, Any],
) -> list[str]:
    if returns:
        book.notices += returns.fill(results)
        folder.write("upload.csv", returns.column.roster.table.as_bytes())
        names = returns.feedback_names(results)
        pages = {name: book.pages[student] for name, student in names.items()}
        folder.write_feedback_zip(pages, keep_others=bool(run.regrade))
    if run.regrade:
        table = earlier_gradebook(run.output)
        for graded in results:
            set_row(table, book, graded)
        folder.write("gradebook.csv", table.as_bytes())
    else:
        folder.write("gradebook.csv", csv_text([book.columns, *map(book.row, book.results)]))
    folder.write_overview(book, flags)
    return folder.publish(replace_all=not run.regrade)
