"""The ways in which a student's code can give no answer, and describing its exceptions."""

import errno
import os
import re
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from minimaze.diagnosis import treestate
from minimaze.errors import UnknownNameError
from minimaze.grading.ghosts import ChangedEngineError
from minimaze.usercode import tracebacks

MAX_FAULT = 3_000  # characters


class FaultKind(str, Enum):
    """Why a student's code gave no answer. Most values are also the id of a diagnosis."""

    BORROWED_CODE = "borrowed-code"
    BUDGET = "budget"
    CHANGED_ENGINE = "changed-engine"
    CRASH = "crash"
    DISK_FULL = "disk-full"
    EARLY_EVALUATION = "early-evaluation"
    EXIT_CALLED = "exit-called"
    IMPORT_ERROR = "import-error"
    INPUT_CALLED = "input-called"
    MISSING = "missing"
    NO_ACTION = "no-action"
    OUT_OF_MEMORY = "out-of-memory"
    PACMAN_ONLY_METHOD = "pacman-only-method"
    RUNAWAY_RECURSION = "runaway-recursion"
    STUB = "stub"
    TOO_SLOW = "too-slow"

    def __str__(self) -> str:
        return self.value


class Fault(NamedTuple):
    """Why the code gave no answer, and where in the student's files, if that is known."""

    kind: FaultKind
    message: str
    file: str = ""  # relative to the folder of the graded file
    line: int | None = None
    error: str = ""  # the last line of the traceback, with any advice


class InputError(EOFError):
    pass


class MissingAgentError(Exception):
    pass


class TimeIsUp(BaseException):
    """Raised in code that runs in the grader's own process, and so cannot be killed."""


_KINDS: dict[type[BaseException], FaultKind] = {
    NotImplementedError: FaultKind.STUB,
    RecursionError: FaultKind.RUNAWAY_RECURSION,
    MemoryError: FaultKind.OUT_OF_MEMORY,
    SystemExit: FaultKind.EXIT_CALLED,
    InputError: FaultKind.INPUT_CALLED,
    TimeIsUp: FaultKind.TOO_SLOW,
    ChangedEngineError: FaultKind.CHANGED_ENGINE,
    MissingAgentError: FaultKind.MISSING,
    UnknownNameError: FaultKind.MISSING,  # such as the function that evalFn names
    treestate.PacmanOnlyError: FaultKind.PACMAN_ONLY_METHOD,
    treestate.NoEvaluationError: FaultKind.EARLY_EVALUATION,
}


def fault_of(error: BaseException, folder: Path) -> Fault:
    """Describe an exception of the student's code, which lies in `folder`."""
    if isinstance(error, tracebacks.UserCodeError):
        if not error.__cause__:
            return Fault(FaultKind.NO_ACTION, str(error))
        error = error.__cause__
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Fault(FaultKind.DISK_FULL, str(error))
    kind = next(
        (kind for cause, kind in _KINDS.items() if isinstance(error, cause)), FaultKind.CRASH
    )
    if isinstance(error, MissingAgentError | ChangedEngineError):
        return Fault(kind, str(error))

    frames = tracebacks.users_frames(error)
    places = [(frame.filename, frame.lineno) for frame in frames]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    own = [(Path(name), line) for name, line in places if Path(name).is_relative_to(folder)]
    file, line = (own[-1][0].relative_to(folder).as_posix(), own[-1][1]) if own else ("", None)

    def tidy(text: str) -> str:
        text = text.replace("PacmanOnlyError", "AttributeError").replace(f"{folder}{os.sep}", "")
        return text if len(text) < MAX_FAULT else f"{text[: MAX_FAULT - 500]}\n...{text[-500:]}"

    text = tracebacks.describe(error).removeprefix("your code failed.\n")
    text = re.sub(r"(?m)^ *[~^]+\n(?=  File )", "", text)  # only the last frame needs its marks
    if kind is FaultKind.RUNAWAY_RECURSION:
        where = f" in {frames[-1].name} ({Path(file).name}, line {line})" if own else ""
        text = f"RecursionError: the calls never stop{where}."
    elif kind is FaultKind.EXIT_CALLED:
        text += "\nYour code called sys.exit()."
    elif kind is FaultKind.MISSING:
        return Fault(kind, tidy(str(error)), file, line, tidy(str(error)))
    return Fault(kind, tidy(text), file, line, tidy(tracebacks.summary(error)))
