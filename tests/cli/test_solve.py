import io
import json
import sys
from pathlib import Path

import pytest

from minimaze import games
from minimaze.cli import main
from minimaze.games import Nim
from minimaze.usercode.loader import ENGINE_MODULES

PLAIN_CLASS = """
from minimaze.search import MAX, MIN

class Pile:
    def __init__(self, left=4, player=MAX):
        self.left, self.player = left, player
    def to_move(self): return self.player
    def actions(self): return [take for take in (1, 2) if take <= self.left]
    def result(self, take): return Pile(self.left - take, MIN if self.player is MAX else MAX)
    def is_terminal(self): return self.left == 0
    def utility(self): return -1 if self.player is MAX else 1
    def __str__(self): return str(self.left)
"""


@pytest.fixture
def solve(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))  # loading a user's file adds its folder
    modules = set(sys.modules)

    def run(*arguments, status=0, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        assert main(["solve", *arguments]) == status
        output = capsys.readouterr()
        if status:
            return output.err
        return json.loads(output.out) if "--json" in arguments else output.out

    yield run
    for name in set(sys.modules) - modules:  # users' files, and the course's bare names
        file = getattr(sys.modules[name], "__file__", None) or ""
        if file.startswith(str(tmp_path)) or name in (*ENGINE_MODULES, "multiAgents"):
            del sys.modules[name]


def test_seven(solve):
    answer = solve("seven", "--json")
    assert (answer["value"], answer["winning"], answer["losing"]) == (1, [1, 2, 4, 5, 7], [3, 6])
    assert (answer["winner"], answer["line"], answer["games"]) == ("max", [3, 4, 6, 7], 13)
    text = solve("Seven")
    assert "MAX (who moves first here) wins" in text and text.count(" 7  (") == 13


def test_seven_with_any_limit_and_steps(solve):
    answer = solve("seven", "--limit", "21", "--steps", "1,2", "3", "--json")
    assert answer["losing"] == [4, 8, 12, 16, 20]


def test_nim_and_tictactoe(solve):
    assert solve("nim", "--heaps", "1,2", "--json")["losing"] == [[0, 0], [1, 1]]
    assert solve("nim", "--heaps", "1", "--misere", "--json")["value"] == -1
    text = solve("tic-tac-toe")
    assert "it is a draw" in text and "Different games: 255,168" in text


def test_a_part_of_the_tree(solve, tmp_path):
    tree = solve("tictactoe", "--from", "xo. ... ...", "--depth", "1").split("\n\n")[0]
    assert len(tree.splitlines()) == 8 and tree.startswith("▲ XO./.../...  (1)")
    assert solve("seven", "--from", "4", "--root", "min", "--json")["value"] == -1
    assert "never reaches '9'" in solve("seven", "--from", "9", status=2)
    assert "Give --depth 2 or --from" in solve("tictactoe", "-o", "all.svg", status=2)
    solve("tictactoe", "--depth", "2", "-o", "top.svg")
    assert [path.name for path in tmp_path.iterdir()] == ["top.svg"]


def test_the_picture_marks_the_line_that_is_printed(solve):
    text = solve("nim", "--heaps", "1,3", "--misere")
    [marked] = [line for line in text.splitlines() if line.endswith("best move")]
    assert text.partition("Best line: ")[2][:8] in marked


def test_a_game_that_passes_the_limits_stops_or_is_searched(solve):
    assert "200 moves. Add --depth" in solve("seven", "--limit", "999", status=2)
    assert solve("seven", "--limit", "999", "--depth", "3", "--json")["exact"] is False


def test_the_duel(solve, tmp_path):
    (tmp_path / "race.lay").write_text("%%%%%%%\n%.P  G%\n%%%%%%%\n")
    (tmp_path / "ring.lay").write_text("%%%%%%%\n%P  %.%\n% % %%%\n%  G%%%\n%%%%%%%\n")
    assert "MAX (Pacman) wins, in 1 move.\nBest line: left" in solve("duel", "-l", "race.lay")
    assert "Neither side can force an end" in solve("duel", "-l", "ring.lay")
    rows = "%" * 12, "%P........G%", *["%..........%"] * 3, "%G........G%", "%" * 12
    (tmp_path / "hall.txt").write_text("\n".join(rows))
    assert "searched 4 moves ahead" in solve("duel", "-l", "hall.txt", "--depth", "4")
    assert "too large to solve. Add --depth" in solve("duel", "-l", "hall.txt", status=2)
    assert "overwrite an input" in solve("duel", "-l", "hall.txt", "-o", "hall.txt", status=2)
    (tmp_path / "long.lay").write_text(f"{'%' * 44}\n%GP{'.' * 40}%\n{'%' * 44}")
    assert solve("duel", "-l", "long.lay", "--json")["winner"] == "max"  # many dots, few positions
    assert solve("duel", "--json")["most_actions"] == {"max": 4, "min": 256}
    assert "4 for MAX, and 4 × 4 × 4 = 64 for MIN" in solve("duel", "-l", "hall.txt", status=2)
    assert "2 for MAX, and 2 for MIN" in solve("duel", "-l", "race.lay")


def test_playing_against_the_solver(solve):
    assert "You win" in solve("seven", "--play", typed="3\n6\n")
    lost = solve("seven", "--play", typed="9\n2\n4\n7\n")
    assert "'9' is not a legal move" in lost and "MIN plays 3" in lost and "You lose" in lost
    assert "MAX plays 2 from 1" in solve("nim", "--play", "min", typed="q\n")
    assert "You" not in solve("tictactoe", "--play").partition("Your move")[2]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (("", ""), None),
        (("left=4", "left"), "Give every argument a default"),
        (("def actions", "def moves"), "needs these methods: actions"),
        (("return self.player\n", "return 1\n"), "must give MAX, MIN or CHANCE"),
        (("return Pile(", "Pile("), "must return a new state"),
        (("self.left == 0", "1 / 0"), "line 10, in is_terminal"),
        (("class Pile", "class Piles"), "Did you mean Piles?"),
    ],
)
def test_a_users_game(solve, tmp_path, mistake, message):
    (tmp_path / "pile.py").write_text(PLAIN_CLASS.replace(*mistake))
    if message:
        error = solve("pile.py:Pile", "--json", status=2)
        assert message in error and "solver.py" not in error
    else:
        assert solve("pile.py:Pile", "--json")["losing"] == [0, 3]


def test_a_game_in_aimas_shape(solve, tmp_path):
    answer = solve(f"{Path(__file__).parents[1] / 'games/stones.py'}:Stones", "--json")
    assert (answer["value"], answer["winner"]) == (1, "max")


def test_tuples_of_payoffs_are_refused_except_by_maxn(solve, tmp_path):
    pairs = PLAIN_CLASS.replace("-1 if self.player is MAX else 1", "(self.player is MIN, 0.5)")
    (tmp_path / "pairs.py").write_text(pairs)
    (tmp_path / "far.py").write_text(pairs.replace("left=4", "left=999"))
    for flags in ([], ["--depth", "1"], ["--algorithm", "mcts"], ["--play"]):
        assert "needs one number" in solve("pairs.py:Pile", *flags, status=2)
    for flags in ([], ["--algorithm", "minimax"], ["--play", "min"]):
        assert "needs one number" in solve("far.py:Pile", "--depth", "2", *flags, status=2)
    assert solve("pairs.py:Pile", "--algorithm", "maxn", "--json")["value"] == [1, 0.5]
    assert "Payoffs: (1, 0.5)" in solve("pairs.py:Pile", "--algorithm", "maxn")
    assert "200 moves. Add --depth" in solve("far.py:Pile", "--algorithm", "maxn", status=2)


def test_with_a_depth_only_a_small_game_is_solved(solve, monkeypatch):
    made, result = [], Nim.result
    monkeypatch.setattr(Nim, "result", lambda *both: made.append(1) or result(*both))
    large = "nim", "--heaps", "9,9,14", "--depth", "1"
    assert "--exact tries up to 1,000,000" in solve(*large)
    assert len(made) < 21_000
    answer = solve(*large, "--exact", "--json")
    assert (answer["exact"], answer["value"]) == (True, 1)


def test_connect_four_from_a_size_some_moves_or_a_drawing(solve):
    small = "connect-four", "--columns", "4", "--rows", "3", "--connect", "3"
    assert solve(*small, "--json")["winner"] == "max"
    by_moves = solve(*small, "--moves", "1,2", "2", "--json")
    assert by_moves == solve(*small, "--from", "..../.X../XO..", "--json")
    assert "gap under a disc" in solve(*small, "--from", "..../..X./XO..", status=2)
    assert "'1' is not legal" in solve(*small, "--moves", "1,1,1,1", status=2)
    assert "too large to solve. Add --depth" in solve("connect4", status=2)
    assert solve("connect4", "--moves", "4,4,3,3", "--depth", "3", "--json")["value"] == 1


def test_monte_carlo_search_repeats_by_its_seed(solve):
    flags = "connect4", "--moves", "1,7,1,7,1", "--rounds", "300"
    answer = solve(*flags, "--json")
    assert answer == solve(*flags, "--json") != solve(*flags, "--seed", "1", "--json")
    assert (answer["line"][0], answer["exact"]) == (1, False)
    assert sum(move["visits"] for move in answer["moves"]) == 300
    assert "Most visited line: 1" in solve(*flags)


@pytest.mark.parametrize("opponent", [("--depth", "4"), ("--rounds", "300", "--seed", "1")])
def test_opponents_in_a_large_game_block_and_take_a_win_at_once(solve, opponent):
    assert "MIN plays 1" in solve("connect4", "--moves", "1,7,1,7,1", "--play", *opponent)
    won = solve("connect4", "--moves", "1,2,1,2,1,2,7,1,7,7,6", "--play", *opponent)
    assert "MIN plays 2" in won and "You lose" in won


def test_the_dice_repeat_by_their_seed(solve):
    first, again = (solve("dice", "--play", "--seed", "4", typed="roll\n" * 40) for _ in "12")
    assert first == again and "chance plays" in first and "the utility to MAX is" in first
    assert "Best line: roll, as chance decides" in solve("dice", "--goal", "5")


def test_a_new_built_in_game_is_one_file(solve, tmp_path, monkeypatch):
    entry = """
from minimaze.games.registry import BuiltInGame, GameSetting
GAME = BuiltInGame("pile", lambda rows=4: Pile(rows), (GameSetting("rows", "the pile", high=50),))
"""
    (tmp_path / "onefile.py").write_text(PLAIN_CLASS + entry)
    monkeypatch.setattr(games, "__path__", [*games.__path__, str(tmp_path)])
    assert solve("pile", "--rows", "6", "--json")["winner"] == "min"
    assert "from 1 to 20, not '30'" in solve("connect4", "--rows", "30", status=2)


def test_mistaken_names_and_flags(solve):
    assert "belong to --algorithm mcts" in solve(
        "nim", "--rounds", "9", "--algorithm", "minimax", status=2
    )
    assert "Did you mean seven?" in solve("sevn", status=2)
    assert "--heaps belongs to nim" in solve("seven", "--heaps", "3", status=2)
    assert "name the class too" in solve("pile.py", status=2)
