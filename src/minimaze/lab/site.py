"""One course's lab, as the files of a static site."""

import hashlib
import json
import sys
from pathlib import Path, PurePosixPath
from typing import Any

from minimaze import __version__
from minimaze.classroom.publish.bundle import Bundle, Files
from minimaze.classroom.publish.contents import Assignment
from minimaze.classroom.publish.starter import targets
from minimaze.classroom.publish.wheel import zip_of
from minimaze.common.stored import Format
from minimaze.common.templating import render
from minimaze.common.words import counted
from minimaze.course import ghostAgents
from minimaze.grading.cases.suite import GameCase, PlayCase, Question, TreeCase
from minimaze.lab.runtime import PYODIDE, build_runtime
from minimaze.pacman.catalogue import BUILT_IN, mazes_in
from minimaze.usercode.loader import ENGINE_MODULES

LAB = Bundle(Format("lab", 1), "lab.json")


def site_files(assignment: Assignment, title: str) -> Files:
    own, edition = assignment.course_files, assignment.suite.edition
    main_file = edition.student_files[0]
    choices = {
        "course": assignment.course.name,
        "level": assignment.level,
        "question": assignment.question,
    }
    archive = {f"course/{name}": content for name, content in own.items()}
    archive["settings.json"] = json.dumps({**choices, "main_file": main_file}).encode()

    built = build_runtime(assignment.tree_tools) | {"course.zip": zip_of(archive)}
    offline_script = built.pop("offline.js")
    paths = _addresses(built)
    downloads = ["pyodide.asm.wasm", "pyodide-lock.json", "library.zip", "engine.zip", "course.zip"]
    modules = {*sys.stdlib_module_names, *map(edition.spell, ENGINE_MODULES), "minimaze"}
    settings = {
        "key": assignment.course.name,
        "mainFile": main_file,
        "starter": assignment.starters,
        "reserved": sorted(
            name.lower() for name in {*own, *(f"{m}.py" for m in modules)} if "/" not in name
        ),
        "worker": paths["worker.js"],
        "runtime": {
            "pyodide": paths["pyodide.asm.wasm"].removesuffix("pyodide.asm.wasm"),
            "library": paths["library.zip"],
            "archives": [paths["engine.zip"], paths["course.zip"]],
            "bytes": sum(len(built[name]) for name in downloads),
        },
    }
    page = _page(assignment, title, settings, paths).encode()
    site = {"edition": _digest(page), "files": sorted(paths.values())}
    return {
        "index.html": page,
        "offline.js": f"const SITE = {json.dumps(site)};\n".encode() + offline_script,
        **{paths[name]: content for name, content in built.items()},
    }


def _addresses(files: Files) -> dict[str, str]:
    """A name changes with the content, so that no browser mixes the files of two publications."""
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


def _page(
    assignment: Assignment, title: str, settings: dict[str, Any], paths: dict[str, str]
) -> str:
    questions = assignment.suite.questions
    ghosts = ["RandomGhost", *ghostAgents.__all__, *assignment.own_ghosts]
    return render(
        "minimaze.lab",
        "index.html",
        title=title,
        assignment=assignment,
        questions=[
            (each, map(assignment.suite.edition.spell, targets(each)), _contents(each))
            for each in questions
        ],
        total=sum(question.max_points for question in questions),
        mazes=_mazes(assignment),
        ghosts=[name for name in dict.fromkeys(ghosts) if name != "GhostAgent"],
        settings=settings,
        paths=paths,
        version=__version__,
    )


def _mazes(assignment: Assignment) -> list[str]:
    """The course's small_classic stands in for our smallClassic."""
    own = [Path(name).stem for name in assignment.course_files if name.startswith("layouts/")]
    taken = {name.lower().replace("_", "") for name in own}
    ours = [name for name in mazes_in(BUILT_IN) if name.lower() not in taken]
    return sorted([*own, *ours], key=str.lower)


def _contents(question: Question) -> str:
    trees = sum(isinstance(case, TreeCase) for case in question.cases)
    games = sum(isinstance(case, GameCase) for case in question.cases)
    parts = [counted(trees, "tree")] if trees else []
    if games:
        parts.append(f"{counted(games, 'game')} checked move by move")
    for case in question.cases:
        if isinstance(case, PlayCase):
            parts.append(f"{counted(case.games, 'game')} on {Path(case.maze.name).stem}")
    return ", ".join(parts)
