"""Asking `minimaze.diagnosis` why a question failed, and putting its answer in the result."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib.util import decode_source

from minimaze.common.words import counted, printable
from minimaze.diagnosis.search.messages import Answer, Located, Task
from minimaze.diagnosis.search.mistakes import MISTAKES, describe
from minimaze.diagnosis.search.probes import all_probes, make_probe, right_search
from minimaze.diagnosis.search.runs import Aspect, Probe
from minimaze.diagnosis.state_trees import sketch
from minimaze.grading.cases.folder import TIE_RULES
from minimaze.grading.cases.suite import VISIBLE, Case, PlayCase, Question, Suite, TreeCase
from minimaze.grading.pictures import tree_picture
from minimaze.grading.process import Fault, StudentRunner
from minimaze.grading.results import CodeError, Diagnosis, FaultKind, Stepper, Verdict
from minimaze.grading.verdicts import ask_tree
from minimaze.search.algorithms import TIES, Algorithm, Ties

SECONDS = 60  # only a safety net: a diagnosis counts its work, and takes about a second
PATIENCE = 20  # times the usual limit on lines run, for code that finished every test
DEMO_TREE = [[[[4]], [[7], [9]]], [[[2, 8], [3]], [[6]]]]  # both sides cut in it
MAX_TEST_TREES, MAX_TEST_STATES, MAX_DRAWN_LEAVES, MAX_SOURCE_LINE = 6, 200, 40, 200
FAILED = "minimaze could not finish its diagnosis. That changes no mark."
ENDLESS = {FaultKind.RUNAWAY_RECURSION, FaultKind.TOO_SLOW}
# After these faults the code is not run again, because it would fail in the same way.
FINAL = {
    FaultKind.BORROWED_CODE, FaultKind.BUDGET, FaultKind.CHANGED_ENGINE, FaultKind.IMPORT_ERROR,
    FaultKind.MISSING, FaultKind.OUT_OF_MEMORY,
}  # fmt: skip
# Mistakes of these aspects are wrong under every course's rules.
ALWAYS_WRONG = Aspect.ENDINGS, Aspect.VALUES, Aspect.EVALUATION
Failures = list[tuple[Case, Verdict]]


class Diagnoser:
    """Diagnoses one question. If the diagnosis itself fails, `notes` says so."""

    def __init__(self, question: Question, suite: Suite, student: StudentRunner) -> None:
        self.question, self.suite, self.student = question, suite, student
        self.notes: list[str] = []

    def diagnose(self, failed: Failures) -> list[Diagnosis]:
        """Return the mistakes behind the failed tests, in the order in which to fix them."""
        faults = {v.fault: (case, v) for case, v in failed[::-1] if v.fault in MISTAKES}
        searches = [(c, v) for c, v in failed if c.algorithm and not isinstance(c, PlayCase)]
        found: list[Diagnosis] = []
        explained: set[int | None] = set()  # the lines of crashes that follow from what was found
        can_run = not self.student.import_fault and FINAL.isdisjoint(v.fault for _, v in failed)
        for agent in dict.fromkeys(case.agent for case, _ in searches if can_run):
            diagnoses, lines = self._search([each for each in searches if each[0].agent == agent])
            found += diagnoses
            explained.update(lines)
        for case, verdict in reversed(faults.values()):
            line = verdict.error and verdict.error.line
            is_symptom = verdict.fault in (FaultKind.EARLY_EVALUATION, *ENDLESS) or not line
            is_told = any(each.line == line or each.id == verdict.fault for each in found)
            if not (found and (is_symptom or is_told or line in explained)):
                found += self._evaluation(case, verdict) or self._fault(case, verdict)
        if searches and not found and not any(verdict.fault for _, verdict in failed):
            case, verdict = searches[0]
            shown = f"{verdict.name}: {verdict.messages[0]}" if case.visibility == VISIBLE else ""
            found = [self._diagnosis(Located(None, shown, self.student.path.name, None, ""))]
        # Leaving a bonus question undone is no mistake.
        return [each for each in found if self.question.max_points or each.id != FaultKind.STUB]

    def unseen_mistakes(self) -> list[str]:
        """Return a note on each mistake that a course's tests have let through."""
        notes = []
        cases = (case for case in self.question.cases if isinstance(case, TreeCase))
        for agent, algorithm in dict.fromkeys((case.agent, case.algorithm) for case in cases):
            if not algorithm:
                continue
            probes = all_probes(algorithm, self.suite.ties or "cut", ALWAYS_WRONG)
            if all(self._passes(agent, each) for each in probes):
                continue
            for each in self._find(Task(agent, algorithm, PATIENCE), [probes]).mistakes[:1]:
                told = self._diagnosis(each)
                notes.append(
                    f"{agent} keeps its mark, but it has a mistake that these tests do not catch. "
                    f"{told.mistake} See {told.place}: {told.source}  {told.hint}"
                )
            self.student.stop()
        return notes

    def walk_through(self) -> Stepper | None:
        """Return the question's search on a small tree, for a page that has no other to show."""
        from minimaze.diagnosis.search.finder import walk_through

        for case in self.question.cases:
            if case.algorithm and not isinstance(case, PlayCase):
                ties, task = self.suite.ties or "cut", Task(case.agent, case.algorithm, PATIENCE)
                probe = make_probe(None, sketch(2, DEMO_TREE), 2, case.algorithm, ties)
                found = self._ask(walk_through, task, probe).mistakes
                return _stepper(found[0], probe, case.algorithm) if found else None
        return None

    def _passes(self, agent: str, probe: Probe) -> bool:
        result = ask_tree(self.student, agent, probe.tree, probe.depth).result
        is_ignored = probe.aspect is Aspect.EVALUATION and result.get("only_scored")
        return result.get("action") in probe.best and not is_ignored

    def _find(self, task: Task, probe_sets: list[list[Probe]]) -> Answer:
        from minimaze.diagnosis.search.finder import find_mistakes  # only a failure needs it

        return self._ask(find_mistakes, task, probe_sets)

    def _ask(self, function: Callable[..., Answer], *arguments: object) -> Answer:
        """Run a part of the diagnosis in the student's process, and say so if it fails."""
        answer = self.student.call(SECONDS, Answer, function, *arguments)
        if isinstance(answer, Fault):
            self.notes.append(f"{FAILED} ({answer.error or answer.message})")
            return Answer()
        return answer

    def _search(self, failed: Failures) -> tuple[list[Diagnosis], list[int]]:
        """Return one agent's mistakes, and the lines of the crashes that they explain."""
        agent, algorithm = failed[0][0].agent, failed[0][0].algorithm
        assert algorithm
        met = {verdict.fault for _, verdict in failed}
        rules = [self.suite.ties] if self.suite.ties else TIES[: 1 + (algorithm == "alphabeta")]
        sets = [self._probes(failed, algorithm, ties) for ties in rules]
        answer = self._find(Task(agent, algorithm, 1 if met & ENDLESS else PATIENCE), sets)
        diagnoses = []
        for each in answer.mistakes:
            if each.id not in ENDLESS - met:  # our limits are lower than those of the tests
                probe = sets[answer.tie_rule][each.probe or 0]
                diagnoses.append(_with_tree(self._diagnosis(each), each, probe, algorithm))
        return diagnoses, answer.crash_lines

    def _probes(self, failed: Failures, algorithm: Algorithm, ties: Ties) -> list[Probe]:
        # Our tests accept Stop left out anywhere. A course's do not, but they accept getScore.
        needless = Aspect.EVALUATION if self.question.folder else Aspect.STOP
        probes = [each for each in all_probes(algorithm, ties) if each.aspect is not needless]
        cases = [c for c, _ in failed if isinstance(c, TreeCase) and c.visibility == VISIBLE]
        for case in sorted(cases, key=lambda each: len(each.generated))[:MAX_TEST_TREES]:
            tree = case.tree
            children = [child for moves in tree.branches.values() for child in moves.values()]
            is_tree = len({tree.start, *children}) == len(children) + 1
            if is_tree and len(children) < MAX_TEST_STATES and not tree.supplied:
                with suppress(KeyError):  # a course's tree may have no value for a cut state
                    probes.append(make_probe(Aspect.TEST, tree, case.depth, algorithm, ties))
        if any(verdict.equally_good and isinstance(c, TreeCase) for c, verdict in failed):
            return [replace(each, best=each.best[:1]) for each in probes]
        return probes

    def _evaluation(self, case: Case, verdict: Verdict) -> list[Diagnosis]:
        """Check whether a fault in a game comes from the evaluation function."""
        from minimaze.diagnosis.search.evaluations import check_evaluation

        kinds = FaultKind.CRASH, FaultKind.MISSING, FaultKind.NO_ACTION
        if not isinstance(case, PlayCase) or verdict.fault not in kinds:
            return []
        answer = self._ask(check_evaluation, case.agent, case.options, case.maze, len(case.ghosts))
        return [self._diagnosis(each) for each in answer.mistakes]

    def _fault(self, case: Case, verdict: Verdict) -> list[Diagnosis]:
        """Return the diagnosis of a fault that a test met, at the student's innermost line."""
        error, path = verdict.error or CodeError(), self.student.path
        if verdict.fault == FaultKind.MISSING and (isinstance(case, PlayCase) or not error.line):
            return []  # that part is not written yet, so no line is at fault
        is_shown = case.visibility == VISIBLE or verdict.fault == FaultKind.IMPORT_ERROR
        observed = " ".join(error.text.split())[:500] if is_shown else ""
        found = Located(str(verdict.fault), observed, error.file or path.name, None, "")
        if error.line and verdict.fault != FaultKind.EARLY_EVALUATION:  # that line is not its cause
            found.line, file = error.line, (path.parent / error.file).resolve()
            if file.suffix == ".py" and path.parent.resolve() in file.parents:
                with suppress(OSError, SyntaxError, ValueError, IndexError):
                    found.source = decode_source(file.read_bytes()).split("\n")[error.line - 1]
        return [self._diagnosis(found)]

    def _diagnosis(self, found: Located) -> Diagnosis:
        mistake, hint = map(self.suite.edition.reword, describe(found.id, found.observed))
        source = printable(found.source.strip().expandtabs(1))
        source = source if len(source) <= MAX_SOURCE_LINE else f"{source[:MAX_SOURCE_LINE]}..."
        return Diagnosis(
            found.id,
            mistake,
            self.suite.edition.reword(found.hint) or hint,
            difference=found.observed,
            file=found.file,
            line=found.line,
            source=source,
            observed=f"With {found.fixed} changed: {found.observed}"
            if found.fixed
            else found.observed,
        )


def _with_tree(told: Diagnosis, found: Located, probe: Probe, algorithm: Algorithm) -> Diagnosis:
    """Add the tree that a mistake was seen on."""
    from minimaze.views.trees import to_text

    told.setting, told.replay = _setting(probe), _stepper(found, probe, algorithm)
    ties = probe.ties
    if found.id == "tie-rule":
        rule = TIE_RULES[ties].replace(",", " or")
        told.hint = f"The rule is to cut when {rule}. {told.hint}"
    if found.state and len(probe.tree.scores) <= MAX_DRAWN_LEAVES:
        outline = to_text(right_search(probe.tree, probe.depth, algorithm, ties), ties=ties)
        here = rf"(?m)^.*[▲▼●] {re.escape(found.state)} .*$"
        told.drawing = re.sub(here, r"\g<0>   <-- here", outline, count=1).rstrip()
    return told


def _stepper(found: Located, probe: Probe, algorithm: Algorithm) -> Stepper | None:
    if not (replay := found.replay):
        return None
    trace = right_search(probe.tree, probe.depth, algorithm, probe.ties)
    right = {str(node.state): node for node in trace.walk()}
    picture = tree_picture(probe.tree, right, replay.generated, replay.evaluated, found.state)
    return Stepper(replay, picture, _setting(probe), found.file, found.line, found.fixed)


def _setting(probe: Probe) -> str:
    return f"depth {probe.depth} with {counted(probe.tree.agents - 1, 'ghost')}"
