"""The time and memory of grading a Canvas class with its roster, at a tenth of a size and at it.

Each class is graded again with one hand-in changed.

python benchmarks/classes.py [HAND-INS] [--beside PYTHON]

PYTHON is that of another installation, such as the last release, which grades the small class too.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
from grading import hand_in


def make_class(folder, size, changed=None):
    """Each hand-in has lines of its own, as real ones do, so the fingerprints keep growing."""
    rows = ["Student,ID,Section,Homework (1)", "Points Possible,,,14"]
    with zipfile.ZipFile(folder / "class.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(size):
            own = "".join(f"weight{n} = {number}.{n} * {n * number}\n" for n in range(5))
            name = f"student{number}_{1000 + number}_{90000 + number}_multiAgents.py"
            archive.writestr(name, hand_in(0 if number == changed else number) + own)
            rows.append(f"Student {number},{1000 + number},A,")
    (folder / "roster.csv").write_text("\n".join(rows))


def grade(python, folder, *flags):
    """The memory is the command's own. Its workers' does not depend on the class's size."""
    command = [python, "-m", "minimaze", "grade", "--class", "class.zip", "-q", "q1,q2", "--json"]
    before, started, peak = os.times(), time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(
            [*command, "--workers", "2", *flags],
            cwd=folder,
            stdout=output,
            stderr=subprocess.DEVNULL,
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        seconds, after = time.perf_counter() - started, os.times()
        output.seek(0)
        students = json.load(output)["students"]
    processor = sum(after[2:4]) - sum(before[2:4])
    full = sum(student["points"] == 14 for student in students)
    return (
        f"{len(students)} hand-ins, {full} with full marks: {seconds:.1f} s "
        f"({seconds / len(students):.2f} each), {processor:.1f} s of processor, {peak / 1e6:.0f} MB"
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("size", type=int, nargs="?", default=2000)
    parser.add_argument("--beside", metavar="PYTHON")
    options = parser.parse_args()
    for size in (options.size // 10, options.size):
        with tempfile.TemporaryDirectory() as scratch:
            make_class(Path(scratch), size)
            print(grade(sys.executable, scratch, "--roster", "roster.csv"), flush=True)
            make_class(Path(scratch), size, changed=1)
            print("again,", grade(sys.executable, scratch, "--roster", "roster.csv"), flush=True)
            if options.beside and size < options.size:
                print("beside it,", grade(options.beside, scratch, "-o", "beside"), flush=True)


if __name__ == "__main__":
    main()
