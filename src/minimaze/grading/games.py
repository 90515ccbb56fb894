"""Grade whole games.

The student's process sends only the moves. We replay them here, so the score cannot be faked.
"""

from collections.abc import Callable
from math import inf

from minimaze.grading.cases.suite import HandoutCase, PlayCase, Scale
from minimaze.grading.ghosts import ChangedEngineError, play_again
from minimaze.grading.process import Fault, Student
from minimaze.grading.results import FaultKind, Verdict
from minimaze.grading.verdicts import fault_verdict
from minimaze.pacman import Ending, Game, PacmanState
from minimaze.pacman.courses import Course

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
    case: PlayCase, student: Student, order: Course, on_game: Callable[[Game], None]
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
    case: PlayCase, student: Student, order: Course, on_game: Callable[[Game], None]
) -> Verdict:
    student.unload()  # a search test leaves the engine counting states, which slows games
    games: list[Game] = []
    first_fault = None
    has_bands = isinstance(case, HandoutCase)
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


def _create_agents(case: PlayCase, student: Student, order: Course, played: int) -> Fault | None:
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
        seed_again=not isinstance(case, HandoutCase),
    ).fault


def _play(
    case: PlayCase, student: Student, order: Course, seconds: float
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
    if isinstance(case, HandoutCase):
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
    if isinstance(case, HandoutCase):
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
