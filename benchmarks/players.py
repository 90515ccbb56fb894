"""A typical student's agent, for the benchmarks to play."""

from math import inf

from game import Agent
from util import manhattanDistance


class StudentAgent(Agent):
    """Alpha-beta at depth 2, drawn to dots and scared ghosts and shy of the others."""

    def getAction(self, state):
        return self.search(state, 0, -inf, inf)[1]

    def search(self, state, ply, alpha, beta):
        agent, best = ply % state.getNumAgents(), None
        if state.isWin() or state.isLose() or ply == 2 * state.getNumAgents():
            return self.evaluate(state), None
        for action in state.getLegalActions(agent):
            value, _ = self.search(state.generateSuccessor(agent, action), ply + 1, alpha, beta)
            if agent == 0 and value > alpha:
                alpha, best = value, action
            elif agent > 0:
                beta = min(beta, value)
            if alpha >= beta:
                break
        return (beta if agent else alpha), best

    def evaluate(self, state):
        pacman, value = state.getPacmanPosition(), state.getScore()
        if state.isWin() or state.isLose():
            return value
        value += 10 / min(manhattanDistance(pacman, dot) for dot in state.getFood().asList())
        for ghost in state.getGhostStates():
            gap = max(1, manhattanDistance(pacman, ghost.getPosition()))
            value += (100 if ghost.scaredTimer else -10) / gap
        return value
