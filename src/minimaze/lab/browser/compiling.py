"""Compiling, while a lab is built, the Python that a page would compile at every visit."""

import importlib
import importlib.util
import marshal
import os
import sys
import zipfile
from pathlib import Path

ENGINE = Path(__file__).parents[3]
_ALSO_USED = ("jinja2", "encodings.cp437", "tomli", "dacite")
# The header of a .pyc that is not compared with its source.
_UNCHECKED = (0b01).to_bytes(4, "little") + bytes(8)


def compile_archives(folder: str) -> None:
    """Write `engine.zip` and `library.zip` there. Library modules are compiled if we use them."""
    ours = [f"{__package__}.{path.stem}" for path in Path(__file__).parent.glob("[!_]*.py")]
    for name in (*_ALSO_USED, *sorted(ours)):
        importlib.import_module(name)
    with zipfile.ZipFile(Path(folder, "engine.zip"), "w") as archive:
        for path in filter(Path.is_file, sorted(ENGINE.rglob("*"))):
            _add(archive, str(path), path.read_bytes())
            if path.suffix == ".py":
                cached = importlib.util.cache_from_source(str(path))
                _add(archive, cached, _compiled(path.read_bytes(), str(path)))

    library = Path(os.__file__).parent
    used = {getattr(module, "__file__", None) for module in sys.modules.values()}
    with zipfile.ZipFile(library) as old, zipfile.ZipFile(Path(folder, "library.zip"), "w") as new:
        for name in old.namelist():
            if str(library / name) in used:
                _add(new, f"{name}c", _compiled(old.read(name), str(library / name)))
            else:
                _add(new, name, old.read(name))


def _compiled(source: bytes, path: str) -> bytes:
    code = compile(source, path, "exec", dont_inherit=True)
    return importlib.util.MAGIC_NUMBER + _UNCHECKED + marshal.dumps(code)


def _add(archive: zipfile.ZipFile, name: str, content: bytes) -> None:
    archive.writestr(zipfile.ZipInfo(name.lstrip("/")), content, zipfile.ZIP_DEFLATED)
