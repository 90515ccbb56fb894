"""Naming the mistake behind a failure, from what the code does and never from its text."""

import re
from collections.abc import Iterator

from minimaze.common.words import counted
from minimaze.errors import LimitError
from minimaze.grading.cases import reference
from minimaze.grading.cases.folder import TIE_RULES
from minimaze.grading.cases.suite import Case, PlayCase, Question, Suite, TreeCase
from minimaze.grading.diagnosis import evidence, variants
from minimaze.grading.diagnosis.evidence import Finding, where
from minimaze.grading.diagnosis.explain import Comparison
from minimaze.grading.diagnosis.mistakes import CRASH_HINTS, MISTAKES, UNKNOWN
from minimaze.grading.diagnosis.probes import Probe, Run, all_probes
from minimaze.grading.process import StudentProcess
from minimaze.grading.results import Diagnosis, Verdict
from minimaze.grading.verdicts import ask_tree
from minimaze.search.algorithms import TIES, Algorithm, Ties

# After one of these, probes would only meet it again.
CONCLUSIVE = {"borrowed-code", "budget", "import-error", "missing", "stub"}
# These follow from many other mistakes, so they are named only when nothing else is.
SYMPTOMS = {"crash", "early-evaluation", "no-action", "runaway-recursion"}


def diagnose(
    question: Question, verdicts: list[Verdict], suite: Suite, student: StudentProcess
) -> list[Diagnosis]:
    """The mistakes behind a question's failures, the likeliest first."""
    failed = [
        (case, verdict)
        for case, verdict in zip(question.cases, verdicts, strict=False)
        if not verdict.passed and not verdict.equally_good
    ]
    faults = {verdict.fault: verdict for _, verdict in failed if verdict.fault}
    searches = [(c, v) for c, v in failed if c.algorithm and not isinstance(c, PlayCase)]
    found: list[Diagnosis] = []
    if CONCLUSIVE.isdisjoint(faults):
        for case in {case.agent: case for case, _ in searches}.values():
            found += _diagnose_search(case, suite.ties, student)
    if not question.max_points:  # leaving a bonus question undone is no mistake
        faults.pop("stub", None)
    named = {each.id for each in found}
    found += [
        _name_fault(kind, verdict)
        for kind, verdict in faults.items()
        if kind in MISTAKES and kind not in named and not (named and kind in SYMPTOMS)
    ]
    if searches and not found and not faults:
        found.append(_unknown(searches, suite.ties or "cut", student))
    for each in found:
        each.file = student.path.name
    return found


def _name_fault(kind: str, verdict: Verdict) -> Diagnosis:
    mistake, hint = MISTAKES[kind]
    trace = "\n".join(verdict.messages)
    if kind == "crash":
        hint = next((each for sign, each in CRASH_HINTS.items() if re.search(sign, trace)), hint)
    diagnosis = Diagnosis(kind, mistake, hint)
    if frames := re.findall(r'File ".*", line (\d+).*\n +(.*)', trace):
        diagnosis.line, diagnosis.source = int(frames[-1][0]), frames[-1][1]
    return diagnosis


def warnings(question: Question, student: StudentProcess) -> list[str]:
    """What a course's tests let through."""
    probe = next(probe for probe in all_probes() if probe.purpose == "ending")
    agents = {case.agent for case in question.cases if isinstance(case, TreeCase)}
    return [
        f"{agent} passes these tests, but it calls getScore where it should call "
        "self.evaluationFunction. That will matter once you write a better one."
        for agent in sorted(agents)
        if evidence.ignores_evaluation(_run(student, agent, probe))
    ]


def _run(student: StudentProcess, agent: str, probe: Probe, again: bool = False) -> Run:
    return Run(probe, ask_tree(student, agent, probe.tree, probe.depth, again))


def _run_probes(student: StudentProcess, agent: str) -> list[Run]:
    """None are given back if one had to be ended, since the others may well be too."""
    runs = []
    for probe in all_probes():
        run = _run(student, agent, probe)
        if probe.purpose in ("depth", "ending") and run.has_action and not run.generated:
            run = _run(student, agent, probe.with_choice())  # it plays a forced move unsearched
        runs.append(run)
        if not student.running:
            return []
    return runs


def _diagnose_search(case: Case, ties: Ties | None, student: StudentProcess) -> list[Diagnosis]:
    algorithm = case.algorithm
    assert algorithm
    runs = _run_probes(student, case.agent)
    if runs and not any(run.fault or run.events or run.action for run in runs):
        return [Diagnosis("stub", *MISTAKES["stub"])]
    # Where the tests pass either tie rule, the student's own is the one to go by.
    readings = {rule: list(_findings(runs, algorithm, rule)) for rule in ([ties] if ties else TIES)}
    rule = min(readings, key=lambda each: any(f.id == "tie-rule" for f in readings[each]))
    findings = readings[rule] or list(_habits_of_a_game(runs, case.agent, student))
    return [_explain(finding, algorithm, rule) for finding in {f.id: f for f in findings}.values()]


def _findings(runs: list[Run], algorithm: Algorithm, ties: Ties) -> Iterator[Finding]:
    def having(purpose: str) -> list[Run]:
        return [run for run in runs if run.probe.purpose == purpose]

    finished = [run for run in runs if not run.fault]
    if not any(run.horizon for run in finished):
        return
    yield from evidence.turn_mistakes(finished)
    if evidence.needs_compass(having("compass"), having("depth")):
        if algorithm == "alphabeta":
            yield from where("action-order", having("compass"), evidence.is_reordered)
        yield Finding("fixed-actions", having("values"))
        return
    # What follows is judged where the turns are right, and at the depth that the search reached.
    muddled = {run.tree.agents for run in runs if evidence.misnamed_agent(run)}
    runs = [run for run in runs if run.tree.agents not in muddled]
    bushes = [run for run in having("values") if not run.fault and run.horizon]
    depth = list(evidence.depth_mistakes([r for r in having("depth") if not r.fault], bushes))
    yield from depth
    if bushes and not any(finding.id == "depth-shared" for finding in depth):
        yield from _search_mistakes(bushes, having("compass"), algorithm, ties)
    # A failure where the game ends tells nothing if the search fails without an ending too.
    if all(run.horizon and not run.fault for run in having("depth") if run.probe.depth > 1):
        yield from evidence.ending_mistakes(having("ending"))
    yield from where("evaluation-ignored", finished, evidence.ignores_evaluation)
    yield from where("early-evaluation", bushes, evidence.evaluates_early)


def _search_mistakes(
    runs: list[Run], compass: list[Run], algorithm: Algorithm, ties: Ties
) -> Iterator[Finding]:
    prunes = algorithm == "alphabeta"
    order = list(where("action-order", runs + compass, evidence.is_reordered))
    actions = list(evidence.action_mistakes(runs))
    # A missing action may come of a wrong value, so first try to account for the actions too.
    matched = None
    if any(run.has_action for run in runs):
        matched = variants.match(runs, algorithm, ties, bool(order), check_action=True)
    if matched is None:
        yield from actions
        matched = variants.match(runs, algorithm, ties, bool(order), check_action=False)
    elif not matched:
        matched = list(where("tied-bound", runs, lambda run: _misses_best(run, algorithm)))
    cuts = any(map(evidence.has_cut, runs))
    yield from order if prunes and cuts else ()
    yield from where("eager-successors", runs, lambda run: run.wasted)
    if matched is None and prunes and not cuts:
        matched = [Finding("no-pruning", runs)]
    yield from matched or ()


def _misses_best(run: Run, algorithm: Algorithm) -> bool:
    best = reference.best_actions(run.tree, run.probe.depth, algorithm)
    return run.horizon == run.plies and run.action not in best


def _habits_of_a_game(runs: list[Run], agent: str, student: StudentProcess) -> Iterator[Finding]:
    """Mistakes that no single tree test shows."""
    sound = [run for run in runs if not run.fault]
    stops = [run for run in sound if run.probe.purpose == "compass"]
    yield from where("stop-sometimes", stops, evidence.stops_sometimes)
    for probe in [run.probe for run in sound if run.probe.purpose == "values"][:10]:
        first, second = _run(student, agent, probe), _run(student, agent, probe, again=True)
        if set(first.generated) != set(second.generated) or first.has_action > second.has_action:
            yield Finding("state-kept", [second])
            return


def _explain(finding: Finding, algorithm: Algorithm, ties: Ties) -> Diagnosis:
    mistake, hint = MISTAKES[finding.id]
    rule = (
        f"The rule is to cut when {TIE_RULES[ties].replace(',', ' or')}."
        if finding.id == "tie-rule"
        else ""
    )
    diagnosis = Diagnosis(finding.id, f"{mistake} {finding.detail or rule}".strip(), hint)
    _illustrate(diagnosis, finding.runs, algorithm, ties)
    return diagnosis


def _illustrate(diagnosis: Diagnosis, runs: list[Run], algorithm: Algorithm, ties: Ties) -> bool:
    """Add the smallest tree on which the search differs from a right one, if there is one."""
    for run in sorted(runs, key=lambda run: run.size):
        comparison = Comparison(run, algorithm, ties)
        if found := comparison.difference(diagnosis.id):
            ghosts = counted(run.tree.agents - 1, "ghost")
            diagnosis.setting = f"depth {run.probe.depth} with {ghosts}"
            diagnosis.difference = found[0]
            diagnosis.drawing = comparison.drawing(found[1])
            diagnosis.pictures = comparison.pictures()
            return True
    return False


def _unknown(failed: list[tuple[Case, Verdict]], ties: Ties, student: StudentProcess) -> Diagnosis:
    diagnosis = Diagnosis(None, *UNKNOWN)
    first, verdict = failed[0]
    assert first.algorithm
    trees = [c for c, _ in failed if isinstance(c, TreeCase) and c.agent == first.agent]
    runs = [_run(student, first.agent, Probe("test", case.tree, case.depth)) for case in trees]
    runs += [run for run in _run_probes(student, first.agent) if run.probe.purpose != "compass"]
    try:
        if _illustrate(diagnosis, runs, first.algorithm, ties):
            return diagnosis
    except (KeyError, LimitError):  # a course's tree may lack a value, or be too big to draw
        pass
    diagnosis.difference = f"{verdict.name}: {verdict.messages[0]}"
    return diagnosis
