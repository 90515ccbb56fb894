import json
import pickle
import random
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minimaze.errors import MinimazeError
from minimaze.pacman import Ending, Game, Maze, PacmanState, generate_maze
from minimaze.pacman import recording as recordings
from minimaze.pacman.courses import BERKELEY
from minimaze.pacman.game import Watcher
from minimaze.pacman.recording import (
    AgentSource,
    Recording,
    check_move,
    load_recording,
    rounds,
    save_recording,
)
from minimaze.pacman.rules import Rules

SAMPLE = Path(__file__).parent / "samples" / "recording-v1.json"
TEXT = SAMPLE.read_text(encoding="utf-8")


class Collector(Watcher):
    def start(self, game):
        self.states = [game.state]

    def update(self, game):
        self.states.append(game.state)

    def finish(self, game):
        self.line = game.ending_line()


def load(text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "game.json")
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_recording(path)


@given(
    seed=st.integers(0, 10**6),
    ghosts=st.integers(0, 4),
    length=st.integers(0, 500),
    max_moves=st.sampled_from([0, 7, 1000]),
    cut_short=st.sampled_from([Ending.CRASHED, Ending.TIMED_OUT, Ending.INTERRUPTED]),
)
def test_any_game_replays_through_the_same_states(seed, ghosts, length, max_moves, cut_short):
    dice = random.Random(seed)
    game = Game(PacmanState(generate_maze(seed, 13, 9, ghosts=4, capsules=4), ghosts), max_moves)
    states = [game.state]
    while not game.ending and len(game.moves) < length:
        game.push(dice.choice(game.state.legal_actions(game.turn)))
        states.append(game.state)
    game.ending = game.ending or cut_short
    players = (
        AgentSource("Bot", "é.py", "ab", {"fast": 1}),
        (AgentSource("RandomGhost"),) * ghosts,
        None,
    )
    with tempfile.TemporaryDirectory() as folder:
        path = save_recording(Recording(game, *players, BERKELEY, "cs188", 3), Path(folder))
        loaded = load_recording(path)

    loaded.replay(seen := Collector())
    assert seen.states == states
    assert seen.line == game.ending_line()
    assert loaded == Recording(loaded.game, *players, BERKELEY, "cs188", 3)


def test_a_recording_of_format_1_reads_and_writes_as_it_always_did(tmp_path):
    recording = load_recording(SAMPLE)
    assert recording.game.ending_line() == "Pacman died! Score: -61"
    assert (recording.game.pacman_moves, recording.game.state.ghosts_eaten) == (21, 2)
    assert recording.pacman == AgentSource("AlphaBetaAgent", options={"depth": "1"})
    assert recording.seed == 2
    written = save_recording(recording, tmp_path).read_text()
    assert written.replace('  "release": "1.0.0",\n', "") == TEXT


def test_the_state_before_a_move():
    game = load_recording(SAMPLE).game
    states = rounds(game)
    assert (states[0], states[1].score, states[20].score) == (game.start, 9, 430)
    for move in (0, 22):
        with pytest.raises(MinimazeError, match="has moves 1 to 21"):
            check_move(game, move)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        f"\n\n{TEXT}\n\n".replace("\n", " \n\t"),
        json.dumps(json.loads(TEXT), sort_keys=True),
        TEXT.replace("West", "WEST"),
    ],
    ids=["windows", "blanks", "reformatted", "case"],
)
def test_a_resaved_file_is_the_same_game(text):
    assert load(text).game.moves == load_recording(SAMPLE).game.moves


def without_line(words):
    return "".join(line for line in TEXT.splitlines(keepends=True) if words not in line)


BAD = {
    r"cut off or damaged at move 5 \(line \d+\)": TEXT[: TEXT.index('"score": 35')],
    "cut off or damaged at line": TEXT[:60],
    "move 3 is bad: 'North' is not legal": TEXT.replace("South West West", "North West West", 1),
    "move 2 is bad: it was changed": TEXT.replace("West North South", "Stop North South"),
    "move 4 is bad: it was changed": TEXT.replace('"score": 26', '"score": 2600'),
    "move 7 is bad": without_line('"score": 33,'),
    "move 1 is bad: it, or the maze,": TEXT.replace("%......G%", "%.... .G%"),
    "move 21 is bad: the game had 21": json.dumps(
        json.loads(TEXT) | {"moves": json.loads(TEXT)["moves"][:-1]}
    ),
    'is "won", but move 21': TEXT.replace('"died"', '"won"'),
    "newer format 2": '{"format": "minimaze-recording", "version": 2}',
    "its maze is damaged": TEXT.replace("%P", "% "),
    '"ghosts" is missing': TEXT.replace('"ghosts"', '"spooks"'),
    "not a minimaze recording": "",
    "not a minimaze recording file": "[" * 100_000,
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_file_is_refused_with_the_cause(message):
    with pytest.raises(MinimazeError, match=rf"game\.json: .*{message}"):
        load(BAD[message])


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_pickle_is_refused_and_never_loaded(protocol, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with pytest.raises(MinimazeError, match="is a pickle"):
        load(pickle.dumps({"layout": Trap(), "actions": []}, protocol))
    assert not (tmp_path / "ran").exists()


@given(st.data())
def test_any_field_of_any_kind_is_read_or_refused(data):
    root = holder = json.loads(TEXT)
    while True:
        key = data.draw(st.sampled_from([*holder] if type(holder) is dict else range(len(holder))))
        if not (holder[key] and type(holder[key]) in (dict, list) and data.draw(st.booleans())):
            break
        holder = holder[key]
    holder[key] = data.draw(st.sampled_from([None, -1, 1e308, True, "", "\ud800", [], [[]], {}]))
    try:
        recording = load(json.dumps(root))
    except MinimazeError as error:
        assert "game.json: " in str(error)
    else:
        assert recording.game.state.score == -61


def test_no_recording_is_overwritten(tmp_path):
    (tmp_path / "recorded-game-2.json").write_text("mine")
    names = [save_recording(load_recording(SAMPLE), tmp_path).name for _ in range(2)]
    assert names == ["recorded-game-1.json", "recorded-game-3.json"]
    assert (tmp_path / "recorded-game-2.json").read_text() == "mine"


def test_a_failed_write_leaves_no_file(tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        with path.open("wb") as file:
            file.write(content[:20])
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(MinimazeError, match="No space left"):
        save_recording(load_recording(SAMPLE), tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(recordings, "MAX_FILE_BYTES", 100)
    with pytest.raises(MinimazeError, match="over the limit"):
        load_recording(SAMPLE)


def test_a_game_with_half_points_is_read_back(tmp_path):
    game = Game(PacmanState(Maze("%%%%\n%P.%\n%%%%", rules=Rules(move_cost=0.5))))
    game.push("East")
    path = save_recording(Recording(game, AgentSource("GreedyAgent"), ()), tmp_path)
    assert load_recording(path).game.state.score == 509.5
