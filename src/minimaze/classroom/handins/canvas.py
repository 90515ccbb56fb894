"""Canvas's names in a download: name_[LATE_]USERID_FILEID_original."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from statistics import median
from typing import NamedTuple

from minimaze.classroom.handins.archives import Entry, File
from minimaze.classroom.handins.old_names import Claim, claim, is_backup, labels
from minimaze.classroom.handins.submissions import HandIn, Platform, Upload

_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon_(?P<user>[a-zA-Z0-9]{5}))_"
    r"(?:(?P<file>[0-9]{1,20})_(?P<original>.+)|(?:text|link)\.html)"
)
_TEXT = re.compile(r"(?P<name>.*?)_(?P<late>(?i:late)_)?(?P<user>[0-9]{1,20})_(?:text|link)\.html")
_IDS = re.compile(r"(?=_([0-9]{1,20})_([0-9]{1,20})_(.+))")
_AGAIN = re.compile(r"-(\d{1,3}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.\w+)?$)")
_COPY_AND_ENDING = re.compile(r"(?i)( ?\(\d+\)| \d|( -)? copy)*(\.\w+)*$")


class Reading(NamedTuple):
    """One way to take a name apart. Text and links have no `file`."""

    name: str
    is_late: bool
    user: str
    file: str
    original: str


def canvas(
    entries: list[Entry], wanted: Sequence[str], known_ids: Collection[str]
) -> tuple[list[HandIn], list[str]]:
    """The hand-ins, and the names that look like Canvas's but may well not be."""
    readings = _best_readings(entries, known_ids)
    by_user: dict[str, list[tuple[Reading, Entry]]] = defaultdict(list)
    for entry, reading in readings.items():
        by_user[reading.user].append((reading, entry))
    has_one_name = len({each.name for each in readings.values()}) == 1
    false = set()
    for user, files in by_user.items():
        names, ids = {each.name for each, _ in files}, {each.file for each, _ in files}
        is_enrolled = len(user) > 1 and user in known_ids and not any(n in known_ids for n in ids)
        is_doubtful = not _is_possible(files) or (has_one_name and _has_rivals(files, wanted))
        if len(names) > 1 or (is_doubtful and not is_enrolled):
            false |= names
    if 2 * len(readings) < len(entries):  # among other names, small numbers are dates or the like
        false |= {each.name for each in readings.values() if 0 < len(each.file) < 3}
    hand_ins = [_hand_in(files) for files in by_user.values() if files[0][0].name not in false]
    return hand_ins, [entry.name for entry, each in readings.items() if each.name in false]


def feedback_name(hand_in: HandIn) -> str:
    """Canvas takes the first two parts that are numbers for the ids, so the name has none."""
    name = hand_in.people[0].name
    if hand_in.is_anonymous:
        return f"{name}_{hand_in.file_id}_feedback.html"
    letters = re.sub(r"[\W_]", "", name)
    start = letters if letters.strip("0123456789") else "student"
    return f"{start}_{hand_in.id}_{hand_in.file_id}_feedback.html"


def _readings(name: str) -> list[Reading]:
    if match := _ANONYMOUS.fullmatch(name):
        file, original = match["file"] or "", match["original"] or name
        return [Reading(match["name"], bool(match["late"]), match["user"], file, original)]
    readings = []
    for match in _IDS.finditer(name):
        start = name[: match.start()]
        is_late = start.lower().endswith("_late")
        readings.append(
            Reading(start[: -len("_late")] if is_late else start, is_late, *match.groups())
        )
    if (match := _TEXT.fullmatch(name)) and all(
        each.original in ("text.html", "link.html") for each in readings
    ):
        readings.append(Reading(match["name"], bool(match["late"]), match["user"], "", name))
    return readings


def _best_readings(entries: list[Entry], known_ids: Collection[str]) -> dict[Entry, Reading]:
    """A group's name may end in a number, and a file's may start with one. The others decide."""
    options = {entry: found for entry in entries if (found := _readings(entry.name))}
    sure = [found[0] for found in options.values() if len(found) == 1]
    sure_students = {(each.name, each.user) for each in sure}
    file_ids = [int(each.file) for each in sure if each.file]
    usual_file_id = median(file_ids) if file_ids else 0
    fewest_digits = min([3, *(len(each.user) for each in sure)])
    uses = Counter((each.user, each.file) for found in options.values() for each in found)

    def oddities(reading: Reading) -> tuple[float, ...]:
        is_compared = bool(reading.file and usual_file_id)  # files of one week have close ids
        return (
            not reading.is_late,
            (reading.name, reading.user) not in sure_students,
            reading.user not in known_ids,
            uses[reading.user, reading.file] > 1,
            is_compared and not usual_file_id / 5 < int(reading.file) < usual_file_id * 5,
            0 < len(reading.file) < 3,
            max(0, fewest_digits - len(reading.user)),
            is_compared and abs(int(reading.file) - usual_file_id),
        )

    return {entry: min(found, key=oddities) for entry, found in options.items()}


def _is_possible(files: list[tuple[Reading, Entry]]) -> bool:
    """No two of a user's files have one name, or one id unless it was copied or unpacked since."""
    ids = {each.file for each, _ in files}
    sources = {(each.file, _COPY_AND_ENDING.sub("", each.original)) for each, _ in files}
    return len(sources) == len(ids) and len({each.original for each, _ in files}) == len(files)


def _has_rivals(files: list[tuple[Reading, Entry]], wanted: Sequence[str]) -> bool:
    """Whether two could each be a student's, as cs_188_1001_ada.zip and cs_188_1002_bo.zip."""
    rivals: dict[object, set[str]] = defaultdict(set)
    for each, entry in files:
        name = _AGAIN.sub("", each.original)
        if name.startswith("._"):
            continue
        kind: object
        if work := next((one for one in wanted if labels(name, one)), None):
            if (strength := claim(name, work, each.name)) == Claim.BACKUP:
                continue
            kind = work, strength, labels(name, work) == ("", "")
        elif (isinstance(entry, File) and not entry.is_zip) or is_backup(name):
            continue
        else:
            kind = "archive"
        # A user with one digit is more likely the number of the homework.
        rivals[kind if each.user[1:] else "any"].add(_COPY_AND_ENDING.sub("", name))
    return any(len(names) > 1 for names in rivals.values())


def _hand_in(files: list[tuple[Reading, Entry]]) -> HandIn:
    """A file that came again under the same name puts the one before into an earlier upload."""
    files.sort(key=lambda each: int(each[0].file or 0), reverse=True)
    latest = files[0][0]
    uploads: dict[int, Upload] = defaultdict(lambda: Upload([]))
    seen: Counter[str] = Counter()
    for reading, entry in files:
        name = _AGAIN.sub("", reading.original)
        upload = uploads[seen[name]]
        seen[name] += 1
        upload.entries.append((name if isinstance(entry, File) else "", entry))
        if name != reading.original and not name.lower().endswith((".py", ".zip")):
            upload.entries.append((reading.original, entry))  # weights-2.json may be its name
    return HandIn(
        latest.name or latest.user,
        [uploads[age] for age in sorted(uploads, reverse=True)],
        Platform.CANVAS,
        latest.user,
        file_id=latest.file,
        is_late=any(reading.is_late for reading, _ in files),
    )
