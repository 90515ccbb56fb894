"""Making one assignment's lab as the files of a static site, and previewing it."""

import errno
import hashlib
import inspect
import json
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path, PurePosixPath
from typing import Any

from minimaze import __version__
from minimaze.classroom.publish.bundle import Bundle, Files
from minimaze.classroom.publish.contents import HANDOUT, Contents
from minimaze.classroom.publish.starter import targets
from minimaze.classroom.publish.wheel import zip_of
from minimaze.common.stored import Format
from minimaze.common.templating import render
from minimaze.common.words import counted, plain_name
from minimaze.course import game, ghostAgents, util
from minimaze.course.state import GameState
from minimaze.errors import MinimazeError
from minimaze.grading.assignment import EVERY_LEVEL
from minimaze.grading.cases.suite import GameCase, PlayCase, Question, TreeCase
from minimaze.lab.node import PYODIDE, build_runtime
from minimaze.pacman import PacmanState
from minimaze.pacman.catalogue import BUILT_IN, mazes_in
from minimaze.pacman.edition import Edition
from minimaze.trees.homework.duel import DUEL_STARTER
from minimaze.trees.reports import ALGORITHMS
from minimaze.usercode.loader import ENGINE_MODULES

LAB = Bundle(Format("lab", 1), "lab.json")
# What the reference and the editor's completion cover. A student's code gets objects of the first.
_API_OBJECTS = (GameState, game.AgentState, game.Grid)
_API_NAMESPACES = (game.Directions, game.Actions, util)


def site_files(contents: Contents, title: str) -> Files:
    """Return every file of the site, by its path."""
    own, edition = contents.course_files, contents.suite.edition
    main_file = edition.student_files[0]
    archive = {f"course/{name}": content for name, content in own.items() if name != HANDOUT}
    archive["settings.json"] = json.dumps(
        {"course": contents.course.name, "main_file": main_file}
    ).encode()

    built = build_runtime(contents.tree_tools) | {"course.zip": zip_of(archive)}
    offline_script = built.pop("offline.js")
    paths = _hashed_paths(built)
    downloads = ["pyodide.asm.wasm", "pyodide-lock.json", "library.zip", "engine.zip", "course.zip"]
    modules = {*sys.stdlib_module_names, *map(edition.spell, ENGINE_MODULES), "minimaze"}
    settings = {
        "key": contents.course.name,
        "mainFile": main_file,
        "starter": contents.starters,
        "reserved": sorted(
            name.lower() for name in {*own, *(f"{m}.py" for m in modules)} if "/" not in name
        ),
        "api": [_api_group(owner, edition) for owner in (*_API_OBJECTS, *_API_NAMESPACES)],
        "worker": paths["worker.js"],
        "runtime": {
            "pyodide": paths["pyodide.asm.wasm"].removesuffix("pyodide.asm.wasm"),
            "library": paths["library.zip"],
            "archives": [paths["engine.zip"], paths["course.zip"]],
            "bytes": sum(len(built[name]) for name in downloads),
        },
    }
    page = _page(contents, title, settings, paths).encode()
    site = {"edition": _digest(page), "files": sorted(paths.values())}
    return {
        "index.html": page,
        "offline.js": f"const SITE = {json.dumps(site)};\n".encode() + offline_script,
        **{paths[name]: content for name, content in built.items()},
    }


def _api_group(owner: Any, edition: Edition) -> dict[str, Any]:
    """Return the public names of a class or a module, with their parameters and docstrings."""
    members = []
    own = [*vars(owner), *inspect.get_annotations(owner)]
    for name in dict.fromkeys(getattr(owner, "__all__", own)):
        member, parameters, doc = getattr(owner, name, None), "", ""
        is_course_name = callable(member) or not hasattr(PacmanState, name)
        if name.startswith("_") or not is_course_name:
            continue
        if inspect.isfunction(member):
            names = [each for each in inspect.signature(member).parameters if each != "self"]
            parameters = f"({', '.join(names)})"
        if callable(member) or isinstance(member, property):
            doc = " ".join((inspect.getdoc(member) or "").split())
        fields = {"name": name, "parameters": parameters, "doc": doc}
        members.append({key: edition.reword(text) for key, text in fields.items()})
    return {
        "name": edition.spell(owner.__name__.rpartition(".")[2]),
        "doc": edition.reword(inspect.getdoc(owner) or ""),
        "isObject": owner in _API_OBJECTS,
        "members": members,
    }


def _hashed_paths(files: Files) -> dict[str, str]:
    """Return each file's path. It changes with the content, so no browser mixes two builds."""
    paths = {}
    for name, content in files.items():
        if name in PYODIDE.values():
            paths[name] = f"files/pyodide-{_digest(files['pyodide.asm.wasm'])}/{name}"
        else:
            plain = PurePosixPath(name)
            paths[name] = f"files/{plain.stem}-{_digest(content)}{plain.suffix}"
    return paths


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:10]


def _page(contents: Contents, title: str, settings: dict[str, Any], paths: dict[str, str]) -> str:
    graded = {each.name: each for each in contents.suite.questions}
    spell = contents.suite.edition.spell
    questions = [
        (spec, [], "Marked by hand")
        if spec.by_hand
        else (spec, map(spell, targets(graded[spec.name])), _tests_text(graded[spec.name]))
        for spec in contents.assignment.questions
        if spec.by_hand or spec.name in graded
    ]
    mazes = _mazes(contents)
    ghosts = ["RandomGhost", *ghostAgents.__all__, *contents.own_ghosts]
    return render(
        "minimaze.lab",
        "index.html",
        title=title,
        contents=contents,
        handout=contents.handout,
        questions=questions,
        levels=[*contents.assignment.levels] or [EVERY_LEVEL],
        duel_starter=DUEL_STARTER,
        mazes=mazes.values(),
        first_maze=mazes[plain_name("smallClassic")],
        ghosts=[name for name in dict.fromkeys(ghosts) if name != "GhostAgent"],
        algorithms=ALGORITHMS,
        settings=settings,
        paths=paths,
        version=__version__,
    )


def _mazes(contents: Contents) -> dict[str, str]:
    """Return the mazes by their plain names, so a course's small_classic replaces ours."""
    own = [Path(name).stem for name in contents.course_files if name.startswith("layouts/")]
    return {plain_name(name): name for name in [*mazes_in(BUILT_IN), *own]}


def _tests_text(question: Question) -> str:
    trees = sum(isinstance(case, TreeCase) for case in question.cases)
    games = sum(isinstance(case, GameCase) for case in question.cases)
    parts = [counted(trees, "tree")] if trees else []
    if games:
        parts.append(f"{counted(games, 'game')} checked move by move")
    for case in question.cases:
        if isinstance(case, PlayCase):
            parts.append(f"{counted(case.games, 'game')} on {Path(case.maze.name).stem}")
    return ", ".join(parts)


class _Handler(SimpleHTTPRequestHandler):
    # Windows' registry may call a script plain text.
    extensions_map = {".js": "text/javascript"}  # noqa: RUF012 - as the base class has it

    def log_message(self, format: str, *args: Any) -> None:
        """Print nothing for a request."""


def open_server(folder: Path, port: int) -> ThreadingHTTPServer:
    """Return a server that shows `folder` to this computer only. Port 0 takes a free one."""
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
    except OSError as error:
        why = "is in use" if error.errno == errno.EADDRINUSE else f"is closed: {error.strerror}"
        raise MinimazeError(f"port {port} {why}. Name another, as in --serve 8001.") from None
