"""The syntax of `.test`, `.solution` and `CONFIG` files. Nothing in them is ever executed."""

import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path

from minimaze.common.files import read_text
from minimaze.errors import MinimazeError, unknown_name

MAX_FILE_BYTES = 5_000_000
_HIDING_WORDS = ("visibility", "visible", "hidden", "hide", "secret", "private", "public", "show")
_FIELD = re.compile(r'([^":]+):\s*(?:"([^"]*)"|(""")|"""([^"]*)""")')


class BrokenTestError(MinimazeError):
    """A test's own files are at fault, so nobody is graded on it."""


class WrongKeyError(BrokenTestError):
    """A key is unknown. This stops the run even where a course's own grader could go on."""


class Fields:
    """A file's `key: "value"` pairs. Keys are found in any letter case, with `_` or without."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.source = read_text(path, MAX_FILE_BYTES)
        self._values: dict[str, str] = {}
        self._lines: dict[str, int] = {}  # where each value starts
        self._keys: dict[str, int] = {}  # as they are typed, with their lines
        lines = enumerate(self.source.split("\n"), start=1)
        for number, line in lines:
            if not (line := line.partition("#")[0].strip()):
                continue
            if not (match := _FIELD.fullmatch(line)):
                raise self.error_at(
                    number, f'cannot read {line[:60]!r}. Write key: "value", in straight quotes.'
                )
            if _looks_like_visibility(key := plain(match[1])):
                raise WrongKeyError(
                    f"{path}, line {number}: unknown key {match[1].strip()!r}. Did you mean "
                    'visibility? To hide a test, write visibility: "hidden".'
                )
            self._keys[match[1].strip()] = number
            self._values[key] = (
                self._block(number, lines) if match[3] else match[2] or match[4] or ""
            )
            self._lines[key] = number + bool(match[3])

    def _block(self, start: int, lines: Iterator[tuple[int, str]]) -> str:
        block: list[str] = []
        for _, line in lines:
            if line.strip() == '"""':
                return "\n".join(block)
            if '"""' in line and re.fullmatch(r'\w+:\s*"""', line.strip()):
                break
            block.append(line)
        raise self.error_at(start, 'this block never ends. Close it with """ on a line of its own.')

    def check_keys(self, known: Collection[str], is_read_by_course: Callable[[str], bool]) -> None:
        """Raise an error for a key that neither minimaze nor the course's own grader reads."""
        plain_keys = set(map(plain, known))
        for key, line in self._keys.items():
            if plain(key) not in plain_keys and not is_read_by_course(key):
                problem = unknown_name("key", key[:60], known)
                raise WrongKeyError(f"{self.path}, line {line}: {problem}")

    def __contains__(self, key: str) -> bool:
        return plain(key) in self._values

    def spelling(self, *keys: str) -> str:
        """Return the first of these keys that the file has, or else the first of all."""
        return next((key for key in keys if key in self), keys[0])

    def raw(self, key: str) -> str:
        """Return a value with its spaces and line breaks."""
        if key not in self:
            last = self.source.rstrip().count("\n") + 1
            raise self.error_at(last, f'the file ends with no {key}. Add {key}: "...".')
        return self._values[plain(key)]

    def text(self, key: str, default: str | None = None) -> str:
        return default if default is not None and key not in self else self.raw(key).strip()

    def whole(self, key: str, low: int, high: int) -> int:
        text = self.text(key)
        if not (re.fullmatch(r"[-+]?\d{1,30}", text) and low <= int(text) <= high):
            raise self.error(key, f"{key} is {text!r}. Give a whole number, {low:,} to {high:,}.")
        return int(text)

    def choice(self, key: str, choices: Collection[str], default: str) -> str:
        """Return one of `choices`, whatever its letter case, blanks and hyphens."""
        text = self.text(key, "") or default
        for choice in choices:
            if plain(choice) == plain(text):
                return choice
        raise self.error(key, f"{key} is {text!r}. Write one of: {', '.join(choices)}.")

    def numbers(self, key: str) -> tuple[float, ...]:
        return tuple(self.number(word, self.line(key)) for word in self.text(key, "").split())

    def number(self, word: str, line: int) -> float:
        try:
            if not math.isnan(value := float(word)):
                return value
        except ValueError:
            pass
        raise self.error_at(line, f"{word!r} is not a number. Write one such as -2.5.")

    def rows(self, key: str) -> list[tuple[int, str]]:
        """Return a value's lines that are not blank, with their numbers in the file."""
        lines = enumerate(self.raw(key).split("\n"), start=self.line(key))
        return [(number, line.strip()) for number, line in lines if line.strip()]

    def line(self, key: str) -> int:
        return self._lines.get(plain(key), 1)

    def error(self, key: str, problem: str) -> BrokenTestError:
        return self.error_at(self.line(key), problem)

    def error_at(self, line: int, problem: str) -> BrokenTestError:
        problem = re.sub(r"(\S{200})\S+", r"\1...", problem)  # it may quote a very long word
        return BrokenTestError(f"{self.path}, line {line}: {problem}")


@lru_cache(maxsize=1024)
def plain(word: str) -> str:
    """Return a key in lower case, without blanks, hyphens or underscores."""
    return re.sub(r"[\s_-]", "", word.lower())


@lru_cache(maxsize=1024)
def _looks_like_visibility(key: str) -> bool:
    """Return whether a key was meant as `visibility`. Ignoring it would reveal a test."""
    return key != "visibility" and bool(get_close_matches(key[:60], _HIDING_WORDS, cutoff=0.8))


def format_fields(values: Mapping[str, object]) -> str:
    """Return the text that `Fields` reads back. A list becomes a block."""
    return "".join(
        "\n".join([f'{key}: """', *value, '"""\n'])
        if isinstance(value, list)
        else f'{key}: "{value}"\n'
        for key, value in values.items()
    )
