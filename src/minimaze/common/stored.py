"""Read the JSON files that minimaze stores, and check their format, version and fields."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from typing import Any, NamedTuple, TypeVar

from minimaze.errors import MinimazeError

Value = TypeVar("Value")
_KINDS = {dict: "an object", list: "a list", str: "text", int: "a whole number"}


class FormatError(MinimazeError):
    """A stored file is not as minimaze writes it."""


class Format(NamedTuple):
    """The name and version of a kind of file. `fix` tells a user how to get such a file."""

    kind: str
    version: int
    fix: str = ""

    @property
    def header(self) -> dict[str, Any]:
        return {"format": f"minimaze-{self.kind}", "version": self.version}

    def parse(self, text: str | bytes) -> Any:
        """Return the JSON in a file's text, if it is of this format."""
        try:
            stored = json.loads(text)
        except (ValueError, RecursionError):
            stored = None
        self.check(stored)
        return stored

    def check(self, stored: Any) -> None:
        """Refuse JSON of another format, or of a version that this release does not know."""
        if not isinstance(stored, dict) or stored.get("format") != self.header["format"]:
            raise FormatError(f"this is not a minimaze {self.kind} file. {self.fix}")
        if (version := read_field(stored, "version", int)) > self.version:
            raise FormatError(
                f"it has the newer format {version}, and this minimaze reads up to "
                f"{self.version}. Upgrade minimaze."
            )


def load(kind: type[Value], stored: Any) -> Value:
    """Build a dataclass from JSON data. This reverses `dataclasses.asdict`."""
    import dacite  # only now, so that commands start quickly

    try:
        return dacite.from_dict(kind, stored, dacite.Config(cast=[Enum, tuple, frozenset]))
    except (dacite.DaciteError, AttributeError, TypeError, ValueError) as error:
        raise FormatError(f"it is damaged: {error}.") from None


def read_field(stored: Any, key: str, kind: type[Value]) -> Value:
    """Return the value of a key. Raise a FormatError if it is missing or of another type."""
    value = stored.get(key) if isinstance(stored, dict) else None
    if type(value) is not kind:
        raise FormatError(f'"{key}" is missing, or is not {_KINDS[kind]}.')
    return value


def read_choice(stored: Any, key: str, choices: Mapping[str, Value]) -> Value:
    """Return the choice that the word under `key` names, in any letter case."""
    word = str(stored.get(key)).strip().lower() if isinstance(stored, dict) else ""
    if word not in choices:
        raise FormatError(f'"{key}" must be one of: {", ".join(choices)}.')
    return choices[word]


@contextmanager
def reading(place: object) -> Iterator[None]:
    """Add a file's name, or a place in it, to the start of any FormatError in the block."""
    try:
        yield
    except FormatError as error:
        raise FormatError(f"{place}: {error}") from None
