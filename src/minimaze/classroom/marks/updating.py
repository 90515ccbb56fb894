"""Update the record's students and hand-ins from a download."""

import copy
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from minimaze.classroom.handins.questions import Topic
from minimaze.classroom.handins.students import Download, Student, name_order, named
from minimaze.classroom.handins.work import Work
from minimaze.classroom.marks.record import Entry, Record, Store, StoredHandIn, digest
from minimaze.classroom.marks.runs import save_submission
from minimaze.common.words import printable
from minimaze.errors import MinimazeError

HandIns = dict[Student, StoredHandIn | None]
_FROM_DOWNLOAD = ("feedback_name", "is_late", "platform", "group")  # of a Student's fields


def read_hand_ins(download: Download, source: Path, store: Store, needs_code: bool) -> HandIns:
    """Return what each student handed in, and save the files in the store.

    Work with no code to grade has the time of its last upload.
    """
    hand_ins: HandIns = dict.fromkeys(download.students)
    for student in download.students:
        if work := download.work(student):
            work = work if needs_code else Work()
            times = [each.time for each in download.hand_ins[student.key].uploads if each.time]
            time = work.candidates[0].time if work.candidates else max(times, default=None)
            hand_ins[student] = StoredHandIn(
                candidates=[save_submission(each, store) for each in work.candidates],
                doubts=work.doubts,
                problem=work.problem,
                notes=work.notes,
                questions=[each for each in download.questions if each.student == student.key],
                time=time.isoformat() if time else "",
                download=str(source.resolve()),
            )
    return hand_ins


def update_entries(
    record: Record, hand_ins: HandIns, only: Collection[str], removed: Collection[Entry]
) -> list[str]:
    """Put the download's hand-ins into the record, and return notices.

    If `only` names any students, no other student's files are replaced. A hand-in that the
    download lacks is kept, and asked about, until it is `removed`.
    """
    _follow_new_keys(record, hand_ins)
    missing, left, newer = dict(record.entries), [], []
    for entry in record.entries.values():
        entry.student = replace(entry.student, roster_id="")  # unless today's roster has the row
    for student, hand_in in hand_ins.items():
        entry = record.entries.setdefault(student.key, Entry(student))
        if hand_in and entry in removed:
            problem = f"--remove: the download has a hand-in of {student.name}. Take it out first."
            raise MinimazeError(printable(problem))
        if hand_in:
            missing.pop(student.key, None)
            is_changed = (
                record.release and entry.hand_in and _files(hand_in) != _files(entry.hand_in)
            )
            if student.key not in only and _is_outdated(hand_in, entry):
                newer.append(student.name)
                entry.is_kept = False
            elif student.key not in only and only and is_changed:
                left.append(student.name)
            else:
                _replace_hand_in(entry, student, hand_in)
                continue
        kept = {fact: getattr(entry.student, fact) for fact in _FROM_DOWNLOAD}
        ids = tuple(dict.fromkeys(student.ids + entry.student.ids))
        entry.student = replace(student, ids=ids, **kept) if entry.hand_in else student
    in_download = {file for each in hand_ins.values() for file in _files(each)}
    for key, entry in missing.items():
        in_roster = bool(entry.student.roster_id)
        asked = entry.hand_in.questions if entry.hand_in and not (only or in_roster) else []
        if _files(entry.hand_in) & in_download or any(q.topic == Topic.OWNER for q in asked):
            entry.hand_in = None  # the instructor has said that it is somebody else's, or nobody's
        if entry in removed:
            entry.hand_in, entry.corrections = None, {}
        has_marks = bool(entry.hand_in or (entry.corrections and not in_roster))
        entry.is_kept = has_marks and (entry.is_kept or not only)
        if not (has_marks or in_roster):
            del record.entries[key]
    entries = sorted(record.entries.values(), key=lambda each: name_order(each.student.name))
    record.entries = {each.student.key: each for each in entries}
    _name_students(record)
    stored = [e.student.name for key, e in missing.items() if key in only and e.hand_in]
    return [
        *named(
            "Kept the newest work, from another download. To take this one, use --regrade", newer
        ),
        *named("Changed, but left out by --regrade", left),
        *named("Not in the download, so their earlier files are graded again", stored),
        *named("No hand-in", [each.student.name for each in entries if not each.hand_in]),
    ]


def _is_outdated(hand_in: StoredHandIn, entry: Entry) -> bool:
    """Return whether another download had newer work, by its time or by the order of the runs."""
    if not (stored := entry.hand_in) or stored.download == hand_in.download:
        return False
    if _digest(hand_in) in entry.replaced:
        return True
    if not (hand_in.time and stored.time) or (hand_in.candidates and not stored.candidates):
        return False
    # As within one download, an upload with no code leaves the earlier code in place.
    may_have_code = hand_in.candidates or (hand_in.doubts and hand_in.doubts.unread)
    return hand_in.time < stored.time or bool(stored.candidates and not may_have_code)


def _digest(hand_in: StoredHandIn) -> str:
    return digest(ascii([sorted(_files(hand_in)), hand_in.problem, hand_in.time]).encode())


def _replace_hand_in(entry: Entry, student: Student, hand_in: StoredHandIn) -> None:
    """Replace an entry's hand-in. The old results stay, since -q may grade only some questions."""
    for candidate in hand_in.candidates:
        same = [each for each in entry.candidates if each.digest == candidate.digest]
        candidate.results = dict(same[0].results if same else entry.results)
    earlier = {*entry.replaced, _digest(entry.hand_in or hand_in)}
    entry.replaced = sorted(earlier - {_digest(hand_in)})
    entry.student, entry.hand_in, entry.is_kept = student, hand_in, False


def _files(hand_in: StoredHandIn | None) -> set[tuple[str, str]]:
    return {(each.name, each.digest) for each in hand_in.candidates} if hand_in else set()


def _follow_new_keys(record: Record, hand_ins: HandIns) -> None:
    """Move an entry whose student has a new key, as when a roster is added."""
    keys = {student.key for student in hand_ins}
    for key, entry in list(record.entries.items()):
        found = [] if key in keys else list(_same_students(entry.student, hand_ins))
        is_group = len({frozenset(_files(hand_ins[each])) for each in found}) == 1
        taken = [record.entries[each.key] for each in found if each.key in record.entries]
        if len(found) > 1 and not (is_group and hand_ins[found[0]]):
            continue
        if found and not any(each.hand_in or each.corrections for each in taken):
            del record.entries[key]
            record.entries |= {each.key: copy.deepcopy(entry) for each in found}
            record.entries[found[0].key] = entry
            for row in record.rows:
                row.key = found[0].key if row.key == key else row.key


def _same_students(earlier: Student, students: Collection[Student]) -> Iterator[Student]:
    for each in students:
        if earlier.key in each.ids or each.key in earlier.ids or {*earlier.ids} <= {*each.ids}:
            yield each


def _name_students(record: Record) -> None:
    """Give each student a unique name, and a page whose name is valid on every system."""
    uses = Counter(entry.student.name for entry in record.entries.values())
    taken = {"aux", "con", "nul", "prn"}  # devices on Windows
    taken |= {f"{device}{number}" for device in ("com", "lpt") for number in range(10)}
    for key, entry in record.entries.items():
        if uses[entry.student.name] > 1:  # namesakes from different downloads
            entry.student = replace(entry.student, name=f"{entry.student.name} ({key})")
        stem = name = re.sub(r"[^\w-]+", "_", entry.student.name)[:55].strip("_-") or "student"
        while name.casefold() in taken:
            name = f"{stem}-{len(taken)}" if name == stem else f"{name}-2"
        taken.add(name.casefold())
        entry.page = f"feedback/{name}.html"
