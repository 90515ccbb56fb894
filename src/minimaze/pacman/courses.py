"""The two ways in which the courses' rules differ."""

from dataclasses import dataclass

from minimaze.pacman.directions import EAST, NORTH, SOUTH, WEST
from minimaze.search.algorithms import Ties


@dataclass(frozen=True)
class Course:
    name: str
    draw_order: tuple[str, ...]  # the order in which a ghost adds up its moves' probabilities
    ties: Ties  # whether alpha-beta cuts on an equal value


WYOMING = Course("wyoming", (WEST, EAST, NORTH, SOUTH), "cut")
BERKELEY = Course("berkeley", (EAST, NORTH, SOUTH, WEST), "keep")
COURSES = {course.name: course for course in (WYOMING, BERKELEY)}
