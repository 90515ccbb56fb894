"""Fixtures that every folder of tests shares."""

import os
import shutil
import socket
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from local_cluster import LocalCluster

from minimaze.grading.diagnose import FAILED, Diagnoser
from minimaze.grading.grader import grade
from minimaze.grading.options import GradeOptions
from minimaze.pacman.courses import COURSES
from minimaze.usercode.limits import Limits

SHARED = Path(__file__).resolve().parents[2] / "shared"
LOCAL = ("file:", "data:", "blob:", "about:", "http://127.0.0.1:", "http://localhost:")
LONGEST = {"test_lab_tools.py", "test_docs.py", "test_train.py"}
LONGEST |= {"test_install.py", "test_conformance.py", "test_styles.py", "test_page.py"}
PHONE = {"width": 360, "height": 640}
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the tests fill every core already

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """A process takes a file at a time, so the longest go first, lest one end the run alone."""
    items.sort(key=lambda item: item.path.name not in LONGEST)


def _need(present, what):
    """What a user's machine may lack is a skip there, and a failure in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def need():
    return _need


@pytest.fixture(scope="session")
def shared():
    """The courses' own mazes, test files and recorded runs, which are not ours to ship."""
    _need(SHARED.is_dir(), "the course material in ../shared")
    return SHARED


@pytest.fixture(autouse=True)
def failed_diagnoses(monkeypatch):
    """A diagnosis that fails is only a note to a student. In any test it is an error."""
    failures, ask = [], Diagnoser._ask

    def checked(self, *arguments):
        answer = ask(self, *arguments)
        failures.extend(self.notes)
        return answer

    monkeypatch.setattr(Diagnoser, "_ask", checked)
    yield failures
    assert not failures


@pytest.fixture
def minimaze(tmp_path):
    """Run the command as a user does, in an empty folder with no display."""

    def run(*arguments, cwd=tmp_path, env=None, input="", timeout=300):
        inherited = {k: v for k, v in os.environ.items() if not k.endswith("DISPLAY")}
        done = subprocess.run(
            [sys.executable, "-m", "minimaze", *map(str, arguments)],
            cwd=cwd,
            env={**inherited, "PYTHONIOENCODING": "utf-8", **(env or {})},
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )
        assert FAILED not in done.stdout
        return done

    return run


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    _need(chromium, "Chromium")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture(scope="session")
def watched_tab(browser):
    """Open a Chromium tab, with a list of the errors that it logs and its calls to the network."""

    def open_tab():
        tab, faults = browser.new_page(), []
        tab.on("pageerror", faults.append)
        tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
        tab.on("request", lambda call: call.url.startswith(LOCAL) or faults.append(call.url))
        return tab, faults

    return open_tab


@pytest.fixture(scope="session")
def shared_tab(watched_tab):
    """Opening a tab costs more than most tests do."""
    return watched_tab()


@pytest.fixture
def page(shared_tab):
    """An empty tab. The test fails if the page logs an error or reaches for the network."""
    tab, faults = shared_tab
    size = tab.viewport_size
    faults.clear()
    yield tab
    if tab.url.startswith("file:"):
        tab.evaluate("localStorage.clear()")
    tab.goto("about:blank")
    tab.emulate_media(media="null", color_scheme="light")
    tab.set_viewport_size(size)
    assert not faults


@pytest.fixture(scope="module")  # an idle Firefox still uses the processor
def firefox(tmp_path_factory):
    """The system's Firefox, by Mozilla's Marionette: Playwright drives only a build of its own."""
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    _need(path, "Firefox")
    from marionette_driver.marionette import Marionette

    folder = tmp_path_factory.mktemp("firefox")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    driver = Marionette(
        port=port, bin=path, headless=True, workspace=str(folder), gecko_log=str(folder / "log")
    )
    driver.start_session()
    driver.timeout.implicit = 10  # seconds that find_element waits
    yield driver
    driver.cleanup()


@pytest.fixture(scope="session")
def accessible():
    """Check an open tab: axe-core finds nothing, light or dark, and a phone needs no panning."""
    from axe_playwright_python.sync_playwright import Axe

    def check(tab):
        size = tab.viewport_size
        light = Axe().run(tab, options={"resultTypes": ["violations"]})
        assert not light.violations_count, light.generate_report()
        tab.emulate_media(color_scheme="dark")
        tab.set_viewport_size(PHONE)
        changed = ["color-contrast", "scrollable-region-focusable"]
        dark = Axe().run(tab, options={"runOnly": changed, "resultTypes": ["violations"]})
        assert not dark.violations_count, "dark, on a phone: " + dark.generate_report()
        width = tab.evaluate("document.documentElement.scrollWidth")
        assert width <= PHONE["width"], "the page scrolls sideways on a phone"
        tab.emulate_media(color_scheme="light")
        tab.set_viewport_size(size)

    return check


@pytest.fixture(scope="session")
def ours():
    """Our own tests for one question of a course."""

    @cache
    def suite(question, course="wyoming", level=5550):
        return GradeOptions(
            question, built_in_tests=True, course=COURSES[course], level=level
        ).suite()

    return suite


@pytest.fixture
def graded(tmp_path):
    """The report on a student's code."""

    def run(code, suite, **limits):
        (tmp_path / "multiAgents.py").write_text(code, encoding="utf-8")
        return grade(tmp_path / "multiAgents.py", suite, Limits(**limits))

    return run


@pytest.fixture
def cluster(tmp_path_factory):
    with LocalCluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running
