"""Turning a recorded run into the data of the page that steps through it."""

import ast
from bisect import bisect_right

from minimaze.diagnosis.search.flow import Trace, first, last_statement
from minimaze.diagnosis.search.messages import Frame, Moment, Replay, SourceText
from minimaze.diagnosis.search.recording import Call, Endless, Step
from minimaze.diagnosis.search.runs import VALUING
from minimaze.diagnosis.search.words import show
from minimaze.diagnosis.treestate import Use

MAX_MOMENTS = 600
MOMENTS_AFTER = 150  # the first difference
MAX_SOURCE = 200_000


def replay(trace: Trace, time: int | None = None) -> Replay | None:
    """Return each statement and each return, around `time` or else from the start."""
    calls = [c for c in trace.calls if c.state and isinstance(c.function, ast.FunctionDef)]
    timeline: list[tuple[float, Step, bool]] = []
    for call in calls:
        timeline += [(s.time, s, False) for s in call.steps if isinstance(s.node, ast.stmt)]
        if call.finished:  # of calls that end together, the inner returns first
            after = 1 / (2 + len(list(call.stack())))
            timeline.append((_last_time(call) + after, last_statement(call), True))
    timeline.sort(key=lambda each: each[0])
    opens = max(0, bisect_right([each[0] for each in timeline], time or 0) - 1)
    end = MAX_MOMENTS if time is None else opens + MOMENTS_AFTER
    skipped, ending = max(0, min(end, len(timeline)) - MAX_MOMENTS), _ending(trace, timeline[end:])
    timeline = timeline[skipped:end]
    if len(timeline) < 2:
        return None
    shown = [each[0] for each in timeline]
    numbers = {call: number for number, call in enumerate(calls)}
    sources = [trace.program.source_of(step.node) for _, step, _ in timeline]
    files = {source.name: source.text[:MAX_SOURCE] for source in sources}

    def first_moments(*uses: Use) -> dict[str, int]:
        times = {e.state: e.step.time for e in trace.run.events[::-1] if e.step and e.use in uses}
        return {state: bisect_right(shown, when) for state, when in times.items()}

    return Replay(
        files=[SourceText(*each) for each in files.items()],
        calls=[
            Frame(c.name, c.state, first(numbers[o] for o in [*c.stack()][1:] if o in numbers))
            for c in calls
        ],
        moments=[
            Moment(
                numbers[step.call],
                list(files).index(source.name),
                step.line,
                [list(each) for each in step.variables.items()],
                show(step.call.result) if returns else None,
            )
            for (_, step, returns), source in zip(timeline, sources, strict=True)
        ],
        opens=opens - skipped,
        generated=first_moments(Use.GENERATE),
        evaluated=first_moments(*VALUING),
        skipped=skipped,
        ending=ending,
    )


def _ending(trace: Trace, left_out: list[tuple[float, Step, bool]]) -> str:
    if left_out:
        return f"The search goes on for {len(left_out):,} more steps, which are not shown."
    if isinstance(trace.run.error, Endless):
        return "The search was stopped here, because it ran for too long."
    return "An exception ends the search here." if trace.run.error else ""


def _last_time(call: Call) -> int:
    """Return the time of the last step of a call, or of the calls that it made."""
    inner = [each for each in call.called if each.steps]
    return max(call.steps[-1].time, _last_time(inner[-1]) if inner else 0)
