"""Choose what students get in a kit or a lab: what visible tests use, and `hand_out`'s files."""

import ast
import os
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from minimaze.classroom.publish import starter
from minimaze.classroom.publish.answers import first_answer, first_search
from minimaze.classroom.publish.bundle import Bundle, Files
from minimaze.classroom.publish.engine import engine_files
from minimaze.classroom.publish.handout import Handout, handout
from minimaze.common.files import read_text
from minimaze.common.folders import working_in, write_files
from minimaze.common.stored import Format
from minimaze.common.words import counted
from minimaze.course.multiAgents import SOLVED
from minimaze.errors import MinimazeError
from minimaze.grading.assignment import ASSIGNMENT_FILE, Assignment
from minimaze.grading.assignment_file import as_toml
from minimaze.grading.cases.folder import visible_files
from minimaze.grading.cases.suite import VISIBLE, Case, PlayCase, Question, Suite
from minimaze.grading.editions.folder import imports, library_modules
from minimaze.grading.grader import grade
from minimaze.grading.options import GradeOptions
from minimaze.pacman.catalogue import BUILT_IN, mazes_in
from minimaze.pacman.courses import COURSES, Course
from minimaze.pacman.edition import EDITION_FILE, Edition
from minimaze.usercode.limits import Limits

KIT = Bundle(Format("kit", 1), "minimaze/kit.json")
HANDOUT = "handout.html"
MAX_STARTER_BYTES = 500_000
_DEFINITIONS = (ast.ClassDef, ast.FunctionDef)


@dataclass(frozen=True)
class Contents:
    """What students get: `course_files` from the instructor's, and `starters` to fill in.

    `assignment` is the instructor's, with its secrets. `suite` is as the students will read it.
    """

    assignment: Assignment
    course: Course
    suite: Suite
    handout: Handout
    course_files: Files
    starters: dict[str, str]
    own_ghosts: list[str]
    left_out: list[str]
    tree_tools: bool


def prepare(
    options: GradeOptions, own_starter: Path | None = None, tree_tools: bool = True
) -> Contents:
    """Choose the students' files for the assignment that `options` finds."""
    assignment = options.assignment().select(options.question)
    # A broken test is named here, by the instructor's own path.
    whole = options.suite_of(assignment, assignment.level())
    theirs = [question.name for question in whole.questions if question.course_grader]
    cases = _cases(question for question in whole.questions if question.name not in theirs)
    visible = [case for case in cases if case.visibility == VISIBLE]
    if whole.questions and not visible:
        why = "every test here is hidden" if cases else "every question needs the course's grader"
        raise MinimazeError(f"{why}. To hand out minimaze's own tests, add --built-in-tests.")

    course, main_file = _course(whole, visible), whole.edition.student_files[0]
    edition = replace(whole.edition, student_files=(main_file,), course_grader={}, old_engine="")
    public = replace(assignment.for_students(without=theirs), course=course)
    mazes, ghosts = maze_files(visible, assignment.home), own_ghosts(visible)
    hidden_mazes = maze_files(cases, assignment.home).keys() - mazes.keys()
    listed = _listed_files(assignment, {Path(name).name for name in hidden_mazes})
    files = listed | mazes | _test_files(assignment, public, visible)
    files |= ghost_files(ghosts, assignment.home, listed)
    problems = handout(assignment, whole)
    files[HANDOUT] = problems.page.encode()
    files[ASSIGNMENT_FILE] = as_toml(public).encode()
    if edition != Edition():
        files[EDITION_FILE] = edition.as_text().encode()

    with tempfile.TemporaryDirectory() as name:
        suite = _suite_from(files, Path(name))
        stubs = starter.kit(course, edition, suite=suite)[main_file]
        if own_starter := own_starter or assignment.starter:
            stubs = _blank_starter(own_starter, suite, Path(name, main_file))

    left_out = [f"{name}, which needs the course's own grader" for name in theirs]
    if len(visible) < len(cases):
        left_out.append(counted(len(cases) - len(visible), "hidden test"))
    own_mazes = {f"layouts/{path.name}" for path in mazes_in(assignment.home / "layouts").values()}
    if unused := len(own_mazes - files.keys()):
        left_out.append(f"{counted(unused, 'maze')} that no visible test uses (see hand_out)")
    starters = {main_file: stubs}
    return Contents(
        assignment, course, suite, problems, files, starters, [*ghosts], left_out, tree_tools
    )


def kit_files(contents: Contents) -> Files:
    """Return all the files of a kit: the starter, the course's files and the engine."""
    texts = starter.kit(
        contents.course, contents.suite.edition, with_engine=True, suite=contents.suite
    )
    readme = {"README.md": texts.pop("README.md").encode()}  # the instructor's own comes first
    ours = {name: text.encode() for name, text in (texts | contents.starters).items()}
    return readme | contents.course_files | ours | engine_files(contents.tree_tools)


def maze_files(cases: Iterable[Case], home: Path) -> Files:
    """Return the files of the instructor's mazes on which these tests play."""
    files = {}
    for name in {case.maze.name for case in cases if isinstance(case, PlayCase)}:
        if name not in mazes_in(BUILT_IN):
            place = Path(os.path.relpath(name, home))
            in_folder = place.parent.name and ".." not in place.parts
            target = place.as_posix() if in_folder else f"layouts/{place.name}"
            files[target] = Path(name).read_bytes()
    return dict(sorted(files.items()))


def _cases(questions: Iterable[Question]) -> list[Case]:
    return [case for question in questions for case in question.cases]


def _course(suite: Suite, cases: list[Case]) -> Course:
    """Return the course whose rules these tests need, even without the tests left out."""
    if any(isinstance(case, PlayCase) for case in cases):
        return suite.ghost_order
    return next((each for each in COURSES.values() if each.ties == suite.ties), suite.ghost_order)


def _listed_files(assignment: Assignment, hidden_mazes: set[str]) -> Files:
    """Return the files of `hand_out`. A hidden test's maze goes only if it is listed by name."""
    return {
        name: path.read_bytes()
        for name, path in assignment.handed_out().items()
        if name in assignment.hand_out or path.name not in hidden_mazes
    }


def _test_files(assignment: Assignment, public: Assignment, visible: list[Case]) -> Files:
    """Return the visible tests with their solutions, and the CONFIGs of their questions."""
    if not (assignment.tests and public.tests):
        return {}
    folders = {question.tests.name for question in public.questions if question.tests}
    others = {path.name for path in assignment.tests.iterdir()} - folders
    tests = {PurePosixPath(case.name).with_suffix("").parts[-2:] for case in visible}
    files = {}
    for name, content in visible_files(assignment.tests, others).items():
        path = PurePosixPath(name)
        if path.name.upper() == "CONFIG" or path.with_suffix("").parts in tests:
            files[f"test_cases/{name}"] = content
    return files


def _suite_from(files: Files, folder: Path) -> Suite:
    """Load the tests from the students' files, so that the instructor sees any error first."""
    write_files(files, folder)
    with working_in(folder):
        return GradeOptions().suite()


def _blank_starter(path: Path, suite: Suite, copy: Path) -> str:
    """Return the text of the instructor's starter, unless it holds an answer or earns a point."""
    text = read_text(path, MAX_STARTER_BYTES)
    fix = "Take that out, or use minimaze's own starter."
    try:
        answer = first_answer(text)
    except SyntaxError as error:
        raise MinimazeError(f"{path}, line {error.lineno}, is not Python 3: {error.msg}.") from None
    if answer:
        raise MinimazeError(f"{path} is not a blank starter: {answer}. {fix}")
    copy.write_text(text, encoding="utf-8")
    if earning := [each.name for each in grade(copy, suite, Limits()).questions if each.points]:
        raise MinimazeError(
            f"{path} is not a blank starter: it earns points in {earning[0]}. {fix}"
        )
    return text


def own_ghosts(cases: Iterable[Case]) -> dict[str, str]:
    """Return the instructor's classes that the tests name as ghosts, with their files' text."""
    ghosts = (ghost for case in cases if isinstance(case, PlayCase) for ghost in case.ghosts)
    return {ghost.kind: ghost.source for ghost in ghosts if ghost.source}


def ghost_files(
    ghosts: dict[str, str], home: Path, given: Mapping[str, bytes], for_students: bool = True
) -> dict[str, bytes]:
    """Return a file for each file of ghosts, with only those classes and what they need.

    `given` are the other files that are handed out. A ghost in one of those needs no new file.
    """
    files = {}
    whole = [content.split() for name, content in given.items() if name.endswith("gents.py")]
    sources = [
        each for each in dict.fromkeys(ghosts.values()) if each.encode().split() not in whole
    ]
    for number, source in enumerate(sources, start=1):
        names = [name for name in ghosts if ghosts[name] == source]
        statements = _needed_statements(ast.parse(source), names)
        code = ast.unparse(ast.Module(statements, []))
        modules = sorted(imports(code) - {*library_modules(imports(code))})
        for module in modules:
            if (home / f"{module}.py").is_file() and f"{module}.py" not in given:
                raise MinimazeError(
                    f"the ghost {names[0]} imports {module}.py, which students do not get. Copy "
                    "what it needs into its own file, or list that file in hand_out."
                )
        for node in statements:
            name = getattr(node, "name", "")
            is_answer = name in SOLVED or (name and name not in names and first_search(node))
            if is_answer and for_students:
                raise MinimazeError(
                    f"the ghost {names[0]} uses {name}, which is a search or an answer, and "
                    "students get the ghosts of a visible test. Hide the test, or change the ghost."
                )
        files[f"courseGhost{number if number > 1 else ''}Agents.py"] = f"{code}\n".encode()
    return files


def _needed_statements(module: ast.Module, names: list[str]) -> list[ast.stmt]:
    """Return the top-level statements that define or change `names`, and what those use."""
    needed, kept = {*names, "*"}, []
    while more := [
        each for each in module.body if each not in kept and _names_changed(each) & needed
    ]:
        kept += more
        needed |= {n.id for each in more for n in ast.walk(each) if isinstance(n, ast.Name)}
    return [each for each in module.body if each in kept]


def _names_changed(statement: ast.stmt) -> set[str]:
    """Return the names that a top-level statement defines, imports or may change."""
    if isinstance(statement, _DEFINITIONS):
        return {statement.name}
    if isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test):
        return set()
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, _DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.Expr) or isinstance(getattr(node, "ctx", None), ast.Store):
            names.add(ast.unparse(node).replace("[", ".").partition(".")[0])
    return names
