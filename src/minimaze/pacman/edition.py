"""A course's edition of the assignment: its rules, its names, and its students' files."""

import re
from dataclasses import dataclass, field

from minimaze.pacman.rules import STANDARD_RULES, Rules

STUDENT_FILE = "multiAgents.py"


@dataclass(frozen=True)
class Edition:
    """`names` maps each name of the course API that the edition spells otherwise to its own.

    The first of `student_files` holds the agents.
    """

    rules: Rules = STANDARD_RULES
    names: dict[str, str] = field(default_factory=dict)
    student_files: tuple[str, ...] = (STUDENT_FILE,)

    def spell(self, name: str) -> str:
        """The edition's word for one of the course API's names."""
        return self.names.get(name, name)

    def reword(self, text: str) -> str:
        """A message, with the course API's names in it spelt the edition's way.

        >>> Edition(names={"getAction": "get_action"}).reword("getAction returned None.")
        'get_action returned None.'
        """
        return re.sub(r"\w+", lambda word: self.spell(word[0]), text)
