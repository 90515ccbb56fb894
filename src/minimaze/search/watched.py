"""The textbook's `game` argument, which also counts nodes and records the trace."""

from collections.abc import Callable, Sequence, Sized
from typing import Any

from minimaze.errors import LimitError, unknown_name
from minimaze.search.state import CHANCE, MAX, State, not_a_new_state, not_one_number, player_of
from minimaze.search.trace import Node, Result

UNLIMITED = 10**15  # an int, because subtracting from inf is slower

Line = tuple[Any, ...]
Evaluation = Callable[[Any], float]
Ordering = Callable[[State, Sequence[Any]], Sequence[Any]]
ValueFunction = Callable[..., tuple[Any, Line]]  # takes a state, a depth and any window


class WatchedGame:
    """The game for one search. It puts actions in order, and gives the values of leaves.

    A search calls `actions` or `evaluate` once for each state, so both count the states.
    With `trace`, each call of the search's value function is recorded as a Node. The record is
    only written here, and never read, so it cannot change the search.
    """

    def __init__(
        self,
        evaluate: Evaluation | None = None,
        order: str | Ordering = "ltr",
        *,
        trace: bool = False,
        max_nodes: int | None = None,
        bounds: tuple[float, float] | None = None,
        min_is_chance: bool = False,
    ) -> None:
        if not callable(order) and order not in ("ltr", "rtl"):
            raise unknown_name("order", order, ("ltr", "rtl"))
        self.nodes = -1  # successors, so the root does not count
        self._leaf_value: float = 0
        self.bounds = bounds  # of the leaves' values; they let alpha-beta cut through chance
        self._evaluate = evaluate
        self._reorder = order if callable(order) else _backwards if order == "rtl" else None
        self._max_nodes = UNLIMITED if max_nodes is None else max_nodes
        self._trace = trace
        self._min_is_chance = min_is_chance
        self._root: Node | None = None
        self._path: list[Node] = []  # from the root to the state being searched

    def actions(self, state: State) -> Sequence[Any]:
        self.nodes += 1
        if self.nodes > self._max_nodes:
            raise self._too_many()
        actions = self._reorder(state, state.actions()) if self._reorder else state.actions()
        if self._trace:
            actions = self._path[-1].pruned = tuple(actions)  # until they are tried
        return actions

    def evaluate(self, state: State) -> float:
        self.nodes += 1
        if self.nodes > self._max_nodes:
            raise self._too_many()
        self._leaf_value = self._evaluate(state) if self._evaluate else state.utility()
        return self._leaf_value

    def weights(self, state: State, actions: Sequence[Any]) -> list[float]:
        """Return how likely each action is, in proportion to the others."""
        probability = getattr(state, "probability", None)
        weights = [probability(action) for action in actions] if probability else [1] * len(actions)
        if self._trace:
            whole = sum(weights)
            self._path[-1].chances = [each / whole for each in weights]
        return weights

    def mover(self, state: State) -> int:
        """Return the number of the player to move, counted from 0."""
        mover = state.mover() if hasattr(state, "mover") else 0 if state.to_move() is MAX else 1
        if self._trace:
            self._path[-1].player, self._path[-1].mover = MAX, mover
        return mover

    def watch(self, value: ValueFunction) -> ValueFunction:
        """Decorate `value` to record each call, if a trace was asked for."""

        def recorded(state: State, depth: int, *window: float) -> tuple[Any, Line]:
            node = Node(state, player=state.to_move(), bounds=self.bounds)
            if self._min_is_chance and node.player is not MAX:
                node.player = CHANCE
            if window:
                node.alpha, node.beta = window
            parent = self._path[-1] if self._path else None
            self._path.append(node)
            v, line = value(state, depth, *window)
            self._path.pop()
            node.close(v, pruned=node.pruned[len(node.children) :])
            if parent:
                node.action = parent.pruned[len(parent.children)]
                parent.children.append(node)
                parent.receive(v, narrows=bool(window))
            else:
                self._root = node
            return v, line

        return recorded if self._trace else value

    def run(self, value: ValueFunction, state: State, depth: int | None, *window: float) -> Result:
        """Call `value` on the root."""
        player, is_over = player_of(state), state.is_terminal()
        if window and self.bounds:
            window = self.bounds
        try:
            v, line = value(state, UNLIMITED if depth is None else depth, *window)
        except TypeError:  # as from comparing a tuple with -inf
            if isinstance(self._leaf_value, Sized):
                raise not_one_number(state, self._leaf_value) from None
            raise
        if (player, is_over) != (state.to_move(), state.is_terminal()):
            raise not_a_new_state(state, "changed the state that it was called on")
        return Result(v, line, self.nodes, self._root)

    def _too_many(self) -> LimitError:
        return LimitError(f"the search passed {self._max_nodes:,} nodes. Give it a lower depth.")


def _backwards(state: State, actions: Sequence[Any]) -> Sequence[Any]:
    return actions[::-1]
