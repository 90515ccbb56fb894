"""Draw the manual's pictures again, from the product itself. It needs Chromium.

python docs/pictures.py [lab|report|tree|game|layers ...]
"""

import shutil
import subprocess
import sys
import tempfile
import threading
import xml.etree.ElementTree as ET
from contextlib import contextmanager
from pathlib import Path

import tomllib
from playwright.sync_api import sync_playwright

from minimaze.classroom.publish.engine import INSTRUCTORS
from minimaze.lab.site import open_server
from minimaze.pacman.recording import load_recording

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent / "tests"))
from test_docs import STUDENTS_FILE  # noqa: E402

JOBS = {
    "cli": "a module for each command: flags and printing",
    "lab": "the site's builder, its TypeScript, and the Python that runs in it",
    "classroom": "publish: kit, handout, Gradescope. handins: downloads. marks: the record",
    "envs": "Gymnasium and PettingZoo",
    "agents": "the public names of solutions",
    "solutions": "solved agents, the evaluation, training and the Numba kernels",
    "arena": "many games: statistics, comparisons and tuning",
    "grading": "the assignment; one student's tests and verdicts; other editions",
    "diagnosis": "why a search is wrong, and why an evaluation plays badly",
    "play": "line-ups, the match loop, the reasons for a move",
    "usercode": "loading, forgetting, confining, limiting and pooling users' code",
    "course": "the camelCase modules that students import",
    "views": "pictures of games; the window",
    "trees": "typed trees: notations, working them, pictures and exercises",
    "games": "small playable games",
    "pacman": "mazes and their tables, the state, ghosts and recordings",
    "search": "any game: minimax, alpha-beta, expectimax, the trace, the solver",
    "common": "files, stored formats, templates and wording",
    "errors": "MinimazeError",
}


def minimaze(folder, command):
    words = [sys.executable, "-m", "minimaze", *command.split()]
    subprocess.run(words, cwd=folder, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def screenshot(url, name, width=1200, height=720):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(120_000)
        page.goto(url)
        yield page
        page.screenshot(path=DOCS / name)


def lab(folder):
    minimaze(folder, "lab -o site")
    with open_server(folder / "site", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with screenshot(f"http://127.0.0.1:{server.server_port}/", "lab.png") as page:
            page.locator(".cm-content").focus()
            page.keyboard.press("Control+a")
            page.keyboard.insert_text(STUDENTS_FILE)
            for question in ("q1", "q2"):
                page.get_by_role("button", name=f"Grade {question}").click()
                page.wait_for_function("document.getElementById('status').textContent == 'Ready'")
            page.locator(".finding button").first.click()
        server.shutdown()


def report(folder):
    (folder / "multiAgents.py").write_text(STUDENTS_FILE)
    minimaze(folder, "grade -q q2 --report report.html")
    with screenshot((folder / "report.html").as_uri(), "report.png", height=1160):
        pass


def tree(folder):
    minimaze(folder, "tree [[3,12,8],[2,4,6],[14,5,2]] -o tree.svg")
    shutil.copy(folder / "tree.svg", DOCS)


def game(folder):
    """The moves around the first capsule that earns every ghost."""
    minimaze(folder, "play -p UltimateAgent -l ultimateClassic -g DirectionalGhost -s 1 -q -r")
    played = load_recording(folder / "recorded-game-1.json").game
    agents, eaten = played.start.num_agents, [state.ghosts_eaten for state in played.states()]
    last = eaten.index(agents - 1) // agents
    moves = f"{max(1, last - 40)}-{last + 4}"
    minimaze(folder, f"replay recorded-game-1.json --moves {moves} -o ultimate.gif")
    shutil.copy(folder / "ultimate.gif", DOCS)


def layers(folder):
    """The layers that CI holds the imports to, and which of them students get."""
    settings = tomllib.loads((DOCS.parent / "pyproject.toml").read_text())
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    names = [name.strip("( )") for layer in layers for name in layer.split("|")]
    height = 28 * len(names) + 48
    svg = ET.Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 720 {height}")
    svg.attrib |= {"width": "720", "font-family": "sans-serif", "font-size": "14"}

    def add(tag, text=None, **attributes):
        values = {key.replace("_", "-"): str(value) for key, value in attributes.items()}
        ET.SubElement(svg, tag, values).text = text

    colours = {"in the kit": "#dcebfa", "only in the lab": "#e6e6e6", "never handed out": "#fbe3cf"}
    add("rect", width=720, height=height, fill="white")
    for row, name in enumerate(names):
        place = "only in the lab" if name == "lab" else "in the kit"
        if {f"{name}/", f"{name}.py"} & set(INSTRUCTORS):
            place = "never handed out"
        add("rect", x=50, y=8 + 28 * row, width=660, height=25, rx=4, fill=colours[place])
        add("text", name, x=60, y=26 + 28 * row, font_weight="bold")
        add("text", JOBS[name], x=170, y=26 + 28 * row)
    bottom = 28 * len(names)
    add("path", d=f"M36 10V{bottom}l-5-10m5 10l5-10", stroke="black", fill="none")
    add("text", "imports", transform=f"translate(24 {bottom / 2 + 25}) rotate(-90)")
    for column, (place, colour) in enumerate(colours.items()):
        add("rect", x=50 + 170 * column, y=bottom + 20, width=16, height=16, rx=3, fill=colour)
        add("text", place, x=72 + 170 * column, y=bottom + 33)
    ET.indent(svg)
    ET.ElementTree(svg).write(DOCS / "layers.svg")


if __name__ == "__main__":
    pictures = {each.__name__: each for each in (lab, report, tree, game, layers)}
    for name in sys.argv[1:] or pictures:
        with tempfile.TemporaryDirectory() as scratch:
            pictures[name](Path(scratch))
