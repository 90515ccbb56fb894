import os
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from minimaze.usercode.limits import Limits
from minimaze.usercode.pool import open_pool
from minimaze.usercode.supervisor import MAX_OUTPUT_BYTES, run_python

BLOCKER = """
import itertools, subprocess, sys, threading, time
from game import Agent

class Blocker(Agent):
    def __init__(self, how):
        self.getAction = lambda state: getattr(self, how)()
    def sleeps(self):
        time.sleep(600)
    def waits(self):
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        with open(sys.modules["os"].environ["CHILDREN"], "a") as file:
            print(child.pid, file=file)
        threading.Thread(target=time.sleep, args=[600]).start()
        child.wait()
    def refuses(self):
        while True:
            try:
                time.sleep(600)
            except BaseException:
                pass
    def keeps_the_interpreter(self):
        sum(itertools.count())
"""


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_an_agent_that_blocks_is_ended_and_leaves_no_process(minimaze, tmp_path):
    (tmp_path / "myAgents.py").write_text(BLOCKER)
    children = tmp_path / "children"

    def run(command, how):
        flags = ["-p", "Blocker", "-a", f"how={how}", "--timeout", 0.5, "-l", "testClassic"]
        return minimaze(*command.split(), *flags, env={"CHILDREN": str(children)}, timeout=100)

    jobs = [
        ("play -q -c -n 2", "sleeps"),
        ("play -q -c -n 2", "waits"),
        ("play -q -c", "refuses"),
        ("arena -n 1 --journal a --json", "waits"),
        ("arena -n 1 --journal b --json", "keeps_the_interpreter"),
    ]
    with ThreadPoolExecutor(len(jobs)) as threads:  # they mostly wait
        slept, waited, refused, *arenas = threads.map(run, *zip(*jobs, strict=True))
    for done in (slept, waited):
        assert (done.returncode, done.stdout.count("ran out of time")) == (0, 2)
    assert (refused.returncode, "would not stop" in refused.stderr) == (2, True)
    assert [(done.returncode, "timed out" in done.stdout) for done in arenas] == [(1, True)] * 2
    pids = [int(pid) for pid in children.read_text().split()]
    assert len(pids) >= 3
    assert not any(map(is_running, pids))


@pytest.mark.parametrize(
    ("code", "status", "printed", "overrun"),
    [
        ("import helper, sys; print(helper.WORD, sys.argv[1:]); sys.exit(3)", 3, "é ['-q']", ""),
        ("1 / 0", 1, "ZeroDivisionError", ""),
        ("print('begun')\nwhile True: pass", None, "begun", "processor time"),
        ("import time; hoard = b'x' * 150_000_000; time.sleep(9)", None, "", "100 MB"),
        ("print('x' * 9_000_000); print('the end')", 0, "the end", ""),
    ],
)
def test_a_program_under_our_limits(tmp_path, code, status, printed, overrun):
    (tmp_path / "helper.py").write_text("WORD = 'é'", "utf-8")
    (tmp_path / "program.py").write_text(code, "utf-8")
    done = run_python(["program.py", "-q"], tmp_path, 0.8, Limits(megabytes=100))
    assert printed in done.output
    assert len(done.output) < 2 * MAX_OUTPUT_BYTES
    assert (overrun in done.overrun, bool(done.overrun)) == (True, bool(overrun))
    assert done.status == status or overrun


def test_workers_hash_alike_whatever_their_owner_was_told(monkeypatch):
    hashes = []
    for seed in ("1", "2"):
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        with open_pool(1) as pool:
            hashes += dict(pool.map(hash, ["North"])).values()
    assert hashes[0] == hashes[1]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has both")
def test_ps_which_macos_uses_agrees_with_proc():
    from minimaze.usercode import posix

    by_ps, by_proc = (
        read([os.getpid()])[os.getpid()] for read in (posix._read_ps, posix._read_proc)
    )
    assert by_ps.parent == by_proc.parent == os.getppid()
    assert by_ps.usage.megabytes == pytest.approx(by_proc.usage.megabytes, rel=0.1)
    assert by_ps.usage.seconds == pytest.approx(sum(os.times()[:2]), abs=1.5)
