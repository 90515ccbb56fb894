"""Why Pacman made a move: his search done again, and what it shows in plain words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from minimaze.common.words import listed
from minimaze.errors import LimitError
from minimaze.pacman import PacmanState, Turn, search_rounds
from minimaze.pacman.directions import STOP
from minimaze.pacman.explanation import Choice, Explanation, is_same_value, precise
from minimaze.pacman.reflex import Evaluate
from minimaze.search import Bound, Result, search
from minimaze.search.algorithms import Algorithm, Ties

MAX_NODES = 500_000
MAX_MINIMAX_NODES = 50_000  # past this, alpha-beta finds its values
_NAMES = {"minimax": "Minimax", "alphabeta": "Alpha-beta", "expectimax": "Expectimax"}


@dataclass(frozen=True)
class Searcher:
    """A textbook search of `depth` rounds. Without `stops`, Pacman never considers Stop."""

    algorithm: Algorithm
    depth: int
    evaluate: Evaluate
    ties: Ties = "cut"
    stops: bool = True

    @property
    def name(self) -> str:
        return _NAMES[self.algorithm]

    def explain(self, state: PacmanState, played: str) -> Explanation:
        method = f"{self.name}, depth {self.depth}"
        method += "" if self.stops else ", without Stop"
        found = self._with_values(Explanation(state, played, method=method))
        if played in found.best and played != found.line[0]:
            found = replace(found, line=(played, *self._after(state, played).line))
        notes = self._death_notes(found) or _tie_notes(found) if played in found.best else []
        return found.evaluated(self.evaluate).noting(*notes)

    def rival_lines(self, found: Explanation) -> list[tuple[str, ...]]:
        """Return the line that follows the move played, and the best one after any other move."""
        state, played = found.state, found.played
        after = {choice.action: self._after(state, choice.action) for choice in found.choices}
        others = sorted(after.keys() - {played}, key=lambda action: (-after[action].value, action))
        return [
            (action, *after[action].line) for action in (played, *others[:1]) if action in after
        ]

    def _with_values(self, found: Explanation) -> Explanation:
        state = found.state
        try:
            result = self._search(Turn(state), self.depth * state.num_agents, trace=True)
        except LimitError:
            if self.algorithm != "minimax":
                raise
            return self._with_values_by_cuts(found)
        assert result.trace
        choices = []
        for node in result.trace.children:
            # A bound cannot tell a tie from a worse move, so those that matter get exact values.
            matters = node.action == found.played or is_same_value(node.value, result.value)
            if node.bound is not Bound.EXACT and matters:
                choices.append(Choice(node.action, self._after(state, node.action).value))
            else:
                choices.append(Choice(node.action, node.value, node.bound))
        return replace(found, choices=tuple(choices), line=result.line, nodes=result.nodes)

    def _with_values_by_cuts(self, found: Explanation) -> Explanation:
        """Add the values of a minimax search that is too large to repeat node for node."""
        actions = self._allowed_actions(None, found.state.legal_actions())
        after = {action: self._after(found.state, action) for action in actions}
        best = max(actions, key=lambda action: after[action].value)
        return replace(
            found,
            method=f"{found.method}, worked out again by alpha-beta",
            choices=tuple(Choice(action, after[action].value) for action in actions),
            line=(best, *after[best].line),
            nodes=1 + sum(result.nodes for result in after.values()),
        )

    def _death_notes(self, found: Explanation) -> list[str]:
        state = found.state
        if not found.line_states()[-1].is_loss():
            return []
        chance = search_rounds(
            state,
            "expectimax" if self.algorithm == "expectimax" else "alphabeta",
            self.depth,
            lambda end: not end.is_loss(),
            order=self._allowed_actions,
        )
        if chance.value and self.algorithm == "expectimax":
            return []
        if chance.value:
            return [
                f"He expects to die, though {chance.action} keeps him alive as far as he looks: "
                "the evaluation rates this death no lower than staying alive."
            ]
        soonest = min(len(self._after(state, choice.action).line) for choice in found.choices) + 1
        rounds = [(moves - 1) // state.num_agents for moves in (soonest, len(found.line))]
        if rounds[0] < rounds[1]:
            return ["Every line loses, so he takes the death that the evaluation rates highest."]
        hope = (
            "" if self.algorithm == "expectimax" else " The real ghosts might not have caught him."
        )
        return [
            "Every line loses, so he takes the quickest death: his search expects to be caught "
            f"whatever he does, and each move that he lives costs a point.{hope}"
        ]

    def _after(self, state: PacmanState, action: str) -> Result:
        """Search after one move. For minimax, alpha-beta gives the same value and line sooner."""
        searcher = replace(self, algorithm="alphabeta") if self.algorithm == "minimax" else self
        return searcher._search(Turn(state).result(action), self.depth * state.num_agents - 1)

    def _search(self, turn: Turn, moves: int, trace: bool = False) -> Result:
        return search(
            turn,
            self.algorithm,
            depth=moves,
            evaluate=lambda leaf: self.evaluate(leaf.state),
            order=self._allowed_actions,
            ties=self.ties,
            trace=trace,
            max_nodes=MAX_MINIMAX_NODES if self.algorithm == "minimax" else MAX_NODES,
        )

    def _allowed_actions(self, turn: object, actions: Sequence[str]) -> Sequence[str]:
        return actions if self.stops else [a for a in actions if a != STOP] or actions


def check_search(searchers: Sequence[Searcher], state: PacmanState, played: str) -> Explanation:
    """Explain a move by the first of the searches that would make it, or say that none would.

    The handout lets a search leave out Stop, so each is tried that way too.
    """
    tried = []
    for searcher in searchers:
        tried.append(found := searcher.explain(state, played))
        if played in found.best:
            return found
        if played != STOP:
            without_stop = replace(searcher, stops=False).explain(state, played)
            if played in without_stop.best:
                return without_stop
            if _is_best_step(searcher, found):
                return found.noting(
                    f"Stop is worth more, but {played} is the best of the other moves."
                )
    found = tried[0]
    return replace(found, is_suspect=True).noting(
        f"A correct search would not choose {played}. With this evaluation and depth it is worth "
        f"{precise(found.value(played))}, and {found.best[0]} is worth "
        f"{precise(found.value(found.best[0]))}. Look for the fault in getAction."
    )


def _is_best_step(searcher: Searcher, found: Explanation) -> bool:
    """Return whether only Stop beats the move played. Some searches never begin with Stop."""
    if found.best != [STOP]:
        return False
    steps = [choice.action for choice in found.choices if choice.action != STOP]
    top = max(searcher._after(found.state, action).value for action in steps)
    return is_same_value(found.value(found.played), top)


def explain_step(
    state: PacmanState, played: str, actions: Sequence[str], value: Callable[[str], float]
) -> Explanation:
    """Explain a reflex agent's move. It values each next step, and looks no further."""
    found = from_values(state, played, {action: value(action) for action in actions})
    return replace(found, method="One step ahead", line=(played,), nodes=len(actions))


def from_values(state: PacmanState, played: str, values: Mapping[str, float]) -> Explanation:
    choices = tuple(Choice(action, value) for action, value in values.items())
    found = Explanation(state, played, choices=choices)
    if played in found.best:
        return found.noting(*_tie_notes(found))
    return found.noting(f"He played {played}, though {found.best[0]} has the highest value here.")


def _tie_notes(found: Explanation) -> list[str]:
    best, state = found.best, found.state
    if len(best) < 2:
        return []
    eats = [a for a in best if len(state.successor(0, a).dots) < len(state.dots)]
    if len(best) == len(found.choices):
        notes = [
            "All moves tie, so he wanders: as far as he looks, no move is worth more than another. "
            "He needs an evaluation that gives a direction, such as to the nearest dot."
        ]
    else:
        notes = [f"{listed(best, 'and')} tie for best, so the tie rule picks {found.played}."]
    if eats and found.played not in eats:
        notes.append(
            f"He waits beside a dot: going {eats[0]} to eat it now is worth no more to him "
            "than eating it later."
        )
    return notes
