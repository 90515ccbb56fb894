"""Each known mistake's id, what it is, and where to look. A hint is never the solution's code."""

UNKNOWN = (
    "The search does something that a right one does not.",
    "Work the search by hand up to the first difference, and compare it with what your code does.",
)
MISTAKES = {
    "unnamed": UNKNOWN,
    "depth-per-agent": (
        "Depth counts moves, and not whole rounds.",
        "Look at where your depth changes. One unit is a move by Pacman and by every ghost.",
    ),
    "depth-off-by-one": (
        "The search stops at the wrong depth.",
        "Compare the depth that you start with, where it changes, and the test that ends a branch.",
    ),
    "depth-ignored": (
        "The test that ends a branch does not go by the depth that was asked for.",
        "Check that you read self.depth, and that your count moves on as the search goes down.",
    ),
    "depth-shared": (
        "One branch uses up the depth of the next.",
        "Look for a count that changes inside the loop over actions, or that is kept on self.",
    ),
    "no-depth-limit": (
        "Nothing ends a branch at the depth limit.",
        "Before a state's actions are searched, something must ask whether it is a leaf.",
    ),
    "end-test-always-true": (
        "The test that ends a branch is always true.",
        "Look at what each part of the test gives. It should be True or False.",
    ),
    "wrong-state": (
        "The search works on the wrong state.",
        "Each call should ask only the state that it was given, and hand on only its successors.",
    ),
    "no-value": (
        "A state passes up no value.",
        "Follow each way through the function. Every one must return the state's value.",
    ),
    "equal-actions": (
        "Of equal actions, a later one is kept.",
        "This course's tests accept only the first. Look at the root's comparison.",
    ),
    "other-agent": (
        "The move is handed to an agent that makes another kind of search.",
        "Each question needs a search of its own.",
    ),
    "unfinished": (
        "The search is not finished.",
        "The root must search its actions' successors, and return the best of those actions.",
    ),
    "changed-engine": (
        "The code replaces a part of the game, which earns nothing.",
        "Leave the ghosts and the rules as they are.",
    ),
    "root-alpha": (
        "Alpha is not carried between the root's moves.",
        "The root is a MAX state too. What does its next move learn from the ones before?",
    ),
    "eager-successors": (
        "Successors are generated before they are needed.",
        "Look at when you call generateSuccessor. It should be just before that state is searched.",
    ),
    "tie-rule": (
        "Equal values are treated differently from this course's rule.",
        "Look at the comparison in both of your tests for a cut.",
    ),
    "no-pruning": (
        "Alpha-beta never cuts.",
        "Check that alpha and beta change, that they reach the next call, and that a cut ends the "
        "loop before the next child is searched.",
    ),
    "one-sided-pruning": (
        "Only one side cuts.",
        "Each side tests one bound and moves the other. Check that the one tested ever moves.",
    ),
    "shared-bounds": (
        "Alpha and beta are shared by the whole search.",
        "A bound holds only below the state that found it. Look at where you keep the two.",
    ),
    "bounds-not-passed": (
        "A bound is lost on its way down the tree.",
        "Look at what each call hands on as alpha and as beta.",
    ),
    "wrong-bound": (
        "A cut tests the wrong bound, or tests it the wrong way round.",
        "Check the order of alpha and beta in each call, and which one each side compares with.",
    ),
    "fail-hard": (
        "A state passes up alpha or beta, not the best value that it found.",
        "Look at what you return after a cut, and after the loop.",
    ),
    "tied-bound": (
        "A move that was cut short ties with the best one, and is chosen.",
        "After a cut, a value is only a bound. Look at which of two equal values the root keeps.",
    ),
    "unwanted-pruning": (
        "This search cuts, and it should not.",
        "Keep alpha and beta for AlphaBetaAgent. This agent looks at every state.",
    ),
    "action-order": (
        "The actions are reordered.",
        "Cuts depend on the order. Look for a sort, shuffle, set or pop after getLegalActions.",
    ),
    "fixed-actions": (
        "The search counts on Pacman's own actions being there.",
        "A test's tree has actions such as Left and Right, and may have no Stop. Take whatever "
        "getLegalActions gives, and remove Stop only if it is there.",
    ),
    "stop-sometimes": (
        "Stop is left out at some of Pacman's turns, but not at all of them.",
        "This course's test accepts a search that always has Stop, or one that never has.",
    ),
    "no-action": (
        "getAction does not return a legal action.",
        "The states below need only values. The root must remember which action led to the best.",
    ),
    "inner-action": (
        "getAction returns an action from deeper in the tree.",
        "Look for a best action that deeper calls overwrite, or that they pass up as the root's.",
    ),
    "best-action-lost": (
        "The best of the root's actions is not the one returned.",
        "Look at the root's loop: the best value and the best action must change together.",
    ),
    "evaluation-ignored": (
        "Leaves are not valued by the evaluation function that the agent is given.",
        "Every leaf needs the function that the agent was given, finished games included.",
    ),
    "first-ghost-only": (
        "The second ghost does not get its turn.",
        "There may be any number of ghosts; see getNumAgents. Look at how you pick the next agent.",
    ),
    "agent-index": (
        "A call names the wrong agent.",
        "Agents move in the order 0, 1, 2 and so on, then 0 again. Check the index that you give "
        "to getLegalActions and to generateSuccessor.",
    ),
    "ghost-maximizes": (
        "A ghost maximizes.",
        "Every ghost is against Pacman, so sides do not just alternate. Look at how you pick one.",
    ),
    "ghost-averages": (
        "The ghosts take the average, not the worst case.",
        "That is expectimax. Here each ghost picks what is worst for Pacman.",
    ),
    "pacman-minimizes": (
        "Pacman minimizes.",
        "Look at what happens when the turn comes to agent 0, at the root and below it.",
    ),
    "no-average": (
        "A ghost's state does not pass up the average of its children.",
        "Each of a ghost's legal actions is equally likely. Look at how you combine their values.",
    ),
    "start-value": (
        "A value starts at the wrong number.",
        "Values may all be negative, or all positive. What start does any real value beat?",
    ),
    "last-value": (
        "A state passes up the value of its last child, not of its best one.",
        "Look at your loop over actions: each value must be compared with the best so far.",
    ),
    "return-in-loop": (
        "A loop over actions ends too soon.",
        "Look at how far your return or break is indented.",
    ),
    "no-terminal-test": (
        "A finished game is not evaluated.",
        "A game can be won or lost after any agent's move. Look at every test that ends a branch.",
    ),
    "fixed-ending": (
        "A finished game gets a value of your own, and is not evaluated.",
        "A win or a loss is a leaf like any other. Some wins are better than others.",
    ),
    "state-kept": (
        "The second search differs from the first, on the same tree.",
        "One agent plays a whole game. Look for what one move leaves on self for the next.",
    ),
    "early-evaluation": (
        "A state is evaluated before the depth is used up.",
        "A test's tree has values only at the depth limit and where the game is over. "
        "Are isWin() and isLose() called, with their brackets?",
    ),
    "pacman-only-method": (
        "The search calls a method that only Pacman's states have.",
        "A test's tree has no positions, food or ghosts. Keep those for the evaluation function.",
    ),
    "stub": (
        "A stub is left as it is.",
        "Write the body of the function, and take out whatever stands in for it.",
    ),
    "too-slow": (
        "The code ran out of time.",
        "Look for a loop that never ends, or for work that is done again at every state.",
    ),
    "runaway-recursion": (
        "The recursion never stops.",
        "Check that each call goes on to a successor, and gets nearer to the depth limit.",
    ),
    "out-of-memory": (
        "The code ran out of memory.",
        "Look for a list or a dict that keeps growing.",
    ),
    "exit-called": ("The code exits.", "Take out the call of sys.exit, exit or quit."),
    "input-called": ("The code waits for input.", "Take out the call of input or breakpoint."),
    "borrowed-code": (
        "The work is handed to minimaze's own search or agents, which earns nothing.",
        "Write it yourself, with the modules game, util and pacman.",
    ),
    "import-error": ("The file does not load.", "Mend the line that the error names."),
    "crash": ("The code raises an exception.", "Look at each value that the line uses."),
}
# What the last line of a common crash says, and the likely cause.
CRASH_HINTS = {
    "ModuleNotFoundError": "The file imports something that is not there.",
    "NameError": "Check the spelling, any import that it needs, and whether self. is lacking.",
    "UnboundLocalError": "Look for a way through the function that never gives the name a value.",
    r"positional argument": "Count the arguments in the call, and the parameters in the def.",
    r"Agent' object has no attribute '(?!evaluationFunction'|depth')": (
        "A method is defined in the class itself. A function inside another has no self."
    ),
    r"(min|max)\(\) .* empty": "A list can be empty: no dots after a win, no capsules, no actions.",
    r"\d is not legal in state|no agent '": "generateSuccessor takes the agent, then the action.",
    "ZeroDivisionError": "A distance or a count can be 0, as when a ghost is on Pacman's cell.",
    "TypeError.*NoneType": "Look for a function that reaches its end without a return.",
    "no attribute '(evaluationFunction|depth)'": "Does your __init__ call super().__init__()?",
}
