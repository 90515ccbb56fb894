"""Which of a student's files is graded. One rule serves `grade`, a class and Gradescope.

A file's name is the wanted one, spelt loosely, with perhaps a `label` before or after it:
`ada` in ada_multiAgents.py, `Copy of` in Copy of multiAgents.py, `(1)` in multiAgents (1).py.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from enum import IntEnum
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from minimaze.common.words import listed
from minimaze.errors import MinimazeError
from minimaze.pacman.edition import STUDENT_FILE
from minimaze.play.loader import near_miss

MOST_NAMED = 5  # files in one sentence
_COPY_NUMBER = re.compile(r"(?:-(\d{1,2})|\s*\((\d{1,3})\))$")  # Canvas's, and a browser's
_BACKUP_WORDS = re.compile(
    r"old(er)?|copy|copia|copie|kopie|back|backups?|bak|orig(inal)?|prev(ious)?|starter|skeleton"
    r"|template|tests?|te?mp|draft|broken|archive"
)
_COMMON_WORDS = {"my", "new", "final", "the", "of", "hw", "ai", "cs", "pa"}


class NoFileError(MinimazeError):
    """Nothing has a name like the wanted one."""


class SeveralFilesError(MinimazeError):
    """The two `paths` have an equal claim."""

    def __init__(self, *paths: PurePosixPath) -> None:
        super().__init__(f"cannot tell whether to grade {paths[0]} or {paths[1]}. Keep one.")
        self.paths = paths


class Claim(IntEnum):
    """How surely a file is the student's work, the surest first."""

    PLAIN = 0  # the wanted name, alone or with the student's own
    NUMBERED = 1
    PREFIXED = 2
    SUFFIXED = 3
    BACKUP = 4


class ChosenFile(NamedTuple):
    file: PurePosixPath
    passed_over: list[PurePosixPath]

    @property
    def note(self) -> str:
        """For the report, where there was a choice."""
        return choice_note(str(self.file), [str(path) for path in self.passed_over])


def choose_file(
    paths: Iterable[PurePosixPath], wanted: str = STUDENT_FILE, student: str = ""
) -> ChosenFile:
    """The plain name wins, unless another carries the student's own. Then the least nested does.

    >>> paths = [PurePosixPath(n) for n in ("old_search.py", "search.py", "ada_search.py")]
    >>> choose_file(paths, "search.py").file.name
    'search.py'
    >>> choose_file(paths, "search.py", student="Ada Example").file.name
    'ada_search.py'
    """
    paths = sorted(paths)
    ranks = {path: rank(path, wanted, student) for path in paths if labels(path.name, wanted)}
    if not ranks:
        found = _some([path.name for path in paths]) if paths else "no files"
        raise NoFileError(f"no {wanted} was handed in. Found: {found}.")
    best, *others = sorted(ranks, key=ranks.__getitem__)
    if others and ranks[others[0]] == ranks[best]:
        raise SeveralFilesError(best, others[0])
    return ChosenFile(best, others)


def choose_files(
    paths: Iterable[PurePosixPath], wanted: Sequence[str], student: str = ""
) -> dict[str, ChosenFile]:
    """A choice for each wanted name that was handed in. At least one must have been."""
    paths = list(paths)
    choices = {}
    for name in wanted:
        if candidates := candidates_for(name, paths, wanted):
            choices[name] = choose_file(candidates, name, student)
    return choices or {wanted[0]: choose_file(paths, wanted[0], student)}


def candidates_for(
    name: str, paths: Iterable[PurePosixPath], wanted: Sequence[str]
) -> list[PurePosixPath]:
    """search_agents.py is no labelled search.py where both are wanted."""
    longer = [other for other in wanted if len(other) > len(name)]
    return [
        path
        for path in paths
        if labels(path.name, name) and not any(labels(path.name, other) for other in longer)
    ]


def find_student_file(
    folder: Path, name: str | None = None, wanted: Sequence[str] = (STUDENT_FILE,)
) -> tuple[Path, str]:
    """The named file, or else the one that the rule picks in `folder`, and the choice's note."""
    if name and not (folder / name).exists():  # the course's flag takes a list
        names = [each.strip() for each in name.split(",")]
        name = next((each for each in names if labels(Path(each).name, wanted[0])), names[0])
    if name and (folder / name).is_file():
        return folder / name, ""
    if name is None or name in wanted:
        paths = [PurePosixPath(path.name) for path in folder.glob("[!.]*") if path.is_file()]
        try:
            choices = choose_files(paths, [name] if name else wanted, folder.resolve().name)
        except NoFileError:
            name = f"{name or wanted[0]} or NAME_{name or wanted[0]}"
        except SeveralFilesError as error:
            raise MinimazeError(
                f"{folder.resolve()} has several hand-ins: {error.paths[0]} and {error.paths[1]}. "
                "Choose one with --student-code FILE, or grade them all with --class."
            ) from None
        else:
            first = next(iter(choices.values()))
            return folder / first.file, first.note
    place = (folder / name).resolve()
    mend = (STUDENT_FILE in wanted and near_miss(place.parent)) or (
        "Run this in the folder with your code, point to it with --student-code FILE, "
        "or start one with `minimaze init`."
    )
    raise MinimazeError(f"there is no {place.name} in {place.parent}. {mend}")


def choice_note(graded: str, passed_over: Sequence[str]) -> str:
    return f"Graded {graded}, and passed over {_some(passed_over)}." if passed_over else ""


def labels(file: str, wanted: str) -> tuple[str, str] | None:
    """What stands before and after the wanted name. None for any other file.

    >>> labels("Ada_MultiAgent (1).py", "multiAgents.py")
    ('Ada', '(1)')
    """
    stem = PurePosixPath(wanted).stem
    words = re.split(r"_|(?<=[a-z])(?=[A-Z])", stem.removesuffix("s"))
    spelling = "[-_ ]?".join(map(re.escape, words)) + "s?"
    ending = re.escape(PurePosixPath(wanted).suffix)
    # multiAgentsFinal.py is a multiAgents.py, but searchAgents.py is no search.py.
    longer_word = "(?-i:[a-z])" if words[1:] else "[a-z]"
    pattern = rf"(?is)(.*?){spelling}(?!{longer_word}|s?_?test_?classes)(.*?)(?:{ending})+"
    match = re.fullmatch(pattern, file)
    return (match[1].strip("-_. "), match[2].strip("_. ")) if match else None


def claim(file: str, wanted: str, student: str = "") -> Claim:
    before, after = labels(file, wanted) or ("", "")
    after, number = without_copy_number(after)
    if is_backup(f"{before} {after}", student):
        return Claim.BACKUP
    if all(_is_own_name(word, student) for word in name_words(f"{before} {after}")):
        return Claim.NUMBERED if number and not (before or after) else Claim.PLAIN
    return Claim.SUFFIXED if after else Claim.PREFIXED


def is_backup(label: str, student: str = "") -> bool:
    """Such a word marks none within the student's own name, as in test_student_multiAgents.py."""
    words = set(re.findall(r"[a-z]+", " ".join(name_words(label))))
    marks = set(filter(_BACKUP_WORDS.fullmatch, words))
    own = words & set(name_words(student))
    return bool(marks - own if own - marks else marks)


def without_copy_number(stem: str) -> tuple[str, int]:
    match = _COPY_NUMBER.search(stem)
    return (stem[: match.start()], int(match[1] or match[2])) if match else (stem, 0)


def name_words(name: str) -> list[str]:
    """A name's words, without the case, accents and marks in which its spellings differ."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    bare = "".join(each for each in letters if not unicodedata.combining(each) and each not in "'’")
    return re.findall(r"[^\W_]+", bare)


def rank(path: PurePosixPath, wanted: str, student: str = "") -> tuple[int, ...]:
    """The lowest is graded. Of numbered copies, the latest is."""
    before, after = labels(path.name, wanted) or ("", "")
    after, number = without_copy_number(after)
    in_copied_folder = re.search(r"\(\d+\)", str(path.parent)) is not None
    own = claim(path.name, wanted, student)
    # Counted, as the work and its backup may both lie in `starter code`. macOS says Archive.zip.
    folders = [part for part in path.parent.parts if not re.fullmatch(r"Archive[ \d-]*\.zip", part)]
    return (
        sum(is_backup(folder, student) for folder in folders) + (own == Claim.BACKUP),
        own,
        len(path.parts),
        not (before or after),
        in_copied_folder,
        number > 0,
        -number,
        wanted not in path.name,
        wanted.lower() not in path.name.lower(),
    )


def _is_own_name(word: str, student: str) -> bool:
    """Canvas runs a name together, as `exampleada`, and people write `aexample` or `AdaExample`."""
    parts = name_words(student)
    if word in parts:
        return True
    if word in _COMMON_WORDS or len(word) < 2:
        return False
    whole = "".join(parts)
    is_turned_round = len(word) == len(whole) and word in whole + whole
    has_initial = len(word) > 3 and word[0] in whole
    pieces = [word, word[1:], word[:-1]] if has_initial else [word]
    return is_turned_round or any(whole.startswith(p) or whole.endswith(p) for p in pieces)


def _some(names: Sequence[str]) -> str:
    more = [f"{len(names) - MOST_NAMED:,} more"] if len(names) > MOST_NAMED else []
    return listed([*names[:MOST_NAMED], *more], "and")
