"""The limits on users' code, and the stopwatch that measures its time."""

import sys
import time
from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple

MAX_WORKERS = 512
DEFAULT_MEGABYTES = 1024
_WINDOW_SECONDS = 0.5
_TICK_SECONDS = 0.016  # the coarsest step in which a system counts processor time


@dataclass(frozen=True)
class Limits:
    """What a student's code may use.

    `seconds` is processor time for one test, and `minutes` is time on the clock for one student.
    With a `user`, the code runs as that account, which needs root and a POSIX system.
    Code that is `confined` runs in a sandbox, where it may also read the `readable` folders.
    """

    seconds: float = inf
    megabytes: int = DEFAULT_MEGABYTES
    minutes: float = inf
    user: str | None = None
    confined: bool = False
    readable: tuple[str, ...] = ()


def account(user: str | None) -> dict[str, Any]:
    """Return the arguments that make `Popen` run a program as `user`."""
    if user is None or sys.platform == "win32":
        return {}
    import pwd

    entry = pwd.getpwnam(user)
    return {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": []}


class Usage(NamedTuple):
    """What a process and its children use. It is `runnable` if it has or wants a processor."""

    seconds: float = 0
    megabytes: float = 0
    runnable: bool = False


def waiting_limit(seconds: float) -> float:
    """Return how long code with `seconds` of processor time may also sleep or block."""
    return seconds + min(2 * seconds, 30)


class Stopwatch:
    """Counts the time that code computes, and the time that it sleeps or blocks.

    Waiting for a busy processor counts as neither, so the machine's load changes no mark.
    It starts at its first reading.
    """

    def __init__(self) -> None:
        self.computing = self.waiting = 0.0
        self._first: float | None = None
        self._window = time.monotonic(), 0.0  # when it opened, and `computing` then

    def read(self, usage: Usage) -> None:
        if self._first is None:
            self._first = usage.seconds
        self.computing = max(self.computing, usage.seconds - self._first)
        opened, computed = self._window
        if time.monotonic() - opened >= _WINDOW_SECONDS:
            if self.computing - computed <= _TICK_SECONDS and not usage.runnable:
                self.waiting += _WINDOW_SECONDS  # no more, even if the machine was suspended
            self._window = time.monotonic(), self.computing

    def overrun(self, seconds: float) -> str:
        """Say how the code went past a limit of `seconds`, or return "" if it did not."""
        if self.computing > seconds:
            return f"no answer in {seconds:.4g} seconds of processor time"
        if self.waiting > waiting_limit(seconds):
            return f"it slept or was blocked for over {waiting_limit(seconds):.4g} seconds"
        return ""
