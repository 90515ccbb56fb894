"""Compile and run Numba functions (kernels). Compiling is cached, and costs agents no time."""

import hashlib
import inspect
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable

from minimaze.common.progress import notice
from minimaze.pacman import clock

Array = np.ndarray[Any, np.dtype[Any]]
Function = TypeVar("Function", bound=Callable[..., Any])

# A search's `meter` counts its nodes. Setting STOP, from any thread, makes it return early.
NODES, STOP = range(2)

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# No kernel allocates, so counting references only slows them, about threefold. The switch for
# that is private to Numba, so it is used on the versions that it was tested with and no others.
if (0, 62) <= numba.version_info.short <= (0, 68):
    _OPTIONS["_nrt"] = False
_modules_with_kernels: set[str] = set()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, or that calls itself, and keep the code on disk.

    Another kernel must pass it variables, never literals: Numba would compile a copy for each
    literal, and a recursive function so copied crashes when loaded from the cache.
    """
    _modules_with_kernels.add(function.__module__)
    # Numba names its files after the function, and notices changes in that one file only.
    function.__qualname__ = f"v{_fingerprint(function.__module__)}.{function.__name__}"
    try:
        compiled = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return cast(Function, numba.njit(**_OPTIONS)(function))
    _delete_damaged(Path(compiled.stats.cache_path), function.__qualname__)
    return cast(Function, compiled)


def _delete_damaged(folder: Path, name: str) -> None:
    """Delete cache files that a full disk cut short, since Numba would fail on them."""
    for file in folder.glob(f"*.{name}-*.nb[ic]"):
        with suppress(OSError):
            if not file.read_bytes().endswith(pickle.STOP):
                file.unlink()


@cache
def _fingerprint(module_name: str) -> str:
    """Return a hash of a module's source, its constants, and the kernels that it can call."""
    module = sys.modules[module_name]
    digest = hashlib.sha256(f"{_OPTIONS} {inspect.getsource(module)}".encode())
    called = set()
    for name, value in vars(module).items():
        if name.isupper() and isinstance(value, (int, float, np.integer, np.ndarray)):
            digest.update(f"{name} {np.asarray(value).tolist()}".encode())
        elif callable(value) and getattr(value, "__module__", None) in _modules_with_kernels:
            called.add(value.__module__)
    for name in sorted(called - {module_name}):
        digest.update(_fingerprint(name).encode())
    return digest.hexdigest()[:12]


def inlined(function: Function) -> Function:
    """Compile a small function into each kernel that calls it."""
    _modules_with_kernels.add(function.__module__)
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def new_meter() -> Array:
    return np.zeros(2, np.int64)


def run_stoppably(work: Callable[[], Any], meter: Array, seconds: float | None = None) -> Any:
    """Run a kernel on a thread of its own, so that Ctrl-C or a deadline can stop it."""
    results: list[Any] = []
    done = threading.Event()

    def run() -> None:
        try:
            results.append(work())
        finally:
            done.set()

    deadline = clock.now() + (float("inf") if seconds is None else seconds)
    threading.Thread(target=run, daemon=True).start()
    try:
        while not done.wait(max(0.001, min(deadline - clock.now(), 0.05))):
            meter[STOP] = clock.now() >= deadline
    except BaseException:
        meter[STOP] = True
        raise
    return results[0]


class _CompileNotice(event.Listener):  # type: ignore[misc]
    def __init__(self) -> None:
        self.said = False

    def on_start(self, compiling: Any) -> None:
        if not self.said and compiling.data["dispatcher"].__module__.startswith("minimaze."):
            self.said = True
            notice("Compiling the search. This takes some seconds, the first time only.")

    def on_end(self, compiling: Any) -> None:
        pass


class _OffTheClock(event.Listener):  # type: ignore[misc]
    """Pauses the agents' clocks while Numba holds its lock, to compile or load from its cache."""

    def __init__(self) -> None:
        self.pauses: list[ExitStack] = []

    def on_start(self, locking: Any) -> None:
        self.pauses.append(ExitStack())
        self.pauses[-1].enter_context(clock.excused())

    def on_end(self, locking: Any) -> None:
        self.pauses.pop().close()


event.register("numba:compile", _CompileNotice())
event.register("numba:compiler_lock", _OffTheClock())
