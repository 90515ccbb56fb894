"""The names, arguments and flags that the manual shows, and so promises, in public-api.txt."""

import argparse
import doctest
import importlib
import inspect
import re
from collections import Counter
from pathlib import Path

import pytest

from minimaze.agents import Analysis
from minimaze.arena import Lineup, Results
from minimaze.cli import COMMANDS
from minimaze.games import TicTacToe
from minimaze.pacman import Game, PacmanState, load_maze
from minimaze.pacman.recording import load_recording
from minimaze.search import alphabeta, solve

TESTS = Path(__file__).parent
MANUAL = (TESTS.parent / "docs/reference/api.md").read_text("utf-8")
SOURCE = TESTS.parent / "src"
WITH_EXAMPLES = [
    path.relative_to(SOURCE)
    for path in sorted(SOURCE.rglob("*.py"))
    if b">>> " in path.read_bytes()
]
FOR_MAINTAINERS = ("architecture", "benchmarks")
WORD = r"-*\w+(?:-[a-z]+)*"
MAZE = load_maze("testClassic")
LINEUP = Lineup(MAZE, "GreedyAgent")
# Some members exist only on an instance.
SAMPLES = {
    type(sample): sample
    for sample in (
        MAZE,
        Game(PacmanState(MAZE)),
        LINEUP,
        Results(LINEUP, range(1)),
        alphabeta(TicTacToe(), depth=1),
        Analysis(0, (), 0),
        solve(TicTacToe().result(1).result(2).result(3)),
        load_recording(TESTS / "pacman/samples/recording-v1.json"),
    )
}
MADE_BY_US = {
    "Analysis",
    "Duel",
    "MonteCarloResult",
    "Node",
    "Recording",
    "Result",
    "Results",
    "Solution",
    "State",
}


def listed_names():
    """Each module, name and its members, from the manual's two tables."""
    ours, _, course = MANUAL.partition("## Public names")[2].partition("## The course's API")
    for module, names, members in re.findall(r"^\|(.*)\|(.*`.*)\|(.*)\|$", ours, re.MULTILINE):
        if module.strip():
            current = module.strip("` ")
        for name in re.findall(r"(?<!a )`(\w+)`", names):
            yield current, name, re.findall(r"(?<!a )`(\w+)`", members)
    for module, names in re.findall(r"^\| `([a-z]\w+)` \|(.*)\|$", course, re.MULTILINE):
        for name in re.findall(r"(?<!has )`(\w+)`", names):
            yield f"minimaze.course.{module}", name, [] if module == "multiAgents" else None


def calls(name, value):
    """A line for the name, and one for each argument: its place, and whether it can be left out."""
    yield name
    is_made_by_users = inspect.isclass(value) and value.__name__ not in MADE_BY_US
    function = value.__init__ if is_made_by_users else value
    if inspect.isfunction(function) and function.__module__.startswith("minimaze"):
        parameters = [
            p for p in inspect.signature(function).parameters.values() if p.name != "self"
        ]
        for place, each in enumerate(parameters):
            by_place = f"{place}: " if each.kind is each.POSITIONAL_OR_KEYWORD else ""
            yield f"{name}({by_place}{each.name}{'' if each.default is each.empty else '='})"


def surface():
    for module, name, members in listed_names():
        value = getattr(importlib.import_module(module), name)
        yield from calls(f"{module}.{name}", value)
        if members is None and inspect.isclass(value):  # the course's classes are public whole
            members = [each for each in vars(value) if re.fullmatch("[a-zA-Z]+", each)]
        for member in members or ():
            found = getattr(SAMPLES.get(value, value), member)
            yield from calls(f"{module}.{name}.{member}", getattr(found, "__func__", found))
    for command in COMMANDS:
        parser = argparse.ArgumentParser(add_help=False)
        importlib.import_module(f"minimaze.cli.{command}").add_arguments(parser)
        for action in parser._actions:
            yield from (f"minimaze {command} {flag}" for flag in action.option_strings)


def shown_in_the_manual():
    """The part of the surface whose last name, argument or flag stands in the manual's code."""
    pages = [TESTS.parent / "README.md", *TESTS.parent.glob("docs/**/*.md")]
    texts = (page.read_text("utf-8") for page in pages if page.stem not in FOR_MAINTAINERS)
    code = " ".join(span for text in texts for span in re.findall(r"(?s)```.*?```|`.*?`", text))
    words = set(re.findall(WORD, code))
    return {line for line in surface() if re.findall(WORD, line)[-1] in words}


def test_every_promise_is_kept_and_every_new_one_is_written_down():
    promised = set((TESTS / "public-api.txt").read_text().splitlines())
    assert promised - set(surface()) == set(), "this breaks users' programs"
    assert shown_in_the_manual() - promised == set(), "add these to public-api.txt"
    assert promised - shown_in_the_manual() == set(), "the manual must show these"


def test_the_manual_lists_all_that_a_public_module_exports():
    listed = {name for _, name, _ in listed_names()} | {"MAX", "MIN", "CHANCE", "heapq", "random"}
    for module in {module for module, _, _ in listed_names()}:
        assert set(importlib.import_module(module).__all__) <= listed, module


def test_every_public_function_has_an_example():
    values = (getattr(importlib.import_module(module), name) for module, name, _ in listed_names())
    functions = filter(inspect.isfunction, values)
    assert [each.__name__ for each in functions if ">>>" not in (each.__doc__ or "")] == []


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=str)
def test_the_examples_in_docstrings(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
    failed, tried = doctest.testmod(importlib.import_module(name), optionflags=doctest.ELLIPSIS)
    assert tried
    assert not failed


def test_a_class_name_has_one_meaning():
    paths = (path for path in SOURCE.rglob("*.py") if path.name != "windows.py")  # posix.py's twin
    names = [n for path in paths for n in re.findall(r"(?m)^class (\w+)", path.read_text("utf-8"))]
    assert [name for name, count in Counter(names).items() if count > 1] == []
