"""Playing lineups over the same seeds, on a pool, with a journal."""

import os
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from minimaze.arena.playing import Snapshot, pack, play_game
from minimaze.arena.results import Outcome, Results, game_seeds, is_played, record
from minimaze.arena.survey import take_snapshot
from minimaze.common.outputs import protect_inputs
from minimaze.common.progress import notice, progress
from minimaze.common.words import counted, listed
from minimaze.errors import LimitError, MinimazeError
from minimaze.pacman import Ending, Maze
from minimaze.pacman.courses import Course
from minimaze.play.lineup import Lineup, name_of
from minimaze.play.releases import plays_as_in
from minimaze.usercode.journal import Journal, Settings, fingerprint, open_journal
from minimaze.usercode.pool import Lost, Pool, open_pool
from minimaze.usercode.worker import is_worker

MAX_GAMES = 1_000_000


@dataclass(frozen=True)
class Setup:
    """A run's settings. With no `seed`, a new run gets a random one, and a resumed run its own."""

    seed: int | None = None
    timeout: float | None = None
    workers: int | None = None
    scheduler: str | None = None
    journal: Path | None = None
    resume: bool = False
    outputs: Sequence[Path] = ()  # to be written afterwards, so none may be an input


def play_arena(
    lineups: Sequence[Lineup],
    games: int,
    seed: int = 0,
    workers: int | None = None,
    *,
    scheduler: str | None = None,
    timeout: float | None = None,
) -> list[Results]:
    """Play each lineup on the same `games` seeds, as `minimaze arena` does, but save nothing.

    The games run on `workers` processes (all cores by default), or on a Dask `scheduler`.
    `timeout` is an agent's seconds for one game.

    >>> from minimaze.pacman import Maze
    >>> lineup = Lineup(Maze("%%%%%\\n%P..%\\n%%%%%"), "GreedyAgent")
    >>> play_arena([lineup], games=2, workers=1)[0].scores
    [518.0, 518.0]
    """
    if is_worker():  # it would start workers that import the same file, and so on without end
        raise MinimazeError(
            "play_arena ran again when a worker imported this file for its agents. "
            'Call it under `if __name__ == "__main__":`.'
        )
    for lineup in lineups:
        _check_lineup(lineup)
    setup = Setup(seed, timeout, workers, scheduler)
    with open_arena(None, lineups, {}, games * len(lineups), setup) as arena:
        table = arena.play(lineups, arena.seeds(games))
    for results in table:
        if results.errors:
            notice(
                f"Warning: {len(results.errors)} of the games with {results.lineup.label} "
                "crashed or ran out of time. See the results' `errors`."
            )
    return table


def _check_lineup(lineup: Lineup) -> None:
    if not isinstance(lineup.maze, Maze):
        raise MinimazeError(f"a Lineup takes a Maze first, as in load_maze({lineup.maze!r}).")
    if not isinstance(lineup.course, Course):
        raise MinimazeError("a Lineup's course is WYOMING or BERKELEY, from minimaze.pacman.")
    if not isinstance(lineup.options, dict):
        raise MinimazeError('a Lineup takes its options as a dict, as in {"depth": 3}.')
    for part in (lineup.pacman, lineup.ghost):
        if isinstance(part, (str, type)):
            continue
        if hasattr(part, "getAction"):  # each game builds its agents anew
            name = type(part).__name__
            raise MinimazeError(f"a Lineup takes an agent's class. Write {name}, not {name}().")
        raise MinimazeError(
            f"{name_of(part)} is not an agent's class. An evaluation function is an option, as in "
            f'Lineup(maze, "ExpectimaxAgent", {{"evalFn": {name_of(part)}}}).'
        )


class Arena:
    """Plays a run's games, in one stage or several. A resumed run must ask for the same stages."""

    def __init__(
        self,
        snapshot: Snapshot,
        timeout: float | None,
        pool: Pool,
        journal: Journal,
        advance: Callable[[], None],
    ) -> None:
        self.seed: int = journal.settings["--seed"]
        self._snapshot, self._timeout = snapshot, timeout
        self._pool, self._journal, self._advance = pool, journal, advance
        self._stage = 0
        self.is_cut_short = False
        # Our agents that played differently in the release that began the journal.
        self._changed = sorted(
            n for n in snapshot.our_agents if not plays_as_in(n, journal.release)
        )
        self._saved = journal.saved()
        self._next_saved = next(self._saved, None)

    def seeds(self, games: int, skip: int = 0) -> range:
        return game_seeds(self.seed, games, skip)

    def play(self, lineups: Sequence[Lineup], seeds: Sequence[int]) -> list[Results]:
        """Return each lineup's results. They may be on fewer seeds, if `is_cut_short`."""
        self._stage += 1
        table = [Results(lineup, seeds) for lineup in lineups]
        saved = []
        for game_and_outcome in self._restore(table):
            if self._changed:  # only then are they needed, and a run may have a million
                saved.append(game_and_outcome)
        if self._changed and any(Ending.INTERRUPTED in results.endings for results in table):
            return self._saved_results(table, saved)
        tasks = (
            (index, seed)
            for game, seed in enumerate(seeds)
            for index, results in enumerate(table)
            if not is_played(results, game)
        )
        play = partial(play_game, self._snapshot, list(map(pack, lineups)), self._timeout)
        for (index, seed), outcome in self._pool.map(play, tasks):
            if isinstance(outcome, Lost):
                problem = f"{outcome.reason}, so its score is unknown and counts as 0."
                ending = Ending.TIMED_OUT if outcome.timed_out else Ending.CRASHED
                outcome = Outcome(0.0, ending.value, 0, 0.0, 0, 0, problem)
            self._journal.save((self._stage, index, seeds.index(seed)), outcome)
            record(table[index], seeds.index(seed), outcome)
            self._advance()
        return table

    def play_rows(self, rows: list[list[Lineup]], seeds: range) -> list[list[Results]]:
        played = iter(self.play([lineup for row in rows for lineup in row], seeds))
        return [[next(played) for _ in row] for row in rows]

    def _saved_results(
        self, table: list[Results], saved: list[tuple[int, int, Outcome]]
    ) -> list[Results]:
        """Return the saved games that every lineup has played, and play no more."""
        self._journal.can_finish, self.is_cut_short = False, True
        seeds = table[0].seeds
        games = [g for g in range(len(seeds)) if all(is_played(results, g) for results in table)]
        reason = (
            f"{self._journal.path} cannot go on, because our {listed(self._changed, 'and')} played "
            f"differently in minimaze {self._journal.release}. Leave out --resume to start again."
        )
        if not games:
            raise MinimazeError(f"{reason} It holds {counted(len(saved), 'game')}.")
        notice(f"{reason} This report has {counted(len(games), 'game')} for each agent.")
        numbers = {game: number for number, game in enumerate(games)}
        held = [Results(results.lineup, [seeds[game] for game in games]) for results in table]
        for index, game, outcome in saved:
            if game in numbers:
                record(held[index], numbers[game], outcome)
        return held

    def _restore(self, table: list[Results]) -> Iterator[tuple[int, int, Outcome]]:
        """Record this stage's saved games in `table`, and yield each."""
        while self._next_saved:
            try:
                (stage, index, game), outcome = self._next_saved
                if stage > self._stage:
                    return
                if stage == self._stage:
                    if min(index, game) < 0:
                        raise IndexError
                    record(table[index], game, Outcome(*outcome))
                    yield index, game, Outcome(*outcome)
            except (TypeError, ValueError, IndexError, OverflowError):
                raise MinimazeError(
                    f"{self._journal.path}: the result {self._next_saved[0]} is damaged. "
                    "Delete its line, and that game is played again."
                ) from None
            self._next_saved = next(self._saved, None)


@contextmanager
def open_arena(
    kind: str | None, lineups: Sequence[Lineup], settings: Settings, total: int, setup: Setup
) -> Iterator[Arena]:
    """Open an arena for `total` games by these lineups, whose numeric options may vary.

    With a `kind`, the games are saved in a journal, under the lineups' settings and these.
    """
    if not 1 <= total <= MAX_GAMES:
        raise LimitError(f"a run has from 1 to {MAX_GAMES:,} games in all, not {total:,}.")
    with open_pool(setup.workers, setup.scheduler) as pool:
        snapshot = take_snapshot(lineups, setup.timeout)
        inputs = [*snapshot.files, *(lineup.maze.name for lineup in lineups), setup.journal]
        protect_inputs(setup.outputs, map(Path, filter(None, inputs)))
        with _journal(kind, lineups, settings, snapshot, setup) as journal:
            done = min(total, sum(1 for _ in journal.saved()))
            if setup.resume:
                notice(f"Resuming {journal.path}: {done:,} of {total:,} games are played.")
            with progress("Games", total, done) as advance:
                yield Arena(snapshot, setup.timeout, pool, journal, advance)


@contextmanager
def _journal(
    kind: str | None, lineups: Sequence[Lineup], more: Settings, snapshot: Snapshot, setup: Setup
) -> Iterator[Journal]:
    if kind is None:
        yield Journal({"--seed": setup.seed})
        return
    first = lineups[0]
    settings: Settings = {
        "the agent (-p, -a)": "; ".join(dict.fromkeys(each.label for each in lineups)),
        "the maze (-l)": "; ".join(dict.fromkeys(lineup.maze.name for lineup in lineups)),
        "the number of agents times mazes": len(lineups),
        "the ghost (-g)": first.ghost,
        "the number of ghosts (-k)": first.max_ghosts,
        "--course": first.course.name,
        "--max-moves": first.max_moves,
        "--timeout": setup.timeout,
        **more,
        **({} if setup.seed is None else {"--seed": setup.seed}),
        **{f"the maze {x.maze.name}": fingerprint(str(x.maze).encode()) for x in lineups},
        **{_short(path): fingerprint(content) for path, content in snapshot.files.items()},
    }
    fresh = {"--seed": random.SystemRandom().randrange(1_000_000)}
    with open_journal(kind, settings, setup.journal, setup.resume, fresh) as journal:
        yield journal


def _short(path: str) -> str:
    with suppress(ValueError):  # on another drive
        return os.path.relpath(path)
    return path
