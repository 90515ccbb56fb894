"""Hand-ins that closely match each other or our source, by fingerprints of `copydetect`'s tokens.

The fingerprints wait in a scratch file. A sample of them finds each hand-in's likeliest matches,
and only those are compared in full, so a large class takes little more memory than a small one.
"""

import importlib.util
import re
import tempfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minimaze.classroom.handins.parcels import Parcel
from minimaze.classroom.handins.plain_names import is_course_file
from minimaze.classroom.publish.starter import kit
from minimaze.pacman.courses import COURSES
from minimaze.pacman.edition import STUDENT_FILE

MISSING = (
    "Similarity was not checked, because copydetect is not installed. "
    "Install it with: python -m pip install copydetect"
)
OUR_SOURCE = ("search/*.py", "solutions/**/*.py", "grading/cases/reference.py")
GRAM = 25  # characters in a fingerprint, once names, strings and comments are masked
FEWEST_SHARED = 150  # fingerprints; about ten lines
CLOSE, CLOSE_TO_OURS = 0.85, 0.5  # of the smaller of the two
MOST_LISTED = 3  # matches for one student
MAX_SOURCE = 200_000  # characters of a hand-in that are compared
SAMPLE = 8  # one fingerprint in so many is indexed
MOST_COMPARED = 12  # other hand-ins, in full
_DOCSTRING = re.compile(r"""(?ms)^[ \t]*[rRuU]?(?:("{3}|'{3}).*?\1|"[^"\n]*"|'[^'\n]*')[ \t]*$""")

Prints = NDArray[np.uint32]  # sorted, each once


class CloseMatch(NamedTuple):
    student: str
    other: str
    share: float


def close_matches(
    parcels: Iterable[Parcel], starters: Iterable[bytes] = (), given_files: Collection[str] = ()
) -> list[CloseMatch] | None:
    """Each student's closest matches, the closest first. None if the library is missing.

    Files with the names in `given_files` are the course's. `starters` are the instructor's own
    copies of the files that students write.
    """
    if not importlib.util.find_spec("copydetect"):
        return None
    with tempfile.TemporaryFile() as scratch:
        store = _Store(scratch)
        for parcel in parcels:
            store.add(parcel.student, _prints(_own_code(parcel, given_files)))
        store.given = _given(store, starters)
        ours = {name: np.setdiff1d(prints, store.given) for name, prints in _our_prints()}
        found = []
        for student, prints, likeliest in _likeliest(store):
            sources = _closest(student, prints, ours.items(), CLOSE_TO_OURS)
            others = ((store.students[other], store.read(other)) for other in likeliest)
            found += (sources + _closest(student, prints, others, CLOSE))[:MOST_LISTED]
    return sorted(found, key=lambda match: -match.share)


class _Store:
    """Each student's fingerprints. They are read without those that all were `given`."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self.scratch = scratch
        self.students: list[str] = []
        self.ends = [0]  # of each student's bytes in the file
        self.given: Prints = np.array([], np.uint32)

    def add(self, student: str, prints: Prints) -> None:
        self.students.append(student)
        self.ends.append(self.ends[-1] + self.scratch.write(prints.tobytes()))

    def read(self, number: int) -> Prints:
        self.scratch.seek(self.ends[number])
        saved = self.scratch.read(self.ends[number + 1] - self.ends[number])
        return np.setdiff1d(np.frombuffer(saved, np.uint32), self.given, assume_unique=True)

    def __iter__(self) -> Iterator[Prints]:
        return map(self.read, range(len(self.students)))


def _given(store: _Store, starters: Iterable[bytes]) -> Prints:
    """The instructor's copy may be solved, so only what most of the class has of it counts."""
    instructors = _prints("\n".join(map(_text, starters)))
    holders = np.zeros(len(instructors), int)
    for prints in store:
        holders += np.isin(instructors, prints)
    ours = _prints("".join(kit(course)[STUDENT_FILE] for course in COURSES.values()))
    return np.union1d(ours, instructors[2 * holders > len(store.students)])


def _likeliest(store: _Store) -> Iterator[tuple[str, Prints, list[int]]]:
    """Each student, with the numbers of those who share most of the sampled fingerprints."""
    samples = [each[(each % SAMPLE == 0) & (len(each) >= FEWEST_SHARED)] for each in store]
    if not samples:
        return
    sizes, sampled = np.array([len(sample) for sample in samples]), np.concatenate(samples)
    order = sampled.argsort(kind="stable")
    sampled, owners = sampled[order], np.repeat(np.arange(len(sizes), dtype="i4"), sizes)[order]
    for number, sample in enumerate(samples):
        starts, ends = sampled.searchsorted(sample), sampled.searchsorted(sample, "right")
        sharers = [owners[start:end] for start, end in zip(starts, ends, strict=True)]
        shared = np.bincount(np.concatenate([owners[:0], *sharers]), minlength=len(sizes))
        share = shared / np.maximum(1, np.minimum(sizes, len(sample)))
        share[number] = 0
        best = np.lexsort((-shared, -share))[:MOST_COMPARED]
        yield store.students[number], store.read(number), [n for n in best if share[n] > CLOSE / 2]


@cache
def _our_prints() -> list[tuple[str, Prints]]:
    package = Path(__file__).parents[2]
    return [
        (f"minimaze/{path.relative_to(package).as_posix()}", _prints(path.read_text("utf-8")))
        for pattern in OUR_SOURCE
        for path in sorted(package.glob(pattern))
    ]


def _own_code(parcel: Parcel, given_files: Collection[str]) -> str:
    """The graded file first. The course's files and copies of a file do not count."""
    main = parcel.files.get(parcel.main, b"")
    helpers = (
        content
        for name, content in sorted(parcel.files.items())
        if (path := PurePosixPath(name)).suffix.lower() == ".py"
        and not is_course_file(path.name)
        and path.name not in given_files
    )
    return "\n".join(map(_text, dict.fromkeys([main, *helpers])))[:MAX_SOURCE]


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _prints(code: str) -> Prints:
    """Python's own `hash`, which copydetect would use, differs from run to run."""
    from copydetect.utils import filter_code

    masked, _ = filter_code(_DOCSTRING.sub("", code), "code.py", "python")
    text = re.sub(r'[S"]{2,}', "S", masked).encode(errors="replace")
    grams = (zlib.crc32(text[start : start + GRAM]) for start in range(len(text) - GRAM + 1))
    return np.unique(np.fromiter(grams, np.uint32))


def _share(first: Prints, second: Prints) -> float:
    shared = len(np.intersect1d(first, second, assume_unique=True))
    return shared / min(len(first), len(second)) if shared >= FEWEST_SHARED else 0


def _closest(
    student: str, prints: Prints, others: Iterable[tuple[str, Prints]], least: float
) -> list[CloseMatch]:
    matches = (CloseMatch(student, name, _share(prints, other)) for name, other in others)
    return sorted((match for match in matches if match.share >= least), key=lambda m: -m.share)
