"""Minimax, alpha-beta and expectimax, as the textbook writes them.

Read each `value` function beside the book's pseudocode. It differs in these ways:

- Turns need not alternate (Pacman has many ghosts), so MAX-VALUE and MIN-VALUE are two branches
  of one function, and the state says who moves.
- Where the book returns `v` and a move, it returns `v` and a `line`: that move and all that follow.
  `or not line` takes the first action even if it is worth -inf, so a lost game still has a move.
- `depth` counts down the moves left to look ahead. At 0, `evaluate` guesses the state's value.

`game` puts actions in order, counts nodes and keeps the trace. `@game.watch` only looks on, and
`game.run` makes the first call of `value`. `options` are `trace` and `max_nodes`: see `search`.
"""

from collections.abc import Callable
from math import inf
from typing import Any, Literal, get_args

from minimaze.errors import unknown_name
from minimaze.search.chance import average, average_within
from minimaze.search.state import MAX, MIN, State
from minimaze.search.trace import Result
from minimaze.search.watched import Evaluation, Line, Ordering, WatchedGame

Algorithm = Literal["minimax", "alphabeta", "expectimax"]
Order = Literal["ltr", "rtl"]
Ties = Literal["cut", "keep"]
ALGORITHMS: tuple[Algorithm, ...] = get_args(Algorithm)
ORDERS: tuple[Order, ...] = get_args(Order)
TIES: tuple[Ties, ...] = get_args(Ties)


def minimax(
    state: State,
    *,
    depth: int | None = None,
    evaluate: Evaluation | None = None,
    order: Order | Ordering = "ltr",
    **options: Any,
) -> Result:
    """Find the value of `state` if both sides play their best. See `search` for the arguments.

    >>> from minimaze.games import parse_tree
    >>> minimax(parse_tree("[[3, 12, 8], [2, 4, 6], [14, 5, 2]]"))
    Result(value=3, line=(0, 0), nodes=12)
    """
    options.pop("ties", None)  # with no cuts, the tie rule changes nothing
    game = WatchedGame(evaluate, order, **options)

    @game.watch
    def value(state: State, depth: int) -> tuple[float, Line]:
        if depth <= 0 or state.is_terminal():
            return game.evaluate(state), ()
        player = state.to_move()
        line: Line = ()

        if player is MAX:
            v = -inf
            for action in game.actions(state):
                v2, rest = value(state.result(action), depth - 1)
                if v2 > v or not line:
                    v, line = v2, (action, *rest)
            return v, line

        if player is MIN:
            v = inf
            for action in game.actions(state):
                v2, rest = value(state.result(action), depth - 1)
                if v2 < v or not line:
                    v, line = v2, (action, *rest)
            return v, line

        return average(game, value, state, depth)  # CHANCE

    return game.run(value, state, depth)


def alphabeta(
    state: State,
    *,
    depth: int | None = None,
    evaluate: Evaluation | None = None,
    order: Order | Ordering = "ltr",
    ties: Ties = "cut",
    **options: Any,
) -> Result:
    """Find what `minimax` finds, but examine fewer nodes. See `search` for the arguments.

    On the way to a state, MAX could already get `alpha` elsewhere, and MIN `beta`. After a cut,
    `v` is only a bound, but one that shows that the state will not be chosen. With the option
    `bounds=(low, high)`, the range of the leaves, it also cuts at chance states.

    >>> from minimaze.games import parse_tree
    >>> alphabeta(parse_tree("[[3, 12, 8], [2, 4, 6], [14, 5, 2]]"))
    Result(value=3, line=(0, 0), nodes=10)
    """
    if ties not in TIES:
        raise unknown_name("tie rule", ties, TIES)
    cut_ties = ties == "cut"  # as the book does; some courses search on when v equals the bound
    game = WatchedGame(evaluate, order, **options)

    @game.watch
    def value(state: State, depth: int, alpha: float, beta: float) -> tuple[float, Line]:
        if depth <= 0 or state.is_terminal():
            return game.evaluate(state), ()
        player = state.to_move()
        line: Line = ()

        if player is MAX:
            v = -inf
            for action in game.actions(state):
                v2, rest = value(state.result(action), depth - 1, alpha, beta)
                if v2 > v or not line:
                    v, line = v2, (action, *rest)
                    alpha = max(alpha, v)
                if (cut_ties and v >= beta) or v > beta:
                    break  # MIN can already get beta, so will not let play come here
            return v, line

        if player is MIN:
            v = inf
            for action in game.actions(state):
                v2, rest = value(state.result(action), depth - 1, alpha, beta)
                if v2 < v or not line:
                    v, line = v2, (action, *rest)
                    beta = min(beta, v)
                if (cut_ties and v <= alpha) or v < alpha:
                    break  # MAX can already get alpha, so will not let play come here
            return v, line

        return average_within(game, value, state, depth, alpha, beta, cut_ties)  # CHANCE

    return game.run(value, state, depth, -inf, inf)  # alpha and beta at the root


def expectimax(
    state: State,
    *,
    depth: int | None = None,
    evaluate: Evaluation | None = None,
    order: Order | Ordering = "ltr",
    **options: Any,
) -> Result:
    """Find the value of `state` if MIN moves at random. See `search` for the arguments.

    >>> from minimaze.games import parse_tree
    >>> result = expectimax(parse_tree("[[3, 5], [2, 12]]"))
    >>> float(result.value), result.action
    (7.0, 1)
    """
    options.pop("ties", None)  # with no cuts, the tie rule changes nothing
    game = WatchedGame(evaluate, order, **options)

    @game.watch
    def value(state: State, depth: int) -> tuple[float, Line]:
        if depth <= 0 or state.is_terminal():
            return game.evaluate(state), ()
        line: Line = ()

        if state.to_move() is MAX:
            v = -inf
            for action in game.actions(state):
                v2, rest = value(state.result(action), depth - 1)
                if v2 > v or not line:
                    v, line = v2, (action, *rest)
            return v, line

        return average(game, value, state, depth)  # MIN or CHANCE

    return game.run(value, state, depth)


def search(
    state: State,
    algorithm: Algorithm = "alphabeta",
    *,
    depth: int | None = None,
    evaluate: Evaluation | None = None,
    order: Order | Ordering = "ltr",
    ties: Ties = "cut",
    trace: bool = False,
    max_nodes: int | None = None,
) -> Result:
    """Search by the algorithm of that name.

    depth      how many moves to look ahead; by default, to the end of the game
    evaluate   gives the value of a state where the search stops; by default its `utility()`
    order      "ltr", "rtl", or a function that takes a state and its actions and sorts them.
               Of equal actions, the first tried is best.
    ties       alpha-beta cuts at `v >= beta` if this is "cut", and at `v > beta` if it is "keep"
    trace      keep the tree that was searched, as the result's `trace`
    max_nodes  raise LimitError past this many successors

    >>> from minimaze.games import TicTacToe
    >>> search(TicTacToe(), "minimax", depth=2).nodes
    81
    """
    if algorithm not in ALGORITHMS:
        raise unknown_name("algorithm", algorithm, ALGORITHMS)
    if ties not in TIES:
        raise unknown_name("tie rule", ties, TIES)
    searches: dict[str, Callable[..., Result]] = {
        "minimax": minimax,
        "alphabeta": alphabeta,
        "expectimax": expectimax,
    }
    return searches[algorithm](
        state,
        depth=depth,
        evaluate=evaluate,
        order=order,
        ties=ties,
        trace=trace,
        max_nodes=max_nodes,
    )
