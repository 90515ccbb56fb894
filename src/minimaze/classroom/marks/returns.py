"""The zip of feedback that Canvas and Moodle take back."""

import io
import zipfile
from collections.abc import Iterable
from typing import NamedTuple


class Feedback(NamedTuple):
    """One student's report, as a web page and as plain text."""

    page: str
    text: str


def feedback_zip(feedback: Iterable[tuple[str, Feedback]]) -> bytes:
    """Return the zip, with each student's feedback under their `feedback_name`."""
    return _zip((name, _content(name, each)) for name, each in feedback)


def _content(name: str, feedback: Feedback) -> bytes:
    """Return feedback that suits its file name. Canvas shows it under the hand-in's own name."""
    if name.lower().endswith((".html", ".htm")):
        return feedback.page.encode()
    if name.lower().endswith(".zip"):
        return _zip([("feedback.html", feedback.page.encode())])
    lines = [
        "The autograder's feedback. This is not your own file.",
        "",
        *feedback.text.splitlines(),
    ]
    start = "# " if name.lower().endswith(".py") else ""
    return "".join(f"{start}{line}".rstrip() + "\n" for line in lines).encode()


def _zip(files: Iterable[tuple[str, bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files:  # with no date, the same marks give the same zip
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
