"""Finding a search's mistakes: run the probes, record one that fails, and try changes to lines.

This runs in the student's process. Work is counted, never timed, so every machine agrees.
"""

import ast
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import ModuleType

from minimaze.common.words import listed
from minimaze.diagnosis.search.findings import first_finding
from minimaze.diagnosis.search.flow import (
    Finding,
    Habits,
    Trace,
    first,
    inside,
    is_evaluation,
    is_literal,
)
from minimaze.diagnosis.search.messages import Answer, Located, Task
from minimaze.diagnosis.search.program import Program
from minimaze.diagnosis.search.recording import NO_VALUE, RECORDER, Endless, Recorder, Step
from minimaze.diagnosis.search.replay import replay
from minimaze.diagnosis.search.runs import Aspect, Probe, Run, moves_searched
from minimaze.diagnosis.search.trials import Change, Changes
from minimaze.diagnosis.search.words import code, is_number, show
from minimaze.diagnosis.treestate import Use

MAX_MISTAKES, MAX_RECORDINGS = 3, 8
WORK, WORK_PER_CHANGE = 400_000, 1_000  # in lines of the student's code
# A wrong value cannot cause these, so they may be told before an earlier mistake is fixed.
INDEPENDENT = {
    "action-order", "eager-successors", "evaluation-ignored", "fixed-ending", "no-terminal-test",
    "tie-rule", "wrong-state",
}  # fmt: skip
MOVING = Use.ACTIONS, Use.GENERATE
Faults = dict[Probe, Aspect]


@dataclass
class Trial:
    """A change that helped, and the faults that are left with it."""

    change: Change
    left: Faults

    @property
    def rank(self) -> tuple[Aspect, int]:
        """Higher is better: a later first fault, and then fewer faults."""
        return min(self.left.values(), default=Aspect.NOTHING), -len(self.left)


def find_mistakes(module: ModuleType, task: Task, probe_sets: list[list[Probe]]) -> Answer:
    """Return the agent's mistakes. There is a set of probes for each tie rule that may be used."""
    finders = [Finder(module, task, probes) for probes in probe_sets]
    results = [(finder, finder.faults()) for finder in finders]
    finder, faults = min(results, key=lambda result: len(result[1]))
    crashes = set(finder.crashing)
    mistakes, fixes_all = finder.mistakes(faults)
    lines = finder.explained | (crashes if fixes_all else set())
    return Answer(mistakes[:MAX_MISTAKES], finders.index(finder), sorted(lines))


def walk_through(module: ModuleType, task: Task, probe: Probe) -> Answer:
    """Return the replay of one search, whether it is right or not, as a mistake with no line."""
    trace = Finder(module, task, []).record(probe)
    return Answer([Located(None, "", "", None, "", replay=replay(trace))])


class Finder:
    def __init__(self, module: ModuleType, task: Task, probes: list[Probe]) -> None:
        self.program, self.task, self.probes = Program(module), task, probes
        self.recorder = Recorder(self.program, task.patience)
        self.habits = Habits(set(), {})
        self.work_left, self.recordings_left = WORK, MAX_RECORDINGS
        self.reach: dict[Probe, int] = {}  # how many states came before a wrong turn
        self.crashing: set[int] = set()  # the lines at which any run has raised an exception
        self.explained: set[int] = set()  # those of them that a finding has explained

    def faults(self) -> Faults:
        """Run every probe, and return what is wrong with each that fails."""
        module = self.program.load()
        faults: Faults = {}
        self.habits = Habits(set(), {})
        for probe in self.probes:
            run = Run(probe).search(module, self.task, self.program)
            self.reach[probe] = len(run.generated) if run.names_wrong_agent else 0
            self.habits.sides_that_cut |= run.sides_that_cut
            frames = traceback.walk_tb(run.error.__traceback__ if run.error else None)
            lines = [line for f, line in frames if f.f_code.co_filename in self.program.paths]
            self.crashing.update(lines[-1:])
            if run.fault is not Aspect.NOTHING:
                faults[probe] = run.fault
            if run.fault is Aspect.CRASH and isinstance(run.error, Endless):
                break  # nothing comes before a crash, and each such run is long
        for probe in self.probes if Aspect.DEPTH in faults.values() else []:
            if probe.aspect is Aspect.CHAINS:
                moves = moves_searched(probe, module, self.task, self.program)
                self.habits.moves_searched[probe.tree.agents, probe.depth] = moves
        return faults

    def record(self, probe: Probe) -> Trace:
        self.recorder.restart()
        module = self.program.load(self.recorder.rewrite, **{RECORDER: self.recorder})
        run = Run(probe, self.recorder).search(module, self.task, self.program)
        return Trace(self.program, self.task, run, self.recorder, self.habits)

    def mistakes(self, faults: Faults, fixed: tuple[str, ...] = ()) -> tuple[list[Located], bool]:
        """Return the mistakes, and whether changing their lines made every search right.

        `fixed` has the lines that trials have changed so far.
        """
        trace, finding = self._first(faults)
        if not trace or not finding:
            return [], not faults
        aspect, habits = faults[trace.probe], self.habits
        if trial := self._best_trial(trace, finding, faults):
            line = self.program.place(trial.change.place)
            with trial.change.applied(self.program):
                left = self.faults() if trial.left else {}
                later, fixes_all = self.mistakes(left, (*fixed, line))
            self.habits = habits
            changed = self.program.statement(trial.change.place)
            is_leading = changed in self._leading(finding, aspect)
            # A change beside a sure cause hides it at best, and what then shows is not to be told.
            is_leading &= not finding.is_sure or finding.nodes[0] in ast.walk(trial.change.old)
            due = Aspect.CHAINS if aspect is Aspect.DEPTH else aspect
            if fixes_all or (is_leading and trial.rank[0] > due > Aspect.CRASH):
                return self._joined(self._locate(trace, finding, trial, fixed), later), fixes_all
        found = self._locate(trace, finding, None, fixed)
        return self._joined(found, list(self._independent(faults, aspect, fixed))), False

    def _leading(self, finding: Finding, aspect: Aspect) -> list[ast.stmt]:
        """Return the suspects at which a change counts even if it leaves other faults."""
        statements = list(dict.fromkeys(map(self.program.statement, finding.nodes)))
        # A wrong agent comes from a call about as often as from the test around that call.
        return statements[: 2 if aspect is Aspect.TURNS else 1]

    def _first(self, faults: Faults) -> tuple[Trace | None, Finding | None]:
        """Record the smallest probe that shows the first fault, and see what goes wrong in it."""
        self.recordings_left -= 1
        if not faults or self.recordings_left < 0:
            return None, None
        # It takes two rounds to see how a count of depth moves.
        probe = min(faults, key=lambda p: (faults[p], faults[p] is Aspect.DEPTH and p.depth < 2))
        trace = self.record(probe)
        finding = first_finding(trace) if trace.run.fault is faults[probe] else None
        if finding and trace.failed:
            self.explained.add(trace.failed.line)
        if finding and trace.run.names_wrong_agent:  # a real maze raises where a tree does not
            self.explained.update(step.line for step in trace.steps if step.use in MOVING)
        return trace, finding

    def _independent(
        self, faults: Faults, after: Aspect, fixed: tuple[str, ...]
    ) -> Iterator[Located]:
        """Yield the later mistakes that an earlier one, still in place, cannot have caused."""
        for aspect in sorted(set(faults.values()) - {Aspect.AGAIN}):
            if aspect > after:
                trace, finding = self._first({p: a for p, a in faults.items() if a is aspect})
                if trace and finding and finding.id in INDEPENDENT:
                    yield self._locate(trace, finding, None, fixed)

    @staticmethod
    def _joined(found: Located, later: list[Located]) -> list[Located]:
        """Add the later mistakes that have a name and a line of their own."""
        told = [found]
        for each in later:
            is_new = all(o.line != each.line and (o.id != each.id or each.fixed) for o in told)
            told += [each] if each.id and is_new else []
        return told

    def _best_trial(self, trace: Trace, finding: Finding, faults: Faults) -> Trial | None:
        """Return a change that fixes everything, or else the best change to the first suspect."""
        changes, statement = Changes(trace), self.program.statement
        nodes = finding.nodes
        if not finding.is_sure:
            ran = [s.node for s in trace.steps[::-1] if s.time <= finding.time and s.call.state]
            nodes = [*nodes, *ran, *changes.parts]
        order = sorted(self.probes, key=lambda p: (p is not trace.probe, p not in faults))
        best: Trial | None = None
        enough = self.work_left // 2  # the rest is for the next mistake
        leading = self._leading(finding, faults[trace.probe])
        suspected = {statement(node) for node in finding.nodes}
        for number, place in enumerate(dict.fromkeys(map(statement, nodes))):
            cures = best and best.rank[0] > faults[trace.probe]
            if best and (self.work_left < enough or (cures and place not in suspected)):
                break
            added = changes.additions(place) if finding.is_gap and not number else ()
            for change in (*added, *changes.of(place)):
                if self.work_left < 0:
                    return best
                trial = self._try(change, order, faults, place in leading and not best)
                if trial and not trial.left:
                    return trial
                if trial and place in suspected and (not best or trial.rank > best.rank):
                    best = trial
        return best

    def _try(
        self, change: Change, order: list[Probe], faults: Faults, may_be_partial: bool
    ) -> Trial | None:
        """Try a change. It must fix the first of the probes, and make none worse."""
        self.work_left -= WORK_PER_CHANGE
        aspect, task = faults[order[0]], replace(self.task, patience=1)
        left: Faults = {}
        with change.applied(self.program):
            try:
                module = self.program.load()
            except Exception:  # not every change leaves a valid program
                return None
            for probe in list(order):
                run = Run(probe).search(module, task, self.program)
                self.work_left -= run.lines_run
                fault = run.fault
                stays = fault is aspect and (probe is order[0] or not may_be_partial)
                is_wrong = fault is not Aspect.NOTHING
                stops_short = is_wrong and len(run.generated) < self.reach.get(probe, 0)
                # A search that crashed may now get far enough to show another mistake.
                # And two mistakes can cancel out, until the first is fixed.
                was_hidden = may_be_partial or (probe in faults and aspect is Aspect.CRASH)
                is_worse = fault < faults.get(probe, Aspect.NOTHING)
                if stays or stops_short or (is_worse and not (was_hidden and fault > aspect)):
                    if probe is not order[0]:  # it will likely rule out the next change too
                        order.insert(1, order.pop(order.index(probe)))
                    return None
                if is_wrong:
                    left[probe] = fault
        return Trial(change, left)

    def _locate(
        self, trace: Trace, finding: Finding, trial: Trial | None, fixed: tuple[str, ...]
    ) -> Located:
        """Put a finding at the statement that a trial changed, or else at its first suspect."""
        suspect, statement = first(filter(None, finding.suspects)), self.program.statement
        if trial and not finding.is_sure:
            place = trial.change.place
            if not suspect or statement(place) is not statement(finding.nodes[0]):
                steps = [s for s in trace.steps if s.time <= finding.time and s.node is place]
                suspect = steps[-1] if steps else place
        node = suspect.node if isinstance(suspect, Step) else suspect
        line: int | None = getattr(node, "lineno", None)
        source = self.program.source_of(node) if node else self.program.sources[-1]
        # A trial's own code is never quoted.
        remark = (
            _remark(suspect) if isinstance(suspect, Step) and suspect.place not in fixed else ""
        )
        lines = listed([f"line {each}" for each in dict.fromkeys(fixed)], "and") if fixed else ""
        return Located(
            id=finding.id,
            observed=" ".join([*finding.facts[:2], remark]).strip(),
            file=source.name,
            line=line,
            source=source.text.split("\n")[line - 1] if line else "",
            hint=finding.hint,
            fixed=lines,
            probe=self.probes.index(trace.probe),
            state=finding.state,
            replay=replay(trace, finding.time),
        )


def _remark(step: Step) -> str:
    """Return a sentence with the numbers that a step worked with, if it had any."""
    where = f"On line {step.place}"
    if step.callee and isinstance(step.node, ast.Call) and not is_evaluation(step.callee):
        given = [f"`{k}` = {show(v)}" for k, v in step.callee.arguments.items() if is_number(v)]
        return f"{where}, `{step.callee.name}` gets {', '.join(given[:5])}." if given else ""
    for call in step.call.called:
        for name, argument in call.given.items():
            if argument is step and is_number(step.value):
                return f"{where}, `{call.name}` gets `{name}` = {show(step.value)}."
    is_plain = is_number(step.value) or isinstance(step.value, bool)
    if (is_literal(step) and not step.sources) or not (is_plain or step.value is NO_VALUE):
        return ""
    variables = [
        each
        for part in step.parts
        for each in ([] if any(s.callee for s in inside(part)) else inside(part))
        if isinstance(each.node, ast.Name | ast.Attribute) and is_number(each.value)
    ]
    held = ", ".join([*dict.fromkeys(f"{code(v.node)} = {show(v.value)}" for v in variables)][:3])
    if not is_plain:
        return f"Line {step.place} runs with {held}." if held else ""
    return f"{where}, {code(step.node)} is {show(step.value)}{f', with {held}' if held else ''}."
