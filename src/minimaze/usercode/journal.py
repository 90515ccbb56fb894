"""A long run's results, saved as they come, so that it can go on after Ctrl-C or a kill.

    with open_journal("arena", settings, path, resume) as journal:
        done = dict(journal.saved())
        ...
        journal.save(name, result)

The file is JSON Lines. The first line has `format`, `version`, `kind` and `settings`. Each later
one is `[key, result]`, and a run that came to its end has a last line `"finished"`.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from minimaze import __version__
from minimaze.common.files import claim_file
from minimaze.common.progress import notice
from minimaze.common.stored import Format, FormatError, read_field, reading
from minimaze.errors import MinimazeError

FORMAT = Format("journal", 1, "Check the path.")
FOLDER = Path(".minimaze")
MAX_HEADER_BYTES = 20_000_000
_VERSION = "minimaze's version"
_FINISHED = b'"finished"\n'
_DIGEST = "sha256:"
Settings = dict[str, Any]


def fingerprint(content: bytes) -> str:
    """Return the setting that stands for a file's contents."""
    return _DIGEST + hashlib.sha256(content).hexdigest()


class Journal:
    """A run's `settings` and its saved results. With no `path`, it saves nothing."""

    def __init__(self, settings: Settings, path: Path | None = None) -> None:
        self.settings = settings
        self.path = path
        self.has_results = False
        self.can_finish = True  # if not, the file is left as it is
        self._file = path.open("ab", buffering=0) if path else None

    @property
    def release(self) -> str:
        """The version of minimaze that began the run."""
        return str(self.settings.get(_VERSION, __version__))

    def saved(self) -> Iterator[tuple[Any, Any]]:
        """Yield each key and result in the file. JSON has turned tuples into lists."""
        if self.path is None:
            return
        with self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if number == 1 or line.strip() in (b"", _FINISHED.strip()):
                    continue
                try:
                    key, result = json.loads(line)
                except (ValueError, TypeError, RecursionError):
                    raise MinimazeError(
                        f"{self.path}, line {number}: this result is damaged. "
                        "Delete the line, and that result is computed again."
                    ) from None
                self.has_results = True
                yield key, result

    def save(self, key: Any, result: Any) -> None:
        """Write a key and its result to the file at once. JSON must be able to hold both."""
        self._write(json.dumps([key, result], separators=(",", ":")).encode() + b"\n")
        self.has_results = True

    def _write(self, line: bytes) -> None:
        try:
            while self._file and line:
                line = line[self._file.write(line) :]
        except OSError as error:
            raise MinimazeError(f"cannot write {self.path}: {error.strerror}.") from None


@contextmanager
def open_journal(
    kind: str,
    settings: Mapping[str, Any],
    path: Path | None = None,
    resume: bool = False,
    defaults: Mapping[str, Any] | None = None,
) -> Iterator[Journal]:
    """Start a journal, or with `resume` go on with one that has the same settings.

    `settings` is everything that the results depend on, as JSON values under names that a user
    knows, such as `"--seed"`, or a file's name with its `fingerprint`. `defaults` are settings
    that the user left open, such as a fresh seed: a resumed run takes the saved ones instead.

    With no `path`, each run gets a new `.minimaze/KIND-N.jsonl`, `resume` takes the newest one
    that fits, and only the last finished one is kept. No unfinished one is ever overwritten.
    """
    wanted = json.loads(json.dumps({**settings, _VERSION: __version__}))
    defaults = dict(defaults or {})
    try:
        if resume:
            journal = _resume(kind, wanted, defaults, [path] if path else _runs(kind))
        else:
            journal = _start(kind, defaults | wanted, path)
    except OSError as error:
        problem = f"cannot save results in {path or FOLDER}: {error.strerror}."
        if path or resume:
            raise MinimazeError(problem) from None
        notice(f"Warning: {problem} This run cannot be resumed; --journal names another file.")
        journal = Journal(defaults | wanted)
    finished = False
    try:
        yield journal
        if finished := journal.can_finish:
            journal._write(_FINISHED)
    finally:
        if journal._file and journal.path:
            journal._file.close()
            if finished and not path:
                _delete_finished(kind, but=journal.path)
            elif not finished and journal.has_results and journal.can_finish:
                notice(f"The results so far are in {journal.path}. Add --resume to go on.")
            elif not finished and not resume:
                journal.path.unlink(missing_ok=True)


def _start(kind: str, settings: Settings, path: Path | None) -> Journal:
    if path is None:
        FOLDER.mkdir(exist_ok=True)
        (FOLDER / ".gitignore").write_text("*\n")
        numbers = count(1 + max(map(_number, _runs(kind)), default=0))
        path = claim_file(FOLDER / f"{kind}-{number}.jsonl" for number in numbers)
    elif path.exists():
        raise MinimazeError(f"{path} exists. Add --resume to go on with it, or name a new file.")
    journal = Journal(settings, path)
    header = FORMAT.header | {"kind": kind, "settings": settings}
    journal._write(json.dumps(header).encode() + b"\n")
    return journal


def _resume(kind: str, wanted: Settings, defaults: Settings, paths: list[Path]) -> Journal:
    refusals = []
    for path in filter(Path.exists, paths):
        try:
            saved = _read_settings(path, kind)
            is_older = () < _numbers(saved.get(_VERSION)) < _numbers(__version__)
            settings = wanted | {_VERSION: saved[_VERSION]} if is_older else wanted
            with reading(path):
                left_open = {key: read_field(saved, key, type(defaults[key])) for key in defaults}
            _check_same(path, saved, left_open | settings)
        except MinimazeError as refusal:
            refusals.append(refusal)
            continue
        _repair_last_line(path)
        return Journal(left_open | settings, path)
    if refusals:
        raise refusals[0]
    raise MinimazeError(
        f"there is no saved {kind} run in {paths[0] if paths else FOLDER} to resume. "
        "Leave out --resume to start one."
    )


def _numbers(version: object) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,9}", str(version))))


def _read_settings(path: Path, kind: str) -> Settings:
    with path.open("rb") as file:
        first_line = file.readline(MAX_HEADER_BYTES)
    with reading(f"{path}, line 1"):
        header = FORMAT.parse(first_line)
        if (found := read_field(header, "kind", str)) != kind:
            raise FormatError(f"this is from a run of {found}, not of {kind}.")
        return read_field(header, "settings", dict)


def _check_same(path: Path, saved: Settings, wanted: Settings) -> None:
    differences = [
        _difference(key, saved.get(key), wanted.get(key))
        for key in wanted | saved
        if saved.get(key) != wanted.get(key)
    ]
    if differences:
        more = f"; and {len(differences) - 8} more" if len(differences) > 8 else ""
        raise MinimazeError(
            f"cannot resume {path} with other settings: {'; '.join(differences[:8])}{more}. "
            "Put them back, or leave out --resume to start again."
        )


def _difference(key: str, old: Any, new: Any) -> str:
    if str(old).startswith(_DIGEST) or str(new).startswith(_DIGEST):
        return f"{key} " + ("is new" if not old else "has changed" if new else "is no longer used")
    old, new = ("not set" if v is None else json.dumps(v, ensure_ascii=False) for v in (old, new))
    return f"{key} was {old} and is now {new}"


def _repair_last_line(path: Path) -> None:
    """Drop a half-written last line, so that the next result starts a line of its own."""
    with path.open("r+b") as file:
        start, line = 0, b""
        for following in file:
            start, line = start + len(line), following
        if not line.endswith(b"\n"):
            if start:
                file.truncate(start)
            else:
                file.write(b"\n")


def _runs(kind: str) -> list[Path]:
    """Return the journals that were given no name, newest first."""
    return sorted(filter(_number, FOLDER.glob(f"{kind}-*.jsonl")), key=_number, reverse=True)


def _number(path: Path) -> int:
    found = re.search(r"-(\d+)$", path.stem)
    return int(found[1]) if found else 0


def _delete_finished(kind: str, but: Path) -> None:
    for path in set(_runs(kind)) - {but}:
        with suppress(OSError):  # another run may be deleting it too
            with path.open("rb") as file:
                file.seek(-len(_FINISHED), 2)
                finished = file.read() == _FINISHED
            if finished:
                path.unlink()
