"""A maze and users' files for the arena's tests."""

from pathlib import Path

MAZE = """\
%%%%%%%%%
%P . . .%
% %% %% %
%.  .  G%
%%%%%%%%%
"""

# It draws at import, keeps state in globals, imports late, reads data files, and prints.
WANDERER = """\
import json, random, sys
from pathlib import Path
from game import Agent
import search

LUCK = random.random()
made = []
print("loaded ♥")

class Wanderer(Agent):
    def __init__(self, weights=None):
        made.append(self)
        self.rest = json.loads(Path(weights).read_text())["rest"] if weights else 0
        self.moves = 0

    def getAction(self, state):
        self.moves += 1
        print("thinking"); print("hard", file=sys.stderr)
        if self.moves == 3:
            from tools import late
            self.rest += late.REST + int(Path(__file__).with_name("rest.txt").read_text())
        if self.moves < len(made) + 3 * LUCK + search.REST + self.rest:
            return "Stop"
        return random.choice([a for a in state.getLegalActions(0) if a != "Stop"])
"""

TROUBLE = """\
import os, random, sys, time
from game import Agent

class Trouble(Agent):
    def __init__(self, how="none"):
        self.how, self.moves, self.doomed = how, 0, random.random() < 0.5

    def getAction(self, state):
        self.moves += 1
        if self.doomed and self.moves == 2:
            if self.how == "raise": raise ValueError("<script>oops()</script>")
            if self.how == "exit": sys.exit("bye")
            if self.how == "die": os._exit(9)
            if self.how == "illegal": return "Up"
            while self.how == "hang": time.sleep(0.01)
        return "Stop"
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def write_wanderer(folder=".", rest=0):
    files = {
        "multiAgents.py": WANDERER,
        "search.py": f"REST = {rest}",
        "tools/late.py": "REST = 1",
        "rest.txt": "1",
        "weights.json": '{"rest": 2}',
    }
    write({f"{folder}/{name}": text for name, text in files.items()} | {"ring.lay": MAZE})
