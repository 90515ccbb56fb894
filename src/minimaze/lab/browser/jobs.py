"""The entry point for the Web Worker, which sends a job as JSON and gets its outcome as JSON."""

import importlib
import io
import json
import re
import signal
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from minimaze.common.files import decode
from minimaze.errors import MinimazeError
from minimaze.grading.in_process import TimeIsUp
from minimaze.lab.browser.session import Outcome, Session
from minimaze.usercode.tracebacks import describe, python3_form

SHALLOW_RECURSION = 150  # frames that fit on any browser's stack, however they are called


class _NoKeyboard(io.TextIOBase):
    def read(self, size: int | None = -1, /) -> NoReturn:
        raise EOFError("input() does not work in the lab.")

    readline = read


def start(tell: Callable[[str], None], alarm: Callable[[float], None]) -> Callable[[str], str]:
    """Return the function that runs a job. `alarm` makes the worker send SIGALRM."""
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, _on_alarm)
    sys.breakpointhook = lambda *_, **__: input()  # the debugger would ask, and then exit
    return partial(run, Session(Path("/"), tell, alarm))


def _on_alarm(*_: object) -> NoReturn:
    raise TimeIsUp


def run(session: Session, request: str) -> str:
    """Run the job "module.function". Its module is imported late, so the page is ready sooner."""
    job = json.loads(request)
    details = job["details"]
    if "files" in details:
        session.write_files(details.pop("files"))
    module, name = job["name"].split(".")
    function = getattr(importlib.import_module(f"{__package__}.{module}"), name)
    if job["shallow"]:  # this worker ends with the job
        sys.setrecursionlimit(SHALLOW_RECURSION)
        vars(sys)["setrecursionlimit"] = lambda limit: None
    return json.dumps(_attempt(session, function, details))


def _attempt(session: Session, job: Callable[..., Outcome], details: dict[str, Any]) -> Outcome:
    """Run a job with streams of its own, which the student's code may replace or close."""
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


def check_syntax(session: Session, source: str) -> Outcome:
    """Return the first syntax error, in Python's own words."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(source, "<editor>", "exec", dont_inherit=True)
    except SyntaxError as error:
        form = python3_form(error)
        message = f"This reads as Python 2: {form}." if form else error.msg
        place = {"line": error.lineno or 1, "column": max((error.offset or 1) - 1, 0)}
        return {"syntax": {**place, "message": message}}
    return {}


def read_file(session: Session, name: str, content: list[int]) -> Outcome:
    """Return the text of a file from the student's disk, however their editor saved it."""
    return {"text": re.sub("\r\n?", "\n", decode(bytes(content), name).text)}
