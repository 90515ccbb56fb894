"""The names in a download from Moodle, Blackboard, Brightspace or Gradescope.

Each reader is given a folder's entries, and returns the hand-ins that it knows among them.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from typing import Any

from minimaze.classroom.handins.archives import DownloadFolder, Entry, File
from minimaze.classroom.handins.submissions import HandIn, Person, Platform, Upload
from minimaze.classroom.handins.times import read_time
from minimaze.errors import LimitError, MinimazeError

METADATA = "submission_metadata.yml"
MAX_METADATA_BYTES = 100_000_000
MAX_RECEIPT_BYTES = 1_000_000
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
_BLACKBOARD = re.compile(
    r"(?P<who>.+?)_(?P<word>[^\W\d_]+)_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>(?:(?!- ).)*\d{4}(?:(?! ?- ).)*?)"
    r"(?P<again> \(\d+\))?(?: ?- (?P<file>.+))?"
)


def moodle(entries: list[Entry]) -> list[HandIn]:
    found: dict[tuple[str, str], HandIn] = {}
    for entry in entries:
        if match := _MOODLE.fullmatch(entry.name):
            name, id = match["name"], match["id"]  # a group's id may be a student's too
            new = HandIn(name or id, [Upload([])], Platform.MOODLE, id)
            found.setdefault((name, id), new).uploads[0].entries.append(_named(match, entry))
    return list(found.values())


def blackboard(entries: list[Entry], known_ids: Collection[str]) -> list[HandIn]:
    matches = {entry: match for entry in entries if (match := _BLACKBOARD.fullmatch(entry.name))}
    # The word is in the site's language. Among other names, it is a student's log_2026-....txt.
    if 2 * len(matches) <= len(entries):
        matches = {entry: match for entry, match in matches.items() if match["word"] == "attempt"}
    receipts = "\n".join(_receipt(entry) for entry, match in matches.items() if not match["file"])
    names = {login: name for name, login in re.findall(r"(?m)^\w+ ?: (.+) \((\S+)\)\s*$", receipts)}
    # Blackboard replaces a name that has unusual characters, and the receipt pairs the two.
    pairs = re.findall(r"(?m)Original filename: (.+?)\s*\n\s*Filename: (.+?)\s*$", receipts)
    originals = {given: original for original, given in pairs}
    attempts: dict[str, dict[str, Upload]] = defaultdict(dict)
    for entry, match in matches.items():
        upload = attempts[match["who"]].setdefault(match["time"], Upload([]))
        with suppress(ValueError):
            upload.time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
        name = _named(match, entry)[0]
        upload.entries.append((re.split(r"[/\\]", originals.get(entry.name, name))[-1], entry))
    title = _title(list(attempts), set(map(str.casefold, names)) or known_ids)
    hand_ins = []
    for who, uploads in attempts.items():
        login = who.removeprefix(title)
        people = [Person(names.get(login, login), (login,))]
        in_order = [uploads[time] for time in sorted(uploads)]
        hand_ins.append(HandIn(login, in_order, Platform.BLACKBOARD, login, people))
    return hand_ins


def brightspace(entries: list[Entry]) -> list[HandIn]:
    students: dict[str, dict[tuple[str, str], Upload]] = defaultdict(dict)
    names = {}
    for entry in entries:
        if match := _BRIGHTSPACE.fullmatch(entry.name):
            names[match["id"]] = match["name"].strip()
            key = match["time"], match["again"] or ""
            upload = students[match["id"]].setdefault(key, Upload([], read_time(match["time"], 0)))
            upload.entries.append(_named(match, entry))
    hand_ins = []
    for id, by_time in students.items():
        uploads = [by_time[key] for key in sorted(by_time)]
        if len(uploads) == 1 or all(upload.time for upload in uploads):
            uploads.sort(key=lambda upload: upload.time or datetime.min)
            hand_ins.append(HandIn(names[id], uploads, Platform.BRIGHTSPACE, id))
            continue
        doubt = "The dates of this student's uploads cannot be read, so each has a row."
        for upload in uploads:
            hand_ins.append(HandIn(names[id], [upload], Platform.BRIGHTSPACE, id, doubts=[doubt]))
    return hand_ins


def gradescope(entries: list[Entry]) -> list[HandIn]:
    metadata = next((e for e in entries if isinstance(e, File) and e.name == METADATA), None)
    facts = _metadata(metadata) if metadata else {}
    hand_ins = []
    for entry in entries:
        if metadata and (match := re.fullmatch(r"submission_(\d+)", entry.name)):
            about = _fields(facts.get(entry.name))
            people = [_submitter(_fields(each)) for each in about.get("submitters") or ()]
            name = " & ".join(person.name for person in people if person.name) or entry.name
            upload = Upload([("", entry)], _created_at(about.get("created_at")))
            # Each submission has a new number, so that would not find the student's row again.
            id = " ".join(sorted(person.ids[0] for person in people if person.ids)) or match[1]
            hand_ins.append(HandIn(name, [upload], Platform.GRADESCOPE, id, people))
            if not people:
                hand_ins[-1].doubts.append(f"{METADATA} does not say whose this is.")
    return hand_ins


def is_receipt(name: str) -> bool:
    match = _BLACKBOARD.fullmatch(name)
    return match is not None and not match["file"]


def _named(match: re.Match[str], entry: Entry) -> tuple[str, Entry]:
    return "" if isinstance(entry, DownloadFolder) else match["file"] or entry.name, entry


def _receipt(entry: Entry) -> str:
    with suppress(MinimazeError):
        if isinstance(entry, File) and entry.size <= MAX_RECEIPT_BYTES:
            return entry.read().decode("utf-8-sig", "replace")
    return ""


def _title(starts: list[str], logins: Collection[str]) -> str:
    """Of the titles that every `Title_username` allows, the one that leaves most known logins."""
    first = starts[0][:-1] if starts else ""
    titles = [first[: match.end()] for match in re.finditer("_", first)]
    titles = [title for title in titles if all(start[:-1].startswith(title) for start in starts)]

    def known(title: str) -> int:
        return sum(start.removeprefix(title).casefold() in logins for start in starts)

    return max(reversed(titles), key=known, default="")


def _metadata(file: File) -> dict[str, Any]:
    import yaml

    if file.size > MAX_METADATA_BYTES:
        raise LimitError(f"{METADATA} is past the limit of {MAX_METADATA_BYTES // 10**6} MB.")
    try:  # the base loader makes only text, lists and mappings, whatever Ruby's tags say
        facts = yaml.load(file.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        problem = " ".join(str(error).replace('in "<byte string>",', "").split())
        raise MinimazeError(f"cannot read {METADATA}: {problem}. Export it again.") from None
    return facts if isinstance(facts, dict) else {}


def _fields(mapping: Any) -> dict[str, Any]:
    """Ruby writes a colon before each key."""
    return {k.lstrip(":"): v for k, v in mapping.items()} if isinstance(mapping, dict) else {}


def _submitter(fields: dict[str, Any]) -> Person:
    ids = (str(fields[key]) for key in ("sid", "email") if fields.get(key))
    return Person(str(fields.get("name", "")), tuple(ids))


def _created_at(value: Any) -> datetime | None:
    return read_time(str(value.get("utc") if isinstance(value, dict) else value))
