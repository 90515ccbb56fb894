"""Questions about a recorded run: where a value came from, and which test decided a step."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from minimaze.course.game import Agent
from minimaze.course.names import edition_in_use
from minimaze.diagnosis.search.messages import Task
from minimaze.diagnosis.search.program import LOOPS, Program
from minimaze.diagnosis.search.recording import NO_VALUE, Call, Recorder, Step, is_docstring
from minimaze.diagnosis.search.runs import VALUING, Run
from minimaze.diagnosis.search.words import agent_name, holds, is_huge, is_state, members, show
from minimaze.diagnosis.treestate import Use

Item = TypeVar("Item")
Suspect = Step | ast.AST | None


@dataclass(frozen=True)
class Finding:
    """A mistake that was seen at a state and a time, with the places that may have caused it.

    `id` follows from what the search did, so it holds whichever suspect is the cause.
    """

    id: str | None
    facts: Sequence[str]  # one or two short sentences
    state: str
    time: int
    suspects: Sequence[Suspect]  # the likeliest first; None is skipped
    is_sure: bool = False  # the first suspect is the cause, even if another change would help
    is_gap: bool = False  # the first suspect is only beside the place where a line is missing
    hint: str = ""

    @property
    def nodes(self) -> list[Any]:
        return [each.node if isinstance(each, Step) else each for each in self.suspects if each]


@dataclass
class Habits:
    """What the agent does on all the probes together."""

    sides_that_cut: set[bool]  # True for the ghosts
    moves_searched: dict[tuple[int, int], list[int]]  # by the number of agents and the depth

    @property
    def returns_at_once(self) -> bool:
        return all(moves == [] for moves in self.moves_searched.values())


class Trace:
    """One run, with everything that the student's code did in it."""

    def __init__(
        self, program: Program, task: Task, run: Run, recorder: Recorder, habits: Habits
    ) -> None:
        self.program, self.task, self.run, self.habits = program, task, run, habits
        self.probe, self.root = run.probe, run.tree.start
        self.steps = recorder.steps[run.began :]
        self.calls = [c for c in recorder.calls if c.steps and c.steps[0].time >= run.began]
        self.failed = recorder.failed[1] if recorder.failed and run.error else None
        self.end = len(recorder.steps)
        self.top = first(call for call in self.calls if call.state)
        self._follow_moves_made_inside()

    def _follow_moves_made_inside(self) -> None:
        """Put a call at the successor if it is given an action, makes it, and goes on there."""
        events = [(e.use, e.state, e.step.call) for e in self.run.events if e.step]
        for call in self.calls:
            given = list(members(list(call.arguments.values())))
            made = [state for use, state, by in events if by is call and use is Use.GENERATE]
            if call.caller and not any(map(is_state, given)):
                call.state = call.caller.state
            elif any(
                u is not Use.GENERATE and [s] == made and call in c.stack() for u, s, c in events
            ):
                moves = self.run.tree.moves(call.state)
                arguments = call.arguments.values()  # a list of actions to try does not count
                is_given = any(isinstance(each, str) and each in moves for each in arguments)
                call.state = made[0] if is_given else call.state

    @cached_property
    def is_negamax(self) -> bool:
        """Whether the code has a way to change the sign of a value, or of alpha and beta."""
        return any(map(changes_sign, self.steps))

    def uses_of(self, state: str, *uses: Use) -> list[Step]:
        return [e.step for e in self.run.events if e.step and e.state == state and e.use in uses]

    def generation(self, state: str) -> Step | None:
        return first(self.uses_of(state, Use.GENERATE))

    def evaluation(self, state: str) -> Step | None:
        """Return the search's call of the evaluation function on a state."""
        step = first(self.uses_of(state, *VALUING))
        return step and outside_evaluation(step)

    def calls_at(self, state: str) -> list[Call]:
        return [call for call in self.calls if call.state == state]

    def steps_at(self, state: str) -> list[Step]:
        return [step for step in self.steps if step.call.state == state]

    def visit(self, state: str) -> Call | None:
        """Return the outermost call that searched or evaluated a state, to return its value."""
        steps = [*filter(None, map(self.generation, self.probe.children(state)))]
        steps += self.uses_of(state, *VALUING)
        calls = [call for step in steps[:1] for call in step.call.stack() if call.state == state]
        calls = calls or [each for each in self.calls_at(state) if self.probe.searched(state)][:1]
        return first(call for call in calls[::-1] if not call.is_generator)

    def entry(self, state: str) -> Step | None:
        """Return the step, in the parent's call, that began to search or evaluate a state."""
        call = self.visit(state) or first(self.calls_at(state))
        return call.site if call else self.evaluation(state)

    def loop_over(self, child: str) -> tuple[Call, ast.For | ast.While] | None:
        """Return the loop that takes in a child's value, and could stop before the next child."""
        entry = self.entry(child) or self.generation(child)
        if not entry:
            return None
        later = (step for step in self.steps_at(entry.call.state) if step.time > entry.time)
        for step in (*way_in(entry), *later):
            if not step.call.is_generator and (loop := self.loop_around(step)):
                return step.call, loop
        return None

    def loop_around(self, step: Step) -> ast.For | ast.While | None:
        within = self.program.within(step.node)
        return first(o for o, part in within if isinstance(o, LOOPS) and part in o.body)

    def ending(self, call: Call) -> ast.stmt:
        """Return a call's `return`, or else the line after which one is missing."""
        last = last_statement(call)
        loop = None if call.returned else self.loop_around(last)
        return last_line(loop) if loop else self.program.statement(last.node)

    def guards(self, step: Step) -> list[Step]:
        """Return the tests of the branches around a step, from the inside out."""
        tests = [
            outer.test
            for outer, part in self.program.within(step.node)
            if isinstance(outer, ast.If | ast.IfExp | ast.While) and part is not outer.test
        ]
        before = [each for each in reversed(step.call.steps) if each.time <= step.time]
        return [found for test in tests if (found := first(s for s in before if s.node is test))]

    def tests(self, since: int, until: int) -> list[Step]:
        """Return the tests that were made between two times, the latest first."""
        return [s for s in reversed(self.steps) if since <= s.time <= until and self.is_test(s)]

    def is_test(self, step: Step) -> bool:
        parent = self.program.parents[step.node]
        return getattr(parent, "test", None) is step.node or step.node in getattr(parent, "ifs", ())

    def is_end_test(self, test: Step) -> bool:
        """Return whether a test chooses between evaluating a state and searching it."""
        branch: Any = self.program.parents[test.node]
        if isinstance(branch, ast.IfExp):
            lines = [branch.body, branch.orelse]
        else:
            lines = [*getattr(branch, "body", ()), *getattr(branch, "orelse", ())]
        names = "evaluationFunction", "scoreEvaluationFunction", "getScore"
        evaluates = any(mentions(line, *names) for line in lines if not hasattr(line, "orelse"))
        return evaluates or depends_on(test, Use.IS_OVER)

    def is_stored(self, step: Step) -> bool:
        return isinstance(self.program.parents[step.node], ast.Assign | ast.AnnAssign)

    # Sentences name a state or a value only through these, so that all they say is in the drawing.

    def name(self, state: str) -> str:
        is_drawn = self.probe.parent(state) in self.probe.right and "+" not in state
        return f"state {state}" if is_drawn or state == self.root else "a state below the tree"

    def turn(self, state: str) -> str:
        if self.run.tree.is_over(state):
            return f"{self.name(state)} (the game is over)"
        return f"{self.name(state)} ({agent_name(self.probe.mover(state))} to move)"

    def show(self, value: Any) -> str:
        if is_state(value):
            return self.name(value._name)
        drawn = {
            move for state in self.probe.right for move in self.run.tree.branches.get(state, ())
        }
        for each in members(value):
            if is_state(each) and "+" in each._name:
                return f"a {type(value).__name__}"
            if isinstance(each, str) and each == "On" and each not in drawn:
                return "an action from below the tree" if each is value else "a pair"
        return show(value)

    def worth(self, state: str) -> str:
        """Return a state's value in words. After a cut it is only a bound."""
        right = self.probe.right[state]
        bound = "at most " if right.high == right.value else "at least "
        return ("" if right.low == right.high else bound) + show(right.value)


def first(found: Iterable[Item]) -> Item | None:
    return next(iter(found), None)


def way_in(step: Step) -> Iterator[Step]:
    """Yield a step, and the calls that led to it at the same state."""
    here: Step | None = step
    while here and here.call.state == step.call.state:
        yield here
        here = here.call.site


def is_evaluation(call: Call) -> bool:
    """Return whether a call is of an evaluation function: it gets only a state, and no search."""
    given = [value for value in call.arguments.values() if not isinstance(value, Agent)]
    if len(given) != 1 or not is_state(given[0]):
        return False
    searches = any(step.use is Use.GENERATE for step in call.steps)
    is_inner = bool(call.caller and call.caller.state)
    return is_inner and not searches and all(_only_values(each) for each in call.called)


def _only_values(call: Call) -> bool:
    """Return whether a helper of an evaluation function is no part of a search."""
    searches = any(step.use in (Use.ACTIONS, Use.GENERATE, Use.IS_OVER) for step in call.steps)
    return not searches or is_evaluation(call)


def outside_evaluation(step: Step) -> Step:
    """Return the call of the evaluation function that a step is inside, or else the step."""
    calls = [c for c in step.call.stack() if c.site and c.state == step.call.state]
    sites = [call.site for call in calls if call.site and is_evaluation(call)]
    return sites[-1] if sites else step


def last_statement(call: Call) -> Step:
    return next((s for s in call.steps[::-1] if isinstance(s.node, ast.stmt)), call.steps[0])


def last_line(node: ast.AST) -> ast.stmt:
    """Return the last statement in a block of code. A missing line belongs after it."""
    return max((n for n in ast.walk(node) if isinstance(n, ast.stmt)), key=lambda n: n.lineno)


def innermost(call: Call) -> Call:
    """Return the call at the same state whose result this one only hands on."""
    inner = call.returned and call.returned.callee
    is_handed_on = inner and inner.state == call.state and not is_evaluation(inner)
    return innermost(inner) if inner and is_handed_on else call


def leaves_loop(node: ast.AST) -> bool:
    """Return whether a node is an `if` that can break or return."""
    lines = node.body + node.orelse if isinstance(node, ast.If) else []
    return any(isinstance(line, ast.Break | ast.Return) for line in lines)


def first_line(call: Call) -> ast.AST | None:
    body = getattr(call.function, "body", None)
    return first(s for s in body if not is_docstring(s)) if isinstance(body, list) else body


def inside(step: Step) -> Iterator[Step]:
    yield step
    for part in step.parts:
        yield from inside(part)


def history(step: Step) -> list[Step]:
    """Return a step and all that its value was made from, but not inside other states' calls."""
    found, known = [step], {step}
    for each in found:
        if each is step or not each.callee or each.callee.state == each.call.state:
            found += [source for source in each.parts + each.sources if source not in known]
            known.update(each.parts + each.sources)
    return found


def comparisons(test: Step) -> list[Step]:
    """Return the comparisons that a test made, itself or through a helper or a variable."""
    found = []
    for step in inside(test):
        if isinstance(step.node, ast.Compare):
            found.append(step)
        elif isinstance(step.value, bool):
            found += [each for source in step.sources for each in comparisons(source)]
    return found


def deciding_part(test: Step) -> Step:
    """Return the part of a test that settled it, looking into helpers and variables."""
    if isinstance(test.node, ast.BoolOp) or has_operator(test, ast.Not):
        return deciding_part(test.parts[-1])
    if test.sources and not isinstance(test.sources[-1].node, ast.Constant | ast.stmt):
        return deciding_part(test.sources[-1])
    return test


def is_literal(step: Step) -> bool:
    """Return whether a number is written in the code, as `0`, `-1` or `float("inf")` is."""
    is_signed = has_operator(step, ast.USub) and is_literal(step.parts[0])
    return is_signed or isinstance(step.node, ast.Constant) or is_huge(step.value)


def changes_sign(step: Step) -> bool:
    """Return whether a step negates a variable or a result, or multiplies a value by 1 or -1."""
    if has_operator(step, ast.USub):
        return isinstance(step.value, float) and not is_literal(step.parts[0])
    is_product = has_operator(step, ast.Mult) and isinstance(step.value, float)
    return is_product and any(type(p.value) is int and abs(p.value) == 1 for p in step.parts)


def has_operator(step: Step, *operators: type) -> bool:
    return isinstance(getattr(step.node, "op", None), operators)


def calls_builtin(step: Step, *names: str) -> bool:
    """Return whether a step calls one of Python's own functions or methods, such as `max`."""
    function = step.parts[0].value if isinstance(step.node, ast.Call) and step.parts else None
    is_own = getattr(function, "__module__", None) in (None, "builtins", "random")
    return callable(function) and is_own and getattr(function, "__name__", "") in names


def mentions(node: ast.AST, *names: str) -> bool:
    """Return whether some code has one of these names of the course's API."""
    spelt = {*names, *map(edition_in_use().spell, names)}
    return any((getattr(n, "attr", None) or getattr(n, "id", "")) in spelt for n in ast.walk(node))


def ingredients(step: Step) -> list[Step]:
    """Return a step and all that went into its value, other than through a state."""
    found, known = [step], {step}
    for each in found:
        # A remainder or a range is an agent's number, whatever it was worked out from.
        is_turn = has_operator(each, ast.Mod) or isinstance(each.value, range)
        if not (is_state(each.value) or each.use or (is_turn and each is not step)):
            parts = each.parts[1:] if isinstance(each.node, ast.IfExp) else each.parts
            new = each.sources if each.callee else parts + each.sources
            found += [source for source in new if source not in known]
            known.update(new)
    return found


def depends_on(step: Step, use: Use) -> bool:
    return any(each.use is use for each in ingredients(step))


def depends_on_depth(step: Step) -> bool:
    """Return whether the agent's `depth` went into a value."""
    return any(getattr(each.node, "attr", "") == "depth" for each in ingredients(step))


def trail(step: Step, value: Any = NO_VALUE, in_search: bool = True) -> list[Step]:
    """Return the steps that handed a value on unchanged, back to the one that made it.

    With `in_search`, it does not go into a constructor or the top level of the file.
    """
    value = step.value if value is NO_VALUE else value
    path = [step]
    while not _computes(step):
        parts = [] if step.callee else step.parts
        if isinstance(step.node, ast.Subscript | ast.BinOp) and not isinstance(step.value, list):
            parts = parts[:1]
        elif isinstance(step.node, ast.Expr):
            parts = step.parts[0].parts
        elif isinstance(step.node, ast.Call) and parts:
            parts = parts[0].parts + parts[1:]  # with the object whose method it is
        options = [each for each in step.sources + parts if each not in path]
        earlier = first(each for each in reversed(options) if holds(each.value, value))
        earlier = earlier or first(s for s in step.sources if s.value is NO_VALUE and s in options)
        if not earlier or (in_search and not earlier.call.state):
            break
        path.append(step := earlier)
    return path


def _computes(step: Step) -> bool:
    """Return whether a step makes a new number by arithmetic."""
    if isinstance(step.node, ast.AugAssign):
        return not isinstance(step.parts[0].value, list | tuple)
    is_unchanged = has_operator(step, ast.Mod) and step.parts[0].value == step.value
    is_arithmetic = isinstance(step.node, ast.BinOp) and not isinstance(step.value, list | tuple)
    return is_arithmetic and not is_unchanged
