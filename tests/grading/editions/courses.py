"""Course folders for the tests: small ones of our own, and copies of real ones cut short."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from grading import folders, students

from minimaze.cli import main
from minimaze.grading.editions.course_grader import OLD_PYTHON

RIGHT = students.right("separate", "berkeley") + students.PLAYERS
WRONG = (
    students.wrong("single", ("left == 0", "left < 0"), course="berkeley", name="MinimaxAgent")
    + students.agent("separate", "berkeley", changes=[("alpha = max(alpha, top)", "pass")])
    + students.EXPECTIMAX
    + students.PLAYERS.replace("900 * near", "-900 * near").replace(
        "return state.get", "return -state.get"
    )
)
SMALL = Path(__file__).with_name("small")
ARENA = "%%%%%%%%%\n%P..o...%\n%.%%.%%.%\n%......G%\n%%%%%%%%%\n"
KEPT_TESTS = r"0-small|0-expect|2-1a|7-pacman|grade-agent"

# It is as old as the courses' graders: it needs imp and cgi.escape.
GRADER = """
import cgi, imp, os, sys
import projectParams

name = sys.argv[sys.argv.index("-q") + 1]
work = {}
for file in projectParams.STUDENT_CODE_DEFAULT.split(","):
    with open(file) as source:
        work[file] = imp.load_module(file[:-3], source, file, (".py", "r", imp.PY_SOURCE))
points = 0
for test in sorted(os.listdir("test_cases/" + name)):
    if test.endswith(".test"):
        claim = open("test_cases/%s/%s" % (name, test)).read().split('"')[3]
        passed = eval(claim, {"os": os, **vars(work["order.py"]), **vars(work["answers.py"])})
        print("*** %s: test_cases/%s/%s" % ("PASS" if passed else "FAIL", name, cgi.escape(test)))
        points += 1.5 * passed
print("Question %s: %s/3" % (name, points))
print("Total: %s/3" % points)
"""
PARAMETERS = "STUDENT_CODE_DEFAULT = 'order.py,answers.py'\nPROJECT_TEST_CLASSES = 'claims.py'\n"
CLAIMS = {"q1": ["order([2, 1]) == [1, 2]", "order([]) == []"], "q2": ["BEST == 7", "BEST > 0"]}
SOLVED = {"order.py": "order = sorted\n", "answers.py": "BEST = 7\n"}
HALF_SOLVED = {"order.py": "order = list\n", "answers.py": "BEST = 0\n"}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def other_project(folder, **claims):
    """A project that is not Pacman's, with classes of its own and two files for the student."""
    files = {"autograder.py": GRADER, "projectParams.py": PARAMETERS, "claims.py": "", **SOLVED}
    for name, tests in (CLAIMS | claims).items():
        files[f"test_cases/{name}/CONFIG"] = 'max_points: "3"\nclass: "NumberPassedQuestion"\n'
        for number, claim in enumerate(tests):
            files[f"test_cases/{name}/{number}.test"] = f'class: "ClaimTest"\nclaim: "{claim}"\n'
    return write(folder, files)


def small_edition(folder, *changes, spell=str, parts=False):
    """An engine and a grader of our own, which share no code with minimaze's.

    q1 is alpha-beta, and q2 a reflex agent's games. Each change is a file, its old text and the
    new. With `parts`, a grader.py takes the place of autograder.py and the tests.
    """
    unused = ("autograder.py", "projectParams.py", "checks.py") if parts else ("grader*",)
    shutil.copytree(SMALL, folder, ignore=shutil.ignore_patterns("__pycache__", *unused))
    folders.write_tests(folder, "berkeley")
    folders.edit(folder / "test_cases/q2/play.test", '"hall"', '"arena"')
    folders.edit(folder / "test_cases/q2/play.test", 'winsMinimum: "1"\n', "")
    write(folder, {"layouts/arena.lay": ARENA})
    if parts:
        shutil.rmtree(folder / "test_cases")
    for file, old, new in changes:
        folders.edit(folder / file, old, new)
    for path in [*folder.glob("*.py"), *folder.glob("test_cases/*/*.*")]:
        text = path.read_text()
        path.unlink()
        path.with_name(spell(path.name)).write_text(spell(text))
    return folder


def short_copy(original, folder, *left_out):
    """With a few of its tests and mazes, and one game in each test, as their engines are slow."""
    unused = shutil.ignore_patterns("extra", *left_out)
    shutil.copytree(original, folder, ignore=unused, copy_function=shutil.copyfile)
    for path in folder.glob("test_cases/*/*.*"):
        if not re.match(KEPT_TESTS, path.name):
            path.unlink()
        elif path.suffix == ".test":
            text = re.sub(r"(?im)^wins_?minimum.*", "", path.read_text()).replace('"10"', '"1"')
            path.write_text(re.sub(r'(?im)^(layout_?name: ")open', r"\1test", text))
    for path in folder.glob("layouts/*"):
        if not path.name.startswith(("small", "test")):
            path.unlink()
    return folder


def snake_case(code):
    def respelt(name):
        return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name[0])

    return re.sub(r"\b[a-z]+[A-Z]\w*", respelt, code)


def contents(folder):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {p.relative_to(folder).as_posix(): p.is_file() and p.read_bytes() for p in paths}


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True).stdout


def their_marks(*flags):
    """The points that this folder's grader gives, and the average score of each set of games."""
    with_imp = ("-m", OLD_PYTHON, "{}") if sys.version_info >= (3, 12) else ()
    printed = python(*with_imp, "autograder.py", "--no-graphics", *flags)
    points = dict(re.findall(r"(?m)^Question (\w+): +(\d+) ?/", printed))
    averages = re.findall(r"(\S+) average score \(", printed)
    assert points, printed
    return {name: float(each) for name, each in points.items()}, [*map(float, averages)]


def marks(report):
    questions = report["questions"]
    averages = [each["average_score"] for each in questions if each["average_score"] is not None]
    return {each["name"]: each["points"] for each in questions}, averages


def report(capsys, *flags):
    capsys.readouterr()
    assert main(["grade", "--json", *map(str, flags)]) == 0
    return json.loads(capsys.readouterr().out)


def gradescope_results(submission, box, monkeypatch, *flags):
    """Build the autograder here, and run the command of its script on a submission."""
    assert main(["gradescope", "-o", f"{box}.zip", *flags]) == 0
    shutil.unpack_archive(f"{box}.zip", box)
    options = re.search(r"minimaze grade (.*) --no-graphics", (box / "run_autograder").read_text())
    with monkeypatch.context() as patch:
        patch.chdir(box)
        places = ["--code-directory", str(submission), "--gradescope-output"]
        assert main(["grade", *options[1].split(), *places]) == 0
    return json.loads(Path(box, "results.json").read_text())
