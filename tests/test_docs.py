"""The manual's examples, links and tables, against the product."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
HANDOUT_COMMANDS = re.findall(
    r"`((?:python \w+\.py|minimaze (?!init))[^`]*)`(?: gives (-?\d+))?",
    (ROOT / "docs/student/handouts.md").read_text("utf-8"),
)


def run(command, folder):
    env = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    env["PYTHONIOENCODING"] = "utf-8"
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")


def holds(printed, shown):
    """Whether the lines shown were printed, in that order. `...` stands for any text."""
    pieces = (" ".join(piece.split()) for piece in shown.split("..."))
    return re.search(".*?".join(map(re.escape, pieces)), " ".join(printed.split()))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_print_what_is_shown(page, tmp_path, need):
    need(shutil.which("bash"), "bash")
    text, printed, last_end = page.read_text("utf-8"), None, 0
    for block in BLOCK.finditer(text):
        name, language, code = block.groups()
        follows_a_command = printed is not None and not text[last_end : block.start()].strip()
        if language == "text" and not name and follows_a_command:
            assert holds(printed, code), f"the page shows\n{code}\nbut it printed\n{printed}"
        printed, last_end = None, block.end()
        if name := name or "".join(re.findall(r"\A# (\w+\.py)\n", code)):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(code, "utf-8")
        elif program := {"sh": ["bash", "-e"], "python": [sys.executable]}.get(language):
            done = run([*program, "-c", code], tmp_path)
            assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"
            printed = done.stdout + done.stderr
            for file in re.findall(r"(?m)^(?:minimaze|python) .*? (?:-o|--report) (\S+)", code):
                assert (tmp_path / file).exists(), f"{code}\nwrote no {file}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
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


@pytest.mark.parametrize(("command", "value"), HANDOUT_COMMANDS)
def test_the_handouts_commands(command, value, tmp_path, minimaze):
    program, *words = shlex.split(command)
    if "-n" in words:
        words += ["-n", "1"]  # benchmarks/strength.py plays them all
    if words[0] == "autograder.py":
        minimaze("init")
    shutil.copy(ROOT / "pacman.py", tmp_path)
    prefix = [sys.executable] if program == "python" else [sys.executable, "-m", "minimaze"]
    done = run([*prefix, *words], tmp_path)
    if command == "python pacman.py":  # with a display, the window's own tests play it
        assert (done.returncode, "display" in done.stderr) == (2, True)
        return
    assert done.returncode == 0, done.stderr
    sign = {"pacman.py": "Average Score: ", "autograder.py": "usage: |Total"}.get(words[0])
    assert re.search(sign or rf"Value: +{value}", done.stdout)


def test_no_command_of_the_handout_is_left_out(shared):
    handout = (shared / "handouts/pacman-challenge.txt").read_text("utf-8")
    assert set(re.findall(r"^python .*", handout, re.MULTILINE)) <= dict(HANDOUT_COMMANDS).keys()
