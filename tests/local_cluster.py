"""A real Dask scheduler and two worker processes on loopback, in a folder of their own."""

import contextlib
import json
import os
import subprocess
import sys
import time

import psutil


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


class LocalCluster:
    """`workers[0]` has no nanny, so it stays dead. `workers[1]` is a daemon with two threads."""

    def __init__(self, folder):
        self.folder = folder
        self.processes = []

    def __enter__(self):
        from distributed import Client

        try:
            file = self.folder / "scheduler.json"
            self.scheduler = self._start(
                "scheduler", "--port=0", "--dashboard-address=127.0.0.1:0", "--scheduler-file", file
            )
            wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
            self.address = json.loads(file.read_text())["address"]
            worker = "worker", self.address, "--dashboard-address=127.0.0.1:0"
            self.workers = [
                self._start(*worker, "--nthreads=1", "--no-nanny"),
                self._start(*worker, "--nthreads=2"),
            ]
            with Client(self.address, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=120)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        for process in self.processes:
            if process.poll() is None:
                descendants = psutil.Process(process.pid).children(recursive=True)
                process.kill()
                for descendant in descendants:
                    with contextlib.suppress(psutil.NoSuchProcess):  # it may leave by itself
                        descendant.kill()
            process.wait()

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"]
        # By default, Dask goes on calling a dead worker for half a minute.
        env = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "5s"}
        with (self.folder / f"{len(self.processes)}.log").open("w") as log:
            process = subprocess.Popen(command, cwd=self.folder, env=env, stdout=log, stderr=log)
        self.processes.append(process)
        return process
