"""Lint and type-check the lab's scripts. With --write, format them first."""

import shutil
import sys

from minimaze.errors import MinimazeError
from minimaze.lab import node

with node.build_folder(with_checkers=True) as folder:
    try:
        if "--write" in sys.argv:
            node.run(
                "npx",
                ["--no", "--", "biome", "check", "--write", "--linter-enabled=false"],
                folder,
                "format the scripts",
            )
            for path in folder.iterdir():
                shutil.copyfile(path, node.WEB / path.name)
        node.run("npx", ["--no", "--", "tsc"], folder, "type-check the scripts")
        node.run(
            "npx",
            ["--no", "--", "biome", "ci", "--error-on-warnings", "--colors=off"],
            folder,
            "lint the scripts",
        )
    except MinimazeError as error:
        sys.exit(str(error))
print("The lab's scripts pass tsc and Biome.")
