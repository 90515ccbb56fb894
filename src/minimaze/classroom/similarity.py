"""Hand-ins that closely match each other or our source, by fingerprints of `copydetect`'s tokens.

The fingerprints wait in a scratch file. A sample of them finds each hand-in's likeliest matches,
and only those are compared in full, so a large class takes little more memory than a small one.
"""

import importlib.util
import re
import tempfile
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minimaze.classroom.parcels import Parcel
from minimaze.classroom.plain_names import is_course_file
from minimaze.classroom.starter import kit
from minimaze.pacman.courses import COURSES
from minimaze.pacman.edition import STUDENT_FILE

MISSING = (
    "Similarity was not checked, because copydetect is not installed. "
    "Install it with: python -m pip install copydetect"
)
OUR_SOURCE = ("search/*.py", "solutions/**/*.py", "grading/diagnosis/imitation.py")
GRAM = 25  # characters in a fingerprint, once names, strings and comments are masked
FEWEST_SHARED = 150  # fingerprints; about ten lines
CLOSE, CLOSE_TO_OURS = 0.85, 0.5  # of the smaller of the two
MOST_LISTED = 3  # matches for one student
MAX_SOURCE = 200_000  # characters of a hand-in that are compared
SAMPLE = 8  # one fingerprint in so many is indexed
MOST_COMPARED = 12  # other hand-ins, in full
_DOCSTRING = re.compile(r"""(?ms)^[ \t]*[rRuU]?(?:("{3}|'{3}).*?\1|"[^"\n]*"|'[^'\n]*')[ \t]*$""")
_UNWRITTEN = re.compile(
    rb"(?i)^\s*(util\.)?raise_?not_?defined\(|Not implemented yet", re.MULTILINE
)

Prints = NDArray[np.uint32]  # sorted, each once


class Match(NamedTuple):
    student: str
    other: str
    share: float


def close_matches(
    parcels: Iterable[Parcel], course: Mapping[str, bytes] | None = None
) -> list[Match] | None:
    """Each student's closest matches, the closest first. None if the library is missing.

    `course` is the instructor's Python files, by name. Students were given those that they do not
    write, and the others if they are still unwritten.
    """
    if not importlib.util.find_spec("copydetect"):
        return None
    course = course or {}
    starters = [kit(each)[STUDENT_FILE] for each in COURSES.values()]
    starters += [
        _text(content)
        for name, content in course.items()
        if not is_course_file(name) and _UNWRITTEN.search(content)
    ]
    given = np.unique(np.concatenate([_prints(code) for code in starters]))
    ours = {name: np.setdiff1d(prints, given) for name, prints in _our_prints()}
    found: dict[str, list[Match]] = {}
    with tempfile.TemporaryFile() as scratch:
        index = _Index(scratch)
        for parcel in parcels:
            prints = np.setdiff1d(_prints(_own_code(parcel, course)), given)
            if len(prints) >= FEWEST_SHARED:
                index.add(parcel.student, prints)
                matches = (Match(parcel.student, name, _share(prints, ours[name])) for name in ours)
                found[parcel.student] = _closest(m for m in matches if m.share >= CLOSE_TO_OURS)
        for student, others in index.matches():
            found[student] = (found[student] + others)[:MOST_LISTED]
    return sorted(
        (match for matches in found.values() for match in matches), key=lambda m: -m.share
    )


class _Index:
    def __init__(self, scratch: IO[bytes]) -> None:
        self.scratch = scratch
        self.students: list[str] = []
        self.ends = [0]  # of each student's bytes in the file
        self.samples: list[Prints] = []

    def add(self, student: str, prints: Prints) -> None:
        self.students.append(student)
        self.ends.append(self.ends[-1] + self.scratch.write(prints.tobytes()))
        self.samples.append(prints[prints % SAMPLE == 0])

    def matches(self) -> Iterable[tuple[str, list[Match]]]:
        if not self.students:
            return
        sizes = np.array([len(sample) for sample in self.samples])
        sampled = np.concatenate(self.samples)
        order = sampled.argsort(kind="stable")
        sampled, owners = sampled[order], np.repeat(np.arange(len(sizes), dtype="i4"), sizes)[order]
        for number, (student, sample) in enumerate(zip(self.students, self.samples, strict=True)):
            spans = zip(
                sampled.searchsorted(sample), sampled.searchsorted(sample, "right"), strict=True
            )
            sharers = np.concatenate([owners[:0], *(owners[start:end] for start, end in spans)])
            shared = np.bincount(sharers, minlength=len(sizes))
            likely = shared / np.maximum(1, np.minimum(sizes, len(sample)))
            likely[number] = 0
            prints = self._read(number)
            matches = (
                Match(student, self.students[other], _share(prints, self._read(other)))
                for other in np.lexsort((-shared, -likely))[:MOST_COMPARED]
                if likely[other] >= CLOSE / 2
            )
            yield student, _closest(match for match in matches if match.share >= CLOSE)

    def _read(self, number: int) -> Prints:
        self.scratch.seek(self.ends[number])
        return np.frombuffer(
            self.scratch.read(self.ends[number + 1] - self.ends[number]), np.uint32
        )


def _our_prints() -> Iterable[tuple[str, Prints]]:
    package = Path(__file__).parents[1]
    for pattern in OUR_SOURCE:
        for path in sorted(package.glob(pattern)):
            name = f"minimaze/{path.relative_to(package).as_posix()}"
            yield name, _prints(path.read_text("utf-8"))


def _own_code(parcel: Parcel, course: Mapping[str, bytes]) -> str:
    """The graded file first. The course's files and copies of a file do not count."""
    main = parcel.files.get(parcel.main, b"")
    helpers = (
        content
        for name, content in sorted(parcel.files.items())
        if (path := PurePosixPath(name)).suffix.lower() == ".py"
        and not is_course_file(path.name)
        and (path.name not in course or _UNWRITTEN.search(course[path.name]))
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


def _closest(matches: Iterable[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: -match.share)[:MOST_LISTED]
