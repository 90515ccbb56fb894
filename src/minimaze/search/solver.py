"""Solving a whole game: each position is visited once, and valued backwards from the ends.

Equal states are one position, so a game that can repeat itself needs `==` and `hash`, as a frozen
dataclass has. Play that never ends is worth 0. A game whose utility counts the moves leaves the
count out of `==`, and has `outcome()`, which is 1, 0 or -1: the solver wins soonest and loses last.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Any

from minimaze.common.forwarding import picture
from minimaze.errors import LimitError
from minimaze.search.algorithms import alphabeta, search
from minimaze.search.state import (
    CHANCE,
    MAX,
    MIN,
    Player,
    State,
    actions_of,
    as_number,
    player_of,
    result_of,
    weight,
)
from minimaze.search.trace import Node

MAX_NODES = 1_000_000
MAX_DEPTH = 200


@dataclass(eq=False, slots=True)
class GraphNode:
    state: State
    depth: int
    actions: Sequence[Any] = ()
    children: list["GraphNode"] = field(default_factory=list)
    parents: list["GraphNode"] = field(default_factory=list)
    value: float = 0
    best: int = 0  # an index into `actions`
    moves_left: int = 0
    games: int = 1
    ends: bool = False


def explore(start: State, max_nodes: int = MAX_NODES) -> Iterator[GraphNode]:
    """Yield every position that play can reach, nearest first."""
    player_of(start)
    queue = deque([GraphNode(start, 0)])
    known = {_key(start): queue[0]}
    nodes = 0
    while queue:
        position = queue.popleft()
        yield position
        if position.state.is_terminal():
            continue
        if position.depth >= MAX_DEPTH:
            raise LimitError(f"the game goes on past the limit of {MAX_DEPTH} moves.")
        position.actions = actions_of(position.state)
        nodes += len(position.actions)
        if nodes > max_nodes:
            raise LimitError(f"the game passes the limit of {max_nodes:,} nodes.")
        for action in position.actions:
            state = result_of(position.state, action)
            child = known.get(key := _key(state))
            if child is None:
                child = known[key] = GraphNode(state, position.depth + 1)
                queue.append(child)
            position.children.append(child)
            child.parents.append(position)


def _key(state: State) -> object:
    try:
        hash(state)
    except TypeError:  # it holds a list, say, so it is only ever equal to itself
        return id(state)
    return state


@dataclass(frozen=True, eq=False)
class Solution:
    """A state of a solved game. It is a State itself, whose `result`s are solved too."""

    state: State
    _position: GraphNode = field(repr=False)
    _positions: list[GraphNode] = field(repr=False)

    @property
    def value(self) -> float:
        """The worth to MAX under best play."""
        if not hasattr(self.state, "outcome") or not self._position.value:
            return self._position.value
        state = self.state
        for action in self.line:
            state = state.result(action)
        return state.utility()

    @property
    def action(self) -> Any:
        """A best action (at a chance state the likeliest), or None when the game is over."""
        return self._position.actions[self._position.best] if self._position.actions else None

    @property
    def line(self) -> tuple[Any, ...]:
        """The best moves to the end or, in an endless game, until a position repeats."""
        line: dict[GraphNode, Any] = {}
        position = self._position
        while position.children and position not in line:
            line[position] = position.actions[position.best]
            position = position.children[position.best]
        return tuple(line.values())

    @property
    def ends(self) -> bool:
        """Whether best play ends. It does not if neither side can force an end without losing."""
        return self._position.ends

    @property
    def games(self) -> int | None:
        """The number of different games from here, or None if there are infinitely many."""
        return self._position.games or None

    def positions(self) -> Iterator[tuple[State, float]]:
        """Yield every position of the game, nearest first, with its value (or its `outcome`)."""
        return ((each.state, each.value) for each in self._positions)

    def trace(self, depth: int | None = None, **options: Any) -> Node:
        """Return the tree from here, searched by minimax. `options` go to `search`."""
        options = {"algorithm": "minimax", "max_nodes": MAX_NODES, **options}
        depth = MAX_DEPTH if depth is None else depth
        trace = search(self, depth=depth, trace=True, **options).trace
        assert trace
        return trace

    def to_move(self) -> Player:
        return self.state.to_move()

    def actions(self) -> Sequence[Any]:
        return self._position.actions

    def result(self, action: Any) -> "Solution":
        child = self._position.children[self._position.actions.index(action)]
        return Solution(self.state.result(action), child, self._positions)

    def is_terminal(self) -> bool:
        return not self._position.children

    def utility(self) -> float:
        return self.value

    def probability(self, action: Any) -> float:
        return weight(self.state, action)

    def _repr_svg_(self) -> str | None:
        return picture("trees", "top_of_solution", self)


def solve(state: State, *, max_nodes: int = MAX_NODES) -> Solution:
    """Value every position. Past `max_nodes` successors or 200 moves, LimitError is raised.

    >>> from minimaze.games import Seven
    >>> solution = solve(Seven())
    >>> solution.value, solution.line
    (1, (3, 4, 6, 7))
    """
    positions = list(explore(state, max_nodes))
    ends = [position for position in positions if not position.children]
    for end in ends:
        worth = getattr(end.state, "outcome", end.state.utility)()
        end.value, end.ends = as_number(end.state, worth), True
    if looping := _back_up(positions, ends):
        if any(position.state.to_move() is CHANCE for position in positions):
            raise LimitError("a game with both chance and repeated positions cannot be solved.")
        for position in looping:
            position.games = 0
        for player in (MIN, MAX):
            _mark_forced_ends(player, ends)
        for position in looping:
            if not position.ends:
                position.best = [child.value for child in position.children].index(0)
    return Solution(state, positions[0], positions)


def _back_up(positions: list[GraphNode], ends: list[GraphNode]) -> list[GraphNode]:
    """Value each position once its children have values. Return those that lead to a loop."""
    waiting = {position: len(position.children) for position in positions}
    ready = list(ends)
    while ready:
        for parent in ready.pop().parents:
            waiting[parent] -= 1
            if not waiting[parent]:
                _choose(parent)
                ready.append(parent)
    return [position for position in positions if waiting[position]]


def _choose(position: GraphNode) -> None:
    children, player = position.children, position.state.to_move()
    if player is CHANCE:
        weights = [weight(position.state, action) for action in position.actions]
        position.best = weights.index(max(weights))
        total = sum(share * child.value for share, child in zip(weights, children, strict=True))
        position.value = total / sum(weights)
    else:
        gains = [(child.value if player is MAX else -child.value, child) for child in children]
        ranks = [(gain, -c.moves_left if gain >= 0 else c.moves_left) for gain, c in gains]
        position.best = ranks.index(max(ranks))
        position.value = children[position.best].value
    position.moves_left = children[position.best].moves_left + 1
    position.games = sum(child.games for child in children)
    position.ends = True


def _mark_forced_ends(player: Player, ends: list[GraphNode]) -> None:
    """Mark the positions from which `player` can force a win or a draw, best results first.

    A position of `player` is marked once one child is. The opponent's is marked once all are.
    The search is breadth-first, so it finds the quickest win against the longest defence.
    """
    sign = 1 if player is MAX else -1
    wanted = sorted((end for end in ends if sign * end.value >= 0), key=lambda e: -sign * e.value)
    ways_out: dict[GraphNode, int] = {}
    for value, group in groupby(wanted, attrgetter("value")):
        queue = deque(group)
        while queue:
            child = queue.popleft()
            for parent in child.parents:
                if parent not in ways_out:
                    own = parent.state.to_move() is player
                    ways_out[parent] = 1 if own else len(parent.children)
                ways_out[parent] -= 1
                if ways_out[parent] == 0:
                    parent.value, parent.ends = value, True
                    parent.best = parent.children.index(child)
                    queue.append(parent)


def best_within(state: State, depth: int, max_nodes: int | None = None) -> Any:
    """Return the best action to `depth`. Break ties by searching one move less, and so on.

    Alpha-beta alone takes the first of equals, so it delays a win that it can see, and stops
    blocking once it sees that it will lose.
    """
    sign = 1 if state.to_move() is MAX else -1
    actions = actions_of(state)
    for left in reversed(range(depth)):
        if len(actions) > 1:
            children = [result_of(state, action) for action in actions]
            values = [alphabeta(child, depth=left, max_nodes=max_nodes).value for child in children]
            gains = [sign * as_number(state, value) for value in values]
            best = max(gains)
            actions = [action for action, gain in zip(actions, gains, strict=True) if gain == best]
    return actions[0]
