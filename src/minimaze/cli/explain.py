"""Say why Pacman made a move in a recorded game.

minimaze explain recorded-game-1.json                 his last chance to live, or his last move
minimaze explain recorded-game-1.json --move 12
minimaze explain recorded-game-1.json --move 12 -p multiAgents.py      for your own agent
"""

import argparse
from pathlib import Path

from minimaze.common.options import CommaList, parse_options, whole
from minimaze.common.words import counted
from minimaze.pacman.recording import check_move, load_recording, rounds
from minimaze.play.reasons import Reasons
from minimaze.play.sources import recorded_agent
from minimaze.usercode.loader import install_modules_in_workers
from minimaze.views.board.card import card_text


def add_recording_flags(parser: argparse.ArgumentParser) -> None:
    """Add the arguments that `explain` and `replay` share."""
    parser.add_argument("file", type=Path, metavar="FILE", help="a game saved by minimaze play -r")
    parser.add_argument(
        "-p", "--pacman", metavar="AGENT",
        help="your own agent, if it played: FILE.py, CLASS or FILE.py:CLASS. This runs its code",
    )  # fmt: skip
    parser.add_argument(
        "-a", "--agentArgs", action=CommaList, metavar="OPTIONS",
        help="repeat a recorded option that names code, to allow that code to run",
    )  # fmt: skip


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recording_flags(parser)
    parser.add_argument("--move", type=whole(1), metavar="N", help="Pacman's move, counted from 1")


def run(options: argparse.Namespace) -> int:
    install_modules_in_workers()
    recording = load_recording(options.file)
    game = recording.game
    check_move(game, options.move or 1)
    make_agent = recorded_agent(recording, options.pacman, parse_options(options.agentArgs))
    reasons = Reasons(make_agent, recording.course)
    escape = reasons.escape(game)
    move = options.move or (escape.move if escape else game.pacman_moves)
    shown = reasons.card(game, move, strict=True)
    print(f"{recording.title()}, {counted(game.pacman_moves, 'move')}. {game.ending_line()}\n")
    print(card_text(shown, rounds(game)[move - 1]))
    return 0
