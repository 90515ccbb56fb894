"""The flags of every long run: where it runs (`open_pool`) and is saved (`open_journal`)."""

import argparse
from pathlib import Path

from minimaze.common.options import whole
from minimaze.usercode.limits import MAX_WORKERS


def add_long_run_flags(parser: argparse.ArgumentParser) -> None:
    """Add `workers`, `scheduler`, `journal` and `resume`."""
    flag = parser.add_argument_group("long runs").add_argument
    # fmt: off
    flag("--workers", type=whole(1, MAX_WORKERS), metavar="N",
         help="processes on this machine (all cores)")
    flag("--scheduler", metavar="ADDRESS",
         help="run on this Dask cluster instead, as tcp://HOST:PORT")
    flag("--journal", type=Path, metavar="FILE",
         help="where results are saved as they come (a new file in .minimaze)")
    flag("--resume", action="store_true", help="go on with a run that was stopped")
    # fmt: on
