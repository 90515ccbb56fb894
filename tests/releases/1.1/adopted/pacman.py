"""Runs `minimaze play` for the wyoming course. Written by `minimaze init`."""

import os
import sys

PYTHON = '/usr/bin/python3'  # has minimaze, in case this one does not

try:
    from minimaze import cli
except ModuleNotFoundError:
    if __name__ == "__main__" and os.path.exists(PYTHON) and PYTHON != sys.executable:
        sys.path.append(sys.path.pop(0))  # this folder may have a signal.py
        import subprocess

        sys.exit(subprocess.call([PYTHON, __file__, *sys.argv[1:]]))
    sys.exit(f"error: minimaze is not installed for {sys.executable}. Install it with pip.")

if __name__ == "__main__":
    sys.exit(cli.main(["play", "--course", "wyoming"] + sys.argv[1:]))
else:  # `import pacman` means the course API
    from minimaze.play.loader import install_modules
    from minimaze.course.pacman import *  # noqa: F403 - so that editors know the names

    install_modules()
