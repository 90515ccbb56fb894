"""Check that a course's engine and ours give the same states, move for move."""

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from minimaze.course import game, ghostAgents, names, util
from minimaze.course.state import GameState
from minimaze.errors import MinimazeError
from minimaze.grading.cases.fields import plain
from minimaze.grading.editions.their_engine import QUESTIONS, DifferenceError, TheirEngine
from minimaze.pacman import Maze, PacmanState
from minimaze.pacman.catalogue import mazes_in, read_maze
from minimaze.pacman.courses import COURSES, WYOMING, Course
from minimaze.pacman.directions import ACTIONS, STOP
from minimaze.pacman.edition import Edition
from minimaze.pacman.rules import Rules
from minimaze.play.match import Match

# Small and crowded, so that a few games meet every rule: frights that end between two cells, a
# second capsule, ghosts eaten at home and together, dead ends, and the last dot under a ghost.
CROWDED = (
    "%%%%%%%%%\n%Po.o  G%\n% % %%% %\n%.  G  .%\n%%%%%%%%%",
    "%%%%%%%\n%oP.GG%\n%%%%%%%",
    "%%%%%%%%%%%\n%oP %2   1%\n%%% % %%% %\n%.% %  3  %\n%%%%%%%%%%%",
    "%%%%%%\n%oP  %\n%o . %\n%  4G%\n%%%%%%",
)
ENDLESS = "%%%%%%%%\n%P o%.G%\n%%%%%  %\n%%%%%%%%"  # for rules that only a long game meets
ENDLESS_ROUNDS = 1000
GHOSTS = ("RandomGhost", "DirectionalGhost")
SEARCH_GHOSTS = ("DirectionalGhost",) * 2  # those of a search test
BRIEF_QUESTIONS = tuple(name for name, arguments in QUESTIONS.items() if not arguments)
# All that a search may ask, as a test's tree offers no more. `getLegalActions` is always compared.
SEARCH_QUESTIONS = ("getScore", "isWin", "isLose", "getNumAgents")
WALKS, WALK_ROUNDS = 8, 70  # on each crowded maze
GAME_ROUNDS, MAX_MAZES = 20, 20  # the folder's own mazes are large, and its engine slow


def learn_and_compare(engine: TheirEngine, only_searches: bool) -> tuple[Rules, str]:
    """Return the rules under which the engines agree, and the course with the same ghosts.

    With `only_searches`, only what a search can see is compared. The one game of a search
    test is fixed by its solution, and `grader_check` compares it turn by turn.
    """
    rules = engine.learn_rules()
    names.choose(Edition(rules))
    crowded = [Maze(text, "a small maze of minimaze's", rules=rules) for text in CROWDED]
    _compare_helpers(engine, crowded[0])
    _compare_clocks(engine)
    for maze in crowded:
        for seed in range(WALKS):
            _walk_together(engine, maze, random.Random(seed), only_searches)
    _compare_counts(engine, crowded[0])
    order = engine.learn_draw_order()
    course = next((each for each in COURSES.values() if each.draw_order == order), None)
    first = None
    for draw_order in (None if course else order, ()):
        rules = replace(rules, draw_order=draw_order)
        try:
            for seed, (maze, ghost, rounds) in enumerate(_games(rules, only_searches)):
                _play_together(engine, maze, ghost, course or WYOMING, seed, rounds)
        except DifferenceError as difference:
            first = first or difference
        else:
            return rules, course.name if course and draw_order is None else ""
    assert first
    raise first


def _games(rules: Rules, only_searches: bool) -> Iterator[tuple[Maze, str, int]]:
    for text in CROWDED:
        maze = Maze(text, "a small maze of minimaze's", rules=rules)
        for ghost in SEARCH_GHOSTS if only_searches else GHOSTS * 2:
            yield maze, ghost, WALK_ROUNDS
    if only_searches:
        return
    for number, path in enumerate(list(mazes_in(Path("layouts")).values())[:MAX_MAZES]):
        with suppress(MinimazeError):  # a test on a maze that we cannot read is left to the course
            yield read_maze(path, rules), GHOSTS[number % 2], GAME_ROUNDS
    yield Maze(ENDLESS, "a maze with no end", rules=rules), GHOSTS[0], ENDLESS_ROUNDS


def _walk_together(
    engine: TheirEngine, maze: Maze, rng: random.Random, only_searches: bool
) -> None:
    """Move every agent at random in both engines, and compare each move that it could make."""
    ours, theirs = PacmanState(maze).copy_as(GameState), engine.start(maze)
    _compare(engine, ours, theirs, (*QUESTIONS,), f"at the start of {maze.name}")
    asked = SEARCH_QUESTIONS if only_searches else BRIEF_QUESTIONS
    for move in range(WALK_ROUNDS * ours.num_agents):
        agent, children = move % ours.num_agents, []
        if agent and not only_searches:
            _compare_chances(engine, ours, theirs, agent)
        for action in ours.legal_actions(agent):
            their_child = engine.get(theirs, "generateSuccessor")(agent, action)
            children.append((ours.successor(agent, action), their_child))
            mover = f"ghost {agent}" if agent else "Pacman"
            _compare(engine, *children[-1], asked, f"after {mover} moves {action}", ours)
        if not (going_on := [pair for pair in children if not pair[0].is_over()]):
            return
        ours, theirs = rng.choice(going_on)


def _answers(engine: TheirEngine, state: Any, asked: tuple[str, ...]) -> dict[str, Any]:
    is_ours = isinstance(state, GameState)
    agents = state.getNumAgents() if is_ours else engine.get(state, "getNumAgents")()
    return {
        call: engine.shown(getattr(state, ours if is_ours else theirs)(*given))
        for call, ours, theirs, given in _calls(engine, agents, asked)
    }


@cache
def _calls(
    engine: TheirEngine, agents: int, asked: tuple[str, ...]
) -> list[tuple[str, str, str, Any]]:
    """Return the calls to compare, each as its text, our name, their name, and arguments."""
    calls: list[tuple[str, Any]] = [("getLegalActions", (agent,)) for agent in range(agents)]
    calls += [(name, QUESTIONS[name]) for name in asked]
    found = []
    for ours, given in calls:
        theirs, fits = engine.names.get(ours, ours), given != (1,) or agents > 1
        if fits and ours != "hasFood" and hasattr(engine.pacman.GameState, theirs):
            found.append((f"{theirs}({', '.join(map(str, given))})", ours, theirs, given))
    return found


def _compare(
    engine: TheirEngine,
    ours: GameState,
    theirs: Any,
    asked: tuple[str, ...],
    when: str,
    before: GameState | None = None,
) -> None:
    mine, others = _answers(engine, ours, asked), _answers(engine, theirs, asked)
    _raise_if_different(mine, others, when, before or ours)


def _raise_if_different(
    ours: dict[str, Any], theirs: dict[str, Any], when: str, board: GameState
) -> None:
    for call in [*ours, *theirs] if ours != theirs else ():
        if ours.get(call) != theirs.get(call):
            values = (f"{answers.get(call)!s:.200}" for answers in (theirs, ours))
            raise DifferenceError(
                f"{when}, {call} is {' in its engine, and '.join(values)} in ours. "
                f"The board was:\n{str(board).rstrip()}"
            )


def _compare_chances(engine: TheirEngine, ours: GameState, theirs: Any, ghost: int) -> None:
    """Compare the ghosts' probabilities. Seeded games seldom show a small change in them."""
    their_ghosts, both = engine.module("ghostAgents"), []
    for module, state, get in ((ghostAgents, ours, getattr), (their_ghosts, theirs, engine.get)):
        kinds = [kind for kind in GHOSTS if hasattr(their_ghosts, kind)]
        chances = {k: get(getattr(module, k)(ghost), "getDistribution")(state) for k in kinds}
        both.append(
            {
                f"{kind}'s distribution": {a: round(p, 9) for a, p in each.items() if p}
                for kind, each in chances.items()
            }
        )
    _raise_if_different(both[0], both[1], f"at the turn of ghost {ghost}", ours)


def _compare_helpers(engine: TheirEngine, maze: Maze) -> None:
    """Compare the helpers that evaluation functions use, such as `asList`."""

    def answers(state: Any, game: Any, util: Any, get: Any) -> dict[str, Any]:
        food, walls = get(state, "getFood")(), get(state, "getWalls")()
        calls = [
            (food, "asList", ()),
            (food, "count", ()),
            (util, "manhattanDistance", ((1, 7), (4.5, 2))),
            (game.Actions, "getLegalNeighbors", ((3, 1), walls)),
            *((game.Actions, "directionToVector", (action,)) for action in ACTIONS),
            *((game.Actions, "reverseDirection", (action,)) for action in ACTIONS),
        ]
        found = {}
        for owner, name, given in calls:
            with suppress(AttributeError):  # code for their engine cannot be using it
                call = f"{engine.names.get(name, name)}({', '.join(map(repr, given[:1]))})"
                found[call] = engine.shown(get(owner, name)(*given))
                if name == "getLegalNeighbors":  # their order need not be that of the actions
                    found[call].sort()
        return found

    state = PacmanState(maze).copy_as(GameState)
    theirs = answers(engine.start(maze), engine.module("game"), engine.module("util"), engine.get)
    ours = answers(state, game, util, getattr)
    _raise_if_different({call: ours[call] for call in theirs}, theirs, f"in {maze.name}", state)


def _compare_clocks(engine: TheirEngine) -> None:
    """Compare the time limits. We have one limit for a game, and one move may use all of it."""
    seconds = 120
    rules = getattr(engine.pacman, "ClassicGameRules", lambda _: None)(seconds)
    limits = ("getmaxtotaltime", "getmovetimeout", "getmovewarningtime")
    for name in (name for name in dir(rules) if plain(name) in limits):
        if (limit := getattr(rules, name)(0)) != seconds:
            raise DifferenceError(
                f"with a timeout of {seconds}, {name}(0) is {limit} in its engine, "
                f"and {seconds} in ours"
            )


def _compare_counts(engine: TheirEngine, maze: Maze) -> None:
    """Compare how many distinct states a search generates, which tests count."""
    if not engine.has(engine.pacman.GameState, "getAndResetExplored"):
        return

    def search(state: Any, get: Any, ply: int) -> None:
        agent = ply % get(state, "getNumAgents")()
        for action in get(state, "getLegalActions")(agent) if ply < 9 else ():
            search(get(state, "generateSuccessor")(agent, action), get, ply + 1)

    counts = []
    for state, get in (
        (engine.start(maze), engine.get),
        (PacmanState(maze).copy_as(GameState), getattr),
    ):
        get(state, "getAndResetExplored")()
        search(state, get, 0)
        counts.append(len(get(state, "getAndResetExplored")()))
    if counts[0] != counts[1]:
        raise DifferenceError(
            f"it counts {counts[0]} distinct states in a search in which ours counts {counts[1]}"
        )


class _StopGameError(BaseException):
    """Ends a game from within either engine."""


def _play_together(
    engine: TheirEngine, maze: Maze, ghost: str, course: Course, seed: int, rounds: int
) -> None:
    """Play one seeded game in each engine's own loop, and compare every state."""
    their_ghosts = engine.module("ghostAgents")
    if not hasattr(their_ghosts, ghost):
        return
    indexes = range(1, len(maze.ghost_starts) + 1)
    ours, theirs = _RandomPacman(engine, seed, rounds), _RandomPacman(engine, seed, rounds)
    enemies = [getattr(ghostAgents, ghost)(index) for index in indexes]
    with suppress(_StopGameError):
        Match(maze, ours, enemies, course, generator=random.Random(seed)).play()  # type: ignore[arg-type]
    random.seed(seed)
    with suppress(_StopGameError):
        engine.get(engine.pacman, "runGames")(
            engine.layout.Layout(list(maze.rows)),
            theirs,
            [getattr(their_ghosts, ghost)(index) for index in indexes],
            engine.module("textDisplay").NullGraphics(),
            1,
            False,
        )
    game = f"of a game on {maze.name} against {ghost}, with seed {seed}"
    for move, (_, answers) in enumerate(ours.seen):
        others = theirs.seen[move][1] if move < len(theirs.seen) else {}
        _raise_if_different(
            answers, others, f"at move {move + 1} {game}", ours.seen[max(0, move - 1)][0]
        )


class _RandomPacman:
    """A random Pacman for either engine. It records each state, and has its own generator."""

    index = 0

    def __init__(self, engine: TheirEngine, seed: int, rounds: int) -> None:
        self.engine, self.rng, self.rounds = engine, random.Random(seed), rounds
        self.seen: list[tuple[Any, dict[str, Any]]] = []
        setattr(self, engine.names.get("getAction", "getAction"), self.getAction)

    def final(self, state: Any) -> None:
        self.seen.append((state, _answers(self.engine, state, BRIEF_QUESTIONS)))

    def getAction(self, state: Any) -> str:  # noqa: N802
        self.final(state)
        if len(self.seen) > self.rounds:
            raise _StopGameError
        legal: list[str] = next(iter(self.seen[-1][1].values()))
        return self.rng.choice(sorted(action for action in legal if action != STOP) or legal)
