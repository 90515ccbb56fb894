"""Running a student's file in a child process, within limits of time, memory and output."""

import json
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from minimaze.common.stored import FormatError, load
from minimaze.errors import MinimazeError
from minimaze.grading.faults import Fault as Fault
from minimaze.grading.faults import FaultKind
from minimaze.pacman.edition import Edition
from minimaze.usercode.limits import Limits, Stopwatch
from minimaze.usercode.tracebacks import is_users_file

if TYPE_CHECKING:
    from minimaze.usercode.sandbox import Sandbox

MAX_NOTES = 3
MAX_OUTPUT = 10_000  # characters a test
MAX_MESSAGE_BYTES = 20_000_000
IMPORT_SECONDS = 30
KEPT_MEGABYTES = 60
NOT_LOADED = "did not load."
_ENTRY = "minimaze.grading.child:main"
_KILL_SIGNALS = (-1, -9, -15)  # SIGHUP, SIGKILL and SIGTERM
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class GraderError(MinimazeError):
    """The grader or the machine failed. The student gets no mark, rather than 0."""


@dataclass
class Reply:
    """A job's reply. `moves` and the ghosts' `draws` arrive during a game, so survive a fault."""

    result: dict[str, Any] = field(default_factory=dict)
    fault: Fault | None = None
    moves: list[str] = field(default_factory=list)
    draws: list[float] = field(default_factory=list)


class StudentRunner:
    """A student's file, loaded for the first job, and again after its code has been stopped.

    `budget` is its processor time in all, and `deadline` is on the monotonic clock.
    """

    def __init__(
        self, path: Path, limits: Limits, deadline: float = inf, budget: float = inf
    ) -> None:
        self.path, self.limits = path.absolute(), limits
        self.deadline, self.budget = deadline, budget
        self.edition = Edition()
        self.given_files: Mapping[str, bytes] = {}  # a confined copy of the hand-in gets them too
        self.notes: list[str] = []  # on what the code did in this question
        self.seconds_used = 0.0
        self.running = False
        self._folder = self.path.parent  # where the code runs
        self.was_killed = False  # by a signal that probably came from outside
        self.import_fault: Fault | None = None
        self._printed, self._dropped = "", False

    def __enter__(self) -> "StudentRunner":
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def ask(self, job: str, seconds: float, move_seconds: float = inf, /, **details: Any) -> Reply:
        """Run a job of `child.Jobs` within `seconds` in all, and `move_seconds` for a move."""
        if not self.running and not self.import_fault:
            self._load()
        if self.import_fault:
            return Reply(fault=self.import_fault)
        return self._run({"job": job, **details}, min(seconds, self.limits.seconds), move_seconds)

    def call(
        self,
        seconds: float,
        returns: type[Result],
        function: Callable[Concatenate[ModuleType, Arguments], Result],
        /,
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> Result | Fault:
        """Call a function of ours where the student's code runs, with their module first.

        The arguments are pickled. The result is a dataclass and comes back as JSON, because a
        pickle from that process could run the student's code in this one.
        """
        import pickle  # most runs never need it

        pickled = pickle.dumps((function, arguments, keywords)).hex()
        reply = self.ask("call", seconds, pickled=pickled)
        try:
            return reply.fault or load(returns, reply.result)
        except FormatError as error:
            return Fault(
                FaultKind.CRASH, f"The result of {function.__name__} cannot be read: {error}"
            )

    def take_output(self) -> str:
        """Return what the code has printed since the last call."""
        note = f"\n[Output past {MAX_OUTPUT:,} characters was dropped.]" if self._dropped else ""
        text, self._printed, self._dropped = self._printed + note, "", False
        return text.encode(errors="replace").decode()

    def next_question(self) -> None:
        self.unload()
        self.seconds_used, self.was_killed, self.import_fault = 0.0, False, None
        self.notes = []
        self.take_output()

    def unload(self) -> None:
        """Unload the student's file, so that the next job loads it again."""
        self.stop()

    def stop(self) -> None:
        self.running = False

    def _start(self) -> Fault | None:
        raise NotImplementedError

    def _exchange(self, job: dict[str, Any], seconds: float, move_seconds: float) -> Reply:
        raise NotImplementedError

    def _load(self) -> None:
        self.import_fault = self._start()
        self.running = not self.import_fault
        if self.import_fault:
            return
        seconds = min(IMPORT_SECONDS, max(self.limits.seconds, 5))
        path = str(self._folder / self.path.name)
        job = {"job": "load", "path": path, "edition": self.edition.as_json()}
        if fault := self._run(job, seconds, inf).fault:
            kind = FaultKind.IMPORT_ERROR if fault.kind == FaultKind.CRASH else fault.kind
            message = f"{self.path.name} {NOT_LOADED}\n{fault.message}"
            self.import_fault = fault._replace(kind=kind, message=message)
            self.stop()

    def _run(self, job: dict[str, Any], seconds: float, move_seconds: float) -> Reply:
        room = -1 if self._dropped else MAX_OUTPUT - len(self._printed)
        reply = self._exchange(job | {"room": room}, seconds, move_seconds)
        if reply.fault and reply.fault.kind == FaultKind.DISK_FULL:
            raise GraderError("the disk is full, so no mark was given. Make room, and grade again.")
        return reply

    def _receive(self, message: dict[str, Any], reply: Reply) -> None:
        """Add one message of a job to its reply."""
        if "done" in message:
            reply.result = message["done"]
            if fault := message["fault"]:
                reply.fault = Fault(FaultKind(fault[0]), *fault[1:])
        elif "moves" in message:
            reply.moves += message["moves"]
            reply.draws += message["draws"]
        elif "note" in message:
            self.notes = list(dict.fromkeys([*self.notes, message["note"]]))[:MAX_NOTES]
        elif "printed" in message:
            self._printed += message["printed"]
            self._dropped |= message["dropped"]


class StudentProcess(StudentRunner):
    """The student's code in a process of its own."""

    _is_alive = False
    _sandbox: "Sandbox | None" = None

    def __exit__(self, *exception: object) -> None:
        self.stop()
        if self._sandbox:
            self._sandbox.close()

    def unload(self) -> None:
        """Unload the student's file. Keep a clean process, since starting one is slow."""
        if self.running:
            reply = self._run({"job": "unload"}, IMPORT_SECONDS, inf)
            self.running = False
            is_small = self._child.processes.usage().megabytes < KEPT_MEGABYTES
            if reply.fault or not reply.result["is_clean"] or not is_small:
                self.stop()

    def stop(self) -> None:
        self.running = False
        if self._is_alive:
            self._is_alive = False
            self._child.stop()

    def _load(self) -> None:
        """Load the file. If that fails in a reused process, try a new one.

        Some calls, such as `multiprocessing.set_start_method`, work only once in a process.
        """
        was_kept = self._is_alive
        super()._load()
        if was_kept and self.import_fault:
            self.take_output()
            super()._load()

    def _start(self) -> Fault | None:
        from minimaze.usercode.supervisor import START_SECONDS, Child

        try:
            if self.limits.confined:
                self._make_copy_fresh()
            if self._is_alive:
                return None
            self._child = Child(
                _ENTRY,
                self._folder,
                user=self.limits.user,
                sandbox=self._sandbox,
                max_bytes=MAX_MESSAGE_BYTES,
            )
        except OSError as error:
            raise _not_started(str(error)) from None
        self._is_alive = True
        fault = self._run({"job": "greet"}, START_SECONDS, inf).fault
        if fault and fault.kind != FaultKind.BUDGET and not self.was_killed:
            raise _not_started(self._child.output().strip().rpartition("\n")[2] or fault.message)
        return fault

    def _make_copy_fresh(self) -> None:
        """Start again with a new copy and a new process, if the code has changed any file."""
        from minimaze.usercode.sandbox import Sandbox

        if self._sandbox and self._sandbox.is_unchanged():
            return
        self.__exit__()
        self._sandbox = Sandbox(self.path.parent, self.limits, self.given_files)
        self._folder = self._sandbox.folder

    def _exchange(self, job: dict[str, Any], seconds: float, move_seconds: float) -> Reply:
        self._child.send(json.dumps(job).encode())
        reply, whole_job, this_move = Reply(), Stopwatch(), Stopwatch()
        checked = time.monotonic()
        while not reply.fault:
            try:
                message = json.loads(self._child.receive() or "{}")
            except (EOFError, ValueError):
                reply.fault = self._death()
                break
            self._receive(message, reply)
            if "done" in message:
                self.seconds_used += whole_job.computing
                return reply
            if "moves" in message:
                this_move = Stopwatch()
            if not message or time.monotonic() - checked > 0.25:  # even if messages never stop
                checked = time.monotonic()
                reply.fault = self._overrun(whole_job, seconds, this_move, move_seconds)
        self.seconds_used += seconds if whole_job.overrun(seconds) else whole_job.computing
        self.stop()
        return reply

    def _overrun(
        self, whole_job: Stopwatch, seconds: float, this_move: Stopwatch, move_seconds: float
    ) -> Fault | None:
        usage = self._child.processes.usage()
        whole_job.read(usage)
        this_move.read(usage)
        megabytes = self.limits.megabytes
        if how := whole_job.overrun(seconds):
            return Fault(FaultKind.TOO_SLOW, f"Your code timed out: {how}.")
        if this_move.overrun(move_seconds):
            return Fault(FaultKind.TOO_SLOW, f"One move took over {move_seconds:g} seconds.")
        if usage.megabytes > megabytes:
            return Fault(FaultKind.OUT_OF_MEMORY, f"Your code used over {megabytes} MB of memory.")
        if self.seconds_used + whole_job.computing > self.budget:
            return Fault(FaultKind.TOO_SLOW, "Your code used up the time for this question.")
        if time.monotonic() > self.deadline:
            return Fault(FaultKind.BUDGET, "The time for grading ran out.")
        return None

    def _death(self) -> Fault:
        status = self._child.stop()
        self.was_killed = status in _KILL_SIGNALS
        # faulthandler lists the calls, the innermost first.
        calls = re.findall(r'(?m)^  File "(.*)", line (\d+) in (.*)$', self._child.output())
        folder = self._folder.resolve()
        own = [call for call in calls if is_users_file(call[0]) and folder in Path(call[0]).parents]
        if not own and 0 <= status < 256:
            return Fault(
                FaultKind.EXIT_CALLED, f"Your code made Python exit, with status {status}."
            )
        file, line, where = "", None, ""
        if own:
            file, line = Path(own[0][0]).relative_to(folder).as_posix(), int(own[0][1])
            where = f" in {own[0][2]} ({Path(file).name}, line {line})"
        message = (
            f"Python itself died (status {status}){where}. It does that when memory runs out, or "
            "when recursion runs away under a raised recursion limit."
        )
        return Fault(FaultKind.CRASH, message, file, line, message)


def _not_started(reason: str) -> GraderError:
    return GraderError(
        f"the grader's own process did not start, which is no fault of the student's: {reason}"
    )
