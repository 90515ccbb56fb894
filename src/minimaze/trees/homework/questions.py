"""A practice question, and checking a typed answer to it."""

import re
from typing import NamedTuple

from minimaze.trees.source import MINUS


class PracticeQuestion(NamedTuple):
    """Something to ask. `answer` lists the words of the right answer, in any order."""

    prompt: str
    answer: list[str]
    hint: str

    def is_right(self, typed: str) -> bool:
        plain = re.sub(f"[{re.escape(MINUS)}]", "-", typed.upper())
        words = re.findall(r"-?[0-9.]*[0-9]|[^\W\d]+|[^\s,;+.]", plain)
        return set(words) - {"AND", "OR"} == {word.upper() for word in self.answer}
