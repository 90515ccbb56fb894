"""What every course's lab has: Python, the engine, and the page's scripts."""

import json
from pathlib import Path

from minimaze.classroom.publish import engine
from minimaze.classroom.publish.bundle import Files
from minimaze.classroom.publish.wheel import zip_of
from minimaze.lab import node

# Each file of Pyodide's, and its name in a site. Some hosts do not know that .mjs is a script.
PYODIDE = {
    "pyodide.asm.mjs": "pyodide.asm.js",
    "pyodide.asm.wasm": "pyodide.asm.wasm",
    "pyodide-lock.json": "pyodide-lock.json",
}
_PYODIDE_LICENCE = b"""\
Pyodide is under the Mozilla Public License 2.0, and its source is at
https://github.com/pyodide/pyodide. It holds Python, which is under the Python Software Foundation
License: https://docs.python.org/3/license.html
"""


def build_runtime(tree_tools: bool) -> Files:
    files = engine.package_files(tree_tools) | engine.library_files()
    with node.workshop() as folder:
        archive = zip_of({f"engine/{name}": content for name, content in files.items()})
        (folder / "engine.zip").write_bytes(archive)
        node.run("node", ["build.mjs"], folder, "build the lab's scripts")
        built = {path.name: path.read_bytes() for path in (folder / "out").iterdir()}
        packages = folder.parent / "node_modules"
        for theirs, ours in PYODIDE.items():
            built[ours] = (packages / "pyodide" / theirs).read_bytes()
        built["licences.txt"] = _licences(packages)
    return built


def _licences(packages: Path) -> bytes:
    texts = {**engine.licences(), "pyodide": _PYODIDE_LICENCE}
    for path in sorted([*packages.glob("*/LICENSE"), *packages.glob("@*/*/LICENSE")]):
        name = json.loads((path.parent / "package.json").read_bytes())["name"]
        texts[name] = path.read_bytes()
    return b"\n\n".join(f"===== {name} =====\n\n".encode() + text for name, text in texts.items())
