"""A student's starter files: the blank agents, the launchers and a README."""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from minimaze.common.files import write_file
from minimaze.common.folders import make_folder
from minimaze.common.templating import render
from minimaze.course.multiAgents import SOLVED
from minimaze.grading.assignment_file import built_in_assignment
from minimaze.grading.cases.casefiles import SEARCH_AGENTS
from minimaze.grading.cases.folder import TIE_RULES, Folder
from minimaze.grading.cases.suite import Question, Suite
from minimaze.grading.editions.folder import is_ours
from minimaze.pacman.courses import COURSES, Course
from minimaze.pacman.edition import Edition, read_edition
from minimaze.usercode.loader import ENGINE_MODULES

_BETTER = "betterEvaluationFunction"


class QuestionRow(NamedTuple):
    """A question, the classes or functions that a student writes for it, and its points."""

    name: str
    targets: list[str]
    points: float


def kit(
    course: Course,
    edition: Edition | None = None,
    *,
    with_engine: bool = False,
    suite: Suite | None = None,
) -> dict[str, str]:
    """Return the text of each starter file, by its name.

    `with_engine` is for a folder that holds minimaze itself. `suite` has the questions that
    students will be graded on. Without it, the course's built-in questions are used.
    """
    edition = edition or Edition()
    rows = our_rows = _our_rows(course)
    if suite:
        rows = [QuestionRow(each.name, targets(each), each.max_points) for each in suite.questions]
    ours = {row.targets[0]: row.name for row in our_rows}
    asked = {target: row.name for row in reversed(rows) for target in row.targets}
    untested = {target: name for target, name in ours.items() if target not in asked}
    facts = {
        "rows": [row for row in rows if row.points or ours.keys() & row.targets],
        "asked": asked | {t: name for t, name in untested.items() if name not in asked.values()},
        "wanted": {*ours, *asked},
        "others": sorted(name for name in asked.keys() - {*SOLVED} if name.isidentifier()),
        "untested": untested,
        "own_points": not suite,
        "student_file": edition.student_files[0],
        "course": course.name,
        "tie_rule": TIE_RULES[(suite and suite.ties) or course.ties].replace(",", " or"),
        "python": repr(sys.executable),
        "with_engine": with_engine,
    }
    files = {
        edition.student_files[0]: edition.reword(
            render(__package__, "starter/multiAgents.py.jinja", **facts)
        ),
        "README.md": edition.reword(render(__package__, "starter/README.md.jinja", **facts)),
    }
    for name, command in (("pacman.py", "play"), ("autograder.py", "grade")):
        files[name] = render(__package__, "starter/launcher.py.jinja", command=command, **facts)
    for module in ENGINE_MODULES:
        text = render(
            __package__, "starter/module.py.jinja", module=module, respelt=bool(edition.names)
        )
        files.setdefault(f"{edition.spell(module)}.py", text)
    return files


def targets(question: Question) -> list[str]:
    """Return what a student writes for a question: agents, or their evaluation functions."""
    named = (_target(case.agent, getattr(case, "options", {})) for case in question.cases)
    return list(dict.fromkeys(named))


def _our_rows(course: Course) -> list[QuestionRow]:
    assignment, rows = built_in_assignment(course), []
    for each in assignment.questions:
        agent = SEARCH_AGENTS[each.algorithm] if each.algorithm else each.agent
        rows.append(
            QuestionRow(
                each.name, [_target(agent, each.options)], each.points_at(assignment.level())
            )
        )
    return rows


def _target(agent: str, options: Mapping[str, object]) -> str:
    name = str(options.get("evalFn") or options.get("eval_fn") or agent)
    return _BETTER if name == "better" else name


def course_of(folder: Path) -> Course | None:
    """Return the course that an existing folder's launcher or tests are for."""
    launcher = folder / "autograder.py"
    if is_ours(launcher):
        text = launcher.read_bytes()
        return next((c for c in COURSES.values() if f'"{c.name}"'.encode() in text), None)
    if not (folder / "test_cases").is_dir():
        return None
    tests = Folder(folder / "test_cases")
    return tests.ghost_order or next((c for c in COURSES.values() if c.ties == tests.ties), None)


def write_kit(folder: Path, course: Course) -> Iterator[str]:
    """Write the files that are not there yet, and yield lines for the user."""
    make_folder(folder)
    edition = read_edition(folder)
    files, student_file = kit(course, edition), edition.student_files[0]
    present = {path.name.lower(): path.name for path in folder.iterdir()}
    if any(name.endswith(f"_{student_file}".lower()) for name in present):
        del files[student_file]  # a blank one would be graded in its place
    kept = [present[name.lower()] for name in files if name.lower() in present]
    new = [name for name in files if name.lower() not in present]
    for name in new:
        write_file(folder / name, files[name])
    if new:
        yield f"Wrote, for the {course.name} course: {', '.join(new)}"
    if kept:
        yield f"Kept as they are: {', '.join(kept)}"
