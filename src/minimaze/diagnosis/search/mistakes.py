"""Each mistake's id, one sentence on what is wrong, and a hint.

The sentence says only what was seen. The hint states the rule that was broken, never the fix.
"""

# ruff: noqa: E501 - a sentence is easier to read and to search for in one piece

import re

UNKNOWN = "Your search differs from a right search.", ""
MISTAKES = {
    "agent-index": (
        "Your search moves the wrong agent.",
        "Agents move in the order 0, 1, 2 and so on, then 0 again. getLegalActions and generateSuccessor both need the agent whose turn it is.",
    ),
    "first-ghost-only": (
        "The second ghost does not get its turn.",
        "There can be any number of ghosts: see getNumAgents. Each of them moves before Pacman moves again.",
    ),
    "wrong-state": (
        "Your search works on the wrong state.",
        "Each call should use only the state that it was given, and pass on only that state's successors.",
    ),
    "depth-per-agent": (
        "Your search does not count its depth in whole rounds.",
        "One unit of depth is a whole round: a move by Pacman and a move by every ghost.",
    ),
    "depth-off-by-one": (
        "Your search stops at the wrong depth.",
        "It should stop after exactly self.depth whole rounds. Check where your depth starts, where it changes and how it is tested.",
    ),
    "depth-ignored": (
        "Your search stops at the same place whatever self.depth is.",
        "It should stop after exactly self.depth whole rounds.",
    ),
    "depth-shared": (
        "Your search does not go equally deep in every branch.",
        "Each branch needs its own depth variable. A change made for one action must not last until the next.",
    ),
    "no-depth-limit": (
        "Your search does not stop at the depth limit.",
        "The depth must change once in each round, and a test must end the branch after self.depth rounds.",
    ),
    "end-test-always-true": (
        "The test that ends a branch is always true.",
        "Each part of the test must give True or False.",
    ),
    "early-evaluation": (
        "A state is evaluated before the depth is used up.",
        "A test's tree has values only at the depth limit and where the game is over.",
    ),
    "no-terminal-test": (
        "A finished game is not evaluated.",
        "A game can be won or lost after any agent's move. Such a state is a leaf, and needs the evaluation function.",
    ),
    "fixed-ending": (
        "A finished game gets a value of your own, not its evaluation.",
        "A win or a loss is a leaf like any other. Some wins are better than others.",
    ),
    "evaluation-ignored": (
        "Your search does not use the evaluation function that the test expects.",
        "Every leaf needs self.evaluationFunction, and its default must stay scoreEvaluationFunction.",
    ),
    "no-value": (
        "A state passes up no value.",
        "Below the root, every way through the function must return the state's value.",
    ),
    "start-value": (
        "A value starts at the wrong number.",
        "Values can all be negative, or all be positive. Any real value must beat the starting one.",
    ),
    "last-value": (
        "A state passes up the value of its last child, not of its best one.",
        "Each child's value must be compared with the best so far.",
    ),
    "pairs-compared": (
        "Pairs are compared by their action, not by their value.",
        "Python compares two pairs by their first items. Here the first item is a word, so the alphabet decides.",
    ),
    "ghost-maximizes": (
        "A ghost picks the highest value, not the lowest.",
        "Every ghost plays against Pacman, so every ghost's turn is a MIN level.",
    ),
    "ghost-averages": (
        "A ghost takes the average, not the lowest value.",
        "The average is for expectimax. In this search each ghost picks what is worst for Pacman.",
    ),
    "pacman-minimizes": (
        "Pacman picks the lowest value, not the highest.",
        "Agent 0 maximizes, at the root and at each of its later turns.",
    ),
    "no-average": (
        "A ghost's state does not pass up the average of its children.",
        "Each of a ghost's legal actions is equally likely, so each child's value has the same share.",
    ),
    "return-in-loop": (
        "A loop over actions ends too soon.",
        "A state's value is known only after all of its actions are tried, unless alpha-beta cuts.",
    ),
    "fixed-actions": (
        "Your search expects actions with certain names.",
        "A test's tree has actions such as Left and Right, and may have no Stop. Take whatever getLegalActions gives.",
    ),
    "stop-sometimes": (
        "Stop is left out at some of Pacman's turns, but not at all of them.",
        "This course's test accepts a search that always tries Stop, or one that never does.",
    ),
    "no-action": (
        "getAction does not return a legal action.",
        "It must return one of the root's actions: the one with the highest value.",
    ),
    "inner-action": (
        "getAction returns an action from deeper in the tree.",
        "The root must keep its own action with each value, not the action that a child chose.",
    ),
    "best-action-lost": (
        "getAction does not return the best action.",
        "It must return the root's action that has the highest value for Pacman.",
    ),
    "equal-actions": (
        "Of two equally good actions, your search keeps the later one.",
        "This course's tests accept only the first.",
    ),
    "no-pruning": (
        "Your alpha-beta search never cuts.",
        "Alpha and beta must change, reach the next call, and end the loop before the next child is generated.",
    ),
    "one-sided-pruning": (
        "Only one side cuts.",
        "Pacman tests beta and raises alpha. A ghost tests alpha and lowers beta.",
    ),
    "root-alpha": (
        "Alpha is not carried from one of the root's moves to the next.",
        "The root is a MAX state too. Its best value so far is alpha for its next move.",
    ),
    "bounds-not-passed": (
        "Alpha or beta is lost on its way down the tree.",
        "Each call must pass on both bounds, as they are at that moment.",
    ),
    "wrong-bound": (
        "Alpha or beta has the wrong value, or the test for a cut is wrong.",
        "Alpha is the best that Pacman can already get on the way to a state, and beta is the best for the ghosts.",
    ),
    "shared-bounds": (
        "Alpha or beta from one branch is used in another branch.",
        "A bound holds only below the state that found it, so each call needs its own alpha and beta.",
    ),
    "tie-rule": (
        "When a value equals alpha or beta, your search does not follow this course's rule.",
        "Every test for a cut must follow it.",
    ),
    "fail-hard": (
        "A state passes up alpha or beta, not the best value that it found.",
        "With this course's tie rule, that changes which states are cut. Pass up the value itself.",
    ),
    "tied-bound": (
        "Your search chooses a move that only seems to tie with the best one.",
        "After a cut, a value is only a bound, and the true value can be worse. An equal value must not replace the best move.",
    ),
    "eager-successors": (
        "Successors are generated before they are needed.",
        "Generate each successor just before you search it, so that a cut saves the rest.",
    ),
    "action-order": (
        "Your search changes the order of the actions.",
        "Cuts depend on the order, so keep the one that getLegalActions gives.",
    ),
    "unwanted-pruning": (
        "This search cuts, and it should not.",
        "Only AlphaBetaAgent cuts. This agent looks at every state.",
    ),
    "state-kept": (
        "A second search of the same tree differs from the first.",
        "One agent plays a whole game, so one move must leave nothing behind that changes the next.",
    ),
    "other-agent": (
        "The move is handed to an agent that makes another kind of search.",
        "Each question needs a search of its own.",
    ),
    "unfinished": (
        "Your search is not finished.",
        "getAction must search the successor of each action, and return the best of those actions.",
    ),
    "stub": (
        "This part is not written yet.",
        "Write the body of the function, and remove the line that raises the error.",
    ),
    "pacman-only-method": (
        "Your code calls a method that a test's tree does not have.",
        "A tree has only getLegalActions, generateSuccessor, isWin, isLose, getNumAgents and getScore. Positions and food are for your evaluation function.",
    ),
    "evaluation-no-value": (
        "Your evaluation function does not return a number.",
        "Every way through the function must end with a return of the state's value.",
    ),
    "evaluation-infinite": (
        "Your evaluation function returns a value that is not finite.",
        "If every move is worth -inf, none is better than the others, and none is chosen. Use a large ordinary number.",
    ),
    "better-missing": (
        "The name better is missing from your file.",
        "Put the line better = betterEvaluationFunction back, at the end of the file.",
    ),
    "missing": (
        "Your file lacks a function that it asks for by name.",
        "Keep the functions that came with the file, under their own names.",
    ),
    "changed-engine": (
        "Your code replaces a part of the game, which earns nothing.",
        "Leave the ghosts and the rules as they are.",
    ),
    "borrowed-code": (
        "Your code hands its work to minimaze's own search or agents, which earns nothing.",
        "Write it yourself, with the modules game, util and pacman.",
    ),
    "too-slow": ("Your agent did not finish within the test's limit.", ""),
    "runaway-recursion": (
        "The recursion never stops.",
        "Each call must go on to a successor, and get nearer to the depth limit.",
    ),
    "out-of-memory": ("Your code ran out of memory.", ""),
    "exit-called": ("Your code exits Python.", "Remove the call of sys.exit, exit or quit."),
    "input-called": ("Your code waits for input.", "Remove the call of input or breakpoint."),
    "import-error": ("Your file does not load.", ""),
    "crash": ("Your code raises an exception.", ""),
}
# Patterns of exceptions' messages, each with a hint that holds whenever that message is given.
CRASH_HINTS = {
    "NameError": "Python does not know this name here. Check its spelling, its import, and whether it needs self. before it.",
    "UnboundLocalError": "There is a way through the function that never gives this variable a value.",
    "positional argument": "The call must give an argument for each parameter of the def, and no more. Python fills in self only for a method, in a call such as self.name().",
    "object has no attribute '(evaluationFunction|depth)'": "The base class sets this attribute, in its __init__. An __init__ of your own must call super().__init__().",
    "Agent' object has no attribute": "After self. must come a method of the class, or an attribute that is already set.",
    r"(min|max)\(\) .* empty": "A list can be empty: there may be no dots, no capsules or no actions left.",
    r"\d is not legal in state|no agent '": "generateSuccessor takes the agent first, and then the action.",
    "ZeroDivisionError": "A distance or a count can be 0.",
}


def describe(id: str | None, observed: str) -> tuple[str, str]:
    """Return the sentence and the hint for a mistake. A crash's hint depends on its message."""
    sentence, hint = MISTAKES[id] if id else UNKNOWN
    if id in ("crash", "import-error"):
        hint = next((text for sign, text in CRASH_HINTS.items() if re.search(sign, observed)), "")
    return sentence, hint
