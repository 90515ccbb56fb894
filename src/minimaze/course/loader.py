"""The launchers that version 1.0 wrote into students' folders import `install_modules` here."""

from minimaze.common.forwarding import forward

__getattr__ = forward(["install_modules"], "minimaze.play.loader")
