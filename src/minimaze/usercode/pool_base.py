"""What the local pool and the cluster share: handing out tasks, and collecting their results."""

import pickle
import queue
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from minimaze.usercode.worker import Lost

Task = TypeVar("Task")
Result = TypeVar("Result")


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
