"""The window's frame rate, and the size and making time of a long game's page.

Without a display, the frames are drawn in full but shown nowhere.
"""

import contextlib
import io
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from minimaze.pacman import load_maze
from minimaze.pacman.catalogue import BUILT_IN, mazes_in
from minimaze.pacman.recording import Recording, save_recording
from minimaze.play.lineup import Lineup
from minimaze.play.sources import source_of
from minimaze.views import has_display

FRAMES, MOVES = 600, 500
PLAYERS = [("AlphaBetaAgent", {}), ("AlphaBetaAgent", {"evalFn": "better"}), ("UltimateAgent", {})]


def long_game(maze, pacman, options, moves):
    """The first game, by seed, that lasts so many moves; failing that, the longest of 20."""
    match, games = Lineup(maze, pacman, options, max_moves=moves).match(), []
    for seed in range(20):
        random.seed(seed)
        games.append(match.play())
        if games[-1].pacman_moves == moves:
            break
    ghosts = tuple(source_of(type(ghost)) for ghost in match.ghosts)
    longest = max(games, key=lambda game: game.pacman_moves)
    return Recording(longest, source_of(type(match.pacman), options), ghosts)


def frame_rate(maze):
    if not has_display():
        os.environ["SDL_VIDEODRIVER"] = "dummy"
    with contextlib.redirect_stdout(io.StringIO()):
        import pygame
    from minimaze.views.window.playback import Playback
    from minimaze.views.window.screen import Screen

    game = long_game(maze, "ReflexAgent", {}, FRAMES // 6).game
    agents = game.start.num_agents
    pygame.display.init()
    playback, screen = Playback(0.1, lambda *message: None), Screen(zoom=1)
    playback.receive("start", [str(maze), maze.name, agents - 1, False, vars(maze.rules)])
    for first in range(0, len(game.moves), agents):
        playback.receive("round", game.moves[first : first + agents])
    screen.draw(playback)
    seconds = []
    for _ in range(FRAMES):
        started = time.perf_counter()
        pygame.event.pump()
        playback.tick(1 / 60)
        screen.draw(playback)
        seconds.append(time.perf_counter() - started)
    size, driver = "x".join(map(str, screen.surface.get_size())), pygame.display.get_driver()
    pygame.quit()
    print(
        f"window, {maze.name} at {size} ({driver}): {FRAMES / sum(seconds):.0f} frames a second "
        f"uncapped, slowest {1000 * max(seconds):.1f} ms (target: 60, which is 16.7 ms)"
    )


def page(maze, pacman, options):
    """The whole command is timed. It repeats the agent's search for every move."""
    with tempfile.TemporaryDirectory() as folder:
        recording = long_game(maze, pacman, options, MOVES)
        file, out = save_recording(recording, Path(folder)), Path(folder, "game.html")
        started = time.perf_counter()
        command = [sys.executable, "-m", "minimaze", "replay", file, "-o", out]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        print(
            f"page, {recording.game.pacman_moves} moves of {recording.title()}: "
            f"{out.stat().st_size / 1e6:.2f} MB in {time.perf_counter() - started:.1f} s "
            f"(target: under 1 MB and 5 s); he thought for {recording.game.seconds:.1f} s in play"
        )


if __name__ == "__main__":
    largest = max(map(load_maze, mazes_in(BUILT_IN).values()), key=lambda m: m.width * m.height)
    frame_rate(largest)
    for player in PLAYERS:
        page(largest, *player)
