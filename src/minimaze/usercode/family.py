"""Measuring and ending a process together with all that it started."""

import sys

if sys.platform == "win32":
    from minimaze.usercode.windows import POLL_SECONDS, START_APART, Family
else:
    from minimaze.usercode.posix import POLL_SECONDS, START_APART, Family

__all__ = ["POLL_SECONDS", "START_APART", "Family"]
