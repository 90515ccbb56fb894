"""Each test is a function that returns its points, or None if it fails."""

import json
import random
from statistics import mean

import ghostAgents
import layout
from game import Agent

import pacman


class Node:
    def __init__(self, test, name, made):
        self.test, self.name, self.made = test, name, made
        made.add(name)
        rows = map(str.split, test["successors"].splitlines())
        self.children = {action: child for parent, action, child in rows if parent == name}

    def getLegalActions(self, agent=0):
        return list(self.children)

    def generateSuccessor(self, agent, action):
        return Node(self.test, self.children[action], self.made)

    def getScore(self):
        return float(dict(map(str.split, self.test["evaluation"].splitlines()))[self.name])

    def isWin(self):
        return self.name in self.test["win_states"].split()

    def isLose(self):
        return self.name in self.test["lose_states"].split()

    def getNumAgents(self):
        return int(self.test["num_agents"])


def GraphGameTreeTest(work, test, solution):
    made, agent = set(), getattr(work, test["alg"])(depth=int(test["depth"]))
    action = agent.getAction(Node(test, test["start_state"], made))
    if action != solution["action"] or made != set(solution["generated"].split()):
        return None
    return 0


class Examiner(Agent):
    """Asks the student's agent at each turn, and then plays the solution's move."""

    def __init__(self, agent, rows, seed):
        self.agent, self.rows, self.seed = agent, rows, seed
        self.ways = {0, 1}  # with Stop, and without

    def getAction(self, state):
        state.getAndResetExplored()
        action, row = self.agent.getAction(state), self.rows.pop(0)
        counted = len(state.getAndResetExplored()) in [states for _, states in row]
        self.ways = {way for way in self.ways if counted and action in row[way][0]}
        self.seed += 1
        random.seed(self.seed)
        return row[0][0][0]


def PacmanGameTreeTest(work, test, solution):
    agent = getattr(work, test["alg"])(depth=int(test["depth"]))
    rows = [json.loads(row) for row in solution["optimalActions"].splitlines()]
    examiner = Examiner(agent, rows, int(test["seed"]))
    ghosts = [ghostAgents.DirectionalGhost(index) for index in (1, 2)]
    try:
        pacman.runGames(
            layout.Layout(test["layout"].splitlines()), examiner, ghosts, None, 1, False
        )
    except (IndexError, AssertionError):  # the solution is of another game
        return None
    return 0 if examiner.ways else None


def EvalAgentTest(work, test, solution):
    agent, maze = getattr(work, test["agentName"])(), layout.getLayout(test["layoutName"])
    ghosts, count = eval(test["ghosts"], vars(ghostAgents)), int(test["numGames"])
    random.seed(int(test["randomSeed"]))
    games = pacman.runGames(maze, agent, ghosts, None, count, False, timeout=int(test["maxTime"]))
    average = mean(game.state.getScore() for game in games)
    wins = sum(game.state.isWin() for game in games)
    print(f"*** {average} average score (of {count} games)")
    reached = [average >= int(each) for each in test["scoreThresholds"].split()]
    return sum(reached) + sum(wins >= int(each) for each in test["winsThresholds"].split())
