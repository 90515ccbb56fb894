"""Read the values of flags: numbers, lists, and an agent's options after `-a`."""

import argparse
import inspect
import math
from collections.abc import Callable
from typing import Any, TypeVar

from minimaze.errors import MinimazeError, unknown_name

Number = TypeVar("Number", int, float)


class CommaList(argparse.Action):
    """Reads `-q q1 -q q2` as `-q q1,q2`. By default, argparse would keep only the last."""

    def __call__(self, _: Any, flags: Any, value: Any, option_string: str | None = None) -> None:
        earlier = getattr(flags, self.dest)
        setattr(flags, self.dest, f"{earlier},{value}" if earlier else value)


def whole(low: int, high: float = math.inf) -> Callable[[str], int]:
    return _within(int, "a whole number", low, high)


def decimal(low: float, high: float = math.inf) -> Callable[[str], float]:
    return _within(float, "a number", low, high)


def _within(
    convert: Callable[[str], Number], kind: str, low: float, high: float
) -> Callable[[str], Number]:
    def parse(text: str) -> Number:
        try:
            value = convert(text)
            if low <= value <= high and abs(value) != math.inf:
                return value
        except ValueError:
            pass
        span = f"of {low:,} or more" if high == math.inf else f"from {low:,} to {high:,}"
        raise argparse.ArgumentTypeError(f"needs {kind} {span}, not {text!r}")

    return parse


Options = dict[str, Any]


class OptionError(MinimazeError):
    """An agent's option is malformed, or its value is out of range."""


def parse_options(text: str | None) -> Options:
    """Read an agent's options: `depth=3,fast` gives `{"depth": "3", "fast": 1}`."""
    options: Options = {}
    for item in filter(str.strip, (text or "").split(",")):
        key, equals, value = map(str.strip, item.partition("="))
        if not key.isidentifier():
            raise OptionError(f"cannot read the agent option {item!r}. Write key=value,key=value.")
        if key in options:
            raise OptionError(f"the agent option {key} is given twice. Keep one.")
        options[key] = value if equals else 1
    return options


def format_options(options: Options) -> str:
    """Return the options as the text that `parse_options` reads."""
    return ",".join(key if value == 1 else f"{key}={value}" for key, value in options.items())


def option_names(agent_class: type) -> list[str] | None:
    """Return the keywords that a constructor takes, or None if it takes any keyword."""
    parameters = inspect.signature(agent_class).parameters.values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return None
    return [p.name for p in parameters if p.kind is not p.VAR_POSITIONAL]


def check_options(agent_class: type, options: Options) -> None:
    known = option_names(agent_class)
    for key in options:
        if known is not None and key not in known:
            raise unknown_name(f"{agent_class.__name__} option", key, known)


def number_option(name: str, value: object, parse: Callable[[str], Number]) -> Number:
    """Convert an agent's option with `parse`, such as `whole(1)`. An error names the option."""
    try:
        return parse(str(value))
    except argparse.ArgumentTypeError as error:
        raise OptionError(f"the agent option {name} {error}.") from None
