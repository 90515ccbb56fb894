"""The code that runs inside a `supervisor.Child`."""

import io
import os
import queue
import sys
import threading
from collections.abc import Iterator
from functools import cache
from math import inf
from typing import IO, NoReturn

from minimaze.usercode.confined import confine, take_policy

if sys.platform == "win32":
    from minimaze.usercode.windows import ProcessTree as ProcessTree
else:
    from minimaze.usercode.posix import ProcessTree as ProcessTree


@cache
def own_process_tree() -> ProcessTree:
    """Return this process, with all that it starts."""
    return ProcessTree(os.getpid())


def write_message(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8, "big") + message)
    pipe.flush()


def read_messages(pipe: IO[bytes], max_bytes: float = inf) -> Iterator[bytes]:
    """Yield each message, until the pipe closes or brings something that is not a message."""
    while len(header := pipe.read(8)) == 8:
        size = int.from_bytes(header, "big")
        if size > min(max_bytes, 2**40) or len(message := pipe.read(size)) < size:
            return
        yield message


class ParentConnection:
    """The connection to the parent process. If the parent ends, this process ends too.

    Users' code gets no input. What it writes to file descriptors 1 and 2 is dropped, unless
    `keeps_output` is true.
    """

    def __init__(self, keeps_output: bool = False) -> None:
        self.scratch = os.environ.pop("MINIMAZE_SCRATCH", "")
        if self.scratch:
            os.chdir(self.scratch)
        self.errors = os.dup(2)
        own_process_tree()  # on Windows, it holds only the processes that start after this
        self._requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self._inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._lock = threading.RLock()
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        for stream in (1, 2):
            os.dup2(self.errors if keeps_output else nowhere, stream)
        for text in (sys.stdout, sys.stderr):
            if isinstance(text, io.TextIOWrapper):
                text.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
        self._policy = take_policy()
        if self._policy:
            confine(self._policy)
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, message: bytes) -> None:
        with self._lock:
            write_message(self._replies, message)

    def receive(self, seconds: float | None = None) -> bytes:
        try:
            return self._inbox.get(timeout=seconds)
        except queue.Empty:
            self.leave()

    def leave(self, status: int = 0) -> NoReturn:
        try:
            own_process_tree().end(spared=[os.getpid()])
            if self.scratch:
                import shutil

                os.chdir(os.path.realpath(f"{self.scratch}/.."))  # Windows keeps a folder in use
                shutil.rmtree(self.scratch, ignore_errors=True)
        finally:
            os._exit(status)

    def _listen(self) -> None:
        """Queue the parent's messages. This thread sees the parent end, even if user code loops."""
        try:
            for message in read_messages(self._requests):
                self._inbox.put(message)
        finally:
            if self._policy and sys.platform != "win32":
                os.killpg(0, 9)  # a confined process cannot list its children
            self.leave()


def run_program() -> NoReturn:
    """Do what `python ARGUMENTS` would, for `supervisor.run_python`."""
    import json
    import runpy
    import traceback

    owner, status = ParentConnection(keeps_output=True), 0
    sys.argv = json.loads(owner.receive())
    owner.send(b"started")
    try:
        if sys.argv[0] == "-m":
            del sys.argv[0]
            runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        else:
            sys.path.insert(0, os.path.realpath(f"{sys.argv[0]}/.."))
            runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as stop:
        if isinstance(stop.code, str):
            print(stop.code, file=sys.__stderr__)
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
        status = 1
    for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
        if not stream.closed:
            stream.flush()
    owner.leave(status)  # a thread that the program left running must not hold up its end
