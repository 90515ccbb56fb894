"""What a class run asks the instructor, and the file that holds the answers."""

import unicodedata
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from minimaze.common.files import read_text
from minimaze.common.words import printable
from minimaze.errors import MinimazeError

ANSWERS_FILE = "answers.txt"
ANSWERS_TEMPLATE = """\
# Answer the questions in index.html here, one line each. Then run the same command again.
#   grade: FILE              this file is its student's work
#   owner: PLACE = STUDENT   this file or folder is that student's (for a pair: ada & bo)
#   several: FOLDER          this folder holds the work of several students
#   ignore: PLACE            this file or folder is not work
"""
MAX_ANSWERS_BYTES = 1_000_000


class Topic(Enum):
    FILE = "file"
    OWNER = "owner"
    TIME = "time"


@dataclass(frozen=True)
class OpenQuestion:
    """A question for the instructor. `student` is a `Student.key` or "".

    Each of `answers` is a line that the instructor could put in the answers file.
    """

    topic: Topic
    student: str
    text: str
    answers: tuple[str, ...] = ()
    withholds_mark: bool = False


@dataclass
class Answers:
    """The instructor's answers. Files and folders are named by their paths in the download."""

    grade: set[str] = field(default_factory=set)
    owner: dict[str, str] = field(default_factory=dict)
    several: set[str] = field(default_factory=set)
    ignore: set[str] = field(default_factory=set)


def read_answers(path: Path) -> Answers:
    """Read the answers file. If there is none, nothing is answered."""
    answers = Answers()
    sets = {"grade": answers.grade, "several": answers.several, "ignore": answers.ignore}
    text = read_text(path, MAX_ANSWERS_BYTES) if path.exists() else ""
    text = unicodedata.normalize("NFC", text)  # as the download's names are; a Mac's may not be
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        word, _, rest = line.partition(":")
        word = word.strip().lower()
        place, _, student = rest.rpartition("=") if word == "owner" else (rest, "", "")
        place = place.strip().strip('"').replace("\\", "/").strip("/")
        if word == "owner" and place and student.strip():
            answers.owner[place] = student.strip()
        elif word in sets and place:
            sets[word].add(place)
        elif line and not line.startswith("#"):
            raise MinimazeError(
                f"{path}, line {number}: cannot read {printable(line[:60])!r}. Write "
                "`grade: FILE`, `owner: PLACE = STUDENT`, `several: FOLDER` or `ignore: PLACE`."
            )
    return answers
