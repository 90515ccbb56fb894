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
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

from minimaze.errors import LimitError
from minimaze.usercode.limits import MAX_WORKERS
from minimaze.usercode.worker import Lost, Pool, Workers

__all__ = ["Lost", "Pool", "open_pool"]


def open_pool(workers: int | None = None, scheduler: str | None = None) -> "closing[Pool]":
    """Open a pool of `workers` processes (all cores by default), or the cluster at `scheduler`.

    Leaving the `with` block, by Ctrl-C too, ends every task at once, and the processes it started.
    """
    if scheduler is None:
        return closing(LocalPool(cores() if workers is None else workers))
    from minimaze.usercode.cluster import ClusterPool

    return closing(ClusterPool(scheduler))


def cores() -> int:
    """Return how many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return min(len(os.sched_getaffinity(0)), MAX_WORKERS)
    return min(os.cpu_count() or 1, MAX_WORKERS)


class LocalPool(Pool):
    def __init__(self, workers: int) -> None:
        if not 1 <= workers <= MAX_WORKERS:
            raise LimitError(f"a run takes from 1 to {MAX_WORKERS} workers, not {workers}.")
        self.size = workers
        self._workers = Workers()
        self._threads = ThreadPoolExecutor(workers)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._workers.close()
        self._threads.shutdown()

    def _submit(self, function: bytes, task: bytes) -> Any:
        return self._threads.submit(self._workers.run, function, task)
