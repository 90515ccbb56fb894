"""What `solve` prints and draws."""

import argparse
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import log10
from typing import Any

from minimaze.cli import _trees
from minimaze.cli._games import position_name
from minimaze.cli._trees import json_number, say, some_of
from minimaze.common.progress import notice
from minimaze.common.words import counted
from minimaze.errors import LimitError
from minimaze.games import Duel, Nim
from minimaze.search import CHANCE, MAX, Node, Player, Solution, State, alphabeta, minimax
from minimaze.search.checks import as_number
from minimaze.search.maxn import maxn
from minimaze.search.mcts import MonteCarloResult
from minimaze.search.solver import MAX_DEPTH, MAX_NODES
from minimaze.views.trees.figure import MAX_DRAWN, Picture, move_label, number
from minimaze.views.trees.text import text_document

VERDICTS = ("winning", "losing", "drawn")
SHOWN_UNASKED = 200  # nodes


def _draw(trace: Callable[[int], Node | None], options: argparse.Namespace, shown: int) -> None:
    """Write the pictures asked for, or else print the tree if it has at most `shown` nodes."""
    if options.json and not options.output:
        return
    most = MAX_DRAWN if options.output else shown
    picture = None
    with suppress(LimitError):
        node = trace(most)
        picture = node and Picture(node, room=most)
    if picture and options.output:
        for output in options.output:
            _trees.save(output, [picture])
    elif picture:
        say(text_document([picture]))
    else:
        part = f"{'a lower --depth' if options.depth else '--depth 2'} or --from POSITION"
        if options.output:
            raise LimitError(f"the tree is over the limit of {most:,} nodes to draw. Give {part}.")
        whole_tree = "" if most == MAX_DRAWN else f"; -o FILE draws up to {MAX_DRAWN:,}"
        notice(f"The tree has over {most:,} nodes. To see a part, give {part}{whole_tree}.")


def _moves(state: State, line: tuple[Any, ...]) -> list[str]:
    names = []
    for action in line:
        names.append(move_label(state, action))
        state = state.result(action)
    return names


def _line(state: State, line: tuple[Any, ...], most: int = 20) -> str:
    """The moves in words, until chance has its say."""
    names, now = _moves(state, line), state
    for count, action in enumerate(line):
        if now.to_move() is CHANCE:
            return some_of([*names[:count], "as chance decides"], most=most)
        now = now.result(action)
    return some_of(names, most=most)


def _json_line(state: State, line: tuple[Any, ...]) -> list[Any]:
    names = _moves(state, line)
    return [a if type(a) is int else name for a, name in zip(line, names, strict=True)]


def _say_estimate_json(state: State, value: object, line: tuple[Any, ...], **more: object) -> None:
    unknown = dict.fromkeys(("winner", "ends", "positions", "games", *VERDICTS))
    facts = {"version": 1, "value": value, "exact": False, "line": _json_line(state, line)}
    _trees.say_json({**facts, **unknown, **more})


def report_search(state: State, options: argparse.Namespace, why: str) -> None:
    """The game searched to `--depth`. `why` says why it was not solved."""
    search = minimax if options.algorithm == "minimax" else alphabeta
    look = partial(search, state, depth=options.depth)
    result = look(max_nodes=MAX_NODES)
    value = as_number(state, result.value)
    _draw(lambda most: look(trace=True, max_nodes=most).trace, options, SHOWN_UNASKED)
    if options.json:
        _say_estimate_json(state, json_number(value), result.line)
        return
    say(f"The game was searched {counted(options.depth, 'move')} ahead, and not solved: {why}")
    say(f"Value to that depth: {number(value)} ({result.nodes:,} nodes)")
    if isinstance(state, Duel):
        forced = f"{'Pacman wins' if value > 0 else 'The ghosts win'} within that depth."
        say(forced if abs(value) > 1 else "Neither side can force a win within that depth.")
    say(f"Best line: {_line(state, result.line)}")


def report_maxn(state: State, options: argparse.Namespace) -> None:
    look = partial(maxn, state, depth=options.depth or MAX_DEPTH + 1)
    if options.depth:
        result = look(max_nodes=MAX_NODES)
    else:
        result = look(max_nodes=MAX_NODES, evaluate=_final_payoffs)
    _draw(lambda most: look(trace=True, max_nodes=most).trace, options, SHOWN_UNASKED)
    payoffs: Any = result.value
    if options.json:
        value = [json_number(each) for each in payoffs]
        _say_estimate_json(state, value, result.line, exact=not options.depth)
        return
    say(f"Payoffs{' to that depth' if options.depth else ''}: {number(payoffs)}")
    say(f"Best line: {_line(state, result.line)}")


def _final_payoffs(state: State) -> float:
    if not state.is_terminal():
        raise LimitError(f"the game goes on past the limit of {MAX_DEPTH} moves. Add --depth.")
    return state.utility()


def report_estimate(result: MonteCarloResult, as_json: bool) -> None:
    state = result.root.state
    if as_json:
        tried = [
            {
                "move": _json_line(state, (child.action,))[0],
                "visits": child.visits,
                "mean": json_number(child.mean),
            }
            for child in result.root.children
        ]
        value = json_number(result.value)
        _say_estimate_json(state, value, result.line, rounds=result.root.visits, moves=tried)
        return
    say(f"Monte Carlo search of {counted(result.root.visits, 'round')}:")
    names = [move_label(state, child.action) for child in result.root.children]
    width = max(map(len, ["move", *names]))
    say(f"  {'move':<{width}}   visits  mean for MAX")
    for name, child in zip(names, result.root.children, strict=True):
        say(f"  {name:<{width}}  {child.visits:>7,}  {float(child.mean):12.3f}")
    say(f"Estimated value: {number(result.value)}")
    say(f"Most visited line: {_line(state, result.line)}")


def _by_verdict(solution: Solution) -> dict[str, list[Any]]:
    """The positions, by how they turn out for the player to move."""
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


def report_solution(solution: Solution, options: argparse.Namespace) -> None:
    algorithm = options.algorithm or "minimax"
    shown = MAX_DRAWN if options.depth else SHOWN_UNASKED
    _draw(lambda n: solution.trace(options.depth, algorithm=algorithm, max_nodes=n), options, shown)
    value, verdicts = solution.value, _by_verdict(solution)
    players = [state.to_move() for state, _ in solution.positions()]
    winner = None if CHANCE in players or not value else "max" if value > 0 else "min"
    if options.json:
        facts = {"version": 1, "value": json_number(value), "exact": True, "winner": winner}
        sizes = {"ends": solution.ends, "positions": len(players), "games": solution.games}
        _trees.say_json(facts | {"line": _json_line(solution, solution.line), **sizes, **verdicts})
        return
    say(f"Value: {number(value)}, from {position_name(solution.state)}")
    say("It is an average over chance." if CHANCE in players else _who_wins(solution, winner))
    again = "" if solution.ends else ", and round again"
    say(f"Best line: {_line(solution, solution.line, most=40)}{again}")
    say(f"Positions: {len(players):,}. Different games: {_count(solution.games)}.")
    for verdict, names in verdicts.items():
        if names or verdict != "drawn":
            words = [",".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in names]
            between = "; " if any("," in word or " " in word for word in words) else ", "
            most = 3 if any(len(word) > 20 for word in words) else 12
            heading = f"{verdict.title()} on average" if CHANCE in players else verdict.title()
            say(f"{heading} for the player to move: {some_of(words, between, most)}")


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
        return "no end of them"
    return f"{games:,}" if games < 10**18 else f"about 10^{log10(games):.0f}"
