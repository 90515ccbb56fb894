import random

from game import Agent


class Walker(Agent):
    def __init__(self, rest=0.5):
        self.rest = float(rest)

    def getAction(self, state):
        return "Stop" if random.random() < self.rest else random.choice(state.getLegalActions())
