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
_MOST_MEMBERS = 1024

_kernel = ctypes.WinDLL("kernel32")
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = c_void_p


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
    _fields_ = (("assigned", c_uint32), ("listed", c_uint32), ("pids", c_size_t * _MOST_MEMBERS))


class _Memory(ctypes.Structure):
    _fields_ = (
        ("header", c_uint32 * 2),
        ("peak", c_size_t),
        ("resident", c_size_t),
        ("unused", c_size_t * 6),
    )


class Family:
    """`pid` and what it starts from now on. With `ends_with_us`, none outlives this object."""

    POLL_SECONDS = 0.02
    # For `Popen`: a new process group, which gets no Ctrl-C, and suspended until it is in its job.
    START_APART: ClassVar[dict[str, Any]] = {"creationflags": 0x200 | 0x4}

    def __init__(self, pid: int, ends_with_us: bool = False) -> None:
        self._pid = pid
        self._seconds: dict[int, float] = {}  # of those that have ended too
        self._job = c_void_p(_kernel.CreateJobObjectW(None, None))
        weakref.finalize(self, _kernel.CloseHandle, self._job).atexit = False
        limits = _JobLimits(flags=_KILL_ON_CLOSE if ends_with_us else 0)
        _kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, byref(limits), sizeof(limits))
        with _opened(pid) as process:
            _kernel.AssignProcessToJobObject(self._job, process)
            if pid != os.getpid():
                ctypes.WinDLL("ntdll").NtResumeProcess(process)

    def members(self) -> set[int]:
        found = _ProcessList()
        _kernel.QueryInformationJobObject(
            self._job, _PROCESS_LIST, byref(found), sizeof(found), None
        )
        return {self._pid, *found.pids[: found.listed]}

    def usage(self) -> Usage:
        resident = 0
        for pid in self.members():
            created, ended, system, user = (c_uint64() for _ in range(4))
            memory = _Memory()
            with _opened(pid) as process:
                if _kernel.GetProcessTimes(process, *map(byref, (created, ended, system, user))):
                    self._seconds[pid] = (system.value + user.value) / 10**7
                _kernel.K32GetProcessMemoryInfo(process, byref(memory), sizeof(memory))
            resident += memory.resident
        return Usage(sum(self._seconds.values()), resident / 2**20)

    def end(self, spared: Collection[int] = ()) -> None:
        for pid in self.members().difference(spared):
            with _opened(pid) as process:
                _kernel.TerminateProcess(process, 1)
                _kernel.WaitForSingleObject(process, 5000)  # until then it keeps its folder in use


@contextmanager
def _opened(pid: int) -> Iterator[c_void_p]:
    process = c_void_p(_kernel.OpenProcess(_ACCESS, False, pid))
    try:
        yield process
    finally:
        _kernel.CloseHandle(process)
