"""A set of files that minimaze writes as a folder or a zip, and may later write again.

A manifest among them holds each file's digest, which shows whether anybody has edited the set.
"""

import hashlib
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from minimaze.classroom.publish.wheel import zip_of
from minimaze.common.files import write_file
from minimaze.common.folders import finish_replacing, make_folder, replacing, write_files
from minimaze.common.stored import Format, read_field, reading
from minimaze.errors import MinimazeError

Files = dict[str, bytes]  # by path, with forward slashes
# What a static host or a file browser keeps in a folder, besides names that start with a dot.
_IGNORED = ("CNAME", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Bundle:
    """A kind of bundle, such as a kit. `manifest` is the path of its manifest among the files."""

    format: Format
    manifest: str

    def check(self, output: Path) -> None:
        """Raise an error unless `output` is new, empty, or an unedited bundle of this kind."""
        if not output.exists():
            return
        finish_replacing(output)
        kind, fix = self.format.kind, "Move it, or name another with -o."
        found = _zipped_digests(output) if _is_zip(output) else _folder_digests(output)
        if found == {} and output.is_dir():
            return
        if not found or self.manifest not in found:
            raise MinimazeError(f"{output} is there already, and is not a minimaze {kind}. {fix}")
        written = self._written(output)
        del found[self.manifest]
        for name in sorted({*found, *written}):
            if found.get(name) != written.get(name):
                change = (
                    "added" if name not in written else "changed" if name in found else "removed"
                )
                raise MinimazeError(f"{output} has been edited: {name} was {change}. {fix}")

    def write(self, files: Mapping[str, bytes], output: Path) -> None:
        """Write the files and their manifest to a folder or a zip, in place of earlier ones."""
        self.check(output)
        digests = {name: _digest(content) for name, content in sorted(files.items())}
        manifest = json.dumps({**self.format.header, "files": digests}, indent=0)
        files = {**files, self.manifest: manifest.encode()}
        make_folder(output.parent if _is_zip(output) else output)
        if _is_zip(output):
            write_file(output, zip_of(files))
        else:
            _replace_contents(output, files)

    def _written(self, output: Path) -> dict[str, str]:
        if _is_zip(output):
            with zipfile.ZipFile(output) as archive:
                text = archive.read(self.manifest)
        else:
            text = (output / self.manifest).read_bytes()
        with reading(output / self.manifest):
            return read_field(self.format.parse(text), "files", dict)


def _is_zip(output: Path) -> bool:
    return output.suffix.lower() == ".zip" and not output.is_dir()


def _is_ignored(name: str) -> bool:
    return name.startswith(".") or name in _IGNORED


def _is_content(path: PurePosixPath) -> bool:
    is_clutter = "__pycache__" in path.parts or path.name in (".DS_Store", *_IGNORED)
    return not (is_clutter or _is_ignored(path.parts[0]))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _folder_digests(folder: Path) -> dict[str, str] | None:
    if not folder.is_dir():
        return None
    tops = [path for path in folder.iterdir() if not _is_ignored(path.name)]
    paths = (path for top in tops for path in (top, *top.rglob("*")))
    named = {PurePosixPath(path.relative_to(folder).as_posix()): path for path in paths}
    return {
        str(name): "link" if path.is_symlink() else _digest(path.read_bytes())
        for name, path in named.items()
        if _is_content(name) and (path.is_symlink() or path.is_file())
    }


def _zipped_digests(path: Path) -> dict[str, str] | None:
    try:
        with zipfile.ZipFile(path) as archive:
            return {name: _digest(archive.read(name)) for name in archive.namelist()}
    except (zipfile.BadZipFile, RuntimeError):  # the second is for a password
        return None


def _replace_contents(folder: Path, files: Mapping[str, bytes]) -> None:
    old = [path.name for path in folder.iterdir() if not _is_ignored(path.name)]
    with replacing(folder, remove=old) as draft:
        write_files(files, draft)
