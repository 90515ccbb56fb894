"""One function over many tasks, on this machine's cores or on a Dask cluster.

    with open_pool(workers, scheduler) as pool:
        for task, result in pool.map(functools.partial(grade, tests), hand_ins):
            if isinstance(result, Lost):
                ...

On either kind of pool, a task runs in the main thread of a freshly started (never forked) process
that runs one task at a time and may start processes of its own. It reads no input and its prints
are dropped. Its current folder is a scratch folder, so send it contents rather than paths. That
folder, which `tempfile` uses too, is deleted with the process.
"""

import os
import pickle
import queue
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from typing import Any, TypeVar

from minimaze.errors import LimitError
from minimaze.processes.worker import Crew, Lost

__all__ = ["MAX_WORKERS", "Lost", "Pool", "open_pool"]

MAX_WORKERS = 512
Task = TypeVar("Task")
Result = TypeVar("Result")


def open_pool(workers: int | None = None, scheduler: str | None = None) -> "closing[Pool]":
    """A pool of `workers` processes (all cores by default), or else the cluster at `scheduler`.

    Leaving the `with` block, by Ctrl-C too, ends every task at once, and the processes it started.
    """
    if scheduler is None:
        return closing(LocalPool(cores() if workers is None else workers))
    from minimaze.processes.cluster import ClusterPool

    return closing(ClusterPool(scheduler))


def cores() -> int:
    """How many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return min(len(os.sched_getaffinity(0)), MAX_WORKERS)
    return min(os.cpu_count() or 1, MAX_WORKERS)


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
        """A future for `Crew.run`."""

    def _share(self, function: bytes) -> Any:
        return function

    def _reply(self, future: Any) -> bytes:
        reply: bytes = future.result()
        return reply

    def _check(self) -> None:  # noqa: B027 - a local pool has nothing to check
        """Raise if the work can no longer finish."""


class LocalPool(Pool):
    def __init__(self, workers: int) -> None:
        if not 1 <= workers <= MAX_WORKERS:
            raise LimitError(f"a run takes from 1 to {MAX_WORKERS} workers, not {workers}.")
        self.size = workers
        self._crew = Crew()
        self._threads = ThreadPoolExecutor(workers)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._crew.close()
        self._threads.shutdown()

    def _submit(self, shared: bytes, task: bytes) -> Any:
        return self._threads.submit(self._crew.run, shared, task)
