"""A recorded run as plain data, for the page that steps through it."""

import ast
from typing import Any

from minimaze.diagnosis.search.flow import WatchedRun
from minimaze.diagnosis.search.recording import Call, Step
from minimaze.diagnosis.search.words import show

MAX_MOMENTS = 600
MAX_SOURCE = 200_000
MOMENTS_AFTER = 150


def replay(recording: WatchedRun, time: int, whole: bool = False) -> dict[str, Any]:
    """Each statement as it begins, and each return. `opens` is the one that `time` falls in."""
    program = recording.program
    calls = [call for call in recording.calls if call.state and call.steps[0].outer is None]
    calls = [call for call in calls if isinstance(call.function, ast.FunctionDef)]
    numbers = {call: number for number, call in enumerate(calls)}
    timeline: list[tuple[float, Step, bool]] = []
    for call in calls:
        statements = [step for step in call.steps if isinstance(step.node, ast.stmt)]
        timeline += [(step.time, step, False) for step in statements]
        if call.finished and statements:
            # Of calls that end together, the inner returns first.
            timeline.append(
                (_last_time(call) + 1 / (2 + len(list(call.stack()))), statements[-1], True)
            )
    timeline.sort(key=lambda each: each[0])
    opens = max(0, sum(each[0] <= time for each in timeline) - 1)
    timeline = timeline[: MAX_MOMENTS if whole else opens + MOMENTS_AFTER][-MAX_MOMENTS:]
    opens = max(0, sum(each[0] <= time for each in timeline) - 1)
    files = list(dict.fromkeys(program.source_of(step.node).name for _, step, _ in timeline))
    texts = {source.name: source.text[:MAX_SOURCE] for source in program.sources}
    return {
        "files": [{"name": name, "text": texts[name]} for name in files],
        "calls": [
            {
                "name": call.name,
                "state": call.state,
                "caller": next((numbers[c] for c in list(call.stack())[1:] if c in numbers), None),
            }
            for call in calls
        ],
        "moments": [
            {
                "time": when,
                "call": numbers[step.call],
                "file": files.index(program.source_of(step.node).name),
                "line": step.line,
                "variables": list(step.variables.items()),
                "returns": show(step.call.result) if returns else None,
            }
            for when, step, returns in timeline
        ],
        "opens": opens,
        "events": [
            [event.step.time, event.kind, event.state]
            for event in recording.run.history[: 4 * MAX_MOMENTS]
            if event.step and event.kind != "actions"
        ],
    }


def _last_time(call: Call) -> int:
    """When a call's last step ended, with the calls that it made."""
    inner = [step.callee for step in call.steps if step.callee and step.callee.steps]
    return max(call.steps[-1].time, _last_time(inner[-1]) if inner else 0, *(
        callee.steps[-1].time for callee in inner
    ))  # fmt: skip
