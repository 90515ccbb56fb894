"""Learning an edition's names for the course API from the names in its files."""

import inspect
import re
from collections.abc import Iterable, Iterator

from minimaze.course import game, ghostAgents, layout, pacman, pacmanAgents, util
from minimaze.grading.cases.fields import plain
from minimaze.usercode.loader import ENGINE_MODULES

# Those of the student's file, scripts, flags and solutions, which no class of ours shows.
_MORE_NAMES = """
    multiAgents registerInitialState evaluationFunction evalFn scoreEvaluationFunction
    betterEvaluationFunction gameState currentGameState runGames readCommand runGrader numGames
    numTraining catchExceptions frameTime moveHistory agentTimeout agentCrashed gameOver
    optimalActions altDepthActions partialPlyBugActions agentArgs fixRandomSeed recordActions
    textGraphics quietTextGraphics
"""


def learn_names(sources: Iterable[str]) -> dict[str, str]:
    """Return the course's spelling of each of our names that it spells differently."""
    code = re.sub(r'(?s)""".*?"""|#[^\n]*', "", "\n".join(sources))
    theirs = set(re.findall(r"[A-Za-z_]\w*", code))
    if "get_action" not in theirs:
        return {}
    snakes = {plain(name): name for name in sorted(theirs) if re.fullmatch(r"[a-z][a-z_]*", name)}
    # An engine that looks for "registerInitialState" in an agent never calls another spelling.
    sought = set(re.findall(r"""['"](\w+)['"] in dir\(""", code))
    return {
        name: snakes.get(plain(name), _snake_case(name))
        for name in sorted(set(_our_names()) - sought)
        if name not in theirs or _snake_case(name) in theirs
    }


def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)


def _our_names() -> Iterator[str]:
    """Return our names that are in camelCase. The others have only one spelling."""
    names = [*ENGINE_MODULES, *_MORE_NAMES.split()]
    for module in (game, ghostAgents, layout, pacman, pacmanAgents, util):
        names += module.__all__
        members = [vars(module).get(name) for name in module.__all__]
        for each in [member for member in members if inspect.isclass(member)]:
            names += [*vars(each), *inspect.get_annotations(each)]
            members += [getattr(each, name) for name in vars(each)]
        for function in filter(inspect.isfunction, members):
            names += inspect.signature(function).parameters
    return (name for name in names if re.fullmatch(r"[a-z]\w*[A-Z]\w*", name))
