"""python autograder.py [-q QUESTION] [--no-graphics]"""

import re
import sys
from importlib import import_module
from pathlib import Path

import projectParams


def fields(path):
    text = path.read_text() if path.exists() else ""
    found = re.findall(r'(?ms)^(\w+): (?:"""\n(.*?)\n?"""|"([^"]*)")', text)
    return {key: block or line for key, block, line in found}


def grade(question):
    config, results = fields(question / "CONFIG"), []
    for path in sorted(question.glob("*.test")):
        test = fields(path)
        check = getattr(checks, test["class"])
        results.append(check(work, test, fields(path.with_suffix(".solution"))))
        print(f"*** {'FAIL' if results[-1] is None else 'PASS'}: {path}")
    most = int(config["max_points"])
    earned = most if config["class"] == "PassAllTestsQuestion" else sum(filter(None, results))
    return 0 if None in results else earned, most


sys.modules.pop(projectParams.STUDENT_CODE_DEFAULT[:-3], None)
work = import_module(projectParams.STUDENT_CODE_DEFAULT[:-3])
checks = import_module(projectParams.PROJECT_TEST_CLASSES[:-3])
names = fields(Path("test_cases/CONFIG"))["order"].split()
if "-q" in sys.argv:
    names = [sys.argv[sys.argv.index("-q") + 1]]
marks = {name: grade(Path("test_cases", name)) for name in names}
for name, (points, most) in marks.items():
    print(f"Question {name}:   {points} / {most}")
print("Total:       {}/{}".format(*map(sum, zip(*marks.values(), strict=True))))
