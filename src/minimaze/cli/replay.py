"""Turn a recorded game into a web page, a GIF, or an SVG of one move.

minimaze replay recorded-game-1.json -o game.html
minimaze replay recorded-game-1.json -o game.gif --moves 20-80 --scale 0.75
minimaze replay recorded-game-1.json -o move.svg --move 12
minimaze replay recorded-game-1.json                  show it, as pacman.py --replay does
"""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

from minimaze.cli.explain import add_recording_flags
from minimaze.common.options import decimal
from minimaze.common.outputs import check_outputs, protect_inputs, save_output
from minimaze.common.progress import notice, progress
from minimaze.errors import MinimazeError
from minimaze.pacman import Game
from minimaze.pacman.recording import Recording, check_move, load_recording, rounds
from minimaze.play.reasons import Reasons
from minimaze.play.watching import agent_maker_or_message, show_recording
from minimaze.usercode.loader import install_modules_in_workers
from minimaze.views import open_display
from minimaze.views.board import page
from minimaze.views.board.svg import state_svg


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recording_flags(parser)
    flag = parser.add_argument
    # fmt: off
    flag("-o", "--output", type=Path, action="append", default=[], metavar="OUT",
         help="the .html, .gif or .svg file to write; may be repeated")
    flag("--moves", "--move", type=_span, metavar="FIRST-LAST",
         help="which of Pacman's moves: 12, 20-80, or 20- (all; for an SVG, the last)")
    flag("--scale", type=decimal(0.1, 10), default=1.0, help="the picture's size (1.0)")
    flag("--frameTime", type=decimal(0.02, 60), default=0.1, metavar="SECONDS",
         help="seconds for each move (0.1)")
    # fmt: on


def run(options: argparse.Namespace) -> int:
    install_modules_in_workers()
    recording = load_recording(options.file)
    if not options.output:
        if options.moves:
            raise MinimazeError("--moves chooses what to write. Name the file with -o.")
        display = open_display(zoom=options.scale, frame_time=options.frameTime)
        show_recording(recording, display, options.pacman, options.agentArgs)
        return 0
    makers: dict[str, Callable[..., str | bytes]] = {".html": _html, ".gif": _gif, ".svg": _svg}
    check_outputs(options.output, makers)
    protect_inputs(options.output, [options.file])
    for path in options.output:
        save_output(path, makers[path.suffix.lower()](recording, options))
    return 0


def _html(recording: Recording, options: argparse.Namespace) -> str:
    game = recording.game
    moves = _moves(game, options)
    page.check_length(moves)
    reasons, cards = _reasons(recording, options), []
    with progress("Moves", len(moves)) as advance:
        for card in reasons.cards(game, moves):
            cards.append(card)
            advance()
    escape = reasons.escape(game)
    last_chance = escape.move if escape else None
    return page.game_page(
        game,
        moves,
        recording.title(),
        cards,
        last_chance,
        options.frameTime,
        hindsight=reasons.hindsight(game),
        scale=options.scale,
    )


def _gif(recording: Recording, options: argparse.Namespace) -> bytes:
    from minimaze.views.board.raster import game_gif

    moves = _moves(recording.game, options)
    states = rounds(recording.game)[moves.start - 1 : moves.stop]
    return game_gif(states, options.scale, options.frameTime)


def _svg(recording: Recording, options: argparse.Namespace) -> str:
    game = recording.game
    moves = _moves(game, options)
    if options.moves and len(moves) > 1:
        raise MinimazeError("an SVG shows one move. Choose it with --move N.")
    if not moves:
        return state_svg(game.state, scale=options.scale)
    shown = _reasons(recording, options).card(game, moves[-1])
    return state_svg(rounds(game)[moves[-1] - 1], shown, options.scale)


def _reasons(recording: Recording, options: argparse.Namespace) -> Reasons:
    make_agent = agent_maker_or_message(recording, options.pacman, options.agentArgs)
    if isinstance(make_agent, str):
        notice(make_agent)
    return Reasons(make_agent, recording.course)


def _moves(game: Game, options: argparse.Namespace) -> range:
    """Return the moves to show. They may run past the game's end, but must start inside it."""
    every = range(1, game.pacman_moves + 1)
    if not options.moves:
        return every
    first, last = options.moves
    check_move(game, first)
    return every[first - 1 : last]


def _span(text: str) -> tuple[int, int | None]:
    if match := re.fullmatch(r"\s*(\d{1,9})\s*(?:([-–:])\s*(\d{0,9}))?\s*", text):
        first = int(match[1])
        last = int(match[3]) if match[3] else None if match[2] else first
        if last is None or first <= last:
            return first, last
    raise argparse.ArgumentTypeError(f"needs a move or a range, as in 12 or 20-80, not {text!r}")
