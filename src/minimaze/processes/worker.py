"""Worker processes: the loop that runs in one, and the crew that starts and feeds them.

They are plain subprocesses, so a Dask worker can start them, they can start their own, and a
script that uses them needs no `__main__` guard. They talk over pipes and listen on no port.
"""

import contextlib
import json
import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from typing import IO, Any, NamedTuple, NoReturn

from minimaze.errors import MinimazeError

ATTEMPTS = 2
IDLE_SECONDS = 300  # so that a killed run leaves no process on a cluster for long
_START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from minimaze.processes.worker import serve; serve(sys.argv[2])"
)
_serving = _retiring = False


class Lost(NamedTuple):
    """The result of a task whose process died every time that it was tried."""

    reason: str


def is_worker() -> bool:
    return _serving


def retire() -> None:
    """Called by a task that has spoilt its process: the next task gets a new one."""
    global _retiring
    _retiring = True


class Crew:
    """One process for each thread that calls `run` at a time, kept from task to task."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._all: set[_Process] = set()
        self._idle: list[_Process] = []
        self._closed = False

    def run(self, function: bytes, task: bytes) -> bytes:
        """Pickles in, and a pickle of `(result, error)` out."""
        for _ in range(ATTEMPTS):
            process = self._take()
            try:
                reply, retiring = process.run(function, task)
            except (EOFError, OSError, ValueError, pickle.UnpicklingError):
                status = self._dismiss(process)
                continue
            if retiring:
                self._dismiss(process)
            else:
                with self._lock:
                    self._idle.append(process)
            return reply
        how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        return pickle.dumps((Lost(f"its process {how}"), None))

    def close(self) -> None:
        """End every process at once, busy or not."""
        with self._lock:
            self._closed = True
            processes = list(self._all)
        for process in processes:
            self._dismiss(process)

    def _take(self) -> "_Process":
        with self._lock:
            if self._closed:
                raise MinimazeError("the run was stopped.")
            while self._idle:
                if (process := self._idle.pop()).popen.poll() is None:
                    return process
                self._dismiss(process)
            process = _Process()
            self._all.add(process)
            return process

    def _dismiss(self, process: "_Process") -> int:
        status = process.stop()
        self._all.discard(process)
        return status


class _Process:
    def __init__(self) -> None:
        self._scratch = tempfile.mkdtemp(prefix="minimaze-")
        self._function = b""
        search_path = json.dumps([os.path.realpath(entry) for entry in sys.path])
        self.popen = subprocess.Popen(
            [sys.executable, "-c", _START, search_path, self._scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self._scratch,  # `-c` imports from here, where no user's file is called json.py
            # A set of strings then has the same order in every process.
            env={"PYTHONHASHSEED": "0", **os.environ},
            # Ctrl-C goes to the owner alone.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def run(self, function: bytes, task: bytes) -> tuple[bytes, bool]:
        assert self.popen.stdin and self.popen.stdout
        _send(self.popen.stdin, (None if function == self._function else function, task))
        self._function = function
        reply: tuple[bytes, bool] = pickle.load(self.popen.stdout)
        return reply

    def stop(self) -> int:
        if self.popen.poll() is None:
            _kill_descendants(self.popen.pid)
            self.popen.kill()
        if sys.platform != "win32":  # a process that died may have left children behind
            with contextlib.suppress(OSError):
                os.killpg(self.popen.pid, signal.SIGKILL)
        status = self.popen.wait()
        for pipe in filter(None, (self.popen.stdin, self.popen.stdout)):
            with contextlib.suppress(OSError):
                pipe.close()
        shutil.rmtree(self._scratch, ignore_errors=True)
        return status


def serve(scratch: str) -> NoReturn:
    """Answer tasks until the owner goes away."""
    global _serving
    _serving = True
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    sys.stdout = os.fdopen(nowhere, "w", encoding="utf-8", errors="replace")
    tempfile.tempdir = scratch
    inbox: queue.SimpleQueue[tuple[bytes | None, bytes]] = queue.SimpleQueue()

    def listen() -> None:  # in a thread, to notice a killed owner even during an endless task
        try:
            while True:
                inbox.put(pickle.load(requests))
        finally:
            _leave(scratch)

    threading.Thread(target=listen, daemon=True).start()
    pickled, function = b"", None
    try:
        while True:
            sent, task = inbox.get(timeout=IDLE_SECONDS)
            if sent:
                pickled, function = sent, None
            try:
                function = function or pickle.loads(pickled)
                reply = pickle.dumps((function(pickle.loads(task)), None))
            except MinimazeError as error:
                reply = pickle.dumps((None, error))
            except BaseException:
                reply = pickle.dumps((None, RuntimeError(traceback.format_exc())))
            _send(replies, (reply, _retiring))
    finally:
        _leave(scratch)


def _send(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _leave(scratch: str) -> NoReturn:
    try:
        _kill_descendants(os.getpid())
        os.chdir(os.path.realpath(f"{scratch}/.."))  # Windows keeps a folder that is in use
        shutil.rmtree(scratch, ignore_errors=True)
    finally:
        os._exit(0)


def _kill_descendants(pid: int) -> None:
    import psutil

    with contextlib.suppress(psutil.Error):
        for descendant in psutil.Process(pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                descendant.kill()
