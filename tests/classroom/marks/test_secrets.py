"""Nothing that a student gets back tells of a hidden test."""

import json
import random
import string
import zipfile
from dataclasses import replace
from pathlib import Path

from classroom.hidden_tree import TELLS_OF_SECRETS, hide_a_tree
from classroom.marks.term import ADA, BO, SHEET, WITH_ROSTER, hand_in, page
from grading import folders
from grading.students import WRONG

from minimaze.classroom import stages
from minimaze.grading.cases.suite import Question
from minimaze.grading.options import GradeOptions
from minimaze.pacman.courses import WYOMING
from minimaze.usercode.limits import Limits

MOODLE = """\
Identifier,Full name,Grade,Maximum Grade,Last modified (submission),Last modified (grade),\
Feedback comments
Participant 11,A,,7,-,-,
Participant 12,B,,7,-,-,
"""
# It prints what it sees of each game, and repeats all of it in an error on a hidden maze.
TELLS_OF_GAMES = """
import os, sys
class ReflexAgent(Agent):
    def getAction(self, state):
        SEEN.append([str(state), state.getWalls().width, sys.argv, os.listdir()])
        print(SEEN[-1], [name for name in sys.modules if "gents" in name])
        assert state.getWalls().width < 99, SEEN
        return "East"
"""
ASSIGNMENT = """\
version = 1
course = "wyoming"
question = [
  {{name = "q1", tests = "test_cases/q1"}},
  {{name = "q2", tests = "test_cases/q2"}},
  {{name = "q3", points = 2, agent = "ReflexAgent", maze = "hall", games = 2, final_seed = {seed}, \
bands = [[-inf, 1], [900, 2]]}},
]
"""


def plant_secrets(rng):
    """Hide a tree, a game with its own maze, ghost and seed, and a final seed. Return the words."""
    tree, test, maze, ghost = (
        "Zq" + "".join(rng.sample(string.ascii_lowercase, 8)) for _ in "1234"
    )
    seed, final_seed, width = rng.randrange(10**8, 10**9), rng.randrange(10**8, 10**9), 211
    visibility = rng.choice(["hidden", "after_due_date", "after_published"])
    Path("test_cases/q1/game.test").touch()
    hide_a_tree(Path(), visibility)
    for path in Path("test_cases/q1").glob("a-secret.*"):
        folders.edit(path, "Secret", tree) if "Secret" in path.read_text() else None
    rows = ["%" * width, *(f"%{row:{width - 2}}%" for row in ("P..", "G")), "%" * width]
    Path(f"layouts/{maze}.lay").write_text("\n".join(rows))
    Path("test_cases/myAgents.py").write_text(
        f"from ghostAgents import RandomGhost\nclass {ghost}(RandomGhost): pass\n"
    )
    text = folders.PLAY.replace("hall", maze).replace("RandomGhost", ghost)
    text = text.replace('randomSeed: "0"', f'randomSeed: "{seed}"')
    Path(f"test_cases/q2/{test}.test").write_text(f'visibility: "{visibility}"\n{text}')
    folders.edit(Path("test_cases/q2/CONFIG"), '"4"', '"8"')
    Path("assignment.toml").write_text(ASSIGNMENT.format(seed=final_seed))
    return [tree, test, maze, ghost, "a-secret", str(seed), str(final_seed), f", {width},"]


def test_no_feedback_holds_a_planted_secret(grade):
    secrets = plant_secrets(random.Random(1))
    start = "_assignsubmission_file_multiAgents.py"
    code = {f"A_11{start}": TELLS_OF_SECRETS + TELLS_OF_GAMES, f"B_12{start}": WRONG}
    hand_in(code, instead=True)
    Path("sheet.csv").write_text(MOODLE)
    book = json.loads(grade(*WITH_ROSTER, "--scale", "--json").out)
    first = book["students"][0]["questions"]
    assert [each["points"] for each in first] == [0, 3, 1]
    assert first[0]["failed"] == ["test_cases/q1/a-secret.test"]
    assert secrets[1] in str(first[1]["failed"])
    assert page("A").count("lost points in a hidden test") >= 2
    assert "never cuts" in page("B")
    paths = [*Path("grades/feedback").iterdir(), Path("grades/upload.csv")]
    texts = [path.read_text("utf-8") for path in paths]

    canvas = {"exampleada_11_901": code[f"A_11{start}"], "samplebo_12_902": WRONG}
    hand_in({f"{name}_multiAgents.py": text for name, text in canvas.items()}, instead=True)
    Path("sheet.csv").write_text(SHEET.format(13))
    grade(*WITH_ROSTER)
    with zipfile.ZipFile("grades/feedback.zip") as archive:
        texts += [archive.read(name).decode() for name in archive.namelist()]
    assert len(texts) == 5
    assert [
        word for word in secrets for text in [*texts, page(ADA), page(BO)] if word in text
    ] == []


def test_a_course_s_grader_is_not_given_the_tests_of_a_later_stage(grade, monkeypatch):
    def note_the_files(path, part, *_):
        given.append(sorted(name.removeprefix("test_cases/") for name in part.course_files))

    Path("test_cases/q1/game.test").touch()
    hide_a_tree(Path(), "hidden")
    suite = GradeOptions(question="q1", course=WYOMING).suite()
    theirs = Question("q9", 1, (), visibility="hidden", course_grader="another project")
    names = ["q1/a-secret.solution", "q1/a-secret.test", "q1/tree.test", "q9/CONFIG", "q9/x.test"]
    files, given = {f"test_cases/{name}": b"" for name in names}, []
    files |= {"test_cases/q9/x.test": b"own both", "test_cases/q1/tree.test": b"both"}
    files |= {"own.lay": b"", "both.lay": b""}
    suite = replace(suite, questions=(*suite.questions, theirs), course_files=files)
    monkeypatch.setattr(stages, "grade", note_the_files)
    stages.Stages(suite).grade(Path("multiAgents.py"), suite, Limits())
    assert given == [["both.lay", "q1/tree.test", "q9/CONFIG"], ["both.lay", "own.lay", *names]]
