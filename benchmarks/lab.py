"""The lab in Chromium: its size, how soon it is ready and grades, and the engine's speed.

python benchmarks/lab.py
"""

import re
import shutil
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

from measure import measure
from playwright.sync_api import sync_playwright

from minimaze.lab.site import open_server

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from grading import students

REPEATS = 5
# It counts the successors of five full rounds, and then ends the game by raising its best rate.
COUNTER = f"""
import time
from game import Agent

def count(state, ply):
    agent = ply % state.getNumAgents()
    if ply == 5 * state.getNumAgents() or state.isWin() or state.isLose():
        return 0
    children = (state.generateSuccessor(agent, each) for each in state.getLegalActions(agent))
    return sum(1 + count(child, ply + 1) for child in children)

class CountAgent(Agent):
    def getAction(self, state):
        rates = []
        for _ in range({REPEATS}):
            started = time.perf_counter()
            rates.append(count(state, 0) / (time.perf_counter() - started))
        print("rate", max(rates))
        raise StopIteration
"""


def until_ready(page, action):
    """Return the seconds from the action until the status line says Ready."""
    started = time.perf_counter()
    action()
    page.wait_for_function("document.getElementById('status').textContent == 'Ready'")
    return time.perf_counter() - started


def write(page, code):
    page.locator(".cm-content").focus()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(code)


def grade(page, question):
    return until_ready(page, page.get_by_label(f"Grade {question}").click)


def time_the_lab(page, folder):
    loads, right, wrong = [], [], []
    for _ in range(REPEATS):
        for code, seconds in ((students.RIGHT, right), (students.WRONG, wrong)):
            write(page, code)
            loads.append(until_ready(page, page.reload))
            seconds.append(grade(page, "q2"))
    for label, seconds in [
        ("ready after a warm load (the aim is 5 s)", loads),
        ("alpha-beta graded, first run after a load, right", right),
        ("alpha-beta graded and diagnosed, first run after a load, wrong", wrong),
    ]:
        print(f"{label}: median {statistics.median(seconds):.1f} s, most {max(seconds):.1f} s")

    write(page, COUNTER)
    page.get_by_role("tab", name="Games").click()
    page.select_option("#agent", "multiAgents.py:CountAgent")
    page.select_option('[name="maze"]', "mediumClassic")
    until_ready(page, page.get_by_role("button", name="Watch").click)
    page.wait_for_selector("#output:has-text('rate')")
    (folder / "multiAgents.py").write_text(COUNTER)
    native = measure("play", "-p", "CountAgent", "-q", "-c", "-s", 1, folder=folder).output
    lab, here = (
        float(re.search(r"rate (\S+)", s)[1]) for s in (page.inner_text("#output"), native)
    )
    print(f"successors a second: {lab:,.0f} in the lab, {here:,.0f} natively ({lab / here:.2f})")


def main():
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        print("built in", measure("lab", "-o", "site", folder=folder))
        size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        print(f"size: {size / 1e6:.1f} MB (the aim is under 25)")
        server = open_server(folder, 0)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(120_000)
        url = f"http://127.0.0.1:{server.server_port}/site/"
        print(f"ready after the first load: {until_ready(page, lambda: page.goto(url)):.1f} s")
        page.wait_for_function("navigator.serviceWorker.controller")
        time_the_lab(page, folder)


if __name__ == "__main__":
    main()
