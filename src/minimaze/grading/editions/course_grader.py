"""Grading one question with the course's own grader, in a scratch copy of the course's files."""

import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath

from minimaze.common.folders import write_files
from minimaze.grading.cases.casefiles import SEARCH_AGENTS
from minimaze.grading.cases.suite import QUESTION_SECONDS, Question, Suite
from minimaze.grading.editions import right_search
from minimaze.grading.editions.folder import (
    imports,
    is_ours,
    library_modules,
    python_sources,
    reachable,
    source,
    staff_modules,
)
from minimaze.grading.editions.old_python import HANDED_IN, STUDENTS_MARK
from minimaze.grading.process import GraderError
from minimaze.grading.results import FaultKind, QuestionResult, Verdict
from minimaze.grading.student_file import labels, usual_files
from minimaze.search.algorithms import TIES
from minimaze.usercode.limits import Limits
from minimaze.usercode.randomness import NOTE
from minimaze.usercode.supervisor import Finished, run_python
from minimaze.usercode.tracebacks import is_users_file

MAX_OUTPUT = 20_000  # characters
MAX_HELPER_BYTES = 20_000_000
OLD_PYTHON = "minimaze.grading.editions.old_python"
_NUMBER = r"(-?\d+(?:\.\d+)?(?:e-?\d+)?)"
_MISSING_NAME_ERROR = re.compile(r"(Attribute|Import|ModuleNotFound|Name|Type)Error: ")
_NOT_HELPERS = (".pyc", ".pyd", ".so", ".zip")


def grade_question(
    path: Path, question: Question, suite: Suite, limits: Limits, deadline: float, reason: str = ""
) -> QuestionResult:
    """Grade the student's main file, `path`. A result with no mark has a `problem`."""
    result = QuestionResult(question.name, question.max_points, graded_by="course")
    result.notes.append(f"This ran on the course's own grader: {reason or question.course_grader}.")
    work = _students_files(path, suite)
    if question.name != suite.questions[-1].name:  # if it hangs, the others must still have time
        deadline = (time.monotonic() + deadline) / 2
    run = _run_grader(work, question, suite, limits, deadline)
    their_name = question.folder or question.name
    own = re.split(rf"(?m)^Question {re.escape(their_name)}\n=+$", run.output)[-1]
    before_totals = own.rpartition(f"\n### Question {their_name}: ")[0] or own
    result.output = _shortened(before_totals.strip())
    result.tests = list(_verdicts(own))
    result.notes += re.findall(rf"(?m){re.escape(NOTE)}.*", run.output)[:1]
    points = printed_points(run.output, their_name)
    if points is not None and not run.overrun:
        # The assignment may give a question that is all or nothing other points than its CONFIG.
        uses_our_points = question.all_or_nothing and not question.course_grader
        result.points = question.max_points if points and uses_our_points else points
    elif run.overrun or run.status or "-t" not in suite.course_commands[question.name]:
        lacking = [name for name in suite.course_student_paths if name not in work]
        result.problem = "".join(f"{name} was not handed in, and " for name in lacking)
        result.problem += _problem(run)
    if result.points < result.max_points:
        broken = _broken_test(result.tests, question, suite, limits, deadline)
        result.problem = broken or _withheld_module(run.output, suite) or result.problem
        if unused := _edited_course_files(path.parent, suite):
            result.notes.append(f"The course's own {unused} ran, and not the edited one handed in.")
    return result


def second_opinion(
    ours: QuestionResult,
    path: Path,
    question: Question,
    suite: Suite,
    limits: Limits,
    deadline: float,
) -> QuestionResult:
    """Grade again with the course's grader if the code needs a feature that ours lacks.

    Return the better of the two results.
    """
    messages = "\n".join(line for test in ours.tests if test.fault for line in test.messages)
    if problem := _withheld_module(messages, suite):
        return replace(ours, problem=problem, diagnoses=[])
    if question.name not in suite.course_commands or not (reason := _missing_feature(ours, suite)):
        return ours
    theirs = grade_question(path, question, suite, limits, deadline, reason)
    did_not_load = any(test.fault == FaultKind.IMPORT_ERROR for test in ours.tests)
    is_fairer = bool(theirs.tests) and (did_not_load or not theirs.has_mark)
    return theirs if theirs.points > ours.points or is_fairer else ours


def _run_grader(
    work: Mapping[str, bytes],
    question: Question,
    suite: Suite,
    limits: Limits,
    deadline: float,
    is_students: bool = True,
) -> Finished:
    """Run the course's grader on one question, in a scratch folder with the files of `work`."""
    staff = ["minimaze", *staff_modules(suite.course_files)]
    request = json.dumps({"students": list(work) if is_students else [], "staff": staff})
    arguments = ["-m", OLD_PYTHON, request, *suite.course_commands[question.name]]
    with copy_of({**suite.given_files, **work, **suite.course_files}) as folder:
        seconds = min(QUESTION_SECONDS, limits.seconds * max(1, _count_tests(question, suite)))
        run = run_python(arguments, folder, seconds, limits, deadline)
    return run._replace(output=run.output.replace(f"{folder}{os.sep}", ""))


def _broken_test(
    verdicts: list[Verdict], question: Question, suite: Suite, limits: Limits, deadline: float
) -> str:
    """Return a message if a correct search also fails one of the failed tests, or else ""."""
    searches = "|".join(SEARCH_AGENTS.values()).encode()
    suspects = [
        verdict.name
        for verdict in verdicts
        if not verdict.passed and re.search(searches, suite.course_files.get(verdict.name, b""))
    ]
    passed: set[str] = set()
    for ties in sorted(TIES, key=lambda each: each != suite.ties):
        if suspects:
            code = right_search.student_file(suite.edition.names, ties)
            work = dict.fromkeys(suite.course_student_paths, code)
            run = _run_grader(work, question, suite, limits, deadline, is_students=False)
            right = {verdict.name: verdict.passed for verdict in _verdicts(run.output)}
            passed |= {name for name in right if right[name]}
            suspects = [name for name in suspects if right.get(name) is False]
    if not (suspects and passed):  # if our search passes nothing, it does not fit this game
        return ""
    return (
        f"the test {suspects[0]} is broken: a right search fails it too. The instructor can write "
        "its solution again with the course's own `python autograder.py --generate-solutions`."
    )


def _withheld_module(output: str, suite: Suite) -> str:
    """Return a message if the code imports one of the instructor's modules, or else ""."""
    for name in suite.course_withheld:
        if f"No module named '{name}'" in output:
            return (
                f"the code imports {name}.py, which is the instructor's and was not handed in. If "
                "students may use it, the instructor can list it in assignment.toml, as hand_out."
            )
    return ""


def _missing_feature(ours: QuestionResult, suite: Suite) -> str:
    """Say how the code failed on our engine, if the course's may have what it needs, or else ""."""
    faults = {test.fault for test in ours.tests}
    if faults & {FaultKind.PACMAN_ONLY_METHOD, FaultKind.EARLY_EVALUATION}:
        return "your code asks more of a test's tree than minimaze's trees offer"
    crashes = (t for t in ours.tests if t.fault in (FaultKind.CRASH, FaultKind.IMPORT_ERROR))
    errors = [line for test in crashes for line in test.messages if _MISSING_NAME_ERROR.match(line)]
    sources = python_sources(suite.course_files) if errors else {}
    for line in errors:
        for name in re.findall(r"(?:'|state\.data\.)(\w+)[' ]", line.partition("Did you")[0])[-2:]:
            defined = re.compile(rf"(def|class|import) {name}\b|\b{name}(, [\w.]+)* ?=")
            if name in sources or any(map(defined.search, sources.values())):
                error = re.split(r"\. | \(", line)[0].rstrip(".")  # without advice or a path
                return f"on minimaze's engine, your code stopped with {error}"
    return ""


@contextmanager
def copy_of(files: Mapping[str, bytes]) -> Iterator[Path]:
    """Write the files to a temporary folder, and yield it.

    `depends` is removed from each CONFIG, because we run the questions one at a time and check
    their dependencies ourselves.
    """
    configs = {name: text for name, text in files.items() if name.endswith("/CONFIG")}
    alone = {name: re.sub(rb"(?m)^\s*depends\s*:.*", b"", text) for name, text in configs.items()}
    with tempfile.TemporaryDirectory(prefix="minimaze-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        try:
            write_files({**files, **alone}, folder)
        except OSError as error:
            raise GraderError(f"cannot copy the course's files: {error.strerror}.") from None
        yield folder


def _students_files(path: Path, suite: Suite) -> dict[str, bytes]:
    """Return the hand-in's files by their paths. None replaces one of the course's files."""
    folder = path.parent
    loose = {PurePosixPath(p.name): p for p in sorted(folder.glob("[!.]*")) if p.is_file()}
    sources = python_sources(suite.course_files)
    engine = reachable(library_modules(sources), sources)
    taken = {PurePosixPath(name).parts[0].partition(".")[0].lower() for name in suite.course_files}
    taken |= {*sys.stdlib_module_names, "cgi", "imp", "minimaze", HANDED_IN}
    # A student's own folder may hold anything, so only the folders that their code names go along.
    words = {*re.findall(r"[\w-]+", "\n".join(map(source, folder.glob("[!.]*.py"))))}
    named = (each for each in folder.iterdir() if {*each.name.split()} <= words)
    inside = (file for each in named for file in sorted(each.rglob("[!.]*")) if file.is_file())
    work = {}
    for file in [*loose.values(), *inside]:
        name = file.relative_to(folder).as_posix()
        if file.suffix in _NOT_HELPERS or file.stat().st_size > MAX_HELPER_BYTES:
            continue
        if file.suffix == ".py" and is_ours(file):
            continue
        if re.split("[./]", name)[0].lower() not in taken:
            work[name] = file
        elif name[:-3] in sources.keys() - engine and _is_edited(file, suite):
            # The grader and the student each import their own module of this name.
            work[f"{HANDED_IN}/{name}"] = file
    wanted = suite.edition.student_files
    mine = [name for name in wanted if labels(path.name, name)] or [wanted[0]]
    chosen = {max(mine, key=len): path}
    others = [name for name in loose if any(labels(name.name, each) for each in wanted)]
    if len(wanted) > 1 and others:
        found = usual_files(others, wanted, folder.resolve().name)
        chosen = {name: loose[choice] for name, choice in found.items()} | chosen
    # An engine takes its agents from any *gents.py, so other copies of the work must stay out.
    code = "".join(map(source, chosen.values()))
    for other in others:
        if other.stem not in imports(code):
            work.pop(str(other), None)
    for place in suite.course_student_paths:
        if PurePosixPath(place).name in chosen:
            work[place] = chosen[PurePosixPath(place).name]
    return {name: file.read_bytes() for name, file in work.items()}


def _is_edited(file: Path, suite: Suite) -> bool:
    return file.read_bytes().split() != suite.course_files[file.name].split()


def _edited_course_files(folder: Path, suite: Suite) -> str:
    files = (path for path in sorted(folder.glob("*.py")) if path.name in suite.course_files)
    return ", ".join(
        p.name for p in files if p.is_file() and not is_ours(p) and _is_edited(p, suite)
    )


def _count_tests(question: Question, suite: Suite) -> int:
    """Count a question's tests, since `--timeout` is for each test."""
    return sum(
        f"/{question.folder}/" in name and name.endswith(".test") for name in suite.course_files
    )


def printed_points(output: str, name: str) -> float | None:
    """Read the points from the closing `Question q2: 4/4`, or from a part's last line."""
    name, not_from_student = re.escape(name), rf"(?<!{re.escape(STUDENTS_MARK)})"
    parts = re.findall(
        rf"{not_from_student}END PART {name} \[.*?{_NUMBER}/{_NUMBER} points\]", output
    )
    before_total = re.split(rf"(?m)^[ \t]*Total\s*:\s*{_NUMBER}\s*/", output)
    line = rf"(?m)^[ \t]*Question\s+{name}\s*:\s*{_NUMBER}\s*/\s*{_NUMBER}"
    lines = re.findall(line, "".join(before_total[:-2]))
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
    """Describe the end of a traceback, as in ` in game.py, line 3: SyntaxError: ...`."""
    places = re.findall(r'File "(.*\.py)", line (\d+)', output)
    theirs = [(Path(file).name, line) for file, line in places if is_users_file(file)]
    where = "".join(f" in {file}, line {line}" for file, line in theirs[-1:])
    last = output.strip().rpartition("\n")[2][:300]
    return f"{where}: {last}" if last else "."


def _shortened(text: str) -> str:
    half = MAX_OUTPUT // 2
    return text if len(text) <= MAX_OUTPUT else f"{text[:half]}\n[...]\n{text[-half:]}"
