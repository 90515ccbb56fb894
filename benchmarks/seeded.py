"""Students' files with seeded mistakes whose lines are known, made from the texts in searches/."""

import random
import re
from pathlib import Path
from typing import NamedTuple

HEAD = """import math, random, sys
import util
from game import Agent, Directions

def scoreEvaluationFunction(currentGameState):
    return currentGameState.getScore()

def betterEvaluationFunction(currentGameState):
    return currentGameState.getScore() - currentGameState.getNumFood()

class MultiAgentSearchAgent(Agent):
    def __init__(self, evalFn="scoreEvaluationFunction", depth="2"):
        self.index = 0
        self.evaluationFunction = util.lookup(evalFn, globals())
        self.depth = int(depth)

"""
CHOICE = re.compile(r"\{\{(.*?)\}\}")
QUESTIONS = {"MinimaxAgent": "q2", "AlphaBetaAgent": "q3", "ExpectimaxAgent": "q4"}


class Seeded(NamedTuple):
    """A file for one of Berkeley's questions, and the lines that were changed in it."""

    question: str
    code: str
    lines: list[int]


def styles(name):
    text = (Path(__file__).parent / "searches" / f"{name}.txt").read_text(encoding="utf-8")
    return [HEAD + part for part in re.split(r"(?m)^(?=class \w+Agent\b)", text)[1:]]


def slips(style):
    """Each as the number of its place in the text, and of its choice there."""
    places = enumerate(CHOICE.findall(style))
    return [
        (place, choice)
        for place, text in places
        for choice, option in enumerate(text.split("|"))
        if choice and option not in text.split("|")[:choice]
    ]


def seed(style, chosen=()):
    """The style with the chosen slips. A line that a slip leaves empty is taken out."""
    choices, places = dict(chosen), iter(range(len(style)))
    code, lines = [], []
    for line in style.splitlines():
        right = CHOICE.sub(lambda match: match[1].split("|")[0], line)
        new = CHOICE.sub(lambda match: match[1].split("|")[choices.get(next(places), 0)], line)
        if new != right:
            # What is missing belongs between two lines, and either is the place.
            lines += [len(code) + 1] if new.strip() else [len(code), len(code) + 1]
        if new.strip() or not line.strip():
            code.append(new)
    question = next(q for agent, q in QUESTIONS.items() if f"class {agent}" in style)
    return Seeded(question, "\n".join(code) + "\n", lines)


def files(name, mistakes, count=None, rng=None):
    """Every file with one mistake, or `count` for each style that have more."""
    rng = rng or random.Random(mistakes)
    for style in styles(name):
        if mistakes == 1:
            yield from (seed(style, [slip]) for slip in slips(style))
            continue
        for _ in range(count):
            chosen = {}
            while len(chosen) < mistakes:
                chosen.update([rng.choice(slips(style))])
            yield seed(style, chosen.items())
