import copy
from types import SimpleNamespace

from game import BACK, ORDER, AgentState, Grid, ahead
from util import manhattanDistance

MOVE = 1
DOT = 10
GHOST = 200
WIN = 500
DEATH = 500
FRIGHT = 40
BOLD_SPEED = 1
SCARED_SPEED = 0.5
seen = set()


class GameState:
    """Each of its `pieces` is a place, a heading and a timer."""

    def initialize(self, layout, ghosts):
        self.layout, self.score, self.end = layout, 0.0, ""
        self.pieces = [(start, "Stop", 0) for start in layout.starts[: 1 + ghosts]]
        self.dots, self.capsules = frozenset(layout.dots), tuple(layout.capsules)

    def _key(self):
        return *self.pieces, self.dots, self.capsules, self.score

    def __eq__(self, other):
        return self._key() == other._key()

    def __hash__(self):
        return hash(self._key())

    @staticmethod
    def getAndResetExplored():
        states = set(seen)
        seen.clear()
        return states

    def getLegalActions(self, agent=0):
        place, heading, _ = self.pieces[agent]
        ways = [way for way in ORDER if ahead(place, way) not in self.layout.walls]
        if self.end or not agent:
            return [] if self.end else ways
        if place[0] % 1 or place[1] % 1:
            return [heading]
        ways = [way for way in ways if way != "Stop"]
        return [way for way in ways if way != BACK[heading]] or ways

    def generateSuccessor(self, agent, action):
        assert action in self.getLegalActions(agent)
        child = copy.copy(self)
        child.pieces = list(self.pieces)
        if agent:
            child._move_ghost(agent, action)
        else:
            child._move_pacman(action)
        for ghost in [agent] if agent else range(1, len(self.pieces)):
            child._meet(ghost)
        seen.update((self, child))
        return child

    def generatePacmanSuccessor(self, action):
        return self.generateSuccessor(0, action)

    def _move_pacman(self, action):
        place, heading, _ = self.pieces[0]
        place = ahead(place, action)
        self.pieces[0] = place, heading if action == "Stop" else action, 0
        self.score -= MOVE
        if place in self.dots:
            self.dots -= {place}
            self.score += DOT if self.dots else DOT + WIN
            self.end = "" if self.dots else "won"
        if place in self.capsules:
            self.capsules = tuple(each for each in self.capsules if each != place)
            self.pieces[1:] = [(*piece[:2], FRIGHT) for piece in self.pieces[1:]]

    def _move_ghost(self, ghost, action):
        place, _, timer = self.pieces[ghost]
        place = ahead(place, action, SCARED_SPEED if timer else BOLD_SPEED)
        if timer == 1:
            place = tuple(int(part + 0.5) for part in place)
        self.pieces[ghost] = place, action, max(0, timer - 1)

    def _meet(self, ghost):
        place, _, timer = self.pieces[ghost]
        if manhattanDistance(place, self.pieces[0][0]) > 0.7:
            return
        if timer:
            self.score += GHOST
            self.pieces[ghost] = self.layout.starts[ghost], "Stop", 0
        elif self.end != "won":
            self.score -= DEATH
            self.end = "lost"

    def getScore(self):
        return self.score

    def isWin(self):
        return self.end == "won"

    def isLose(self):
        return self.end == "lost"

    def getNumAgents(self):
        return len(self.pieces)

    def getPacmanPosition(self):
        return self.pieces[0][0]

    def getGhostPositions(self):
        return [piece[0] for piece in self.pieces[1:]]

    def getGhostState(self, ghost):
        return AgentState(*self.pieces[ghost])

    def getGhostStates(self):
        return [AgentState(*piece) for piece in self.pieces[1:]]

    def getCapsules(self):
        return list(self.capsules)

    def getFood(self):
        return Grid(self.layout.width, self.layout.height, self.dots)

    def getWalls(self):
        return Grid(self.layout.width, self.layout.height, self.layout.walls)


class ClassicGameRules:
    def __init__(self, timeout):
        self.timeout = timeout

    def getMoveTimeout(self, agent):
        return self.timeout


def runGames(layout, pacman, ghosts, display, numGames, record, timeout=None):
    games = []
    for _ in range(numGames):
        state, turn = GameState(), 0
        state.initialize(layout, len(ghosts))
        while not state.end:
            agent = turn % state.getNumAgents()
            state = state.generateSuccessor(agent, [pacman, *ghosts][agent].getAction(state))
            turn += 1
        if hasattr(pacman, "final"):
            pacman.final(state)
        games.append(SimpleNamespace(state=state, agentTimeout=False, agentCrashed=False))
    return games
