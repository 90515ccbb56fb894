"""Solving or searching a whole game: its picture, a summary, and the facts for JSON."""

import random
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import log10
from operator import attrgetter
from typing import Any, NamedTuple

from minimaze.common.words import counted
from minimaze.errors import LimitError
from minimaze.games import Duel, Nim
from minimaze.search import CHANCE, MAX, Node, Player, Solution, State, maxn, mcts, search, solve
from minimaze.search.solver import MAX_DEPTH, MAX_NODES, best_within
from minimaze.search.state import as_number
from minimaze.trees.pictures.figure import MAX_DRAWN, Picture, move_label, number
from minimaze.trees.positions import position_name
from minimaze.trees.results import Facts, TreeReport, join_first, json_number

ROUNDS = 2_000  # of Monte Carlo search, by default
VERDICTS = ("winning", "losing", "drawn")
SMALL_TREE = 200  # nodes: a tree of this size is drawn without being asked for
MAX_NODES_WITH_DEPTH = 20_000  # enough to solve tic-tac-toe, and quick to give up on
# A game with very many possible positions gets a short try, in case play reaches few of them.
HUGE_POSITION_COUNT, MAX_NODES_IF_HUGE = 10**9, 50_000


@dataclass(frozen=True)
class SolveOptions:
    """How to solve a game. `draw` is as in `work_tree`, and the rest are the `solve` flags."""

    algorithm: Any = None
    depth: int | None = None
    exact: bool = False
    rounds: int = ROUNDS
    exploration: float | None = None
    seed: int | None = None
    draw: bool | None = None


class Opponent(NamedTuple):
    """The computer as a player. `choose` takes `start`, or a state that follows from it."""

    description: str
    start: State
    choose: Callable[[Any], Any]


def solve_game(state: State, options: SolveOptions) -> TreeReport:
    """Solve the game if it is small enough, and otherwise search it to `options.depth`."""
    if options.algorithm == "mcts":
        return _report_mcts(state, options)
    if options.algorithm == "maxn":
        return _report_maxn(state, options)
    solution, reason = _try_to_solve(state, options)
    if solution:
        report = _report_solution(solution, options)
    else:
        report = _report_search(state, options, reason)
    if isinstance(state, Duel):
        report.summary.append(action_counts(state))
        report.facts["most_actions"] = dict(zip(("max", "min"), state.most_actions(), strict=True))
    return report


def action_counts(duel: Duel) -> str:
    """Say how many actions each side of the duel can have at most, and why."""
    for_pacman, for_ghosts = duel.most_actions()
    product = " × ".join([str(for_pacman)] * len(duel.ghosts))
    return (
        f"Largest numbers of actions: {for_pacman} for MAX, and "
        f"{f'{product} = ' if len(duel.ghosts) > 1 else ''}{for_ghosts} for MIN. "
        f"A cell has at most {counted(for_pacman, 'exit')}, "
        f"and MIN moves {counted(len(duel.ghosts), 'ghost')} at once."
    )


def make_opponent(state: State, options: SolveOptions, rng: random.Random) -> Opponent:
    if options.algorithm == "mcts":
        run = partial(mcts, rounds=options.rounds, exploration=options.exploration, seed=rng)
        does = f"runs {counted(options.rounds, 'round')} of Monte Carlo search for each move"
        return Opponent(does, state, lambda now: run(now).action)
    if solution := _try_to_solve(state, options)[0]:
        return Opponent("has solved the game", solution, attrgetter("action"))
    assert options.depth
    choose = partial(best_within, depth=options.depth, max_nodes=MAX_NODES)
    return Opponent(f"looks {counted(options.depth, 'move')} ahead", state, choose)


def _try_to_solve(state: State, options: SolveOptions) -> tuple[Solution | None, str]:
    """Return the solution, or the reason why there is none. Without a depth, that is an error."""
    is_huge = hasattr(state, "most_positions") and state.most_positions() > HUGE_POSITION_COUNT
    if options.exact:
        most = MAX_NODES
    elif options.depth:
        most = MAX_NODES_WITH_DEPTH
    else:
        most = MAX_NODES_IF_HUGE if is_huge else MAX_NODES
    try:
        return solve(state, max_nodes=most), ""
    except LimitError as error:
        reason = "this board is too large to solve." if is_huge else str(error)
    if not options.depth or options.exact:
        fix = "Drop --exact" if options.depth else "Add --depth 4, say,"
        error_text = (
            f"{reason} {fix} to search only that many moves ahead, or use --algorithm mcts."
        )
        raise LimitError(
            f"{error_text}\n{action_counts(state)}" if isinstance(state, Duel) else error_text
        )
    if f"{most:,} nodes" in reason:
        reason = f"it has over {most:,} nodes. --exact tries up to {MAX_NODES:,}."
    return None, reason


def _report_with_picture(
    trace: Callable[[int], Node | None], options: SolveOptions, most: int
) -> TreeReport:
    """Start a report with its picture. `trace(n)` returns a tree of at most n nodes."""
    if options.draw is False:
        return TreeReport([])
    most = MAX_DRAWN if options.draw else most
    with suppress(LimitError):
        if node := trace(most):
            return TreeReport([Picture(node, max_nodes=most)])
    part = f"{'a lower --depth' if options.depth else '--depth 2'} or --from POSITION"
    if options.draw:
        raise LimitError(f"the tree is over the limit of {most:,} nodes to draw. Give {part}.")
    more = "" if most == MAX_DRAWN else f"; -o FILE draws up to {MAX_DRAWN:,}"
    return TreeReport(
        [], notices=[f"the tree has over {most:,} nodes. To see a part, give {part}{more}."]
    )


def _moves(state: State, line: tuple[Any, ...]) -> list[str]:
    names = []
    for action in line:
        names.append(move_label(state, action))
        state = state.result(action)
    return names


def _line(state: State, line: tuple[Any, ...], most: int = 20) -> str:
    """Return the moves in words, up to the first chance position."""
    names, now = _moves(state, line), state
    for count, action in enumerate(line):
        if now.to_move() is CHANCE:
            return join_first([*names[:count], "as chance decides"], most=most)
        now = now.result(action)
    return join_first(names, most=most)


def _json_line(state: State, line: tuple[Any, ...]) -> list[Any]:
    names = _moves(state, line)
    return [a if type(a) is int else name for a, name in zip(line, names, strict=True)]


def _estimate(state: State, value: object, line: tuple[Any, ...]) -> Facts:
    """Return the facts of a search that did not solve the game."""
    facts = {"version": 1, "value": value, "exact": False, "line": _json_line(state, line)}
    return facts | dict.fromkeys(("winner", "ends", "positions", "games", *VERDICTS))


def _report_search(state: State, options: SolveOptions, reason: str) -> TreeReport:
    assert options.depth
    run = partial(search, state, options.algorithm or "alphabeta", depth=options.depth)
    result = run(max_nodes=MAX_NODES)
    value = as_number(state, result.value)
    report = _report_with_picture(
        lambda most: run(trace=True, max_nodes=most).trace, options, SMALL_TREE
    )
    report.facts = _estimate(state, json_number(value), result.line)
    report.summary = [
        f"The game was searched {counted(options.depth, 'move')} ahead, and not solved: {reason}",
        f"Value to that depth: {number(value)} ({result.nodes:,} nodes)",
        "The value of an unfinished position at that depth is only a guess.",
    ]
    if isinstance(state, Duel):
        forced = f"{'Pacman wins' if value > 0 else 'The ghosts win'} within that depth."
        report.summary.append(
            forced if abs(value) > 1 else "Neither side can force a win within that depth."
        )
    report.summary.append(f"Best line: {_line(state, result.line)}")
    return report


def _report_maxn(state: State, options: SolveOptions) -> TreeReport:
    run = partial(maxn, state, depth=options.depth or MAX_DEPTH + 1)
    result = run(max_nodes=MAX_NODES, evaluate=None if options.depth else _final_payoffs)
    report = _report_with_picture(
        lambda most: run(trace=True, max_nodes=most).trace, options, SMALL_TREE
    )
    payoffs: Any = result.value
    report.facts = _estimate(state, list(map(json_number, payoffs)), result.line)
    report.facts["exact"] = not options.depth
    report.summary = [
        f"Payoffs{' to that depth' if options.depth else ''}: {number(payoffs)}",
        f"Best line: {_line(state, result.line)}",
    ]
    if options.depth:
        report.summary.append(
            "The payoffs of an unfinished position at that depth are only a guess."
        )
    return report


def _final_payoffs(state: State) -> float:
    if not state.is_terminal():
        raise LimitError(f"the game goes on past the limit of {MAX_DEPTH} moves. Add --depth.")
    return state.utility()


def _report_mcts(state: State, options: SolveOptions) -> TreeReport:
    result = mcts(state, options.rounds, exploration=options.exploration, seed=options.seed or 0)
    names = [move_label(state, child.action) for child in result.root.children]
    width = max(map(len, ["move", *names]))
    summary = [
        f"Monte Carlo search of {counted(result.root.visits, 'round')}:",
        f"  {'move':<{width}}   visits  mean for MAX",
    ]
    moves = []
    for name, child in zip(names, result.root.children, strict=True):
        summary.append(f"  {name:<{width}}  {child.visits:>7,}  {float(child.mean):12.3f}")
        [move] = _json_line(state, (child.action,))
        moves.append({"move": move, "visits": child.visits, "mean": json_number(child.mean)})
    summary.append(f"Estimated value: {number(result.value)}")
    summary.append(f"Most visited line: {_line(state, result.line)}")
    facts = _estimate(state, json_number(result.value), result.line)
    return TreeReport([], summary, facts | {"rounds": result.root.visits, "moves": moves})


def _by_verdict(solution: Solution) -> dict[str, list[Any]]:
    """List the positions that are winning, losing and drawn for the player to move."""
    found: dict[Any, dict[Player, str]] = defaultdict(dict)
    for each, value in solution.positions():
        if (player := each.to_move()) is not CHANCE:
            gain = value if player is MAX else -value
            name = each.heaps if isinstance(each, Nim) else position_name(each)
            found[name][player] = "winning" if gain > 0 else "losing" if gain < 0 else "drawn"
    lists: dict[str, list[Any]] = {verdict: [] for verdict in VERDICTS}
    for name, verdicts in found.items():
        if len(set(verdicts.values())) == 1 and not isinstance(solution.state, Duel):
            is_number = isinstance(name, str) and name.isascii() and name.isdigit()
            is_number = is_number and len(name) < 16 and str(int(name)) == name
            lists[verdicts.popitem()[1]].append(int(name) if is_number else name)
        else:
            for player, verdict in verdicts.items():
                lists[verdict].append(f"{name} ({player.name} to move)")
    for names in lists.values():
        names.sort(key=lambda name: (isinstance(name, str), "" if isinstance(name, str) else name))
    return lists


def _report_solution(solution: Solution, options: SolveOptions) -> TreeReport:
    trace = partial(solution.trace, options.depth, algorithm=options.algorithm or "minimax")
    most = MAX_DRAWN if options.depth else SMALL_TREE
    report = _report_with_picture(lambda nodes: trace(max_nodes=nodes), options, most)
    value, verdicts = solution.value, _by_verdict(solution)
    players = [state.to_move() for state, _ in solution.positions()]
    winner = None if CHANCE in players or not value else "max" if value > 0 else "min"
    report.facts = {
        "version": 1,
        "value": json_number(value),
        "exact": True,
        "winner": winner,
        "line": _json_line(solution, solution.line),
        "ends": solution.ends,
        "positions": len(players),
        "games": solution.games,
        **verdicts,
    }
    again = "" if solution.ends else ", and then it repeats"
    report.summary = [
        f"Value: {number(value)}, from {position_name(solution.state)}",
        "It is an average over chance." if CHANCE in players else _who_wins(solution, winner),
        f"Best line: {_line(solution, solution.line, most=40)}{again}",
        f"Positions: {len(players):,}. Different games: {_count(solution.games)}.",
    ]
    for verdict, names in verdicts.items():
        if names or verdict != "drawn":
            words = [",".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in names]
            between = "; " if any("," in word or " " in word for word in words) else ", "
            most = 3 if any(len(word) > 20 for word in words) else 12
            heading = f"{verdict.title()} on average" if CHANCE in players else verdict.title()
            report.summary.append(
                f"{heading} for the player to move: {join_first(words, between, most)}"
            )
    return report


def _who_wins(solution: Solution, winner: str | None) -> str:
    if not solution.ends:
        return "Neither side can force an end: with best play the game goes on for ever."
    if not winner:
        return "With best play it is a draw."
    who = "who moves first here" if solution.to_move().value == winner else "who moves second here"
    if isinstance(solution.state, Duel):
        who = "Pacman" if winner == "max" else "the ghosts"
    if solution.is_terminal():
        return f"The game is over, and {winner.upper()} has won."
    moves = counted(len(solution.line), "move")
    return f"With best play {winner.upper()} ({who}) wins, in {moves}."


def _count(games: int | None) -> str:
    if games is None:
        return "infinitely many"
    return f"{games:,}" if games < 10**18 else f"about 10^{log10(games):.0f}"
