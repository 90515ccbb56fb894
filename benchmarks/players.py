"""The benchmarks' own agents: a typical student's, and ours with one part taken out."""

from math import inf

from game import Agent
from util import manhattanDistance

from minimaze.course.multiAgents import AlphaBetaAgent, UltimateAgent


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


def silence_network(evaluation):
    evaluation.network = evaluation.network._replace(last=0 * evaluation.network.last)


class BetterWithoutNetwork(AlphaBetaAgent):
    def __init__(self):
        from minimaze.solutions.evaluation import Evaluation

        super().__init__(Evaluation())
        silence_network(self.evaluationFunction)


class WithoutNetwork(UltimateAgent):
    def __init__(self):
        super().__init__()
        silence_network(self._player)


class Blinkered(UltimateAgent):
    """After each look at the game, `forget` wipes out some of what he made of it."""

    def __init__(self):
        super().__init__()
        observe = self._player.observe

        def observe_and_forget(state):
            observe(state)
            self.forget(self._player._planner)

        self._player.observe = observe_and_forget


class WithoutGhostModel(Blinkered):
    def forget(self, planner):
        from minimaze.solutions.kernels.ghost_rules import AIMLESS
        from minimaze.solutions.kernels.value import CHASE, FLEE

        planner.rule_shares[:] = planner.evaluator.conditions[[CHASE, FLEE]] = 0
        planner.rule_shares[:, :, AIMLESS] = 1


class WithoutHurry(Blinkered):
    def forget(self, planner):
        from minimaze.solutions.kernels.value import HURRY

        planner.evaluator.conditions[HURRY] = 0
