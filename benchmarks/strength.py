"""Our agents' scores, with 95% intervals, on seeds that no tuning or training has used.

python benchmarks/strength.py [targets|drawn|handout|mazes ...] [--shared ../shared]
"""

import argparse
import re
from pathlib import Path

from measure import measure

from minimaze.arena import Lineup, play_arena
from minimaze.pacman import Ending, load_maze
from minimaze.play.intervals import rate_interval, score_interval

# Both are kept for this report. Tune agents, and choose between drawings, on any other.
SEED, DRAWINGS_SEED = 20_261_226, 20_270_101
HERE = Path(__file__).resolve().parent
PLAYERS = HERE / "players.py"
RANDOM, DIRECTIONAL = "RandomGhost", "DirectionalGhost"
BETTER, ULTIMATE = ("AlphaBetaAgent", {"evalFn": "better"}), ("UltimateAgent", {})
WORKERS = None  # all cores


def report(label, mazes, agent, ghost, games, seed=SEED):
    """Print one row, of `games` games on each maze, and the wins on each if there are several."""
    lineups = [Lineup(maze, *agent, ghost) for maze in mazes]
    table = play_arena(lineups, games, seed, WORKERS)
    scores = [score for results in table for score in results.scores]
    endings = [ending for results in table for ending in results.endings]
    wins = [ending is Ending.WON for ending in endings]
    mean, won = score_interval(scores, wins), rate_interval(sum(wins), len(wins))
    print(
        f"{label:<44}{len(wins):>5} games  {mean.value:5.0f} ({mean.low:.0f} to {mean.high:.0f})  "
        f"won {won.value:.1%} ({won.low:.1%} to {won.high:.1%})  "
        f"{endings.count(Ending.MOVE_LIMIT)} stalled",
        flush=True,
    )
    for maze, results in zip(mazes, table, strict=True):
        if len(mazes) > 1:
            print(f"    {Path(maze.name).stem}: won {results.endings.count(Ending.WON)} of {games}")


def targets(course):
    for label, maze, agent, ghost, games in (
        ("better", "smallClassic", BETTER, RANDOM, 500),
        ("Ultimate", "ultimateClassic", ULTIMATE, DIRECTIONAL, 200),
        ("Ultimate", "originalClassic", ULTIMATE, DIRECTIONAL, 40),
        ("Ultimate", "trickyClassic", ULTIMATE, DIRECTIONAL, 40),
    ):
        report(f"{label}, {maze}", [load_maze(course / maze)], agent, ghost, games)


def drawn(course):
    """Mazes kept for this report alone. To tune an agent, use those in mazes/tuning."""
    held_out = [load_maze(path) for path in sorted(HERE.glob("mazes/held-out/*.lay"))]
    for label, agent in (("Ultimate", ULTIMATE), ("better, depth 2", BETTER)):
        report(f"{label}, held-out mazes", held_out, agent, DIRECTIONAL, 8)


def handout(course):
    """The handout's commands for questions 3 and 4, each after a game to warm the cache."""
    for flags, games in (
        ("-l smallClassic -p AlphaBetaAgent -a evalFn=better -s 1 -q -n", 50),
        ("-l ultimateClassic -p UltimateAgent -g DirectionalGhost -s 1 -q -n", 10),
    ):
        for count in (1, games):
            run = measure("play", *flags.split(), count, folder=course.parent)
        average, won = re.search(r"Average Score: (\S+).*Rate: +(\S+)", run.output, re.S).groups()
        print(f"{flags} {games}\n    {float(average):.0f}, won {won}, {run}", flush=True)


def mazes(course):
    """Whether the handout's score tables carry over to our drawings."""
    student = f"{PLAYERS}:StudentAgent", {}
    for name, ghost in (("smallClassic", RANDOM), ("ultimateClassic", DIRECTIONAL)):
        for label, agent in (("ReflexAgent", ("ReflexAgent", {})), ("student", student)):
            for whose, maze in (("the course's", course / name), ("our", name)):
                row = f"{label}, {whose} {name}"
                report(row, [load_maze(maze)], agent, ghost, 1000, seed=DRAWINGS_SEED)


if __name__ == "__main__":
    sections = {each.__name__: each for each in (targets, drawn, handout, mazes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=list(sections))
    parser.add_argument("--shared", type=Path, default=HERE.parents[1] / "shared")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    WORKERS = options.workers
    for section in options.sections:
        print(f"\n{section}")
        sections[section](options.shared.resolve() / "course/wyoming/layouts")
