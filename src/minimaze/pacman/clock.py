"""An agent's time for one game, enforced without signals so that it works on Windows too."""

import ctypes
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_WATCH_SECONDS = 0.02
_excused = 0.0
_excused_since: float | None = None


class OutOfTime(BaseException):
    """Raised inside an agent that has used up its time."""


def now() -> float:
    """Seconds on a clock that stands still during `excused`."""
    return (_excused_since or time.perf_counter()) - _excused


@contextmanager
def excused() -> Iterator[None]:
    """Time that counts against no agent, such as compiling our kernels."""
    global _excused, _excused_since
    if _excused_since is not None:
        yield
        return
    _excused_since = time.perf_counter()
    try:
        yield
    finally:
        _excused, _excused_since = _excused + time.perf_counter() - _excused_since, None


class Clock:
    """Adds up each agent's thinking time. With a `limit`, it stops an agent that passes it."""

    def __init__(self, agents: int, limit: float | None = None) -> None:
        self.used = [0.0] * agents
        self._limit = limit
        self._deadline: float | None = None
        self._lock = threading.Lock()
        self._finished = threading.Event()

    def __enter__(self) -> "Clock":
        if self._limit is not None:
            threading.Thread(target=self._watch, args=(threading.get_ident(),), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._deadline = None
        self._finished.set()

    @contextmanager
    def running(self, agent: int) -> Iterator[None]:
        started = now()
        if self._limit is not None:
            self._deadline = started + self._limit - self.used[agent]
        try:
            yield
        finally:
            with self._lock:
                self._deadline = None
            self.used[agent] += now() - started
        if self._limit is not None and self.used[agent] > self._limit:
            raise OutOfTime

    def _watch(self, thread: int) -> None:
        while not self._finished.wait(_WATCH_SECONDS):
            with self._lock:
                if self._deadline is not None and now() > self._deadline:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(thread), ctypes.py_object(OutOfTime)
                    )
