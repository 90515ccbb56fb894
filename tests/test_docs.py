"""The manual's examples, links and tables, against the product."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from grading import students

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
HANDOUT_COMMANDS = re.findall(
    r"(?m)^python .*", (ROOT / "docs/reference/commands.md").read_text("utf-8")
)
# Minimax is right, and alpha-beta goes a level deeper after every agent.
STUDENTS_FILE = students.wrong(
    "single", ("left - 1 if following == 0 else left", "left - 1")
) + students.agent("nested", name="MinimaxAgent")
# A student has neither the `minimaze` command nor any installed package.
BARE_PYTHON = 'python() { command python -S "$@"; }; minimaze() { false; }; '


def run(command, folder):
    env = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    env["PYTHONIOENCODING"] = "utf-8"
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")


def holds(printed, shown):
    """Whether the lines shown were printed, in that order. `...` stands for any text."""
    pieces = (" ".join(piece.split()) for piece in shown.split("..."))
    return re.search(".*?".join(map(re.escape, pieces)), " ".join(printed.split()))


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    """A student's kit, with the same file as the manual's pictures show."""
    folder = tmp_path_factory.mktemp("manual") / "kit"
    done = run([sys.executable, "-m", "minimaze", "kit", "-o", folder], folder.parent)
    assert done.returncode == 0, done.stderr
    (folder / "multiAgents.py").write_text(STUDENTS_FILE, "utf-8")
    return folder


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_examples_run_and_print_what_is_shown(page, tmp_path, need, request):
    need(shutil.which("bash"), "bash")
    is_for_students = page.parent.name == "student"
    folder = request.getfixturevalue("kit") if is_for_students else tmp_path
    text, printed, last_end = page.read_text("utf-8"), None, 0
    for block in BLOCK.finditer(text):
        name, language, code = block.groups()
        follows_a_command = printed is not None and not text[last_end : block.start()].strip()
        if language == "text" and not name and follows_a_command:
            assert holds(printed, code), f"the page shows\n{code}\nbut it printed\n{printed}"
        printed, last_end = None, block.end()
        if name := name or "".join(re.findall(r"\A# (\w+\.py)\n", code)):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(code, "utf-8")
        elif program := {"sh": ["bash", "-e"], "python": [sys.executable]}.get(language):
            done = run([*program, "-c", BARE_PYTHON + code if is_for_students else code], folder)
            assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"
            printed = done.stdout + done.stderr
            for file in re.findall(r"(?m)^(?:minimaze|python) .*? (?:-o|--report) (\S+)", code):
                assert (folder / file).exists(), f"{code}\nwrote no {file}"


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_links_lead_somewhere(page):
    prose = re.sub("`.*?`", "", BLOCK.sub("", page.read_text("utf-8")))
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_site_builds_with_every_page_and_link(tmp_path):
    done = run([sys.executable, "-m", "mkdocs", "build", "--strict", "-d", tmp_path], ROOT)
    assert done.returncode == 0, done.stderr
    assert "Gradescope" in (tmp_path / "search/search_index.json").read_text("utf-8")


@pytest.mark.parametrize("command", HANDOUT_COMMANDS)
def test_the_handouts_commands(command, tmp_path, minimaze):
    _, script, *flags = shlex.split(command)
    if sys.platform != "linux" and script == "pacman.py" and "-q" not in flags:
        pytest.skip("it would open a window, since this system always has a display")
    if script == "autograder.py":
        minimaze("init")
    else:
        shutil.copy(ROOT / script, tmp_path)
        flags += ["-n", "1", "--max-moves", "5"]  # benchmarks/strength.py plays whole games
    done = run([sys.executable, script, *flags], tmp_path)
    if command == "python pacman.py":  # with a display, the window's own tests play it
        assert (done.returncode, "display" in done.stderr) == (2, True)
        return
    assert done.returncode == 0, done.stderr
    assert ("Total: " if script == "autograder.py" else "Average Score: ") in done.stdout


def test_no_command_of_the_handout_is_left_out(shared):
    handout = (shared / "handouts/pacman-challenge.txt").read_text("utf-8")
    handout = re.sub(r"(?m)depth=\d$", "depth=4", handout)  # it repeats one command at four depths
    assert set(re.findall(r"(?m)^python .*", handout)) <= set(HANDOUT_COMMANDS)
