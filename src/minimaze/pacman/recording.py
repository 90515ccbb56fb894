"""A game saved as JSON, with all that a replay needs. Reading one runs no code."""

import itertools
import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from minimaze import __version__
from minimaze.common.files import claim_file, read_text, write_file
from minimaze.common.stored import Format, FormatError, read_choice, read_field, reading
from minimaze.common.words import printable
from minimaze.errors import MinimazeError
from minimaze.pacman.courses import COURSES, WYOMING, Course
from minimaze.pacman.edition import rules_from_json
from minimaze.pacman.game import Ending, Game, Watcher
from minimaze.pacman.maze import Maze
from minimaze.pacman.rules import STANDARD_RULES
from minimaze.pacman.state import IllegalMoveError, PacmanState

__all__ = ["Recording", "load_recording"]

FORMAT = Format("recording", 1, "Make one with minimaze play -r.")
MAX_FILE_BYTES = 20_000_000
_PICKLE_STARTS = (b"\x80", b"(d", b"}q")


@dataclass(frozen=True)
class AgentSource:
    """A class or function. `file` is the name of the user's file, and None for one of ours."""

    name: str
    file: str | None = None
    sha256: str = ""
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Recording:
    """A recorded game. It was game `number` of a run that began with `seed`.

    `evaluation` is the user's evaluation function, where one of our agents played with it.
    """

    game: Game
    pacman: AgentSource
    ghosts: tuple[AgentSource, ...]
    evaluation: AgentSource | None = None
    course: Course = WYOMING
    seed: int | str | None = None
    number: int = 1
    release: str = __version__  # of minimaze, since our agents change between releases

    def title(self) -> str:
        """Return who played on which maze, such as `AlphaBetaAgent (depth=3) on smallClassic`."""
        options = ", ".join(f"{key}={value}" for key, value in self.pacman.options.items())
        title = f"{self.pacman.name}{options and f' ({options})'} on {self.game.start.maze.name}"
        return printable(title)

    def replay(self, *watchers: Watcher) -> None:
        """Show the game to watchers as if it were being played."""
        game = Game(self.game.start, self.game.max_moves)
        try:
            for watcher in watchers:
                watcher.start(game)
            for action in self.game.moves:
                game.push(action)
                for watcher in watchers:
                    watcher.update(game)
            game.ending = self.game.ending
        finally:
            for watcher in watchers:
                watcher.finish(game)


def rounds(game: Game) -> list[PacmanState]:
    """Return the state before each of Pacman's moves, and then the last state."""
    before_moves = itertools.islice(game.states(), 0, len(game.moves), game.start.num_agents)
    return [*before_moves, game.state]


def check_move(game: Game, move: int) -> None:
    if not 1 <= move <= game.pacman_moves:
        span = f"moves 1 to {game.pacman_moves}" if game.moves else "no moves"
        raise MinimazeError(f"there is no move {move}: this game has {span}.")


def save_recording(recording: Recording, folder: Path = Path()) -> Path:
    """Write a new file in `folder`, and return its path."""
    text = _to_json(recording)
    numbers = itertools.count(recording.number)
    path = claim_file(folder / f"recorded-game-{number}.json" for number in numbers)
    try:
        write_file(path, text)
    except BaseException:
        path.unlink()
        raise
    return path


def load_recording(path: str | Path) -> Recording:
    """Read a recording, and check every move against the rules.

    >>> from minimaze.course.pacman import main
    >>> main("-p GreedyAgent -l testClassic -k 0 -q -s 1 -r")
    Recorded in recorded-game-1.json...
    >>> load_recording("recorded-game-1.json").game.ending
    <Ending.WON: 'won'>
    """
    with reading(path):
        return _from_json(_parse(Path(path)))


def _to_json(recording: Recording) -> str:
    game, maze = recording.game, recording.game.start.maze
    head = {
        **FORMAT.header,
        "release": recording.release,
        "course": recording.course.name,
        "seed": recording.seed,
        "game": recording.number,
        "maze": {"name": re.split(r"[/\\]", maze.name)[-1], "rows": maze.rows},
        **({} if maze.rules == STANDARD_RULES else {"rules": vars(maze.rules)}),
        "pacman": _source_fields(recording.pacman),
        "evaluation": recording.evaluation and _source_fields(recording.evaluation),
        "ghosts": [_source_fields(ghost) for ghost in recording.ghosts],
        "max_moves": game.max_moves,
        "ending": (game.ending or Ending.INTERRUPTED).value,
        "length": game.pacman_moves,
    }
    # The moves come last, one a line, so that an error in a cut-off file can name the move.
    moves = ",".join(f"\n    {json.dumps(entry)}" for entry in _entries(game))
    opening = json.dumps(head, indent=2).removesuffix("\n}")
    return f'{opening},\n  "moves": [{moves}\n  ]\n}}\n'


def _entries(game: Game) -> Iterator[dict[str, Any]]:
    agents, check = game.start.num_agents, _checksum(str(game.start.maze), 0)
    for index, state in enumerate(rounds(game)[1:]):
        actions = " ".join(game.moves[index * agents : (index + 1) * agents])
        check = _checksum(actions, check)
        yield {"actions": actions, "score": int(state.score), "check": f"{check:08x}"}


def _checksum(text: str, so_far: int) -> int:
    return zlib.crc32(text.encode(errors="replace"), so_far)


def _source_fields(source: AgentSource) -> dict[str, Any]:
    origin = {"by": "minimaze"}
    if source.file is not None:
        origin = {"by": "user", "file": source.file, "sha256": source.sha256}
    return {"name": source.name, **origin, "options": source.options}


def _parse(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            is_pickle = file.read(2).startswith(_PICKLE_STARTS)
    except OSError:
        is_pickle = False  # read_text says why
    if is_pickle:
        raise FormatError(
            "this is a pickle, as the course's -r writes. Loading one can run any code, "
            "so minimaze never does. Record the game again with minimaze play -r."
        )
    text = read_text(path, MAX_FILE_BYTES)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}"
        _, in_moves, moves = text[: error.pos].partition('"moves"')
        if in_moves:
            place = f"move {moves.count('}') + 1} ({place})"
        elif not text.lstrip().startswith("{"):
            return None
        raise FormatError(f"cut off or damaged at {place}. Use the file as it was saved.") from None
    except (ValueError, RecursionError):
        return None


def _from_json(data: Any) -> Recording:
    FORMAT.check(data)
    ghosts = tuple(_source(ghost) for ghost in read_field(data, "ghosts", list))
    game = Game(PacmanState(_maze(data), len(ghosts)), read_field(data, "max_moves", int))
    _push_moves(game, read_field(data, "moves", list))
    ending = read_choice(data, "ending", {each.value: each for each in Ending})
    _end(game, read_field(data, "length", int), ending)
    seed = data.get("seed")
    return Recording(
        game,
        _source(read_field(data, "pacman", dict)),
        ghosts,
        _source(data["evaluation"]) if data.get("evaluation") else None,
        read_choice(data, "course", COURSES),
        seed if seed is None or isinstance(seed, str) else read_field(data, "seed", int),
        read_field(data, "game", int),
        read_field(data, "release", str) if "release" in data else "1.0.0",
    )


def _maze(data: Any) -> Maze:
    maze, rules = read_field(data, "maze", dict), rules_from_json(data.get("rules", {}))
    try:
        text = "\n".join(map(str, read_field(maze, "rows", list)))
        return Maze(text, read_field(maze, "name", str), rules=rules)
    except MinimazeError as error:
        raise FormatError(f"its maze is damaged: {error}") from None


def _push_moves(game: Game, entries: list[Any]) -> None:
    check = _checksum(str(game.start.maze), 0)
    for move, entry in enumerate(entries, 1):
        try:
            actions = read_field(entry, "actions", str).title().split()
            for action in actions:
                if game.ending:
                    raise FormatError("the game was over by then.")
                game.push(action)
            check = _checksum(" ".join(actions), check)
            as_played = (
                read_field(entry, "check", str).lower() == f"{check:08x}"
                and read_field(entry, "score", int) == int(game.state.score)
                and game.pacman_moves == move
            )
            if not as_played:
                changed = "it, or the maze," if move == 1 else "it"
                raise FormatError(f"{changed} was changed after the game was played.")
        except (IllegalMoveError, FormatError) as error:
            raise FormatError(f"move {move} is bad: {error}") from None


def _end(game: Game, length: int, ending: Ending) -> None:
    if length != game.pacman_moves:
        first_bad = min(max(length, 0), game.pacman_moves) + 1
        raise FormatError(
            f"move {first_bad} is bad: the game had {length} moves, and the file "
            f"holds {game.pacman_moves}. Use the file as it was saved."
        )
    from_outside = ending in (Ending.TIMED_OUT, Ending.CRASHED, Ending.INTERRUPTED)
    if ending is not game.ending and (game.ending or not from_outside):
        raise FormatError(f'"ending" is "{ending.value}", but move {length} does not end so.')
    game.ending = ending


def _source(data: Any) -> AgentSource:
    name, options = read_field(data, "name", str), read_field(data, "options", dict)
    if read_choice(data, "by", {"minimaze": True, "user": False}):
        return AgentSource(name, options=options)
    return AgentSource(
        name, read_field(data, "file", str), read_field(data, "sha256", str), options
    )
