"""A fault in a game that the evaluation function causes, though the search is what fails."""

import ast
import math
import random
import sys
from collections.abc import Callable, Iterator
from types import FrameType, ModuleType
from typing import Any

from minimaze.course.names import edition_in_use
from minimaze.course.state import GameState
from minimaze.diagnosis.search.messages import Answer, Located
from minimaze.diagnosis.search.program import Program
from minimaze.diagnosis.search.words import is_number, show
from minimaze.pacman import Maze, PacmanState

GAMES, MAX_ROUNDS, LAST_ROUNDS = 12, 200, 3
FINITE = 1e9


def check_evaluation(
    module: ModuleType, agent: str, options: dict[str, Any], maze: Maze, ghosts: int
) -> Answer:
    """Blame the evaluation function if the agent fails with it, but not once it is made finite."""
    program, spell = Program(module), edition_in_use().spell
    full_name = spell("betterEvaluationFunction")
    if options.get("evalFn") == "better" and not hasattr(module, "better"):
        source = program.sources[-1]
        nodes = [n for n in source.tree.body if isinstance(n, ast.FunctionDef)]
        observed = f"The test asks for `better`, but the file has only `{full_name}`."
        lines = [node.lineno for node in nodes if node.name == full_name]
        return Answer([_at(program, source.name, n, "better-missing", observed) for n in lines])
    try:
        player = getattr(module, agent)(**options)
    except Exception:  # the test has reported this already
        return Answer()
    evaluate = getattr(player, spell("evaluationFunction"), None)
    odd: list[tuple[Any, ...]] = []  # the arguments for which it gave no finite number

    def finite(*arguments: Any) -> Any:
        value = evaluate(*arguments)  # type: ignore[misc]
        if is_number(value) and math.isfinite(value):
            return value
        odd.append(arguments)
        return math.copysign(FINITE, value) if is_number(value) else 0

    for state in _positions(maze, ghosts) if callable(evaluate) else ():
        setattr(player, spell("evaluationFunction"), evaluate)
        if not _moves_legally(player, state):
            setattr(player, spell("evaluationFunction"), finite)
            if _moves_legally(player, state) and odd:
                return Answer(_blame(program, evaluate, odd[-1]))  # type: ignore[arg-type]
            break
    return Answer()


def _positions(maze: Maze, ghosts: int) -> Iterator[PacmanState]:
    """Yield the start, and the last few turns of some random games, where death is near."""
    rng = random.Random(0)
    yield PacmanState(maze, ghosts)
    for _ in range(GAMES):
        state, turns = PacmanState(maze, ghosts), []
        for move in range(MAX_ROUNDS * state.num_agents):
            mover = move % state.num_agents
            if not (actions := state.copy_as(GameState).getLegalActions(mover)):
                break
            turns += [] if mover else [state]
            state = state.successor(mover, rng.choice(actions))
        yield from turns[-LAST_ROUNDS:]


def _moves_legally(player: Any, position: PacmanState) -> bool:
    state = position.copy_as(GameState)
    random.seed(0)
    try:
        return (
            getattr(player, edition_in_use().spell("getAction"))(state) in state.getLegalActions()
        )
    except Exception:
        return False


def _blame(
    program: Program, evaluate: Callable[..., Any], arguments: tuple[Any, ...]
) -> list[Located]:
    """Call the evaluation function again, to see on which line it returns."""
    returns: list[tuple[str, int]] = []

    def note_return(frame: FrameType, event: str, argument: object) -> None:
        if event == "return" and frame.f_code.co_filename in program.paths:
            returns.append((frame.f_code.co_filename, frame.f_lineno))

    profiler = sys.getprofile()
    sys.setprofile(note_return)
    try:
        value = evaluate(*arguments)
    finally:
        sys.setprofile(profiler)
    id = "evaluation-infinite" if is_number(value) else "evaluation-no-value"
    observed = f"The evaluation function returns {show(value)} here, and the search then fails. "
    observed += "With an ordinary number in its place, the same search gives a legal action."
    names = {source.module.__file__: source.name for source in program.sources}
    return [_at(program, names[path], line, id, observed) for path, line in returns[-1:]]


def _at(program: Program, file: str, line: int, id: str, observed: str) -> Located:
    text = next(source.text for source in program.sources if source.name == file)
    return Located(id, observed, file, line, text.split("\n")[line - 1])
