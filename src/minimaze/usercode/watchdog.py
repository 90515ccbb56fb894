"""Ending an agent that does not stop when its time is up, and whatever it has started."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import NoReturn

from minimaze.pacman.game import Game, Watcher

GRACE_SECONDS = 3
UNTIMED_SECONDS = 300  # for building the agents, and for their `final`


class Watchdog(Watcher):
    """Ends the process if an agent ignores its time limit. With no `timeout`, it does nothing.

    Set a match's `on_tick` to this object's `tick`.
    In a pool's worker, pass `worker.end_me_after`, and let it watch the game. The pool then ends
    the process, even if the agent keeps our threads from running. In a command's own process, use
    it in a `with` block: it ends that process itself, and nothing outlives the block.
    """

    def __init__(
        self, timeout: float | None, end_me_after: Callable[[float], None] | None = None
    ) -> None:
        self._timeout = inf if timeout is None or sys.platform == "emscripten" else timeout
        self._end_me_after = end_me_after
        self._spared = {os.getpid()}
        self._end_after(self._timeout + UNTIMED_SECONDS)

    def start(self, game: Game) -> None:
        self.tick(0)

    def finish(self, game: Game) -> None:
        self._end_after(self._timeout + UNTIMED_SECONDS)

    def tick(self, overdue: float) -> None:
        """Set when the process ends. `overdue` is the agent's seconds past its limit, or 0."""
        if overdue:
            self._end_children()  # the agent may be waiting for one
        self._end_after(GRACE_SECONDS - overdue if overdue else self._timeout + GRACE_SECONDS)

    def __enter__(self) -> "Watchdog":
        self._threads = set(threading.enumerate())
        if self._timeout < inf:
            from minimaze.usercode.supervised import own_process_tree

            self._spared = own_process_tree().members()  # such as the window
        return self

    def __exit__(self, error_type: object, *details: object) -> None:
        if self._timeout < inf:
            self._end_children()
            left_running = set(threading.enumerate()) - self._threads
            if not error_type and any(not thread.daemon for thread in left_running):
                self._exit(0)  # Python would wait for that thread for ever

    def _end_after(self, seconds: float) -> None:
        if self._end_me_after:
            self._end_me_after(seconds)
        elif seconds < 0:
            print(
                f"error: an agent used up its {self._timeout:g} seconds and would not stop, so "
                "the run ends here. Look for a wait with no end, or a bare `except:` in a loop.",
                file=sys.stderr,
                flush=True,
            )
            self._exit(2)

    def _end_children(self) -> None:
        from minimaze.usercode.supervised import own_process_tree  # a browser has no processes

        own_process_tree().end(self._spared)

    def _exit(self, status: int) -> NoReturn:
        self._spared = {os.getpid()}
        self._end_children()
        with suppress(OSError, RuntimeError):
            sys.stdout.flush()
        os._exit(status)
