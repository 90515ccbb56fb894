"""Running a student's file in a child process, within limits of time, memory and output."""

import json
import os
import queue
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import IO, Any, NamedTuple

import psutil

from minimaze.errors import MinimazeError

MAX_OUTPUT = 10_000  # characters a test
MAX_MESSAGE_BYTES = 20_000_000
START_SECONDS, IMPORT_SECONDS = 120, 30
DEFAULT_MEGABYTES = 1024
NOT_LOADED = "did not load."
_POLL_SECONDS = 0.02
# The student's folder stays off the path until our modules are in: it may hold a random.py.
_START = (
    "import sys; sys.path = [p for p in sys.path if p] + sys.argv[1:]; "
    "from minimaze.grading.child import main; main()"
)


@dataclass(frozen=True)
class Limits:
    """`seconds` caps any one test, and `minutes` the grading of one student."""

    seconds: float = inf
    megabytes: int = DEFAULT_MEGABYTES
    minutes: float = inf


class Fault(NamedTuple):
    """Why the code gave no answer. Most kinds are also the id of a mistake."""

    kind: str
    message: str


@dataclass
class Reply:
    result: dict[str, Any] = field(default_factory=dict)
    fault: Fault | None = None
    moves: list[str] = field(default_factory=list)


class StudentProcess:
    """Starts when first asked, and again after it has had to be ended."""

    def __init__(self, path: Path, limits: Limits, deadline: float = inf) -> None:
        self.path, self.limits = path.absolute(), limits
        self.deadline = deadline  # on the monotonic clock
        self.import_fault: Fault | None = None
        self._child: subprocess.Popen[bytes] | None = None
        self._printed, self._dropped = "", False

    def __enter__(self) -> "StudentProcess":
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    @property
    def running(self) -> bool:
        return self._child is not None

    def ask(self, job: str, seconds: float, quiet: float = inf, /, **details: Any) -> Reply:
        """Run a job of `child.Jobs` for at most `seconds`, and `quiet` seconds without a move."""
        if not self._child and not self.import_fault:
            self._start()
        if self.import_fault:
            return Reply(fault=self.import_fault)
        return self._exchange({"job": job, **details}, min(seconds, self.limits.seconds), quiet)

    def take_output(self) -> str:
        """What the code has printed since the last call."""
        note = f"\n[Output past {MAX_OUTPUT:,} characters was dropped.]" if self._dropped else ""
        text, self._printed, self._dropped = self._printed + note, "", False
        return text.encode(errors="replace").decode()

    def stop(self) -> None:
        if child := self._child:
            self._child = None
            for process in self._family(child):
                with suppress(psutil.Error):
                    process.kill()
            assert child.stdin
            with suppress(OSError):
                child.stdin.close()
            child.wait()

    def _start(self) -> None:
        self._child = child = subprocess.Popen(
            [sys.executable, "-c", _START, str(Path(__file__).parents[2])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self.path.parent,
            env={**os.environ, "PYTHONHASHSEED": "0"},  # so that sets of actions keep one order
        )
        self._inbox: queue.Queue[bytes] = queue.Queue(maxsize=1000)
        threading.Thread(target=_listen, args=(child.stdout, self._inbox), daemon=True).start()
        self._watched, self._next_census = [psutil.Process(child.pid)], time.monotonic() + 0.5
        fault = self._exchange({"job": "greet"}, START_SECONDS, inf).fault
        if fault and fault.kind == "budget":
            self.import_fault = fault
            return
        if fault:
            raise MinimazeError(
                "the grader's own process did not start, which is no fault of the student's. "
                f'To see why, run: {sys.executable} -c "import minimaze.grading.child"'
            )
        seconds = min(IMPORT_SECONDS, max(self.limits.seconds, 5))
        if fault := self._exchange({"job": "load", "path": str(self.path)}, seconds, inf).fault:
            kind = "import-error" if fault.kind == "crash" else fault.kind
            self.import_fault = Fault(kind, f"{self.path.name} {NOT_LOADED}\n{fault.message}")
            self.stop()

    def _exchange(self, job: dict[str, Any], seconds: float, quiet: float) -> Reply:
        assert self._child and self._child.stdin
        room = -1 if self._dropped else MAX_OUTPUT - len(self._printed)
        with suppress(OSError):  # a dead child shows below, as the end of its messages
            self._child.stdin.write(json.dumps(job | {"room": room}).encode() + b"\n")
            self._child.stdin.flush()
        reply = Reply()
        started = moved = checked = time.monotonic()
        while not reply.fault:
            try:
                message = json.loads(self._inbox.get(timeout=_POLL_SECONDS))
            except queue.Empty:
                message = {}
            except ValueError:
                reply.fault = self._death()
                break
            now = time.monotonic()
            if "done" in message:
                reply.result = message["done"]
                reply.fault = message["fault"] and Fault(*message["fault"])
                return reply
            if "moves" in message:
                reply.moves += message["moves"]
                moved = now
            elif "printed" in message:
                self._printed += message["printed"]
                self._dropped |= message["dropped"]
            if now - checked >= _POLL_SECONDS:
                checked = now
                reply.fault = self._overrun(now, now - started > seconds, seconds)
            if not reply.fault and now - moved > quiet:
                reply.fault = Fault("too-slow", f"One move took over {quiet:g} seconds.")
        self.stop()
        return reply

    def _overrun(self, now: float, late: bool, seconds: float) -> Fault | None:
        assert self._child
        if now > self.deadline:
            return Fault("budget", "The time for grading ran out.")
        if late:
            return Fault("too-slow", f"Your code timed out: no answer in {seconds:.4g} seconds.")
        if now > self._next_census:  # finding a process's children is slow
            self._watched, self._next_census = self._family(self._child), now + 1
        used = 0
        for process in self._watched:
            with suppress(psutil.Error):
                used += process.memory_info().rss
        if used > self.limits.megabytes * 2**20:
            return Fault(
                "out-of-memory", f"Your code used over {self.limits.megabytes} MB of memory."
            )
        return None

    def _death(self) -> Fault:
        assert self._child
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(1)
        status = self._child.returncode
        if status is not None and 0 <= status < 256:
            return Fault("exit-called", f"Your code made Python exit, with status {status}.")
        return Fault(
            "crash",
            f"Python itself died (status {status}), as it does when memory runs out or when "
            "recursion runs away under a raised recursion limit.",
        )

    @staticmethod
    def _family(child: "subprocess.Popen[bytes]") -> list[psutil.Process]:
        with suppress(psutil.Error):
            if child.returncode is None:
                process = psutil.Process(child.pid)
                return [process, *process.children(recursive=True)]
        return []


def _listen(pipe: IO[bytes], inbox: "queue.Queue[bytes]") -> None:
    """Pass on each line, and then an empty one."""
    with pipe, suppress(queue.Full):
        while line := pipe.readline(MAX_MESSAGE_BYTES):
            inbox.put(line, timeout=10)
        inbox.put(b"", timeout=10)
