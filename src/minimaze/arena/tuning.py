"""Fitting an agent's numeric options with CMA-ES, and testing the fit on other seeds."""

import inspect
import math
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from types import ModuleType
from typing import Any, NamedTuple

from minimaze.arena.report import ArenaReport
from minimaze.arena.results import Results
from minimaze.arena.runs import Setup, open_arena
from minimaze.arena.survey import ask
from minimaze.arena.wording import agent_label
from minimaze.common.options import Options, check_options, format_options
from minimaze.common.progress import notice
from minimaze.common.words import counted
from minimaze.errors import LimitError, MinimazeError
from minimaze.play.lineup import Lineup, agent_class

MAX_KNOBS = 100
FIRST_STEP = 0.25  # of a knob's span


class Knob(NamedTuple):
    """An option to fit."""

    name: str
    low: float = -math.inf
    high: float = math.inf
    whole: bool = False


@dataclass(frozen=True)
class Effort:
    games: int  # for each candidate on each maze
    generations: int
    population: int | None
    test_games: int


class Tuned(NamedTuple):
    """`report` sets the fitted options against the starting ones, on seeds not tuned on."""

    options: Options
    report: ArenaReport
    tuning_seeds: range
    errors: int  # tuning games that crashed or ran out of time


def parse_knobs(texts: Sequence[str]) -> list[Knob]:
    """Each is NAME, NAME=LOW:HIGH or NAME=LOW:HIGH:int, or several of those with commas."""
    knobs: dict[str, Knob] = {}
    for text in filter(str.strip, ",".join(texts).split(",")):
        knob = _parse_knob(text)
        if knobs.setdefault(knob.name, knob) is not knob:
            raise MinimazeError(f"--fit names {knob.name} twice. Keep one.")
    if not 1 <= len(knobs) <= MAX_KNOBS:
        raise LimitError(f"--fit takes from 1 to {MAX_KNOBS} options, not {len(knobs)}.")
    return list(knobs.values())


def _parse_knob(text: str) -> Knob:
    if text.strip().isidentifier():
        return Knob(text.strip())
    if found := re.fullmatch(r"\s*(\w+)\s*=([^:]+):([^:]+)(:\s*int\s*)?", text, re.IGNORECASE):
        with suppress(ValueError, OverflowError):
            number = int if found[4] else float
            knob = Knob(found[1], float(number(found[2])), float(number(found[3])), bool(found[4]))
            if 0 < knob.high - knob.low < math.inf:
                return knob
    raise MinimazeError(
        f"cannot read --fit {text!r}. Write NAME, NAME=LOW:HIGH with LOW below HIGH, or "
        "NAME=LOW:HIGH:int for whole numbers. A starting value goes in -a."
    )


class _Space:
    """Points as CMA-ES sees them, where every knob spans about 1, and the options they mean."""

    def __init__(self, knobs: Sequence[Knob], starts: Sequence[float]) -> None:
        self._knobs = knobs
        self._scales: list[tuple[float, float]] = []  # the value at 0, and the span
        self.start: list[float] = []
        for knob, start in zip(knobs, starts, strict=True):
            if math.isfinite(knob.low):
                zero, span = knob.low - knob.whole / 2, knob.high - knob.low + knob.whole
            else:
                zero, span = start, 2 * abs(start) or 4.0
            self._scales.append((zero, span))
            self.start.append(min(max((start - zero) / span, 0.0), 1.0))
        limits = [(0, 1) if math.isfinite(knob.low) else (None, None) for knob in knobs]
        if len(knobs) == 1:  # cma needs two dimensions
            self.start.append(0.5)
            limits.append((0, 1))
        self.bounds = [list(side) for side in zip(*limits, strict=True)]

    def options(self, point: Sequence[float]) -> Options:
        """As text, so that they are exactly what `-a` would give."""
        options = {}
        for knob, (zero, span), x in zip(self._knobs, self._scales, point, strict=False):
            value = round(zero + span * float(x), 0 if knob.whole else 4 - int(math.log10(span)))
            options[knob.name] = _as_text(min(max(value, knob.low), knob.high))
        return options


def tune(lineups: Sequence[Lineup], knobs: Sequence[Knob], effort: Effort, setup: Setup) -> Tuned:
    """`lineups` are one agent on each maze. The aim is the highest mean score over them all."""
    cma = _import_cma()
    population = effort.population or 4 + int(3 * math.log(max(len(knobs), 2)))
    tuning_games = effort.generations * effort.games
    total = (tuning_games * population + 2 * effort.test_games) * len(lineups)
    (starts,) = ask(partial(_starting_values, knobs), lineups[:1])
    start = {knob.name: _as_text(value) for knob, value in zip(knobs, starts, strict=True)}
    before = _with_options(lineups, start)
    space = _Space(knobs, starts)
    settings = {
        "--fit": [f"{k.name}={k.low}:{k.high}{':int' if k.whole else ''}" for k in knobs],
        "the number of games (-n)": effort.games,
        "--generations": effort.generations,
        "--population": population,
        "--test-games": effort.test_games,
        "cma's version": cma.__version__,
    }
    with open_arena("tune", before, settings, total, setup) as arena:
        strategy = _strategy(cma, space, population, arena.seed)
        tuning_seeds = arena.seeds(tuning_games, skip=effort.test_games)
        errors = 0
        for generation in range(effort.generations):
            seeds = tuning_seeds[generation * effort.games :][: effort.games]
            points = strategy.ask()
            rows = arena.play_rows(
                [_with_options(lineups, space.options(p)) for p in points], seeds
            )
            errors += _check_crashes(rows, is_first=not generation)
            strategy.tell(points, _costs(rows))
            notice(
                f"Generation {generation + 1} of {effort.generations}: "
                f"mean score {fmean(map(_mean_score, rows)):.1f}, "
                f"next around {format_options(space.options(strategy.result.xfavorite))}"
            )
        # The centre of the search, since the best single candidate is mostly the luckiest.
        after = _with_options(lineups, space.options(strategy.result.xfavorite))
        table = arena.play_rows([before, after], arena.seeds(effort.test_games))
    return Tuned(
        after[0].options, ArenaReport(table, arena.seed, setup.timeout), tuning_seeds, errors
    )


def _import_cma() -> ModuleType:
    warnings.filterwarnings("ignore", module=r"cma\b")  # it warns of plots and of equal scores
    try:
        import cma
    except ImportError:
        raise MinimazeError("tuning needs cma: python -m pip install cma.") from None
    module: ModuleType = cma
    return module


def _strategy(cma: ModuleType, space: _Space, population: int, seed: int) -> Any:
    import numpy as np

    dice = np.random.RandomState(seed % 2**32)
    settings = {"popsize": population, "bounds": space.bounds, "randn": dice.randn, "seed": np.nan}
    silence = {"verbose": -9, "verb_log": 0, "signals_filename": ""}
    return cma.CMAEvolutionStrategy(space.start, FIRST_STEP, settings | silence)


def _starting_values(knobs: Sequence[Knob], lineup: Lineup) -> list[float]:
    """From -a, else the constructor's default, else the middle of the range."""
    agent = agent_class(lineup.pacman, "agent")
    check_options(agent, dict.fromkeys(knob.name for knob in knobs))
    defaults = {name: each.default for name, each in inspect.signature(agent).parameters.items()}
    values = []
    for knob in knobs:
        value = lineup.options.get(knob.name, defaults.get(knob.name))
        if value is None or value is inspect.Parameter.empty:
            middle = (knob.low + knob.high) / 2
            value = middle // 1 if knob.whole else middle
        try:
            values.append(float(value))
        except (TypeError, ValueError):
            raise MinimazeError(f"cannot fit {knob.name}: {value!r} is not a number.") from None
        if not math.isfinite(values[-1]):
            raise MinimazeError(f"{knob.name} needs a number to start from: add -a {knob.name}=1.")
    return values


def _costs(rows: list[list[Results]]) -> list[float]:
    """CMA-ES reads only the order. A crash can spare Pacman a death, so crashes rank last."""
    keys = [(sum(len(results.errors) for results in row), -_mean_score(row)) for row in rows]
    return [float(sum(other < key for other in keys)) for key in keys]


def _check_crashes(rows: list[list[Results]], is_first: bool) -> int:
    failed = [results for row in rows for results in row if results.errors]
    errors = sum(len(results.errors) for results in failed)
    if failed:
        example = f"With {agent_label(failed[0].lineup)}: {min(failed[0].errors.items())[1]}"
        if is_first and errors == sum(len(results.seeds) for row in rows for results in row):
            raise MinimazeError(
                f"every game went wrong. {example}\n"
                "An agent's options reach it as text, so read each one with float() or int()."
            )
        notice(f"{counted(errors, 'game')} went wrong. {example}")
    return errors


def _mean_score(row: list[Results]) -> float:
    return fmean(score for results in row for score in results.scores)


def _with_options(lineups: Sequence[Lineup], options: Options) -> list[Lineup]:
    return [replace(lineup, options=lineup.options | options) for lineup in lineups]


def _as_text(value: float) -> str:
    return repr(value + 0.0).removesuffix(".0")
