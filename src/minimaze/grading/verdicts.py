"""Grade one test: a tree, a search at each turn of a fixed game, or whole games.

In whole games, the student's process sends only the moves. We replay them here for the score.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from math import inf
from typing import Any

from minimaze.diagnosis.state_trees import StateTree
from minimaze.errors import LimitError
from minimaze.grading.cases import reference
from minimaze.grading.cases.suite import (
    TREE_SECONDS,
    VISIBLE,
    BandsCase,
    Case,
    GameCase,
    PlayCase,
    Scale,
    TreeCase,
)
from minimaze.grading.ghosts import ChangedEngineError, play_again
from minimaze.grading.pictures import TreePicture, tree_picture
from minimaze.grading.process import Fault, Reply, StudentRunner
from minimaze.grading.results import CodeError, FaultKind, Verdict
from minimaze.pacman import Ending, Game, PacmanState
from minimaze.pacman.courses import Course

MAX_LISTED_STATES = 8


def ask_tree(student: StudentRunner, agent: str, tree: StateTree, depth: int) -> Reply:
    """Run the student's agent on a tree."""
    return student.ask("tree", TREE_SECONDS, agent=agent, depth=depth, tree=vars(tree))


def fault_verdict(case: Case, fault: Fault) -> Verdict:
    """Return the failed verdict for a crash, a time-out or another fault."""
    error = CodeError(fault.file, fault.line, fault.error)
    return Verdict(case.name, False, fault.message.splitlines(), fault.kind, error=error)


def judge_tree(case: TreeCase, student: StudentRunner) -> Verdict:
    """Compare the student's action and generated states with the right ones."""
    reply = ask_tree(student, case.agent, case.tree, case.depth)
    if reply.fault:
        return replace(fault_verdict(case, reply.fault), picture=_picture(case, reply))
    action, generated = reply.result["action"], set(reply.result["generated"])
    problems = []
    if action not in case.actions:
        problems.append(f"Returned {reply.result['shown']}, not {' or '.join(case.actions)}.")
    if extra := generated - case.generated:
        problems.append(f"Generated states that a right search does not: {_list_states(extra)}.")
        if case.tree.open_ended and any("+" in state for state in extra):
            problems.append("A name such as c1+2 means two moves past the leaf c1.")
    if missing := case.generated - generated:
        problems.append(f"Never generated: {_list_states(missing)}.")
    verdict = Verdict(case.name, not problems, problems)
    if problems:
        verdict.picture = _picture(case, reply)
    if problems and not (extra or missing) and action in _best_actions(case):
        verdict.equally_good = True
        problems.append(
            f"{action} is equally good, but this course's test accepts only {case.actions[0]}. "
            "Among equal actions, keep the first."
        )
    return verdict


def _picture(case: TreeCase, reply: Reply) -> TreePicture | None:
    """Return the drawing of a failed test's tree, unless the test is hidden."""
    generated = set(reply.result.get("generated", ()))
    if case.visibility != VISIBLE or len(generated) < 2:
        return None
    right = dict.fromkeys(case.generated)
    return tree_picture(case.tree, right, generated, set(reply.result.get("evaluated", ())))


def judge_game(case: GameCase, student: StudentRunner) -> Verdict:
    """Compare the student's action and number of states with the right ones, at each turn."""
    reply = student.ask(
        "turns",
        case.seconds,
        agent=case.agent,
        depth=case.depth,
        maze=str(case.maze),
        ghosts=case.ghosts,
        seed=case.seed,
        moves=case.moves,
        most_states=[max(answer.states for answer in row) for row in case.answers],
    )
    if reply.fault:
        return fault_verdict(case, reply.fault)
    # Each column of `answers` is one right way to search, such as with Stop or without it.
    ways = set(range(len(case.answers[0])))
    for number, (step, row) in enumerate(zip(reply.result["steps"], case.answers, strict=True)):
        matching = {way for way, answer in enumerate(row) if step["action"] in answer.actions}
        ways = ways & matching if case.one_way else matching
        if all(step["states"] != answer.states for answer in row):
            counts = " or ".join(dict.fromkeys(str(answer.states) for answer in row))
            problem = f"generated {step['states']} distinct states, not {counts}"
            return _at_step(case, number, problem)
        if not ways:
            return _wrong_action(case, number, step, equally_good=bool(matching))
    return Verdict(case.name, True)


def _wrong_action(case: GameCase, number: int, step: dict[str, Any], equally_good: bool) -> Verdict:
    if equally_good:
        problem = (
            f"returned {step['shown']}, which is equally good. But this course's test wants the "
            "best actions with Stop at every move, or those without Stop at every move"
        )
    else:
        best = dict.fromkeys(action for each in case.answers[number] for action in each.actions)
        problem = f"returned {step['shown']}, not {' or '.join(best)}"
    verdict = _at_step(case, number, problem)
    verdict.equally_good = equally_good
    return verdict


def _at_step(case: GameCase, number: int, problem: str) -> Verdict:
    state = next(islice(reference.pacman_turns(case), number, None))
    headline = f"At move {number + 1}, at depth {case.depth}, your search {problem}."
    return Verdict(case.name, False, [headline, *str(state).splitlines()])


def _best_actions(case: TreeCase) -> list[str]:
    with suppress(KeyError, LimitError):  # states that are pruned may have no value
        if case.algorithm:
            return reference.best_actions(case.tree, case.depth, case.algorithm)
    return []


def _list_states(states: Collection[str]) -> str:
    """Return the first few names in order, and how many more there are."""
    more = f" and {len(states) - MAX_LISTED_STATES} more" if len(states) > MAX_LISTED_STATES else ""
    return " ".join(sorted(states)[:MAX_LISTED_STATES]) + more


GRACE_SECONDS = 5  # for the ghosts' moves, and for the student's process to stop a slow agent
TIMED_OUT = (Ending.TIMED_OUT, Ending.MOVE_LIMIT)
# In a test with thresholds, these faults end only one game. Any other fault ends the test.
GAME_FAULTS = {
    FaultKind.CRASH,
    FaultKind.EARLY_EVALUATION,
    FaultKind.INPUT_CALLED,
    FaultKind.NO_ACTION,
    FaultKind.RUNAWAY_RECURSION,
    FaultKind.TOO_SLOW,
}


def judge_play(
    case: PlayCase, student: StudentRunner, order: Course, on_game: Callable[[Game], None]
) -> Verdict:
    """Play a test's games, and return its verdict. Practice games earn no points."""
    verdict = _judge_games(case, student, order, on_game)
    if case.practice:
        verdict.messages.append(
            f"These are practice games, which would earn {verdict.points:g} points. "
            "The mark comes from other games."
        )
        verdict.points = verdict.max_points = 0
    return verdict


def _judge_games(
    case: PlayCase, student: StudentRunner, order: Course, on_game: Callable[[Game], None]
) -> Verdict:
    student.unload()  # a search test leaves the engine counting states, which slows games
    games: list[Game] = []
    first_fault = None
    has_bands = isinstance(case, BandsCase)
    allowed = min(student.limits.seconds, case.seconds if has_bands else inf)
    deadline = student.seconds_used + allowed
    while len(games) < case.games and _can_still_pass(case, games):
        if not student.running and (fault := _create_agents(case, student, order, len(games))):
            return fault_verdict(case, fault)
        game, fault = _play(case, student, order, deadline - student.seconds_used)
        if student.seconds_used >= deadline:
            on_game(game)
            fault = Fault(
                FaultKind.TOO_SLOW, f"Timed out: the games took over {allowed:g} seconds in all."
            )
            return fault_verdict(case, fault)
        if fault:
            fault = fault._replace(message=f"Game {len(games) + 1}: {fault.message}")
            if has_bands or fault.kind not in GAME_FAULTS:
                if game.ending:
                    on_game(game)
                return fault_verdict(case, fault)
            first_fault = first_fault or fault
        games.append(game)
        on_game(game)
    verdict = _score(case, games)
    if first_fault:
        verdict.fault, verdict.error = first_fault.kind, fault_verdict(case, first_fault).error
        verdict.messages += first_fault.message.splitlines()
    return verdict


def _create_agents(
    case: PlayCase, student: StudentRunner, order: Course, played: int
) -> Fault | None:
    """Create the agent and the ghosts in the student's process. Return a fault, if any."""
    return student.ask(
        "line_up",
        getattr(case, "move_seconds", case.seconds),
        agent=case.agent,
        options=case.options,
        maze=str(case.maze),
        ghosts=case.ghosts,
        order=order.name,
        seconds=case.seconds,
        seed=case.seed + played,  # a new process needs other games than the first
        seed_again=not isinstance(case, BandsCase),
    ).fault


def _play(
    case: PlayCase, student: StudentRunner, order: Course, seconds: float
) -> tuple[Game, Fault | None]:
    """Have the student's agent play one game, and replay its moves here."""
    seconds = min(seconds, case.seconds + GRACE_SECONDS)
    reply = student.ask("play", seconds, getattr(case, "move_seconds", inf))
    game, fault = Game(PacmanState(case.maze, len(case.ghosts))), reply.fault
    try:
        play_again(game, reply.moves, reply.draws, case.ghosts, order)
    except ChangedEngineError as error:
        return game, Fault(FaultKind.CHANGED_ENGINE, str(error))
    if game.ending is Ending.MOVE_LIMIT:
        limit = f"the limit of {game.max_moves:,} moves"
        fault = fault or Fault(
            FaultKind.TOO_SLOW, f"Pacman reached {limit}, which counts as timed out."
        )
    elif reply.result.get("timed_out"):
        fault = Fault(
            FaultKind.TOO_SLOW, f"Timed out: your agent used up its {case.seconds:g} seconds."
        )
    if not game.ending:
        game.ending = (
            Ending.TIMED_OUT if fault and fault.kind == FaultKind.TOO_SLOW else Ending.CRASHED
        )
    return game, fault


def _can_still_pass(case: PlayCase, games: list[Game]) -> bool:
    """Return whether enough games can still end in time for the test to earn points."""
    return case.games - sum(game.ending in TIMED_OUT for game in games) >= (
        case.in_time.minimum or 0
    )


def play_points(case: PlayCase, average: float, in_time: int, wins: int) -> float:
    """Return the points for an average score and the numbers of games in time and won."""
    measures = ((average, case.score), (in_time, case.in_time), (wins, case.wins))
    if any(scale.minimum is not None and value < scale.minimum for value, scale in measures):
        return 0
    if isinstance(case, BandsCase):
        return max(row for lowest, row in case.table if average >= lowest)
    return sum(value >= threshold for value, scale in measures for threshold in scale.thresholds)


def _score(case: PlayCase, games: list[Game]) -> Verdict:
    """Return the verdict on the games that were played."""
    scores = [game.state.score for game in games]
    average = sum(scores) / max(1, len(scores))
    wins = sum(game.state.is_win() for game in games)
    in_time = sum(game.ending not in TIMED_OUT for game in games)
    measures = [
        ("average score", average, case.score),
        ("games not timed out", in_time, case.in_time),
        ("wins", wins, case.wins),
    ]
    messages = [
        f"Average Score: {average}",
        f"Scores:        {', '.join(map(str, scores))}",
        f"Win Rate:      {wins}/{len(games)} ({wins / max(1, len(games)):.2f})",
        *(_describe(*measure) for measure in measures if measure[2] != Scale()),
    ]
    points = play_points(case, average, in_time, wins)
    most: float = sum(len(scale.thresholds) for _, _, scale in measures)
    if isinstance(case, BandsCase):
        most = case.full_points
        rows = ", ".join(f"{row:g} from {lowest:g}" for lowest, row in case.table[1:])
        messages.append(f"Points by average score: {case.table[0][1]:g}, then {rows}.")
    reached = all(scale.minimum is None or value >= scale.minimum for _, value, scale in measures)
    return Verdict(
        case.name,
        reached and points >= most,
        messages,
        points=points,
        max_points=most,
        average_score=average if len(games) == case.games else None,
    )


def _describe(name: str, value: float, scale: Scale) -> str:
    parts = []
    if scale.minimum is not None:
        parts.append(f"no points at all below {scale.minimum:g}")
    if scale.thresholds:
        parts.append("a point at each of " + ", ".join(f"{t:g}" for t in scale.thresholds))
    return f"{name.capitalize()}: {value:g} ({'; '.join(parts)})"
