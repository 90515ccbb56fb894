import json
import sys
from importlib import import_module as load  # noqa: F401
from pathlib import Path


def run(parts):
    if "--summary" in sys.argv:
        listed = [
            {"number": number, "maxPoints": points, "name": name, "basic": True}
            for number, (points, name, _) in parts.items()
        ]
        Path("grader-all.json").write_text(json.dumps({"tests": listed}))
    for number, (points, _, check) in parts.items():
        if number in sys.argv:
            try:
                earned = points * check()
            except AttributeError:
                earned = 0
            print(f"----- END PART {number} [took no time, {earned}/{points} points]")
