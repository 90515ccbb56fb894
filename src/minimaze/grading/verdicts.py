"""Grade a search: on a tree, or at each turn of a fixed game."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from minimaze.diagnosis.state_trees import StateTree
from minimaze.errors import LimitError
from minimaze.grading.cases import reference
from minimaze.grading.cases.suite import TREE_SECONDS, VISIBLE, Case, GameCase, TreeCase
from minimaze.grading.pictures import TreePicture, tree_picture
from minimaze.grading.process import Fault, Reply, Student
from minimaze.grading.results import CodeError, Verdict

MAX_LISTED_STATES = 8


def ask_tree(student: Student, agent: str, tree: StateTree, depth: int) -> Reply:
    """Run the student's agent on a tree."""
    return student.ask("tree", TREE_SECONDS, agent=agent, depth=depth, tree=vars(tree))


def fault_verdict(case: Case, fault: Fault) -> Verdict:
    """Return the failed verdict for a crash, a time-out or another fault."""
    error = CodeError(fault.file, fault.line, fault.error)
    return Verdict(case.name, False, fault.message.splitlines(), fault.kind, error=error)


def judge_tree(case: TreeCase, student: Student) -> Verdict:
    """Compare the student's action and generated states with the right ones."""
    reply = ask_tree(student, case.agent, case.tree, case.depth)
    if reply.fault:
        return replace(fault_verdict(case, reply.fault), picture=_picture(case, reply))
    action, generated = reply.result["action"], set(reply.result["generated"])
    problems = []
    if action not in case.actions:
        problems.append(f"Returned {reply.result['shown']}, not {' or '.join(case.actions)}.")
    if extra := generated - case.generated:
        problems.append(f"Generated states that a right search does not: {_list_states(extra)}.")
        if case.tree.open_ended and any("+" in state for state in extra):
            problems.append("A name such as c1+2 means two moves past the leaf c1.")
    if missing := case.generated - generated:
        problems.append(f"Never generated: {_list_states(missing)}.")
    verdict = Verdict(case.name, not problems, problems)
    if problems:
        verdict.picture = _picture(case, reply)
    if problems and not (extra or missing) and action in _best_actions(case):
        verdict.equally_good = True
        problems.append(
            f"{action} is equally good, but this course's test accepts only {case.actions[0]}. "
            "Among equal actions, keep the first."
        )
    return verdict


def _picture(case: TreeCase, reply: Reply) -> TreePicture | None:
    """Return the drawing of a failed test's tree, unless the test is hidden."""
    generated = set(reply.result.get("generated", ()))
    if case.visibility != VISIBLE or len(generated) < 2:
        return None
    right = dict.fromkeys(case.generated)
    return tree_picture(case.tree, right, generated, set(reply.result.get("evaluated", ())))


def judge_game(case: GameCase, student: Student) -> Verdict:
    """Compare the student's action and number of states with the right ones, at each turn."""
    reply = student.ask(
        "turns",
        case.seconds,
        agent=case.agent,
        depth=case.depth,
        maze=str(case.maze),
        ghosts=case.ghosts,
        seed=case.seed,
        moves=case.moves,
        most_states=[max(answer.states for answer in row) for row in case.answers],
    )
    if reply.fault:
        return fault_verdict(case, reply.fault)
    # Each column of `answers` is one right way to search, such as with Stop or without it.
    ways = set(range(len(case.answers[0])))
    for number, (step, row) in enumerate(zip(reply.result["steps"], case.answers, strict=True)):
        matching = {way for way, answer in enumerate(row) if step["action"] in answer.actions}
        ways = ways & matching if case.one_way else matching
        if all(step["states"] != answer.states for answer in row):
            counts = " or ".join(dict.fromkeys(str(answer.states) for answer in row))
            problem = f"generated {step['states']} distinct states, not {counts}"
            return _at_step(case, number, problem)
        if not ways:
            return _wrong_action(case, number, step, equally_good=bool(matching))
    return Verdict(case.name, True)


def _wrong_action(case: GameCase, number: int, step: dict[str, Any], equally_good: bool) -> Verdict:
    if equally_good:
        problem = (
            f"returned {step['shown']}, which is equally good. But this course's test wants the "
            "best actions with Stop at every move, or those without Stop at every move"
        )
    else:
        best = dict.fromkeys(action for each in case.answers[number] for action in each.actions)
        problem = f"returned {step['shown']}, not {' or '.join(best)}"
    verdict = _at_step(case, number, problem)
    verdict.equally_good = equally_good
    return verdict


def _at_step(case: GameCase, number: int, problem: str) -> Verdict:
    state = next(islice(reference.pacman_turns(case), number, None))
    headline = f"At move {number + 1}, at depth {case.depth}, your search {problem}."
    return Verdict(case.name, False, [headline, *str(state).splitlines()])


def _best_actions(case: TreeCase) -> list[str]:
    with suppress(KeyError, LimitError):  # states that are pruned may have no value
        if case.algorithm:
            return reference.best_actions(case.tree, case.depth, case.algorithm)
    return []


def _list_states(states: Collection[str]) -> str:
    """Return the first few names in order, and how many more there are."""
    more = f" and {len(states) - MAX_LISTED_STATES} more" if len(states) > MAX_LISTED_STATES else ""
    return " ".join(sorted(states)[:MAX_LISTED_STATES]) + more
