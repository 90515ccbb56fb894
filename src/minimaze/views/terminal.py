"""A game in the terminal: redrawn in place and in colour, or as plain frames in a pipe."""

import os
import shutil
import sys
import time

from minimaze.pacman import Game, PacmanState
from minimaze.pacman.directions import Point
from minimaze.pacman.game import Watcher
from minimaze.pacman.state import nearest_cell
from minimaze.views.board.scene import is_flashing

# The parameters of ANSI's "select graphic rendition".
_STYLES = {"%": "34;44", ".": "37", "o": "1;97"}
_PACMAN, _SCARED, _FLASHING = "1;93", "1;97;104", "1;31;107"
_GHOSTS = ("1;97;41", "1;30;46", "1;97;45", "1;30;42")
_SPARE_LINES = 2  # for the score and the cursor


class Terminal(Watcher):
    """Shows the board after each round. Only a terminal waits for `frame_time`."""

    def __init__(self, frame_time: float = 0.1) -> None:
        self.frame_time = frame_time
        self._lines_drawn = 0
        self._drawn_at = 0.0

    def start(self, game: Game) -> None:
        self._lines_drawn = 0
        if sys.platform == "win32":
            os.system("")  # turns on escape codes in the older console
        self._draw(game)

    def update(self, game: Game) -> None:
        if game.turn == 0 or game.ending:
            if sys.stdout.isatty():
                self._wait()
            self._draw(game)

    def _wait(self) -> None:
        if self.frame_time >= 0:
            time.sleep(max(0, self._drawn_at + self.frame_time - time.monotonic()))
        elif sys.stdin.readline() and sys.stdin.isatty():
            self._lines_drawn += 1  # the echo of Enter

    def _draw(self, game: Game) -> None:
        self._drawn_at = time.monotonic()
        if not sys.stdout.isatty() or os.environ.get("TERM") == "dumb":
            print(game.state, flush=True)
            return
        columns, lines = shutil.get_terminal_size()
        hint = "  Enter: next move" if self.frame_time < 0 and not game.ending else ""
        status = f"Score: {game.state.score:.0f}  Move: {game.pacman_moves}{hint}"
        rows = [*_board(game.state, columns, lines - _SPARE_LINES), status[: columns - 1]]
        back = f"\x1b[{self._lines_drawn}F" if self._lines_drawn else ""
        print(back + "".join(f"{row}\x1b[K\n" for row in rows), end="\x1b[J", flush=True)
        self._lines_drawn = len(rows)


def _board(state: PacmanState, columns: int, lines: int) -> list[str]:
    """Draw as much of the maze around Pacman as fits. Cells are two wide if there is room."""
    maze, symbols = state.maze, str(state).splitlines()
    styles: dict[Point, str] = {state.pacman.position: _PACMAN}
    for number, ghost in enumerate(state.ghosts):
        fright = _FLASHING if is_flashing(ghost.scared_timer) else _SCARED
        style = fright if ghost.scared_timer else _GHOSTS[number % len(_GHOSTS)]
        styles[nearest_cell(ghost.position)] = style
    width = 2 if 2 * maze.width < columns else 1

    def cell(x: int, y: int) -> str:
        symbol = symbols[maze.height - 1 - y][x]
        text = symbol * width if symbol == "%" else symbol.ljust(width)
        style = styles.get((x, y)) or _STYLES.get(symbol)
        return f"\x1b[{style}m{text}\x1b[0m" if style and not os.environ.get("NO_COLOR") else text

    x, y = nearest_cell(state.pacman.position)
    across = _around(x, (columns - 1) // width, maze.width)
    return ["".join(cell(x, y) for x in across) for y in reversed(_around(y, lines, maze.height))]


def _around(centre: int, room: int, size: int) -> range:
    first = max(0, min(centre - room // 2, size - room))
    return range(first, min(first + room, size))
