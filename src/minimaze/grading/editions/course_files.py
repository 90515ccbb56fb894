"""Choosing the files of an instructor's folder that its own grader needs, and no others.

A student's code runs beside these files, so a solution, a roster or a note must stay out.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from minimaze.course.multiAgents import SOLVED
from minimaze.grading.cases.fields import plain
from minimaze.usercode.loader import ENGINE_MODULES

# The courses give students these. In some projects, only the students' own files import them.
LIBRARY = (
    *ENGINE_MODULES,
    *("learningAgents", "featureExtractors", "mdp", "environment"),
    *("busters", "distanceCalculator", "bayesNet", "hunters"),
)
# Patterns, and not a syntax tree, because the files may be Python 2.
_COMMENT = re.compile(r'(?s)""".*?"""|#[^\n]*')
_IMPORT = re.compile(
    r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)[\w. ]* import|import[ \t]+([\w., ]+))"
)
_LOAD = re.compile(r"""(?i)(?:load|import)\w*\(\s*['"](\w+)['"]""")
_QUOTED = re.compile(r"""['"]([\w./ -]+)['"]""")
_FOLDER = re.compile(r"""['"](?:\./)?([\w-]+)/|(?:join|listdir|Path)\(\s*['"]([\w-]+)['"]""")


def imports(code: str) -> set[str]:
    """Return the top-level names of the modules that the code imports, or loads by their names."""
    code = _COMMENT.sub("", code)
    listed = (first or several for first, several in _IMPORT.findall(code))
    names = (name for each in listed for name in re.findall(r"(?:^|,)\s*(\w+)", each))
    return {*names, *_LOAD.findall(code)}


def reachable(starts: Iterable[str], sources: Mapping[str, str]) -> set[str]:
    """Return the modules among `sources` that `starts` lead to by imports, with the starts."""
    found = [name for name in starts if name in sources]
    for name in found:
        found += sorted(imports(sources[name]) & sources.keys() - {*found})
    return set(found)


def library_modules(names: Iterable[str]) -> list[str]:
    """Return those of the names that are the courses' engine or library, however they are spelt."""
    library = set(map(plain, LIBRARY))
    return [name for name in names if plain(name) in library]


def named_files(code: str, tests: str) -> Iterator[str]:
    """Yield the names of the files and folders that a grader's code or its tests may open."""
    code = _COMMENT.sub("", code)
    for text in (code, tests):
        yield from (PurePosixPath(name).name for name in _QUOTED.findall(text))
        yield from ("".join(folder) + "/" for folder in _FOLDER.findall(text))


def python_sources(files: Mapping[str, bytes]) -> dict[str, str]:
    """Return the text of each top-level module among the files, by its name."""
    modules = {name[:-3]: content for name, content in files.items() if name.endswith(".py")}
    return {name: text.decode("latin-1") for name, text in modules.items() if "/" not in name}


def staff_modules(files: Mapping[str, bytes]) -> set[str]:
    """Return the modules that a grader compares the work with, which students may not import."""
    sources = python_sources(files)
    answer = re.compile(rf"(?m)^(?:class|def) (?:{'|'.join(SOLVED)})\b")
    loaded = {name for code in sources.values() for name in _LOAD.findall(_COMMENT.sub("", code))}
    staff = {name for name, code in sources.items() if name in loaded or answer.search(code)}
    return staff - reachable(library_modules(sources), sources)
