"""A grader made of parts: grader.py PART, or grader.py --summary --json."""

import random

import ghostAgents
import graderUtil
import layout

import pacman

work = graderUtil.load("submission")


def wins(name):
    random.seed(1)
    agent, ghosts = getattr(work, name)(depth=1), [ghostAgents.RandomGhost(1)]
    return pacman.runGames(layout.getLayout("hall"), agent, ghosts, None, 1, False)[0].state.isWin()


graderUtil.run(
    {
        "1a": (4, "Alpha-beta wins a game", lambda: wins("AlphaBetaAgent")),
        "2a": (3, "Expectimax wins a game", lambda: wins("ExpectimaxAgent")),
    }
)
