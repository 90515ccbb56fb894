"""Typed and fresh game trees, by the very commands `minimaze tree` and `minimaze exercise`."""

import io
import os
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from minimaze.browser.session import Outcome, Session
from minimaze.cli import main

Form = dict[str, str]  # the fields of trees.html
TREE, PAGE = "your tree", "page.html"


def work_tree(session: Session, form: Form) -> Outcome:
    return _command(["tree", TREE], form)


def fresh_tree(session: Session, form: Form) -> Outcome:
    return _command(["exercise", f"--shape={form['shape']}"], form)


def _command(words: list[str], form: Form) -> Outcome:
    rules = [f"--{name}={form[name]}" for name in ("algorithm", "order", "ties")]
    printed, complaints = io.StringIO(), io.StringIO()
    before = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            Path(TREE).write_text(form["tree"], encoding="utf-8", errors="replace")
            with redirect_stdout(printed), redirect_stderr(complaints):
                failed = main([*words, *rules, "-o", PAGE])
        except SystemExit:  # as argparse ends
            failed = True
        finally:
            os.chdir(before)
        if failed:
            return {
                "error": complaints.getvalue().partition("error: ")[2].removeprefix("argument --")
            }
        page = Path(folder, PAGE).read_text(encoding="utf-8")
    return {"page": page, "text": printed.getvalue().strip()}
