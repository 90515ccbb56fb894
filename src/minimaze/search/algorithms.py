"""Minimax, alpha-beta and expectimax: one depth-first search, with and without its cuts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, Literal, get_args

from minimaze.errors import LimitError, unknown_name
from minimaze.search.result import Result
from minimaze.search.state import CHANCE, MAX, MIN, State, not_a_new_state, player_of, weight
from minimaze.search.trace import Node, Update

Algorithm = Literal["minimax", "alphabeta", "expectimax"]
Order = Literal["ltr", "rtl"]
Ties = Literal["cut", "keep"]
ALGORITHMS: tuple[Algorithm, ...] = get_args(Algorithm)
ORDERS: tuple[Order, ...] = get_args(Order)
TIES: tuple[Ties, ...] = get_args(Ties)

UNLIMITED = 10**15  # an int, as Python counts with those faster than with inf

Line = tuple[Any, ...]  # empty, or an action and the Line after it: quicker than a flat copy
Ordering = Callable[[State, Sequence[Any]], Sequence[Any]]


def search(
    state: State,
    algorithm: Algorithm = "alphabeta",
    *,
    depth: int | None = None,
    evaluate: Callable[[Any], float] | None = None,
    order: Order | Ordering = "ltr",
    ties: Ties = "cut",
    trace: bool = False,
    max_nodes: int | None = None,
) -> Result:
    """Search `depth` moves ahead (by default to the end), and value the leaves by `evaluate`.

    `order` may be a function that takes a state and its actions, and sorts them. Alpha-beta cuts
    at `v >= beta` when `ties` is "cut", and only at `v > beta` when it is "keep". Values are
    fail-soft, and the first of equal actions wins. Every algorithm averages over CHANCE states;
    expectimax does so over MIN states too. Past `max_nodes` successors, LimitError is raised.
    """
    if algorithm not in ALGORITHMS:
        raise unknown_name("algorithm", algorithm, ALGORITHMS)
    if ties not in TIES:
        raise unknown_name("tie rule", ties, TIES)
    if not callable(order) and order not in ORDERS:
        raise unknown_name("order", order, ORDERS)
    run = _Search(
        evaluate=evaluate or (lambda leaf: leaf.utility()),
        reorder=order if callable(order) else _backwards if order == "rtl" else None,
        prunes=algorithm == "alphabeta",
        cuts_ties=ties == "cut",
        min_is_random=algorithm == "expectimax",
        max_nodes=UNLIMITED if max_nodes is None else max_nodes,
    )
    player, is_over = player_of(state), state.is_terminal()
    root = Node(state, player=player) if trace else None
    value, line = run.value(state, UNLIMITED if depth is None else depth, -inf, inf, root)
    if (player, is_over) != (state.to_move(), state.is_terminal()):
        raise not_a_new_state(state, "changed the state that it was called on")
    actions = []
    while line:
        action, line = line
        actions.append(action)
    return Result(value, tuple(actions), run.nodes, root)


def _backwards(state: State, actions: Sequence[Any]) -> Sequence[Any]:
    return actions[::-1]


@dataclass(slots=True)
class _Search:
    evaluate: Callable[[Any], float]
    reorder: Ordering | None
    prunes: bool
    cuts_ties: bool
    min_is_random: bool
    max_nodes: int
    nodes: int = -1  # successors, so the root does not count

    def value(
        self, state: State, depth: int, alpha: float, beta: float, node: Node | None
    ) -> tuple[float, Line]:
        self.nodes += 1
        if self.nodes > self.max_nodes:
            raise LimitError(f"the search passed {self.max_nodes:,} nodes. Give it a lower depth.")
        if depth <= 0 or state.is_terminal():
            value = self.evaluate(state)
            if node:
                node.close(value)
            return value, ()

        player, actions = state.to_move(), state.actions()
        if self.reorder:
            actions = self.reorder(state, actions)
        if player is CHANCE or (player is MIN and self.min_is_random):
            return self.average(state, actions, depth, node)

        maximizes, prunes = player is MAX, self.prunes
        best = -inf if maximizes else inf
        line: Line = ()
        for action in actions:
            child = state.result(action)
            branch = node and node.branch(child, action, alpha, beta)
            value, rest = self.value(child, depth - 1, alpha, beta, branch)
            if not line or (value > best if maximizes else value < best):
                best, line = value, (action, rest)
                if prunes and maximizes and best > alpha:
                    alpha = best
                elif prunes and not maximizes and best < beta:
                    beta = best
            if node:
                node.updates.append(Update(best, alpha, beta))
            if alpha >= beta and (self.cuts_ties or alpha > beta):
                break
        if node:
            node.close(best, pruned=tuple(actions[len(node.children) :]))
        return best, line

    def average(
        self, state: State, actions: Sequence[Any], depth: int, node: Node | None
    ) -> tuple[float, Line]:
        """Every child counts, so each gets a full window. The line follows the likeliest."""
        weights = [weight(state, action) for action in actions]
        whole, likeliest = sum(weights), -1.0
        total: float = 0  # not 0.0, so that fractions stay exact
        line: Line = ()
        for action, share in zip(actions, weights, strict=True):
            child = state.result(action)
            branch = node and node.branch(child, action, -inf, inf)
            value, rest = self.value(child, depth - 1, -inf, inf, branch)
            total += share * value
            if share > likeliest:
                likeliest, line = share, (action, rest)
            if node:
                node.updates.append(Update(total / whole, node.alpha, node.beta))
        if node:
            node.player = CHANCE
            node.close(total / whole)
        return total / whole, line


def minimax(state: State, **options: Any) -> Result:
    """`search` with no cuts."""
    return search(state, "minimax", **options)


def alphabeta(state: State, **options: Any) -> Result:
    """`search` with alpha-beta cuts: the value and action of minimax, from fewer nodes."""
    return search(state, "alphabeta", **options)


def expectimax(state: State, **options: Any) -> Result:
    """`search` against minimizers who move at random."""
    return search(state, "expectimax", **options)
