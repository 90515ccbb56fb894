"""The window's own process: `python -m minimaze.views.window ZOOM FRAME_TIME`."""

import contextlib
import json
import os
import queue
import signal
import sys
import threading
import time
from typing import Any

os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"  # standard output carries our messages
os.environ["SDL_VIDEO_X11_WMCLASS"] = "minimaze"
os.environ["SDL_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR"] = "0"  # leave the desktop's effects on

import pygame

from minimaze.views.window.playback import FRAMES_A_SECOND, Playback
from minimaze.views.window.screen import Screen

Inbox = queue.Queue[tuple[str, Any]]


def main(zoom: float, frame_time: float) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the game to handle
    # Hide the graphics drivers' messages on standard error, but keep Python's.
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, errors="replace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    try:
        pygame.display.init()
    except pygame.error:
        return
    if pygame.display.get_driver() in ("offscreen", "dummy"):  # SDL found no real display
        return
    pygame.key.set_repeat(350, 60)
    inbox: Inbox = queue.Queue()
    threading.Thread(target=_listen, args=(inbox,), daemon=True).start()
    _send("ready", None)
    _run(Playback(frame_time, _send), Screen(zoom), inbox)


def _run(playback: Playback, screen: Screen, inbox: Inbox) -> None:
    ticked = next_frame = time.perf_counter()
    drawn: float | None = None  # the game's time on the screen, until something else changes
    while True:
        # Wait on the inbox instead of sleeping, so that a fast game can play many rounds a frame.
        with contextlib.suppress(queue.Empty):
            kind, content = inbox.get(timeout=max(0, next_frame - time.perf_counter()))
            if kind == "quit":
                return
            playback.receive(kind, content)
            drawn = None
        now = time.perf_counter()
        if playback.states:
            playback.tick(min(now - ticked, 0.1))
        ticked = now
        if now < next_frame:
            continue
        next_frame = max(next_frame + 1 / FRAMES_A_SECOND, now)
        for event in pygame.event.get():
            drawn = None
            key = pygame.key.name(event.key) if event.type == pygame.KEYDOWN else ""
            if event.type == pygame.QUIT or key in ("q", "escape"):
                return
            if key and playback.states:
                playback.press(event.unicode if event.unicode in ("+", "-") else key)
        if playback.states and playback.time != drawn:
            drawn = playback.time
            screen.draw(playback)


def _listen(inbox: Inbox) -> None:
    for line in sys.stdin:
        inbox.put(json.loads(line))
    inbox.put(("quit", None))


def _send(kind: str, content: Any) -> None:
    print(json.dumps([kind, content]), flush=True)


if __name__ == "__main__":
    with contextlib.suppress(BrokenPipeError):
        main(*map(float, sys.argv[1:]))
    pygame.quit()
    os._exit(0)  # a normal exit would wait for the thread that holds standard input
