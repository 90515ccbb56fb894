"""Students' files: right ones in several styles, and each mistake as a change to one of those."""

# ruff: noqa: E501 - a line of a student's code stays in one piece

HEAD = """
import random
import util
from game import Agent, Directions

INF = float("inf")


def scoreEvaluationFunction(state):
    return state.getScore()


class MultiAgentSearchAgent(Agent):
    def __init__(self, evalFn="scoreEvaluationFunction", depth="2"):
        self.index = 0
        self.evaluationFunction = util.lookup(evalFn, globals())
        self.depth = int(depth)
"""

# One recursive function, which returns a value and an action.
SINGLE = """
class NAME(MultiAgentSearchAgent):
    def getAction(self, gameState):
        return self.value(gameState, 0, self.depth, -INF, INF)[1]

    def value(self, state, agent, left, alpha, beta):
        if left == 0 or state.isWin() or state.isLose():
            return self.evaluationFunction(state), None
        following = (agent + 1) % state.getNumAgents()
        below = left - 1 if following == 0 else left
        maximizing = agent == 0
        best, choice = (-INF if maximizing else INF), None
        for action in state.getLegalActions(agent):
            child = state.generateSuccessor(agent, action)
            v = self.value(child, following, below, alpha, beta)[0]
            if v > best if maximizing else v < best:
                best, choice = v, action
            if maximizing:
                alpha = max(alpha, best)
            else:
                beta = min(beta, best)
            if alpha GE beta:
                break
        return best, choice
"""

# The textbook's separate functions, and a loop of its own for the root.
SEPARATE = """
class NAME(MultiAgentSearchAgent):
    def getAction(self, gameState):
        alpha, top, choice = -INF, -INF, None
        for action in gameState.getLegalActions(0):
            v = self.minValue(gameState.generateSuccessor(0, action), 1, 0, alpha, INF)
            if v > top:
                top, choice = v, action
            alpha = max(alpha, top)
        return choice

    def maxValue(self, state, depth, alpha, beta):
        if depth == self.depth or state.isWin() or state.isLose():
            return self.evaluationFunction(state)
        v = -INF
        for action in state.getLegalActions(0):
            v = max(v, self.minValue(state.generateSuccessor(0, action), 1, depth, alpha, beta))
            if v GE beta:
                return v
            alpha = max(alpha, v)
        return v

    def minValue(self, state, ghost, depth, alpha, beta):
        if state.isWin() or state.isLose():
            return self.evaluationFunction(state)
        v = INF
        for action in state.getLegalActions(ghost):
            child = state.generateSuccessor(ghost, action)
            if ghost == state.getNumAgents() - 1:
                v = min(v, self.maxValue(child, depth + 1, alpha, beta))
            else:
                v = min(v, self.minValue(child, ghost + 1, depth, alpha, beta))
            if v LE alpha:
                return v
            beta = min(beta, v)
        return v
"""

# Nested functions that count moves, never stop, and know the end by its lack of actions.
NESTED = """
class NAME(MultiAgentSearchAgent):
    def getAction(self, gameState):
        agents = gameState.getNumAgents()

        def moves(state, agent):
            return [a for a in state.getLegalActions(agent) if a != Directions.STOP]

        def search(state, ply, a, b):
            agent = ply % agents
            if ply >= self.depth * agents or not moves(state, agent):
                return self.evaluationFunction(state)
            pick = min if agent else max
            seen = []
            for move in moves(state, agent):
                seen.append(search(state.generateSuccessor(agent, move), ply + 1, a, b))
                if (pick(seen) LE a) if agent else (pick(seen) GE b):
                    break
                a, b = (a, min(b, *seen)) if agent else (max(a, *seen), b)
            return pick(seen)

        scores = {}
        for move in moves(gameState, 0):
            floor = max(scores.values(), default=-999999)
            scores[move] = search(gameState.generateSuccessor(0, move), 1, floor, 999999)
        return max(scores, key=scores.get)
"""
STYLES = {"single": SINGLE, "separate": SEPARATE, "nested": NESTED}

EXPECTIMAX = """
class ExpectimaxAgent(MultiAgentSearchAgent):
    def getAction(self, gameState):
        def after(action):
            return self.value(gameState.generateSuccessor(0, action), 1)

        return max(gameState.getLegalActions(), key=after)

    def value(self, state, ply):
        agent = ply % state.getNumAgents()
        if state.isWin() or state.isLose() or ply == self.depth * state.getNumAgents():
            return self.evaluationFunction(state)
        children = [state.generateSuccessor(agent, a) for a in state.getLegalActions(agent)]
        values = [self.value(child, ply + 1) for child in children]
        return sum(values) / len(values) if agent else max(values)
"""

PLAYERS = """
def better(state):
    here = state.getPacmanPosition()
    dots = state.getFood().asList()
    nearest = min((util.manhattanDistance(here, dot) for dot in dots), default=0)
    return state.getScore() - nearest - 20 * len(state.getCapsules()) + random.random()


class ReflexAgent(Agent):
    def getAction(self, gameState):
        return max(gameState.getLegalActions(), key=lambda a: self.evaluationFunction(gameState, a))

    def evaluationFunction(self, currentGameState, action):
        state = currentGameState.generatePacmanSuccessor(action)
        here = state.getPacmanPosition()
        near = any(util.manhattanDistance(here, g) < 2 for g in state.getGhostPositions())
        return better(state) + 30 * (state.getScore() - currentGameState.getScore()) - 900 * near


class UltimateAgent(ReflexAgent):
    pass
"""


def agent(style, course="wyoming", name="AlphaBetaAgent", changes=()):
    """A class. Each change is a piece of its text, and what takes its place."""
    code = STYLES[style]
    for old, new in changes:
        assert old in code, old
        code = code.replace(old, new)
    equal = "=" if course == "wyoming" else ""
    if name == "MinimaxAgent":
        code = code.replace(" GE ", " > INF > ").replace(" LE ", " < -INF < ")
    code = code.replace(" GE ", f" >{equal} ").replace(" LE ", f" <{equal} ")
    other = "" if equal else "="
    code = code.replace(" OTHER_GE ", f" >{other} ").replace(" OTHER_LE ", f" <{other} ")
    return code.replace("NAME", name)


def right(style="separate", course="wyoming"):
    return HEAD + agent(style, course, "MinimaxAgent") + agent(style, course) + EXPECTIMAX


def wrong(style, *changes, course="wyoming", name="AlphaBetaAgent"):
    return HEAD + agent(style, course, name, changes)


RIGHT = right() + PLAYERS
WRONG = wrong("single", ("break", "continue"))
EAGER = "for action, child in [(a, state.generateSuccessor({0}, a)) for a in state.getLegalActions({0})]:"
# Each mistake's id, a style, and the changes that make it.
MISTAKES = [
    ("depth-per-agent", "single", [("left - 1 if following == 0 else left", "left - 1")]),
    ("depth-per-agent", "nested", [("self.depth * agents", "self.depth * 2")]),
    ("depth-per-agent", "separate", [
        ("ghost + 1, depth,", "ghost + 1, depth + 1,"), ("1, depth, alpha", "1, depth + 1, alpha"),
        ("depth == self.depth", "depth >= self.depth"),
    ]),
    ("depth-off-by-one", "single", [("left == 0", "left < 0")]),
    ("depth-off-by-one", "single", [("0, self.depth,", "0, self.depth - 1,")]),
    ("depth-off-by-one", "separate", [("1, 0, alpha, INF", "1, 1, alpha, INF")]),
    ("depth-off-by-one", "nested", [("ply >= self", "ply > self")]),
    ("depth-ignored", "single", [("0, self.depth,", "0, 2,")]),
    ("depth-ignored", "nested", [("self.depth * agents", "agents")]),
    ("depth-shared", "separate", [
        ("v = min(v, self.maxValue(child, depth + 1,", "depth += 1; v = min(v, self.maxValue(child, depth,"),
        ("depth == self.depth", "depth >= self.depth"),
    ]),
    ("depth-shared", "single", [
        ("        below = left - 1 if following == 0 else left\n", ""), ("left == 0", "left <= 0"),
        ("v = self.value(child, following, below", "left -= not following; v = self.value(child, following, left"),
    ]),
    ("root-alpha", "separate", [("alpha = max(alpha, top)", "pass")]),
    ("root-alpha", "nested", [("1, floor,", "1, -INF,")]),
    ("eager-successors", "single", [
        ("for action in state.getLegalActions(agent):", EAGER.format("agent")),
        ("child = state.generateSuccessor(agent, action)", "pass"),
    ]),
    ("eager-successors", "separate", [
        ("for action in state.getLegalActions(0):", EAGER.format(0)),
        ("self.minValue(state.generateSuccessor(0, action)", "self.minValue(child"),
    ]),
    ("tie-rule", "single", [(" GE ", " OTHER_GE ")]),
    ("tie-rule", "separate", [(" GE ", " OTHER_GE ")]),
    ("tie-rule", "nested", [(" GE ", " OTHER_GE "), (" LE ", " OTHER_LE ")]),
    ("tie-rule", "single", [(" GE ", " OTHER_GE "), ("-INF if maximizing else INF", "alpha if maximizing else beta")]),
    ("no-pruning", "single", [("break", "continue")]),
    ("no-pruning", "nested", [("ply + 1, a, b", "ply + 1, -INF, INF"), ("1, floor,", "1, -INF,")]),
    ("one-sided-pruning", "separate", [("beta = min(beta, v)", "pass")]),
    ("one-sided-pruning", "nested", [("(pick(seen) LE a)", "False")]),
    ("action-order", "single", [("state.getLegalActions(agent)", "sorted(state.getLegalActions(agent))")]),
    ("action-order", "separate", [("gameState.getLegalActions(0)", "gameState.getLegalActions(0)[::-1]")]),
    ("action-order", "nested", [("move in moves(state, agent)", "move in random.sample(moves(state, agent), len(moves(state, agent)))")]),
    ("action-order", "single", [(
        "in state.getLegalActions(agent)",
        "in sorted(state.getLegalActions(agent), reverse=maximizing, key=lambda a: self.evaluationFunction(state.generateSuccessor(agent, a)))",
    )]),
    ("no-action", "single", [("INF, INF)[1]", "INF, INF)[0]")]),
    ("no-action", "single", [("INF, INF)[1]", "INF, INF)")]),
    ("no-action", "separate", [("return choice", "pass")]),
    ("inner-action", "single", [("v = self.value(child, following, below, alpha, beta)[0]", "v, deep = self.value(child, following, below, alpha, beta)"), ("= v, action", "= v, deep or action")]),
    ("inner-action", "nested", [("seen = []", "seen = []; self.last = moves(state, agent)[0]"), ("return max(scores, key=scores.get)", "return self.last")]),
    ("evaluation-ignored", "single", [("self.evaluationFunction(state)", "state.getScore()")]),
    ("evaluation-ignored", "nested", [("self.evaluationFunction", "scoreEvaluationFunction")]),
    ("evaluation-ignored", "separate", [("self.evaluationFunction(state)\n        v = INF", "state.getScore()\n        v = INF")]),
    ("first-ghost-only", "single", [("state.getNumAgents()", "2")]),
    ("first-ghost-only", "separate", [("ghost == state.getNumAgents() - 1", "True")]),
    ("agent-index", "separate", [("getLegalActions(ghost)", "getLegalActions()")]),
    ("agent-index", "separate", [("getNumAgents() - 1", "getNumAgents()")]),
    ("ghost-maximizes", "single", [("maximizing = agent == 0", "maximizing = agent % 2 == 0")]),
    ("ghost-maximizes", "nested", [("min if agent else max", "max")]),
    ("pacman-minimizes", "nested", [("return max(scores,", "return min(scores,")]),
    ("pacman-minimizes", "separate", [("v = -INF", "v = INF"), ("v = max(v,", "v = min(v,")]),
    ("no-terminal-test", "single", [(" or state.isWin() or state.isLose()", "")]),
    ("no-terminal-test", "nested", [(" or not moves(state, agent)", "")]),
    ("no-terminal-test", "separate", [("if state.isWin() or state.isLose():", "if state.isWin():")]),
    ("shared-bounds", "single", [
        ("return self.value(gameState", "self.a, self.b = -INF, INF; return self.value(gameState"),
        ("alpha = max(alpha,", "self.a = max(self.a,"), ("beta = min(beta,", "self.b = min(self.b,"),
        ("alpha GE beta", "self.a GE self.b"),
    ]),
    ("shared-bounds", "separate", [
        ("alpha, top, choice = -INF,", "self.b, self.a, alpha, top, choice = INF, -INF, 0,"),
        ("alpha = max(alpha,", "self.a = max(self.a,"), ("beta = min(beta,", "self.b = min(self.b,"),
        ("GE beta", "GE self.b"), ("LE alpha", "LE self.a"),
    ]),
    ("wrong-bound", "separate", [("GE beta", "GE alpha"), ("LE alpha", "LE beta")]),
    ("wrong-bound", "nested", [("LE a)", "GE a)"), ("GE b)", "LE b)")]),
    ("start-value", "separate", [("-INF, -INF, None", "-INF, 0, None")]),
    ("start-value", "single", [("-INF if maximizing", "0 if maximizing")]),
    ("start-value", "single", [("self.depth, -INF, INF", "self.depth, 0, INF")]),
    ("best-action-lost", "separate", [("return choice", "return action")]),
    ("best-action-lost", "nested", [("max(scores, key=scores.get)", "list(scores)[0]")]),
    ("return-in-loop", "single", [("if alpha GE beta:", "if agent:")]),
    ("return-in-loop", "separate", [("        return choice", "            return choice")]),
    ("early-evaluation", "single", [("        following =", "        self.evaluationFunction(state)\n        following =")]),
    ("early-evaluation", "separate", [("v = INF", "v = INF + state.getScore()")]),
    ("pacman-only-method", "separate", [("v = INF", "v = INF; state.getPacmanPosition()")]),
    ("pacman-only-method", "nested", [("moves(gameState, 0)", "gameState.getLegalPacmanActions()")]),
    ("wrong-bound", "separate", [("alpha, top, choice = ", "beta, alpha, top, choice = INF, "), ("0, alpha, INF", "0, alpha, beta"), ("alpha = max(alpha, top)", "beta = min(beta, top)")]),
    ("root-alpha", "separate", [
        ("alpha = max(alpha, top)", "pass"),
        ("        alpha, top,", "        if len(only := gameState.getLegalActions()) == 1: return only[0]\n        alpha, top,"),
    ]),
    ("bounds-not-passed", "separate", [("ghost + 1, depth, alpha, beta", "ghost + 1, depth, -INF, INF")]),
    ("bounds-not-passed", "nested", [("ply + 1, a, b", "ply + 1, -INF if agent else a, b if agent else INF")]),
    ("wrong-bound", "separate", [("depth + 1, alpha, beta", "depth + 1, beta, alpha")]),
    ("ghost-maximizes", "separate", [("v = min(v, self.minValue", "v = max(v, self.minValue")]),
    ("best-action-lost", "separate", [("top, choice = v, action", "choice = action")]),
    ("last-value", "separate", [("v = max(v, self", "v = (self")]),
    ("last-value", "single", [("if v > best if maximizing else v < best", "if v > best or not maximizing")]),
    ("fixed-ending", "single", [("self.evaluationFunction(state)", "(INF if state.isWin() else -9999 if state.isLose() else self.evaluationFunction(state))")]),
    ("fixed-ending", "separate", [("self.evaluationFunction(state)\n        v = INF", "0\n        v = INF")]),
    ("fixed-actions", "nested", [("a != Directions.STOP", "a in ('North', 'South', 'East', 'West')")]),
    ("fixed-actions", "single", [("            child =", "            if action not in Directions.REVERSE: continue\n            child =")]),
    ("stub", "single", [("return self.value(gameState", "util.raiseNotDefined(); (gameState")]),
    ("unfinished", "nested", [("agents = gameState.getNumAgents()", "return")]),
]  # fmt: skip
