"""The picture and the steps of Monte Carlo tree search, in which each round is a step."""

from math import inf
from typing import Any

from minimaze.search import CHANCE, MAX, Node
from minimaze.search.mcts import MonteCarloResult, Round, Selection, Tally
from minimaze.trees.pictures.figure import Figure, Picture, number
from minimaze.trees.pictures.steps import SearchSteps, TimedText, choice

MAX_STEPPED_ROUNDS = 1_000
LEGEND = (
    "A circle holds the sum of the playouts through its node, over their number. Below a leaf is "
    "how often it was visited. Dashes mark what is not yet in the search tree. The thick line is "
    "the round's path and playout, and at the end the most visited moves."
)


class RoundsPicture(Picture):
    """A picture of the whole game tree, which shows the part that Monte Carlo search visited."""

    def __init__(self, result: MonteCarloResult, **options: Any) -> None:
        self.result = result
        self.figures: dict[Tally, Figure] = {}
        super().__init__(_as_trace(result.root), has_practice=False, legend=LEGEND, **options)
        self._match(result.root, self.root)
        figure = self.root
        for action in result.line:
            figure.kept = _child(figure, action)
            figure = figure.kept

    def _match(self, tally: Tally, figure: Figure) -> None:
        self.figures[tally] = figure
        figure.kept = None
        if figure.children:
            figure.written = _tally(tally.total, tally.visits)
            figure.remark = f"mean {number(tally.mean)}"
        else:
            figure.remark = f"visits {tally.visits}"
        for child in tally.children:
            self._match(child, _child(figure, child.action))
        for top in figure.pruned:
            for each in top.walk():
                each.remark = "never added"

    def _examined(self, node: Node, level: int) -> Figure:
        """Make a node's figure. A node that has no child in the search yet is not a leaf."""
        if node.children or not node.pruned:
            return super()._examined(node, level)
        figure = Figure(node.state, node.player, node)
        self._add_unexamined(figure, node.pruned)
        return figure

    def _stops_early(self, row: list[Figure]) -> bool:
        return False


def _as_trace(tally: Tally) -> Node:
    state, tried = tally.state, [child.action for child in tally.children]
    node = Node(state, tally.action, state.to_move())
    node.children = [_as_trace(child) for child in tally.children]
    if state.is_terminal():
        node.value = state.utility()
    else:
        node.value = node.children[0].value if tried else 0
        node.pruned = tuple(action for action in state.actions() if action not in tried)
    node.low = node.high = node.value
    return node


def _child(figure: Figure, action: Any) -> Figure:
    return figure.children[list(figure.state.actions()).index(action)]


def _tally(total: float, visits: int) -> str:
    return f"{number(total)}/{visits}"


class RoundSteps(SearchSteps):
    """The steps of Monte Carlo search: one for each recorded round, and one for the result."""

    picture: RoundsPicture

    def _add_all_steps(self) -> None:
        self._tallies: dict[Figure, list[tuple[int, str]]] = {}
        self._played: dict[Figure, list[int]] = {}
        for place, each in enumerate(self.picture.result.rounds, start=1):
            self._round(place, each)
        root, result = self.picture.root, self.picture.result
        verdict = f"The mean of all the playouts is {number(result.value)}."
        if root.kept and root.player is not CHANCE:
            verdict = f"The most visited move is {choice(root.kept)}: mean {number(result.value)}."
        last = self._add_step(verdict, root)
        for tally, figure in self.picture.figures.items():
            if figure not in self.entered:  # there were too many rounds to record
                self.entered[figure] = last
                self._count(figure, tally.visits, tally.total, last)

    def _round(self, step: int, record: Round) -> None:
        figures = self.picture.figures
        path = [figures[tally] for tally, _, _ in record.backed_up]
        words = [f"Round {step}."]
        words += [self._selection(each, record) for each in record.selections]
        if record.expanded:
            words.append(f"Add {path[-1].name}.")
        played = [path[-1]]
        for action in record.playout:
            played.append(_child(played[-1], action))
        if record.playout:
            names = ", ".join(each.name for each in played[1:])
            words.append(f"The playout goes to {names}, and gets {number(record.utility)}.")
        else:
            words.append(f"It is a leaf, worth {number(record.utility)}.")
        totals = [f"{figures[t].name} {_tally(total, n)}" for t, n, total in record.backed_up[::-1]]
        self._add_step(" ".join([*words, f"Back up: {', '.join(totals)}."]), path[-1])
        for tally, visits, total in record.backed_up:
            self.entered.setdefault(figures[tally], step)
            self._count(figures[tally], visits, total, step)
        for figure in path + played[1:]:
            self._played.setdefault(figure, []).append(step)

    def _selection(self, selection: Selection, record: Round) -> str:
        figures = self.picture.figures
        chosen = figures[selection.chosen].name
        parent = record.backed_up[record.selections.index(selection)][0]
        if not selection.scores:
            return f"At {figures[parent].name} chance gives {chosen}."
        scores = ", ".join(f"{figures[each].name} {score:.2f}" for each, score in selection.scores)
        end = "highest" if parent.state.to_move() is MAX else "lowest"
        return (
            f"At {figures[parent].name} the scores with exploration {record.exploration:.4g} are "
            f"{scores}: take the {end}, {chosen}."
        )

    def _count(self, figure: Figure, visits: int, total: float, step: int) -> None:
        text = _tally(total, visits) if figure.children else f"×{visits}"
        self._tallies.setdefault(figure, []).append((step, text))

    def dashed(self, figure: Figure) -> tuple[float, float]:
        return 0, self.entered.get(figure, inf)

    def thick(self, figure: Figure) -> list[tuple[float, float]]:
        return [(step, step + 1) for step in self._played.get(figure, ())] + super().thick(figure)

    def values(self, figure: Figure) -> list[TimedText]:
        tallies = self._tallies.get(figure, [])
        ends = [*(step for step, _ in tallies[1:]), inf]
        return [TimedText(text, at, end) for (at, text), end in zip(tallies, ends, strict=False)]


def steps_of(picture: Picture) -> SearchSteps:
    return RoundSteps(picture) if isinstance(picture, RoundsPicture) else SearchSteps(picture)
