"""A process and all that it started, on Windows, where a job object holds them together."""

import ctypes
import os
import sys
import weakref
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_uint32, c_uint64, c_void_p, sizeof
from typing import Any, ClassVar

from minimaze.usercode.limits import Usage

assert sys.platform == "win32"

_ACCESS = 0x1 | 0x10 | 0x100 | 0x400 | 0x800 | 0x100000  # end, read, join, query, resume, wait
_PROCESS_LIST, _EXTENDED_LIMITS, _KILL_ON_CLOSE = 3, 9, 0x2000
_MAX_MEMBERS = 1024
_ALL_PROCESSES = 5
_WANTS_A_PROCESSOR = (1, 2, 3, 7)  # a thread that is ready, running, on standby, or deferred ready

_kernel = ctypes.WinDLL("kernel32")
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = c_void_p
_native = ctypes.WinDLL("ntdll")


class _JobLimits(ctypes.Structure):
    _fields_ = (
        ("times", c_uint64 * 2),
        ("flags", c_uint32),
        ("unused", c_size_t * 4),
        ("classes", c_uint32 * 2),
        ("io", c_uint64 * 6),
        ("memory", c_size_t * 4),
    )


class _ProcessList(ctypes.Structure):
    _fields_ = (("assigned", c_uint32), ("listed", c_uint32), ("pids", c_size_t * _MAX_MEMBERS))


class _Memory(ctypes.Structure):
    _fields_ = (
        ("header", c_uint32 * 2),
        ("peak", c_size_t),
        ("resident", c_size_t),
        ("unused", c_size_t * 6),
    )


class _Process(ctypes.Structure):
    """SYSTEM_PROCESS_INFORMATION. Its threads follow it."""

    _fields_ = (
        ("size", c_uint32),  # with its threads; 0 for the last process
        ("threads", c_uint32),
        ("times", c_uint64 * 6),
        ("name_and_priority", c_size_t * 3),
        ("pid", c_size_t),
        ("parent", c_size_t),
        ("handles_and_session", c_uint32 * 2),
        ("memory", c_size_t * 13),
        ("io", c_uint64 * 6),
    )


class _Thread(ctypes.Structure):
    """SYSTEM_THREAD_INFORMATION."""

    _fields_ = (
        ("times", c_uint64 * 3),
        ("ids", c_size_t * 4),
        ("priorities_and_switches", c_uint32 * 3),
        ("state", c_uint32),
        ("reason", c_uint32),
    )


class ProcessTree:
    """Process `pid` and those it starts later. With `ends_with_us`, they end with this object."""

    POLL_SECONDS = 0.02
    # For `Popen`: a new process group, which gets no Ctrl-C, and suspended until it is in its job.
    POPEN_OPTIONS: ClassVar[dict[str, Any]] = {"creationflags": 0x200 | 0x4}

    def __init__(self, pid: int, ends_with_us: bool = False) -> None:
        self._pid = pid
        self._seconds: dict[int, float] = {}  # by process, including those that have ended
        self._job = c_void_p(_kernel.CreateJobObjectW(None, None))
        weakref.finalize(self, _kernel.CloseHandle, self._job).atexit = False
        limits = _JobLimits(flags=_KILL_ON_CLOSE if ends_with_us else 0)
        _kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, byref(limits), sizeof(limits))
        with _opened(pid) as process:
            _kernel.AssignProcessToJobObject(self._job, process)
            if pid != os.getpid():
                _native.NtResumeProcess(process)

    def members(self) -> set[int]:
        found = _ProcessList()
        _kernel.QueryInformationJobObject(
            self._job, _PROCESS_LIST, byref(found), sizeof(found), None
        )
        return {self._pid, *found.pids[: found.listed]}

    def usage(self) -> Usage:
        resident, members, before = 0, self.members(), sum(self._seconds.values())
        for pid in members:
            created, ended, system, user = (c_uint64() for _ in range(4))
            memory = _Memory()
            with _opened(pid) as process:
                if _kernel.GetProcessTimes(process, *map(byref, (created, ended, system, user))):
                    self._seconds[pid] = (system.value + user.value) / 10**7
                _kernel.K32GetProcessMemoryInfo(process, byref(memory), sizeof(memory))
            resident += memory.resident
        seconds = sum(self._seconds.values())
        return Usage(seconds, resident / 2**20, seconds > before or _wants_a_processor(members))

    def end(self, spared: Collection[int] = ()) -> None:
        for pid in self.members().difference(spared):
            with _opened(pid) as process:
                _kernel.TerminateProcess(process, 1)
                _kernel.WaitForSingleObject(process, 5000)  # until then it keeps its folder in use


def _wants_a_processor(pids: Collection[int]) -> bool:
    """Return whether a thread of these processes is running, or is queued for a processor."""
    size, status = c_uint32(), -1
    while status:  # the first call tells the size, which may grow before the second
        table = ctypes.create_string_buffer(size.value + 2**16)
        status = _native.NtQuerySystemInformation(_ALL_PROCESSES, table, len(table), byref(size))
        if status and size.value <= len(table):
            return False
    offset = 0
    while True:
        process = _Process.from_buffer(table, offset)
        threads = (_Thread * process.threads).from_buffer(table, offset + sizeof(_Process))
        if process.pid in pids and any(each.state in _WANTS_A_PROCESSOR for each in threads):
            return True
        if not process.size:
            return False
        offset += process.size


@contextmanager
def _opened(pid: int) -> Iterator[c_void_p]:
    process = c_void_p(_kernel.OpenProcess(_ACCESS, False, pid))
    try:
        yield process
    finally:
        _kernel.CloseHandle(process)
