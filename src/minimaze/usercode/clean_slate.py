"""The old place of `loader.clean_slate`, until its callers have moved."""

from contextlib import AbstractContextManager
from pathlib import Path

from minimaze.usercode import loader


def clean_slate(folder: Path) -> AbstractContextManager[None]:
    loader.install_modules()
    return loader.clean_slate()
