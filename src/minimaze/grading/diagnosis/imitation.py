"""One search that can be written in many wrong ways, to be held against a student's run."""

from dataclasses import dataclass
from math import inf

from minimaze.grading.diagnosis.probes import Run


@dataclass(frozen=True)
class Habits:
    """How a search is written. The defaults are a right minimax."""

    max_cut: str = "never"  # or a tie rule, or "first" to leave the loop at once
    min_cut: str = "never"
    test: str = "value"  # what a cut compares: the "value", "updated" first, or "crossed" bounds
    root_alpha: str = "best"
    root_cuts: bool = False
    root_pick: str = "best"
    shared: tuple[int, ...] = ()  # which of alpha and beta the whole search shares
    window: str = "passed"
    only_in: str = ""  # the one kind of call that hands the window down wrongly
    first_window: tuple[float, float] = (-inf, inf)
    fail_hard: str = ""  # where a bound stands in for the value: one of CLAMPS
    maximizers: str = "pacman"
    only_value: bool = False  # a wrong role changes max and min, but not which bound is used
    ghosts: str = "worst"
    stuck: str = "none"  # the ghosts whose value never leaves its start
    keeps_last: tuple[int, ...] = ()  # the sides that take each child's value without comparing
    zero_start: tuple[str, ...] = ()


class Imitation:
    """A search with given habits, as deep as the student's and in the same order."""

    def __init__(self, habits: Habits, run: Run, follow_order: bool) -> None:
        self.habits, self.run, self.follow_order = habits, run, follow_order
        self.leaves: list[str] = []
        self.shared = [-inf, inf]
        self.actions = self._root()

    def fits(self, check_action: bool, check_order: bool) -> bool:
        run = self.run
        same = self.leaves == run.leaves if check_order else set(self.leaves) == set(run.leaves)
        chosen = run.action in self.actions if self.actions else not run.has_action
        return same and (chosen or not check_action)

    def _children(self, state: str) -> list[str]:
        children = list(self.run.tree.moves(state).values())
        seen = self.run.searched.get(state, []) if self.follow_order else []
        return seen + [child for child in children if child not in seen]

    def _root(self) -> list[str]:
        habits, start = self.habits, self.run.tree.start
        window, values = list(habits.first_window), {}
        floor = best = 0 if "root" in habits.zero_start else -inf
        for child in self._children(start):
            value = values[child] = self._value(child, 1, self._hand_down(window, 0, 0))
            rules = {"best": max(best, value), "last": value, "late": best}
            if habits.root_alpha in rules:
                self._tighten(window, 0, rules[habits.root_alpha], habits.root_alpha == "last")
            best = max(best, value)
            if habits.root_pick == "at once" or (habits.root_cuts and self._cuts(0, best, window)):
                break
            if habits.root_alpha == "beta":
                self._tighten(window, 1, best)
        tried = list(values.values())
        picks = {"worst": min(tried), "first": tried[0], "last": tried[-1]}
        wanted = picks.get(habits.root_pick, best)
        tied = [child for child, value in values.items() if value == wanted]
        if habits.root_pick in ("first", "last"):
            tied = [tied[0 if habits.root_pick == "first" else -1]]
        if wanted == floor and self.run.action not in self.run.tree.moves(start):
            return []  # nothing beat the starting value
        tied = tied or list(values)[:1]
        return [action for action, child in self.run.tree.moves(start).items() if child in tied]

    def _value(self, state: str, ply: int, window: list[float]) -> float:
        habits, tree = self.habits, self.run.tree
        if ply >= self.run.horizon:
            self.leaves.append(state)
            return tree.value(state)
        agent = ply % tree.agents
        maximizes = self._is_among(habits.maximizers, ply)
        side = int(agent > 0 if habits.only_value else not maximizes)  # 0 moves alpha, 1 beta
        best = 0 if ("max", "min")[side] in habits.zero_start else -inf if maximizes else inf
        if habits.fail_hard in ("always", "at the start"):
            best = window[side]
        values = []
        for child in self._children(state):
            values.append(self._value(child, ply + 1, self._hand_down(window, side, ply)))
            if side in habits.keeps_last:
                best = values[-1]
            elif not (agent and self._is_among(habits.stuck, ply)):
                best = max(best, values[-1]) if maximizes else min(best, values[-1])
            if habits.test != "value":
                self._tighten(window, side, best)
            if self._cuts(side, best, window):
                return window[1 - side] if habits.fail_hard in ("always", "at a cut") else best
            self._tighten(window, side, best)
        if agent and habits.ghosts != "worst":
            total, count = sum(values), len(values)
            return {"mean": total / count, "sum": total, "floor": total // count}[habits.ghosts]
        return best

    def _is_among(self, who: str, ply: int) -> bool:
        agent = ply % self.run.tree.agents
        return {
            "pacman": agent == 0,
            "all": True,
            "none": False,
            "swapped": agent > 0,
            "alternate": ply % 2 == 0,
            "alternate ghosts": agent % 2 == 0,
            "later ghosts": agent != 1,
            "first ghost": agent <= 1,
            "last ghost": agent in (0, self.run.tree.agents - 1),
            "earlier ghosts": agent != self.run.tree.agents - 1,
        }[who]

    def _hand_down(self, window: list[float], side: int, ply: int) -> list[float]:
        alpha, beta = window
        if only_in := self.habits.only_in:
            agents = self.run.tree.agents
            call = "from ghost to ghost" if (ply + 1) % agents else "from a ghost to Pacman"
            if not ply or only_in != (call if ply % agents else "from Pacman to a ghost"):
                return [alpha, beta]
        return {
            "swapped": [beta, alpha],
            "own bound": [-inf, beta] if side else [alpha, inf],
            "fresh": [-inf, inf],
        }.get(self.habits.window, [alpha, beta])

    def _tighten(self, window: list[float], side: int, value: float, reset: bool = False) -> None:
        bounds = self.shared if side in self.habits.shared else window
        bounds[side] = value if reset else (min if side else max)(bounds[side], value)

    def _cuts(self, side: int, value: float, window: list[float]) -> bool:
        habits = self.habits
        rule = habits.min_cut if side else habits.max_cut
        if rule in ("never", "first"):
            return rule == "first"
        alpha, beta = (self.shared[e] if e in habits.shared else window[e] for e in (0, 1))
        if habits.window == "mixed up":
            alpha, beta = beta, alpha
        high, low = (
            (alpha, beta) if habits.test == "crossed" else (alpha, value) if side else (value, beta)
        )
        if habits.window == "turned round":
            high, low = low, high
        return high >= low if rule == "cut" else high > low
