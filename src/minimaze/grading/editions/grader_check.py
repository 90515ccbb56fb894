"""Check that a course's grader gives the same marks as ours, by grading scripted work.

A test class may keep its name and change its meaning. So each question is graded with a right
answer, with wrong ones, and with games that end on each side of every threshold.
"""

import io
import itertools
import random
import runpy
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, redirect_stdout, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from minimaze.grading.cases import reference
from minimaze.grading.cases.suite import Case, GameCase, PlayCase, Question, TreeCase
from minimaze.grading.editions.course_grader import printed_points
from minimaze.grading.editions.their_engine import TheirEngine, replaced
from minimaze.grading.verdicts import play_points
from minimaze.pacman.state import PacmanState
from minimaze.search.algorithms import Algorithm

BEST_SCORE = 100_000
SPREAD = 7  # the games' scores differ, so that a median or a maximum is not the average
WRONG_ACTION, TIED_ACTION = "a wrong action", "another action of the same value"
NO_WORK = "no work"
TOO_FEW, TOO_MANY = "too few states", "too many states"
# The student's file. Each run puts its own `scripted_class` into the course's engine.
STAND_IN = "import pacman\ndef __getattr__(name): return pacman.scripted_class(name)\n"


class Script(NamedTuple):
    """Describes scripted work. It passes every test but `case`, where it has these results."""

    case: Case | None = None
    mistake: str = ""
    average: float = BEST_SCORE
    in_time: int | None = None
    wins: int | None = None
    crashes: bool = False  # in the games that are lost

    def results(self, case: PlayCase) -> tuple[float, int, int]:
        """Return the average score, the number of games not timed out, and the wins."""
        script = self if case is self.case else Script()
        in_time = case.games if script.in_time is None else script.in_time
        return script.average, in_time, in_time if script.wins is None else script.wins


class _Played(NamedTuple):
    """A search test's game in their engine: Pacman's states and actions, and what it returned."""

    turns: list[tuple[Any, str]]
    games: Any


def first_difference(engine: TheirEngine, question: Question, command: Sequence[str]) -> str:
    """Return why this question must run on the course's grader, or "" if it need not."""
    played: dict[str, _Played] = {}
    for script in _scripts(question):
        run = _Run(engine, question, script, played)
        theirs, ours = run.points(command), _our_points(question, script)
        if run.needs_new_game:
            run = _Run(engine, question, script, {})
            theirs = run.points(command)
        if run.unexpected:
            return f"its tests are run differently from ours ({run.unexpected})"
        if theirs is None:
            return "its grader gave no mark to the work with which minimaze tried it"
        if theirs != ours:
            return f"its mark for {_in_words(script)} is {theirs:g}, and ours is {ours:g}"
    return ""


def starts(engine: TheirEngine, question: Question, command: Sequence[str]) -> bool:
    """Return whether the grader runs far enough to look at the student's work."""
    run = _Run(engine, question, Script(mistake=NO_WORK), {})
    return run.points(command) is not None or run.asked


def _scripts(question: Question) -> Iterator[Script]:
    yield Script()
    for kind in (TreeCase, GameCase):
        for last in [each for each in question.cases if isinstance(each, kind)][-1:]:
            yield from (Script(last, mistake) for mistake in (WRONG_ACTION, TOO_FEW))
            if kind is GameCase:
                yield Script(last, TOO_MANY)
    trees = [each for each in question.cases if isinstance(each, TreeCase)]
    for mistake, room_for in ((TOO_MANY, _ungenerated), (TIED_ACTION, _other_best_actions)):
        yield from [Script(each, mistake) for each in trees if room_for(each)][:1]
    for case in question.cases:
        if isinstance(case, PlayCase):
            for measure in ("average", "in_time", "wins"):
                scale = getattr(case, measure, case.score)
                marks = {*scale.thresholds, *([] if scale.minimum is None else [scale.minimum])}
                for value in sorted({int(mark) - short for mark in marks for short in (0, 1)}):
                    if measure == "average" or 0 <= value <= case.games:
                        result: dict[str, Any] = {measure: value}
                        yield Script(case, **result)
            yield Script(case, average=-BEST_SCORE, wins=0)
            just_short = int(max(case.score.thresholds, default=BEST_SCORE)) - 1
            yield Script(case, average=just_short, wins=case.games - 1, crashes=True)


def _ungenerated(case: TreeCase) -> set[str]:
    children = {child for name in case.generated for child in case.tree.moves(name).values()}
    return children - case.generated


def _other_best_actions(case: TreeCase) -> list[str]:
    with suppress(KeyError):  # a tree for alpha-beta need have no values where it is cut
        algorithm: Algorithm = "expectimax" if case.algorithm == "expectimax" else "minimax"
        trace = reference.search_tree(case.tree, case.depth, algorithm, "keep")
        return [each for each in reference.tied_actions(trace) if each not in case.actions]
    return []


def _our_points(question: Question, script: Script) -> float:
    if script.mistake:
        return 0
    if question.all_or_nothing:
        return question.max_points
    plays = (case for case in question.cases if isinstance(case, PlayCase))
    return sum(play_points(case, *script.results(case)) for case in plays)


def _in_words(script: Script) -> str:
    if isinstance(script.case, PlayCase):
        average, in_time, wins = script.results(script.case)
        score = "a high score" if average == BEST_SCORE else f"an average of {average:g}"
        return f"{score}, {wins} wins and {in_time} games not timed out"
    return f"{script.mistake} in {Path(script.case.name).name}" if script.case else "right work"


class _Run:
    """One run of the grader. We expect it to make one agent for each test, in our order."""

    def __init__(
        self, engine: TheirEngine, question: Question, script: Script, played: dict[str, _Played]
    ) -> None:
        self.engine, self.question, self.script = engine, question, script
        self.played = played  # by earlier runs, for each search test
        self.needs_new_game = False  # the script took Pacman away from a game in `played`
        self.waiting = list(question.cases)
        self.case: Case | None = None
        self.unexpected = ""
        self.explored = 0
        self.asked = False  # for anything in the student's file

    def expect(self, holds: object, otherwise: str) -> None:
        if not holds and not self.unexpected:
            self.unexpected = (
                f"{otherwise} in {Path(self.case.name).name}" if self.case else otherwise
            )

    def points(self, command: Sequence[str]) -> float | None:
        engine, printed = self.engine, io.StringIO()
        self._run_games = engine.get(engine.pacman, "runGames")
        stand_ins = [
            (sys, "argv", list(command)),
            (engine.pacman, "scripted_class", self.scripted_class),
            (engine.pacman, "runGames", self.run_games),
            (engine.pacman.GameState, "getAndResetExplored", staticmethod(self.take_explored)),
        ]
        with ExitStack() as stack:
            for owner, name, stand_in in stand_ins:
                stack.enter_context(replaced(owner, engine.names.get(name, name), stand_in))
            try:
                with redirect_stdout(printed):
                    runpy.run_module(Path(command[0]).stem, run_name="__main__", alter_sys=True)
            except SystemExit:
                pass
            except Exception:
                return None
        self.case = None
        self.expect(not self.waiting or self.script.mistake, "some tests made no agent")
        return printed_points(printed.getvalue(), self.question.name)

    def scripted_class(self, name: str) -> Any:
        """Return a scripted agent class for any name that the grader asks the work for."""
        if name == "__all__" or not name.startswith("_"):
            self.asked = True
        if name.startswith("_") or self.script.mistake == NO_WORK:
            raise AttributeError(name)
        return lambda *given, **options: _Scripted(self, name, options)

    def take_explored(self) -> range:
        explored, self.explored = self.explored, 0
        return range(explored)

    def run_games(self, *given: Any, **named: Any) -> Any:
        """Stand in for `runGames`. Games that are scored are not played: the script ends them."""
        case, engine = self.case, self.engine
        if isinstance(case, GameCase) and len(given) > 1:
            if case.name in self.played:
                return self._repeat(given[1], self.played[case.name])
            return self._record(case, given, named)
        if not isinstance(case, PlayCase):
            return self._run_games(*given, **named)
        layout, _, ghosts, _, games = given[:5]
        start = engine.pacman.GameState()
        start.initialize(layout, len(ghosts))
        self.expect(start == engine.start(case.maze, len(case.ghosts)), "another maze")
        kinds = [type(ghost).__name__ for ghost in ghosts]
        self.expect(kinds == [ghost.kind for ghost in case.ghosts], "other ghosts")
        self.expect(games == case.games, f"{games} games")
        self.expect(named.get("timeout") == case.seconds, "another time limit")
        self.expect(random.getstate() == random.Random(case.seed).getstate(), "another seed")
        average, in_time, wins = self.script.results(case)
        scores = [average + SPREAD] * (games - 1) + [average - SPREAD * (games - 1)]
        return [self._game(score, n < in_time, n < wins) for n, score in enumerate(scores)]

    def _record(self, case: GameCase, given: Sequence[Any], named: dict[str, Any]) -> Any:
        """Play a search test's game, and keep it for the other scripts, as their loop is slow."""
        turns: list[tuple[Any, str]] = []
        choose = self.engine.get(given[1], "getAction")

        def choose_and_record(state: Any) -> str:
            turns.append((state, choose(state)))
            return turns[-1][1]

        with replaced(given[1], self.engine.names.get("getAction", "getAction"), choose_and_record):
            games = self._run_games(*given, **named)
        self.played[case.name] = _Played(turns, games)
        return games

    def _repeat(self, pacman: Any, played: _Played) -> Any:
        """Give their test's Pacman the states of a recorded game, while he makes its moves."""
        engine, is_same = self.engine, False
        with suppress(Exception):
            if engine.has(pacman, "registerInitialState"):
                engine.get(pacman, "registerInitialState")(played.turns[0][0])
            choose = engine.get(pacman, "getAction")
            is_same = all(choose(state) == action for state, action in played.turns)
        self.needs_new_game |= not is_same or engine.has(pacman, "final")
        return played.games

    def _game(self, score: float, in_time: bool, won: bool) -> Any:
        def with_their_names(**members: Any) -> Any:
            return SimpleNamespace(**{self.engine.names.get(k, k): v for k, v in members.items()})

        state = with_their_names(getScore=lambda: score, isWin=lambda: won, isLose=lambda: not won)
        crashed = self.script.crashes and not won
        return with_their_names(state=state, agentTimeout=not in_time, agentCrashed=crashed)


class _Scripted:
    def __init__(self, run: _Run, name: str, options: dict[str, Any]) -> None:
        self.run, self.step = run, 0
        run.expect(run.waiting, "one agent too many")
        self.case = run.case = case = run.waiting.pop(0)
        self.mistake = run.script.mistake if case is run.script.case else ""
        wanted = case.options if isinstance(case, PlayCase) else {"depth": vars(case)["depth"]}
        run.expect((name, options) == (case.agent, wanted), f"{name}({options}) is asked for")
        self.turns = reference.pacman_turns(case) if isinstance(case, GameCase) else iter(())
        setattr(self, run.engine.names.get("getAction", "getAction"), self._act)

    def _act(self, state: Any) -> str:
        if isinstance(self.case, TreeCase):
            action = self._search(self.case, state)
        elif isinstance(self.case, GameCase):
            action = self._turn(self.case, state, next(self.turns, None))
        else:
            self.run.expect(False, "games are played in another way")
            raise SystemExit
        return "Nowhere" if self.mistake == WRONG_ACTION else action

    def _search(self, case: TreeCase, root: Any) -> str:
        """Generate the states that the test's solution lists, apart from any scripted mistake."""
        get, found = self.run.engine.get, [(case.tree.start, root, 0)]
        left = set() if self.mistake == TOO_FEW else set(case.generated)
        left |= _ungenerated(case) if self.mistake == TOO_MANY else set()
        for name, state, ply in found:
            moves = case.tree.moves(name)
            legal = get(state, "getLegalActions")(ply % case.tree.agents)
            self.run.expect(list(legal) == list(moves), "other actions")
            for action, child in moves.items():
                if child in left:
                    left.remove(child)
                    after = get(state, "generateSuccessor")(ply % case.tree.agents, action)
                    found.append((child, after, ply + 1))
        return (_other_best_actions(case) if self.mistake == TIED_ACTION else case.actions)[0]

    def _turn(self, case: GameCase, state: Any, ours: PacmanState | None) -> str:
        get = self.run.engine.get
        places = [get(state, "getPacmanPosition")(), *get(state, "getGhostPositions")()]
        pieces = itertools.chain([ours.pacman], ours.ghosts) if ours else ()
        self.run.expect(places == [piece.position for piece in pieces], "another game")
        self.run.expect(ours and get(state, "getScore")() == ours.score, "another score")
        if self.run.unexpected:
            raise SystemExit
        row, self.step = case.answers[self.step], self.step + 1
        answer, most = row[0], max(each.states for each in row)
        self.run.explored = {TOO_FEW: 1, TOO_MANY: most + 1}.get(self.mistake, answer.states)
        return answer.actions[0]
