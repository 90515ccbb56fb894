"""The worker's one way into Python: a job as JSON in, and its outcome as JSON out."""

import importlib
import io
import json
import signal
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from minimaze.errors import MinimazeError
from minimaze.grading.in_process import TimeIsUp
from minimaze.lab.browser.session import Outcome, Session
from minimaze.usercode.tracebacks import describe

# Each job's module. One is imported when first needed, so that the page is ready sooner.
JOBS = {
    "check": "sources",
    "decode": "sources",
    "grade": "grading",
    "watch": "games",
    "many": "games",
    "start_game": "steering",
    "steer": "steering",
    "work_tree": "trees",
    "fresh_tree": "trees",
}
SHALLOW_RECURSION = 150  # frames that fit on any browser's stack, however they are called


class _NoKeyboard(io.TextIOBase):
    def read(self, size: int | None = -1, /) -> NoReturn:
        raise EOFError("input() has nobody to ask in the lab.")

    readline = read


def start(tell: Callable[[str], None], alarm: Callable[[float], None]) -> Callable[[str], str]:
    """`alarm` makes the worker send SIGALRM. Returns the function that runs a job."""
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, _ring)
    sys.breakpointhook = lambda *_, **__: input()  # the debugger would ask, and then exit
    return partial(run, Session(Path("/"), tell, alarm))


def _ring(*_: object) -> NoReturn:
    raise TimeIsUp


def run(session: Session, request: str) -> str:
    job = json.loads(request)
    details = job["details"]
    if "files" in details:
        session.write_files(details.pop("files"))
    function = getattr(
        importlib.import_module(f"minimaze.lab.browser.{JOBS[job['name']]}"), job["name"]
    )
    if job["shallow"]:  # this worker ends with the job
        sys.setrecursionlimit(SHALLOW_RECURSION)
        vars(sys)["setrecursionlimit"] = lambda limit: None
    return json.dumps(_attempt(session, function, details))


def _attempt(session: Session, job: Callable[..., Outcome], details: dict[str, Any]) -> Outcome:
    """The job gets streams of its own, which the student's code may replace or close."""
    printer = open(1, "w", 1, "utf-8", "backslashreplace", closefd=False)  # noqa: SIM115
    sys.stdin, sys.stdout, sys.stderr = _NoKeyboard(), printer, printer
    try:
        return job(session, **details)
    except MinimazeError as error:
        return session.failure(str(error))
    except BaseException as error:  # such as sys.exit() in the student's code
        return session.failure(describe(error))
    finally:
        if not printer.closed:
            printer.flush()
