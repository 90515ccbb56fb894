"""Notices and progress bars. They go to standard error, so that results can be piped."""

import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from minimaze.common.packages import is_installed


def notice(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress(label: str, total: int, done: int = 0) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each step. A terminal gets a bar with the time left."""
    if total <= 1 or not sys.stderr.isatty() or not is_installed("rich"):
        yield lambda: None
        return

    # Importing Rich draws a random number, which would change the ghosts' moves.
    seeded = random.getstate()
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    random.setstate(seeded)
    with Progress(
        "{task.description}",
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # piped results must stay in the pipe
    ) as bar:
        task = bar.add_task(label, total=total, completed=done)
        yield lambda: bar.advance(task)
