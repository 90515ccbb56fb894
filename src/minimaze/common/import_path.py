"""Keeping a user's `random.py` or `queue.py` from replacing Python's own.

This runs before any other import, so it uses only modules that Python starts with.
"""

import os
import sys


def standard_library_first() -> None:
    """Move the standard library to the front of the import path. The rest keeps its order."""
    library = os.path.dirname(os.__file__)  # noqa: PTH120

    def is_standard(entry: str) -> bool:
        name = os.path.basename(entry)  # noqa: PTH119
        return entry == library or name in ("lib-dynload", "DLLs")

    sys.path.sort(key=lambda entry: not is_standard(entry))
