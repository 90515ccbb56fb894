"""Fixtures that every folder of tests shares."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

SHARED = Path(__file__).resolve().parents[2] / "shared"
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


@pytest.fixture
def minimaze(tmp_path):
    """Run the command as a user does, in an empty folder with no display."""

    def run(*arguments, cwd=tmp_path, env=None, input="", timeout=300):
        inherited = {k: v for k, v in os.environ.items() if not k.endswith("DISPLAY")}
        return subprocess.run(
            [sys.executable, "-m", "minimaze", *map(str, arguments)],
            cwd=cwd,
            env={**inherited, "PYTHONIOENCODING": "utf-8", **(env or {})},
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )

    return run


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    _need(chromium, "Chromium")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def page(browser):
    """A browser tab. The test fails if the page logs an error or reaches for the network."""
    tab = browser.new_page()
    faults = []
    tab.on("pageerror", faults.append)
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    yield tab
    tab.close()
    assert not faults
