"""Telling the user's code from ours, and showing an error with only the user's frames."""

import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from minimaze.common.options import OptionError
from minimaze.common.packages import OPTIONAL, how_to_install
from minimaze.errors import MinimazeError, UnknownNameError

MAX_FRAMES = 12
_LIBRARIES = (
    Path(__file__).parents[1],
    Path(traceback.__file__).parent,
    Path(sys.base_prefix, "DLLs"),
)
_NOT_THE_USERS = (
    "<frozen ",
    *(f"{form}{os.sep}" for folder in _LIBRARIES for form in (folder, folder.resolve())),
)
_INSTALLED = re.compile(r"[\\/](site|dist)-packages[\\/]")

# What a line that will not compile looks like in Python 2, and its Python 3 form.
_OLD_SYNTAX = {
    r"\bprint\b\s*[^\s(=]": "write print(...), with brackets",
    r"\bexcept\b[^:]*,\s*\w+\s*:": "write `except Error as name:`",
    r"\braise\s+[\w.]+\s*,": 'write `raise Error("message")`',
    r"\blambda\s*\(|\bdef\s+\w+\s*\((?:[^()=]*,)?\s*\(": "take one parameter and unpack it inside",
    r"<>": "write != for <>",
    r"`.+`": "write repr(x) for `x`",
    r"\b\d+[lL]\b": "leave the L off the number",
    r"(?<![\w.])0\d+\b": "write an octal number as 0o17",
    r"\bur['\"]": "write r'...' for ur'...'",
    r"\bexec\s+[^\s(]": "write exec(...), with brackets",
}
# The error that Python 3 gives for code written for Python 2, and the Python 3 form.
_OLD_NAMES = {
    r"name 'xrange'": "write range for xrange",
    r"name 'raw_input'": "write input for raw_input",
    r"name '(unicode|basestring)'": "write str",
    r"name 'long'": "write int for long",
    r"name 'reduce'": "add `from functools import reduce`",
    r"name 'cmp'|'cmp' is an invalid|argument 'cmp'": "sort with key=, and compare with < and >",
    r"'maxint'": 'write sys.maxsize, or float("inf"), for sys.maxint',
    r"attribute 'has_key'": "write `key in d` for d.has_key(key)",
    r"attribute 'iter(items|keys|values)'": "write items(), keys() or values()",
    r"'time' has no attribute 'clock'": "write time.perf_counter() for time.clock()",
    r"'(map|filter|zip|range|dict_\w+)' (object|has no len)": "wrap it in list(...)",
    r"No module named 'Queue'": "write `import queue`",
    r"No module named 'sets'": "use the built-in set",
    r"inconsistent use of tabs": "indent with spaces only",
}
# This error comes from a missing return as often as from Python 2.
_NONE_COMPARED = (
    "None has no order in Python 3. Look for a function that ends without a return, "
    'or start from -float("inf") in place of None.'
)


class UserCodeError(MinimazeError):
    """The user's code failed. The message holds their traceback."""


@contextmanager
def users_code() -> Iterator[None]:
    """Turn whatever the user's code raises into an error that shows only their frames."""
    try:
        yield
    except (UnknownNameError, OptionError, UserCodeError):
        raise  # a mistake on the command line, or one that is described already
    except Exception as error:
        if isinstance(error, MinimazeError) and not users_frames(error):
            raise
        raise UserCodeError(describe(error)) from error


def is_users_file(file: str | Path | None) -> bool:
    """Return whether a file or a folder is not Python's, a package's or minimaze's."""
    name = f"{file}{os.sep}"
    return bool(file) and not name.startswith(_NOT_THE_USERS) and not _INSTALLED.search(name)


def users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames = traceback.extract_tb(error.__traceback__)
    return [frame for frame in frames if is_users_file(frame.filename)]


def describe(error: BaseException) -> str:
    """Return the traceback with only the user's frames, and any advice."""
    frames = users_frames(error)
    lines = traceback.format_list(frames[-MAX_FRAMES:])
    if isinstance(error, SyntaxError):  # it has a place of its own, which is in no frame
        lines += traceback.format_exception_only(type(error), error)[:-1]
    heading = "your code failed.\nTraceback (most recent call last):\n"
    return (
        (heading if frames or isinstance(error, SyntaxError) else "")
        + "".join(lines)
        + summary(error)
    )


def summary(error: BaseException) -> str:
    """Return the traceback's last line, with advice such as how to write it in Python 3."""
    frames = users_frames(error)
    lines = traceback.format_exception_only(type(error), error)
    text = "".join(lines[-1:] if isinstance(error, SyntaxError) else lines)
    text = re.sub(r"^minimaze\.[\w.]*\.", "", text)
    if form := python3_form(error):
        line = error.lineno if isinstance(error, SyntaxError) else frames and frames[-1].lineno
        text += f"Line {line} reads as Python 2, and minimaze runs Python 3: {form}."
    elif isinstance(error, ModuleNotFoundError) and frames:
        text += _missing_package(error)
    if re.search("'[<>]=?' not supported .*'NoneType'", _text(error)):
        text += _NONE_COMPARED
    if isinstance(error, SyntaxError) and re.search("utf-8|null bytes", str(error), re.IGNORECASE):
        text += "Save the file as UTF-8."
    return text.rstrip()


def _text(error: BaseException) -> str:
    """Return the error's text, even if its `__str__` raises."""
    return traceback.format_exception_only(type(error), error)[-1]


def _missing_package(error: ModuleNotFoundError) -> str:
    name = (error.name or "").partition(".")[0]
    if name == "minimaze" or name in sys.stdlib_module_names:
        return ""
    if sys.platform == "emscripten":
        return f"The package {name} is missing. The lab has only Python's standard library."
    if name not in OPTIONAL:
        return f"There is no {name}.py beside your file, and no package {name} is installed."
    return (
        f"The package {name} is not installed. Do without it, or get it with: "
        f"{how_to_install(name)}"
    )


def python3_form(error: BaseException) -> str | None:
    forms = [form for sign, form in _OLD_NAMES.items() if re.search(sign, _text(error))]
    if isinstance(error, SyntaxError):
        forms += [form for sign, form in _OLD_SYNTAX.items() if re.search(sign, error.text or "")]
    return forms[0] if forms else None
