"""The game's window, as the game's process sees it.

The window lives in a process of its own, so it answers while an agent thinks, and pygame stays
out of the game's process. The two exchange lines of JSON, each a kind and its content:

    to the window     start, round, end, steer (a request for the person's move), card
    from the window   ready (for the next round), action, why (a request for a move's card)
"""

import _thread
import contextlib
import json
import queue
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, ClassVar

import minimaze
from minimaze.common.packages import how_to_install, is_installed
from minimaze.errors import MinimazeError
from minimaze.pacman import Game
from minimaze.pacman.clock import excused
from minimaze.pacman.game import Watcher
from minimaze.views import has_display

_PATIENCE_SECONDS = 0.5
_START = f"""
from minimaze.common.import_path import standard_library_first
standard_library_first()
import runpy
runpy.run_module("{__name__}", run_name="__main__")
"""


class NoDisplayError(MinimazeError):
    """A window cannot be opened here."""


class NoPygameError(NoDisplayError):
    """A student's kit comes without the library that draws the window."""


class Window(Watcher):
    """Shows games. A game waits until the window is ready for its next round.

    `why`, if set, gives the card that the paused window shows for a move of a game.
    """

    showing: ClassVar["Window | None"] = None  # the window in play, for the keyboard agent

    def __init__(self, zoom: float = 1.0, frame_time: float = 0.1) -> None:
        if not is_installed("pygame"):
            raise NoPygameError(
                f"the window needs pygame-ce. To get it: {how_to_install('pygame')}"
            )
        if not has_display():
            raise NoDisplayError("there is no display for a window.")
        self.why: Callable[[Game, int], Any] | None = None
        self.closed = False
        self._sent = 0
        self._inbox: queue.Queue[tuple[str, Any]] = queue.Queue()
        self._noticed = threading.Event()
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, str(zoom), str(frame_time)],
            cwd=Path(minimaze.__file__).parents[1],  # so that it runs this very package
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.close = weakref.finalize(self, _end_process, self._process)
        assert self._process.stdout
        if not self._process.stdout.readline():
            self._process.stdout.close()
            self.close()
            raise NoDisplayError("the display would not open a window.")
        if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # as a script's background job has
            with contextlib.suppress(ValueError):  # only the main thread may change it
                signal.signal(signal.SIGINT, signal.default_int_handler)  # for `interrupt_main`
        threading.Thread(target=self._listen, args=(self._process.stdout,), daemon=True).start()

    def start(self, game: Game) -> None:
        Window.showing, self._game, self._sent = self, game, 0
        maze, ghosts = game.start.maze, game.start.num_agents - 1
        self._ask("start", [str(maze), maze.name, ghosts, self.why is not None, vars(maze.rules)])

    def update(self, game: Game) -> None:
        if game.turn == 0 or game.ending:
            moves, self._sent = game.moves[self._sent :], len(game.moves)
            self._ask("round", moves, stops_game=not game.ending)

    def finish(self, game: Game) -> None:
        Window.showing = None
        if not sys.exc_info()[0]:  # an error or Ctrl-C should not wait for the banner
            self._ask("end", game.ending_line(), stops_game=False)

    def steer(self) -> str:
        """Return the move that the player makes with the keys."""
        return str(self._ask("steer", None))

    def _ask(self, kind: str, content: Any, stops_game: bool = True) -> Any:
        """Send a message and wait for its answer, meanwhile explaining moves on request."""
        with excused():
            self._send(kind, content)
            while not self.closed:
                with contextlib.suppress(queue.Empty):  # on Windows, Ctrl-C needs a timeout
                    kind, content = self._inbox.get(timeout=0.1)
                    if kind == "why" and self.why:
                        self._send("card", [content, self.why(self._game, content)])
                    elif kind != "closed":
                        return content
        self._noticed.set()
        if stops_game:
            raise KeyboardInterrupt
        return None

    def _send(self, kind: str, content: Any) -> None:
        with contextlib.suppress(OSError, ValueError):  # closed, which the listener reports
            print(json.dumps([kind, content]), file=self._process.stdin, flush=True)

    def _listen(self, pipe: IO[str]) -> None:
        with pipe:
            for line in pipe:
                self._inbox.put(json.loads(line))
        self.closed = True
        self._inbox.put(("closed", None))
        if not self._noticed.wait(_PATIENCE_SECONDS) and Window.showing is self:
            _thread.interrupt_main()  # an agent is still searching, so stop it


def _end_process(process: "subprocess.Popen[str]") -> None:
    assert process.stdin
    with contextlib.suppress(OSError):
        process.stdin.close()
    try:
        process.wait(2)
    except subprocess.TimeoutExpired:
        process.kill()
