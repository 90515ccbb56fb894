"""Where a student's search first parts from a right one, in words and pictures."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from math import inf

from minimaze.grading.cases import reference
from minimaze.grading.cases.trees import Position
from minimaze.grading.diagnosis.evidence import misnamed_agent
from minimaze.grading.diagnosis.probes import Run
from minimaze.search import CHANCE, MAX, MIN, Node
from minimaze.search.algorithms import Algorithm, Ties
from minimaze.search.trace import Update
from minimaze.views.trees import to_svg, to_text

MAX_DRAWN = 60
Step = tuple[str, str]  # "generates" or "evaluates", and a state


class Comparison:
    def __init__(self, run: Run, algorithm: Algorithm, ties: Ties) -> None:
        self.run, self.algorithm, self.ties = run, algorithm, ties
        self.trace = reference.search_tree(run.tree, run.probe.depth, algorithm, ties)

    def difference(self, id: str | None) -> tuple[str, str] | None:
        """The first difference that bears on a mistake, and the state at which it is."""
        run = self.run
        if id in ("agent-index", "first-ghost-only") and (slip := misnamed_agent(run)):
            state, agent = slip
            mover = run.ply(state) % run.tree.agents
            return f"In {state}, agent {mover} is to move, and yours names agent {agent}.", state
        if id == "evaluation-ignored":
            state = next(s for s in run.states("score") if s not in run.states("evaluate"))
            return f"Yours calls getScore on {state}; a right one, the evaluation function.", state
        if id in ("no-action", "inner-action", "tied-bound"):
            return self._other_action()
        return self._other_step() or self._other_action()

    def drawing(self, here: str) -> str:
        """The right search as an outline, with a mark at one state."""
        if not self._is_small():
            return ""
        outline = to_text(self.trace, ties=self.ties, evaluate=_value)
        line = rf"^(.*[▲▼●] {re.escape(here)} .*)$"
        return re.sub(line, r"\1   <-- here", outline, count=1, flags=re.MULTILINE).rstrip()

    def pictures(self) -> list[str]:
        if not self._is_small() or len(self.run.generated) > MAX_DRAWN:
            return []
        start = Position(self.run.tree, self.run.tree.start)
        return [
            to_svg(self._rebuild(start, None, set()), evaluate=_value),
            to_svg(self.trace, ties=self.ties, evaluate=_value),
        ]

    def _is_small(self) -> bool:
        return len(self.run.tree.branches) + len(self.run.tree.scores) <= 2 * MAX_DRAWN

    def _other_step(self) -> tuple[str, str] | None:
        run = self.run
        verbs = {"generate": "generates", "evaluate": "evaluates", "score": "evaluates"}
        theirs = list(dict.fromkeys((verbs[k], s) for k, s, _ in run.events if k in verbs))
        right = list(dict.fromkeys(_steps(self.trace)))
        if self.algorithm != "alphabeta":  # with no cuts, any order is right
            theirs.sort(key=lambda step: right.index(step) if step in right else len(right))
            extra = next((step for step in theirs if step not in right), None)
            missed = next((step for step in right if step not in theirs), None)
            clauses = [f"{extra[0]} {extra[1]}, which a right search does not"] if extra else []
            clauses += [f"never {missed[0]} {missed[1]}"] if missed else []
            first = missed or extra
            return first and (f"Yours {', and '.join(clauses)}.", first[1])
        for number, (mine, wanted) in enumerate(zip_longest(theirs, right)):
            if mine != wanted:
                after = "At the start"
                if number:
                    after = f"After {right[number - 1][0][:-2]}ing {right[number - 1][1]}"
                does = " ".join(mine) if mine else "fails" if run.fault else "stops"
                should = " ".join(wanted) if wanted else "is done"
                here = mine if mine and "+" not in mine[1] else wanted or right[-1]
                return f"{after}, yours {does}; a right search {should}.", here[1]
        return None

    def _other_action(self) -> tuple[str, str] | None:
        run = self.run
        try:
            best = reference.best_actions(run.tree, run.probe.depth, self.algorithm)
        except KeyError:  # a course's tree need not value the states that are cut off
            best = reference.tied_actions(self.trace)
        if run.action in best or run.fault:
            return None
        shown = run.reply.result["shown"]
        here = run.tree.moves(run.tree.start).get(run.action or "", run.tree.start)
        return f"Yours returns {shown}; a right search returns {' or '.join(best)}.", here

    def _rebuild(self, state: Position, action: str | None, seen: set[str]) -> Node:
        """The states that the student generated. Only the leaves' values are known to be theirs."""
        player = state.to_move()
        is_chance = player is MIN and self.algorithm == "expectimax"
        node = Node(state, action, CHANCE if is_chance else player)
        moves = {} if state.name in seen else self.run.tree.moves(state.name)
        seen.add(state.name)
        made = [move for move, child in moves.items() if child in self.run.generated]
        node.children = [self._rebuild(state.result(move), move, seen) for move in made]
        values = [child.value for child in node.children]
        node.updates = [Update(value, -inf, inf) for value in values]
        value = (max if player is MAX else min)(values, default=_value(state))
        node.close(value, tuple(move for move in moves if made and move not in made))
        return node


def _steps(node: Node) -> Iterator[Step]:
    if not node.children:
        yield "evaluates", str(node.state)
    for child in node.children:
        yield "generates", str(child.state)
        yield from _steps(child)


def _value(state: Position) -> float:
    try:
        return state.utility()
    except KeyError:
        return 0
