"""`python pacman.py` is `minimaze play`."""

import sys

try:
    from minimaze.cli import main
except ModuleNotFoundError:
    from bootstrap import main  # a fresh clone: set up .venv and run there

if __name__ == "__main__":
    sys.exit(main(["play", *sys.argv[1:]]))
else:  # a script's `import pacman` means the course API
    from minimaze.play.loader import install_modules

    install_modules()
