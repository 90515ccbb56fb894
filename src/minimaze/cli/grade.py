"""Grade a student's multiAgents.py, and name the mistake behind a failure.

minimaze grade                          every question, by test_cases/ or else by our own tests
minimaze grade -q q2 --report q2.html   one question, with your search drawn beside the right one
minimaze grade --class hand-ins.zip     a whole class: gradebook, feedback pages and leaderboard
"""

import argparse
import json
import sys
from dataclasses import replace
from math import inf
from pathlib import Path

from minimaze.classroom import gradescope
from minimaze.cli._long_runs import add_long_run_flags
from minimaze.common.flagtypes import CommaList, decimal, whole
from minimaze.common.folders import make_folder
from minimaze.common.outputs import check_outputs, save_output
from minimaze.common.progress import notice
from minimaze.common.words import counted
from minimaze.errors import MinimazeError, unknown_name
from minimaze.grading import text
from minimaze.grading.cases.builtin import LEVELS, built_in_suite
from minimaze.grading.cases.folder import Folder
from minimaze.grading.cases.mixed import mixed_suite
from minimaze.grading.cases.solution_files import write_solutions
from minimaze.grading.cases.suite import Question, Suite
from minimaze.grading.console import Printer, Projector
from minimaze.grading.grader import Listener, blank_report, find_student_file, grade
from minimaze.grading.pages import report_page
from minimaze.grading.process import DEFAULT_MEGABYTES, Limits
from minimaze.pacman.courses import COURSES, WYOMING


def add_test_flags(parser: argparse.ArgumentParser) -> None:
    """The flags that choose the tests, which `minimaze gradescope` has too."""
    flag = parser.add_argument
    source = parser.add_mutually_exclusive_group().add_argument
    # fmt: off
    flag("-q", "--question", action=CommaList, metavar="NAME",
         help="only this question: q2, or several: q1,q2")
    source("--test-directory", type=Path, metavar="FOLDER",
           help="an instructor's tests (test_cases, or else our own)")
    source("--built-in-tests", action="store_true", help="our own tests, even beside test_cases")
    flag("--course", type=str.lower, choices=COURSES,
         help="whose questions and rules apply, where the tests do not tell (wyoming)")
    flag("--level", type=int, choices=LEVELS, default=5550,
         help="the handout's score table for our q3 and q4 (%(default)s)")
    # fmt: on


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_test_flags(parser)
    flag = parser.add_argument
    # fmt: off
    flag("-t", "--test", metavar="PATH", help="run one test, such as test_cases/q2/0-small-tree")
    flag("-p", "--print-tests", action="store_true", help="print each test before it runs")
    flag("--graphics", action="store_true", help="show each test's first game in a window")
    flag("--no-graphics", action="store_true", help="show no games")
    flag("--mute", action="store_true", help="hide what the student's code prints")
    flag("--student-code", metavar="FILE", help="the file to grade (multiAgents.py)")
    flag("--code-directory", type=Path, default=Path(), metavar="FOLDER", help="where that file is")
    flag("--generate-solutions", action="store_true",
         help="write the tests' .solution files with our search, and grade nothing")
    flag("--json", action="store_true", help="print one JSON object, and nothing else")
    flag("--report", type=Path, metavar="FILE.html", help="also write the report as a web page")
    flag("--gradescope-output", type=Path, nargs="?", const=Path("results.json"), metavar="FILE",
         help="also write Gradescope's results (results.json)")
    flag("--class", dest="hand_ins", type=Path, metavar="FOLDER|ZIP", help="grade a whole class")
    flag("-o", "--output", type=Path, metavar="FOLDER", help="where a class's results go (grades)")
    flag = parser.add_argument_group("limits on the student's code").add_argument
    flag("--timeout", type=decimal(0.1), default=inf, metavar="SECONDS",
         help="lower the time that any one test may take")
    flag("--memory", type=whole(64), default=DEFAULT_MEGABYTES, metavar="MB",
         help="its memory (%(default)s)")
    flag("--minutes", type=decimal(0.01), default=inf,
         help="finish with each student within this time; unfinished questions get 0")
    # fmt: on
    add_long_run_flags(parser)


def run(options: argparse.Namespace) -> int:
    _check_flags(options)
    limits = Limits(options.timeout, options.memory, options.minutes)
    if options.generate_solutions:
        _generate(options)
    elif options.hand_ins:
        _grade_class(options, limits)
    elif options.gradescope_output:
        _grade_submission(options, limits)
    else:
        path = _student_file(options)
        _grade(path, _suite(options, path.parent), limits, options)
    return 0


def find_tests(options: argparse.Namespace, *places: Path) -> Path | None:
    """The instructor's folder, or None for our own tests."""
    if options.built_in_tests:
        return None
    beside = (place / "test_cases" for place in (*places, Path()))
    return options.test_directory or next(filter(Path.is_dir, beside), None)


def load_suite(options: argparse.Namespace, tests: Path | None) -> Suite:
    course = COURSES.get(options.course)
    if tests:
        return mixed_suite(Folder(tests), course, options.level, options.question)
    return built_in_suite(course or WYOMING, options.level, Path(), options.question)


def _check_flags(options: argparse.Namespace) -> None:
    for_class = ("output", "workers", "scheduler", "journal", "resume")
    for_one = ("test", "student_code", "report", "gradescope_output", "generate_solutions")
    for name in for_one if options.hand_ins else for_class:
        if getattr(options, name):
            fit = "does not go with" if options.hand_ins else "needs"
            raise MinimazeError(f"--{name.replace('_', '-')} {fit} --class.")
    check_outputs(filter(None, [options.report]), (".html", ".htm"))
    check_outputs(filter(None, [options.gradescope_output]), (".json",))


def _student_file(options: argparse.Namespace) -> Path:
    name = options.student_code
    if name and not (options.code_directory / name).exists():  # the course takes a list
        names = [each.strip() for each in name.split(",")]
        name = next((each for each in names if "multiagents" in each.lower()), names[0])
    return find_student_file(options.code_directory, name)


def _test_file(options: argparse.Namespace) -> Path:
    return Path(options.test.removesuffix(".test").removesuffix(".solution") + ".test")


def _suite(options: argparse.Namespace, *places: Path) -> Suite:
    tests = find_tests(options, *places)
    if not options.test:
        return load_suite(options, tests)
    path = _test_file(options)
    for found in filter(Path.is_file, [path, *([tests / path] if tests else [])]):
        return Folder(found.resolve().parents[1]).single(COURSES.get(options.course), found)
    if tests or len(path.parts) != 2:
        raise MinimazeError(f"there is no test {path}. Give its path, such as test_cases/q1/NAME.")
    suite = built_in_suite(
        COURSES.get(options.course, WYOMING), options.level, Path(), path.parts[0]
    )
    cases = {case.name: case for case in suite.questions[0].cases}
    if (name := path.with_suffix("").as_posix()) not in cases:
        raise unknown_name("test", name, cases)
    return replace(suite, questions=(Question(path.parts[0], 0, (cases[name],), False),))


def _grade(
    path: Path, suite: Suite, limits: Limits, options: argparse.Namespace, *others: Listener
) -> None:
    listeners = list(others)
    printer = Printer(options.print_tests, options.mute, show_points=not options.test)
    if not options.json:
        printer.say(f"Grading {path}", *suite.notes)
        listeners.append(printer)
    # As in the courses, a single question or test of theirs is shown unless that is declined.
    usual = (options.question or options.test) and not suite.built_in and sys.stdout.isatty()
    if (options.graphics or usual) and not options.no_graphics:
        listeners.append(Projector())
    with printer.bar:
        report = grade(path, suite, limits, *listeners)
    if options.json:
        print(json.dumps(report.as_json(), indent=1))
    elif not options.test:
        printer.say(*text.closing_lines(report))
    if options.report:
        save_output(options.report, report_page(report, path.name))


def _grade_submission(options: argparse.Namespace, limits: Limits) -> None:
    """Tests that come with a submission are not used, and there is a result whatever happens."""
    suite = _suite(options)
    results = gradescope.ResultsFile(options.gradescope_output)
    results.write(blank_report("", suite))
    try:
        named = options.student_code
        path = (
            _student_file(options) if named else gradescope.submitted_file(options.code_directory)
        )
    except MinimazeError as error:
        results.write(blank_report("", suite, f"Not graded: {error}"))
        notice(f"Nothing to grade in {options.code_directory.resolve()}: {error}")
    else:
        _grade(path, suite, limits, options, results)


def _generate(options: argparse.Namespace) -> None:
    if options.test:
        paths = [_test_file(options)]
        folder = Folder(paths[0].resolve().parents[1])
    elif tests := find_tests(options, options.code_directory):
        folder = Folder(tests)
        names = folder.names(options.question)
        paths = [path for name in names for path in folder.tests(name)]
    else:
        raise MinimazeError("there is no test_cases folder here. Name one with --test-directory.")
    for path in write_solutions(folder, paths, COURSES.get(options.course)):
        print(f"Wrote {path}")


def _grade_class(options: argparse.Namespace, limits: Limits) -> None:
    from minimaze.classroom import gradebook, handins, runs, similarity

    suite, folder = _suite(options, options.hand_ins), options.output or Path("grades")
    with handins.open_class(options.hand_ins, skip=folder) as hand_ins:
        notice(
            "\n".join([*suite.instructors_notes, f"Grading {counted(len(hand_ins), 'hand-in')}."])
        )
        make_folder(folder)  # a folder that cannot be made shows now, not at the end
        long_run = options.workers, options.scheduler, options.journal, options.resume
        results = runs.grade_class(hand_ins, suite, limits, *long_run)
        matches = similarity.close_matches(each.pack() for each in hand_ins)
    book = gradebook.Gradebook(suite, results, matches)
    book.write(folder)
    if matches is None:
        notice(similarity.MISSING)
    if options.json:
        print(json.dumps(book.as_json(), indent=1))
    else:
        print(*book.summary(), sep="\n")
        print(f"Wrote index.html, gradebook.csv, leaderboard.csv and feedback/ in {folder}")
