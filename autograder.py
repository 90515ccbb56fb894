"""`python autograder.py` is `minimaze grade`."""

import sys

try:
    from minimaze.cli import main
except ModuleNotFoundError:
    from bootstrap import main  # a fresh clone: set up .venv and run there

if __name__ == "__main__":
    sys.exit(main(["grade", *sys.argv[1:]]))
