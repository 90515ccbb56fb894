"""Load a course's engine in this process, and learn its names and rules."""

import importlib
import inspect
import random
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from minimaze.course import game, ghostAgents, layout, pacman, pacmanAgents, util
from minimaze.course.state import GameState
from minimaze.grading.cases.fields import plain
from minimaze.pacman import Maze, PacmanState
from minimaze.pacman.directions import ACTIONS, EAST, STOP
from minimaze.pacman.rules import MAX_SCARED_TIME, Rules
from minimaze.usercode.loader import ENGINE_MODULES

# Walking east, Pacman meets one thing at each step.
MEALS = Maze("%%%%%%%%\n%P .o .%\n%%%%%%%%\n%G     %\n%%%%%%%%")
CHASE = Maze("%%%%%%%\n%Po G.%\n%%%%%%%")
AMBUSH = Maze("%%%%%\n%PG.%\n%%%%%")
CROSSROADS = Maze("%%%%%%%%%\n%.  %   %\n% P % G %\n%   %   %\n%%%%%%%%%")
# What students ask of a state, each with arguments that fit a game with one ghost.
QUESTIONS: dict[str, tuple[int, ...]] = {
    "getLegalActions": (1,),
    "getScore": (),
    "isWin": (),
    "isLose": (),
    "getNumAgents": (),
    "getPacmanPosition": (),
    "getPacmanState": (),
    "getGhostStates": (),
    "getGhostPositions": (),
    "getGhostPosition": (1,),
    "getGhostState": (1,),
    "getCapsules": (),
    "getNumFood": (),
    "getFood": (),
    "getWalls": (),
    "hasFood": (3, 3),
    "hasWall": (0, 0),
    "getLegalPacmanActions": (),
}
_PLAIN = {str, int, float, bool}
# Names from the student's file, scripts, flags and solutions. Our classes do not have them.
_MORE_NAMES = """
    multiAgents registerInitialState evaluationFunction evalFn scoreEvaluationFunction
    betterEvaluationFunction gameState currentGameState runGames readCommand runGrader numGames
    numTraining catchExceptions frameTime moveHistory agentTimeout agentCrashed gameOver
    optimalActions altDepthActions partialPlyBugActions agentArgs fixRandomSeed recordActions
    textGraphics quietTextGraphics
"""


class DifferenceError(Exception):
    """The course's engine differs from ours in a way that our settings cannot match."""


@contextmanager
def replaced(owner: object, name: str, value: object) -> Iterator[None]:
    """Give an attribute of a module or class another value, until the block ends."""
    before = vars(owner).get(name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        if before is None:
            delattr(owner, name)
        else:
            setattr(owner, name, before)


class TheirEngine:
    """A course's engine. `names` maps our names to its own, and gains its renamed methods."""

    def __init__(self, names: dict[str, str]) -> None:
        self.names = names
        self.pacman, self.layout = self.module("pacman"), self.module("layout")
        # Their loop copies the whole maze at every move, and nothing here alters it.
        setattr(self.layout.Layout, names.get("deepCopy", "deepCopy"), lambda layout: layout)
        self._recognise_methods()

    def module(self, name: str) -> Any:
        return importlib.import_module(self.names.get(name, name))

    def get(self, owner: Any, name: str) -> Any:
        return getattr(owner, self.names.get(name, name))

    def has(self, owner: Any, name: str) -> bool:
        return hasattr(owner, self.names.get(name, name))

    def start(self, maze: Maze, ghosts: int = 4) -> Any:
        state = self.pacman.GameState()
        state.initialize(self.layout.Layout(list(maze.rows)), ghosts)
        return state

    def shown(self, value: Any) -> Any:
        """Return either engine's answer as plain data, so that the two can be compared."""
        if type(value) in _PLAIN:
            return value
        if isinstance(value, (list, tuple)):
            return [each if type(each) in _PLAIN else self.shown(each) for each in value]
        if hasattr(value, "width"):
            return [list(value[x]) for x in range(value.width)]
        if hasattr(value, "getPosition") or self.has(value, "getPosition"):
            position, heading, timer = (
                getattr(value, name) if hasattr(value, name) else self.get(value, name)
                for name in ("getPosition", "getDirection", "scaredTimer")
            )
            return [list(position()), heading(), timer]
        return value

    def learn_rules(self) -> Rules:
        legal = self.get(self.start(CROSSROADS), "getLegalActions")(0)
        order = tuple(dict.fromkeys([*legal, STOP]))
        if sorted(order) != sorted(ACTIONS):
            raise DifferenceError(f"in the open, its Pacman's actions are {legal}")
        meals = list(self._walk(MEALS, 5))
        step, dot, capsule, _, last_dot = self._gains(meals)
        timer = self.shown(self.get(meals[3], "getGhostStates")()[0])[2]
        if timer not in range(MAX_SCARED_TIME + 1):
            raise DifferenceError(
                f"its ghosts are scared for {timer} moves, and ours for {MAX_SCARED_TIME} at most"
            )
        rules = Rules(order, STOP in legal, -step, dot - step, capsule - step)
        return replace(
            rules,
            win_points=last_dot - dot,
            ghost_points=self._gains(list(self._walk(CHASE, 3)))[-1] - step,
            death_cost=step - self._gains(list(self._walk(AMBUSH, 1)))[-1],
            scared_time=int(timer),
        )

    def learn_draw_order(self) -> tuple[str, ...]:
        """Return where a random ghost goes from a crossroads, for draws from low to high."""
        ghost, moves = self.module("ghostAgents").RandomGhost(1), []
        for draw in (0.1, 0.4, 0.6, 0.9):
            with replaced(random, "random", partial(float, draw)):
                moves.append(self.get(ghost, "getAction")(self.start(CROSSROADS)))
        if len(set(moves)) < len(moves):
            raise DifferenceError("its ghosts do not choose by one draw of random.random()")
        return tuple(moves)

    def learn_fixed_seed(self) -> int | str | None:
        """Return the seed that `pacman.py -f` sets. It is set before the unknown agent is found."""
        seeds: list[object] = []
        with replaced(random, "seed", seeds.append), suppress(Exception, SystemExit):
            self.get(self.pacman, "readCommand")(["-f", "-q", "-p", "NoSuchAgent"])
        return next((each for each in reversed(seeds) if isinstance(each, (int, str))), None)

    def _walk(self, maze: Maze, steps: int) -> Iterator[Any]:
        yield (state := self.start(maze))
        for _ in range(steps):
            yield (state := self.get(state, "generateSuccessor")(0, EAST))

    def _gains(self, states: list[Any]) -> list[float]:
        scores = [self.get(state, "getScore")() for state in states]
        gains = (round(after - before, 9) for before, after in pairwise(scores))
        return [int(gain) if gain == int(gain) else gain for gain in gains]

    def _recognise_methods(self) -> None:
        """Find the methods that the course has renamed, by comparing their results with ours."""
        kind = self.pacman.GameState
        known = {self.names.get(name, name) for name in [*QUESTIONS, "generateSuccessor"]}
        unknown = [n for n, each in vars(kind).items() if inspect.isfunction(each) and n[0] != "_"]
        unknown = [name for name in unknown if name not in known]
        for ours, arguments in (
            ("generateSuccessor", (0, EAST)),
            ("generatePacmanSuccessor", [EAST]),
        ):
            for name in unknown if not self.has(kind, ours) else ():
                if isinstance(_answer(self.start(MEALS), name, arguments), kind):
                    self.names[ours] = name
        pairs = []
        for maze, steps in ((MEALS, 5), (AMBUSH, 1)):
            mine = PacmanState(maze).copy_as(GameState)
            for theirs in self._walk(maze, steps):
                pairs.append((mine, theirs))
                mine = mine if mine.is_over() else mine.generateSuccessor(0, EAST)
        for ours, given in QUESTIONS.items():
            for name in unknown if not self.has(kind, ours) else ():
                answers = ((_answer(a, ours, given), _answer(b, name, given)) for a, b in pairs)
                if name not in self.names.values() and all(self._agree(*two) for two in answers):
                    self.names[ours] = name
                    break

    def _agree(self, ours: Any, theirs: Any) -> bool:
        """Return whether two answers agree, apart from Stop and the order of actions."""
        if all(type(each) is list and set(map(type, each)) == {str} for each in (ours, theirs)):
            return {*ours, STOP} == {*theirs, STOP}
        same_kind = isinstance(ours, bool) == isinstance(theirs, bool)
        return ours is Exception or (same_kind and bool(self.shown(ours) == self.shown(theirs)))


def _answer(state: Any, method: str, arguments: Any) -> Any:
    try:
        return getattr(state, method)(*arguments)
    except Exception:
        return Exception


def learn_names(sources: Iterable[str]) -> dict[str, str]:
    """Return the course's spelling of each of our names that it spells differently."""
    code = re.sub(r'(?s)""".*?"""|#[^\n]*', "", "\n".join(sources))
    theirs = set(re.findall(r"[A-Za-z_]\w*", code))
    if "get_action" not in theirs:
        return {}
    snakes = {plain(name): name for name in sorted(theirs) if re.fullmatch(r"[a-z][a-z_]*", name)}
    # An engine that looks for "registerInitialState" in an agent never calls another spelling.
    sought = set(re.findall(r"""['"](\w+)['"] in dir\(""", code))
    return {
        name: snakes.get(plain(name), _snake_case(name))
        for name in sorted(set(_our_names()) - sought)
        if name not in theirs or _snake_case(name) in theirs
    }


def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)


def _our_names() -> Iterator[str]:
    """Return our names that are in camelCase. The others have only one spelling."""
    names = [*ENGINE_MODULES, *_MORE_NAMES.split()]
    for module in (game, ghostAgents, layout, pacman, pacmanAgents, util):
        names += module.__all__
        members = [vars(module).get(name) for name in module.__all__]
        for each in [member for member in members if inspect.isclass(member)]:
            names += [*vars(each), *inspect.get_annotations(each)]
            members += [getattr(each, name) for name in vars(each)]
        for function in filter(inspect.isfunction, members):
            names += inspect.signature(function).parameters
    return (name for name in names if re.fullmatch(r"[a-z]\w*[A-Z]\w*", name))
