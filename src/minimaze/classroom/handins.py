"""Telling whose files are whose, in a class's folder or in an export from Canvas or Moodle."""

import re
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from minimaze.classroom.adoption import BACKUP, OLD_ENGINE
from minimaze.classroom.archives import read_archive
from minimaze.errors import LimitError, MinimazeError

MAX_CLASS_BYTES = 1_000_000_000
MAX_HAND_IN_BYTES = 20_000_000
_MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
_CANVAS = re.compile(r"(?P<name>.+?)_(?:(?i:late)_)?(?P<id>\d+)_\d+_(?P<file>.+)")
# Students misspell it and add "_final"; browsers and Canvas number a second copy.
_AGENTS = re.compile(r"(?i)(?P<name>.*?)[-_ ]?multi_?agents?(?P<rest>(?![a-z]).*)\.py")
_COPY_NUMBER = re.compile(r"(-\d+| ?\(\d+\))?")
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "site-packages", "venv"}
_NOT_STUDENTS = {"index.html", "layouts", "readme.md", "test_cases", BACKUP}
_NOT_STUDENTS |= {f"{name}.py".lower() for name in OLD_ENGINE}


@dataclass(frozen=True)
class Parcel:
    """A hand-in's contents, ready to travel. With a `problem` there is nothing to grade."""

    student: str
    main: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    problem: str = ""


@dataclass
class HandIn:
    """`sources` are files and folders, by the names that the student gave them."""

    student: str
    sources: list[tuple[str, Path]]

    def pack(self) -> Parcel:
        try:
            files, room = {}, MAX_HAND_IN_BYTES
            for name, content in self._contents():
                files[name] = content
                if (room := room - len(content)) < 0:
                    raise _too_large(max(files, key=lambda name: len(files[name])))
            main = main_file(files)
        except MinimazeError as error:
            return Parcel(self.student, problem=str(error))
        except OSError as error:
            problem = f"cannot read {Path(error.filename or '').name}: {error.strerror}."
            return Parcel(self.student, problem=problem)
        beside = (name for name in files if name.is_relative_to(main.parent))
        return Parcel(self.student, str(main), {str(name): files[name] for name in beside})

    def _contents(self) -> Iterator[tuple[PurePosixPath, bytes]]:
        for given, source in self.sources:
            inside = (p for p in sorted(source.rglob("*")) if p.is_file())
            for path in inside if source.is_dir() else [source]:
                name = PurePosixPath(given, *path.relative_to(source).parts)
                if _is_clutter(name.parts):
                    continue
                if path.stat().st_size > MAX_HAND_IN_BYTES:
                    raise _too_large(name)
                if name.suffix.lower() != ".zip":
                    yield name, path.read_bytes()
                    continue
                for inner, content in read_archive(path, MAX_HAND_IN_BYTES):
                    if not _is_clutter(inner.parts):
                        yield name.parent / inner, content


def main_file(names: Iterable[PurePosixPath]) -> PurePosixPath:
    """The file to grade. One renamed as the handout asks outranks a plain multiAgents.py."""
    names = [name for name in names if not _is_clutter(name.parts)]
    found = {name: match for name in names if (match := _AGENTS.fullmatch(name.name))}
    if not found:
        listing = ", ".join(sorted(name.name for name in names)[:5]) or "no files"
        raise MinimazeError(f"no multiAgents.py was handed in. Found: {listing}.")
    ranks = {
        name: (not _COPY_NUMBER.fullmatch(match["rest"]), len(name.parts), not match["name"])
        for name, match in found.items()
    }
    best = sorted(name for name in found if ranks[name] == min(ranks.values()))
    if len(best) > 1:
        raise MinimazeError(f"cannot tell whether to grade {best[0]} or {best[1]}. Keep one.")
    return best[0]


@contextmanager
def open_class(source: Path, skip: Path) -> Iterator[list[HandIn]]:
    """Every hand-in in a folder or zip, by name. The folder `skip` is nobody's."""
    if not source.exists():
        raise MinimazeError(f"there is no folder or zip {source}. Check the path after --class.")
    with tempfile.TemporaryDirectory() as scratch:
        if source.is_file():
            unpack(read_archive(source, MAX_CLASS_BYTES), Path(scratch))
        hand_ins = _sort_out(Path(scratch) if source.is_file() else source, skip.resolve())
        if not hand_ins:
            raise MinimazeError(
                f"{source} has no hand-ins: NAME_multiAgents.py files, or a folder per student."
            )
        yield hand_ins


def unpack(files: Iterable[tuple[PurePosixPath | str, bytes]], folder: Path) -> None:
    for name, content in files:
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        except OSError as error:
            raise MinimazeError(f"cannot unpack {name}: {error.strerror}.") from None


def _sort_out(folder: Path, skip: Path) -> list[HandIn]:
    entries = [
        path
        for path in sorted(folder.glob("*"), key=lambda path: (len(path.name), path.name))
        if not _is_clutter([path.name])
        and path.name.lower() not in _NOT_STUDENTS
        and path.resolve() != skip
        and not (path / "gradebook.csv").is_file()  # an earlier run's results
    ]
    if len(entries) == 1 and _is_wrapper(entries[0]):
        return _sort_out(entries[0], skip)
    owners = [_author(match) for path in entries if (match := _AGENTS.fullmatch(path.name))]
    groups: dict[tuple[str, str], list[tuple[str, Path]]] = {}
    for path in entries:
        name, number, files = _owner(path, owners)
        key = unicodedata.normalize("NFC", name.encode(errors="replace").decode()), number
        so_far = [file for file, _ in groups.get(key, [])]
        if not number and _may_hold_agents(files, name) and _may_hold_agents(so_far, name):
            key = key[0], path.name  # two hand-ins under one name: neither hides the other
        groups.setdefault(key, []).extend((file, path) for file in files)
    uses = Counter(name for name, _ in groups)
    hand_ins = [
        HandIn(f"{name} ({number})" if uses[name] > 1 and number else name, sources)
        for (name, number), sources in groups.items()
    ]
    return sorted(hand_ins, key=lambda each: unicodedata.normalize("NFD", each.student.casefold()))


def _owner(path: Path, owners: list[str]) -> tuple[str, str, list[str]]:
    """Whose an entry is, their number if the export gives one, and its names in their hand-in."""
    if match := _MOODLE.fullmatch(path.name) or _CANVAS.fullmatch(path.name):
        file = re.sub(r"-\d+(?=\.\w+$)", "", match["file"]) if path.is_file() else "."
        return match["name"], match["id"], [file or path.name]
    if path.is_dir():
        return path.name, "", ["."]
    if match := _AGENTS.fullmatch(path.name):
        return _author(match), "", [path.name]
    for owner in sorted(owners, key=len, reverse=True):
        if path.name.lower().startswith(f"{owner.lower()}_"):
            return owner, "", [path.name, path.name[len(owner) + 1 :]]  # imported either way
    return re.sub(r"(?i)_multiagents\b.*", "", path.stem), "", [path.name]


def _author(file: re.Match[str]) -> str:
    """Ada, for Ada_multiAgents.py or multiAgents_Ada.py."""
    suffix = "" if _COPY_NUMBER.fullmatch(file["rest"]) else file["rest"].strip("-_ ")
    return file["name"] or suffix or file.string[: -len(".py")]


def _may_hold_agents(names: list[str], student: str) -> bool:
    return any(name in (".", f"{student}.zip") or _AGENTS.fullmatch(name) for name in names)


def _is_wrapper(path: Path) -> bool:
    """Zipping a class's folder puts all of it inside one more folder."""
    has_work = any(inner.name.lower() == "multiagents.py" for inner in path.glob("*"))
    return path.is_dir() and not has_work and not _MOODLE.fullmatch(path.name)


def _is_clutter(parts: Iterable[str]) -> bool:
    return any(part.startswith(".") or part.lower() in _CLUTTER for part in parts)


def _too_large(file: PurePosixPath) -> LimitError:
    limit = f"the limit of {MAX_HAND_IN_BYTES // 10**6} MB"
    return LimitError(f"the hand-in is past {limit}. Leave out large files such as {file}.")
