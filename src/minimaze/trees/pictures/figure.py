"""A search trace prepared for drawing. It adds labels, and the branches that were pruned."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice
from math import inf
from typing import Any

from minimaze.errors import LimitError
from minimaze.search import CHANCE, Bound, Node, Player, Solution, State
from minimaze.search.algorithms import Ties
from minimaze.search.trace import preorder
from minimaze.trees.tree import Tree

MAX_DRAWN = 2_000
LONGEST_LABEL = 80


@dataclass(eq=False)
class Figure:
    """One node of a picture. `node` is None if the search never examined it."""

    state: State
    player: Player
    node: Node | None
    label: str = ""
    move: str = ""
    name: str = ""  # the label, with its path if another node has the same label
    given: float | None = None  # a leaf's value
    written: str = ""  # the value as typed, if it is a fraction or an unknown
    caption: str = ""  # below the label: the player under maxn, or a static value
    remark: str = ""  # ends its line of text, in place of the arrow or the cross
    children: list["Figure"] = field(default_factory=list)
    searched: list["Figure"] = field(default_factory=list)
    kept: "Figure | None" = None  # the child whose value this node passes on

    def walk(self) -> Iterator["Figure"]:
        return preorder(self)

    @property
    def pruned(self) -> list["Figure"]:
        return [child for child in self.children if not child.node]

    @property
    def lines(self) -> list[str]:
        """The lines of text inside the shape."""
        return [*self.label.splitlines(), *self.caption.splitlines()]

    @property
    def value(self) -> str:
        """The value as it is written: `3`, or `≤ 2` where it is only a bound."""
        if self.written:
            return self.written
        if not self.node:
            return "" if self.given is None else number(self.given)
        sign = "" if self.node.bound is Bound.EXACT else f"{self.node.bound.value} "
        return sign + number(self.node.value)

    def history(self, edge: str) -> list[tuple[int, float]]:
        """Return each value of "alpha" or "beta", with the number of children seen by then."""
        if not self.node:
            return []
        values = [getattr(each, edge) for each in (self.node, *self.node.updates)]
        return [(seen, v) for seen, v in enumerate(values) if not seen or v != values[seen - 1]]


@dataclass
class Picture:
    """A traced search, and how to show it. A `blank` one has only the leaves' values."""

    trace: Node
    title: str = ""
    notes: tuple[str, ...] = ()
    blank: bool = False
    ties: Ties = "cut"
    depth: float = inf
    evaluate: Callable[[Any], float] | None = None
    max_nodes: int = MAX_DRAWN
    rules: str = ""  # the algorithm, the order and the tie rule in words, which a page states
    has_practice: bool = True  # whether a page can ask for its values and cuts
    legend: str = ""  # how to read it, if that is not as usual
    root: Figure = field(init=False)
    has_windows: bool = field(init=False)

    def __post_init__(self) -> None:
        self._nodes_left = self.max_nodes
        self.root = self._examined(self.trace, 0)
        self._grow_pruned()
        self._label()
        self.has_windows = any(
            (update.alpha, update.beta) != (-inf, inf)
            for figure in self.root.walk()
            if figure.node
            for update in figure.node.updates
        )

    def shows_window(self, figure: Figure) -> bool:
        """Say whether α and β are drawn. A chance node has them only if it can cut."""
        has_one = figure.player is not CHANCE or self.trace.bounds is not None
        return self.has_windows and bool(figure.children) and has_one

    def best_line(self) -> list[Figure]:
        line = [self.root]
        while line[-1].kept:
            line.append(line[-1].kept)
        return line[1:]

    def _examined(self, node: Node, level: int) -> Figure:
        figure = Figure(node.state, node.player, node)
        is_leaf = not node.children or level >= self.depth
        self._nodes_left -= 1 if is_leaf else 1 + len(node.pruned)
        if self._nodes_left < 0:
            raise LimitError(
                f"the tree has over {self.max_nodes:,} nodes. Draw it to a lower depth."
            )
        if is_leaf:
            figure.given = node.value
            return figure
        figure.searched = [self._examined(child, level + 1) for child in node.children]
        branches = [(n.action, f) for n, f in zip(node.children, figure.searched, strict=True)]
        branches += [(action, self._unexamined(node.state, action)) for action in node.pruned]
        natural = list(node.state.actions())
        for action, child in sorted(branches, key=lambda branch: natural.index(branch[0])):
            child.move = move_label(node.state, action)
            figure.children.append(child)
        if node.player is not CHANCE:
            figure.kept = figure.searched[_kept(node)]
        return figure

    def _unexamined(self, parent: State, action: Any) -> Figure:
        state = parent.result(action)
        figure = Figure(state, state.to_move(), None)
        if isinstance(state, Tree) and state.unknown:
            figure.given = 0  # any number makes it a leaf; its letter is what is shown
        elif state.is_terminal():
            figure.given = self.evaluate(state) if self.evaluate else state.utility()
        return figure

    def _grow_pruned(self) -> None:
        """Add the nodes below each cut, level by level, up to the depth limit or the node limit."""
        row, level = [self.root], 0
        while row and level < self.depth:
            if self._stops_early(row):
                return
            unexpanded = [f for f in row if not f.node and f.given is None]
            moves = ((f, action) for f in unexpanded for action in f.state.actions())
            new_moves = list(islice(moves, self._nodes_left + 1))
            self._nodes_left -= len(new_moves)
            if self._nodes_left < 0:
                return
            for figure, action in new_moves:
                self._add_unexamined(figure, [action])
            row, level = [child for figure in row for child in figure.children], level + 1

    def _stops_early(self, row: list[Figure]) -> bool:
        """Say whether the row is at the search's depth limit."""
        return any(f.node and not f.node.children and not f.state.is_terminal() for f in row)

    def _add_unexamined(self, figure: Figure, actions: Iterable[Any]) -> None:
        for action in actions:
            figure.children.append(self._unexamined(figure.state, action))
            figure.children[-1].move = move_label(figure.state, action)

    def _label(self) -> None:
        for figure in self.root.walk():
            figure.label = state_label(figure.state)
            if isinstance(figure.state, Tree):
                self._as_typed(figure, figure.state)
            if figure.node and figure.node.mover is not None:
                figure.caption = f"{figure.caption}\nP{figure.node.mover + 1}".strip()
        uses = Counter(figure.label for figure in self.root.walk())
        paths: dict[Figure, tuple[str, ...]] = {self.root: ()}
        for figure in self.root.walk():
            for place, child in enumerate(figure.children, start=1):
                paths[child] = (*paths[figure], child.move or f"move {place}")
            where = f"after {', '.join(paths[figure])}" if paths[figure] else "at the root"
            if not figure.label:
                figure.name = f"the node {where}"
            else:
                suffix = f" [{where}]" if uses[figure.label] > 1 else ""
                figure.name = one_line(figure.label) + suffix

    def _as_typed(self, figure: Figure, tree: Tree) -> None:
        if tree.unknown:
            figure.written = tree.unknown.written
            if figure.node and not self.blank:
                figure.written += f" = {number(figure.node.value)}"
        elif tree.children and tree.is_static:
            figure.caption = f"h={number(tree.value)}"
        elif not tree.children and isinstance(tree.value, Fraction):
            figure.written = str(tree.value)


def _kept(node: Node) -> int:
    """Return the index of the child whose value is kept. A solved game follows its best line."""
    equals = [index for index, child in enumerate(node.children) if child.value == node.value]
    if isinstance(node.state, Solution):
        for index in equals:
            child = node.children[index]
            if child.action == node.state.action and child.bound is Bound.EXACT:
                return index
    return equals[0]


def state_label(state: State) -> str:
    """Return `str(state)`, if its class defines that and the text fits in a triangle."""
    state = state.state if isinstance(state, Solution) else state
    if type(state).__str__ is object.__str__:
        return ""
    label = str(state)
    return label if len(label) <= LONGEST_LABEL else ""


def move_label(state: State, action: Any) -> str:
    """Return the state's `move_name(action)`, or else the action with any probability."""
    state = state.state if isinstance(state, Solution) else state
    if hasattr(state, "move_name"):
        return str(state.move_name(action))
    if state.to_move() is CHANCE and hasattr(state, "probability"):
        return f"{action} ({number(state.probability(action))})"
    return str(action)


def one_line(label: str) -> str:
    return "/".join(label.splitlines())


def number(value: float | tuple[float, ...]) -> str:
    """Write a value briefly. A typed number keeps its digits, and an average is rounded."""
    if isinstance(value, tuple):
        return f"({', '.join(map(number, value))})"
    if abs(value) == inf:
        return "∞" if value > 0 else "-∞"
    if value == int(value) and abs(value) < 10**16:
        return str(int(value))
    full = f"{float(value):.15g}"
    if len(full) < 14:
        return full
    return f"{float(value):.3f}" if 0.1 <= abs(value) < 10**9 else f"{float(value):.4g}"


def who_moves(node: Node) -> str:
    return side(node.player) if node.mover is None else f"player {node.mover + 1}"


def side(player: Player) -> str:
    return "chance" if player is CHANCE else player.name
