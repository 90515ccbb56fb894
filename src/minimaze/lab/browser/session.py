"""What every job has at hand: the course's settings, the student's files, and the page."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from minimaze.pacman.courses import COURSES
from minimaze.usercode.loader import install_modules

Outcome = dict[str, Any]  # as protocol.ts has it


class Session:
    """`alarm(seconds)` has TimeIsUp raised in the running code after that time."""

    def __init__(
        self, root: Path, tell: Callable[[str], None], alarm: Callable[[float], None]
    ) -> None:
        settings = json.loads((root / "settings.json").read_bytes())
        self.course = COURSES[settings["course"]]
        self.level: int = settings["level"]
        self.questions: str | None = settings["question"]
        self.main_file: str = settings["main_file"]
        self.folder = root / "course"
        self.alarm = alarm
        self.files: dict[str, str] = {}
        self._tell = tell
        self.folder.mkdir(exist_ok=True)
        os.chdir(self.folder)
        install_modules()  # with the edition's names, before any run that would undo them

    def tell(self, **news: Any) -> None:
        self._tell(json.dumps(news))

    def write_files(self, files: dict[str, str]) -> None:
        """Put the student's files beside the course's, in place of the last run's."""
        os.chdir(self.folder)
        for name in self.files:
            Path(name).unlink(missing_ok=True)
        for name, text in files.items():
            Path(name).write_text(text, encoding="utf-8", errors="replace")
        self.files = files

    def failure(self, message: str) -> Outcome:
        """The message, and the last of the student's lines that its traceback names."""
        message = message.replace(f"{self.folder}/", "")
        outcome: Outcome = {
            "error": message[:1].upper() + message[1:] if message.startswith("your") else message
        }
        for file, number in re.findall(r'File "([^"]+)", line (\d+)', message):
            if file in self.files:
                source = self.files[file].split("\n")[int(number) - 1 : int(number)]
                outcome["place"] = {"file": file, "line": int(number), "source": "".join(source)}
        return outcome
