"""Reordering a tree's children: to prune most, to prune least, or for iterative deepening."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf
from typing import Any, Literal

from minimaze.errors import LimitError, MinimazeError
from minimaze.search import CHANCE, MAX, Node
from minimaze.trees.tree import Problem, Tree, to_depth

MAX_NODES, MAX_CHILDREN, MAX_LEVELS = 2_000, 30, 20

Window = tuple[Any, Any]
Plan = tuple[int, list[tuple[Tree, Window]]]  # the leaf count, and each child with its window


def reordered(problem: Problem, order: Literal["best", "worst"]) -> Tree:
    """Return the tree in the order in which alpha-beta examines the fewest leaves, or the most.

    Sorting by value is not enough: of two equal moves, or two that both cut, one may be cheaper.

    >>> from minimaze.games import parse_tree
    >>> tree = reordered(Problem(parse_tree("[[6, 2], [3, 12]]")), "best")
    >>> [leaf.value for leaf in tree.leaves()]
    [3, 12, 2, 6]
    """
    if problem.algorithm != "alphabeta" or problem.bounds:
        raise MinimazeError(
            f"--order {order} is for plain alpha-beta. "
            "Drop --algorithm, --prune-chance and --bounds, or give --order ltr or rtl."
        )
    nodes = list(problem.tree.walk())
    widest = max(len(node.children) for node in nodes)
    if len(nodes) > MAX_NODES or widest > MAX_CHILDREN or height(problem.tree) > MAX_LEVELS:
        limits = f"{MAX_NODES:,} nodes, {MAX_LEVELS} levels and {MAX_CHILDREN} children to a node"
        raise LimitError(f"--order {order} takes at most {limits}. Reorder one subtree.")
    return _Planner(problem, order == "best").arrange(problem.tree, (-inf, inf))


class _Planner:
    """Finds the order. A child's effect on α and β depends only on its true value.

    So each subtree can be planned on its own, for each window in which it might be searched.
    """

    def __init__(self, problem: Problem, fewest: bool) -> None:
        self.fewest, self.cut_ties = fewest, problem.ties == "cut"
        trace = replace(problem, algorithm="minimax").work(trace=True)[0].trace
        assert trace
        # Ranks compare faster than fractions. Only infinite leaves tie with the widest window.
        ranks = {v: rank for rank, v in enumerate(sorted({node.value for node in trace.walk()}))}
        ranks |= {-inf: -inf, inf: inf}  # type: ignore[dict-item]
        self.values = {node.state: ranks[node.value] for node in trace.walk()}
        self.sizes = {node: len(node.leaves()) for node in problem.tree.walk()}
        self.plans: dict[tuple[Tree, Window], Plan] = {}

    def arrange(self, node: Tree, window: Window | None) -> Tree:
        """Return a subtree in its planned order. One that is never searched has no window."""
        tried = dict(self.plan(node, window)[1]) if window and node.children else {}
        children = [*tried, *(child for child in self._sorted(node) if child not in tried)]
        return node.copy([self.arrange(child, tried.get(child)) for child in children])

    def _sorted(self, node: Tree) -> list[Tree]:
        if node.player is CHANCE:
            return node.children
        descending = (node.player is MAX) == self.fewest
        return sorted(node.children, key=self.values.__getitem__, reverse=descending)

    def plan(self, node: Tree, window: Window) -> Plan:
        if not node.children:
            return 1, []
        if (node, window) not in self.plans:
            if node.player is CHANCE:
                plan = self._planned([(child, (-inf, inf)) for child in node.children])
            else:
                plan = (self._fewest if self.fewest else self._most)(node, window)
            self.plans[node, window] = plan
        return self.plans[node, window]

    def _planned(self, tried: list[tuple[Tree, Window]]) -> Plan:
        leaves = 0
        for child, window in tried:
            leaves += self.plan(child, window)[0]
        return leaves, tried

    def _after(self, node: Tree, child: Tree, window: Window) -> Window | None:
        """Return the node's window after it has seen the child, or None if it then cuts."""
        (alpha, beta), value = window, self.values[child]
        alpha, beta = (max(alpha, value), beta) if node.player is MAX else (alpha, min(beta, value))
        return None if (alpha >= beta if self.cut_ties else alpha > beta) else (alpha, beta)

    def _fewest(self, node: Tree, window: Window) -> Plan:
        """Try first the cheapest child that cuts or, if none does, one of the best."""
        children, plans = self._sorted(node), []
        after = self._after(node, children[0], window)
        for first in children:
            if self._after(node, first, window) == after:
                rest = [(child, after) for child in children if child is not first] if after else []
                plans.append(self._planned([(first, window), *rest]))
                if after == window:
                    break
        return min(plans, key=lambda plan: plan[0])

    def _in_turn(self, node: Tree, children: list[Tree], window: Window | None) -> Plan:
        tried = []
        for child in children:
            if window:
                tried.append((child, window))
                window = self._after(node, child, window)
        return self._planned(tried)

    def _most(self, node: Tree, window: Window) -> Plan:
        """Try first the children that do not change the window, then the costliest of the rest."""
        children = self._sorted(node)
        afters = [self._after(node, child, window) for child in children]
        still = [(c, window) for c, after in zip(children, afters, strict=True) if after == window]
        if (plan := self._in_turn(node, children, window))[0] == self.sizes[node]:
            return plan  # the order from worst to best already examines every leaf
        plans = []
        # Start with the narrowest window, so that the plans for wider ones can reuse its plan.
        for first, after in zip(children[::-1], afters[::-1], strict=True):
            if after != window:
                seen = {first, *(child for child, _ in still)}
                rest = self.plan(node, after)[1] if after else []
                plans.append(
                    self._planned([*still, (first, window), *(e for e in rest if e[0] not in seen)])
                )
        return max(plans[::-1], key=lambda plan: plan[0]) if plans else self._planned(still)


def height(tree: Tree) -> int:
    row, levels = tree.children, 0
    while row:
        row, levels = [child for node in row for child in node.children], levels + 1
    return levels


def deepen(problem: Problem, depth: int | None = None) -> Iterator[Problem]:
    """Yield the problem at depth 1, 2 and so on, each in the order that is tried at that depth.

    A pass tries every node's children from best to worst by the values that the pass before gave
    them. Equal ones keep their order, and those that it never examined come last.
    """
    tree, last = problem.tree, height(problem.tree)
    for level in range(1, max(1, last if depth is None else min(depth, last)) + 1):
        current = replace(problem, tree=to_depth(tree, level))
        yield current
        if level < last:
            tree = _by_values(tree, current.work(trace=True)[0].trace, problem)


def _by_values(tree: Tree, searched: Node | None, problem: Problem) -> Tree:
    if not searched or not searched.children:
        return tree
    tried = searched.children
    if searched.player is not CHANCE:

        def worth(node: Node) -> Any:
            return node.value if searched.mover is None else node.value[searched.mover]  # type: ignore[index]

        tried = sorted(tried, key=worth, reverse=searched.player is MAX)
    children = [_by_values(tree.children[node.action], node, problem) for node in tried]
    children += [tree.children[action] for action in searched.pruned]
    return tree.copy(children if problem.order == "ltr" else children[::-1])
