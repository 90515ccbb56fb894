"""Fixtures that both files of the lab's tests use."""

import pytest


@pytest.fixture
def command(tmp_path, minimaze):
    """Run the command line on a student's code, and return what it prints."""

    def run(code, *words):
        (tmp_path / "multiAgents.py").write_text(code)
        return minimaze(*words).stdout

    return run
