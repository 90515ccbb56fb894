"""Finding at most two causes of lost points, from a student's games and evaluation function.

Work is counted in Pacman's moves, never in seconds, so the advice is the same on a busy machine.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate
from math import isfinite, isnan
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

from minimaze.common.words import counted
from minimaze.diagnosis.evaluation import causes
from minimaze.diagnosis.evaluation.advice import MAX_FINDINGS, Advice, AdviceFindings
from minimaze.diagnosis.evaluation.causes import CAUSES, REVERSED_IF_SCARED, WEAKER, Evidence
from minimaze.diagnosis.evaluation.incidents import (
    GameMoment,
    IncidentKind,
    Loss,
    Routes,
    costliest,
    example_incidents,
    find_losses,
    how_often,
    incident,
    total_points,
    without_causes,
)
from minimaze.diagnosis.evaluation.ledger import game_points, make_ledger
from minimaze.diagnosis.evaluation.probes import (
    IncidentProbe,
    NotANumberError,
    StudentFunction,
    probe_death,
    probe_towards,
)
from minimaze.pacman import Ending, Game, PacmanState
from minimaze.pacman.explanation import precise, told_apart
from minimaze.play.intervals import mean_interval
from minimaze.play.terms import SourceTerm, change, side_by_side, takes
from minimaze.search.algorithms import Algorithm
from minimaze.usercode.tracebacks import summary, users_frames

MIN_SHARE = 0.04  # of the ceiling: a cause that costs less is not worth a student's time
# Most functions show these causes a little, so their costs are scaled down for the ranking.
RANKING_WEIGHTS = {"no-chase": 0.6, "no-direction": 0.4}
MAX_PROBES, MIN_PROBES = 24, 4  # of each kind of incident
MOVES_FOR_A_PROBE = 200
TRIAL_SHARE = 0.25  # a trial may play this share of the moves that the question did
REFLEX_WORK = 0.4  # a reflex agent's moves are cheap, so its advice may do less work
CHECKED_MOVES = 8
TRAPPED_OFTEN = 0.3

Item = TypeVar("Item")
# Plays the question's games again with an agent, for at most so many of Pacman's moves.
PlayAgain = Callable[[Any, int], list[Game]]


class Seen(NamedTuple):
    """A piece of evidence, where it was found, and its share of the points lost in a game."""

    evidence: Evidence
    kind: IncidentKind
    moment: GameMoment
    cost: float


def find_causes(
    agent: Any,
    algorithm: Algorithm | None,
    games: Sequence[Game],
    play_again: PlayAgain,
    folder: Path,
) -> AdviceFindings:
    """Return advice on the function of the `agent` that played `games`, or else only incidents.

    `algorithm` is the search that the test asks for. Files are named from `folder`.
    """
    function = getattr(agent, "evaluationFunction", None)
    if not takes(function, 1 if algorithm else 2):  # it has a search of its own
        return without_causes(games)
    evaluator = StudentFunction(function, algorithm, int(agent.depth) if algorithm else 1)
    with suppress(Exception):  # a function may remember the first states that it is shown
        evaluator.best_line(games[0].start, PacmanState.legal_actions)
    adviser = _Adviser(agent, evaluator, games, play_again, folder)
    advice = adviser.broken_function()
    if advice and advice[0].id == "unsteady":
        evaluator.is_random = True
        advice = adviser.broken_function() or adviser.causes() or advice
    advice = advice or adviser.causes()
    is_explained = any(each.cost for each in advice)
    return AdviceFindings(advice, [] if is_explained else example_incidents(adviser.losses, games))


@dataclass
class _Adviser:
    agent: Any
    evaluator: StudentFunction
    games: Sequence[Game]
    play_again: PlayAgain
    folder: Path

    def __post_init__(self) -> None:
        self._routes = Routes(self.games[0].start.maze)
        self.losses = find_losses(self.games, self.evaluator.depth, self._routes)
        self._moments = _moments([loss for each in self.losses.values() for loss in each])
        moves = sum(game.pacman_moves for game in self.games)
        self._work = moves if self.evaluator.algorithm else int(REFLEX_WORK * moves)

    def causes(self) -> list[Advice]:
        """Return advice on the costliest causes that probes of the incidents show."""
        checks = [] if self.evaluator.is_random else _evenly_spaced(self._moments, CHECKED_MOVES)
        for stops in (True, False):
            if sum(not self.evaluator.would_play(m.state, m.played, stops) for m in checks) <= 1:
                break
        else:
            return []  # his moves are not this search's, so the function may not be their cause
        found: dict[str, list[Seen]] = defaultdict(list)
        for kind in (
            IncidentKind.STALL,
            IncidentKind.CAPSULE,
            IncidentKind.CHASE,
            IncidentKind.DEATH,
        ):
            for seen in self._probe(kind, stops):
                found[seen.evidence.cause].append(seen)
        least = MIN_SHARE * make_ledger([game_points(self.games[0])]).ceiling
        costs = _merge_costs(
            {cause: sum(seen.cost for seen in found[cause]) for cause in found}, least
        )
        advice: list[Advice] = []
        for cause in worth_telling(costs, least):
            may_try = not any(each.trial for each in advice)
            advice.append(self._advice(found[cause], costs[cause], may_try))
        return advice or self._traps()

    def _probe(self, kind: IncidentKind, stops: bool) -> Iterator[Seen]:
        """Yield the evidence from a sample of incidents, which share the lost points equally."""
        losses, explained = self.losses[kind], []
        most = min(MAX_PROBES, MIN_PROBES + self._work // MOVES_FOR_A_PROBE)
        moments = _sample(losses, most)
        for moment in moments:
            with suppress(Exception):  # the function may fail on a line that he never searched
                if kind is IncidentKind.DEATH:
                    probe = probe_death(self.evaluator, moment, self.games[moment.game - 1])
                else:
                    probe = probe_towards(self.evaluator, moment, self._routes, stops)
                if found := list(causes.explain(kind, probe, self._routes)):
                    explained.append((moment, found))
        # A stall costs points move by move, but one good chance is enough to take a capsule.
        shares = (
            len(moments) if kind is IncidentKind.STALL else max(len(explained), len(moments) / 2)
        )
        for moment, found in explained:
            cost = total_points(losses) / len(self.games) / shares
            yield from (Seen(each, kind, moment, cost / rank) for rank, each in enumerate(found, 1))

    def _advice(self, found: list[Seen], cost: float, may_try: bool) -> Advice:
        kind = main_kind = max(
            IncidentKind, key=lambda kind: sum(seen.cost for seen in found if seen.kind is kind)
        )
        if kind is IncidentKind.CAPSULE and any(seen.kind is IncidentKind.CHASE for seen in found):
            kind = IncidentKind.CHASE  # a ghost that he did let go is a plainer example
        sample = _evenly_spaced([seen for seen in found if seen.kind is kind], 5)
        terms = [_term_at_fault(seen.evidence) for seen in sample]
        term = Counter(terms).most_common(1)[0][0]
        evidence, _, moment, _ = sample[terms.index(term)]
        probe, points = evidence.probe, evidence.probe.points()
        sentences = [
            *(how_often(self.losses[k], self.games) for k in dict.fromkeys([main_kind, kind])),
            str(moment),
            _comparison_sentence(kind, probe),
        ]
        if term and len(points[1]) == 1 and term not in points[0]:
            sentences.append(f"For {_moves_text(probe)[1]}, it returned `{term.source}`.")
        elif term and max(map(len, points)) > 1:
            old, new = (precise(each[term]) if term in each else "nothing" for each in points)
            sentences.append(
                f"The term `{term.source}` added {old} to the first value, and {new} to the second."
            )
        sentences.append(evidence.detail)
        if self.evaluator.is_random:
            sentences.append("Each call was given the same random numbers.")
        table = side_by_side(_moves_text(probe), points, probe.values())
        advice = self._make_advice(evidence.cause, " ".join(filter(None, sentences)), cost, term)
        trial = self._trial(term, evidence) if term and may_try else ""
        shown = incident(self.games, moment._replace(observed=advice.observed), table)
        return replace(advice, trial=trial, incident=shown)

    def _trial(self, term: SourceTerm, evidence: Evidence) -> str:
        """Play the first games again with the term changed, and say how that went."""
        how = CAUSES[evidence.cause].change
        points = evidence.probe.points()
        if not how or not all(len(each) > 1 and isfinite(each.get(term, 0)) for each in points):
            return ""
        factor = _weaker_factor(term, evidence) if how == WEAKER else -1
        changed = self.evaluator.terms.scaled(term, factor)

        def function(state: PacmanState, *action: str) -> Any:
            applies = how != REVERSED_IF_SCARED or any(g.scared_timer for g in state.ghosts)
            return (changed if applies else self.evaluator.function)(state, *action)

        self.agent.evaluationFunction = function
        games = self.play_again(self.agent, int(TRIAL_SHARE * self._work))[: len(self.games)]
        if len(games) < 2 or any(game.error for game in games):
            return ""
        new, old = (
            [game.state.score for game in each[: len(games)]] for each in (games, self.games)
        )
        gain = mean_interval([a - b for a, b in zip(new, old, strict=True)], confidence=0.9)
        verdict = "That difference may be luck."
        if gain.low > 0 or gain.high < 0:
            verdict = f"So that change alone {'helps' if gain.low > 0 else 'does harm'}."
        return (
            f"With that term {how}, the first {len(games)} games averaged {fmean(new):.0f} "
            f"instead of {fmean(old):.0f}. {verdict}"
        )

    def _traps(self) -> list[Advice]:
        traps = self.losses[IncidentKind.TRAP]
        if len(traps) < TRAPPED_OFTEN * len(self.games):
            return []
        shown = costliest(traps, self.games, how_often(traps, self.games))
        cost = total_points(traps) / len(self.games)
        return [replace(self._make_advice("trap", shown.observed, cost), incident=shown)]

    def broken_function(self) -> list[Advice]:
        """Return advice if the function raises, returns no number, or is not repeatable."""
        crashed = [(n, g) for n, g in enumerate(self.games, 1) if g.ending is Ending.CRASHED]
        moments = [
            GameMoment(n, g.pacman_moves + 1, g.state, "", "The game stopped here.")
            for n, g in crashed[:1]
        ]
        moments += _evenly_spaced(self._moments, 3)
        cost = fmean(lost.deaths + lost.dots_left for lost in map(game_points, self.games))
        for moment in moments:
            state, place = moment.state, f"In game {moment.game} at move {moment.move},"
            try:
                line, _ = self.evaluator.best_line(state, PacmanState.legal_actions, "minimax")
                first, *others = (self.evaluator.value(state, line[0]) for _ in range(5))
            except NotANumberError as error:
                points = self.evaluator.terms.split(*error.args[1])
                term = next((term for term, value in points.items() if isnan(value)), None)
                observed = f"{place} it returned `{error.args[0]!r:.40}`."
                advice = self._make_advice("not-a-number", observed, cost, term)
            except Exception as error:
                if moment.played:  # the error did not happen in his own search
                    continue
                frame = users_frames(error)[-1]
                term = SourceTerm(frame.lineno or 0, 0, frame.line or "")
                observed = f"{place} it raised {summary(error).rstrip('.')}."
                advice = self._make_advice("crash", observed, cost, term)
                advice = replace(advice, file=self._file_name(frame.filename))
            else:
                other = next((value for value in others if value != first), None)
                if other is None:
                    continue
                observed = f"{place} it gave {first!r} and then {other!r} for one state."
                advice = self._make_advice("unsteady", observed, 0)
            return [replace(advice, incident=incident(self.games, moment))]
        return []

    def _make_advice(
        self, cause: str, observed: str, cost: float, term: SourceTerm | None = None
    ) -> Advice:
        title, hint, _ = CAUSES[cause]
        file = self._file_name(self.evaluator.terms.file)
        line, source = (term.line, term.source) if term else (None, "")
        return Advice(cause, title, observed, hint, round(cost, 1), file, line, source)

    def _file_name(self, file: str) -> str:
        path = Path(file)
        return (
            path.relative_to(self.folder).as_posix() if self.folder in path.parents else path.name
        )


def _merge_costs(costs: dict[str, float], least: float) -> dict[str, float]:
    """Add up the costs of causes that explain the same loss."""
    if costs.get("capsule-hover", 0) >= least:
        costs["capsule-hover"] += costs.pop("no-capsule", 0)
    if 2 * costs.get("flees-scared", 0) > costs.get("no-chase", 0):
        costs["flees-scared"] += costs.pop("no-chase", 0)
    elif "flees-scared" in costs:
        costs["no-chase"] += costs.pop("flees-scared")
    return costs


def worth_telling(costs: dict[str, float], least: float) -> list[str]:
    """Return the causes to give advice on, the costliest first.

    One must cost `least`. Another may then cost half as much, since a large fault hides others:
    a Pacman who dies early, or takes no capsule, has few chances to let a ghost go.
    """
    ranked = sorted(costs, key=lambda cause: -costs[cause])
    large = [cause for cause in ranked if costs[cause] >= least]
    small = [cause for cause in ranked if least > costs[cause] >= least / 2]
    large.sort(key=lambda cause: -costs[cause] * RANKING_WEIGHTS.get(cause, 1))
    chosen = [*large, *small][:MAX_FINDINGS] if large else []
    return [cause for cause in ranked if cause in chosen]


def _term_at_fault(evidence: Evidence) -> SourceTerm | None:
    """Return the term that lowers the better line's value most, if a term is at fault."""
    if not evidence.blames:
        return None
    chosen, better = evidence.probe.points()
    first, second = ([term for term in each if each[term]] for each in (chosen, better))
    if first == second and len(first) == 1 and evidence.probe.gain():
        return None  # one expression gives both values whole, so the fault may be anywhere in it
    infinite = [term for term, value in better.items() if not isfinite(value)]
    is_early_return = len(better) == 1 and not better.keys() < chosen.keys()
    if infinite or is_early_return:
        return (infinite or list(better))[0]
    if chosen.keys().isdisjoint(better):
        return None  # the two values come from different formulas, so no term can be compared
    changes = {term: change(term, chosen, better) for term in {**chosen, **better}}
    enough = evidence.probe.gain() / 4
    fallen = {term: fall for term, fall in changes.items() if fall < enough}
    if pull := evidence.pull:
        far, near = pull.far.points()[1], pull.near.points()[1]
        fallen = {t: fall for t, fall in fallen.items() if pull.gain() * change(t, far, near) > 0}
    else:  # the game's own score is never at fault
        other = evidence.probe.with_other_score().points()[1]
        fallen = {term: fall for term, fall in fallen.items() if not change(term, better, other)}
    if evidence.control:
        control = evidence.control.points()
        fallen = {term: fall - change(term, *control) for term, fall in fallen.items()}
    return min((term for term in fallen if fallen[term] < 0), key=fallen.__getitem__, default=None)


def _weaker_factor(term: SourceTerm, evidence: Evidence) -> float:
    """Return a factor that shrinks the term enough for the better line to win clearly."""
    fall = change(term, *evidence.probe.points())
    return max(0, 1 - evidence.probe.gain() / fall) / 4 if fall else 0


def _comparison_sentence(kind: IncidentKind, probe: IncidentProbe) -> str:
    (chosen, better), (his, other) = told_apart(*probe.values()), _moves_text(probe)
    start, end = probe.state, probe.ends()[1]
    if kind is IncidentKind.DEATH:
        result = "stays alive"
    elif end.is_win():
        result = "wins"
    elif kind is IncidentKind.CHASE:
        result = "eats a ghost" if end.ghosts_eaten > start.ghosts_eaten else "goes towards it"
    elif len(end.capsules) < len(start.capsules):
        result = "takes the capsule"
    elif len(end.dots) < len(probe.ends()[0].dots):
        result = f"eats {counted(len(start.dots) - len(end.dots), 'dot')}"
    else:
        result = "goes towards the nearest dot"
    return f"Your function gave {chosen} for {his}, and {better} for {other}, which {result}."


def _moves_text(probe: IncidentProbe) -> tuple[str, str]:
    """Return Pacman's own actions in the two lines, as in `East then North`."""
    agents = probe.state.num_agents
    return " then ".join(probe.chosen[::agents]), " then ".join(probe.better[::agents])


def _moments(losses: list[Loss]) -> list[GameMoment]:
    return [moment for loss in losses for moment in loss.moments]


def _sample(losses: list[Loss], most: int) -> list[GameMoment]:
    """Return up to `most` moments, spread evenly over the points that the losses cost."""
    moments = _moments(losses)
    weights = [loss.points / len(loss.moments) for loss in losses for _ in loss.moments]
    count, ends = min(most, len(moments)), list(accumulate(weights))
    return [moments[bisect_left(ends, ends[-1] * (n + 0.5) / count)] for n in range(count)]


def _evenly_spaced(items: Sequence[Item], most: int) -> Sequence[Item]:
    return items[:: max(1, -(-len(items) // most))]
