"""Run the tests that a class's record has no result for."""

import io
import json
import tempfile
import zipfile
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields, is_dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from minimaze import __version__
from minimaze.classroom.handins.work import Submission
from minimaze.classroom.marks.environment import Environment, imported_by
from minimaze.classroom.marks.record import Candidate, Details, Entry, Store, StoredResult, digest
from minimaze.classroom.stages import Stages
from minimaze.common.progress import notice, progress
from minimaze.common.stored import load
from minimaze.common.words import counted
from minimaze.errors import MinimazeError
from minimaze.grading.cases.suite import VISIBILITIES, VISIBLE, Question, Suite
from minimaze.grading.pages import question_html
from minimaze.grading.process import NOT_LOADED
from minimaze.grading.results import FaultKind, QuestionResult, Report
from minimaze.grading.text import question_text
from minimaze.pacman import Maze
from minimaze.usercode.limits import Limits
from minimaze.usercode.pool import Lost, open_pool
from minimaze.usercode.sandbox import chosen_mechanism

TRIES = 2  # for a hand-in whose grading fails through no fault of its own


@dataclass
class Rubric:
    """One level's tests. A question's digest changes when anything that decides its points does."""

    suite: Suite
    limits: Limits
    digests: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for question in self.suite.questions:
            needed, suite = self.needed_for([question.name]), self.suite
            folders = {each.folder or each.name for each in needed}
            files = {
                name: content
                for name, content in suite.course_files.items()
                if not (path := PurePosixPath(name)).match("test_cases/*/*")
                or path.parent.name in folders
            }
            commands = {each.name: suite.course_commands.get(each.name, ()) for each in needed}
            own = replace(suite, questions=needed, course_files=files, course_commands=commands)
            own = replace(own, notes=(), level="", built_in=False)  # these change no points
            facts = json.dumps([own, self.limits, __version__], default=_plain)
            self.digests[question.name] = digest(facts.encode())

    def needed_for(self, names: Collection[str]) -> tuple[Question, ...]:
        """Return these questions, and the earlier ones that they depend on."""
        needed = {name.lower() for name in names}
        for question in reversed(self.suite.questions):
            needed.update(question.depends if question.name.lower() in needed else ())
        return tuple(each for each in self.suite.questions if each.name.lower() in needed)


def instructors_notes(rubrics: Mapping[str, Rubric]) -> list[str]:
    """Return the notes about the tests of all levels, each once."""
    notes = (note for each in rubrics.values() for note in each.suite.instructors_notes)
    return list(dict.fromkeys(notes))


def _plain(value: object) -> object:
    """Return a part of a suite as something that JSON can hold."""
    if is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in fields(value)}
    if isinstance(value, Maze):
        return value.rows, value.rules
    if isinstance(value, set | frozenset):
        return sorted(value)
    return digest(value) if isinstance(value, bytes) else repr(value)


class Job(NamedTuple):
    """Some questions to grade on one piece of work. Students with the same files share a job."""

    digest: str
    main: str
    environment: str
    level: str
    questions: tuple[str, ...]


def save_submission(submission: Submission, store: Store) -> Candidate:
    """Keep a submission's files, so that it can be graded again without the download."""
    name = submission.digest[:32]
    if not store.has(name):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for path, content in submission.files.items():
                archive.writestr(path.encode(errors="replace").decode(), content)
        store.write(packed.getvalue(), name)
    main = submission.main.encode(errors="replace").decode()
    imports = imported_by(submission.files)
    return Candidate(submission.name, main, name, submission.left_out, imports)


def stored_files(name: str, store: Store) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(store.read(name))) as archive:
        return {each.filename: archive.read(each) for each in archive.infolist()}


@dataclass
class Grader:
    """Grades what is out of date. Each result is stored at once, so a stopped run loses none."""

    rubrics: Mapping[str, Rubric]  # by level
    store: Store
    workers: int | None = None
    scheduler: str | None = None

    def grade(self, entries: list[Entry], questions: Collection[str], again: list[Entry]) -> None:
        """Grade what has changed in these questions, and all of them for those in `again`."""
        waiting: dict[Job, list[Candidate]] = {}
        students: set[Entry] = set()
        environments = {level: Environment(r.suite, r.limits) for level, r in self.rubrics.items()}
        for entry in entries:
            if entry.level is None:
                continue
            digests = self.rubrics[entry.level].digests
            for work in entry.candidates:
                work.environment = environments[entry.level].digest_for(work.imports)
                names = [name for name in digests if name in questions]
                if entry not in again:
                    names = [n for n in names if not self._reuse(work, n, digests[n])]
                if names:
                    job = Job(work.digest, work.main, work.environment, entry.level, tuple(names))
                    waiting.setdefault(job, []).append(work)
                    students.add(entry)
        count = len(students)
        notice(
            f"Grading {counted(count, 'hand-in')}." if count else "There is nothing new to grade."
        )
        try:
            for job, results in self._run(list(waiting)) if waiting else ():
                for work in waiting[job]:
                    work.results |= results
        except KeyboardInterrupt:
            notice("The results so far are saved. Run the same command to go on.")
            raise

    def _reuse(self, work: Candidate, question: str, rubric: str) -> bool:
        """Take the result for this work and rubric from the record or the store, if it is there."""
        if not work.is_graded(question, rubric):
            if not self.store.has(name := _result_name(work.digest, rubric, work.environment)):
                return False
            work.results[question] = load(StoredResult, json.loads(self.store.read(name)))
        return self.store.has(work.results[question].details)

    def _run(self, jobs: list[Job]) -> Iterator[tuple[Job, dict[str, StoredResult]]]:
        with (
            open_pool(self.workers, self.scheduler) as pool,
            progress("Hand-ins", len(jobs)) as advance,
        ):
            for tries in range(1, TRIES + 1):
                tasks = ((job, stored_files(job.digest, self.store)) for job in jobs)
                failed = []
                for (job, _), outcome in pool.map(partial(grade_job, self.rubrics), tasks):
                    if isinstance(outcome, dict):
                        yield job, {name: self._save(*outcome[name]) for name in outcome}
                    elif tries < TRIES:
                        failed.append(job)
                        continue
                    else:
                        why = f"{outcome.reason}." if isinstance(outcome, Lost) else outcome
                        problem = f"minimaze failed: {why} Run the command again."
                        yield (
                            job,
                            {name: StoredResult("", "", None, problem) for name in job.questions},
                        )
                    advance()
                jobs = failed

    def _save(self, result: StoredResult, details: Details) -> StoredResult:
        result.details = self.store.write(json.dumps(details).encode())
        name = _result_name(result.work, result.rubric, result.environment)
        self.store.write(json.dumps(asdict(result)).encode(), name)
        return result


def _result_name(work: str, rubric: str, environment: str) -> str:
    """Return the name in the store of the result for these three digests."""
    return digest(f"{work} {rubric} {environment}".encode())


def grade_job(
    rubrics: Mapping[str, Rubric], task: tuple[Job, dict[str, bytes]]
) -> dict[str, tuple[StoredResult, Details]] | str:
    """Return each question's result with what the student may read, or else our error."""
    job, files = task
    rubric = rubrics[job.level]
    suite = replace(rubric.suite, questions=rubric.needed_for(job.questions))
    stages = Stages(suite, (VISIBLE, VISIBILITIES[-1]))
    confinement = chosen_mechanism(rubric.limits).description
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            path = Submission(job.main, job.main, files).unpack(Path(folder))
            report = stages.grade(path, suite, rubric.limits)
        results = {}
        for whole, shown in zip(report.questions, stages.students_results(), strict=True):
            result = StoredResult(
                work=job.digest,
                rubric=rubric.digests[whole.name],
                environment=job.environment,
                points=whole.points if whole.has_mark else None,
                problem=whole.problem or _fault(whole),
                summary=_summary(replace(whole, advice=whole.advice or shown.advice)),
                line=_first_mistake(shown),
                confinement=confinement,
                is_unwritten=any(test.fault == FaultKind.MISSING for test in whole.tests),
            )
            results[whole.name] = result, Details(question_html(shown), question_text(shown))
        return {name: results[name] for name in job.questions}
    except Exception as error:  # one hand-in must never stop the grading of the others
        return str(error) if isinstance(error, MinimazeError) else f"grading failed: {error!r}."


def _summary(result: QuestionResult) -> dict[str, object]:
    """Return the question as `--json` prints it. Its tests and output are on the page."""
    summary: dict[str, object] = Report("", [], [result]).as_json()["questions"][0]
    del summary["tests"], summary["output"]
    return summary | {"failed": [test.name for test in result.tests if not test.passed]}


def _fault(result: QuestionResult) -> str:
    """Return why points were lost, if the code did not get to run."""
    for test in result.tests:
        if test.fault in (FaultKind.BUDGET, FaultKind.MISSING) or (
            test.fault and test.messages[0].endswith(NOT_LOADED)
        ):
            return " ".join(test.messages[:1] + test.messages[1:][-1:])
    return ""


def _first_mistake(shown: QuestionResult) -> str:
    """Return the first diagnosis or piece of advice, in one line."""
    found = [(each.mistake, each.place, each.source) for each in shown.diagnoses]
    found += [(each.title, each.place, each.source) for each in shown.advice]
    mistake, place, source = found[0] if found else ("", "", "")
    return f"{mistake} See {place}: {source.strip()}" if place else mistake
