"""These tests share one tab, since opening one costs more than most of them do."""

import pytest


@pytest.fixture(scope="session")
def shared_tab(watched_tab):
    return watched_tab()


@pytest.fixture
def page(shared_tab):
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
