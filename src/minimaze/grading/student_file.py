"""Find a student's work among their files, in the same way for `grade`, a class and Gradescope.

A file could be the work if it has the wanted name, or defines something that the assignment asks
for. The name may have labels around it, as in ada_multiAgents.py or multiAgents (1).py.
"""

import ast
import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from minimaze.common.files import decode, read_bytes
from minimaze.common.words import listed, plain_name
from minimaze.errors import MinimazeError
from minimaze.pacman.edition import STUDENT_FILE

CODE_ENDINGS = (".py", ".pyw", ".ipynb", ".txt", "")
MAX_CODE_BYTES = 20_000_000
# Every starter leaves these unwritten. Names are compared without case or underscores.
_STUBS = {"minimaxagent", "alphabetaagent", "expectimaxagent", "ultimateagent"}
_STUBS |= {"betterevaluationfunction"}
_STUB_LINE = re.compile(r"pass|raise .*|(return )?(util\.)?raise_?[nN]ot_?[dD]efined\(\)|['\"].*")
_COPY_NUMBER = re.compile(r"(?:-(\d{1,2})|\s*\((\d{1,3})\))$")  # Canvas's, and a browser's
_BACKUP_WORD = re.compile(
    r"(old(er)?|copy|copia|copie|kopie|back|backups?|bak|orig(inal)?|prev(ious)?|starter|skeleton"
    r"|template|tests?|te?mp|draft|broken|archive)\d*"
)


@dataclass(frozen=True)
class Expected:
    """What the assignment asks for. With no `files`, any file is work.

    `given` names the course's own files, and `given_code` has the text of its Python files.
    """

    files: tuple[str, ...] = (STUDENT_FILE,)
    given: frozenset[str] = frozenset()
    given_code: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, files: Sequence[str], course_folder: Path | None = None) -> "Expected":
        paths = list(course_folder.glob("*.*")) if course_folder else []
        code = {path.name: _read_code(path) for path in paths if path.suffix == ".py"}
        return cls(tuple(files), frozenset(path.name for path in paths), code)

    def count_definitions(self, code: str, wanted: str) -> int:
        """Count the classes and functions of the wanted file that this code defines."""
        asked = _definitions(self.given_code.get(wanted, ""))
        if labels(wanted, STUDENT_FILE) or asked & _STUBS:
            asked = {*_STUBS, "reflexagent"}
        return len(asked & _definitions(code))


class Kind(IntEnum):
    """How likely a file is to be the work, the likeliest first."""

    NAMED = 0
    BACKUP = 1
    OTHER_NAME = 2
    UNTOUCHED = 3  # a starter, or a file such as multiAgents_notes.py with none of the work


class Rank(NamedTuple):
    """How likely a file is to be the work. The lowest rank is graded, and equal ranks tie."""

    kind: Kind
    missing: int  # among files with other names, the one that defines most comes first
    age: int
    by_name: tuple[int, ...]


def rank_file(
    path: PurePosixPath, code: str, wanted: str, expected: Expected, student: str = "", age: int = 0
) -> Rank | None:
    """Rank a file as the wanted one, or return None if it cannot be. Lower `age` is newer.

    >>> def kind(name, code):
    ...     return rank_file(PurePosixPath(name), code, STUDENT_FILE, Expected()).kind.name
    >>> kind("hw2.py", "class MinimaxAgent: depth = 2"), kind(STUDENT_FILE, "")
    ('OTHER_NAME', 'UNTOUCHED')
    """
    defined, renamed = expected.count_definitions(code, wanted), python_name(path.name)
    if wanted_name(renamed, expected.files) == wanted and (defined or renamed == path.name):
        before, after = labels(renamed, wanted) or ("", "")
        kind = Kind.BACKUP if is_backup(f"{before} {after}", student) else Kind.NAMED
        if without_copy_number(after)[0] and not defined and labels(wanted, STUDENT_FILE):
            kind = Kind.UNTOUCHED
    elif defined:
        kind = Kind.OTHER_NAME
    else:
        return None
    given = expected.given_code.get(path.name if kind == Kind.OTHER_NAME else wanted, "")
    if _is_untouched(code, given):
        kind = Kind.UNTOUCHED
    return Rank(kind, -defined * (kind == Kind.OTHER_NAME), age, _rank_name(path, wanted, student))


def usual_files(
    paths: Iterable[PurePosixPath], wanted: Sequence[str], student: str = ""
) -> dict[str, PurePosixPath]:
    """Return the likeliest file for each wanted name, going by file names alone."""
    named = [(name, path) for path in paths if (name := wanted_name(path.name, wanted))]
    named.sort(key=lambda each: (_rank_name(each[1], each[0], student), each[1]), reverse=True)
    return dict(named)


def find_student_file(
    folder: Path, name: str | None = None, wanted: Sequence[str] = (STUDENT_FILE,)
) -> tuple[Path, str]:
    """Return the named file, or else the likeliest in `folder`, with a note on the choice."""
    if name and not (folder / name).exists():  # the courses' --student-code takes a list
        names = [each.strip() for each in name.split(",")]
        name = next((each for each in names if labels(Path(each).name, wanted[0])), names[0])
    if name and (folder / name).is_file():
        return folder / name, ""
    if name is None or name in wanted:
        for each in [name] if name else wanted:
            if found := _usual_file(folder, each, Expected(tuple(wanted))):
                return found
        name = f"{name or wanted[0]} or NAME_{name or wanted[0]}"
    place = (folder / name).resolve()
    raise MinimazeError(
        f"there is no {place.name} in {place.parent}. Run this in the folder with your code, "
        "point to it with --student-code FILE, or start one with `minimaze init`."
    )


def _usual_file(folder: Path, wanted: str, expected: Expected) -> tuple[Path, str] | None:
    def ranked(paths: Iterable[Path]) -> list[tuple[Rank, PurePosixPath]]:
        found, student = [], folder.resolve().name
        for path in paths:
            place = PurePosixPath(path.relative_to(folder).as_posix())
            is_code = path.suffix.lower() in CODE_ENDINGS and path.is_file()
            if is_code and (rank := rank_file(place, _read_code(path), wanted, expected, student)):
                found.append((rank, place))
        return sorted(found)

    if not (files := ranked(folder.glob("[!.]*"))):
        return None
    if files[0][0].kind == Kind.UNTOUCHED:
        below = ranked(folder.glob(f"[!.]*/{wanted}"))
        files = [each for each in below if each[0].kind != Kind.UNTOUCHED] + files
    (rank, best), *others = files
    if others and others[0][0] == rank:
        raise MinimazeError(
            f"{folder.resolve()} has several hand-ins: {best} and {others[0][1]}. "
            "Choose one with --student-code FILE, or grade them all with --class."
        )
    if best.suffix.lower() != ".py":
        raise MinimazeError(f"your work seems to be in {best}. Save its code as {wanted}.")
    return folder / best, choice_note(str(best), [str(path) for _, path in others])


def choice_note(graded: str, passed_over: Sequence[str]) -> str:
    return f"Graded {graded}, and passed over {list_some(passed_over)}." if passed_over else ""


def list_some(names: Sequence[str], most: int = 5) -> str:
    """List the first few names in a sentence, and count the rest."""
    more = [f"{len(names) - most:,} more"] if names[most:] else []
    return listed([*names[:most], *more], "and")


def code_in(name: str, content: bytes) -> str:
    """Return a file's text, or a notebook's code cells. A file that is neither gives ""."""
    with suppress(MinimazeError, ValueError, LookupError, TypeError, RecursionError):
        text = decode(content, name).text
        if not name.lower().endswith(".ipynb"):
            return text
        cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
        code = "\n\n".join("".join(cell["source"]) for cell in cells)
        return re.sub(r"(?m)^([ \t]*)(?=%%?[a-z]|![^=])", r"\1pass  # ", code) + "\n"  # %time, !ls
    return ""


def python_name(name: str) -> str:
    """Return the name that a file's code is saved under: hw2.py for hw2.ipynb or hw2.py.txt."""
    stem = re.sub(r"(?i)\.(pyw|ipynb|txt)$", "", name)
    return stem if stem.lower().endswith(".py") else f"{stem}.py"


def wanted_name(file: str, wanted: Sequence[str]) -> str:
    """Return the longest wanted name that is part of a file's name, or ""."""
    return max((name for name in wanted if labels(file, name)), key=len, default="")


def labels(file: str, wanted: str) -> tuple[str, str] | None:
    """Return the text before and after the wanted name in a file's name, or None without it.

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


def is_backup(label: str, student: str = "") -> bool:
    """Return whether a label has a word such as `old`, unless it is the student's whole name."""
    words = set(name_words(label))
    is_name = len(words) > 1 and words <= set(name_words(student))
    return not is_name and any(map(_BACKUP_WORD.fullmatch, words))


def is_own_name(label: str, student: str) -> bool:
    """Return whether a label is the student's name, as `ada` or `AdaExample` for `exampleada`."""
    whole = "".join(name_words(student))
    return all(
        word in name_words(student) or (len(word) > 2 and word in whole + whole)
        for word in name_words(label)
    )


def without_copy_number(stem: str) -> tuple[str, int]:
    match = _COPY_NUMBER.search(stem)
    return (stem[: match.start()], int(match[1] or match[2])) if match else (stem, 0)


def name_words(name: str) -> list[str]:
    """Split a name into words, without case, accents or apostrophes."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    bare = "".join(each for each in letters if not unicodedata.combining(each) and each not in "'’")
    return re.findall(r"[^\W_]+", bare)


def _rank_name(path: PurePosixPath, wanted: str, student: str) -> tuple[int, ...]:
    """Rank a file by its name and folder. The first item that differs decides."""
    before, after = labels(python_name(path.name), wanted) or ("", path.stem)
    after, number = without_copy_number(after)
    has_other_label = not is_own_name(f"{before} {after}", student)
    folders = [part for part in path.parent.parts if not part.startswith("Archive")]  # macOS's zip
    return (
        sum(is_backup(label, student) for label in [*folders, f"{before} {after}"]),
        path.suffix.lower() != ".py",
        has_other_label,
        has_other_label and bool(after),
        number > 0 and not (before or after),
        len(path.parts),
        not (before or after),
        bool(re.search(r"\(\d+\)", str(path.parent))),
        -number if number else -1000,  # the original, and then the latest copy
        wanted not in path.name,
        wanted.lower() not in path.name.lower(),
    )


def _read_code(path: Path) -> str:
    with suppress(MinimazeError):  # reported if this file is the one to grade
        return code_in(path.name, read_bytes(path, MAX_CODE_BYTES))
    return ""


def _definitions(code: str) -> set[str]:
    """Return the names of the top-level classes and functions, even of code that does not parse."""
    names = re.findall(r"(?:^|[\r\n])(?:class|def) +(\w+)", code)
    return {plain_name(name) for name in names}


def _is_untouched(code: str, starter: str) -> bool:
    """Return whether the code is empty, is the course's starter, or has only stubs for searches."""
    if code.split() in ([], starter.split()):
        return True
    if len(re.findall(r"\b(raise|pass\b)", code)) < len(_STUBS & _definitions(code)):
        return False  # known without parsing, which is slow
    try:
        body = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    asked = [node for node in body if plain_name(getattr(node, "name", "")) in _STUBS]
    return bool(asked) and all(map(_is_stub, asked))


def _is_stub(node: ast.stmt) -> bool:
    if isinstance(node, ast.ClassDef | ast.FunctionDef):
        return all(map(_is_stub, node.body))
    is_short = isinstance(node, ast.Expr | ast.Return | ast.Raise | ast.Pass)
    return is_short and bool(_STUB_LINE.fullmatch(ast.unparse(node)))
