"""Our agents' scores, with 95% intervals, on seeds that no tuning or training has used.

python benchmarks/strength.py [targets|general|parts|handout|mazes ...] [--shared ../shared]
"""

import argparse
import random
import re
from pathlib import Path

from measure import measure

from minimaze.arena import Lineup, play_arena
from minimaze.arena.intervals import rate_interval, score_interval
from minimaze.pacman import Ending, generate_maze, load_maze

# Both are kept for this report. Tune agents, and choose between drawings, on any other.
SEED, DRAWINGS_SEED = 20_261_226, 20_270_101
HERE = Path(__file__).resolve().parent
PLAYERS = HERE / "players.py"
RANDOM, DIRECTIONAL = "RandomGhost", "DirectionalGhost"
BETTER, ULTIMATE = ("AlphaBetaAgent", {"evalFn": "better"}), ("UltimateAgent", {})


def report(label, mazes, agent, ghost, games, weights=None, seed=SEED):
    """Print one row, of `games` games shared evenly between the mazes."""
    name, options = agent
    options = options | ({"weights": str(weights)} if weights else {})
    lineups = [Lineup(maze, name, options, ghost) for maze in mazes]
    table = play_arena(lineups, games // len(mazes), seed)
    scores = [score for results in table for score in results.scores]
    endings = [ending for results in table for ending in results.endings]
    wins = [ending is Ending.WON for ending in endings]
    mean, won = score_interval(scores, wins), rate_interval(sum(wins), games)
    print(
        f"{label:<44}{games:>5} games  {mean.value:5.0f} ({mean.low:.0f} to {mean.high:.0f})  "
        f"won {won.value:.1%} ({won.low:.1%} to {won.high:.1%})  "
        f"{endings.count(Ending.MOVE_LIMIT)} stalled",
        flush=True,
    )


def unseen(**recipe):
    """Twenty mazes. Training draws its own from seeds above 2**32."""
    dice = random.Random(SEED)
    sizes = [(dice.randint(17, 26), dice.choice((7, 9, 11, 13))) for _ in range(20)]
    return [generate_maze(SEED + number, *size, **recipe) for number, size in enumerate(sizes)]


def targets(course, weights=None):
    rows = [
        ("better", "smallClassic", BETTER, RANDOM, 1000),
        ("Ultimate", "ultimateClassic", ULTIMATE, DIRECTIONAL, 200),
        ("Ultimate", "mediumClassic", ULTIMATE, DIRECTIONAL, 50),
        ("Ultimate", "originalClassic", ULTIMATE, DIRECTIONAL, 50),
        ("Ultimate", "trickyClassic", ULTIMATE, DIRECTIONAL, 50),
    ]
    for label, maze, agent, ghost, games in rows:
        report(f"{label}, {maze}", [load_maze(course / maze)], agent, ghost, games, weights)
    report("better, unseen mazes", unseen(), BETTER, RANDOM, 200, weights)
    report("Ultimate, unseen mazes", unseen(), ULTIMATE, DIRECTIONAL, 100, weights)


def general(course):
    """The same games, with weights that never saw a course's maze."""
    targets(course, HERE / "general-weights.json")


def parts(course):
    small, ultimate = ([load_maze(course / name)] for name in ("smallClassic", "ultimateClassic"))
    report("better, no network", small, (f"{PLAYERS}:BetterWithoutNetwork", {}), RANDOM, 1000)
    for label, agent in {
        "no network": (f"{PLAYERS}:WithoutNetwork", {}),
        "ghosts taken to be random": (f"{PLAYERS}:WithoutGhostModel", {}),
        "no hurry": (f"{PLAYERS}:WithoutHurry", {}),
        "one round of search": ("UltimateAgent", {"nodes": 1}),
    }.items():
        report(f"Ultimate, {label}", ultimate, agent, DIRECTIONAL, 200)
    for ghost in (RANDOM, "DeterministicGhost"):
        report(f"Ultimate, against {ghost}", ultimate, ULTIMATE, ghost, 50)
    for lack in ("ghosts", "capsules"):
        report(f"better, no {lack}", unseen(**{lack: 0}), BETTER, RANDOM, 20)
        report(f"Ultimate, no {lack}", unseen(**{lack: 0}), ULTIMATE, DIRECTIONAL, 20)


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
    for name, ghost, strong, games in (
        ("smallClassic", RANDOM, BETTER, 200),
        ("ultimateClassic", DIRECTIONAL, ULTIMATE, 100),
    ):
        players = ("ReflexAgent", ("ReflexAgent", {}), 1000), ("student", student, 1000)
        for label, agent, count in (*players, ("ours", strong, games)):
            for whose, maze in (("the course's", course / name), ("our", name)):
                row = f"{label}, {whose} {name}"
                report(row, [load_maze(maze)], agent, ghost, count, seed=DRAWINGS_SEED)


if __name__ == "__main__":
    sections = {each.__name__: each for each in (targets, general, parts, handout, mazes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=list(sections))
    parser.add_argument("--shared", type=Path, default=HERE.parents[1] / "shared")
    options = parser.parse_args()
    for section in options.sections:
        print(f"\n{section}")
        sections[section](options.shared.resolve() / "course/wyoming/layouts")
