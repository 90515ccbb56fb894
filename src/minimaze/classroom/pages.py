"""The templates of the instructor's tools."""

from functools import partial

from minimaze.common import templating

render = partial(templating.render, "minimaze.classroom")
