"""Fitting an agent's options and constants with CMA-ES, and testing the fit on other seeds."""

import inspect
import math
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from types import ModuleType
from typing import Any, NamedTuple

from minimaze.arena.comparison import finished_any, mean_score
from minimaze.arena.report import ArenaReport
from minimaze.arena.results import Results
from minimaze.arena.runs import Setup, open_arena
from minimaze.arena.survey import call_in_worker
from minimaze.common.options import Options, check_options, format_options
from minimaze.common.progress import notice
from minimaze.common.words import counted
from minimaze.errors import LimitError, MinimazeError
from minimaze.play.lineup import Lineup, agent_class, find_constants

MAX_PARAMETERS = 100
FIRST_STEP = 0.25  # of a parameter's span


class Parameter(NamedTuple):
    """An option or a constant to fit."""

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
    """The result of tuning. `report` compares the new options with the old, on unused seeds."""

    options: Options
    report: ArenaReport
    tuning_seeds: range
    errors: int  # tuning games that crashed or ran out of time
    file: Path | None  # where the `constants` among the options are
    constants: list[str]


def parse_parameters(texts: Sequence[str]) -> list[Parameter]:
    """Read --fit: NAME, NAME=LOW:HIGH or NAME=LOW:HIGH:int, or several of those with commas."""
    parameters: dict[str, Parameter] = {}
    for text in filter(str.strip, ",".join(texts).split(",")):
        parameter = _parse_parameter(text)
        if parameters.setdefault(parameter.name, parameter) is not parameter:
            raise MinimazeError(f"--fit names {parameter.name} twice. Keep one.")
    if not 1 <= len(parameters) <= MAX_PARAMETERS:
        raise LimitError(f"--fit takes from 1 to {MAX_PARAMETERS} options, not {len(parameters)}.")
    return list(parameters.values())


def _parse_parameter(text: str) -> Parameter:
    if text.strip().isidentifier():
        return Parameter(text.strip())
    if found := re.fullmatch(r"\s*(\w+)\s*=([^:]+):([^:]+)(:\s*int\s*)?", text, re.IGNORECASE):
        with suppress(ValueError, OverflowError):
            number = int if found[4] else float
            parameter = Parameter(
                found[1], float(number(found[2])), float(number(found[3])), bool(found[4])
            )
            if 0 < parameter.high - parameter.low < math.inf:
                return parameter
    raise MinimazeError(
        f"cannot read --fit {text!r}. Write NAME, NAME=LOW:HIGH with LOW below HIGH, or "
        "NAME=LOW:HIGH:int for whole numbers. A starting value goes in -a."
    )


class _Space:
    """Turns CMA-ES's points, in which every parameter spans about 1, into options."""

    def __init__(self, parameters: Sequence[Parameter], starts: Sequence[float]) -> None:
        self._parameters = parameters
        self._scales: list[tuple[float, float]] = []  # the value at 0, and the span
        self.start: list[float] = []
        for parameter, start in zip(parameters, starts, strict=True):
            if math.isfinite(parameter.low):
                zero, span = (
                    parameter.low - parameter.whole / 2,
                    parameter.high - parameter.low + parameter.whole,
                )
            else:
                zero, span = start, 2 * abs(start) or 4.0
            self._scales.append((zero, span))
            self.start.append(min(max((start - zero) / span, 0.0), 1.0))
        limits = [
            (0, 1) if math.isfinite(parameter.low) else (None, None) for parameter in parameters
        ]
        if len(parameters) == 1:  # cma needs two dimensions
            self.start.append(0.5)
            limits.append((0, 1))
        self.bounds = [list(side) for side in zip(*limits, strict=True)]

    def options(self, point: Sequence[float]) -> Options:
        """Return the options at a point, as the text that `-a` would give."""
        options = {}
        for parameter, (zero, span), x in zip(self._parameters, self._scales, point, strict=False):
            value = round(
                zero + span * float(x), 0 if parameter.whole else 4 - int(math.log10(span))
            )
            options[parameter.name] = _as_text(min(max(value, parameter.low), parameter.high))
        return options


def tune(
    lineups: Sequence[Lineup], parameters: Sequence[Parameter], effort: Effort, setup: Setup
) -> Tuned:
    """Find the options with the highest mean score. `lineups` are one agent on each maze."""
    cma = _import_cma()
    population = effort.population or 4 + int(3 * math.log(max(len(parameters), 2)))
    tuning_games = effort.generations * effort.games
    total = (tuning_games * population + 2 * effort.test_games) * len(lineups)
    [(starts, file, constants)] = call_in_worker(partial(_starting_values, parameters), lineups[:1])
    start = {
        parameter.name: _as_text(value) for parameter, value in zip(parameters, starts, strict=True)
    }
    before = _with_options(lineups, start)
    space = _Space(parameters, starts)
    settings = {
        "--fit": [f"{k.name}={k.low}:{k.high}{':int' if k.whole else ''}" for k in parameters],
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
            if arena.is_cut_short:
                raise MinimazeError(f"the fit stopped in generation {generation + 1}.")
            errors += _check_crashes(rows, is_first=not generation)
            strategy.tell(points, _costs(rows))
            notice(
                f"Generation {generation + 1} of {effort.generations}: "
                f"mean score {fmean(map(mean_score, rows)):.1f}, "
                f"next around {format_options(space.options(strategy.result.xfavorite))}"
            )
        # The centre of the search, since the best single candidate is mostly the luckiest.
        after = _with_options(lineups, space.options(strategy.result.xfavorite))
        table = arena.play_rows([before, after], arena.seeds(effort.test_games))
    report = ArenaReport(table, arena.seed, setup.timeout)
    return Tuned(after[0].options, report, tuning_seeds, errors, file, constants)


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

    rng = np.random.RandomState(seed % 2**32)
    settings = {"popsize": population, "bounds": space.bounds, "randn": rng.randn, "seed": np.nan}
    silence = {"verbose": -9, "verb_log": 0, "signals_filename": ""}
    return cma.CMAEvolutionStrategy(space.start, FIRST_STEP, settings | silence)


def _starting_values(
    parameters: Sequence[Parameter], lineup: Lineup
) -> tuple[list[float], Path | None, list[str]]:
    """Return the starting values, the user's file, and the parameters that are constants in it.

    A start is from -a, else from the constructor or the file, else the middle of the range.
    """
    agent, names = agent_class(lineup.pacman, "agent"), [parameter.name for parameter in parameters]
    file, constants = find_constants(agent, lineup.pacman, dict.fromkeys(names) | lineup.options)
    check_options(agent, {name: None for name in names if name not in constants})
    defaults = {name: each.default for name, each in inspect.signature(agent).parameters.items()}
    defaults |= constants
    values = []
    for parameter in parameters:
        value = lineup.options.get(parameter.name, defaults.get(parameter.name))
        if value is None or value is inspect.Parameter.empty:
            middle = (parameter.low + parameter.high) / 2
            value = middle // 1 if parameter.whole else middle
        try:
            values.append(float(value))
        except (TypeError, ValueError):
            raise MinimazeError(
                f"cannot fit {parameter.name}: {value!r} is not a number."
            ) from None
        if not math.isfinite(values[-1]):
            raise MinimazeError(
                f"{parameter.name} needs a number to start from: add -a {parameter.name}=1."
            )
    return values, file, [name for name in names if name in constants]


def _costs(rows: list[list[Results]]) -> list[float]:
    """Rank the candidates for CMA-ES. Crashes rank last, as one can score above a death."""
    keys = [(sum(len(results.errors) for results in row), -mean_score(row)) for row in rows]
    return [float(sum(other < key for other in keys)) for key in keys]


def _check_crashes(rows: list[list[Results]], is_first: bool) -> int:
    failed = [results for row in rows for results in row if results.errors]
    errors = sum(len(results.errors) for results in failed)
    if failed:
        example = f"With {failed[0].lineup.label}: {min(failed[0].errors.items())[1]}"
        if is_first and not any(map(finished_any, rows)):
            raise MinimazeError(
                f"every game went wrong. {example}\n"
                "An agent's options reach it as text, so read each one with float() or int(). "
                "Where only a whole number will do, write --fit NAME=LOW:HIGH:int."
            )
        notice(f"{counted(errors, 'game')} went wrong. {example}")
    return errors


def _with_options(lineups: Sequence[Lineup], options: Options) -> list[Lineup]:
    return [replace(lineup, options=lineup.options | options) for lineup in lineups]


def _as_text(value: float) -> str:
    return repr(value + 0.0).removesuffix(".0")
