"""The course's `autograder` module, for scripts that grade."""

from minimaze.common.forwarding import forward

__all__ = ["runGrader"]  # noqa: F822 - found by __getattr__
__getattr__ = forward(__all__, "minimaze.cli.grade")
