"""The process that examines a course's engine and grader, in a copy of the course's folder.

Its arguments are a request as JSON, and a file to which it writes its findings after each step.
"""

import faulthandler
import json
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from inspect import ismodule
from itertools import permutations
from pathlib import Path
from typing import Any

from minimaze.common.folders import write_files
from minimaze.errors import MinimazeError
from minimaze.grading.cases.casefiles import fitting_ties
from minimaze.grading.cases.fields import plain
from minimaze.grading.cases.folder import Folder
from minimaze.grading.cases.suite import GameCase
from minimaze.grading.editions import engine_check, grader_check
from minimaze.grading.editions.course_grader import last_error
from minimaze.grading.editions.folder import TESTS, source
from minimaze.grading.editions.old_python import supply_what_python_dropped
from minimaze.grading.editions.their_engine import DifferenceError, TheirEngine, learn_names
from minimaze.pacman import Maze
from minimaze.pacman.courses import WYOMING
from minimaze.pacman.directions import ACTIONS
from minimaze.pacman.edition import Edition
from minimaze.pacman.rules import Rules
from minimaze.usercode.loader import ENGINE_MODULES

START_SECONDS = 15  # for a grader to load the student's file, which usually takes 0.1 s


def examine(request: dict[str, Any], findings: Path) -> None:
    def save(edition: Edition, **more: str) -> None:
        found = {"edition": edition.as_json(), "modules": _modules_outside(home), **more}
        findings.write_text(json.dumps(found), encoding="utf-8")

    home = Path.cwd()
    modules = {plain(path.stem): path for path in Path().glob("*.py")}
    files = [modules[plain(name)] for name in ENGINE_MODULES if plain(name) in modules]
    names = learn_names([*map(source, files), *(path.stem for path in files)])
    edition = Edition(names=names, student_files=tuple(request["student_files"]))
    write_files(dict.fromkeys(request["student_paths"], grader_check.STAND_IN.encode()), Path())
    try:
        engine = TheirEngine(names)
        rules, course = engine_check.learn_and_compare(engine, request["only_searches"])
    except DifferenceError as difference:
        return save(edition, difference=str(difference))
    except (SyntaxError, ModuleNotFoundError) as error:
        lacking = getattr(error, "name", "") if "pacman" in modules else "pacman"
        if lacking in ENGINE_MODULES:
            return save(edition, difference=f"it has no {lacking}.py, as the courses' Pacman has")
        if lacking:
            return save(edition, missing_module=lacking)
        not_run = f"its engine does not run on this Python{_error()}"
        if test_name := _made_in_another_order(edition):
            evidence = f"{test_name} fits only another order of actions; {not_run}"
            return save(edition, difference=evidence)
        return save(edition, not_run=not_run)
    except (Exception, SystemExit):
        return save(edition, difference=f"its engine fails when it is used as ours is{_error()}")
    seed = engine.learn_fixed_seed()
    edition = replace(edition, rules=rules, course=course)
    edition = edition if seed is None else replace(edition, fixed_seed=seed)
    if not request["commands"]:
        return save(edition)
    return _compare_graders(engine, edition, request["commands"], save)


def _compare_graders(
    engine: TheirEngine, edition: Edition, commands: dict[str, list[str]], save: Callable[..., None]
) -> None:
    """Compare their grader with ours. It may end this process, so save after each step."""
    for test in Path(TESTS).glob("*/*.test"):
        if "EvalAgentTest" in source(test):  # we need no solution for it, but their grader does
            test.with_suffix(".solution").touch()
    tests, questions = Folder(Path(TESTS), edition, has_grader=True), []
    for name in commands:
        with suppress(MinimazeError):  # grading it will give the same error
            questions.append(tests.question(name))
    reasons = {each.name: each.course_grader for each in questions if each.course_grader}
    edition = replace(edition, course_grader=reasons)
    if not (known := [each for each in questions if not each.course_grader]):
        return save(edition)

    save(edition, not_compared="its grader crashes or hangs before it looks at any work")
    faulthandler.dump_traceback_later(START_SECONDS, exit=True)
    if not any(grader_check.starts(engine, each, commands[each.name]) for each in known):
        return None
    faulthandler.cancel_dump_traceback_later()

    reasons |= {each.name: "minimaze could not compare its grader with ours" for each in known}
    for question in known:
        save(edition)
        if reason := grader_check.first_difference(engine, question, commands[question.name]):
            reasons[question.name] = reason
        else:
            del reasons[question.name]
    return save(edition)


def _made_in_another_order(edition: Edition) -> str:
    """Return a test whose solution fits only another order of actions, if there is one."""
    with suppress(MinimazeError):
        for question in Folder(Path(TESTS), edition, True).suite(WYOMING).questions:
            for case in question.cases:
                if not isinstance(case, GameCase) or case.algorithm != "alphabeta":
                    continue
                if not fitting_ties(case):
                    mazes = (Maze(str(case.maze), rules=Rules(o)) for o in permutations(ACTIONS))
                    if any(fitting_ties(replace(case, maze=maze)) for maze in mazes):
                        return case.name
    return ""


def _modules_outside(home: Path) -> list[str]:
    """Return the file of each loaded module that is not in the course's folder."""
    # Not `getattr`: some modules make up any attribute, or import more when they are asked.
    files = [vars(each).get("__file__") for each in sys.modules.copy().values() if ismodule(each)]
    paths = [Path(file).absolute() for file in files if file]
    return [str(path) for path in paths if path.is_file() and not path.is_relative_to(home)]


def _error() -> str:
    return last_error(traceback.format_exc())


if __name__ == "__main__":
    supply_what_python_dropped()
    sys.path.insert(0, str(Path.cwd()))
    sys.dont_write_bytecode = False  # their grader runs many times, in a folder that is a copy
    examine(json.loads(sys.argv[1]), Path(sys.argv[2]))
