"""The course's `util` module: containers and small helpers."""

import heapq
import importlib
import inspect
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from minimaze.errors import unknown_name
from minimaze.pacman.directions import Point
from minimaze.pacman.state import nearest_cell as nearestPoint

__all__ = [
    "Counter",
    "PriorityQueue",
    "PriorityQueueWithFunction",
    "Queue",
    "Stack",
    "chooseFromDistribution",
    "flipCoin",
    "heapq",
    "lookup",
    "manhattanDistance",
    "nearestPoint",
    "normalize",
    "raiseNotDefined",
    "random",  # students' files get `heapq` and `random` from `from util import *`
    "sample",
    "sign",
]


class Stack:
    """Last in, first out."""

    def __init__(self) -> None:
        self.list: list[Any] = []

    def push(self, item: Any) -> None:
        """Add an item."""
        self.list.append(item)

    def pop(self) -> Any:
        """Remove the next item, and return it."""
        return self.list.pop()

    def isEmpty(self) -> bool:
        """Return whether there are no items."""
        return not self.list


class Queue(Stack):
    """First in, first out. `list` holds the newest item first."""

    def push(self, item: Any) -> None:
        """Add an item at the back."""
        self.list.insert(0, item)


class PriorityQueue:
    """Pops the item of lowest priority, and of those the one pushed first."""

    def __init__(self) -> None:
        self.heap: list[tuple[Any, int, Any]] = []
        self.count = 0

    def push(self, item: Any, priority: Any) -> None:
        """Add an item with its priority."""
        self.count += 1
        heapq.heappush(self.heap, (priority, self.count, item))

    def pop(self) -> Any:
        """Remove the item of lowest priority, and return it."""
        return heapq.heappop(self.heap)[-1]

    def isEmpty(self) -> bool:
        """Return whether there are no items."""
        return not self.heap

    def update(self, item: Any, priority: Any) -> None:
        """Push the item or, if it is already queued, lower its priority."""
        place = next((i for i, entry in enumerate(self.heap) if entry[-1] == item), None)
        if place is None:
            PriorityQueue.push(self, item, priority)
        elif priority < self.heap[place][0]:
            self.heap[place] = priority, self.heap[place][1], item
            heapq.heapify(self.heap)


class PriorityQueueWithFunction(PriorityQueue):
    """A priority queue that works out each item's priority itself."""

    def __init__(self, priorityFunction: Callable[[Any], Any]) -> None:
        super().__init__()
        self.priorityFunction = priorityFunction

    def push(self, item: Any) -> None:  # type: ignore[override]
        """Add an item, with the priority that the function gives it."""
        super().push(item, self.priorityFunction(item))


class Counter(dict[Any, Any]):
    """A dict that adds a missing key with the value 0 when it is read. `*` is the dot product."""

    def __missing__(self, key: Any) -> int:
        self[key] = 0
        return 0

    def argMax(self) -> Any:
        """Return the key with the highest value, or None if there are no keys."""
        return max(self, key=self.__getitem__, default=None)

    def sortedKeys(self) -> list[Any]:
        """Return a list of the keys, highest value first."""
        return sorted(self, key=self.__getitem__, reverse=True)

    def totalCount(self) -> Any:
        """Return the sum of the values."""
        return sum(self.values())

    def normalize(self) -> None:
        """Scale the values so that they sum to 1."""
        self.divideAll(self.totalCount() or 1)

    def incrementAll(self, keys: Iterable[Any], count: float) -> None:
        """Add `count` to the value of each of the keys."""
        for key in keys:
            self[key] += count

    def divideAll(self, divisor: float) -> None:
        """Divide every value by `divisor`."""
        self.update({key: value / divisor for key, value in self.items()})

    def copy(self) -> "Counter":
        """Return a copy."""
        return Counter(self)

    def __add__(self, other: Mapping[Any, Any]) -> "Counter":
        return Counter({key: self.get(key, 0) + other.get(key, 0) for key in {**self, **other}})

    def __sub__(self, other: Mapping[Any, Any]) -> "Counter":
        return self + {key: -value for key, value in other.items()}

    def __mul__(self, other: Mapping[Any, Any]) -> Any:
        return sum(value * other[key] for key, value in self.items() if key in other)


def manhattanDistance(xy1: Point, xy2: Point) -> float:
    """Return the number of steps between two points, as if there were no walls.

    >>> manhattanDistance((1, 1), (4, 3))
    5
    """
    try:  # evaluation functions call this for every dot, and comparing is quicker than `abs`
        x1, y1 = xy1
        x2, y2 = xy2
        return (x1 - x2 if x1 > x2 else x2 - x1) + (y1 - y2 if y1 > y2 else y2 - y1)
    except (TypeError, ValueError):
        pass  # they are not two pairs of numbers
    return abs(xy1[0] - xy2[0]) + abs(xy1[1] - xy2[1])


def sign(x: float) -> int:
    """Return 1 if `x` is zero or more, and otherwise -1.

    >>> sign(0), sign(-3)
    (1, -1)
    """
    return 1 if x >= 0 else -1


def flipCoin(p: float) -> bool:
    """Return True with probability `p`.

    >>> flipCoin(1), flipCoin(0)
    (True, False)
    """
    return random.random() < p


def normalize(vectorOrCounter: Any) -> Any:
    """Return a copy of a list or Counter, scaled so that it sums to 1.

    >>> normalize([1, 3])
    [0.25, 0.75]
    """
    if isinstance(vectorOrCounter, Mapping):
        shares = Counter(vectorOrCounter)
        shares.normalize()
        return shares
    total = sum(vectorOrCounter) or 1
    return [value / total for value in vectorOrCounter]


def sample(distribution: Any, values: Sequence[Any] = ()) -> Any:
    """Draw a key of a Counter, or one of `values` by a list of their weights.

    >>> sample([0, 1], ["never", "always"])
    'always'
    """
    if isinstance(distribution, Mapping):
        values = sorted(distribution)
        distribution = [distribution[key] for key in values]
    return random.choices(values, distribution)[0]


def chooseFromDistribution(distribution: Any) -> Any:
    """Draw from a Counter, or from a list of (probability, value) pairs.

    >>> chooseFromDistribution([(1, "always"), (0, "never")])
    'always'
    """
    if isinstance(distribution, Mapping):
        return sample(distribution)
    return sample(*zip(*distribution, strict=True))


def lookup(name: str | Callable[..., Any], namespace: Mapping[str, Any]) -> Any:
    """Return what `name`, or `module.name`, means in a namespace such as `globals()`.

    >>> lookup("math.sqrt", {})(9)
    3.0
    """
    if callable(name):  # a notebook gives the function itself
        return name
    name = str(name)  # an option with no value is the number 1
    owner, _, member = name.rpartition(".")
    scopes: list[Mapping[str, Any]]
    if owner:
        try:
            scopes = [vars(namespace.get(owner) or importlib.import_module(owner))]
        except ModuleNotFoundError as error:
            if error.name != owner.partition(".")[0]:
                raise
            scopes = []
    else:
        scopes = [namespace, *(vars(m) for m in namespace.values() if inspect.ismodule(m))]
    for scope in scopes:
        if member in scope:
            return scope[member]
    functions = [
        key for key, value in namespace.items() if inspect.isfunction(value) and key[0] != "_"
    ]
    raise unknown_name("function", name, functions)


def raiseNotDefined() -> Any:
    """Raise an error which says that the calling function is not written yet.

    >>> def getAction(state): raiseNotDefined()
    >>> getAction(None)
    Traceback (most recent call last):
    NotImplementedError: getAction is still a stub: replace util.raiseNotDefined().
    """
    caller = inspect.stack(0)[1].function
    raise NotImplementedError(f"{caller} is still a stub: replace util.raiseNotDefined().")
