"""Building labs, serving them from a subfolder as a static host would, and using them."""

import json
import os
import pickle
import threading
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from minimaze.cli import main
from minimaze.lab import node, site

PATIENCE = 90_000
IDLE = "['Ready', 'Stopped'].includes(document.getElementById('status').textContent)"
LOADED = "() => document.readyState == 'complete' || new Promise(k => addEventListener('load', k))"
NO_PYTHON = "window.Worker = class { postMessage() {} }"  # for a tab that only edits
STORED_CODE = "localStorage.getItem(Object.keys(localStorage).find(k => k.endsWith(`${location.pathname.replace('index.html', '')}:files`)))"  # noqa: E501


def runtime(tmp_path_factory):
    """The slow part of a build. All the labs of a test run share it, in all its processes."""
    own = tmp_path_factory.getbasetemp()
    shared = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "lab-runtime"
    if not shared.exists():
        (own / "new-runtime").write_bytes(pickle.dumps(node.build_runtime(tree_tools=True)))
        (own / "new-runtime").replace(shared)
    return pickle.loads(shared.read_bytes())


@contextmanager
def serving(tmp_path_factory):
    """A static host. Its `build` runs the command, and returns what that asked of Node."""
    root, built = tmp_path_factory.mktemp("host"), runtime(tmp_path_factory)

    def build(name, *flags):
        with mock.patch.object(site, "build_runtime", return_value=built) as asked:
            assert main(["lab", *map(str, flags), "-o", str(root / "courses" / name)]) == 0
        return asked.call_args.args

    with site.open_server(root, 0) as server:
        server.build = build
        threading.Thread(target=server.serve_forever, daemon=True).start()
        server.url, server.root = f"http://127.0.0.1:{server.server_port}/courses", root / "courses"
        yield server
        server.shutdown()


@contextmanager
def profile(browser, **options):
    """A browser profile, which may neither raise an error nor ask another host for anything."""
    context = browser.new_context(**{"viewport": {"width": 1280, "height": 680}} | options)
    faults = []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda dialog: dialog.accept())
    own = ("http://127.0.0.1:", "blob:", "data:")
    context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield context
    context.close()
    assert not faults


class Student:
    """One tab in Chromium."""

    def __init__(self, context, url, python=True):
        self.page = context.new_page()
        if not python:
            self.page.add_init_script(NO_PYTHON)
        self.page.set_default_timeout(PATIENCE)
        self.page.goto(url)

    @contextmanager
    def second_tab(self):
        """What a reload would show, without the seconds that Python takes to start."""
        second = Student(self.page.context, self.page.url, python=False)
        with second.page:
            yield second

    def keys(self, keys, pause=0):
        """Press each key, such as "a" or "Control+End", and wait `pause` ms after it."""
        for key in keys:
            self.page.keyboard.press(key, delay=pause)

    def script(self, expression):
        return self.page.evaluate(expression)

    def click(self, selector):
        self.page.locator(selector).first.click()

    def sees(self, selector, text):
        self.page.locator(selector).filter(has_text=text).first.wait_for()

    def code(self):
        """The files as they are saved."""
        return json.loads(self.script(STORED_CODE))["files"]

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).last.click()

    def run(self, name):
        self.press(name)
        self.page.wait_for_function(IDLE)

    def tab(self, name):
        self.keys(["Escape"])  # a test that failed may have left a dialog open
        self.page.get_by_role("tab", name=name).click()

    def write(self, code):
        if not self.page.is_visible("#editor"):
            self.press("Show code")
        self.page.locator("#editor .cm-content").focus()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(code)

    def grade(self, question, code=None):
        if code:
            self.write(code)
        self.tab("Questions")
        self.run(f"Grade {question}")
        return self.page.locator(f'[data-name="{question}"]')

    def game(self, button, wait=True, **fields):
        self.tab("Games")
        if not self.page.is_visible("#agent"):
            self.page.click("#game-form summary")
        for name, value in fields.items():
            field = self.page.locator(f'#game-form [name="{name}"]')
            field.select_option(value) if name in ("agent", "maze", "ghost") else field.fill(value)
        self.run(button) if wait else self.press(button)
        return self.frame("game") if wait and self.page.is_visible("#game-page iframe") else None

    def frame(self, name):
        """The game, report or tree page, once it has loaded and its script has run."""
        frame = self.page.frame_locator(f"#{name}-page iframe")
        frame.locator("main").evaluate(LOADED)
        return frame

    def open(self, name, content):
        file = {"name": name, "mimeType": "text/plain", "buffer": content}
        self.page.set_input_files("#picker", file)

    def download(self, name="multiAgents.py"):
        with self.page.expect_download() as download:
            self.page.click("#download")
        assert download.value.suggested_filename == name
        return Path(download.value.path()).read_bytes()

    def assert_same_marks(self, printed):
        """Compare the questions' cards with what `minimaze grade --json` printed."""
        for question in json.loads(printed)["questions"]:
            card = self.page.locator(f'[data-name="{question["name"]}"]')
            assert float(card.locator(".points").inner_text()) == question["points"]
            diagnoses = question["diagnoses"]
            assert card.locator(".finding strong").all_inner_texts() == [
                d["mistake"].replace("`", "") for d in diagnoses
            ]
            lines = [f"multiAgents.py, line {d['line']}" for d in diagnoses if d["line"]]
            assert card.locator(".finding button", has_text="line").all_inner_texts() == lines
            for test in question["tests"]:
                if test["max_points"]:
                    assert test["messages"][0] in card.text_content()


class FirefoxStudent:
    """The same keys and clicks in Firefox."""

    code = Student.code

    def __init__(self, driver, url):
        self.driver = driver
        driver.set_window_rect(width=1280, height=800)
        driver.navigate(url)

    def keys(self, keys, pause=0):
        from marionette_driver.keys import Keys

        actions = self.driver.actions.sequence("key", "keyboard")
        for key in keys:
            names = [name.upper().replace("ARROW", "ARROW_") for name in key.split("+")]
            names = [name.replace("BACKSPACE", "BACK_SPACE") for name in names]
            held = [getattr(Keys, name, name.lower()) for name in names] if len(key) > 1 else [key]
            for each in held:
                actions.key_down(each)
            for each in reversed(held):
                actions.key_up(each)
            actions.pause(pause)
        actions.perform()

    def script(self, expression):
        return self.driver.execute_script(f"return {expression}", sandbox=None)

    def click(self, selector):
        self.driver.find_element("css selector", selector).click()

    def sees(self, selector, text):
        from marionette_driver import Wait

        shown = f"document.querySelector({json.dumps(selector)})?.innerText ?? ''"
        Wait(self.driver, PATIENCE / 1000).until(lambda _: text in self.script(shown))
