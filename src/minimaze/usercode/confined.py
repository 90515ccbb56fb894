"""How a process confines itself: with Landlock, with Seatbelt, and with Python's audit hook.

Landlock and Seatbelt restrict any code and every child process, but old kernels leave gaps, such as
UDP and chmod. The hook closes those gaps for Python code, and says what was refused. The hook alone
stops accidents and simple attempts, but not an expert.
"""

import errno
import json
import os
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

POLICY_VARIABLE = "MINIMAZE_POLICY"
RULE = "Graded code can use its own folder, Python and installed packages, and no network"


class Mechanism(str, Enum):
    LANDLOCK = "Landlock"
    SEATBELT = "Seatbelt"
    AUDIT_HOOK = "Python's audit hook"

    @property
    def description(self) -> str:
        """Return a sentence for the instructor."""
        if self is Mechanism.AUDIT_HOOK:
            return (
                f"Hand-ins were confined only by {self.value}, as this system offers nothing "
                "stronger. It stops accidents and plain peeking, but not an expert."
            )
        return f"Hand-ins were confined by {self.value}, with Python's audit hook."


class Policy(NamedTuple):
    """What a process may use. Every path is resolved, and includes everything below it."""

    mechanisms: list[str]
    folder: str  # its own, and the only one that it may change
    readable: list[str]
    hidden: list[str]  # paths inside `readable` that it may not read
    listable: str  # Python must list the folder that holds minimaze, to import it


def take_policy() -> Policy | None:
    """Return the policy that a `Sandbox` put in this process's environment, if any."""
    text = os.environ.pop(POLICY_VARIABLE, "")
    return Policy(*json.loads(text)) if text else None


def confine(policy: Policy) -> None:
    """Confine this process permanently. Call it first: Landlock skips threads that exist."""
    os.environ["PYTHONPATH"] = policy.folder  # for the sandbox's sitecustomize.py
    if Mechanism.LANDLOCK in policy.mechanisms:
        _use_landlock(policy)
    if Mechanism.SEATBELT in policy.mechanisms:
        _use_seatbelt(policy)
    if Mechanism.AUDIT_HOOK in policy.mechanisms:
        sys.addaudithook(AuditHook(policy).check)


# Landlock's rights, from <linux/landlock.h>. Each version of it added more.
_EXECUTE, _WRITE, _READ, _LIST, _REMOVE, _CREATE, _TRUNCATE = 1, 2, 4, 8, 1 << 5, 1 << 8, 1 << 14
_MAKE_DEVICE = 1 << 6 | 1 << 11
_FILE_RIGHTS = {1: 13, 2: 14, 3: 15, 5: 16, 9: 17}  # how many there are, by version
_NETWORK_RIGHTS = {4: 2, 10: 4}  # for TCP, and then UDP
_SCOPES = {6: 2}  # for signals, and for abstract Unix sockets
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_NO_NEW_PRIVILEGES = 38


def _use_landlock(policy: Policy) -> None:
    assert sys.platform == "linux"
    import ctypes

    libc = ctypes.CDLL(None, use_errno=True)

    def call(function: Any, *arguments: int | bytes) -> int:
        result: int = function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
        if result < 0:
            raise OSError(f"Landlock failed: {os.strerror(ctypes.get_errno())}")
        return result

    version = call(libc.syscall, _CREATE_RULESET, 0, 0, 1)
    files, network, scopes = (
        2 ** max([0, *(count for since, count in counts.items() if since <= version)]) - 1
        for counts in (_FILE_RIGHTS, _NETWORK_RIGHTS, _SCOPES)
    )
    ruleset = call(libc.syscall, _CREATE_RULESET, struct.pack("QQQ", files, network, scopes), 24, 0)
    rules = [(part, _READ | _EXECUTE) for top in policy.readable for part in _visible(top, policy)]
    rules += [(top, _LIST) for top in (*policy.readable, policy.listable)]
    rules += [
        ("/proc/self", _READ | _LIST),
        (os.devnull, _READ | _WRITE),
        ("/dev/shm", _READ | _WRITE | _CREATE | _REMOVE | _TRUNCATE),  # multiprocessing's locks
        (policy.folder, ~_MAKE_DEVICE),
    ]
    for path, rights in rules:
        with suppress(OSError):  # it is missing, or is a file and so cannot be listed
            opened = os.open(path, os.O_PATH)
            rule = struct.pack("=Qi", rights & files, opened)
            try:
                call(libc.syscall, _ADD_RULE, ruleset, 1, rule, 0)
            finally:
                os.close(opened)
    call(libc.prctl, _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    call(libc.syscall, _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _visible(path: str, policy: Policy) -> Iterator[str]:
    """Yield `path`, or its parts that hold nothing hidden, since Landlock can only allow."""
    if not any(_is_inside(hidden, [path]) for hidden in policy.hidden):
        yield path
    elif path not in policy.hidden:
        with suppress(OSError), os.scandir(path) as entries:
            for entry in entries:
                if not entry.is_symlink():
                    yield from _visible(entry.path, policy)


def seatbelt_profile(policy: Policy) -> str:
    """Return the policy in Seatbelt's language, in which the last rule that matches wins."""

    def below(*paths: str) -> str:
        return " ".join(f"(subpath {json.dumps(path, ensure_ascii=False)})" for path in paths)

    own, listable = below(policy.folder), json.dumps(policy.listable, ensure_ascii=False)
    return f"""(version 1) (allow default)
        (deny file-read-data file-write* network* process-exec* signal)
        (allow file-read-data process-exec* {below(*policy.readable)})
        (allow file-read-data (literal "/") (literal {listable}))
        (deny file-read-data {below(*policy.hidden)})
        (allow file-read-data file-write* {own} (literal "/dev/null"))
        (allow network* {own})
        (allow signal (target same-sandbox))"""


def _use_seatbelt(policy: Policy) -> None:
    """Apply the policy with `sandbox_init`, as the `sandbox-exec` command does."""
    import ctypes

    system, error = ctypes.CDLL("/usr/lib/libSystem.dylib"), ctypes.c_char_p()
    profile = seatbelt_profile(policy).encode()
    if system.sandbox_init(profile, ctypes.c_uint64(0), ctypes.byref(error)):
        raise OSError(f"Seatbelt failed: {error.value!r}")


_READS = ("os.listdir", "os.scandir")
_CHANGES = {  # each event, and how many of its first arguments are paths
    **dict.fromkeys(("os.chmod", "os.chown", "os.chflags", "os.utime", "os.setxattr"), 1),
    **dict.fromkeys(("os.mkdir", "os.remove", "os.rmdir", "os.truncate", "sqlite3.connect"), 1),
    **dict.fromkeys(("os.link", "os.rename", "_winapi.CopyFile2"), 2),
}
_SOCKET_USES = ("socket.bind", "socket.connect", "socket.sendto", "socket.sendmsg")
_LOOKUPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
_STARTS_PYTHON = ("os.posix_spawn", "subprocess.Popen")
_STARTS = ("os.system", "os.exec", "os.spawn", "os.startfile", *_STARTS_PYTHON)
_SIGNALS = ("os.kill", "os.killpg")
_EVENTS = {"open", "os.symlink", *_READS, *_CHANGES, *_SOCKET_USES, *_LOOKUPS, *_STARTS, *_SIGNALS}
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND


class AuditHook:
    """Raises PermissionError for what the policy does not allow."""

    # The code may catch the error, so we also report each refusal with its line.
    tell: ClassVar[Callable[[str], None]] = lambda text: print(text, file=sys.stderr)

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._writable = [policy.folder, os.path.realpath(os.devnull)]
        self._readable = [*policy.readable, *self._writable, f"/proc/{os.getpid()}"]

    def check(self, event: str, details: tuple[Any, ...]) -> None:
        if event in _EVENTS and (refused := self._refused(event, details)):
            frame = sys._getframe().f_back
            while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
                if _is_inside(file := frame.f_code.co_filename, [self._policy.folder]):
                    place = f"{Path(file).name}, line {frame.f_lineno}"
                    AuditHook.tell(f"Your code may not {refused} ({place}). {RULE}.")
                    break
                frame = frame.f_back
            raise PermissionError(errno.EACCES, f"Your code may not {refused}. {RULE}.")

    def _refused(self, event: str, details: tuple[Any, ...]) -> str:
        """Return what the event would do, if that is not allowed."""
        if event in _STARTS:
            is_python = event in _STARTS_PYTHON and self._is_confined_python(*details)
            return "" if is_python else "start another program"
        if event in _SIGNALS:
            return "" if _is_own_process(details[0]) else "signal another process"
        if event in _LOOKUPS:
            return "use the network"
        if event in _SOCKET_USES:  # worker processes talk over Unix sockets in the temporary folder
            address = details[1]
            is_own = isinstance(address, str) and "\0" not in address and self._may_change(address)
            return "" if address is None or is_own else "use the network"
        if event in _READS or (event == "open" and not details[2] & _WRITE_FLAGS):
            return "" if self._may_read(details[0] or ".") else f"read {details[0]}"
        paths = details[1:2] if event == "os.symlink" else details[: _CHANGES.get(event, 1)]
        return next((f"change {path}" for path in paths if not self._may_change(path)), "")

    def _may_read(self, path: Any) -> bool:
        if isinstance(path, int):
            return True  # it is open already
        path = os.fsdecode(path)
        resolved = os.path.realpath(path)
        if _is_inside(resolved, self._policy.hidden) and not Path(resolved).is_dir():
            return False
        if ".." not in path and _is_inside(path, self._policy.readable):
            return True  # some installers make a package's files links
        return _is_inside(resolved, self._readable) or resolved == self._policy.listable

    def _may_change(self, path: Any) -> bool:
        if isinstance(path, int):
            return True
        path = os.path.realpath(os.fsdecode(path))
        is_shared_value = path.startswith("/dev/shm/pym-")  # multiprocessing's
        return is_shared_value or _is_inside(path, self._writable)

    def _is_confined_python(self, program: Any, arguments: Any, *rest: Any) -> bool:
        """Return whether a command starts a Python that installs this hook too."""
        words = arguments.split() if isinstance(arguments, str) else map(str, arguments)
        search_path = (rest[-1] or os.environ).get("PYTHONPATH", "")
        return (
            str(program or arguments).lstrip('"').startswith(sys.executable)
            and search_path.startswith(self._policy.folder)
            and {"-E", "-I", "-S"}.isdisjoint(words)
        )


def _is_own_process(pid: int) -> bool:
    if sys.platform == "win32":
        return pid == os.getpid()
    return pid != -1 and os.getsid(abs(pid)) == os.getsid(0)


def _is_inside(path: str, folders: list[str]) -> bool:
    path = os.path.normcase(path + os.sep)
    return any(path.startswith(os.path.normcase(each.rstrip(os.sep) + os.sep)) for each in folders)
