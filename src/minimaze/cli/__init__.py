"""The `minimaze` command. Each subcommand is a module with `add_arguments` and `run`."""

# ruff: noqa: E402 - a user's random.py or the like must not hide the standard library
from minimaze.common.import_path import standard_library_first

standard_library_first()

import argparse
import importlib
import io
import os
import re
import sys
from collections.abc import Sequence

from minimaze import __version__
from minimaze.errors import MinimazeError, unknown_name

COMMANDS = {
    "play": "play Pacman, by keyboard or by an agent (also: python pacman.py)",
    "analyze": "search a Pacman position: its value, the best move and the best line",
    "explain": "say why Pacman made a move in a recorded game",
    "replay": "turn a recorded game into a GIF, an SVG or a web page",
    "mazes": "list, show or generate mazes",
    "init": "write a student's starter files, or adopt an existing course folder",
    "assignment": "start or check assignment.toml: the questions, points and handout",
    "kit": "write the students' kit: the starter and the engine, with no answers",
    "lab": "write the whole assignment as a web site, for students who install nothing",
    "grade": "grade a student's file or a whole class (also: python autograder.py)",
    "gradescope": "build a Gradescope autograder",
    "tree": "search a game tree that you type in, step by step, and draw it",
    "solve": "solve Seven, Nim, tic-tac-toe, the duel or your own game",
    "exercise": "make new game-tree exercises with an answer key, and check answers",
    "arena": "play many games on all cores, and compare agents",
    "tune": "find the best values for an agent's numeric options",
    "train": "learn the weights of our evaluation functions",
}
BAD_INPUT, INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may lack some characters
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
        return status
    except MinimazeError as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as in `minimaze ... | head`; Python would complain again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:  # a full disk, a locked folder, a name that is too long
        place = f"{error.filename}: " if error.filename else ""
        print(f"error: {place}{error.strerror or error}.", file=sys.stderr)
        return BAD_INPUT


def _dispatch(argv: list[str]) -> int:
    if not argv or argv[0].startswith("-"):
        overview = _overview()
        overview.parse_args(argv)
        overview.print_help()
        return 0
    name, *flags = argv
    if name not in COMMANDS:
        raise unknown_name("command", name, COMMANDS)
    try:
        return _run(name, flags)
    except ModuleNotFoundError as error:
        from minimaze.common.packages import explain_missing

        if reason := explain_missing(error, name):
            raise MinimazeError(reason) from None
        raise


def _run(name: str, flags: list[str]) -> int:
    # Only the chosen command is imported, which keeps every start quick.
    command = importlib.import_module(f"minimaze.cli.{name}")
    parser = argparse.ArgumentParser(
        prog=f"minimaze {name}",
        description=command.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    # No flag starts with a digit, so "-12," is a value. argparse has no public setting for it.
    parser._negative_number_matcher = re.compile(r"-(\.?\d|inf|∞)")
    command.add_arguments(parser)
    status: int = command.run(parser.parse_args(flags))
    return status


def _overview() -> argparse.ArgumentParser:
    from minimaze.common.packages import is_installed

    present = [name for name in COMMANDS if is_installed(f"minimaze.cli.{name}")]  # kits have fewer
    listing = "\n".join(f"  {name:<11} {COMMANDS[name]}" for name in present)
    parser = argparse.ArgumentParser(
        prog="minimaze",
        usage="minimaze COMMAND [options]",
        description=f"Learn, teach and push adversarial search.\n\ncommands:\n{listing}",
        epilog="`minimaze COMMAND -h` lists a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"minimaze {__version__}")
    return parser
