"""What every job can use: the course's settings, the student's files, and messages to the page."""

import json
import math
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from minimaze.errors import MinimazeError
from minimaze.grading.in_process import TimeIsUp
from minimaze.pacman.courses import COURSES
from minimaze.usercode.loader import install_modules

Outcome = dict[str, Any]  # JSON for the page; web/protocol.ts has its fields
Form = dict[str, str]  # the fields of one of the page's forms


def whole_number(field: str) -> int:
    """Return the whole number in a form's field. A browser also lets 2.0 and 1e2 through."""
    return int(float(field))


class Session:
    """One worker's state. `alarm(seconds)` raises TimeIsUp in the running code after that time."""

    def __init__(
        self, root: Path, tell: Callable[[str], None], alarm: Callable[[float], None]
    ) -> None:
        settings = json.loads((root / "settings.json").read_bytes())
        self.course = COURSES[settings["course"]]
        self.main_file: str = settings["main_file"]
        self.folder = root / "course"
        self.alarm = alarm
        self.files: dict[str, str] = {}
        self._tell = tell
        self.folder.mkdir(exist_ok=True)
        os.chdir(self.folder)
        install_modules()  # with the edition's names, before any run that would undo them

    def tell(self, **news: object) -> None:
        """Send news to the page while the job runs."""
        self._tell(json.dumps(news))

    @contextmanager
    def time_limit(self, seconds: float) -> Iterator[None]:
        """End the student's code in this block if it takes too long."""
        self.alarm(seconds)
        try:
            yield
        except TimeIsUp:
            raise MinimazeError(f"your code ran for more than {seconds:g} seconds.") from None
        finally:
            self.alarm(math.inf)

    def write_files(self, files: dict[str, str]) -> None:
        """Write the student's files beside the course's, in place of the last run's."""
        os.chdir(self.folder)
        for name in self.files:
            Path(name).unlink(missing_ok=True)
        for name, text in files.items():
            Path(name).write_text(text, encoding="utf-8", errors="replace")
        self.files = files

    def place(self, file: str, line: int | None) -> Outcome | None:
        """Return a line of the student's for the editor to mark, or None if it is not theirs."""
        if not line or file not in self.files:
            return None
        source = "".join(self.files[file].split("\n")[line - 1 : line])
        return {"file": file, "line": line, "source": source}

    def failure(self, message: str) -> Outcome:
        """Return an error, with the last of the student's lines that its traceback names."""
        message = message.replace(f"{self.folder}/", "")
        named = re.findall(r'File "([^"]+)", line (\d+)', message)
        places = (self.place(file, int(line)) for file, line in reversed(named))
        return {
            "error": re.sub("^your", "Your", message),
            "place": next(filter(None, places), None),
        }
