"""A private folder and environment for a hand-in, and the probe that chooses how to confine it."""

import importlib.util
import json
import multiprocessing
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from minimaze.common.folders import write_files
from minimaze.errors import MinimazeError
from minimaze.usercode.confined import POLICY_VARIABLE, Mechanism, Policy, confine, take_policy
from minimaze.usercode.limits import Limits, account
from minimaze.usercode.tracebacks import is_users_file

SYSTEM_MECHANISM = {"linux": Mechanism.LANDLOCK, "darwin": Mechanism.SEATBELT}.get(sys.platform)
_PACKAGE = Path(__file__).resolve().parents[1]
_SYSTEM_FILES = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/etc/localtime", "/usr/share/zoneinfo", "/dev/random", "/dev/urandom", "/dev/zero"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu", "/nix/store"),
    *("/System/Library", "/opt/homebrew/Cellar", "/usr/local/Cellar"),
)
# Python may not start without these.
_KEPT_VARIABLES = ("LD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT", *["PATH"] * (os.name == "nt"))
_PROBE = (
    "import sys; sys.path += sys.argv[2:]; import minimaze.usercode.sandbox as s; s.run_probe()"
)
# Worker processes that are not forked run this as they start.
_SITECUSTOMIZE = """import sys
sys.path += {search_path!r}
from minimaze.usercode.confined import Policy, confine
confine({policy!r})
"""


class Sandbox:
    """A copy of a folder, with a home and a temporary folder beside it, for `supervisor.Child`.

    `given` are more files for the copy. A file in `folder` replaces a given one of the same name.
    """

    def __init__(
        self,
        folder: Path | None,
        limits: Limits,
        given: Mapping[str, bytes] | None = None,
        mechanisms: Sequence[Mechanism] = (),
    ) -> None:
        mechanisms = mechanisms or [chosen_mechanism(limits), Mechanism.AUDIT_HOOK]
        self._temporary = tempfile.TemporaryDirectory(prefix="mm-", ignore_cleanup_errors=True)
        self._root = root = Path(self._temporary.name).resolve()
        self.folder = root / "work"
        self.search_path, readable, hidden = _installation(limits.readable)
        names = [each.value for each in mechanisms]
        policy = Policy(names, str(root), readable, hidden, str(_PACKAGE.parent))
        self.environment = {
            **{name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
            **dict.fromkeys(("HOME", "USERPROFILE"), str(root / "home")),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(root / "tmp")),
            "USERNAME": "student",  # without it, getpass.getuser() raises an error
            POLICY_VARIABLE: json.dumps(policy),
        }
        for name in ("work", "home", "tmp"):
            (root / name).mkdir()
        hook = policy._replace(mechanisms=[name for name in names if name == Mechanism.AUDIT_HOOK])
        startup = _SITECUSTOMIZE.format(search_path=[*self.search_path, hook.listable], policy=hook)
        (root / "sitecustomize.py").write_text(startup, encoding="utf-8")
        write_files(given or {}, self.folder)
        if folder:  # a link stays a link, so that it brings in nothing from outside
            shutil.copytree(folder, self.folder, True, None, shutil.copyfile, dirs_exist_ok=True)
        if limits.user and sys.platform != "win32":
            owner = account(limits.user)
            for path in [root, *root.rglob("*")]:
                os.lchown(path, owner["user"], owner["group"])
        self._first_listing = self._listing()

    def is_unchanged(self) -> bool:
        """Return whether no file has changed, so that the sandbox can be used again."""
        with suppress(OSError):
            return self._listing() == self._first_listing
        return False

    def close(self) -> None:
        self._temporary.cleanup()

    def _listing(self) -> dict[str, tuple[int, int, int]]:
        found, folders = {}, [str(self._root)]
        for folder in folders:
            with os.scandir(folder) as entries:
                for entry in entries:
                    facts = entry.stat(follow_symlinks=False)
                    found[entry.path] = facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        return found


@cache
def _installation(granted: tuple[str, ...]) -> tuple[list[str], list[str], list[str]]:
    """Return the import path, the readable paths, and the hidden ones among them.

    A folder is not readable just for being on `sys.path`, as an instructor's may be there.
    """
    entries = [Path(entry).resolve() for entry in sys.path]
    search_path = [
        entry
        for entry in entries
        if not is_users_file(entry) or any(entry.is_relative_to(top) for top in granted)
    ]
    paths: list[str | Path] = [
        *granted,
        *search_path,
        *_SYSTEM_FILES,
        sys.executable,
        _PACKAGE,
        *(Path(sys.base_prefix, name) for name in ("lib", "lib64", "Python", "Resources")),
        *filter(os.path.isabs, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)),
        Path(sys.prefix, "pyvenv.cfg"),
    ]
    readable = {Path(path).resolve() for path in paths if os.path.exists(path)}  # noqa: PTH110
    hidden = {_PACKAGE / "solutions"}
    for pattern in ("minimaze/solutions", "python3*/*-packages/minimaze/solutions"):
        hidden |= {found.resolve() for top in readable for found in top.glob(pattern)}
    return list(map(str, search_path)), sorted(map(str, readable)), sorted(map(str, hidden))


def import_path(limits: Limits) -> list[str]:
    """Return the folders from which confined code can import."""
    return _installation(limits.readable)[0]


@cache
def chosen_mechanism(limits: Limits) -> Mechanism:
    """Return the strongest mechanism that passes the probe on this machine."""
    if SYSTEM_MECHANISM and not probe(SYSTEM_MECHANISM, limits):
        return SYSTEM_MECHANISM
    if problem := probe(Mechanism.AUDIT_HOOK, limits):
        raise MinimazeError(f"hand-ins cannot be confined on this machine: {problem}")
    return Mechanism.AUDIT_HOOK


def probe(mechanism: Mechanism, limits: Limits) -> str:
    """Try a mechanism in a new process, on a file and a port of our own. Return any problem."""
    with ExitStack() as cleanup:
        outside = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        (outside / "file").touch()
        for path in (outside, outside / "file"):
            path.chmod(0o777)  # so that only the mechanism can refuse it
        sandbox = Sandbox(None, limits, mechanisms=[mechanism])
        cleanup.callback(sandbox.close)
        search_path = [str(_PACKAGE.parent), *sandbox.search_path]
        done = subprocess.run(
            [sys.executable, "-B", "-c", _PROBE, str(outside / "file"), *search_path],
            capture_output=True,
            cwd=sandbox.folder,
            env=sandbox.environment,
            **account(limits.user),
        )
    last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return (last_line or f"status {done.returncode}") if done.returncode else ""


def run_probe() -> None:
    """Confine this process, and exit with an error if it can escape or if correct code fails.

    The first command-line argument is a file outside the sandbox.
    """
    outside, policy = Path(sys.argv[1]), take_policy()
    assert policy
    server = socket.socket()
    with suppress(OSError):  # a machine may have no loopback
        server.bind(("127.0.0.1", 0))
        server.listen()
    port = "127.0.0.1", server.getsockname()[1]

    confine(policy)
    _expect_refusal("read a file outside", outside.read_bytes)
    _expect_refusal("wrote a file outside", lambda: outside.write_bytes(b""))
    _expect_refusal("made a folder outside", outside.with_name("new").mkdir)
    if Mechanism.AUDIT_HOOK not in policy.mechanisms:
        confine(policy._replace(mechanisms=[Mechanism.AUDIT_HOOK]))
        _use_libraries()  # skipped for the hook alone, as there is no weaker mechanism to try
    _expect_refusal("connected to a port", lambda: socket.socket().connect(port))
    for folder in (Path(), Path.home(), Path(tempfile.gettempdir())):
        (folder / "own").write_bytes(Path(os.__file__).read_bytes())


def _expect_refusal(action: str, attempt: Callable[[], object]) -> None:
    with suppress(PermissionError):
        attempt()
        sys.exit(f"the probe {action}.")


def _use_libraries() -> None:
    multiprocessing.Lock()
    with ThreadPoolExecutor() as threads:
        for name in ("zlib", "numpy"):  # they load compiled libraries
            if importlib.util.find_spec(name):
                threads.submit(importlib.import_module, name).result()
