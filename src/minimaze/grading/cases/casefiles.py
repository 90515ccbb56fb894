"""Read one `.test` file and its `.solution`, for each of the courses' three test classes."""

import ast
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from minimaze.common.files import read_text
from minimaze.common.options import OptionError, parse_options
from minimaze.diagnosis.state_trees import StateTree
from minimaze.errors import LimitError, UnknownNameError, unknown_name
from minimaze.grading.cases import reference
from minimaze.grading.cases.fields import MAX_FILE_BYTES, Fields, plain
from minimaze.grading.cases.suite import (
    Case,
    GameCase,
    Ghost,
    PlayCase,
    Question,
    Scale,
    TreeCase,
    TurnAnswer,
)
from minimaze.grading.student_file import labels
from minimaze.pacman import Maze
from minimaze.pacman.catalogue import BUILT_IN, find_maze, read_maze
from minimaze.pacman.courses import COURSES, Course
from minimaze.pacman.edition import STUDENT_FILE, read_edition
from minimaze.pacman.maze import shared_maze
from minimaze.pacman.rules import STANDARD_RULES, Rules
from minimaze.search import Node
from minimaze.search.algorithms import TIES, Algorithm, Ties

MAX_AGENTS, MAX_DEPTH, MAX_GAMES = 10, 40, 10_000
MAX_SEED = 2**63
SEARCH_AGENTS: dict[Algorithm, str] = {
    "minimax": "MinimaxAgent",
    "alphabeta": "AlphaBetaAgent",
    "expectimax": "ExpectimaxAgent",
}
COURSE_AGENTS = (*SEARCH_AGENTS.values(), "ReflexAgent", "ContestAgent", "UltimateAgent")
GHOST_PARAMETERS = {
    "RandomGhost": ("index",),
    "DeterministicGhost": ("index",),
    "DirectionalGhost": ("index", "prob_attack", "prob_scaredFlee"),
}
MEASURES = ("score", "wins", "nonTimeout")
# The keys of each test class. COMMON_KEYS are allowed in any file.
TEST_KEYS = {
    "graphgametreetest": "alg depth num_agents start_state initial_state win_states lose_states "
    "successors children nextStates evaluation",
    "pacmangametreetest": "alg depth seed layout layoutName max_points",
    "evalagenttest": "agentName agentArgs layoutName ghosts numGames maxTime randomSeed "
    + " ".join(f"{each}Minimum {each}Thresholds" for each in MEASURES),
}
COMMON_KEYS = "visibility algorithm author comment description diagram name note title"


def read_case(fields: Fields, name: str, home: Path, rules: Rules = STANDARD_RULES) -> Case:
    """Return a test without its solution. Mazes are looked for in `home`/layouts."""
    common: dict[str, Any] = {"name": name, "source": fields.source}
    kind = fields.text("class").lower()
    if kind not in TEST_KEYS:
        raise fields.error(
            "class",
            f"unknown class {fields.text('class')!r}. "
            "Use GraphGameTreeTest, PacmanGameTreeTest or EvalAgentTest.",
        )
    check_keys(fields, f"class disabled {TEST_KEYS[kind]}", home)
    if kind == "evalagenttest":
        return _play_case(fields, home, rules, common)
    common |= {"agent": _class_name(fields, "alg"), "depth": fields.whole("depth", 1, MAX_DEPTH)}
    if kind == "graphgametreetest":
        return TreeCase(tree=_tree(fields), **common)
    maze = shared_maze(Maze(fields.raw("layout"), str(fields.path), fields.line("layout"), rules))
    return GameCase(maze=maze, ghosts=2, seed=fields.whole("seed", -MAX_SEED, MAX_SEED), **common)


def check_keys(fields: Fields, keys: str, home: Path) -> None:
    """Raise an error for a key that is not in `keys`, unless the course's own code reads it."""

    def is_read_by_course(key: str) -> bool:
        files = (path for folder in _course_folders(home) for path in folder.glob("*[cC]lasses.py"))
        quoted = re.compile(f"['\"]{re.escape(key)}['\"]".encode())
        return any(quoted.search(path.read_bytes()) for path in files)

    fields.check_keys(f"{keys} {COMMON_KEYS}".split(), is_read_by_course)


def with_tree_solution(case: TreeCase, test: Fields, solution: Fields) -> TreeCase:
    """Return the test with the action and the states from its solution file."""
    tree = case.tree
    action, generated = solution.text("action"), frozenset(solution.text("generated").split())
    if action not in tree.moves(tree.start):
        raise solution.error(
            "action", f"{tree.start} has no action {action!r} in {test.path.name}."
        )
    states = {tree.start, *(child for moves in tree.branches.values() for child in moves.values())}
    if unknown := generated - states:
        raise solution.error("generated", f"{test.path.name} has no state {min(unknown)!r}.")
    if tree.start not in generated:
        raise solution.error("generated", f"the root, {tree.start}, is left out. Add it.")
    if case.algorithm:
        trace_tree(case, test, case.algorithm, "cut")  # the rule that needs the fewest values
    return replace(case, actions=(action,), generated=generated)


def trace_tree(case: TreeCase, test: Fields, algorithm: Algorithm, ties: Ties) -> Node:
    """Search a test's tree. Raise an error if no right search can finish it."""
    try:
        return reference.search_tree(case.tree, case.depth, algorithm, ties)
    except KeyError as state:
        raise test.error("evaluation", f"the search ends at {state}, so give it a value.") from None
    except LimitError as error:
        raise test.error("depth", str(error)) from None


def with_game_solution(case: GameCase, solution: Fields) -> dict[Course, GameCase]:
    """Return the test with its answers, under each ghost order that reproduces its game."""
    rows = solution.rows("optimalActions")
    case = replace(case, answers=tuple(_answers(solution, *row) for row in rows))
    fits, furthest = {}, 0
    for order in COURSES.values():
        script = (row[0].actions[0] for row in case.answers)

        def choose(state: Any, script: Any = script) -> str | None:
            action = next(script, None)
            return action if action in state.legal_actions() else None

        game = reference.play_out(case, order, choose)
        furthest = max(furthest, game.pacman_moves)
        if game.ending and game.pacman_moves == len(rows):
            fits[order] = replace(case, moves=tuple(game.moves))
    if not fits:
        raise solution.error_at(
            rows[min(furthest, len(rows) - 1)][0] if rows else solution.line("optimalActions"),
            "these actions do not play the test's game to its end, in either course's ghost "
            "order. Write the file again with --generate-solutions.",
        )
    if len({each.moves for each in fits.values()}) > 1:  # only the counts of states can tell
        return {order: each for order, each in fits.items() if fitting_ties(each)} or fits
    return fits


def fitting_ties(case: Case) -> set[Ties]:
    """Return the tie rules under which our search generates the states of the test's solution."""
    return {ties for ties in TIES if _reproduces(case, ties)}


def _reproduces(case: Case, ties: Ties, with_actions: bool = False) -> bool:
    """Return whether our search, with this tie rule, gives the test's solution."""
    if isinstance(case, GameCase) and case.algorithm:
        for state, row in zip(reference.pacman_turns(case), case.answers, strict=True):
            plies = case.depth * state.num_agents
            trace = reference.search_position(state, plies, case.algorithm, ties)
            if reference.distinct_states(trace) != row[0].states:
                return False
            if with_actions and set(row[0].actions).isdisjoint(reference.tied_actions(trace)):
                return False
    elif isinstance(case, TreeCase) and case.algorithm:
        try:
            trace = reference.search_tree(case.tree, case.depth, case.algorithm, ties)
        except KeyError:
            return False
        is_best = not with_actions or case.actions[0] in reference.tied_actions(trace)
        return is_best and reference.generated(trace) == case.generated
    return True  # there is no search to compare


def why_broken(case: Case, question: Question, ties: Ties | None) -> str:
    """Return a message if no right search passes a course's test, or else an empty string.

    `ties` is the folder's tie rule. A test that needs the other rule is broken only if
    another test of the same agent in its question needs the folder's rule.
    """

    def passes(test: Case, rule: Ties) -> bool:
        return _reproduces(test, rule, with_actions=True)

    usual, other = sorted(TIES, key=lambda rule: rule != ties)
    if not question.folder or passes(case, usual):  # our own tests are made by our search
        return ""
    siblings = (each for each in question.cases if each.agent == case.agent)
    if passes(case, other) and not any(passes(s, usual) and not passes(s, other) for s in siblings):
        return ""
    return (
        f"the test {case.name} is broken: a right search does not pass it. The instructor can "
        f"write its solution again with `minimaze grade -t {case.name} --generate-solutions`."
    )


def named_maze(name: str, home: Path, rules: Rules) -> tuple[Maze, str]:
    """Return the maze, and a note if the drawing is ours and not the course's."""
    note = f"layouts/ has no {name}.lay, so this is minimaze's drawing of it. Scores will differ"
    ours = (path := find_maze(name, home)).parent == BUILT_IN
    return read_maze(path, rules), f"{note} from those on a course's own maze." if ours else ""


def _answers(solution: Fields, line: int, text: str) -> tuple[TurnAnswer, ...]:
    try:
        row = tuple(TurnAnswer(actions, int(states)) for actions, states in json.loads(text))
        lists = [each.actions for each in row]
        if row and all(isinstance(a, list) and a and set(map(type, a)) == {str} for a in lists):
            return row
    except (ValueError, TypeError, OverflowError, RecursionError):
        pass
    raise solution.error_at(line, 'write each step like [[["West"], 59], [["West"], 35]].')


def _class_name(fields: Fields, key: str) -> str:
    if not (name := fields.text(key)).isidentifier():
        raise fields.error(
            key, f"{name!r} is not the name of a class. Write one like MinimaxAgent."
        )
    return next((each for each in COURSE_AGENTS if each.lower() == name.lower()), name)


def _tree(fields: Fields) -> StateTree:
    key = fields.spelling("successors", "children", "nextStates")
    branches: dict[str, dict[str, str]] = {}
    for line, text in fields.rows(key):
        if len(words := text.split()) != 3:
            raise fields.error_at(line, f"cannot read {text!r}. Write: parent action child.")
        branches.setdefault(words[0], {})[words[1]] = words[2]
    scores = {}
    for line, text in fields.rows("evaluation"):
        if len(words := text.split()) != 2:
            raise fields.error_at(line, f"cannot read {text!r}. Write: state value.")
        scores[words[0]] = fields.number(words[1], line)
    start = fields.text(start_key := fields.spelling("start_state", "initial_state"))
    wins, losses = fields.text("win_states").split(), fields.text("lose_states").split()
    if start not in branches or start in wins + losses:
        raise fields.error(start_key, f"there is no move to make at {start!r}. Name the root.")
    return StateTree(
        fields.whole("num_agents", 1, MAX_AGENTS), start, branches, wins, losses, scores
    )


def _play_case(fields: Fields, home: Path, rules: Rules, common: dict[str, Any]) -> PlayCase:
    try:
        options = parse_options(fields.text("agentArgs", ""))
        maze, note = named_maze(fields.text("layoutName"), home, rules)
    except OptionError as error:
        raise fields.error("agentArgs", str(error)) from None
    except UnknownNameError as error:
        raise fields.error("layoutName", str(error)) from None
    games, in_time = fields.whole("numGames", 1, MAX_GAMES), _scale(fields, "nonTimeout")
    # Courses disable a threshold by setting it above the number of games.
    in_time = in_time._replace(thresholds=tuple(t for t in in_time.thresholds if t <= games))
    return PlayCase(
        agent=_class_name(fields, "agentName"),
        options=options,
        maze=maze,
        note=note,
        ghosts=_read_ghosts(fields, home),
        games=games,
        seed=fields.whole("randomSeed", -MAX_SEED, MAX_SEED),
        seconds=fields.whole("maxTime", 1, 86_400),
        score=_scale(fields, "score"),
        wins=_scale(fields, "wins"),
        in_time=in_time,
        **common,
    )


def _scale(fields: Fields, measure: str) -> Scale:
    key = f"{measure}Minimum"
    minimum = fields.number(fields.text(key), fields.line(key)) if key in fields else None
    return Scale(minimum, fields.numbers(f"{measure}Thresholds"))


def _read_ghosts(fields: Fields, home: Path) -> tuple[Ghost, ...]:
    """Parse a list such as `[RandomGhost(1), ShyGhost(2, reach=3)]`, without running it."""
    folders = [fields.path.parent / "..", *_course_folders(home)]
    try:
        listing = ast.parse(fields.text("ghosts"), mode="eval").body
        if isinstance(listing, ast.List):
            return tuple(_ghost(call, n, folders) for n, call in enumerate(listing.elts, start=1))
    except (SyntaxError, ValueError, TypeError, LookupError, RecursionError, MemoryError):
        pass
    raise fields.error(
        "ghosts",
        "write the ghosts like [RandomGhost(1), DirectionalGhost(2)], numbered from 1. "
        f"The classes are {', '.join(GHOST_PARAMETERS)}, and your own in a Python 3 file such as "
        "myGhostAgents.py beside the tests.",
    )


def named_ghost(kind: str, home: Path) -> Ghost:
    """Return one of our ghosts, or one from a *gents.py in `home`, with no arguments."""
    try:
        return Ghost(
            kind, {}, "" if kind in GHOST_PARAMETERS else _own_ghost(kind, _course_folders(home))[0]
        )
    except (LookupError, SyntaxError):
        own = "Your own goes in a Python 3 file such as myGhostAgents.py."
        raise UnknownNameError(f"{unknown_name('ghost', kind, GHOST_PARAMETERS)} {own}") from None


def _course_folders(home: Path) -> list[Path]:
    """Return the course's folder, and the folder to which adoption moved its engine."""
    return [home, home / read_edition(home).old_engine]


def _ghost(call: ast.expr, index: int, folders: list[Path]) -> Ghost:
    """Read one call, such as `RandomGhost(1)`. `_read_ghosts` reports any error."""
    if not isinstance(call, ast.Call):
        raise ValueError
    kind = ast.unparse(call.func).rpartition(".")[2]
    source, names = (
        ("", GHOST_PARAMETERS[kind]) if kind in GHOST_PARAMETERS else _own_ghost(kind, folders)
    )
    spellings = {plain(name): name for name in names}
    given = {names[place]: value for place, value in enumerate(call.args)}
    given |= {spellings[plain(keyword.arg or "")]: keyword.value for keyword in call.keywords}
    arguments = {name: ast.literal_eval(value) for name, value in given.items()}
    if arguments.pop(names[0]) != index:
        raise ValueError
    if source and {*map(type, arguments.values())} <= {int, float, bool, str, type(None)}:
        return Ghost(kind, arguments, source)
    if not all(0 <= float(chance) <= 1 for chance in arguments.values()):
        raise ValueError
    return Ghost(kind, {name: float(chance) for name, chance in arguments.items()})


def _own_ghost(kind: str, folders: list[Path]) -> tuple[str, tuple[str, ...]]:
    """Return the text of the file that defines the class, and its constructor's parameters."""
    for path in (path for folder in folders for path in sorted(folder.glob("[!.]*gents.py"))):
        if labels(path.name, STUDENT_FILE):
            continue
        if f"class {kind}" in (source := read_text(path, MAX_FILE_BYTES)):
            classes = {c.name: c for c in ast.parse(source).body if isinstance(c, ast.ClassDef)}
            if kind in classes:
                return source, _ghost_parameters(kind, classes)
    raise LookupError


def _ghost_parameters(kind: str, classes: dict[str, ast.ClassDef]) -> tuple[str, ...]:
    if kind not in classes:
        return GHOST_PARAMETERS.get(kind, ("index",))
    for member in classes[kind].body:
        if isinstance(member, ast.FunctionDef) and member.name == "__init__":
            return tuple(each.arg for each in member.args.args[1:] + member.args.kwonlyargs)
    return _ghost_parameters(ast.unparse(classes[kind].bases[0]).rpartition(".")[2], classes)
