"""The pool on a Dask cluster. Each thread of a Dask worker runs tasks in its own process."""

import asyncio
import contextlib
import logging
import pickle
import time
import uuid
import warnings
import weakref
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any

from minimaze import __version__
from minimaze.common.progress import notice
from minimaze.errors import MinimazeError
from minimaze.usercode.worker import ATTEMPTS, Lost, Pool, Workers

CONNECT_SECONDS = 4
NO_WORKER_SECONDS = 60
_workers: dict[str, Workers] = {}  # on a Dask worker, by the run that they work for


class ClusterPool(Pool):
    def __init__(self, address: str) -> None:
        self._address = address = address.strip()
        self._client = _connect(address)
        self._run = uuid.uuid4().hex
        self._futures: weakref.WeakSet[Any] = weakref.WeakSet()
        self._checked = -float("inf")
        self._no_workers_since: float | None = None
        self._function = b""
        self._shared: Any = None  # the future that holds that function
        self.size = 1

    def close(self) -> None:
        with contextlib.suppress(Exception):  # the scheduler may be what went wrong
            if self._client.status == "running":
                self._client.cancel(list(self._futures))
                self._client.run(
                    _close_workers, self._run, on_error="ignore", callback_timeout=CONNECT_SECONDS
                )
        with contextlib.suppress(Exception):
            self._client.close(timeout=CONNECT_SECONDS)

    def _submit(self, function: bytes, task: bytes) -> Any:
        for _ in range(ATTEMPTS):
            # A task and not scattered data, so that Dask can make it again when a worker dies.
            if function != self._function or self._shared.cancelled():
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "Sending large graph")
                    self._function, self._shared = function, self._send(bytes, function)
            with contextlib.suppress(CancelledError):  # it was cancelled just now
                return self._send(_run_task, self._run, __version__, self._shared, task)
        raise self._lost_scheduler()

    def _send(self, *call: Any) -> Any:
        if self._client.status != "running":
            raise self._lost_scheduler()
        future = self._client.submit(*call, pure=False)
        self._futures.add(future)
        return future

    def _reply(self, future: Any) -> bytes | None:
        from distributed import KilledWorker

        try:
            return self._fetch(future)
        except KilledWorker:
            return pickle.dumps((Lost("every Dask worker that took it died"), None))
        except CancelledError:  # another client restarted the cluster, or the scheduler is gone
            time.sleep(0.05)
            return None
        except MinimazeError:
            raise
        except Exception as error:
            if future.status != "error":  # the work did not fail, so the connection did
                raise self._lost_scheduler() from None
            raise MinimazeError(
                f"the cluster at {self._address} could not run the work: {error}\n"
                f"Install minimaze {__version__} for its scheduler and every worker."
            ) from None

    def _fetch(self, future: Any) -> bytes:
        """Return a result. Asking again is quicker than waiting for a dead worker that held it."""
        patience = 1
        while True:
            with contextlib.suppress(asyncio.TimeoutError, TimeoutError):
                reply: bytes = future.result(timeout=patience)
                return reply
            self._check()
            patience = min(2 * patience, NO_WORKER_SECONDS)

    def _check(self) -> None:
        now = time.monotonic()
        if now - self._checked < 1:
            return
        self._checked = now
        try:
            threads = sum(self._client.nthreads().values())
        except Exception:
            raise self._lost_scheduler() from None
        self.size = max(threads, 1)
        if threads:
            self._no_workers_since = None
        elif self._no_workers_since is None:
            self._no_workers_since = now
            notice(f"Waiting for a worker to join {self._address}.")
        elif now - self._no_workers_since > NO_WORKER_SECONDS:
            raise MinimazeError(
                f"the scheduler has had no worker for {NO_WORKER_SECONDS} seconds. "
                f"Start one with `dask worker {self._address}`."
            )

    def _lost_scheduler(self) -> MinimazeError:
        return MinimazeError(f"lost the Dask scheduler at {self._address}. Start it again.")


def _connect(address: str) -> Any:
    if not address:  # given no address, Dask would start a cluster, which listens on ports
        raise MinimazeError("the scheduler's address is empty. Write it as tcp://HOST:PORT.")
    try:
        import distributed
    except ImportError:
        raise MinimazeError("--scheduler needs Dask: python -m pip install distributed.") from None
    for log in ("distributed", "distributed.client", "tornado.application"):
        logging.getLogger(log).setLevel(logging.CRITICAL)  # we report their failures ourselves
    client: Any = distributed.Client
    ours = vars(distributed)["__version__"]
    try:
        with ThreadPoolExecutor(1) as thread:  # a notebook's own thread has an event loop already
            theirs = thread.submit(asyncio.run, _scheduler_version(distributed, address)).result()
        if theirs == ours:
            return client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:
        raise MinimazeError(
            f"cannot reach a Dask scheduler at {address} ({str(error) or 'no answer'}). "
            "Check that `dask scheduler` is running, and give its address as tcp://HOST:PORT."
        ) from None
    raise MinimazeError(
        f"the scheduler at {address} has Dask {theirs}, and this machine has "
        f"{ours}. Dask needs the same version everywhere. To match it here: "
        f"python -m pip install distributed=={theirs}"
    )


async def _scheduler_version(distributed: Any, address: str) -> str:
    """Return the scheduler's Dask version. A client of another version could not ask for it."""
    security = distributed.Security().get_connection_args("client")
    async with distributed.rpc(address, timeout=CONNECT_SECONDS, connection_args=security) as ask:
        versions = await asyncio.wait_for(ask.versions(), 2 * CONNECT_SECONDS)
    return str(versions["packages"]["distributed"])


def _run_task(run: str, version: str, function: bytes, task: bytes) -> bytes:
    if version != __version__:
        raise MinimazeError(
            f"a Dask worker has minimaze {__version__}, and this is {version}. Install the same."
        )
    return _workers.setdefault(run, Workers()).run(function, task)


def _close_workers(run: str) -> None:
    _workers.setdefault(run, Workers()).close()
