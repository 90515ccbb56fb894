"""Starting a process for users' code, measuring it, and ending it with all its children.

A child is a plain subprocess, so a Dask worker can start one, it can start its own, and a script
that uses it needs no `__main__` guard. It talks over pipes, and listens on no port.
"""

import json
import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from math import inf
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from minimaze.usercode.limits import Limits, Stopwatch, account
from minimaze.usercode.supervised import ProcessTree, read_messages, write_message

if TYPE_CHECKING:
    from minimaze.usercode.sandbox import Sandbox

MAX_OUTPUT_BYTES = 2_000_000
START_SECONDS = 120
# The child imports this same copy of minimaze. The folder that holds it then goes last on the path,
# because it may be a student's folder, with a random.py in it. Garbage collection is off while our
# own modules load, to save time.
_START = (
    "import gc, sys; gc.disable(); _, module, function, home, *more = sys.argv; "
    "sys.path[:] = [home, *filter(None, sys.path)]; import minimaze; "
    "sys.path.remove(home); sys.path += [*more, home]; "
    "entry = getattr(__import__(module, fromlist=[function]), function); "
    "gc.freeze(); gc.enable(); entry()"
)
_RUN = "minimaze.usercode.supervised:run_program"
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # a set of strings then has the same order on every machine
    "OPENBLAS_NUM_THREADS": "1",  # NumPy's idle threads would spend the code's processor time
    "OMP_NUM_THREADS": "1",
}


class Child:
    """A new Python process that calls `entry` ("module:function"), and talks to this one.

    That function must make a `ParentConnection`.
    With no `folder`, it works in a scratch folder that is deleted with it.
    In a `sandbox`, it is confined, and inherits none of our environment.
    """

    def __init__(
        self,
        entry: str,
        folder: Path | None = None,
        *,
        search_path: Sequence[str] = (),
        environment: Mapping[str, str] | None = None,
        user: str | None = None,
        sandbox: "Sandbox | None" = None,
        max_bytes: float = inf,
    ) -> None:
        if sandbox:
            folder, search_path = sandbox.folder, sandbox.search_path
        self._scratch = "" if folder else _scratch_folder()
        home = str(Path(__file__).absolute().parents[2])
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *entry.split(":"), home, *search_path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # Not the scratch folder: a venv's launcher on Windows would keep it in use.
            cwd=folder or Path(self._scratch).parent,
            env={
                **(sandbox.environment if sandbox else os.environ),
                **_ENVIRONMENT,
                **(environment or {}),
                "MINIMAZE_SCRATCH": self._scratch,
            },
            **ProcessTree.POPEN_OPTIONS,
            **account(user),
        )
        # A child with a scratch folder must outlive a killed parent, to delete the folder.
        self.processes = ProcessTree(self._process.pid, ends_with_us=not self._scratch)
        self._inbox: queue.Queue[bytes | None] = queue.Queue(maxsize=1000)
        self._output = b""
        self._stopping = threading.Lock()
        self._status: int | None = None
        self._collector = threading.Thread(
            target=self._collect, args=(self._process.stderr,), daemon=True
        )
        self._collector.start()
        threading.Thread(
            target=self._listen, args=(self._process.stdout, max_bytes), daemon=True
        ).start()

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def send(self, message: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # a dead child shows in `receive`
            write_message(self._process.stdin, message)

    def receive(self, seconds: float = ProcessTree.POLL_SECONDS) -> bytes | None:
        """Return the next message, or None after `seconds`. Raise EOFError after the last."""
        try:
            message = self._inbox.get(timeout=seconds)
        except queue.Empty:
            if self.running:
                return None
            self.stop()  # something that it started may hold the pipe open
            with suppress(queue.Empty):
                message = self._inbox.get(timeout=5)
                if message is not None:
                    return message
            message = None
        if message is None:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)  # so that `stop` gives its own status
            raise EOFError
        return message

    def stop(self) -> int:
        """End the child and all that it started. Return its exit status, or minus its signal."""
        with self._stopping:
            if self._status is None:
                self.processes.end()
                self._status = self._process.wait()
                assert self._process.stdin
                with suppress(OSError):
                    self._process.stdin.close()
                if self._scratch:
                    import shutil

                    shutil.rmtree(self._scratch, ignore_errors=True)
            return self._status

    def output(self) -> str:
        """Return what a stopped child wrote to its standard error. Long output loses its middle."""
        self._collector.join(5)
        return self._output.decode(errors="replace").replace("\r\n", "\n")

    def _listen(self, pipe: IO[bytes], max_bytes: float) -> None:
        with pipe, suppress(queue.Full):
            for message in read_messages(pipe, max_bytes):
                self._inbox.put(message, timeout=10)
            self._inbox.put(None, timeout=10)

    def _collect(self, pipe: IO[bytes]) -> None:
        half, kept = MAX_OUTPUT_BYTES // 2, bytearray()
        with pipe:
            while chunk := os.read(pipe.fileno(), 2**16):
                kept += chunk
                if len(kept) > 3 * half:
                    kept[half:-half] = b"\n[...]\n"
        self._output = bytes(kept)


class Finished(NamedTuple):
    """A finished program. `overrun` says which limit ended it, if one did."""

    status: int
    output: str
    overrun: str = ""


def run_python(
    arguments: Sequence[str], folder: Path, seconds: float, limits: Limits, deadline: float = inf
) -> Finished:
    """Run `python FILE ...` or `python -m MODULE ...` in `folder`, and collect all that it prints.

    It has `seconds` of processor time, and is ended at `deadline` on the monotonic clock.
    If it is confined, it runs in a copy of `folder`.
    """
    if not limits.confined:
        return _run_to_end(
            Child(_RUN, folder, user=limits.user), arguments, seconds, limits, deadline
        )
    from minimaze.usercode.sandbox import Sandbox

    with closing(Sandbox(folder, limits)) as sandbox:
        child = Child(_RUN, user=limits.user, sandbox=sandbox)
        run = _run_to_end(child, arguments, seconds, limits, deadline)
    return run._replace(output=run.output.replace(str(sandbox.folder), str(folder)))


def _run_to_end(
    child: Child, arguments: Sequence[str], seconds: float, limits: Limits, deadline: float
) -> Finished:
    stopwatch, overrun = Stopwatch(), ""
    try:
        child.send(json.dumps(list(arguments)).encode())
        with suppress(EOFError):
            child.receive(START_SECONDS)  # our own start is not the program's time
            while not overrun:
                child.receive()
                stopwatch.read(usage := child.processes.usage())
                overrun = stopwatch.overrun(seconds)
                if usage.megabytes > limits.megabytes:
                    overrun = f"it used over {limits.megabytes} MB of memory"
                if time.monotonic() > deadline:
                    overrun = "the time for grading ran out"
    finally:
        status = child.stop()
    return Finished(status, child.output(), overrun)


def _scratch_folder() -> str:
    import tempfile

    # The usual folder of macOS has too long a path for multiprocessing's sockets in a sandbox.
    return tempfile.mkdtemp(prefix="minimaze-", dir="/tmp" if sys.platform == "darwin" else None)
