"""Minimax, alpha-beta, expectimax and maxn, as the textbook writes them.

Read each `value` function beside the book's pseudocode. It differs in these ways:

- Turns need not alternate (Pacman has many ghosts), so MAX-VALUE and MIN-VALUE are two branches
  of one function, and the state says who moves.
- Where the book returns `v` and a move, it returns `v` and a `line`: that move and all that follow.
  `or not line` takes the first action even if it is worth -inf, so a lost game still has a move.
- `depth` counts down the moves left to look ahead. At 0, `evaluate` guesses the state's value.

`game` puts actions in order, counts nodes and keeps the trace. `@game.watch` only records calls.
`game.run` makes the first call of `value`. `options` are `trace` and `max_nodes`: see `search`.
"""

from collections.abc import Callable, Iterable, Sequence
from math import inf
from typing import Any, Literal, get_args

from minimaze.errors import MinimazeError, unknown_name
from minimaze.search.state import CHANCE, MAX, MIN, State
from minimaze.search.trace import Result, weighted
from minimaze.search.watched import Evaluation, Line, Ordering, ValueFunction, WatchedGame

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
    cut_ties = ties == "cut"  # as the book does; some courses continue when v equals the bound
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
    game = WatchedGame(evaluate, order, min_is_chance=True, **options)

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


class Payoffs(tuple[float, ...]):
    """A number for each player. They add and scale as a vector does, so they can be averaged."""

    def __add__(self, other: Any) -> "Payoffs":
        return Payoffs(mine + theirs for mine, theirs in zip(self, other, strict=True))

    def __radd__(self, zero: int) -> "Payoffs":
        return self

    def __rmul__(self, weight: Any) -> "Payoffs":
        return Payoffs(weight * each for each in self)

    def __truediv__(self, whole: float) -> "Payoffs":
        return Payoffs(each / whole for each in self)


def maxn(
    state: State,
    *,
    depth: int | None = None,
    evaluate: Any = None,
    order: str | Ordering = "ltr",
    trace: bool = False,
    max_nodes: int | None = None,
) -> Result:
    """Find the payoffs if each player maximizes their own. See `search` for the arguments.

    `utility()` gives a payoff for each player, and the state's `mover()` says whose turn it is,
    counted from 0. Without that method, MAX is player 0 and MIN is player 1.

    >>> from minimaze.games import parse_tree
    >>> maxn(parse_tree("[[(4, 1), (2, 6)], [(3, 5), (7, 2)]]", payoffs=True))
    Result(value=(3, 5), line=(1, 0), nodes=6)
    """
    game = WatchedGame(evaluate, order, trace=trace, max_nodes=max_nodes)

    @game.watch
    def value(state: State, depth: int) -> tuple[Any, Line]:
        if depth <= 0 or state.is_terminal():
            return _payoffs(state, game.evaluate(state)), ()
        if state.to_move() is CHANCE:
            return average(game, value, state, depth)

        player = game.mover(state)
        v: Sequence[float] = ()
        line: Line = ()
        for action in game.actions(state):
            v2, rest = value(state.result(action), depth - 1)
            if not 0 <= player < len(v2):
                raise MinimazeError(f"player {player} moves at {state}, but has no payoff in {v2}.")
            if not line or v2[player] > v[player]:
                v, line = v2, (action, *rest)
        return v, line

    return game.run(value, state, depth)


def _payoffs(state: State, utility: object) -> Payoffs:
    if not isinstance(utility, Iterable) or isinstance(utility, str | dict):
        raise MinimazeError(
            f"a leaf of {type(state).__name__} is worth {utility!r}, "
            "but maxn needs a payoff for each player, such as (3, 5)."
        )
    return Payoffs(utility)


def average(
    game: WatchedGame,
    value: ValueFunction,
    state: State,
    depth: int,
    window: tuple[float, ...] = (),
) -> tuple[float, Line]:
    """Return the weighted average of the children's values, and the likeliest child's line."""
    actions = game.actions(state)
    weights = game.weights(state, actions)
    total: float = 0  # not 0.0, so that fractions stay exact
    line: Line = ()
    likeliest = -1.0
    for place, action in enumerate(actions):
        child = state.result(action)
        v, rest = value(child, depth - 1, *window) if window else value(child, depth - 1)
        total += weights[place] * v
        if weights[place] > likeliest:
            likeliest, line = weights[place], (action, *rest)
    return total / sum(weights), line


def average_within(
    game: WatchedGame,
    value: ValueFunction,
    state: State,
    depth: int,
    alpha: float,
    beta: float,
    cut_ties: bool,
) -> tuple[float, Line]:
    """Return `average` for alpha-beta, which can cut if the game has `bounds` on its leaves.

    The children not yet seen lie within the bounds, so the average lies in a range that narrows.
    Once that range is outside the window, the search cuts, and returns the range's nearer end.
    This is Ballard's Star1. It needs exact fractions, as rounding could change a comparison.
    """
    if game.bounds is None:  # any child could change the average, so each gets the full window
        return average(game, value, state, depth, window=(-inf, inf))
    lowest, highest = game.bounds
    actions = game.actions(state)
    weights = game.weights(state, actions)
    whole = sum(weights)
    total: float = 0
    unseen: float = 1
    line: Line = ()
    likeliest = -1.0
    for action, weight in zip(actions, weights, strict=True):
        chance = weight / whole
        unseen -= chance
        least, most = total + weighted(unseen, lowest), total + weighted(unseen, highest)
        window = lowest, highest
        if chance:  # the child's values that could bring the average between alpha and beta
            window = max(lowest, (alpha - most) / chance), min(highest, (beta - least) / chance)
        v, rest = value(state.result(action), depth - 1, *window)
        total, least, most = total + chance * v, least + chance * v, most + chance * v
        if weight > likeliest:
            likeliest, line = weight, (action, *rest)
        if (cut_ties and most <= alpha) or most < alpha:
            return most, line
        if (cut_ties and least >= beta) or least > beta:
            return least, line
    return total, line
