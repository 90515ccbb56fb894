"""Finding the files that a lineup needs, by watching it make one move in a process of its own."""

import ast
import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from minimaze.arena.playing import Snapshot, pack, unpack
from minimaze.common.folders import working_in
from minimaze.common.progress import notice
from minimaze.errors import LimitError, MinimazeError
from minimaze.pacman.edition import EDITION_FILE
from minimaze.play.lineup import Lineup
from minimaze.usercode.loader import ENGINE_MODULES, clean_slate, users_paths
from minimaze.usercode.pool import Lost, open_pool
from minimaze.usercode.tracebacks import UserCodeError, describe, is_users_file
from minimaze.usercode.watchdog import Watchdog
from minimaze.usercode.worker import end_me_after

MAX_BYTES = 100_000_000
MAX_NOTICES = 5
Answer = TypeVar("Answer")


class Needs(NamedTuple):
    """One lineup's part of a `Snapshot`, and the notices that building its agents printed."""

    files: set[Path]
    named: dict[str, str]
    output_folders: set[Path]
    notices: list[str]
    our_agents: set[str]


class _TimedOutError(MinimazeError):
    pass


def take_snapshot(lineups: Sequence[Lineup], timeout: float | None) -> Snapshot:
    """Copy the files that the lineups need. A wrong name or a syntax error is refused here."""
    try:
        needs = call_in_worker(partial(_survey, timeout=timeout, plays=True), lineups)
    except _TimedOutError:  # the games will report it
        needs = call_in_worker(partial(_survey, timeout=timeout, plays=False), lineups)
    for line in list(dict.fromkeys(line for each in needs for line in each.notices))[:MAX_NOTICES]:
        notice(line)
    sizes = {path: path.stat().st_size for each in needs for path in sorted(each.files)}
    sizes |= {path: path.stat().st_size for path in Path.cwd().glob(EDITION_FILE)}
    if sum(sizes.values()) > MAX_BYTES:
        raise LimitError(
            f"the agents' files are over the limit of {MAX_BYTES:,} bytes in all. "
            f"The largest is {max(sizes, key=sizes.__getitem__)}."
        )
    try:
        files = {str(path): path.read_bytes() for path in sizes}
    except OSError as error:
        raise MinimazeError(f"cannot read {error.filename}: {error.strerror}.") from None
    return Snapshot(
        folder=str(Path.cwd()),
        files=files,
        named={typed: path for each in needs for typed, path in each.named.items()},
        output_folders=[str(path) for each in needs for path in each.output_folders],
        search_path=[str(path) for path in _search_path()],
        python_path=[str(path) for path in _python_path()],
        runs_users_code=bool(files) or any(pack(lineup) is not lineup for lineup in lineups),
        our_agents={name for each in needs for name in each.our_agents},
    )


def call_in_worker(function: Callable[[Lineup], Answer], lineups: Sequence[Lineup]) -> list[Answer]:
    """Call `function` on each lineup in another process, in the user's own folder."""
    answers = []
    with open_pool(1) as pool:
        task = partial(_call, function, str(Path.cwd()))
        for lineup, answer in pool.map(task, map(pack, lineups)):
            if isinstance(answer, Lost):
                error = _TimedOutError if answer.timed_out else MinimazeError
                raise error(f"{lineup.pacman} could not start: {answer.reason}.")
            answers.append(answer)
    return answers


def _call(function: Callable[[Lineup], Answer], folder: str, lineup: Lineup) -> Answer:
    with working_in(folder), clean_slate(), redirect_stderr(io.StringIO()):
        try:
            return function(unpack(lineup))
        except SystemExit as error:
            raise UserCodeError(describe(error)) from None


def _survey(lineup: Lineup, timeout: float | None, plays: bool) -> Needs:
    """Build the agents and, if `plays`, let them make one move. Return the files that they need."""
    known, watchdog = set(sys.modules), Watchdog(timeout, end_me_after)
    with _opened_files() as (read, written):
        match = replace(lineup, max_moves=1).match(timeout, catch_errors=True, seed=0)
        assert isinstance(sys.stderr, io.StringIO)
        notices = sys.stderr.getvalue().splitlines()
        match.on_tick = watchdog.tick
        with suppress(SystemExit):  # the games will report it
            if plays:
                match.play(watchdog)

    named, given = {}, set()
    for text in map(str, (lineup.pacman, lineup.ghost, *lineup.options.values())):
        if _is_file(path := _absolute(text)) and (path in read or path not in written):
            given.add(path)
            if Path(text).name != text:  # a bare name leads into the copy as it is
                named[text] = str(path)
        elif _is_file(path := _absolute(file := text.rpartition(":")[0])):
            given.add(path.resolve())
            named[file] = str(path.resolve())

    loaded = [
        path for name in sys.modules.keys() - known for path in users_paths(sys.modules[name])
    ]
    code = _with_helpers(given | set(map(_absolute, filter(_is_file, loaded))))
    users_folders = {Path.cwd(), *_python_path(), *(path.parent for path in code)}
    mentioned = {path for source in code for path in _mentioned_files(source)} - written
    data = {path for path in read | mentioned if _is_file(path) and _is_near(path, users_folders)}
    outputs = {path.parent for path in written if _is_near(path, users_folders)}
    ours = {
        each.__name__
        for each in type(match.pacman).__mro__
        if each.__module__.startswith("minimaze.")
    }
    return Needs(code | data, named, outputs, notices, ours)


@contextmanager
def _opened_files() -> Iterator[tuple[set[Path], set[Path]]]:
    read: set[Path] = set()
    written: set[Path] = set()
    is_open = True

    def record(event: str, details: tuple[Any, ...]) -> None:
        if is_open and event == "open" and not isinstance(details[0], int):
            path, _, flags = details
            (written if flags & os.O_WRONLY else read).add(_absolute(os.fsdecode(path)))

    sys.addaudithook(record)
    try:
        yield read, written
    finally:
        is_open = False


def _with_helpers(files: set[Path]) -> set[Path]:
    """Add the files that these import. An import inside a function may come late in a game."""
    waiting = list(files)
    while waiting:
        source = waiting.pop()
        for name in set(_imported_names(source)).difference(ENGINE_MODULES):
            for folder in (source.parent, *_search_path()):
                stem = folder / name
                helpers = {stem.with_name(f"{stem.name}.py"), stem / "__init__.py"}
                helpers = {path for path in helpers if _is_file(path) and is_users_file(path)}
                waiting += helpers - files
                files |= helpers
    return files


def _imported_names(source: Path) -> Iterator[str]:
    """Yield a file's imports: `a` and `a/b` for `import a.b`, and for `from a import b`."""
    for node in _nodes(source):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                parts = f"{getattr(node, 'module', None) or ''}.{alias.name}".strip(".").split(".")
                yield from ("/".join(parts[: end + 1]) for end in range(len(parts)))


def _mentioned_files(source: Path) -> Iterator[Path]:
    for node in _nodes(source):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and "." in node.value:
            for path in (_absolute(node.value), _absolute(source.parent / node.value)):
                if _is_file(path):
                    yield path


def _nodes(source: Path) -> Iterable[ast.AST]:
    with suppress(SyntaxError, ValueError, RecursionError, OSError):
        if source.suffix.lower() == ".py":
            return ast.walk(ast.parse(source.read_bytes()))
    return ()


def _is_near(path: Path, users_folders: set[Path]) -> bool:
    """Return whether a file is at most one folder up from the user's, and not in a cache."""
    for home in users_folders:
        for top in (home, *home.parents[:-1][:1]):
            if path.is_relative_to(top):
                folders = path.relative_to(top).parts[:-1]
                if not any(name.startswith((".", "__pycache__")) for name in folders):
                    return is_users_file(path)
    return False


def _search_path() -> list[Path]:
    return [path for path in (Path(entry).resolve() for entry in sys.path) if is_users_file(path)]


def _python_path() -> list[Path]:
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return [Path(entry).resolve() for entry in entries if entry]


def _absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - a link must keep the name it is opened by


_is_file = os.path.isfile  # Path.is_file raises on an over-long name
