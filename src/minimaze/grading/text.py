"""The report as plain text, with the lines that people parse from the courses' graders."""

import textwrap
from collections.abc import Iterator

from minimaze.grading.coaching import coaching_lines
from minimaze.grading.results import Diagnosis, QuestionResult, Report, Verdict

WIDTH = 100
MAX_DETAILED = 3  # failures in a question; the others get a line each


def heading(name: str) -> str:
    title = f"Question {name}"
    return f"\n{title}\n{'=' * len(title)}"


def verdict_lines(verdict: Verdict, earlier: list[Verdict]) -> Iterator[str]:
    """Yield a test's lines. After the first few failures, only a new kind gets its details."""
    line = f"*** {'PASS' if verdict.passed else 'FAIL'}: {verdict.name}"
    if verdict.max_points is not None and (verdict.max_points or verdict.points):
        line += f" ({min(verdict.points, verdict.max_points):g} of {verdict.max_points:g} points)"
    yield line
    failures = [each for each in earlier if not each.passed]
    is_new = all(_kind(each) != _kind(verdict) for each in failures)
    has_room = not verdict.fault and len(failures) < MAX_DETAILED
    if is_new or has_room or verdict.max_points is not None:
        yield from (f"***     {message}" for message in verdict.messages)
    if verdict.max_points is not None and verdict.points > verdict.max_points:
        yield f"*** EXTRA CREDIT: {verdict.points - verdict.max_points:g} points"


def _kind(verdict: Verdict) -> tuple[object, ...]:
    exception = verdict.error and verdict.error.text.partition(":")[0]
    return verdict.fault, exception, verdict.equally_good


def advice_lines(result: QuestionResult) -> Iterator[str]:
    if result.output:
        yield from (f"  | {line}" for line in result.output.splitlines())
    for note in result.notes:
        yield from ("", _wrap(f"Note: {note}"))
    if result.problem:
        yield from ("", _wrap(f"Not graded: {result.problem}"))
    for diagnosis in result.diagnoses:
        yield from ("", *_diagnosis_lines(diagnosis))
    yield from coaching_lines(result)


def _diagnosis_lines(diagnosis: Diagnosis) -> Iterator[str]:
    label = f"Diagnosis ({diagnosis.id})" if diagnosis.id else "Diagnosis"
    yield _wrap(f"{label}: {diagnosis.mistake}")
    if diagnosis.line:
        yield f"  {diagnosis.place}: {diagnosis.source}"
    if diagnosis.observed:
        yield _wrap(f"  Seen: {diagnosis.observed}")
    if diagnosis.hint:
        yield _wrap(f"  Hint: {diagnosis.hint}")
    if diagnosis.drawing:
        yield f"  The right search, at {diagnosis.setting}:"
        yield textwrap.indent(diagnosis.drawing, "    ")


def points_text(result: QuestionResult | Report) -> str:
    """Return the mark as "3/5", or say that there is none."""
    if result.has_mark:
        return f"{result.points:g}/{result.max_points:g}"
    if isinstance(result, QuestionResult):
        why = "marked by hand" if result.by_hand else "no mark"
        return f"{why} (out of {result.max_points:g})"
    marked = Report(result.file, [], [each for each in result.questions if each.has_mark])
    so_far = f"; the other questions have {points_text(marked)}" if marked.questions else ""
    waiting = ", ".join(each.name for each in result.questions if not each.has_mark)
    return f"waiting for a mark in {waiting}{so_far}"


def points_line(result: QuestionResult) -> str:
    return f"Question {result.name}: {points_text(result)}"


def closing_lines(report: Report) -> Iterator[str]:
    yield from ("", "Provisional grades", "=" * 18)
    yield from map(points_line, report.questions)
    yield from ("-" * 18, f"Total: {points_text(report)}")
    yield from (f"{q.name} was not graded: {q.problem}" for q in report.questions if q.problem)


def question_text(result: QuestionResult) -> str:
    """Return a finished question as text, with the diagnosis first."""
    lines = [*advice_lines(result), ""]
    for number, verdict in enumerate(result.tests):
        lines += verdict_lines(verdict, result.tests[:number])
    return "\n".join(lines).strip()


def _wrap(text: str) -> str:
    return textwrap.fill(text, WIDTH, subsequent_indent="    ", break_on_hyphens=False)
