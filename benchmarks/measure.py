"""Running one minimaze command, for its time, its memory and what it prints."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

MINIMAZE = [sys.executable, "-m", "minimaze"]


class Run(NamedTuple):
    seconds: float
    megabytes: float  # at the peak, of the command and its children together
    output: str

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB"


def measure(*arguments, folder=None):
    command = [*MINIMAZE, *map(str, arguments)]
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile("w+") as output:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=folder or empty, stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            # Looking takes time from the command, so a long one is looked at less often.
            time.sleep(min(0.2, 0.01 + (time.perf_counter() - started) / 100))
        seconds = time.perf_counter() - started
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Run(seconds, peak / 1e6, output.read())
