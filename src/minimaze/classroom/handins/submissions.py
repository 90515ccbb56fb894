"""Who handed in which files, and when."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum

from minimaze.classroom.handins.archives import Entry


class Platform(Enum):
    NONE = ""
    CANVAS = "Canvas"
    MOODLE = "Moodle"
    MOODLE_GRADEBOOK = "Moodle's gradebook"
    BLACKBOARD = "Blackboard"
    BRIGHTSPACE = "Brightspace"
    GRADESCOPE = "Gradescope"


@dataclass(frozen=True)
class Person:
    """`ids` hold beyond one platform: a username, a student number, an email address."""

    name: str
    ids: tuple[str, ...] = ()


@dataclass
class Upload:
    """Files handed in at one time. Each comes with the name that the student's code knows it by.

    A folder that holds the whole upload has the name "".
    """

    entries: list[tuple[str, Entry]]
    time: datetime | None = None


@dataclass
class HandIn:
    """One row of the gradebook, under the name `student`. `uploads` has the latest last.

    `id` is the platform's own. Canvas also gives a `file_id`, and says only whether it `is_late`.
    `doubts` tell the instructor of another way to read the download.
    """

    student: str
    uploads: list[Upload]
    platform: Platform = Platform.NONE
    id: str = ""
    people: list[Person] = field(default_factory=list)
    file_id: str = ""
    is_late: bool = False
    doubts: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.people = self.people or [Person(self.student)]

    @property
    def is_anonymous(self) -> bool:
        """Canvas's id is then no user's."""
        return self.people[0].name == f"anon_{self.id}"

    @property
    def names(self) -> str:
        return " ".join(person.name for person in self.people)
