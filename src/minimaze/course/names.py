"""The names that a course's edition uses for the course API, such as `get_action`.

The course API keeps its own names. An edition's are added beside them, once, before any user's
file is loaded, so both spellings work and none of our code needs to know which is in use.
"""

import functools
import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any

from minimaze.pacman.edition import Edition

_in_use: Edition | None = None


def edition_in_use() -> Edition:
    return _in_use or _STANDARD


def is_chosen() -> bool:
    return _in_use is not None


def choose(edition: Edition | None) -> None:
    global _in_use
    _in_use = edition


def respell(owner: ModuleType | type) -> None:
    """Give a module or class of ours the edition's names. A module's classes get them too."""
    names = edition_in_use().names
    if isinstance(owner, type):
        for ours in names.keys() & inspect.get_annotations(owner).keys() - vars(owner).keys():
            setattr(owner, names[ours], _same_attribute(ours))
        for ours in names.keys() & vars(owner).keys():
            if names[ours] not in vars(owner):
                setattr(owner, names[ours], _respelt(vars(owner)[ours]))
        for subclass in list[type](owner.__subclasses__()):
            if subclass.__module__.startswith("minimaze."):
                respell(subclass)
        return
    for ours in owner.__all__:
        if ours in names and names[ours] not in owner.__all__:
            setattr(owner, names[ours], _respelt_later(owner, ours))
            vars(owner)["__all__"] = [*owner.__all__, names[ours]]  # leave the old list unchanged
        elif isinstance(member := vars(owner).get(ours), type):
            respell(member)


def respell_agent(agent_class: type) -> None:
    """Give an agent's methods both names, such as `get_action` and `getAction`."""
    own = vars(agent_class)
    for ours, theirs in edition_in_use().names.items():
        if theirs in own and ours not in own:
            setattr(agent_class, ours, own[theirs])
        elif ours in own and theirs not in own and agent_class.__module__.startswith("minimaze."):
            setattr(agent_class, theirs, own[ours])


def same_attribute_as_theirs(owner: type, ours: str) -> None:
    """Make our name for an attribute an alias of the edition's name."""
    if (theirs := edition_in_use().spell(ours)) != ours:
        setattr(owner, ours, _same_attribute(theirs))
        if theirs in vars(owner):  # a second `respell` made a copy, which would call itself
            delattr(owner, theirs)


def _same_attribute(name: str) -> property:
    return property(lambda self: getattr(self, name), lambda self, new: setattr(self, name, new))


def _respelt(member: Any) -> Any:
    """Return the member, wrapped if it must accept the edition's names for its parameters."""
    if isinstance(member, staticmethod):
        return staticmethod(_respelt(member.__func__))
    names = edition_in_use().names
    if not inspect.isfunction(member) or not names.keys() & inspect.signature(member).parameters:
        return member
    return functools.wraps(member)(_taking_their_keywords(member))


def _respelt_later(module: ModuleType, name: str) -> Any:
    """Return a function that takes the edition's keywords, without importing a lazy one yet."""
    if name in vars(module):
        return _respelt(vars(module)[name])
    return _taking_their_keywords(lambda *given, **named: getattr(module, name)(*given, **named))


def _taking_their_keywords(function: Callable[..., Any]) -> Callable[..., Any]:
    ours = {theirs: name for name, theirs in edition_in_use().names.items()}

    def call(*given: Any, **named: Any) -> Any:
        if named:
            return function(*given, **{ours.get(key, key): value for key, value in named.items()})
        return function(*given)

    return call


_STANDARD = Edition()
