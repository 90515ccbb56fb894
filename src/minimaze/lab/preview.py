"""Serving a site to this computer alone."""

import errno
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from minimaze.errors import MinimazeError


class _Handler(SimpleHTTPRequestHandler):
    # Windows' registry may call a script plain text.
    extensions_map = {".js": "text/javascript"}  # noqa: RUF012 - as the base class has it

    def log_message(self, format: str, *args: Any) -> None:
        """Every request would be a line."""


def open_server(folder: Path, port: int) -> ThreadingHTTPServer:
    """Port 0 takes any that is free."""
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
    except OSError as error:
        why = "is in use" if error.errno == errno.EADDRINUSE else f"is closed: {error.strerror}"
        raise MinimazeError(f"port {port} {why}. Name another, as in --serve 8001.") from None
