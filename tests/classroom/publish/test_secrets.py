"""Nothing secret goes out: not in a starter, and not among the files of a kit or a lab."""

import random
import re
import textwrap
from pathlib import Path

import pytest
from grading import folders, students
from grading.editions.courses import write

from minimaze.classroom.publish import starter
from minimaze.classroom.publish.answers import first_answer
from minimaze.classroom.publish.contents import kit_files, prepare
from minimaze.grading.options import GradeOptions
from minimaze.pacman.courses import COURSES

BLANK = starter.kit(COURSES["berkeley"])["multiAgents.py"]
SEARCH = """
def solve(state, agent, left):
    if left == 0 or state.isWin():
        return state.getScore()
    values = []
    for action in state.getLegalActions(agent):
        values.append(solve(state.generateSuccessor(agent, action), 1 - agent, left - 1))
    return min(values) if agent else max(values)
"""
OVER_ANY_TREE = """
def worth(node, high):
    if not node.children:
        return node.value
    return (max if high else min)([worth(child, not high) for child in node.children])
"""
EVALUATION = """
def rate(state):
    value = state.getScore()
    for dot in state.getFood().asList():
        value += 1 / util.manhattanDistance(state.getPacmanPosition(), dot)
    return value
"""
IN_PIECES = """
def hunger(state):
    return state.getNumFood()
def fear(state):
    return len(state.getGhostPositions())
rate = lambda state: -hunger(state) - fear(state)
"""
HARMLESS = '''
def step_value(state, action):
    """Some things to use:

    state.generateSuccessor(agentIndex, action)
    """
    # dots = state.getFood()
    # ghosts = state.getGhostStates()
    after = state.generateSuccessor(0, action)
    dots, ghosts = after.getFood(), after.getGhostStates()
    timers = [ghost.scaredTimer for ghost in ghosts]
    return after.getScore()

def dots_of(state):
    return state.getFood().asList()
'''
PLACES = {
    "a function": str,
    "comments": lambda code: textwrap.indent(code, "# "),
    "comments with prose": lambda code: re.sub(r"(?m)^(.+)", r"##\1\n# and then, it goes on", code),
    "a string": lambda code: f'"""{code}"""',
    "a class": lambda code: "class Base:" + textwrap.indent(code, "    "),
}
GHOST = """
class {0}(GhostAgent):
    def getDistribution(self, state):
        return {{state.getLegalActions(self.index)[0]: {0}_share}}  # {1}
{0}_share = 1.0
"""


@pytest.mark.parametrize("place", PLACES)
def test_an_answer_is_found_wherever_it_stands_in_a_starter(place):
    for answer in (SEARCH, OVER_ANY_TREE, EVALUATION, IN_PIECES):
        assert first_answer(BLANK + PLACES[place](answer)), answer


def test_a_blank_starter_may_show_how_to_use_the_api():
    for course in COURSES.values():
        assert first_answer(starter.kit(course)["multiAgents.py"] + HARMLESS) is None


def planted_course(home, rng):
    """Every secret has "zq" in it, in its name and in its text."""
    folders.write_tests(home, "berkeley")
    play = folders.PLAY.replace("RandomGhost", "OpenGhost")
    hidden = folders.PLAY.replace("RandomGhost", "zqGhost").replace('"hall"', '"zqmaze"')
    hiding = f'visibility: "{rng.choice(["hidden", "after_due_date", "after_published"])}"\n'
    ghosts = [GHOST.format("OpenGhost", "zq note"), GHOST.format("zqGhost", "")]
    ghosts += [students.agent("single", name="GhostHunterAgentzq"), "ALL = [zqGhost, OpenGhost]\n"]
    head = "from ghostAgents import GhostAgent\nimport zqtools\n"
    files = {
        rng.choice(["zqAgents.py", "test_cases/zqGhostAgents.py"]): head + "".join(ghosts),
        "test_cases/q2/play.test": play,
        rng.choice(["layouts/zqmaze.lay", "zqmaze.lay"]): folders.HALL.replace("G ", "Gz"),
        "figures/open.txt": "for the students",
    }
    if whole_question := rng.random() < 0.5:
        config = (home / "test_cases/q2/CONFIG").read_text()
        files |= {"test_cases/zq/CONFIG": hiding + config, "test_cases/zq/play.test": hidden}
        files["test_cases/CONFIG"] = 'order: "q1 zq q2"\n'
    else:
        files["test_cases/q2/zq.test"] = hiding + hidden
    files["test_cases/q1/zq.test"] = hiding + folders.TREE.replace("third", "zqthird")
    files["test_cases/q1/zq.solution"] = (
        (home / "test_cases/q1/tree.solution").read_text().replace("third", "zqthird")
    )
    strays = ["multiAgents.py", "zqtools.py", "staff/zq.py", "zq.csv", "layouts/zq.txt"]
    strays += ["test_cases/q1/zq.test~", "test_cases/q1/oldzq.solution", "test_cases/zq.py"]
    strays += ["test_cases/q1/#zq.test#", "test_cases/q2/zq_config", "figures/.zq", "zq/CONFIG"]
    files |= dict.fromkeys(["staff/zq.py", *rng.sample(strays, 8)], "zq = 1\n")
    files["test_cases/old/CONFIG"] = '# zq\nmax_points: "1"\nclass: "PassAllTestsQuestion"\n'
    if rng.random() < 0.6:
        names = ["q1", "q2", *["zq"] * whole_question]
        files["assignment.toml"] = (
            '# zq\nversion = 1\ncourse = "berkeley"\n'
            'solution = "staff/zq.py"\nlevels = { A = "zq*" }\n'
            'hand_out = ["figures/*", "layouts/*.lay", "staff", "*.toml", "*.py", "test_cases"]\n'
            + "".join(f'[[question]]\nname = "{n}"\ntests = "test_cases/{n}"\n' for n in names)
            + '[[question]]\nname = "q3"\nagent = "ReflexAgent"\nmaze = "hall"\ngames = 2\n'
            "points = 1\nbands = [[0, 1]]\nfinal_seed = 90417\n"
        )
    return write(home, files)


@pytest.mark.parametrize("seed", range(12))
def test_no_planted_secret_goes_out(tmp_path, monkeypatch, seed):
    monkeypatch.chdir(planted_course(tmp_path, random.Random(seed)))
    contents = prepare(GradeOptions())
    files = kit_files(contents)  # a lab has these same course files and starters
    for name, content in files.items():
        if not name.startswith("minimaze/"):
            assert not re.search(b"zq|90417", name.encode() + content), name
    assert contents.own_ghosts == ["OpenGhost"]
    assert {"layouts/hall.lay", "test_cases/q1/tree.solution"} <= files.keys()
    assert ("figures/open.txt" in files) == Path("assignment.toml").exists()
