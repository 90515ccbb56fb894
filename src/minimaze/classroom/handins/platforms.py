"""One reader for each learning platform: from a folder's entries to the hand-ins among them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from typing import Any, NamedTuple

from minimaze.classroom.handins.archives import Entry, File
from minimaze.classroom.handins.times import read_time
from minimaze.common.files import decode
from minimaze.errors import LimitError, MinimazeError

METADATA = "submission_metadata.yml"
MAX_METADATA_BYTES = 100_000_000
MAX_RECEIPT_BYTES = 1_000_000
_CANVAS_IDS = re.compile(r"(?=_([0-9]{1,20})_(?:([0-9]{1,20})_(.+)|((?:text|link)\.html))$)")
_CANVAS_ANONYMOUS = re.compile(r"(LATE_)?(anon_([a-zA-Z0-9]{5}))_(?:([0-9]{1,20})_)?(.+)")
_CANVAS_AGAIN = re.compile(r"-(\d{1,3}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.\w+)?$)")
_MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
_BLACKBOARD = re.compile(
    r"(?P<who>.+?)_(?P<word>[^\W\d_]+)_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>(?:(?!- ).)*\d{4}(?:(?! ?- ).)*?)"
    r"(?P<again> \(\d+\))?(?: ?- (?P<file>.+))?"
)


class Platform(Enum):
    NONE = ""
    CANVAS = "Canvas"
    MOODLE = "Moodle"
    MOODLE_GRADEBOOK = "Moodle's gradebook"  # only a sheet
    BLACKBOARD = "Blackboard"
    BRIGHTSPACE = "Brightspace"
    GRADESCOPE = "Gradescope"


class Person(NamedTuple):
    name: str
    ids: tuple[str, ...] = ()


@dataclass
class Upload:
    """Files and folders handed in at one time. Each file has the name that its student gave it."""

    entries: list[tuple[str, Entry]] = field(default_factory=list)
    time: datetime | None = None


@dataclass
class HandIn:
    """One piece of work, with the `label` and `id` that the download gives it.

    The latest upload is last, unless `is_unordered` says that the order is unknown. `feedback_name`
    is the file name that the platform expects for feedback. Only Canvas sets `is_late`.
    """

    label: str
    uploads: list[Upload]
    platform: Platform = Platform.NONE
    id: str = ""
    people: list[Person] = field(default_factory=list)
    feedback_name: str = ""
    is_late: bool = False
    is_unordered: bool = False

    @property
    def entries(self) -> list[Entry]:
        return [entry for upload in self.uploads for _, entry in upload.entries]

    @property
    def place(self) -> str:
        """Return the path that names this hand-in in questions and answers."""
        return str(self.entries[0].path)

    @property
    def names(self) -> str:
        return " ".join([self.label, *(person.name for person in self.people)])


class _CanvasName(NamedTuple):
    """The parts of name_[LATE_]USERID_FILEID_original. Text and links have no `file_id`."""

    name: str
    is_late: bool
    user: str
    file_id: str
    original: str


def canvas(entries: list[Entry], known_ids: Collection[str]) -> list[HandIn]:
    """Read Canvas's names, except those that Canvas cannot have made, as in ada_2026_10_hw.py."""
    options = {entry: names for entry in entries if (names := _canvas_names(entry.name))}
    clear = [names[0] for names in options.values() if len(names) == 1]
    users, digits = {(n.name, n.user) for n in clear}, {len(n.file_id) for n in clear}
    uses = Counter((n.user, n.file_id) for names in options.values() for n in names)

    def evidence(n: _CanvasName) -> tuple[bool, ...]:
        """Score one way to split a name. Group names and file names may hold numbers too."""
        is_known = n.is_late or n.user in known_ids or (n.name, n.user) in users
        is_possible = uses[n.user, n.file_id] == 1 and len(n.file_id) not in (1, 2)
        return is_known, is_possible, len(n.file_id) in digits, len(n.user) > 1

    by_user: dict[str, list[tuple[_CanvasName, Entry]]] = defaultdict(list)
    for entry, names in options.items():
        best = max(names, key=evidence)
        by_user[best.user].append((best, entry))
    # Canvas adds -1 to a repeated file name. If most users have repeats, this is not Canvas.
    repeats = [user for user, files in by_user.items() if _has_repeats(files)]
    not_canvas = set()
    for user, files in by_user.items():
        owners, ids = {n.name for n, _ in files}, {n.file_id for n, _ in files}
        is_enrolled = user in known_ids and not any(id in known_ids for id in ids)
        is_odd = user in repeats and 2 * len(repeats) >= len(by_user)
        is_odd |= 2 * len(options) < len(entries) and any(0 < len(id) < 3 for id in ids)
        if len(owners) > 1 or (is_odd and not is_enrolled):
            not_canvas |= owners
    return [
        _canvas_hand_in(files) for files in by_user.values() if files[0][0].name not in not_canvas
    ]


def _has_repeats(files: list[tuple[_CanvasName, Entry]]) -> bool:
    return len({parts.original for parts, _ in files}) < len(files)


def _canvas_names(name: str) -> list[_CanvasName]:
    """Return every way to split a file name into Canvas's parts."""
    if match := _CANVAS_ANONYMOUS.fullmatch(name):
        return [_CanvasName(match[2], bool(match[1]), match[3], match[4] or "", match[5])]
    names = []
    for match in _CANVAS_IDS.finditer(name):
        start, late = re.subn("(?i)_late$", "", name[: match.start()])
        names.append(_CanvasName(start, bool(late), match[1], match[2] or "", match[3] or match[4]))
    return names


def _canvas_hand_in(files: list[tuple[_CanvasName, Entry]]) -> HandIn:
    """Sort one user's files into uploads. A repeated file name starts a new upload."""
    files.sort(key=lambda each: int(each[0].file_id or 0), reverse=True)
    by_age: dict[int, Upload] = defaultdict(Upload)
    seen: Counter[str] = Counter()
    for parts, entry in files:
        name = _CANVAS_AGAIN.sub("", parts.original)
        by_age[seen[name]].entries.append((name, entry))
        if name != parts.original and not name.lower().endswith((".py", ".zip")):
            # The number may be part of its true name, as in weights-2.json.
            by_age[seen[name]].entries.append((parts.original, entry))
        seen[name] += 1
    # Canvas gives feedback the name of one of the student's files, so choose a readable type.
    latest = [parts for parts, entry in files if any(entry is e for _, e in by_age[0].entries)]
    suitable = (p for p in latest if p.original.lower().endswith((".py", ".zip", ".txt", ".ipynb")))
    name, _, user, file_id, original = next(suitable, latest[0])
    uploads = [by_age[age] for age in sorted(by_age, reverse=True)]
    hand_in = HandIn(name or user, uploads, Platform.CANVAS, user)
    hand_in.is_late = any(parts.is_late for parts, _ in files)
    if name != f"anon_{user}":
        hand_in.people = [Person(name, (user,))]
    if file_id:  # Canvas takes the first two parts that are numbers for the ids
        start = "student" if hand_in.people else "anon"
        hand_in.feedback_name = f"{start}_{user}_{file_id}_{original}"
    return hand_in


def moodle(entries: list[Entry], known_ids: Collection[str]) -> list[HandIn]:
    found: dict[tuple[str, str], HandIn] = {}
    for entry in entries:
        if match := _MOODLE.fullmatch(entry.name):
            name, id = match["name"], match["id"] or ""  # a group has its own id, or none
            new = HandIn(name or id, [Upload()], Platform.MOODLE, id, [Person(name, (id,))])
            new.feedback_name = id and moodle_feedback_name(name, id)
            found.setdefault((name, id), new).uploads[0].entries.append((match["file"], entry))
    return list(found.values())


def moodle_feedback_name(name: str, id: str) -> str:
    """Return the path of a page in Moodle's zip. Moodle reads the id after the first underscore."""
    name = re.sub(r'[_/\\:*?"<>|]', " ", name).strip(" .~") or "Participant"
    return f"{name}_{id}_assignsubmission_file/feedback.html"


def blackboard(entries: list[Entry], known_ids: Collection[str]) -> list[HandIn]:
    matches = {entry: match for entry in entries if (match := _BLACKBOARD.fullmatch(entry.name))}
    # "attempt" may be translated. But if few names fit, they are files such as log_2026-....txt.
    if 2 * len(matches) <= len(entries):
        matches = {entry: match for entry, match in matches.items() if match["word"] == "attempt"}
    receipts = "\n".join(_receipt(entry) for entry, match in matches.items() if not match["file"])
    names = {login: name for name, login in re.findall(r"(?m)^\w+ ?: (.+) \((\S+)\)\s*$", receipts)}
    # Blackboard replaces a name that has unusual characters, and the receipt pairs the two.
    pairs = re.findall(r"(?m)Original filename: (.+?)\s*\n\s*Filename: (.+?)\s*$", receipts)
    originals = {given: re.split(r"[/\\]", original)[-1] for original, given in pairs}
    attempts: dict[str, dict[str, Upload]] = defaultdict(dict)
    for entry, match in matches.items():
        upload = attempts[match["who"]].setdefault(match["time"], Upload())
        with suppress(ValueError):
            upload.time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
        upload.entries.append((originals.get(entry.name, match["file"] or ""), entry))
    title = _blackboard_title(list(attempts), set(map(str.casefold, names)) or known_ids)
    hand_ins = []
    for who, uploads in attempts.items():
        login = who.removeprefix(title)
        people = [Person(names.get(login, ""), (login,))]
        in_order = [uploads[time] for time in sorted(uploads)]
        hand_ins.append(HandIn(login, in_order, Platform.BLACKBOARD, login, people))
    return hand_ins


def is_receipt(name: str) -> bool:
    match = _BLACKBOARD.fullmatch(name)
    return match is not None and not match["file"]


def _receipt(entry: Entry) -> str:
    with suppress(MinimazeError):
        if isinstance(entry, File) and entry.size <= MAX_RECEIPT_BYTES:
            return decode(entry.read(), entry.name).text
    return ""


def _blackboard_title(starts: list[str], logins: Collection[str]) -> str:
    """Return the `Title_` part of the names `Title_username`. Prefer one that fits known logins."""
    first = starts[0][:-1] if starts else ""
    titles = [first[: match.end()] for match in re.finditer("_", first)]
    titles = [title for title in titles if all(start[:-1].startswith(title) for start in starts)]

    def known(title: str) -> int:
        return sum(start.removeprefix(title).casefold() in logins for start in starts)

    return max(reversed(titles), key=known, default="")


def brightspace(entries: list[Entry], known_ids: Collection[str]) -> list[HandIn]:
    found: dict[str, HandIn] = {}
    uploads: dict[tuple[str, str, str], Upload] = {}
    for entry in sorted(entries, key=lambda entry: entry.name):
        if match := _BRIGHTSPACE.fullmatch(entry.name):
            name, id = match["name"].strip(), match["id"]
            new = HandIn(name, [], Platform.BRIGHTSPACE, id, [Person(name, (id,))])
            if (key := (id, match["time"], match["again"])) not in uploads:
                uploads[key] = Upload([], read_time(match["time"], 0))
                found.setdefault(id, new).uploads.append(uploads[key])
            uploads[key].entries.append((match["file"] or "", entry))
    for hand_in in found.values():
        hand_in.uploads.sort(key=lambda upload: upload.time or datetime.min)
        hand_in.is_unordered = bool(hand_in.uploads[1:]) and not hand_in.uploads[0].time
    return list(found.values())


def gradescope(entries: list[Entry], known_ids: Collection[str]) -> list[HandIn]:
    metadata = next((e for e in entries if isinstance(e, File) and e.name == METADATA), None)
    facts = _read_metadata(metadata) if metadata else {}
    hand_ins = []
    for entry in entries:
        if metadata and (match := re.fullmatch(r"submission_(\d+)", entry.name)):
            about = _fields(facts.get(entry.name))
            people = [_submitter(_fields(each)) for each in about.get("submitters") or ()]
            name = " & ".join(person.name for person in people if person.name) or entry.name
            created = about.get("created_at")
            time = read_time(str(created.get("utc") if isinstance(created, dict) else created), 0)
            # Use the students' ids, since the submission's number changes when they submit again.
            id = " ".join(sorted(person.ids[0] for person in people if person.ids)) or match[1]
            upload = Upload([("", entry)], time)
            hand_ins.append(HandIn(name, [upload], Platform.GRADESCOPE, id, people))
    return hand_ins


def _read_metadata(file: File) -> dict[str, Any]:
    import yaml

    if file.size > MAX_METADATA_BYTES:
        raise LimitError(f"{METADATA} is past the limit of {MAX_METADATA_BYTES // 10**6} MB.")
    try:  # the base loader makes only text, lists and mappings, whatever Ruby's tags say
        return _fields(yaml.load(file.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except (yaml.YAMLError, RecursionError) as error:
        problem = " ".join(str(error).replace('in "<byte string>",', "").split())
        raise MinimazeError(f"cannot read {METADATA}: {problem}. Export it again.") from None


def _fields(mapping: Any) -> dict[str, Any]:
    """Return a YAML mapping without the colon that Ruby writes before each key."""
    return {k.lstrip(":"): v for k, v in mapping.items()} if isinstance(mapping, dict) else {}


def _submitter(fields: dict[str, Any]) -> Person:
    ids = (str(fields[key]) for key in ("sid", "email") if fields.get(key))
    return Person(str(fields.get("name", "")), tuple(ids))


READERS = (gradescope, moodle, blackboard, brightspace, canvas)  # the loosest pattern is last
