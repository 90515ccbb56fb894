"""The last move at which Pacman could still have avoided his death."""

from collections.abc import Sequence
from contextlib import suppress
from math import inf
from typing import Any, NamedTuple

from minimaze.agents.explanation import counted, listed
from minimaze.errors import LimitError
from minimaze.pacman import PacmanState, Turn
from minimaze.pacman.directions import STOP, VECTORS, manhattan
from minimaze.search import search

MAX_ROUNDS_BACK = 15
MAX_NODES = 100_000  # for each search
# An escape must outlast the real death by some rounds, or it may only put the death off.
# A shorter margin serves when a longer one takes too many nodes.
MARGINS = (6, 3, 0)


class Escape(NamedTuple):
    """At `move`, each of `actions` keeps him alive for `rounds`, whatever the ghosts do.

    A search of `depth` rounds is the shallowest to see that the move played does not.
    """

    move: int
    actions: list[str]
    rounds: int
    depth: int

    def __str__(self) -> str:
        return (
            f"Move {self.move} was his last chance: {listed(self.actions, 'or')} would have kept "
            f"him alive for at least {counted(self.rounds, 'move')}, whatever the ghosts did. "
            f"A search of depth {self.depth} sees that the move he made lets them catch him."
        )


def last_escape(states: Sequence[PacmanState], played: Sequence[str]) -> Escape | None:
    """For a lost game: `states[i]` is the state in which Pacman made the move `played[i]`."""
    for margin in MARGINS:
        with suppress(LimitError):
            for index in reversed(range(len(played))[-MAX_ROUNDS_BACK:]):
                state, rounds = states[index], len(played) - index + margin
                others = [action for action in state.legal_actions() if action != played[index]]
                if safe := [action for action in others if survives(state, action, rounds)]:
                    depths = range(1, rounds + 1)
                    depth = next(d for d in depths if not survives(state, played[index], d))
                    return Escape(index + 1, safe, rounds, depth)
            return None
    return None


def survives(state: PacmanState, action: str, rounds: int) -> bool:
    """Whether, after `action`, he can live out `rounds` against any play by the ghosts."""
    start, ghosts = state.pacman.position, state.ghosts

    def worth_trying(turn: Any, actions: Sequence[str]) -> Sequence[str]:
        if turn.agent:  # a ghost that is too far off to meet him may as well go any one way
            is_far = manhattan(ghosts[turn.agent - 1].position, start) > 2 * rounds + 1
            return actions[:1] if is_far else actions
        return sorted(actions, key=lambda step: -_room(turn.state, step))

    # With only two values, and those infinite, alpha-beta stops at the first proof of either.
    result = search(
        Turn(state).result(action),
        depth=rounds * state.num_agents - 1,
        evaluate=lambda turn: -inf if turn.state.is_loss() else inf,
        order=worth_trying,
        max_nodes=MAX_NODES,
    )
    return result.value > 0


def _room(state: PacmanState, action: str) -> float:
    """How far a step leaves him from the nearest ghost. The roomiest is tried first."""
    (x, y), (dx, dy) = state.pacman.position, VECTORS[action]
    gaps = [manhattan((x + dx, y + dy), g.position) for g in state.ghosts if not g.scared_timer]
    return min(gaps, default=0) - (action == STOP)
