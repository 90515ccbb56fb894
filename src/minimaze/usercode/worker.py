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
from typing import Any, NamedTuple, NoReturn, TypeVar

from minimaze.errors import MinimazeError
from minimaze.usercode.supervised import Owner
from minimaze.usercode.supervisor import Child

ATTEMPTS = 2
IDLE_SECONDS = 300  # so that a killed run leaves no process on a cluster for long
Task = TypeVar("Task")
Result = TypeVar("Result")
_owner: Owner | None = None
_retiring = False


class Lost(NamedTuple):
    """The result of a task whose process died every time, or was ended as it had asked."""

    reason: str
    timed_out: bool = False


def is_worker() -> bool:
    return _owner is not None


def retire() -> None:
    """Called by a task that has spoilt its process: the next task gets a new one."""
    global _retiring
    _retiring = True


def end_me_after(seconds: float) -> None:
    """Called by a task that may hang: its process is ended unless it finishes or calls again."""
    if _owner:
        _owner.send(pickle.dumps(float(seconds)))


class Pool(ABC):
    """`size` is how many tasks run at once."""

    size: int

    def map(
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Result | Lost]]:
        """Yield each task with its result, in the order that they finish.

        `function` is defined at the top of an importable module, or is a `partial` of one. It is
        sent once to each process, so bind to it whatever is large and common to all tasks.
        `tasks` is read as room comes free: a few for each worker are in flight.

        A task whose process dies is tried again in a new one, and then its result is `Lost`.
        A task's MinimazeError is raised here; any other exception comes as a RuntimeError.
        """
        shared = self._share(pickle.dumps(function))
        waiting = iter(tasks)
        in_flight: dict[Any, Task] = {}
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        while True:
            for task in islice(waiting, max(0, 4 * self.size - len(in_flight))):
                future = self._submit(shared, pickle.dumps(task))
                in_flight[future] = task
                future.add_done_callback(finished.put)
            if not in_flight:
                return
            self._check()
            try:
                future = finished.get(timeout=0.5)  # on Windows, Ctrl-C cannot end a wait
            except queue.Empty:
                continue
            result, error = pickle.loads(self._reply(future))
            if error:
                raise error
            yield in_flight.pop(future), result

    @abstractmethod
    def close(self) -> None:
        """End all work."""

    @abstractmethod
    def _submit(self, shared: Any, task: bytes) -> Any:
        """A future for `Workers.run`."""

    def _share(self, function: bytes) -> Any:
        return function

    def _reply(self, future: Any) -> bytes:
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
        """Pickles in, and a pickle of `(result, error)` out."""
        for _ in range(ATTEMPTS):
            child = self._take()
            try:
                reply, retiring = self._exchange(child, function, task)
            except TimeoutError:
                self._dismiss(child)
                return pickle.dumps((Lost("it would not stop at its time limit", True), None))
            except (EOFError, pickle.UnpicklingError):
                status = self._dismiss(child)
                continue
            if retiring:
                self._dismiss(child)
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
            self._dismiss(child)

    def _exchange(self, child: Child, function: bytes, task: bytes) -> tuple[bytes, bool]:
        is_known = self._functions.get(child) == function
        child.send(pickle.dumps((None if is_known else function, task)))
        self._functions[child] = function
        deadline = inf
        while True:
            if message := child.receive(0.5):
                news: float | tuple[bytes, bool] = pickle.loads(message)
                if isinstance(news, tuple):
                    return news
                deadline = time.monotonic() + news
            elif time.monotonic() > deadline:
                raise TimeoutError

    def _take(self) -> Child:
        with self._lock:
            if self._closed:
                raise MinimazeError("the run was stopped.")
            while self._idle:
                if (child := self._idle.pop()).running:
                    return child
                self._dismiss(child)
            search_path = [os.path.realpath(entry) for entry in sys.path]
            child = Child("minimaze.usercode.worker:serve", search_path=search_path)
            self._functions[child] = b""
            return child

    def _dismiss(self, child: Child) -> int:
        self._functions.pop(child, None)
        return child.stop()


def serve() -> NoReturn:
    """Answer tasks until the owner goes away."""
    global _owner
    _owner = owner = Owner()
    tempfile.tempdir = owner.scratch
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
