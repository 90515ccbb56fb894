"""Writing `.solution` files with our reference search."""

import json
from collections.abc import Mapping
from pathlib import Path

from minimaze.common.files import write_file
from minimaze.common.progress import notice
from minimaze.errors import MinimazeError
from minimaze.grading.cases import casefiles, reference
from minimaze.grading.cases.fields import Fields, format_fields
from minimaze.grading.cases.folder import ASK_FOR_COURSE, Folder, entry, rules_note
from minimaze.grading.cases.suite import Case, GameCase, TreeCase
from minimaze.pacman import Ending, PacmanState
from minimaze.pacman.courses import COURSES, Course
from minimaze.search.algorithms import TIES, Algorithm, Ties

MAX_STEPS = 2_000


def write_solutions(folder: Folder, tests: list[Path], course: Course | None) -> list[Path]:
    """Write the solutions of these tests. After an error, none is written.

    If `course` is None, follow the rules of the folder's other solutions.
    """
    ties = course.ties if course else folder.ties
    order = course or folder.ghost_order
    if (folder.ties or ties, folder.ghost_order or order) != (ties, order):
        earlier = rules_note(folder.ties, folder.ghost_order)
        notice(f"warning: --course differs from the rules of the solutions so far.\n{earlier}")
    texts = {}
    for path in tests:
        case, fields = folder.read(path)
        rules = [ties] if ties else TIES if case.algorithm == "alphabeta" else TIES[:1]
        orders = [order] if order else COURSES.values()
        solutions = (_solve(case, fields, t, o).items() for t in rules for o in orders)
        versions = {
            format_fields({folder.edition.spell(k): v for k, v in each}) for each in solutions
        }
        if len(versions) > 1:
            raise MinimazeError(f"the solution of {path} depends on the course. {ASK_FOR_COURSE}")
        heading = f"# The solution of {case.name}, from minimaze's search.\n"
        texts[entry(path.parent, f"{path.stem}.solution")] = heading + versions.pop()
    for path, text in texts.items():
        write_file(path, text)
    return list(texts)


def _solve(case: Case, fields: Fields, ties: Ties, order: Course) -> Mapping[str, object]:
    """Return the keys and values of a test's solution file."""
    if not isinstance(case, TreeCase | GameCase):
        return {}
    if not case.algorithm:
        raise fields.error(
            "alg",
            "use MinimaxAgent, AlphaBetaAgent or ExpectimaxAgent, or add a line such as "
            'algorithm: "alphabeta".',
        )
    if isinstance(case, GameCase):
        return _solve_game(case, case.algorithm, fields, ties, order)
    trace = casefiles.trace_tree(case, fields, case.algorithm, ties)
    states = " ".join(sorted(reference.generated(trace)))
    return {"action": reference.tied_actions(trace)[0], "generated": states}


def _solve_game(
    case: GameCase, algorithm: Algorithm, fields: Fields, ties: Ties, order: Course
) -> Mapping[str, object]:
    optimal, other_depth, part_round = [], [], []

    def choose(state: PacmanState) -> str:
        def actions(*plies: int) -> str:
            rows = (reference.course_answers(state, max(1, n), algorithm, ties) for n in plies)
            return json.dumps([answer.actions for row in rows for answer in row])

        agents = state.num_agents
        plies = case.depth * agents
        answers = reference.course_answers(state, plies, algorithm, ties)
        optimal.append(json.dumps(answers))
        # We never read these two, but the courses' own graders need them.
        other_depth.append(actions(plies - agents, plies + agents))
        part_round.append(actions(plies - agents + 1))
        return answers[0].actions[0]

    if reference.play_out(case, order, choose, MAX_STEPS).ending is Ending.MOVE_LIMIT:
        raise fields.error("seed", f"the game lasts over {MAX_STEPS:,} moves. Try another seed.")
    return {
        "optimalActions": optimal,
        "altDepthActions": other_depth,
        "partialPlyBugActions": part_round,
    }
