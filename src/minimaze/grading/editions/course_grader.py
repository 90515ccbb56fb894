"""One question on the course's own grader, in a copy of the instructor's folder."""

import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import inf
from pathlib import Path, PurePosixPath

from minimaze.grading.cases.suite import QUESTION_SECONDS, Question, Suite
from minimaze.grading.editions.folder import is_ours, source, write_files
from minimaze.grading.editions.old_python import STUDENTS_MARK
from minimaze.grading.process import GraderError
from minimaze.grading.results import QuestionResult, Verdict
from minimaze.grading.student_file import choose_files, labels
from minimaze.usercode.limits import Limits
from minimaze.usercode.supervisor import Finished, run_python

MAX_OUTPUT = 20_000  # characters
MAX_HELPER_BYTES = 20_000_000
OLD_PYTHON = "minimaze.grading.editions.old_python"
_NUMBER = r"(-?\d+(?:\.\d+)?(?:e-?\d+)?)"
_LACKING = re.compile(r"(Attribute|Import|ModuleNotFound|Name|Type)Error: ")
_NOT_HELPERS = (".pyc", ".pyd", ".so", ".zip")


def grade_question(
    path: Path, question: Question, suite: Suite, limits: Limits, deadline: float = inf
) -> QuestionResult:
    """`path` is the student's main file. A grader that gives no mark leaves a `problem`."""
    result = QuestionResult(question.name, question.max_points, graded_by="course")
    result.notes.append(f"This ran on the course's own grader: {question.course_grader}.")
    work = _students_files(path, suite)
    command = suite.course_commands[question.name]
    arguments = ["-m", OLD_PYTHON, "/".join(PurePosixPath(name).name for name in work), *command]
    if question.name != suite.questions[-1].name:  # if it hangs, the others must still have time
        deadline = (time.monotonic() + deadline) / 2
    with copy_of({**work, **suite.course_files}, limits.user) as folder:
        seconds = min(QUESTION_SECONDS, limits.seconds * max(1, _count_tests(question, suite)))
        run = run_python(arguments, folder, seconds, limits, deadline)
    output = run.output.replace(f"{folder}/", "").replace(f"{folder}\\", "")
    own = re.split(rf"(?m)^Question {re.escape(question.name)}\n=+$", output)[-1]
    before_totals = own.rpartition(f"\n### Question {question.name}: ")[0] or own
    result.output = _shortened(before_totals.strip())
    result.tests = list(_verdicts(own))
    points = printed_points(output, question.name)
    if points is not None and not run.overrun:
        result.points = points
    elif run.overrun or run.status or "-t" not in command:  # a single test has no total
        lacking = [name for name in suite.course_student_paths if name not in work]
        result.problem = "".join(f"{name} was not handed in, and " for name in lacking)
        result.problem += _problem(run._replace(output=output))
    if result.points < result.max_points and (unused := _edited_course_files(path.parent, suite)):
        result.notes.append(f"The course's own {unused} ran, and not the edited one handed in.")
    return result


def lacking_part(ours: QuestionResult, suite: Suite) -> str:
    """Why our run was unfair, if the code failed for want of what the course's engine may have."""
    if any(test.fault in ("pacman-only-method", "early-evaluation") for test in ours.tests):
        return "your code asks more of a test's tree than minimaze's trees offer"
    crashes = (test for test in ours.tests if test.fault in ("crash", "import-error"))
    errors = [line for test in crashes for line in test.messages if _LACKING.match(line)]
    engine = {name: text for name, text in suite.course_files.items() if name.endswith(".py")}
    for line in errors:
        for name in re.findall(r"(?:'|state\.data\.)(\w+)[' ]", line.partition("Did you")[0])[-2:]:
            defined = rf"(def|class|import) {name}\b|\b{name} ?=".encode()
            if f"{name}.py" in engine or any(re.search(defined, text) for text in engine.values()):
                return f"your code uses a part of the course's engine that minimaze lacks ({line})"
    return ""


@contextmanager
def copy_of(files: Mapping[str, bytes], user: str | None = None) -> Iterator[Path]:
    """A scratch folder with these files, which `user` may write in.

    Questions lose their `depends` there, as we see to those, and run each question by itself.
    """
    configs = {name: text for name, text in files.items() if name.endswith("/CONFIG")}
    alone = {name: re.sub(rb"(?m)^\s*depends\s*:.*", b"", text) for name, text in configs.items()}
    with tempfile.TemporaryDirectory(prefix="minimaze-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        try:
            write_files({**files, **alone}, folder)
            if user and sys.platform != "win32":
                for each in [folder, *folder.rglob("*")]:  # graders write beside their tests
                    shutil.chown(each, user)
        except OSError as error:
            raise GraderError(f"cannot copy the course's files: {error.strerror}.") from None
        yield folder


def _students_files(path: Path, suite: Suite) -> dict[str, bytes]:
    """The files that the course asks for, and helpers that can stand in for nothing of its own."""
    folder = path.parent
    loose = {PurePosixPath(p.name): p for p in sorted(folder.glob("[!.]*")) if p.is_file()}
    taken = {PurePosixPath(name).parts[0].partition(".")[0].lower() for name in suite.course_files}
    taken |= {*sys.stdlib_module_names, "cgi", "imp", "minimaze"}
    packages = (init.parent for init in folder.glob("[!.]*/__init__.py"))
    helpers = [*loose.values(), *(each for package in packages for each in package.rglob("*.py"))]
    work = {
        each.relative_to(folder).as_posix(): each
        for each in helpers
        if each.relative_to(folder).parts[0].partition(".")[0].lower() not in taken
        and each.suffix not in _NOT_HELPERS
        and each.stat().st_size < MAX_HELPER_BYTES
        and not (each.suffix == ".py" and is_ours(each))
    }
    wanted = suite.edition.student_files
    mine = [name for name in wanted if labels(path.name, name)] or [wanted[0]]
    chosen = {max(mine, key=len): path}
    others = [name for name in loose if any(labels(name.name, each) for each in wanted)]
    if len(wanted) > 1 and others:
        found = choose_files(others, wanted, folder.resolve().name)
        chosen = {name: loose[choice.file] for name, choice in found.items()} | chosen
    # An engine takes its agents from any *gents.py, so other copies of the work must stay out.
    code = "".join(map(source, chosen.values()))
    for name in others:
        if not re.search(rf"(import|from) {re.escape(name.stem)}\b", code):
            work.pop(str(name), None)
    for place in suite.course_student_paths:
        if file := chosen.get(PurePosixPath(place).name):
            work[place] = file
    return {name: file.read_bytes() for name, file in work.items()}


def _edited_course_files(folder: Path, suite: Suite) -> str:
    edited = [
        path.name
        for path in sorted(folder.glob("*.py"))
        if path.name in suite.course_files and path.is_file() and not is_ours(path)
        if path.read_bytes().split() != suite.course_files[path.name].split()
    ]
    return ", ".join(edited)


def _count_tests(question: Question, suite: Suite) -> int:
    """`--timeout` is for each test."""
    return sum(
        f"/{question.name}/" in name and name.endswith(".test") for name in suite.course_files
    )


def printed_points(output: str, name: str) -> float | None:
    """From the closing `Question q2: 4/4`, or from the line that ends a part."""
    name, honest = re.escape(name), rf"(?<!{re.escape(STUDENTS_MARK)})"
    parts = re.findall(rf"{honest}END PART {name} \[.*?{_NUMBER}/{_NUMBER} points\]", output)
    before_total = re.split(rf"(?m)^Total: {_NUMBER} ?/", output)
    lines = re.findall(
        rf"(?m)^Question {name}: {_NUMBER} ?/ ?{_NUMBER}", "".join(before_total[:-2])
    )
    return float((parts or lines)[-1][0]) if parts or lines else None


def _verdicts(output: str) -> Iterator[Verdict]:
    for word, name in re.findall(r"(?m)^\*\*\* (PASS|FAIL): (\S+\.test)", output):
        yield Verdict(name.replace("\\", "/"), word == "PASS")


def _problem(run: Finished) -> str:
    if run.overrun:
        return f"the course's grader was stopped, as {run.overrun}."
    if not run.status:
        return "the course's grader printed no total."
    return f"the course's grader crashed{last_error(run.output)}"


def last_error(output: str) -> str:
    """Where a traceback ends, and with what: ` in game.py, line 3: SyntaxError: ...`."""
    places: Sequence[tuple[str, str]] = re.findall(
        r'File "(?:.*[/\\])?(.*\.py)", line (\d+)', output
    )
    where = "".join(f" in {file}, line {line}" for file, line in places[-1:])
    last = output.strip().rpartition("\n")[2][:300]
    return f"{where}: {last}" if last else "."


def _shortened(text: str) -> str:
    half = MAX_OUTPUT // 2
    return text if len(text) <= MAX_OUTPUT else f"{text[:half]}\n[...]\n{text[-half:]}"
