STEPS = {"West": (-1, 0), "Stop": (0, 0), "East": (1, 0), "North": (0, 1), "South": (0, -1)}
ORDER = ["West", "Stop", "East", "North", "South"]
BACK = {"West": "East", "East": "West", "North": "South", "South": "North", "Stop": "Stop"}


class Directions:
    WEST, STOP, EAST, NORTH, SOUTH = STEPS


class Agent:
    def __init__(self, index=0):
        self.index = index


class Grid:
    def __init__(self, width, height, cells):
        self.width, self.height, self.cells = width, height, cells

    def __getitem__(self, x):
        return [(x, y) in self.cells for y in range(self.height)]

    def asList(self):
        return sorted(self.cells)

    def count(self):
        return len(self.cells)


class AgentState:
    """It has no `configuration`: only its methods tell where it is."""

    def __init__(self, place, heading, scaredTimer):
        self.place, self.heading, self.scaredTimer = place, heading, scaredTimer

    def getPosition(self):
        return self.place

    def getDirection(self):
        return self.heading


class Actions:
    @staticmethod
    def directionToVector(direction, speed=1.0):
        return tuple(step * speed for step in STEPS[direction])


def ahead(place, action, speed=1):
    """A helper that minimaze's engine does not have."""
    return place[0] + STEPS[action][0] * speed, place[1] + STEPS[action][1] * speed
