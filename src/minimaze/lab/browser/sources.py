"""Reading the student's files without running them."""

import tempfile
import warnings
from pathlib import Path

from minimaze.common.files import read_text
from minimaze.errors import MinimazeError
from minimaze.lab.browser.session import Outcome, Session
from minimaze.usercode.tracebacks import python3_form


def check(session: Session, source: str) -> Outcome:
    """The first syntax error, as Python itself words it."""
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


def decode(session: Session, name: str, content: list[int]) -> Outcome:
    """The text of a file from the student's disk, however their editor saved it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(bytes(content))
        try:
            return {"text": read_text(path, len(content))}
        except MinimazeError as error:
            return {"error": str(error).replace(str(path), name)}
