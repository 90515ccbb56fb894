"""The arguments that `replay` and `explain` share."""

import argparse
from pathlib import Path

from minimaze.common.flagtypes import CommaList


def add_recording_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a game saved by minimaze play -r")
    parser.add_argument(
        "-p", "--pacman", metavar="AGENT",
        help="your own agent, if it played: FILE.py, CLASS or FILE.py:CLASS. This runs its code",
    )  # fmt: skip
    parser.add_argument(
        "-a", "--agentArgs", action=CommaList, metavar="OPTIONS",
        help="recorded options that you allow to run code",
    )  # fmt: skip
