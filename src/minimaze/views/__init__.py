"""Pictures of trees and games: text, SVG, TikZ, HTML and the window.

Only `views.trees` is public. Mazes, states and games draw themselves in a notebook.
"""

import os
import sys
from typing import TYPE_CHECKING

from minimaze.common.progress import notice

if TYPE_CHECKING:
    from minimaze.pacman.game import Watcher


def has_display() -> bool:
    """Return whether there seems to be a screen to open a window on."""
    if sys.platform in ("win32", "darwin"):
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def open_display(text: bool = False, zoom: float = 1.0, frame_time: float = 0.1) -> "Watcher":
    """Return a watcher that shows games in a window or, with `text` or no screen, as text.

    `frame_time` is the seconds for a round; below 0, each waits for a key. Closing the window
    stops the game as Ctrl-C does.
    """
    from minimaze.views.terminal import Terminal
    from minimaze.views.window import NoDisplayError, NoPygameError, Window

    if not text:
        try:
            return Window(zoom, frame_time)
        except NoPygameError as error:
            notice(f"Showing the game as text, since {error}")
        except NoDisplayError:
            notice("There is no display for a window, so the game is shown as text.")
    return Terminal(frame_time)
