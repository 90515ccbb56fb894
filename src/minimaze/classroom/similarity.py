"""Hand-ins that closely match each other or our source, by `copydetect`'s fingerprints."""

import importlib.util
import io
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from minimaze.classroom.adoption import OLD_ENGINE
from minimaze.classroom.handins import Parcel
from minimaze.classroom.starter import kit
from minimaze.pacman.courses import COURSES

MISSING = (
    "Similarity was not checked, because copydetect is not installed. "
    "Install it with: python -m pip install copydetect"
)
OUR_SOURCE = ("search/algorithms.py", "solutions/**/*.py")
GRAM = 25  # characters in a fingerprint, once names, strings and comments are masked
FEWEST_SHARED = 150  # fingerprints; about ten lines
CLOSE, CLOSE_TO_OURS = 0.85, 0.5  # of the smaller of the two
MOST_LISTED = 3  # matches for one student
MAX_SOURCE = 200_000  # characters of a hand-in that are compared


class Match(NamedTuple):
    student: str
    other: str
    share: float


def close_matches(parcels: Iterable[Parcel]) -> list[Match] | None:
    """Each student's closest matches, the closest first. None if the library is missing."""
    if not importlib.util.find_spec("copydetect"):
        return None
    given = _prints("".join(kit(course)["multiAgents.py"] for course in COURSES.values()))
    theirs = {parcel.student: _prints(_own_code(parcel)) - given for parcel in parcels}
    package = Path(__file__).parents[1]
    ours = {
        f"minimaze/{path.relative_to(package).as_posix()}": _prints(path.read_text("utf-8")) - given
        for pattern in OUR_SOURCE
        for path in package.glob(pattern)
    }
    found: dict[str, list[Match]] = {student: [] for student in theirs}
    for student, prints in theirs.items():
        for name, source in ours.items():
            if (share := _share(prints, source)) >= CLOSE_TO_OURS:
                found[student].append(Match(student, name, share))
    for first, second in combinations(theirs, 2):
        if (share := _share(theirs[first], theirs[second])) >= CLOSE:
            found[first].append(Match(first, second, share))
            found[second].append(Match(second, first, share))
    closest = (
        sorted(matches, key=lambda match: (match.other not in ours, -match.share))[:MOST_LISTED]
        for matches in found.values()
    )
    return sorted((match for matches in closest for match in matches), key=lambda m: -m.share)


def _own_code(parcel: Parcel) -> str:
    paths = {content: PurePosixPath(name) for name, content in sorted(parcel.files.items())}
    own = [
        text for text, p in paths.items() if p.suffix.lower() == ".py" and p.stem not in OLD_ENGINE
    ]
    own.sort(key=lambda text: text != parcel.files[parcel.main])
    return "\n".join(text.decode("utf-8-sig", "replace") for text in own)[:MAX_SOURCE]


def _prints(code: str) -> set[int]:
    from copydetect import CodeFingerprint

    stream = io.StringIO(code, newline=None)
    return set(CodeFingerprint("code.py", GRAM, 1, language="python", fp=stream).hashes)


def _share(first: set[int], second: set[int]) -> float:
    shared = len(first & second)
    return shared / min(len(first), len(second)) if shared >= FEWEST_SHARED else 0
