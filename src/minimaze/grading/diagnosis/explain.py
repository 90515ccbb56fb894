"""Turning what the watcher saw, and the faults that the tests met, into diagnoses."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from minimaze.common.files import read_text
from minimaze.common.words import counted
from minimaze.diagnosis.state_trees import sketch
from minimaze.diagnosis.treestate import METHODS
from minimaze.errors import LimitError, MinimazeError
from minimaze.grading.cases.folder import TIE_RULES
from minimaze.grading.cases.suite import VISIBLE, Case, PlayCase, Question, Suite, TreeCase
from minimaze.grading.diagnosis.mistakes import CRASH_HINTS, MISTAKES, UNKNOWN
from minimaze.grading.diagnosis.probes import SolvedProbe, all_probes, probe
from minimaze.grading.pictures import tree_picture
from minimaze.grading.process import Student
from minimaze.grading.results import Diagnosis, Verdict
from minimaze.search.algorithms import TIES, Ties
from minimaze.views.trees import to_text

WATCH_SECONDS = 20
PATIENCE = 20  # with code that came to an end in every test, however much it does at each state
WALK = [[[[4]], [[7], [9]]], [[[2, 8], [3]], [[6]]]]  # with a cut on either side
MAX_OWN_TREES = 6  # of the failed tests, tried after ours
MAX_DRAWN = 40
MAX_SOURCE_LINE = 200
MAX_FILE_BYTES = 5_000_000
# After one of these, the watcher would only meet it again.
CONCLUSIVE = {"borrowed-code", "budget", "changed-engine", "missing", "out-of-memory"}
ENDLESS = {"runaway-recursion", "too-slow"}
WRONG_MOVES = {"agent-index", "first-ghost-only", "wrong-state"}
MAY_FOLLOW = " It may only follow from a mistake above, so mend that first."
Failures = list[tuple[Case, Verdict]]


def explain(failed: Failures, suite: Suite, student: Student) -> list[Diagnosis]:
    faults: dict[str, tuple[Case, Verdict]] = {}
    for case, verdict in failed:
        if verdict.fault in MISTAKES:
            faults.setdefault(verdict.fault, (case, verdict))
    searches = [(c, v) for c, v in failed if c.algorithm and not isinstance(c, PlayCase)]
    found: list[Diagnosis] = []
    accounted: set[int | None] = set()  # the lines of crashes that follow from what was found
    can_run = not student.import_fault and CONCLUSIVE.isdisjoint(v.fault for _, v in failed)
    for agent in dict.fromkeys(case.agent for case, _ in searches if can_run):
        own = [(case, verdict) for case, verdict in searches if case.agent == agent]
        seen, probes = _watch(own, suite, student)
        mistakes = [m for m in seen["mistakes"] if m["id"] not in ENDLESS or ENDLESS & set(faults)]
        for number, each in enumerate(mistakes):
            is_doubtful = not all(earlier["is_confirmed"] for earlier in mistakes[:number])
            found.append(_diagnosis(each, probes[each["probe"]], is_doubtful))
        accounted.update(seen["crash_lines"] if mistakes else [])
    for kind, (case, verdict) in faults.items():
        fault = _fault(kind, case, verdict, student.path)
        is_told = any(each.line == fault.line or each.id == kind for each in found)
        is_symptom = kind in ("early-evaluation", *ENDLESS) or fault.line in accounted
        is_symptom |= kind == "stub" and not fault.line
        if "IllegalMoveError" in fault.observed:
            is_symptom |= any(each.id in WRONG_MOVES for each in found)
        if not is_told and not (found and is_symptom):
            fault.hint += MAY_FOLLOW if found else ""
            found.append(fault)
    if searches and not found and not any(verdict.fault for _, verdict in failed):
        case, verdict = searches[0]
        shown = f"{verdict.name}: {verdict.messages[0]}" if case.visibility == VISIBLE else ""
        found.append(Diagnosis(None, *UNKNOWN, difference=shown, file=student.path.name))
    for each in found:  # the rest is in the student's own names already
        each.observed = each.observed.replace(METHODS, suite.edition.reword(METHODS))
    return found


def walk_through(question: Question, suite: Suite, student: Student) -> dict[str, Any] | None:
    """A replay of the question's agent on a small tree, whether it is right or not."""
    case = next((c for c in question.cases if c.algorithm and not isinstance(c, PlayCase)), None)
    if not case or not case.algorithm:
        return None
    shown = probe("VALUES", sketch(2, WALK), 2, case.algorithm, suite.ties or "cut")
    reply = student.ask("watch", WATCH_SECONDS, task=_task(case, suite), walk=shown.as_json())
    replay = reply.result.get("replay")
    return _with_tree(replay, shown, "") if replay else None


def _task(case: Case, suite: Suite) -> dict[str, Any]:
    return {"agent": case.agent, "algorithm": case.algorithm, "names": suite.edition.names}


def _watch(
    failed: Failures, suite: Suite, student: Student
) -> tuple[dict[str, Any], list[SolvedProbe]]:
    """What the watcher saw, and the probes of the tie rule that it went by."""
    case = failed[0][0]
    rules = (
        [suite.ties] if suite.ties else list(TIES if case.algorithm == "alphabeta" else TIES[:1])
    )
    sets = [_probes(failed, suite, ties) for ties in rules]
    first_only = any(verdict.equally_good and isinstance(c, TreeCase) for c, verdict in failed)
    probes = [[each.as_json(first_only) for each in probes] for probes in sets]
    task, seconds = _task(case, suite), min(WATCH_SECONDS, student.limits.seconds) / 2
    task["patience"] = 1 if any(verdict.fault in ENDLESS for _, verdict in failed) else PATIENCE
    reply = student.ask("watch", WATCH_SECONDS, task=task, seconds=seconds, probes=probes)
    seen: dict[str, Any] = {"rule": 0, "mistakes": [], "crash_lines": []} | (
        {} if reply.fault else reply.result
    )
    return seen, sets[seen["rule"]]


def _probes(failed: Failures, suite: Suite, ties: Ties) -> list[SolvedProbe]:
    algorithm = failed[0][0].algorithm
    assert algorithm
    # Our tests take Stop left out anywhere. A course's do not, and do not mind getScore.
    needless = {"STOP" if suite.built_in else "EVALUATION"}
    needless |= set() if algorithm == "alphabeta" else {"ORDER"}
    probes = [each for each in all_probes(algorithm, ties) if each.aspect not in needless]
    cases = [c for c, _ in failed if isinstance(c, TreeCase) and c.visibility == VISIBLE]
    for case in sorted(cases, key=lambda each: len(each.generated))[:MAX_OWN_TREES]:
        children = [child for moves in case.tree.branches.values() for child in moves.values()]
        is_tree = len({case.tree.start, *children}) == len(children) + 1
        # A course's tree may lack the value of a state that is cut off.
        with suppress(KeyError, LimitError):
            if is_tree and len(case.generated) < 200 and not case.tree.supplied:
                probes.append(probe("TEST", case.tree, case.depth, algorithm, ties))
    return probes


def _diagnosis(seen: dict[str, Any], shown: SolvedProbe, is_doubtful: bool) -> Diagnosis:
    id = seen["id"]
    mistake, hint = MISTAKES[id] if id else UNKNOWN
    if id == "tie-rule":
        mistake += f" The rule is to cut when {TIE_RULES[shown.ties].replace(',', ' or')}."
    hint = _crash_hint(seen["difference"], hint) if id == "crash" else hint
    mended = " and ".join(f"line {line}" for line in dict.fromkeys(seen["after"]))
    after = f"This shows with {mended} put right. " if mended else ""
    return Diagnosis(
        id,
        mistake,
        hint + MAY_FOLLOW if is_doubtful else hint,
        difference=seen["difference"],
        setting=_setting(shown),
        drawing=_drawing(shown, seen["state"]) if seen["has_search"] else "",
        file=seen["file"],
        line=seen["line"],
        source=_tidy(seen["source"]),
        observed=f"{after}{seen['difference']} {seen['remark']}".strip(),
        replay=_with_tree(
            seen["replay"] | {"file": seen["file"], "line": seen["line"], "mended": mended},
            shown,
            seen["state"],
        ),
    )


def _with_tree(
    replay: dict[str, Any], shown: SolvedProbe, difference: str
) -> dict[str, Any] | None:
    """A replay as the page takes it."""
    if len(replay["moments"]) < 2:
        return None
    generated = {state for _, kind, state in replay["events"] if kind == "generate"}
    evaluated = {state for _, kind, state in replay["events"] if kind != "generate"}
    right = {str(node.state): node for node in shown.trace.walk()}
    picture = tree_picture(shown.tree, right, generated, evaluated, difference)
    return replay | {"picture": picture, "setting": _setting(shown), "difference": difference}


def _setting(shown: SolvedProbe) -> str:
    return f"depth {shown.depth} with {counted(shown.tree.agents - 1, 'ghost')}"


def _drawing(shown: SolvedProbe, here: str) -> str:
    """The right search as an outline, with a mark at one state."""
    if len(shown.tree.scores) > MAX_DRAWN:
        return ""
    outline = to_text(shown.trace, ties=shown.ties)
    line = rf"^(.*[▲▼●] {re.escape(here)} .*)$"
    return re.sub(line, r"\1   <-- here", outline, count=1, flags=re.MULTILINE).rstrip()


def _fault(kind: str, case: Case, verdict: Verdict, path: Path) -> Diagnosis:
    """A fault that a test met, at the innermost line of its traceback that is the student's."""
    mistake, hint = MISTAKES[kind]
    trace = "\n".join(verdict.messages)
    hint = _crash_hint(trace, hint) if kind in ("crash", "import-error") else hint
    diagnosis = Diagnosis(kind, mistake, hint, file=path.name)
    places = re.findall(r'(?m)^ *File "(.+)", line (\d+)| in \S+ \((.+), line (\d+)\)', trace)
    for place in places if kind != "early-evaluation" else []:  # its last line is not its cause
        name, line = filter(None, place)
        file = (path.parent / name).resolve()
        if file.is_file() and file.is_relative_to(path.parent.resolve()):
            diagnosis.file = file.relative_to(path.parent.resolve()).as_posix()
            diagnosis.line, diagnosis.source = int(line), _source_line(file, int(line))
    errors = re.findall(r"(?m)^\w*(?:Error|Exception)\b.*(?:\n\S.*)*", trace)
    if errors and (case.visibility == VISIBLE or kind == "import-error"):
        diagnosis.observed = errors[-1].replace("\n", " ")[:500]
    return diagnosis


def _crash_hint(trace: str, otherwise: str) -> str:
    return next((hint for sign, hint in CRASH_HINTS.items() if re.search(sign, trace)), otherwise)


def _source_line(file: Path, line: int) -> str:
    with suppress(MinimazeError, IndexError):
        return _tidy(re.split(r"\r\n?|\n", read_text(file, MAX_FILE_BYTES))[line - 1])
    return ""


def _tidy(source: str) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in source.strip())
    return text if len(text) <= MAX_SOURCE_LINE else f"{text[:MAX_SOURCE_LINE]}..."
