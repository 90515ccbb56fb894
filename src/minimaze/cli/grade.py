"""Grade multiAgents.py, and name the mistake behind a failure.

python autograder.py                         every question (the same as: minimaze grade)
python autograder.py -q q2                   one question
python autograder.py -q q2 --report q2.html  the same, with a page to step through your search
"""

import argparse
import atexit
import gc
from collections.abc import Sequence
from math import inf
from pathlib import Path

from minimaze.cli._class_run import CLASS_ONLY, add_class_flags, grade_class, grade_submission
from minimaze.cli._grading import add_test_flags, grade_and_print, read_options
from minimaze.common.files import write_file
from minimaze.common.options import decimal, whole
from minimaze.common.outputs import check_outputs
from minimaze.course.util import Counter
from minimaze.errors import MinimazeError
from minimaze.grading.grader import Listener
from minimaze.grading.options import GradeOptions
from minimaze.grading.results import QuestionResult, Report
from minimaze.usercode.limits import DEFAULT_MEGABYTES, Limits


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [-q NAME | -t PATH] [--report FILE.html] [other options]"
    instructors = parser.add_argument_group("for instructors")
    add_test_flags(parser, instructors)
    flag = parser.add_argument
    # fmt: off
    flag("-t", "--test", metavar="PATH", help="run one test, such as test_cases/q2/0-small-tree")
    flag("-p", "--print-tests", action="store_true", help="print each test before it runs")
    flag("--report", type=Path, metavar="FILE.html", help="also write the report as a web page")
    flag("--graphics", action="store_true", help="show each test's first game in a window")
    flag("--no-graphics", action="store_true", help="show no games")
    flag("--mute", action="store_true", help="hide what your code prints")
    flag("--student-code", metavar="FILE", help="the file to grade (multiAgents.py)")
    flag("--code-directory", type=Path, default=Path(), metavar="FOLDER", help="where that file is")
    flag = instructors.add_argument
    flag("--generate-solutions", action="store_true",
         help="write the tests' .solution files with our search, and grade nothing")
    flag("--json", action="store_true", help="print one JSON object, and nothing else")
    flag("--gradescope-output", type=Path, nargs="?", const=Path("results.json"), metavar="FILE",
         help="also write Gradescope's results (results.json)")
    flag("--edx-output", action="store_true", help="also write edx_response.html and edx_grade")
    flag("--test-case-code", metavar="FILE",
         help="test classes for the course's own grader (default: as in projectParams.py)")
    flag = parser.add_argument_group("limits on the student's code").add_argument
    flag("--timeout", type=decimal(0.1), default=inf, metavar="SECONDS",
         help="lower the time that any one test may take")
    flag("--memory", type=whole(64), default=DEFAULT_MEGABYTES, metavar="MB",
         help="the most memory that it may use (%(default)s)")
    flag("--minutes", type=decimal(0.01), default=inf,
         help="the total time for each student; unfinished questions get 0")
    flag("--allow-read", type=_folder, action="append", default=[], metavar="FOLDER",
         help="another folder that hand-ins may read, such as a data set")
    # fmt: on
    add_class_flags(parser)


def _folder(text: str) -> str:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {text}")
    return str(Path(text).resolve())


class _Points(Listener):
    """Collects each question's points. With `edx`, it also writes edX's two files."""

    def __init__(self, edx: bool) -> None:
        self.edx = edx
        self.points = Counter()

    def question_finished(self, result: QuestionResult, report: Report) -> None:
        self.points[result.name] = result.points if result.has_mark else 0
        if self.edx:
            from minimaze.grading.pages import report_page

            write_file(Path("edx_response.html"), report_page(report, report.file))
            write_file(Path("edx_grade"), f"{self.points.totalCount():g}")


def runGrader(argv: Sequence[str]) -> Counter:  # noqa: N802 - the courses' name
    """Grade as `autograder.py` does with these flags, and return each question's points.

    >>> _ = Path("multiAgents.py").write_text("")
    >>> runGrader(["-q", "q1"])
    Grading multiAgents.py
    ...
    {'q1': 0}
    """
    parser = argparse.ArgumentParser(prog="autograder.py")
    add_arguments(parser)
    has_program = argv and not argv[0].startswith("-")
    return _run(parser.parse_args(argv[1:] if has_program else argv))


def run(flags: argparse.Namespace) -> int:
    atexit.register(gc.freeze)  # Python would spend a twentieth of a short run on its last sweep
    _run(flags)
    return 0


def _run(flags: argparse.Namespace) -> Counter:
    earned = _Points(flags.edx_output)
    _check_flags(flags)
    limits = Limits(flags.timeout, flags.memory, flags.minutes, readable=tuple(flags.allow_read))
    options = read_options(flags, limits)
    if flags.generate_solutions:
        _generate_solutions(options)
    elif flags.hand_ins:
        grade_class(options, flags)
    elif flags.gradescope_output:
        grade_submission(options, flags)
    else:
        path, suite = options.student_file_and_suite()
        grade_and_print(path, suite, options.limits, flags, earned)
    return earned.points


def _check_flags(flags: argparse.Namespace) -> None:
    """Refuse flags that do not go together, and output files that cannot be written."""
    for_one = ("test", "student_code", "report", "gradescope_output", "generate_solutions")
    for name in for_one if flags.hand_ins else CLASS_ONLY:
        if getattr(flags, name):
            fit = "does not go with" if flags.hand_ins else "needs"
            raise MinimazeError(f"--{name.replace('_', '-')} {fit} --class.")
    if flags.run_as and not (flags.hand_ins or flags.gradescope_output):
        raise MinimazeError("--run-as needs --class or --gradescope-output.")
    if flags.edx_output and (flags.hand_ins or flags.gradescope_output):
        raise MinimazeError("--edx-output does not go with --class or --gradescope-output.")
    check_outputs(filter(None, [flags.report]), (".html", ".htm"))
    check_outputs(filter(None, [flags.gradescope_output]), (".json",))


def _generate_solutions(options: GradeOptions) -> None:
    from minimaze.grading.cases.solution_files import write_solutions

    if options.test:
        paths = [options.test_file()]
        folder = options.folder_to_solve(paths[0].resolve().parents[1])
    elif tests := options.tests_folder(options.code_directory):
        folder = options.folder_to_solve(tests)
        chosen = options.assignment(options.code_directory).select(options.question).questions
        named = [name.strip().lower() for name in (options.question or "").split(",")]
        specs = (each for each in chosen if not options.question or each.name.lower() in named)
        paths = [path for each in specs if each.tests for path in folder.tests(each.tests.name)]
    else:
        raise MinimazeError("there is no test_cases folder here. Name one with --test-directory.")
    if not paths:
        raise MinimazeError("these questions have no .test files, so there is nothing to write.")
    for path in write_solutions(folder, paths, options.course):
        print(f"Wrote {path}")
