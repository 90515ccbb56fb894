"""A student's starter kit, which `minimaze init` writes."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from minimaze.common.files import write_file
from minimaze.common.folders import make_folder
from minimaze.common.templating import render
from minimaze.grading.cases.folder import TIE_RULES, Folder
from minimaze.grading.cases.suite import Case, PlayCase, Question
from minimaze.grading.editions.folder import is_ours as is_ours
from minimaze.pacman.courses import BERKELEY, COURSES, Course
from minimaze.pacman.edition import Edition, read_edition
from minimaze.usercode.loader import ENGINE_MODULES

_BETTER = "betterEvaluationFunction"
# What a student writes for each of our own questions, from q1 on, and its points.
_BERKELEY = {
    "ReflexAgent": 4,
    "MinimaxAgent": 5,
    "AlphaBetaAgent": 5,
    "ExpectimaxAgent": 5,
    _BETTER: 6,
}
_WYOMING = {"MinimaxAgent": 8, "AlphaBetaAgent": 6, _BETTER: 6, "UltimateAgent": 6}


def kit(
    course: Course,
    edition: Edition | None = None,
    *,
    with_engine: bool = False,
    level: int | None = None,
    questions: Sequence[Question] = (),
) -> dict[str, str]:
    """Each file's name and text. `with_engine` is for a folder that holds minimaze itself.

    `questions` are those that students will be graded on, if that is known.
    """
    edition = edition or Edition()
    berkeley = course == BERKELEY
    points = _BERKELEY if berkeley else _WYOMING
    ours = {target: f"q{number}" for number, target in enumerate(points, 1)}
    rows = [(each.name, targets(each), each.max_points) for each in questions]
    rows = rows or [(name, [target], points[target]) for target, name in ours.items()]
    asked = {target: name for name, written, _ in reversed(rows) for target in written}
    untested = {target: name for target, name in ours.items() if target not in asked}
    facts = {
        "rows": [row for row in rows if row[2] or ours.keys() & row[1]],
        "asked": asked | {t: name for t, name in untested.items() if name not in asked.values()},
        "untested": untested,
        "own_points": not questions,
        "student_file": edition.student_files[0],
        "course": course.name,
        "berkeley": berkeley,
        "tie_rule": TIE_RULES[course.ties].replace(",", " or"),
        "python": repr(sys.executable),
        "with_engine": with_engine,
        "level": level,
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
    """What the student writes for it: an agent, or the evaluation function that it is given."""
    return list(dict.fromkeys(map(_target, question.cases)))


def _target(case: Case) -> str:
    options = case.options if isinstance(case, PlayCase) else {}
    name = str(options.get("evalFn") or options.get("eval_fn") or case.agent)
    return _BETTER if name == "better" else name


def course_of(folder: Path) -> Course | None:
    """The course that an existing folder's tests or launcher are for."""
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
