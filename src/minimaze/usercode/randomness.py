"""The generator of a game that users' code plays in."""

import random

from minimaze.pacman.ghosts import Generator


def course_generator(seed: int | str | None) -> Generator:
    """The `random` module, seeded if there is a `seed`.

    In the courses the ghosts and the student's code draw from it in turn, so a seed gives the
    courses' game only if they do here too.
    """
    if seed is not None:
        random.seed(seed)
    return random
