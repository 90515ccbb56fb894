"""Monte Carlo tree search (UCT). Each round selects, expands, simulates and backs up."""

import random
from dataclasses import dataclass, field
from math import inf, log, sqrt
from typing import Any

from minimaze.errors import LimitError, MinimazeError
from minimaze.search.state import (
    CHANCE,
    MAX,
    State,
    actions_of,
    as_number,
    player_of,
    result_of,
    weight,
)

MAX_ROUNDS = 100_000
MAX_PLAYOUT = 200  # moves; a longer playout is stopped, and `utility()` guesses its worth


@dataclass(eq=False, slots=True)
class Tally:
    """A node of the search tree: how many playouts passed through it, and their sum for MAX."""

    state: State
    action: Any = None
    visits: int = 0
    total: float = 0
    children: list["Tally"] = field(default_factory=list, repr=False)

    @property
    def mean(self) -> float:
        return self.total / self.visits


@dataclass(frozen=True)
class Selection:
    """One move down the tree, with the scores of all the children (none for a roll of chance).

    A score is the child's mean, plus its bonus where MAX takes the highest score, or minus its
    bonus where MIN takes the lowest.
    """

    chosen: Tally
    scores: tuple[tuple[Tally, float], ...]


@dataclass(frozen=True)
class Round:
    """What one round did. Nothing is `expanded` if the selection reached the end of the game."""

    exploration: float
    selections: tuple[Selection, ...]
    expanded: Tally | None
    playout: tuple[Any, ...]
    utility: float
    backed_up: tuple[tuple[Tally, int, float], ...]  # from the root: visits and total just after


@dataclass(frozen=True)
class MonteCarloResult:
    """The tree that the search grew, and its rounds if they were recorded."""

    root: Tally
    rounds: tuple[Round, ...] = field(repr=False)

    @property
    def line(self) -> tuple[Any, ...]:
        """The most visited action, the most visited reply to it, and so on."""
        node, line = self.root, []
        while node.children:
            node = _most_visited(node)
            line.append(node.action)
        return tuple(line)

    @property
    def action(self) -> Any:
        """The move to play, or None where the game is over."""
        return _most_visited(self.root).action if self.root.children else None

    @property
    def value(self) -> float:
        """An estimate: the mean of the playouts after `action`, or of all if chance is to move."""
        if self.root.children and self.root.state.to_move() is not CHANCE:
            return _most_visited(self.root).mean
        return self.root.mean


def mcts(
    state: State,
    rounds: int = 1000,
    *,
    seed: int | random.Random = 0,
    exploration: float | None = None,
    record: bool = False,
) -> MonteCarloResult:
    """Estimate the best move from random playouts, spending most on the moves that do best.

    A child's bonus is `exploration * sqrt(ln(its parent's visits) / its visits)`. By default
    `exploration` is √2 times the range of the utilities seen so far, so that their scale does
    not matter. Untried actions go first, from left to right. The same seed gives the same search.

    >>> from minimaze.games import parse_tree
    >>> mcts(parse_tree("[[2, 4, 6], [3, 12, 8], [14, 5, 2]]"), rounds=2000, seed=1).action
    1
    """
    if not 1 <= rounds <= MAX_ROUNDS:
        raise LimitError(f"Monte Carlo search takes 1 to {MAX_ROUNDS:,} rounds, not {rounds:,}.")
    player_of(state)
    rng = seed if isinstance(seed, random.Random) else random.Random(seed)
    root, recorded = Tally(state), []
    lowest, highest = inf, -inf
    for _ in range(rounds):
        spread = highest - lowest if highest > lowest else 1
        constant = sqrt(2) * spread if exploration is None else exploration

        selections, expanded = _select_and_expand(root, constant, rng)
        path = [root, *(selection.chosen for selection in selections)]
        if expanded:
            path.append(expanded)
        playout, utility = _simulate(path[-1].state, rng)
        for node in path:
            node.visits += 1
            node.total += utility

        lowest, highest = min(lowest, utility), max(highest, utility)
        if record:
            backed_up = tuple((node, node.visits, node.total) for node in path)
            recorded.append(
                Round(constant, tuple(selections), expanded, playout, utility, backed_up)
            )
    return MonteCarloResult(root, tuple(recorded))


def random_action(state: State, rng: random.Random) -> Any:
    """Choose a legal action at random. At a CHANCE state, use the actions' probabilities."""
    actions = actions_of(state)
    if state.to_move() is CHANCE:
        return rng.choices(actions, [weight(state, action) for action in actions])[0]
    return rng.choice(actions)


def _select_and_expand(
    node: Tally, exploration: float, rng: random.Random
) -> tuple[list[Selection], Tally | None]:
    """Go down the tree until an action has no child yet, and add that child."""
    selections: list[Selection] = []
    while not node.state.is_terminal():
        actions = actions_of(node.state)
        if node.state.to_move() is CHANCE:
            action = random_action(node.state, rng)
            known = [child for child in node.children if child.action == action]
            if not known:
                return selections, _expand(node, action)
            selections.append(Selection(known[0], ()))
        elif len(node.children) < len(actions):
            return selections, _expand(node, actions[len(node.children)])
        else:
            selections.append(_select(node, exploration))
        node = selections[-1].chosen
    return selections, None


def _select(node: Tally, exploration: float) -> Selection:
    """Choose a child by the UCB1 rule. Of equal scores, the first wins."""
    sign = 1 if node.state.to_move() is MAX else -1
    scores = tuple(
        (child, child.mean + sign * exploration * sqrt(log(node.visits) / child.visits))
        for child in node.children
    )
    chosen, _ = max(scores, key=lambda scored: sign * scored[1])
    return Selection(chosen, scores)


def _expand(node: Tally, action: Any) -> Tally:
    node.children.append(Tally(result_of(node.state, action), action))
    return node.children[-1]


def _simulate(state: State, rng: random.Random) -> tuple[tuple[Any, ...], float]:
    moves: list[Any] = []
    while not state.is_terminal() and len(moves) < MAX_PLAYOUT:
        moves.append(random_action(state, rng))
        state = result_of(state, moves[-1])
    utility = as_number(state, state.utility())
    if abs(utility) == inf:
        raise MinimazeError("Monte Carlo search averages, so write a large number for infinity.")
    return tuple(moves), utility


def _most_visited(node: Tally) -> Tally:
    """Return the most visited child. A tie goes to the best mean for the player to move."""
    sign = 1 if node.state.to_move() is MAX else -1
    return max(node.children, key=lambda child: (child.visits, sign * child.mean))
