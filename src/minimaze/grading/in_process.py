"""Running a student's file in the grader's own process, for a browser, which can start no other."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from math import inf
from pathlib import Path
from typing import Any

from minimaze.grading import borrowing
from minimaze.grading.child import Channel, Jobs, Keyboard
from minimaze.grading.faults import Fault, FaultKind, TimeIsUp
from minimaze.grading.process import Reply, StudentRunner
from minimaze.usercode.limits import Limits
from minimaze.usercode.loader import clean_slate

__all__ = ["StudentInProcess", "TimeIsUp"]


class StudentInProcess(StudentRunner):
    """A `runner` for `grader.grade`, once `alarm` is bound with `functools.partial`.

    `alarm(seconds)` must raise TimeIsUp in the running code after that time. It replaces any
    earlier alarm. `alarm(inf)` turns it off.
    """

    def __init__(
        self,
        path: Path,
        limits: Limits,
        deadline: float,
        budget: float,
        alarm: Callable[[float], None] = lambda seconds: None,
    ) -> None:
        super().__init__(path, limits, deadline, budget)
        self._alarm = alarm
        self._cleanup = ExitStack()

    def stop(self) -> None:
        self.running = False
        self._cleanup.close()

    def _start(self) -> None:
        self._cleanup.enter_context(clean_slate())  # to forget the edition too
        channel = Channel(self._on_message)
        self._jobs, self._printer = Jobs(channel), channel.as_text()
        self._cleanup.callback(self._jobs.loaded.close)

    def _exchange(self, job: dict[str, Any], seconds: float, move_seconds: float) -> Reply:
        started = time.monotonic()
        self._reply, self._ends, self._move_seconds = Reply(), started + seconds, move_seconds
        job = json.loads(json.dumps(job))  # as a child would get it
        with self._students_streams_and_folder(), borrowing.forbidden():
            try:
                try:
                    self._alarm(min(seconds, move_seconds))
                    last_message = self._jobs.run(job)
                finally:
                    self._alarm(inf)
            except TimeIsUp:
                last_message = {"done": {}, "fault": (FaultKind.TOO_SLOW, "")}
        self._jobs.channel.send(**last_message)
        self.seconds_used += time.monotonic() - started
        if self._reply.fault and self._reply.fault.kind is FaultKind.TOO_SLOW:
            limit = seconds if time.monotonic() >= self._ends else min(seconds, move_seconds)
            self._reply.fault = Fault(
                FaultKind.TOO_SLOW, f"Your code timed out: no answer in {limit:.4g} seconds."
            )
            self.stop()
        return self._reply

    def _on_message(self, data: bytes) -> None:
        self._receive(message := json.loads(data), self._reply)
        if "moves" in message and (left := self._ends - time.monotonic()) > 0:
            self._alarm(min(left, self._move_seconds))

    @contextmanager
    def _students_streams_and_folder(self) -> Iterator[None]:
        ours, folder = (sys.stdin, sys.stdout, sys.stderr, sys.dont_write_bytecode), Path.cwd()
        sys.stdin, sys.stdout, sys.stderr = Keyboard(), self._printer, self._printer
        sys.dont_write_bytecode = True
        os.chdir(self.path.parent)
        try:
            yield
        finally:
            self._printer = sys.stdout  # the file may have wrapped it anew
            sys.stdin, sys.stdout, sys.stderr, sys.dont_write_bytecode = ours
            os.chdir(folder)
