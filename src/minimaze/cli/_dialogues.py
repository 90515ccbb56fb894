"""What `solve` asks at the terminal: moves in a game, and practice questions."""

import random
from collections.abc import Iterable

from minimaze.cli._trees import say
from minimaze.search import CHANCE, MAX, Player, Solution, State
from minimaze.search.mcts import random_action
from minimaze.search.state import actions_of, as_number, result_of
from minimaze.trees.game_reports import SolveOptions, make_opponent
from minimaze.trees.homework.questions import PracticeQuestion
from minimaze.trees.pictures.figure import move_label, number, side
from minimaze.trees.positions import find_move, list_moves, position_name

LEAVE = ("q", "Q", "quit", "exit")


def play_against_computer(state: State, person: Player, options: SolveOptions) -> None:
    """Take turns with the computer until the game ends or the person leaves."""
    rng = random.Random(options.seed)
    description, state, choose = make_opponent(state, options, rng)
    say(f"Your opponent {description}.")
    say(f"You are {person.name}. Type a move, or q to leave.")
    while not state.is_terminal():
        player = state.to_move()
        if player is person:
            say(f"\n{_board(state)}")
            if (index := _ask_for_move(state)) is None:
                return
            action = actions_of(state)[index]
        else:
            action = random_action(state, rng) if player is CHANCE else choose(state)
            say(f"{side(player)} plays {move_label(state, action)}")
        state = result_of(state, action)
    utility = as_number(state, state.utility())
    gain = utility if person is MAX else -utility
    verdict = "You win" if gain > 0 else "You lose" if gain < 0 else "A draw"
    say(f"\n{_board(state)}\n{verdict}: the utility to MAX is {number(utility)}.")


def _board(state: State) -> str:
    state = state.state if isinstance(state, Solution) else state
    return str(state) if "\n" in str(state) else position_name(state)


def _ask_for_move(state: State) -> int | None:
    while True:
        say(f"Your move ({list_moves(state)}):")
        typed = _read_line()
        if (index := find_move(state, typed)) is not None:
            return index
        if typed in LEAVE:
            return None
        say(f"{typed!r} is not a legal move.")


def ask_all(questions: Iterable[PracticeQuestion | str]) -> int:
    """Ask each question until the answer is correct, and print the text between them."""
    status = 0
    for question in questions:
        if isinstance(question, str):
            say(question)
            continue
        say(question.prompt)
        while (typed := _read_line()) not in ("?", *LEAVE) and not question.is_right(typed):
            say(f"Not right. {question.hint} Type ? for the answer, or q to leave.")
        if typed in LEAVE:
            return 1
        status |= typed == "?"
        say(f"The answer is {', '.join(question.answer)}." if typed == "?" else "Correct.")
    return status


def _read_line() -> str:
    try:
        return input("> ").strip()
    except EOFError:
        return LEAVE[0]
