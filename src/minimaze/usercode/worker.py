"""What every pool has: handing out tasks, the worker processes, and the loop that each runs."""

import os
import pickle
import queue
import sys
import tempfile
import threading
import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from math import inf
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TypeVar

from minimaze.errors import MinimazeError
from minimaze.usercode.loader import install_modules_in_workers
from minimaze.usercode.supervised import ParentConnection
from minimaze.usercode.supervisor import Child

ATTEMPTS = 2
IDLE_SECONDS = 300  # so that a killed run leaves no process on a cluster for long
Task = TypeVar("Task")
Result = TypeVar("Result")
_owner: ParentConnection | None = None
_retiring = False


class Lost(NamedTuple):
    """The result of a task whose process died every time, or was ended by `end_me_after`."""

    reason: str
    timed_out: bool = False


def is_worker() -> bool:
    return _owner is not None


def retire() -> None:
    """Give the next task a new process, because this task has left this one unfit for reuse."""
    global _retiring
    _retiring = True


def end_me_after(seconds: float) -> None:
    """Have this process ended after `seconds`, unless its task finishes or calls this again."""
    if _owner:
        _owner.send(pickle.dumps(float(seconds)))


class Pool(ABC):
    """A set of worker processes. `size` is how many tasks run at once."""

    size: int

    def map(
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Result | Lost]]:
        """Yield each task with its result, in the order that they finish.

        `function` is defined at the top of an importable module, or is a `partial` of one. It is
        sent once to each process, so bind to it whatever is large and common to all tasks.
        `tasks` is read lazily, and only a few tasks for each worker are submitted at a time.

        A task whose process dies is tried again in a new one, and then its result is `Lost`.
        A task's MinimazeError is raised here; any other exception comes as a RuntimeError.
        """
        pickled, waiting = pickle.dumps(function), iter(tasks)
        in_flight: dict[Any, Task] = {}
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()

        def submit(task: Task) -> None:
            future = self._submit(pickled, pickle.dumps(task))
            in_flight[future] = task
            future.add_done_callback(finished.put)

        while True:
            for task in islice(waiting, max(0, 4 * self.size - len(in_flight))):
                submit(task)
            if not in_flight:
                return
            self._check()
            try:
                future = finished.get(timeout=0.5)  # on Windows, Ctrl-C cannot end a wait
            except queue.Empty:
                continue
            if (reply := self._reply(future)) is None:
                submit(in_flight.pop(future))
                continue
            result, error = pickle.loads(reply)
            if error:
                raise error
            yield in_flight.pop(future), result

    @abstractmethod
    def close(self) -> None:
        """End all work."""

    @abstractmethod
    def _submit(self, function: bytes, task: bytes) -> Any:
        """Return a future for `Workers.run`."""

    def _reply(self, future: Any) -> bytes | None:
        """Return a finished future's result, or None if its task must be sent again."""
        reply: bytes = future.result()
        return reply

    def _check(self) -> None:  # noqa: B027 - a local pool has nothing to check
        """Raise if the work can no longer finish."""


class Workers:
    """One process for each thread that calls `run` at a time, kept from task to task."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._functions: dict[Child, bytes] = {}  # every process, and the function that it has
        self._idle: list[Child] = []
        self._closed = False

    def run(self, function: bytes, task: bytes) -> bytes:
        """Run a pickled function on a pickled task, and return a pickle of `(result, error)`."""
        for _ in range(ATTEMPTS):
            child = self._take()
            try:
                reply, retiring = self._exchange(child, function, task)
            except TimeoutError:
                self._stop(child)
                return pickle.dumps((Lost("it would not stop at its time limit", True), None))
            except (EOFError, pickle.UnpicklingError):
                status = self._stop(child)
                continue
            if retiring:
                self._stop(child)
            else:
                with self._lock:
                    self._idle.append(child)
            return reply
        how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        return pickle.dumps((Lost(f"its process {how}"), None))

    def close(self) -> None:
        """End every process at once, busy or not."""
        with self._lock:
            self._closed = True
            children = list(self._functions)
        for child in children:
            self._stop(child)

    def _exchange(self, child: Child, function: bytes, task: bytes) -> tuple[bytes, bool]:
        is_known = self._functions.get(child) == function
        child.send(pickle.dumps((None if is_known else function, task)))
        self._functions[child] = function
        deadline = inf
        while True:
            if received := child.receive(0.5):
                message: float | tuple[bytes, bool] = pickle.loads(received)
                if isinstance(message, tuple):
                    return message
                deadline = time.monotonic() + message
            elif time.monotonic() > deadline:
                raise TimeoutError

    def _take(self) -> Child:
        with self._lock:
            if self._closed:
                raise MinimazeError("the run was stopped.")
            while self._idle:
                if (child := self._idle.pop()).running:
                    return child
                self._stop(child)
            search_path = [os.path.realpath(entry) for entry in sys.path]
            child = Child("minimaze.usercode.worker:serve", search_path=search_path)
            self._functions[child] = b""
            return child

    def _stop(self, child: Child) -> int:
        self._functions.pop(child, None)
        return child.stop()


def serve() -> NoReturn:
    """Run the tasks that the parent process sends, until it ends."""
    global _owner
    _owner = owner = ParentConnection()
    install_modules_in_workers()
    tempfile.tempdir = owner.scratch
    Path(owner.scratch).chmod(0o711)  # so that code run as another user can reach its sandbox
    pickled, function = b"", None
    try:
        while True:
            sent, task = pickle.loads(owner.receive(IDLE_SECONDS))
            if sent:
                pickled, function = sent, None
            try:
                function = function or pickle.loads(pickled)
                reply = pickle.dumps((function(pickle.loads(task)), None))
            except MinimazeError as error:
                reply = pickle.dumps((None, error))
            except BaseException:
                reply = pickle.dumps((None, RuntimeError(traceback.format_exc())))
            owner.send(pickle.dumps((reply, _retiring)))
    finally:
        owner.leave()
