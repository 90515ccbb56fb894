"""Build minimaze's wheel from the installed files, so that no source checkout is needed."""

import base64
import hashlib
import importlib.metadata
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

from minimaze import __version__
from minimaze.errors import MinimazeError

WHEEL_NAME = f"minimaze-{__version__}-py3-none-any.whl"
_TAGS = b"Wheel-Version: 1.0\nGenerator: minimaze\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def build_wheel() -> bytes:
    try:
        installed = importlib.metadata.distribution("minimaze")
    except importlib.metadata.PackageNotFoundError:
        raise MinimazeError("minimaze is not installed. Install it with pip first.") from None
    package, info = Path(__file__).parents[2], f"minimaze-{__version__}.dist-info"
    files = {
        path.relative_to(package.parent).as_posix(): path.read_bytes()
        for path in sorted(package.rglob("[!.]*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        if text := installed.read_text(name):
            files[f"{info}/{name}"] = text.encode()
    files[f"{info}/WHEEL"] = _TAGS
    record = [
        f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()
    ]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return zip_of(files)


def zip_of(files: Mapping[str, bytes]) -> bytes:
    """Return a zip of the files, which is the same each time. Scripts are marked executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, whose permissions these are
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
