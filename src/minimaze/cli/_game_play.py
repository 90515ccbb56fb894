"""A person's game against the computer, at the terminal."""

import random
from collections.abc import Callable
from typing import Any

from minimaze.cli._games import find_move, list_moves, position_name
from minimaze.cli._trees import say
from minimaze.search import CHANCE, MAX, Player, Solution, State
from minimaze.search.checks import actions_of, as_number, result_of
from minimaze.search.mcts import random_action
from minimaze.views.trees.figure import move_label, number, side


def play(state: State, person: Player, choose: Callable[[Any], Any], dice: random.Random) -> None:
    """Take turns until the game ends or the person leaves."""
    say(f"You are {person.name}. Type a move, or q to leave.")
    while not state.is_terminal():
        player = state.to_move()
        if player is person:
            say(f"\n{_board(state)}")
            if (index := _ask(state)) is None:
                return
            action = actions_of(state)[index]
        else:
            action = random_action(state, dice) if player is CHANCE else choose(state)
            say(f"{side(player)} plays {move_label(state, action)}")
        state = result_of(state, action)
    utility = as_number(state, state.utility())
    gain = utility if person is MAX else -utility
    verdict = "You win" if gain > 0 else "You lose" if gain < 0 else "A draw"
    say(f"\n{_board(state)}\n{verdict}: the utility to MAX is {number(utility)}.")


def _board(state: State) -> str:
    state = state.state if isinstance(state, Solution) else state
    return str(state) if "\n" in str(state) else position_name(state)


def _ask(state: State) -> int | None:
    while True:
        say(f"Your move ({list_moves(state)}):")
        try:
            typed = input("> ")
        except EOFError:
            return None
        if (index := find_move(state, typed)) is not None:
            return index
        if typed.strip().lower() in ("q", "quit", "exit"):
            return None
        say(f"{typed.strip()!r} is not a legal move.")
