"""Problems 1 and 5 of the paper homework, at the terminal and on a page."""

import io

import pytest

from minimaze.cli import main
from minimaze.trees.homework.duel import DUEL_STARTER, check_action_counts, check_duel_code
from minimaze.trees.homework.questions import PracticeQuestion
from minimaze.trees.homework.seven import seven_page, seven_questions

RIGHT = """\
import math
def is_terminal(s):
    return s.pacman in s.ghosts or not any(s.dots.values())

def utility(s, p):
    size = 1 / s.moves
    if s.pacman in s.ghosts:
        return -size if any(s.dots.values()) else 0
    return size
"""
# Seven, worked from the homework's rules: the moves, the labels, the winner, the winning numbers.
SEVEN = ["2 3", "3, 4", "4 5", "5 and 4", *["5,6"] * 2, *["6 7"] * 2, "7", "7", "none", "None"]
SEVEN += ["-1", "+1", "1", "−1", "-1", "1", "-1", "1", "1", "-1", "-1", "1", "max", "1 2 4 5 7"]


@pytest.fixture
def solve(capsys, monkeypatch, tmp_path):
    def run(flags, typed=(), status=0):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed)))
        assert main(["solve", *flags.split()]) == status
        return "".join(capsys.readouterr())

    return run


def test_the_largest_numbers_of_actions(solve):
    assert check_action_counts(" 4", "256.") == (True, ["MAX: correct.", "MIN: correct."])
    wrong = check_action_counts("four", "16")
    assert not wrong.is_right and "one whole number" in wrong.lines[0]
    assert "all four at once" in wrong.lines[1] and "256" not in wrong.lines[1]
    assert solve("duel --practice", ["4", "625", "256"]).count("Not right") == 1


@pytest.mark.parametrize(
    "size",
    [
        "1 / s.moves",
        "1 + 0.5**s.moves",
        "0.99**s.moves",
        "10**9 - s.moves",
        "1 / math.exp(s.moves)",
    ],
)
def test_any_utility_that_meets_the_demands_is_right(size):
    assert check_duel_code(RIGHT.replace("1 / s.moves", size)).is_right
    assert check_duel_code(
        RIGHT.replace("(s, p)", "(state)").replace("    size =", "    s = state\n    size =")
    ).is_right


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        (
            "s.pacman in s.ghosts or",
            "s.pacman in s.ghosts[:3] or",
            "returns False, but must return True when a ghost",
        ),
        (
            "s.pacman in s.ghosts or",
            "any(math.dist(s.pacman, g) <= 1 for g in s.ghosts) or",
            "must return False",
        ),
        ("or not any(s.dots.values())", "or not s.dots", "Pacman has eaten every dot"),
        ("1 / s.moves", "1000 - s.moves", "returns -24, but must return a positive number"),
        ("1 / s.moves", "max(1, 1000 - s.moves)", "1 for moves = 1,024 and 1 for moves = 2,048"),
        ("1 / s.moves", "1", "a quicker win must be worth more"),
        ("return -size", "return -s.moves", "a quicker loss must be more negative"),
        ("else 0", "else size", "must return 0, for a tie,"),
        ("return size", "size", "returns None"),
        ("1 / s.moves", "1 / s.turns", "AttributeError on line 6"),
        ("def utility", "def value", "no function of this name"),
        ("import math", "if dots are gone then", "did not run: SyntaxError on line"),
    ],
)
def test_a_wrong_function_gets_a_counter_example(right, wrong, said):
    verdict = check_duel_code(RIGHT.replace(right, wrong))
    [fault] = [line for line in verdict.lines if not line.endswith("correct.")]
    assert not verdict.is_right and said in fault
    assert "State: Pacman at" in fault or "your code" in fault


def test_checking_a_file(solve, tmp_path):
    (tmp_path / "mine.py").write_text(RIGHT, encoding="utf-16")
    assert solve("duel --check mine.py") == "is_terminal: correct.\nutility: correct.\n"
    (tmp_path / "mine.py").write_text(DUEL_STARTER)
    assert solve("duel --check mine.py", status=1).count("returns None") == 2
    assert "give one of" in solve("nim --practice", status=2)


def test_seven_at_the_terminal(solve):
    said = solve("seven --practice", ["2", *SEVEN])
    assert (said.count("Not right"), said.count("Correct."), said.count(" 7  (")) == (1, 26, 13)
    assert "(+1)" not in solve("seven --practice", SEVEN[:12], status=1)
    assert "as above" in solve("seven --limit 21 --steps 1,2,3 --practice", "?" * 99, status=1)
    assert "from 1 to 200" in solve("seven --limit 201 --practice", status=2)


def answer(page, words):
    if page.locator("#answer").is_visible():
        page.keyboard.type(" ".join(words))
    elif words[0] in ("-1", "MIN"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    return page.inner_text("#message")


@pytest.mark.parametrize(("limit", "steps", "nodes"), [(7, (1, 2), 33), (8, (2, 3), 11)])
def test_the_page_asks_what_the_terminal_asks(page, tmp_path, accessible, limit, steps, nodes):
    (tmp_path / "seven.html").write_text(seven_page(limit, steps), encoding="utf-8")
    page.goto((tmp_path / "seven.html").as_uri())
    page.focus("#answer")
    assert answer(page, ["9"]).startswith("Not right") and page.locator("polygon").count() == 1
    page.keyboard.press("Backspace")
    for question in seven_questions(limit, steps):
        if isinstance(question, PracticeQuestion):
            assert answer(page, question.answer) == "Correct.", question
    page.reload()
    assert page.inner_text("#prompt") == "All correct." and "Losing" in page.inner_text("#result")
    assert page.locator("polygon").count() == page.locator("circle").count() == nodes
    if limit == 7:
        accessible(page)
