"""A hidden test, and a student who fails only that one and passes on all that it saw."""

from grading import folders
from grading.students import RIGHT

TELLS_OF_SECRETS = (
    RIGHT
    + """
SEEN = []
right = AlphaBetaAgent.getAction

def telling(self, state):
    SEEN.append(state.getLegalActions(0))
    print(SEEN)
    assert not any(len(action) > 5 for action in SEEN[-1]), SEEN
    return right(self, state)

AlphaBetaAgent.getAction = telling
"""
)


def hide_a_tree(home, visibility):
    """It comes before the visible test, as the tests run in the order of their names."""
    question = home / "test_cases/q1"
    (question / "game.test").unlink()
    text = f'visibility: "{visibility}"\n' + folders.TREE.replace("Under", "Secret")
    (question / "a-secret.test").write_text(text)
    solution = (question / "tree.solution").read_text().replace("Under", "Secret")
    (question / "a-secret.solution").write_text(solution)
