"""Typed and fresh game trees, worked by the very command `minimaze tree`."""

import io
import os
import random
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from minimaze.cli import main
from minimaze.lab.browser.session import Outcome, Session
from minimaze.trees.exercises import as_typed
from minimaze.trees.recipes import Recipe, generate

Form = dict[str, Any]  # the fields of trees.html
RULES = ("algorithm", "order", "ties")
TREE, PAGE = "your tree", "page.html"
_OPEN_IN_PRACTICE = '<script>document.querySelector("[name=practice]").click()</script></body>'


def work_tree(session: Session, form: Form) -> Outcome:
    printed, complaints = io.StringIO(), io.StringIO()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            Path(TREE).write_text(form["tree"], encoding="utf-8", errors="replace")
            with redirect_stdout(printed), redirect_stderr(complaints):
                failed = main(["tree", TREE, *(f"--{r}={form[r]}" for r in RULES), "-o", PAGE])
        finally:
            os.chdir(session.folder)
        if failed:
            return session.failure(complaints.getvalue().partition("error: ")[2])
        page = Path(folder, PAGE).read_text(encoding="utf-8")
    return {"page": page, "text": printed.getvalue().strip()}


def fresh_tree(session: Session, form: Form) -> Outcome:
    """An exercise, on a page that checks the student's answer."""
    recipe = Recipe(
        tuple(int(children) for children in form["shape"].split("x")),
        algorithm=form["algorithm"],
        orders=(form["order"],),
        ties=form["ties"],
        min_cuts=1 if form["algorithm"] == "alphabeta" else 0,
    )
    [exercise] = generate(recipe, random.Random(), 1, used=set())
    page = work_tree(session, {**form, "tree": as_typed(exercise.problem.tree)})["page"]
    return {"page": page.replace("</body>", _OPEN_IN_PRACTICE)}
