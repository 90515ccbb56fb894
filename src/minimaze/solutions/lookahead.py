"""Searching a Pacman position in Python or with a compiled kernel, whichever is quicker."""

from minimaze.common.packages import is_installed
from minimaze.errors import LimitError
from minimaze.pacman import PacmanState, clock, search_rounds
from minimaze.pacman.reflex import Evaluate
from minimaze.pacman.turns import Analysis
from minimaze.search import Result
from minimaze.search.algorithms import Algorithm, Ties

MAX_ROUNDS = 100
MAX_PLIES = 800  # each takes a frame of Python's stack
SMALL_SEARCH = 2_000  # nodes; no number of searches this small makes Numba load
# Larger searches stay in Python until together they have cost about as much as loading Numba.
_python_nodes_left = 100_000


def look_ahead(
    state: PacmanState,
    algorithm: Algorithm,
    rounds: int,
    evaluate: Evaluate | None = None,
    ties: Ties = "cut",
) -> Result:
    """Return the result of `search_rounds`, from the compiled search when that is quicker."""
    global _python_nodes_left
    check_depth(state, rounds)
    if evaluate or state.is_over() or not state.copy_as(PacmanState).maze.rules.are_compiled:
        return search_rounds(state, algorithm, rounds, evaluate, ties=ties)
    if _python_nodes_left > 0:
        try:
            limit = max(_python_nodes_left, SMALL_SEARCH)
            result = search_rounds(state, algorithm, rounds, ties=ties, max_nodes=limit)
            _python_nodes_left -= result.nodes if result.nodes > SMALL_SEARCH else 0
            return result
        except LimitError:
            _python_nodes_left = 0
    if not is_installed("numba"):
        return search_rounds(state, algorithm, rounds, ties=ties)
    compiled = _compiled(state, algorithm, rounds, ties)
    assert compiled
    return compiled


def analyze(
    state: PacmanState,
    algorithm: Algorithm | None = None,
    rounds: int | None = None,
    seconds: float | None = None,
    ties: Ties = "cut",
) -> Analysis:
    """Search the game's score for `rounds`, or as deep as `seconds` allow, or both.

    With no `algorithm`, every value is the exact minimax value. Under "alphabeta", an action
    that does not beat those before it may have only an upper bound.

    >>> from minimaze.pacman import load_maze
    >>> analyze(PacmanState(load_maze("minimaxClassic")), rounds=2).value
    8.0
    """
    deepest = rounds or min(MAX_ROUNDS, MAX_PLIES // state.num_agents)
    check_depth(state, deepest)
    if state.is_over():
        return Analysis(state.score, (), 0)
    if seconds is None and (small := _in_python(state, algorithm or "minimax", deepest, ties)):
        return small
    if not (rules := state.maze.rules).are_compiled:
        raise LimitError(
            f"this edition has its own rules ({'; '.join(rules.differences())}), and the compiled "
            "search knows only the standard ones. Give a --depth small enough for plain Python."
        )
    if algorithm is None:
        from minimaze.solutions.kernels.deep import deepen

        return deepen(state, deepest, seconds)

    found = _compiled(state, algorithm, deepest if seconds is None else 1, ties)
    assert found
    left = (seconds or 0) - found.seconds
    while found.depth < deepest and (
        deeper := _compiled(state, algorithm, found.depth + 1, ties, left)
    ):
        found, left = deeper, left - deeper.seconds
    return found


def check_depth(state: PacmanState, rounds: int) -> None:
    if rounds * state.num_agents > MAX_PLIES:
        raise LimitError(
            f"{rounds} rounds of {state.num_agents} agents are past the limit of {MAX_PLIES} "
            "moves in one line. Lower the depth, or the number of ghosts."
        )


def _in_python(
    state: PacmanState, algorithm: Algorithm, rounds: int, ties: Ties
) -> Analysis | None:
    started = clock.now()
    try:
        limit = 10 * SMALL_SEARCH
        result = search_rounds(state, algorithm, rounds, ties=ties, trace=True, max_nodes=limit)
    except LimitError:
        return None
    assert result.trace
    values = {child.action: child.value for child in result.trace.children}
    took = clock.now() - started
    return Analysis(result.value, result.line, result.nodes, None, rounds, values, took)


def _compiled(
    state: PacmanState, algorithm: Algorithm, rounds: int, ties: Ties, seconds: float | None = None
) -> Analysis | None:
    with clock.excused():
        from minimaze.solutions.kernels import fixed_depth
    return fixed_depth.search(state.copy_as(PacmanState), algorithm, rounds, ties, seconds)
