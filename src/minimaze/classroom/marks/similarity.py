"""Find hand-ins that closely match each other or our source, by `copydetect`'s tokens.

Each text's fingerprints are made once, and stored. A sample of them finds a hand-in's likeliest
matches, and only those are compared in full, so a large class takes little memory.
"""

import importlib.util
import re
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minimaze.classroom.handins.work import is_course_file
from minimaze.classroom.marks.record import Store, digest
from minimaze.classroom.publish.starter import kit
from minimaze.common.packages import is_installed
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
    codes: Iterable[tuple[str, str]], starters: Iterable[bytes], store: Store
) -> list[CloseMatch] | None:
    """Return each student's closest matches, the closest first. None if the library is missing.

    `codes` pairs each student's name with their code. `starters` are the instructor's own copies
    of the files that students write.
    """
    if not is_installed("copydetect"):
        return None
    group = _Class(store, {student: _save_prints(code, store) for student, code in codes})
    group.given = _given(group, starters)
    package, students = Path(__file__).parents[2], list(group.names)
    ours = {
        f"minimaze/{path.relative_to(package).as_posix()}": group.prints(path.read_text("utf-8"))
        for pattern in OUR_SOURCE
        for path in sorted(package.glob(pattern))
    }
    all_ours, found = np.unique(np.concatenate([*ours.values()])), []
    for student, prints, likeliest in zip(students, group, _likeliest(group), strict=True):
        sources = ours.items() if _share(prints, all_ours) else ()
        others = ((students[n], group.read(group.names[students[n]])) for n in likeliest)
        matches = _closest(student, prints, sources, CLOSE_TO_OURS)
        found += (matches + _closest(student, prints, others, CLOSE))[:MOST_LISTED]
    return sorted(found, key=lambda match: -match.share)


@dataclass
class _Class:
    """Each student's stored fingerprints. Reading leaves out those of the starter, `given`."""

    store: Store
    names: dict[str, str]
    given: Prints = field(default_factory=lambda: np.array([], np.uint32))

    def read(self, name: str) -> Prints:
        saved = np.frombuffer(self.store.read(name), np.uint32)
        return np.setdiff1d(saved, self.given, assume_unique=True)

    def prints(self, code: str) -> Prints:
        return self.read(_save_prints(code, self.store))

    def __iter__(self) -> Iterator[Prints]:
        return map(self.read, self.names.values())


def _given(group: _Class, starters: Iterable[bytes]) -> Prints:
    """Return the starter's fingerprints.

    The instructor's copy may be solved, so only what most of the class has of it counts.
    """
    instructors = group.prints("\n".join(map(_text, starters)))
    holders = sum((np.isin(instructors, prints) for prints in group), np.zeros(len(instructors)))
    ours = group.prints("".join(kit(course)[STUDENT_FILE] for course in COURSES.values()))
    return np.union1d(ours, instructors[2 * holders > len(group.names)])


def _likeliest(group: _Class) -> Iterator[list[int]]:
    """Yield, for each student, the numbers of those who share most of the sampled fingerprints."""
    samples = [each[(each % SAMPLE == 0) & (len(each) >= FEWEST_SHARED)] for each in group]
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
        yield [n for n in best if share[n] > CLOSE / 2]


def own_code(main: str, files: Mapping[str, bytes], given_files: Collection[str]) -> str:
    """Return a hand-in's Python, without the course's files and copies of a file."""
    helpers = (
        content
        for name, content in sorted(files.items())
        if (path := PurePosixPath(name)).suffix.lower() == ".py"
        and not is_course_file(path.name)
        and path.name not in given_files
    )
    return "\n".join(map(_text, dict.fromkeys([files[main], *helpers])))[:MAX_SOURCE]


def _text(content: bytes) -> str:
    try:
        return importlib.util.decode_source(content)
    except (SyntaxError, ValueError, LookupError):  # Python cannot run it either
        return ""


def _save_prints(code: str, store: Store) -> str:
    """Store the fingerprints of some code, unless they are there, and return their name."""
    name = f"{digest(code.encode(errors='replace'))}.prints"
    if not store.has(name):
        from copydetect.utils import filter_code

        masked, _ = filter_code(_DOCSTRING.sub("", code), "code.py", "python")
        text = re.sub(r'[S"]{2,}', "S", masked).encode(errors="replace")
        # Python's own `hash`, which copydetect would use, differs from run to run.
        grams = (zlib.crc32(text[start : start + GRAM]) for start in range(len(text) - GRAM + 1))
        store.write(np.unique(np.fromiter(grams, np.uint32)).tobytes(), name)
    return name


def _share(first: Prints, second: Prints) -> float:
    shared = len(np.intersect1d(first, second, assume_unique=True))
    return shared / min(len(first), len(second)) if shared >= FEWEST_SHARED else 0


def _closest(
    student: str, prints: Prints, others: Iterable[tuple[str, Prints]], least: float
) -> list[CloseMatch]:
    matches = (CloseMatch(student, name, _share(prints, other)) for name, other in others)
    return sorted((match for match in matches if match.share >= least), key=lambda m: -m.share)
