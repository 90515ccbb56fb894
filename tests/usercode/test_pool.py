import itertools
import math
import os
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest
from local_cluster import wait_until

from minimaze.errors import MinimazeError
from minimaze.pacman import load_maze
from minimaze.usercode import cluster as cluster_module
from minimaze.usercode.pool import Lost, open_pool


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def check_pool(pool):
    assert dict(pool.map(math.factorial, range(30))) == {n: math.factorial(n) for n in range(30)}
    assert dict(pool.map(print, ["noise ♥"])) == {"noise ♥": None}
    assert dict(pool.map(os._exit, [3])) == {3: Lost("its process exited with status 3")}
    child = (sys.executable, "-c", "print(6 * 7)")
    assert dict(pool.map(partial(subprocess.check_output, text=True), [child])) == {child: "42\n"}
    with pytest.raises(MinimazeError, match="unknown maze"):
        list(pool.map(load_maze, ["nowhere"]))
    with pytest.raises(RuntimeError, match="ValueError"):
        list(pool.map(math.sqrt, [-1]))


def test_a_local_pool():
    with open_pool(2) as pool:
        check_pool(pool)


def test_a_cluster_and_then_its_loss(cluster, caplog):
    with open_pool(scheduler=cluster.address) as pool:
        check_pool(pool)
        with pytest.raises(MinimazeError, match="lost the Dask scheduler"):
            for _ in pool.map(abs, itertools.count()):
                cluster.scheduler.kill()
    assert not [record for record in caplog.records if record.name.startswith("distributed")]


def test_a_healthy_scheduler_is_never_called_lost(cluster, monkeypatch):
    from distributed import Client

    def hang_up(*_, **__):
        raise ConnectionResetError

    with monkeypatch.context() as patch, pytest.raises(MinimazeError, match=r"machine has 1\.2\."):
        patch.setattr("distributed.__version__", "1.2")
        open_pool(scheduler=cluster.address)
    with open_pool(scheduler=cluster.address) as pool:
        results = pool.map(abs, range(40))
        first = next(results)
        with Client(cluster.address, set_as_default=False) as another:
            another.restart(wait_for_workers=False)
        assert sorted([first, *results]) == [(n, n) for n in range(40)]
        with monkeypatch.context() as patch:
            patch.setattr(cluster_module, "_run_task", math.sqrt)  # fails on the worker
            with pytest.raises(MinimazeError, match="Install minimaze"):
                list(pool.map(abs, [1]))
        # The connection breaks during a fetch, before the client knows the scheduler is gone.
        monkeypatch.setattr("distributed.Future.result", hang_up)
        with pytest.raises(MinimazeError, match="lost the Dask scheduler"):
            list(pool.map(abs, [1]))


@pytest.mark.skipif(sys.platform == "win32", reason="--run-as is for POSIX")
def test_another_user_can_pass_through_a_workers_folder_but_not_list_it():
    with open_pool(1) as pool:
        assert dict(pool.map(os.stat, ["."]))["."].st_mode & 0o077 == 0o011


def test_few_tasks_are_in_flight():
    tasks = itertools.count()
    with open_pool(1) as pool:
        next(pool.map(abs, tasks))
    assert next(tasks) <= 8


HANG = """
import os, pathlib, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
pathlib.Path({!r}).write_text(f"{{os.getpid()}}|{{child.pid}}|{{os.getcwd()}}")
time.sleep(600)
"""


def hanging_task(note):
    wait_until(lambda: note.exists() and note.read_text())
    *pids, scratch = note.read_text().split("|")
    return lambda: all(is_gone(int(pid)) for pid in pids) and not Path(scratch).exists()


def test_ctrl_c_ends_a_busy_task_and_its_children(tmp_path):
    note = tmp_path / "note"
    with pytest.raises(KeyboardInterrupt), open_pool(2) as pool:
        for _ in pool.map(exec, [HANG.format(str(note)), "pass"]):
            cleaned_up = hanging_task(note)
            raise KeyboardInterrupt
    wait_until(cleaned_up, 20)


def test_workers_end_when_their_owner_is_killed(tmp_path):
    note = tmp_path / "note"
    script = (
        "import sys; from minimaze.usercode.pool import open_pool\n"
        "with open_pool(1) as pool: list(pool.map(exec, [sys.argv[1]]))"
    )
    with subprocess.Popen([sys.executable, "-c", script, HANG.format(str(note))]) as owner:
        try:
            cleaned_up = hanging_task(note)
        finally:
            owner.kill()
    wait_until(cleaned_up, 20)


def test_an_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.3)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    with pytest.raises(MinimazeError, match=f"cannot reach a Dask scheduler at {address}"):
        open_pool(scheduler=address)


def test_an_empty_address_starts_no_cluster():
    with pytest.raises(MinimazeError, match="address is empty"):
        open_pool(scheduler=" ")
