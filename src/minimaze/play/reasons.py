"""Finding the reasons for an agent's moves in a game, whatever kind of agent it is."""

import copy
import io
import os
import random
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from minimaze.common.words import plain_name
from minimaze.course import keyboardAgents, multiAgents, pacmanAgents
from minimaze.course.game import Agent
from minimaze.course.state import GameState
from minimaze.errors import LimitError, MinimazeError
from minimaze.pacman import Ending, Game, PacmanState, clock
from minimaze.pacman.courses import WYOMING, Course
from minimaze.pacman.directions import STOP
from minimaze.pacman.explanation import Explanation
from minimaze.pacman.recording import check_move, rounds
from minimaze.play.escape import Escape, last_escape
from minimaze.play.explaining import (
    MAX_NODES,
    Searcher,
    check_search,
    explain_step,
    from_values,
)
from minimaze.play.sources import RecordedAgent
from minimaze.play.terms import Terms, side_by_side, takes
from minimaze.search.algorithms import ALGORITHMS, Algorithm
from minimaze.usercode.tracebacks import users_code
from minimaze.views.board.card import Card, card

MAX_THREADS = 4  # more would only wait for the GIL
_terms_of = lru_cache(maxsize=1)(Terms)  # so that the file is compiled once for a whole game
_NO_ESCAPE = "No sure way out of this death was found in the moves before it."


class Reasons:
    """Explains moves with a new agent from `make_agent`, so that a running game is not changed.

    `make_agent` may instead be a message, which says why there are no reasons.
    """

    def __init__(self, make_agent: Callable[[], Agent] | str, course: Course = WYOMING) -> None:
        self._make_agent = make_agent
        self._course = course
        self._game: Game | None = None
        self._moves_known = 0

    def explain(self, game: Game, move: int) -> Explanation:
        """Return why Pacman made his move of that number, counted from 1."""
        return self._note_changed_code(self._search_again(game, move))

    def _note_changed_code(self, found: Explanation) -> Explanation:
        """Add a note if the code has changed since the game. No move is then called wrong."""
        if not isinstance(self._make_agent, RecordedAgent) or not self._make_agent.changed:
            return found
        note = (
            f"{self._make_agent.changed} has changed since this game. What follows comes "
            "from the code as it is today, and may not be what he saw."
        )
        notes = found.notes
        if found.choices and found.played not in found.best:
            notes = (f"It no longer prefers {found.played}. To test it, record a new game.",)
        return replace(found, notes=(note, *notes), is_suspect=False)

    def _search_again(self, game: Game, move: int) -> Explanation:
        check_move(game, move)
        self._load_game(game)
        state, played = self._states[move - 1], self._played[move - 1]
        if isinstance(self._make_agent, str):
            return Explanation(state, played, (self._make_agent,))
        if type(self._agent) is _built_in_agent(
            "UltimateAgent"
        ):  # our code, so errors are not caught
            return _explain_ultimate(self._agent_before(move, self._make_agent), state, played)
        rng_state = random.getstate()
        try:
            with users_code(), redirect_stdout(io.StringIO()):
                agent = self._agent_before(move, self._make_agent)
                rng_before = random.getstate()
                found = _explain(agent, state.copy_as(GameState), played, self._course)
            if random.getstate() != rng_before:
                note = "The evaluation draws random numbers, so he saw other values than these."
                return replace(found, notes=(note,), is_suspect=False)
            return _recheck_action(self._make_agent, found) if found.is_suspect else found
        except LimitError:
            raise LimitError(
                f"The search for move {move} is over the limit of {MAX_NODES:,} nodes for "
                "explaining. Record a game at a lower depth."
            ) from None
        finally:
            random.setstate(rng_state)

    def escape(self, game: Game) -> Escape | None:
        """Return his last chance to live, if the game ended in his death."""
        self._load_game(game)
        return self._escape

    def hindsight(self, game: Game) -> str:
        """Return a sentence on his last chance to live, if he died."""
        if escape := self.escape(game):
            return str(escape)
        return _NO_ESCAPE if game.ending is Ending.DIED else ""

    def card(self, game: Game, move: int, strict: bool = False) -> Card:
        """Return the reasons, ready to show. Unless `strict`, an error is shown, not raised."""
        try:
            found = self.explain(game, move)
        except MinimazeError as error:
            if strict:
                raise
            why = str(error).splitlines()[-1]
            found = Explanation(self._states[move - 1], self._played[move - 1], (why,))
            found = self._note_changed_code(found)
        if self._escape and (strict or move >= self._escape.move):
            found = found.noting(str(self._escape))
        elif game.ending is Ending.DIED and move == game.pacman_moves:
            found = found.noting(_NO_ESCAPE)
        return card(found, move)

    def cards(self, game: Game, moves: range) -> Iterator[Card]:
        """Yield a card for each move. Our compiled search releases the GIL, so it uses threads."""
        yield from (self.card(game, move) for move in moves[:1])  # which builds the agent
        if len(moves) < 2 or type(self._agent) is not _built_in_agent("UltimateAgent"):
            yield from (self.card(game, move) for move in moves[1:])
            return
        own = threading.local()

        def copy_self() -> None:
            own.reasons = copy.copy(self)
            own.reasons._observed = len(self._played)  # so that it builds an agent of its own

        threads = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS), initializer=copy_self)
        with clock.excused(), threads:  # once for all, as the threads would race to do it
            yield from threads.map(lambda move: own.reasons.card(game, move), moves[1:])

    def _load_game(self, game: Game) -> None:
        if game is self._game and len(game.moves) == self._moves_known:
            return
        if game is not self._game:
            self._agent: Any = None
            self._observed = 0
        self._game, self._moves_known = game, len(game.moves)
        self._states, self._played = rounds(game), game.moves[:: game.start.num_agents]
        died = game.ending is Ending.DIED
        self._escape = last_escape(self._states, self._played) if died else None

    def _agent_before(self, move: int, make_agent: Callable[[], Agent]) -> Any:
        """Return an agent that has seen the earlier moves, from which UltimateAgent learns."""
        if self._agent is None or (_is_ultimate(self._agent) and self._observed >= move):
            agent = make_agent()
            if hasattr(agent, "registerInitialState"):
                agent.registerInitialState(self._states[0].copy_as(GameState))
            self._agent, self._observed = agent, 0
        if _is_ultimate(self._agent):
            for state in self._states[self._observed : move - 1]:
                self._agent.observe(state.copy_as(GameState))
            self._observed = move - 1
        return self._agent


def _recheck_action(make_agent: Callable[[], Any], found: Explanation) -> Explanation:
    """Call `getAction` again, and drop the blame if it chooses a correct move today.

    A recording knows only the agent's own file, and a file that it imports may have changed.
    """
    rng_before = random.getstate()
    try:
        with redirect_stdout(io.StringIO()):
            agent, state = make_agent(), found.state.copy_as(GameState)
            action = agent.getAction(state)
    except Exception:  # it may need the game from its start, so this tells nothing
        return found
    if action not in found.best or random.getstate() != rng_before:
        return found
    note = (
        f"Asked again, getAction chooses {action}, as a correct search does. So code that it uses "
        f"has changed since this game, or it played {found.played} from memory or by chance."
    )
    return replace(found, notes=(note,), is_suspect=False)


def _is_ultimate(agent: Any) -> bool:
    return _built_in_agent("UltimateAgent") in type(agent).__mro__


def _built_in_agent(name: str) -> Any:
    """Return one of our solved agents, or None in a student's kit, which has none."""
    return getattr(multiAgents, name, None)


def _explain_ultimate(agent: Any, state: PacmanState, played: str) -> Explanation:
    thought = agent.think(state)
    found = from_values(state, played, thought.values)
    method = f"His own search, depth {thought.depth}"
    found = replace(found, method=method, line=tuple(thought.line), nodes=thought.nodes)
    return found.evaluated(agent.evaluationFunction)


def _explain(agent: Any, state: PacmanState, played: str, course: Course) -> Explanation:
    if _is_ultimate(agent):
        return _explain_ultimate(agent, state, played)
    evaluate: Any = getattr(agent, "evaluationFunction", None)
    steps = [action for action in state.legal_actions() if action != STOP] or [STOP]
    if type(agent) in (_built_in_agent("ReflexAgent"), pacmanAgents.GreedyAgent):
        evaluate = evaluate or agent.step_value
        found = explain_step(state, played, steps, lambda a: evaluate(state.successor(0, a)))
        return found.evaluated(evaluate)
    if takes(evaluate, 1) and str(getattr(agent, "depth", "")).isdecimal():
        return _explain_search(agent, state, played, course)
    if takes(evaluate, 2):  # the course's reflex agent values a state and an action
        value = _numeric(evaluate)
        found = explain_step(state, played, state.legal_actions(), lambda a: value(state, a))
        best_first = sorted(state.legal_actions(), key=lambda a: (a != played, -found.value(a)))
        return _with_terms(found, evaluate, {action: (state, action) for action in best_first[:2]})

    note = f"{type(agent).__name__} has no evaluationFunction and depth to explain its moves by."
    if isinstance(agent, keyboardAgents.KeyboardAgent):
        note = "A person chose this move, at the keyboard."
    elif type(agent) is pacmanAgents.LeftTurnAgent:
        note = "He does not search: he goes left if he can, else straight on, right or back."
    return Explanation(state, played, (note,))


def _explain_search(agent: Any, state: PacmanState, played: str, course: Course) -> Explanation:
    depth, evaluate = max(1, int(agent.depth)), _numeric(agent.evaluationFunction)
    searchers = [Searcher(each, depth, evaluate, course.ties) for each in _algorithms(agent)]
    if len(searchers) > 1 and not _uses_its_evaluation(agent, state):
        note = (
            f"{type(agent).__name__} chose this move without calling self.evaluationFunction, "
            "so its reasons cannot be shown."
        )
        return Explanation(state, played, (note,))
    found = check_search(searchers, state, played)
    if Terms(agent.evaluationFunction).are_the_users:
        searcher = next(each for each in searchers if found.method.startswith(each.name))
        leaves = {
            " then ".join(line[:: state.num_agents]): (replace(found, line=line).line_states()[-1],)
            for line in searcher.rival_lines(found)
        }
        found = _with_terms(found, agent.evaluationFunction, leaves)
    if found.is_suspect and type(agent).__module__ == "minimaze.solutions.agents":
        note = f"The evaluation no longer prefers {played}: it has changed, or it keeps state."
        return replace(found, notes=(note,), is_suspect=False)
    if len(searchers) == 1:
        return found
    doubt = f"{type(agent).__name__} may search in a way of its own, which is not shown."
    notes = found.notes
    if found.is_suspect:
        notes = (f"Neither minimax nor expectimax would choose {played} at this depth.",)
    return replace(found, notes=(*notes, doubt), is_suspect=False)


def _uses_its_evaluation(agent: Any, state: PacmanState) -> bool:
    """Return whether `getAction` calls the agent's function, which it may only have inherited."""
    function, calls, rng_state = agent.evaluationFunction, [], random.getstate()

    def counted(leaf: GameState) -> Any:
        calls.append(leaf)
        return function(leaf)

    agent.evaluationFunction = counted
    with suppress(Exception):  # it may need the game from its start
        agent.getAction(state.copy_as(GameState))
    agent.evaluationFunction = function
    random.setstate(rng_state)
    return bool(calls)


def _with_terms(found: Explanation, function: Any, lines: dict[str, Any]) -> Explanation:
    """Add the terms of a user's function. `lines` has its arguments after each of two lines."""
    terms = _terms_of(function)
    points = [terms.split(*arguments) for arguments in lines.values()]
    if len(points) < 2 or not all(points):
        return found
    totals = [function(*arguments) for arguments in lines.values()]
    return replace(found, comparison=side_by_side(list(lines), points, totals))


def _algorithms(agent: Agent) -> list[Algorithm]:
    """Return the search that the agent's class is named for, or else those that it may use."""
    for kind in type(agent).__mro__:
        name = plain_name(kind.__name__)
        if named := [algorithm for algorithm in reversed(ALGORITHMS) if algorithm in name]:
            return named[:1]
    return ["alphabeta", "expectimax"]


def _numeric(evaluate: Any) -> Callable[..., float]:
    if hasattr(evaluate, "explain"):
        return evaluate  # type: ignore[no-any-return]

    def checked(*arguments: Any) -> float:
        value = evaluate(*arguments)
        if not hasattr(value, "__float__") or value != value:
            raise TypeError(f"the evaluation function returned {value!r}. It must return a number.")
        return float(value)

    return checked
