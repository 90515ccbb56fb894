"""Error messages for a missing package, or for a part of minimaze that is not in a kit."""

import importlib.util
import sys

from minimaze.errors import MinimazeError

# Libraries that may not be installed: the name to import, and the name for pip.
OPTIONAL = {
    "PIL": "pillow",
    "numba": "numba",
    "numpy": "numpy",
    "psutil": "psutil",
    "pygame": "pygame-ce",
}


def is_installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None


def how_to_install(module: str) -> str:
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"{python} -m pip install {OPTIONAL[module]}"


def require(module: str, user: str) -> None:
    """Raise an error if an optional library is missing. `user` names what needs it."""
    if not is_installed(module):
        raise MinimazeError(f"{user} needs {OPTIONAL[module]}. To get it: {how_to_install(module)}")


def left_out(what: str) -> str:
    return f"{what} is not in a student's kit. It comes with the whole of minimaze."


def explain_missing(error: ModuleNotFoundError, command: str) -> str | None:
    """Return the message for a missing module, or None if it should never be missing."""
    name = error.name or ""
    if name in OPTIONAL:
        return f"this needs the package {OPTIONAL[name]}. To get it: {how_to_install(name)}"
    if name.startswith("minimaze.") and not is_installed("minimaze.classroom"):
        is_command = name == f"minimaze.cli.{command}"
        return left_out(f"`minimaze {command}`" if is_command else f"this use of `{command}`")
    return None
