"""Ending an agent that plays in our own process and does not stop when its time is up."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from minimaze.play.match import Match

GRACE_SECONDS = 3


@contextmanager
def ending_blocked_agents(match: Match) -> Iterator[None]:
    """In a match with a time limit, no process or thread that an agent starts outlives the run."""
    if match.timeout is None or sys.platform == "emscripten":
        yield
        return
    from minimaze.usercode.family import Family

    family = Family(os.getpid())
    ours = family.members()  # such as the window

    def leave(status: int) -> NoReturn:
        family.end(spared=[os.getpid()])
        with suppress(OSError, RuntimeError):
            sys.stdout.flush()
        os._exit(status)

    def on_tick(overdue: float) -> None:
        if overdue > GRACE_SECONDS:
            print(
                f"error: an agent used up its {match.timeout:g} seconds and would not stop, so "
                "the run ends here. Look for a wait with no end, or a bare `except:` in a loop.",
                file=sys.stderr,
                flush=True,
            )
            leave(2)
        if overdue:
            family.end(spared=ours)  # it may be waiting for one

    match.on_tick = on_tick
    threads = set(threading.enumerate())
    try:
        yield
    finally:
        family.end(spared=ours)
    if any(not thread.daemon for thread in set(threading.enumerate()) - threads):
        leave(0)  # Python would wait for it for ever
