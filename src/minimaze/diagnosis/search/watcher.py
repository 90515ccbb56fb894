"""One mistake after another: see a symptom, record it, suspect lines, and put them to trial."""

import time
import traceback
from dataclasses import dataclass
from math import inf
from types import ModuleType
from typing import Any

from minimaze.diagnosis.search.findings import first_finding
from minimaze.diagnosis.search.flow import Finding, WatchedRun, first, remark
from minimaze.diagnosis.search.program import Program
from minimaze.diagnosis.search.recording import RECORDER, Endless, Recorder, Step
from minimaze.diagnosis.search.replay import replay
from minimaze.diagnosis.search.runs import Aspect, Probe, Run, Task
from minimaze.diagnosis.search.trials import Change, Changes

MAX_RECORDINGS = 8
# Work is counted in states generated, so that a busy machine gives the same answer.
WORK, WORK_PER_CHANGE = 14_000, 50
# These show in the calls themselves, so no wrong value can pass for one, or come of one.
DIRECT = {
    "action-order", "eager-successors", "evaluation-ignored", "fixed-ending", "no-terminal-test",
    "tie-rule", "wrong-state",
}  # fmt: skip
# These tell what was seen, and so hold whichever line is the cause.
ANY_CAUSE = {
    "agent-index", "best-action-lost", "crash", "depth-off-by-one", "no-action", "no-average",
    "no-pruning", "one-sided-pruning", "runaway-recursion",
}  # fmt: skip
Faults = dict[Probe, Aspect]


@dataclass
class Trial:
    """A change that helped, and the faults that are left with it."""

    change: Change
    left: Faults
    cures: bool  # nothing is left of the aspect that it was tried for

    def is_better(self, other: "Trial") -> bool:
        """On one line, the change that gets furthest is the least likely to be a new mistake."""
        if self.change.place.lineno != other.change.place.lineno or self.cures != other.cures:
            return self.cures and not other.cures
        return sorted([*self.left.values(), Aspect.NOTHING]) > sorted(
            [*other.left.values(), Aspect.NOTHING]
        )


class MistakeFinder:
    def __init__(
        self, module: ModuleType, task: Task, probes: list[Probe], deadline: float
    ) -> None:
        self.program, self.task, self.probes = Program(module), task, probes
        self.recorder = Recorder(
            self.program, task.patience
        )  # one, so that the code is rewritten once
        self.work_left, self.recordings_left = WORK, MAX_RECORDINGS
        self.reach: dict[Probe, int] = {}  # how many states came before a wrong turn
        self.found: list[tuple[Finding, Aspect]] = []
        self.crashing: set[int] = set()  # the lines at which any run has raised an exception
        self.crash_lines: set[int] = set()  # those of them that follow from a mistake found
        self.deadline = deadline  # for code that sleeps or computes at every state

    def mistakes(self) -> list[dict[str, Any]]:
        """In the order in which to mend them."""
        faults = self.faults()
        crashes = set(self.crashing)
        found, is_whole = self._mistakes(faults, Aspect.CRASH, [])
        self.crash_lines |= crashes if is_whole else set()
        places = [(each["line"], each["id"] == "tie-rule") for each in found]
        return [each for at, each in enumerate(found) if places[at] not in places[:at]]

    def faults(self) -> Faults:
        module = self.program.load()
        faults: Faults = {}
        self.task.sides_that_cut = set()
        for probe in self.probes:
            if time.monotonic() > self.deadline:
                self.task.sides_that_cut = {True, False}  # for all that is known
                if faults or probe.aspect is not Aspect.TEST:  # a failed test's own tree is sure
                    continue
            run = self._run(module, probe, self.task.patience)
            self.reach[probe] = len(run.generated) if run.names_wrong_agent else 0
            self.task.sides_that_cut |= run.sides_that_cut
            frames = traceback.walk_tb(run.error.__traceback__ if run.error else None)
            lines = [line for f, line in frames if f.f_code.co_filename in self.program.paths]
            self.crashing.update(lines[-1:])
            if run.fault is not Aspect.NOTHING:
                faults[probe] = run.fault
            if run.fault is Aspect.CRASH and isinstance(run.error, Endless):
                break  # nothing comes before that, and each such run is long
        return faults

    def record(self, probe: Probe) -> WatchedRun:
        recorder = self.recorder
        recorder.restart()
        module = self.program.load(recorder.rewrite, **{RECORDER: recorder})
        run = Run(probe, recorder).search(module, self.task, self.program.paths)
        return WatchedRun(self.program, self.task, run, recorder)

    def _mistakes(
        self, faults: Faults, least: int, mended: list[int]
    ) -> tuple[list[dict[str, Any]], bool]:
        """Those from an aspect on, and whether changing their lines made every search right."""
        probe = _smallest(faults, least)
        self.recordings_left -= 1
        is_late = self.found and time.monotonic() > self.deadline
        if not probe or self.recordings_left < 0 or is_late:
            return [], not faults
        aspect, recording = faults[probe], self.record(probe)
        finding = first_finding(recording) if recording.run.fault == aspect else None
        if not finding:
            return [], False
        self.crash_lines.update([recording.failed.line] if recording.failed else [])
        is_first = not self.found
        is_clear = is_first or self._is_independent(finding)
        self.found.append((finding, aspect))
        trial = self._trial(recording, finding, faults) if is_clear or not least else None
        if trial:
            line = trial.change.place.lineno
            with trial.change.applied(self.program):
                left = self.faults() if trial.left else {}
                later, is_whole = self._mistakes(left, least, [*mended, line])
            is_leading = line == finding.nodes[0].lineno and (aspect or finding.is_sure)
            if is_whole or (trial.cures and is_leading and is_clear):
                is_new = not any(node.lineno in mended for node in finding.nodes[:3])
                found = [self._describe(recording, finding, trial, mended)] if is_new else []
                return found + later, is_whole
            del self.found[self.found.index((finding, aspect)) + 1 :]
        later = self._mistakes(faults, aspect + 1, mended)[0]
        found = [self._describe(recording, finding, None, mended)] if is_clear else []
        return found + later, False

    def _is_independent(self, finding: Finding) -> bool:
        """Whether a later finding can be trusted even if no change confirms it."""
        if not finding.nodes or not finding.id:
            return False
        for earlier, earlier_aspect in self.found:
            same_line = earlier.nodes[:1] and earlier.nodes[0].lineno == finding.nodes[0].lineno
            is_near = (earlier_aspect >= Aspect.CHAINS) and finding.id not in DIRECT
            # A count of rounds goes wrong with the turns.
            if earlier_aspect is Aspect.TURNS and finding.id in (
                "depth-off-by-one",
                "no-depth-limit",
            ):
                return False
            is_repeat = earlier.id == finding.id or (same_line and finding.id != "tie-rule")
            if is_repeat or (is_near and earlier.id not in DIRECT):
                return False
        return True

    def _trial(self, recording: WatchedRun, finding: Finding, faults: Faults) -> Trial | None:
        """The best change on a suspected line, or one on another line that mends everything."""
        changes = Changes(recording)
        suspected = list(dict.fromkeys(node.lineno for node in finding.nodes))
        ran = [s.line for s in recording.steps[::-1] if s.time <= finding.time and s.call.state]
        lines = suspected if finding.is_sure else [*suspected, *ran, *changes.lines]
        best: Trial | None = None
        order = sorted(self.probes, key=lambda p: (p is not recording.probe, p not in faults))
        enough = self.work_left // 2  # the rest is for the next mistake
        for line in dict.fromkeys(lines):
            if best and (self.work_left < enough or (best.cures and line not in suspected)):
                break
            is_lacking = finding.is_lacking and line == suspected[0]
            for change in (
                changes.additions(finding.nodes[0]) if is_lacking else changes.on_line(line)
            ):
                if self.work_left < 0 or time.monotonic() > self.deadline:
                    return best
                may_be_partial = not best and suspected[:1] == [line]
                trial = self._try(change, order, faults, may_be_partial)
                if trial and not trial.left:
                    return trial
                if trial and line in suspected and (not best or trial.is_better(best)):
                    best = trial
        return best

    def _try(
        self, change: Change, order: list[Probe], faults: Faults, may_be_partial: bool
    ) -> Trial | None:
        """A change must mend the first of the probes, and make none worse."""
        self.work_left -= WORK_PER_CHANGE
        aspect = faults[order[0]]
        left: Faults = {}
        with change.applied(self.program):
            try:
                module = self.program.load()
            except Exception:  # not every change makes a program
                return None
            for probe in list(order):
                run = self._run(module, probe)
                fault = run.fault
                stays = fault == aspect and (probe is order[0] or not may_be_partial)
                stops_short = run.slip and len(run.generated) < self.reach.get(probe, 0)
                # Where it used to crash, it may now get far enough to show another mistake.
                # And two mistakes can cancel out, until the first is mended.
                is_revealed = fault > aspect and (
                    may_be_partial or (probe in faults and not aspect)
                )
                is_worse = fault < faults.get(probe, Aspect.NOTHING) and not is_revealed
                if stays or stops_short or is_worse:
                    if probe is not order[0]:  # it will likely rule out the next change too
                        order.insert(1, order.pop(order.index(probe)))
                    return None
                if fault is not Aspect.NOTHING:
                    left[probe] = fault
        return Trial(change, left, aspect not in left.values())

    def _run(self, module: ModuleType, probe: Probe, patience: int = 1) -> Run:
        run = Run(probe, None, patience).search(module, self.task, self.program.paths)
        self.work_left -= run.work
        return run

    def _describe(
        self, recording: WatchedRun, finding: Finding, trial: Trial | None, mended: list[int]
    ) -> dict[str, Any]:
        suspect, id = first(filter(None, finding.suspects)), finding.id
        place = trial.change.place if trial and not finding.is_sure else None
        if place and (not suspect or place.lineno != finding.nodes[0].lineno):
            is_suspected = any(node.lineno == place.lineno for node in finding.nodes)
            id = id if is_suspected or id in ANY_CAUSE else None
            steps = [s for s in recording.steps if s.time <= finding.time and s.node is place]
            suspect = steps[-1] if steps else place
        node = suspect.node if isinstance(suspect, Step) else suspect
        source = self.program.source_of(node) if node else self.program.sources[-1]
        is_theirs = isinstance(suspect, Step) and suspect.line not in mended
        said = remark(suspect) if is_theirs else ""
        return {
            "id": id,
            "file": source.name,
            "line": node.lineno if node else None,
            "source": source.text.split("\n")[node.lineno - 1] if node else "",
            "difference": finding.seen,
            "remark": "" if said in finding.seen else said,
            "has_search": len(recording.run.generated) > 1 and not recording.run.error,
            "after": mended,
            "is_confirmed": bool(trial),
            "probe": self.probes.index(recording.probe),
            "state": finding.state,
            "replay": replay(recording, finding.time),
        }


def _smallest(faults: Faults, least: int) -> Probe | None:
    """The probe that best shows the first aspect that is wrong."""
    probes = [probe for probe, aspect in faults.items() if aspect >= least]
    if set(faults.values()) != {Aspect.AGAIN}:  # a second search tells only if the first is right
        probes = [probe for probe in probes if faults[probe] is not Aspect.AGAIN]
    # It takes three rounds to see how a count of depth moves.
    return min(
        probes, key=lambda p: (faults[p], faults[p] is Aspect.DEPTH and p.depth != 3), default=None
    )


def watch(
    module: ModuleType,
    task: dict[str, Any],
    seconds: float = inf,
    probes: list[list[dict[str, Any]]] | None = None,
    walk: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Find the mistakes that `probes` show, or give the replay of the one probe `walk`.

    `probes` has a list for each tie rule that passes. The one that fits best is used.
    After `seconds`, it makes do with what it has seen.
    """
    sets = probes or [[walk or {}]]
    deadline = time.monotonic() + seconds
    watchers = [
        MistakeFinder(module, Task(**task), list(map(Probe.from_json, each)), deadline)
        for each in sets
    ]
    if walk:
        return {"replay": replay(watchers[0].record(watchers[0].probes[0]), 0, whole=True)}
    watcher = min(watchers, key=lambda each: len(each.faults())) if sets[1:] else watchers[0]
    mistakes = watcher.mistakes()
    return {
        "rule": watchers.index(watcher),
        "mistakes": mistakes,
        "crash_lines": list(watcher.crash_lines),
    }
