"""The program that tries a means of confinement. It ends with an error if the means fails."""

import importlib.util
import multiprocessing
import os
import socket
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from minimaze.usercode.confined import Means, confine, take_policy


def main() -> None:
    """Confine this process, and try it. The first argument is a file outside the sandbox."""
    outside, policy = Path(sys.argv[1]), take_policy()
    assert policy
    server = socket.socket()
    with suppress(OSError):  # a machine may have no loopback
        server.bind(("127.0.0.1", 0))
        server.listen()
    port = "127.0.0.1", server.getsockname()[1]

    confine(policy)
    _expect_refusal("read a file outside", outside.read_bytes)
    _expect_refusal("wrote a file outside", lambda: outside.write_bytes(b""))
    _expect_refusal("made a folder outside", outside.with_name("new").mkdir)
    if Means.AUDIT_HOOK not in policy.means:
        confine(policy._replace(means=[Means.AUDIT_HOOK]))
        _use_libraries()  # not for the hook alone, which has no next means to give way to
    _expect_refusal("connected to a port", lambda: socket.socket().connect(port))
    for folder in (Path(), Path.home(), Path(tempfile.gettempdir())):
        (folder / "own").write_bytes(Path(os.__file__).read_bytes())


def _expect_refusal(action: str, attempt: Callable[[], object]) -> None:
    with suppress(PermissionError):
        attempt()
        sys.exit(f"the probe {action}.")


def _use_libraries() -> None:
    multiprocessing.Lock()
    with ThreadPoolExecutor() as threads:
        for name in ("zlib", "numpy"):  # they load compiled libraries
            if importlib.util.find_spec(name):
                threads.submit(importlib.import_module, name).result()
