"""What an instructor hands out: the starter, the engine, and the course's own tests and mazes."""

from minimaze.classroom.publish import starter
from minimaze.classroom.publish.bundle import Bundle, Files
from minimaze.classroom.publish.contents import Assignment
from minimaze.classroom.publish.engine import engine_files
from minimaze.common.stored import Format

KIT = Bundle(Format("kit", 1), "minimaze/kit.json")


def kit_files(assignment: Assignment) -> Files:
    course, edition = assignment.course, assignment.suite.edition
    level, questions = assignment.level, assignment.suite.questions
    texts = starter.kit(course, edition, with_engine=True, level=level, questions=questions)
    files = {name: text.encode() for name, text in (texts | assignment.starters).items()}
    return files | assignment.course_files | engine_files(assignment.tree_tools)
