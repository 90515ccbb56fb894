"""A process and all that it started, on Linux and macOS. A kit cannot carry psutil."""

import os
import signal
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from typing import Any, ClassVar, NamedTuple

from minimaze.usercode.limits import Usage

assert sys.platform != "win32"

HAS_PROC = sys.platform == "linux"
_RESCAN_SECONDS = 0.5


class _Row(NamedTuple):
    parent: int
    usage: Usage


class ProcessTree:
    """The descendants of `pid`, and whatever else is in its session."""

    POLL_SECONDS = 0.02 if HAS_PROC else 0.25  # starting `ps` is slow
    # For `Popen`. In a new session, it gets no Ctrl-C, and its orphans can still be found.
    POPEN_OPTIONS: ClassVar[dict[str, Any]] = {"start_new_session": True}

    def __init__(self, pid: int, ends_with_us: bool = False) -> None:
        self._pid = pid
        self._known = {pid}
        # These cannot descend from a new child, so they need not be read, which is slow.
        self._older = _all_pids() - {pid} if HAS_PROC and pid != os.getpid() else set()
        self._next_rescan = time.monotonic() + _RESCAN_SECONDS

    def members(self) -> set[int]:
        pids = _all_pids() if HAS_PROC else None
        self._older &= pids or set()  # the number of one that has ended may be used again
        table = _table(pids and pids - self._older)
        found = {self._pid, *(pid for pid in table if _session(pid) == self._pid)}
        while more := {pid for pid, row in table.items() if row.parent in found} - found:
            found |= more
        return found

    def usage(self) -> Usage:
        if time.monotonic() > self._next_rescan:
            self._known, self._next_rescan = self.members(), time.monotonic() + _RESCAN_SECONDS
        each = [row.usage for row in _table(self._known).values()]
        return Usage(
            sum(usage.seconds for usage in each),
            sum(usage.megabytes for usage in each),
            any(usage.runnable for usage in each),
        )

    def end(self, spared: Collection[int] = ()) -> None:
        for pid in self.members().difference(spared):
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        if self._pid not in spared:
            with suppress(OSError):  # and any that were forked meanwhile
                os.killpg(self._pid, signal.SIGKILL)


def _all_pids() -> set[int]:
    return {int(name) for name in os.listdir("/proc") if name.isdigit()}  # noqa: PTH208


def _session(pid: int) -> int | None:
    with suppress(OSError):
        return os.getsid(pid)
    return None


def _table(pids: Collection[int] | None) -> dict[int, _Row]:
    """Return the parent and the usage of each of these processes, or of all."""
    return _read_proc(pids) if HAS_PROC else _read_ps(pids)


def _read_proc(pids: Collection[int] | None) -> dict[int, _Row]:
    ticks, page = os.sysconf("SC_CLK_TCK"), os.sysconf("SC_PAGE_SIZE")
    table = {}
    for pid in _all_pids() if pids is None else pids:
        with suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb", 0) as file:  # noqa: PTH123
            fields = file.read().rpartition(b")")[2].split()  # proc(5) counts these from 3
            seconds = sum(map(int, fields[11:15])) / ticks
            usage = Usage(seconds, int(fields[21]) * page / 2**20, fields[0] in (b"R", b"D"))
            table[pid] = _Row(int(fields[1]), usage)
    return table


def _read_ps(pids: Collection[int] | None) -> dict[int, _Row]:
    import subprocess

    columns = [f"-o{name}=" for name in ("pid", "ppid", "state", "rss", "time")]
    with subprocess.Popen(["/bin/ps", "-A", *columns], stdout=subprocess.PIPE, text=True) as ps:
        listing = ps.communicate()[0]
    table = {}
    for line in listing.splitlines():
        pid, parent, state, kilobytes, clock = line.split()
        if int(pid) != ps.pid and (pids is None or int(pid) in pids):
            parts = reversed(clock.replace("-", ":").split(":"))
            seconds = sum(float(n) * unit for n, unit in zip(parts, (1, 60, 3600, 86400)))  # noqa: B905
            usage = Usage(seconds, int(kilobytes) / 1024, state[0] in "RDU")
            table[int(pid)] = _Row(int(parent), usage)
    return table
