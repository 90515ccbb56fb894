"""An agent's time for one game, enforced by a thread, as Windows has no SIGALRM."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_WATCH_SECONDS = 0.1
_TICK_SECONDS = 0.5
_WAKE_SECONDS = 0.2  # past its time, an agent that has not stopped is taken to be blocked
_excused = 0.0
_excused_since: float | None = None


class OutOfTime(BaseException):
    """Raised inside an agent that has used up its time."""


def now() -> float:
    """Return the seconds on a clock that stands still during `excused`."""
    return (_excused_since or time.perf_counter()) - _excused


@contextmanager
def excused() -> Iterator[None]:
    """Stop the clock for work that no agent should pay for, such as compiling our kernels."""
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
    """Adds up each agent's thinking time. With a `limit`, it stops an agent that passes it.

    Twice a second, it calls `on_tick` with the agent's seconds past the limit, or 0.
    """

    def __init__(
        self,
        agents: int,
        limit: float | None = None,
        timer: Callable[[], float] = now,
        on_tick: Callable[[float], None] | None = None,
    ) -> None:
        self.used = [0.0] * agents
        self._limit, self._timer, self._on_tick = limit, timer, on_tick
        self._deadline: float | None = None
        self._lock = threading.Lock()
        self._finished = threading.Event()
        self._on_ctrl_c: Callable[..., object] | None = None
        self._is_waking = False

    def __enter__(self) -> "Clock":
        if self._limit is not None and sys.platform != "emscripten":  # a browser has no threads
            handler = signal.getsignal(signal.SIGINT)
            if callable(handler) and threading.current_thread() is threading.main_thread():
                self._on_ctrl_c = handler
                signal.signal(signal.SIGINT, self._on_signal)
            threading.Thread(target=self._watch, args=(threading.get_ident(),), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._deadline = None
        self._finished.set()
        if self._on_ctrl_c:
            signal.signal(signal.SIGINT, self._on_ctrl_c)

    @contextmanager
    def running(self, agent: int) -> Iterator[None]:
        started = self._timer()
        if self._limit is not None:
            self._deadline = started + self._limit - self.used[agent]
        try:
            yield
        finally:
            with self._lock:
                self._deadline = None
            self.used[agent] += self._timer() - started
        if self._limit is not None and self.used[agent] > self._limit:
            raise OutOfTime

    def _watch(self, thread: int) -> None:
        next_tick = 0.0
        while not self._finished.wait(_WATCH_SECONDS):
            with self._lock:
                overdue = 0 if self._deadline is None else max(0, self._timer() - self._deadline)
                if overdue > _WAKE_SECONDS and self._on_ctrl_c:
                    self._wake(thread)
                elif overdue:
                    _raise_in(thread)
            if self._on_tick and time.monotonic() > next_tick:
                self._on_tick(overdue)
                next_tick = time.monotonic() + _TICK_SECONDS

    def _wake(self, thread: int) -> None:
        """Interrupt a sleep or a wait. That needs a signal, and on Windows only SIGINT works."""
        self._is_waking = True
        if sys.platform == "win32":
            signal.raise_signal(signal.SIGINT)
        else:
            signal.pthread_kill(thread, signal.SIGINT)

    def _on_signal(self, *details: object) -> None:
        assert self._on_ctrl_c
        if not self._is_waking:
            self._on_ctrl_c(*details)
        elif self._deadline is not None:
            raise OutOfTime


def _raise_in(thread: int) -> None:
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(OutOfTime))
