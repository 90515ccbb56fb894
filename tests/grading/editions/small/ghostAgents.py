import random
from itertools import accumulate

from game import Agent, ahead
from util import manhattanDistance

KEENNESS = 0.8


class RandomGhost(Agent):
    def getDistribution(self, state):
        ways = state.getLegalActions(self.index)
        return dict.fromkeys(ways, 1 / len(ways))

    def getAction(self, state):
        ways, shares = zip(*sorted(self.getDistribution(state).items()), strict=True)
        draw = random.random()
        sums = zip(ways, accumulate(shares), strict=True)
        return next((way for way, total in sums if total >= draw), ways[-1])


class DirectionalGhost(RandomGhost):
    def getDistribution(self, state):
        me, ways = state.getGhostState(self.index), state.getLegalActions(self.index)
        speed, pick = (0.5, max) if me.scaredTimer else (1, min)
        ends = {way: ahead(me.getPosition(), way, speed) for way in ways}
        gaps = {way: manhattanDistance(ends[way], state.getPacmanPosition()) for way in ways}
        best = [way for way in ways if gaps[way] == pick(gaps.values())]
        return {
            way: (way in best) * KEENNESS / len(best) + (1 - KEENNESS) / len(ways) for way in ways
        }
