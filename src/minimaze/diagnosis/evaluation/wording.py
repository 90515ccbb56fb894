"""What is said of each cause. No hint gives a function or a weight to use."""

from typing import NamedTuple

WEAKER, REVERSED = "made weaker", "given the other sign"


class Cause(NamedTuple):
    """`change` is what a trial does to the term at fault, if one is worth trying."""

    title: str
    hint: str
    change: str = ""


CAUSES = {
    "no-capsule": Cause(
        "Taking a capsule is worth no more to him than leaving it.",
        "Scared ghosts are most of the points that he can add, and a capsule scores nothing by "
        "itself. Make a state better for each capsule eaten. It pays most if he then chases the "
        "scared ghosts.",
        WEAKER,
    ),
    "capsule-hover": Cause(
        "Staying near a capsule is worth more to him than going on.",
        "A reward for being near a capsule is lost when he eats it. Eating it must gain more "
        "than that reward.",
        WEAKER,
    ),
    "no-chase": Cause(
        "Nothing draws him to a scared ghost enough to catch it.",
        "His search sees the points for a ghost only when it is a move or two away. Make a state "
        "better the nearer a scared ghost is, by enough to matter beside a dot. Eating the ghost "
        "must be better still.",
    ),
    "flees-scared": Cause(
        "A scared ghost is worth more the farther away it is.",
        "A scared ghost cannot hurt him, and eating it scores. Look at each ghost's scaredTimer, "
        "and make a state better when a scared ghost is nearer.",
        REVERSED,
    ),
    "ghost-hover": Cause(
        "Staying beside a scared ghost is worth more to him than eating it.",
        "An eaten ghost is no longer scared, so a reward for it is lost. Eating it must gain more "
        "than that reward.",
        WEAKER,
    ),
    "eat-lowers": Cause(
        "Standing beside a dot is worth more to him than eating it.",
        "After he eats a dot, the nearest one is farther away. Eating must gain more than that "
        "can ever lose.",
        WEAKER,
    ),
    "far-ghost": Cause(
        "A distant ghost counts for more than the way to the dots.",
        "A ghost matters only when it can soon catch him, and his search already sees the next "
        "few moves. At a distance, ghosts should count for less than a step towards a dot.",
        WEAKER,
    ),
    "no-direction": Cause(
        "The value does not lead him to the nearest dot.",
        "The value should rise at every step of the way to a dot. A count of dots does not change "
        "on the way, a distance that ignores walls can point into one, and a sum over all the "
        "dots can pull both ways.",
    ),
    "wrong-sign": Cause(
        "A dot is worth more the farther away it is.",
        "A higher value means a better state, so the value should fall as the distance grows.",
        REVERSED,
    ),
    "seeks-ghost": Cause(
        "A dangerous ghost is worth more the nearer it is.",
        "He follows the ghosts and leaves the dots. Only a scared ghost should draw him: check "
        "the sign, and which ghosts this term counts.",
        WEAKER,
    ),
    "last-dot": Cause(
        "Eating the last dot now is worth no more to him than waiting.",
        "Check what your function gives when no dots are left. A win should be worth more than "
        "playing on, and an early win more than a late one.",
    ),
    "infinite-tie": Cause(
        "Different moves are worth the same infinity, so he cannot choose.",
        "Adding to an infinity changes nothing, so everything else in your function is lost. "
        "Return finite numbers that still differ with the state.",
    ),
    "death-tie": Cause(
        "Being near a ghost is rated as low as being dead.",
        "He cannot tell a safe move from a deadly one. A state in which he is alive, however "
        "near a ghost, should be worth more than one in which he is dead.",
    ),
    "no-fear": Cause(
        "A move that lets a ghost catch him is worth at least as much as a safe one.",
        "The ghosts move after he does. A square that a ghost can reach next should cost more "
        "than any dot gains, unless that ghost is scared.",
    ),
    "no-score": Cause(
        "Eating or dying counts for nothing in the value.",
        "The game's score already counts dots, ghosts, wins and deaths, and your function does "
        "not use it.",
    ),
    "trap": Cause(
        "He dies in traps that are too deep for his search to see.",
        "No term is at fault here. Only the function can warn him earlier, by noticing where he "
        "has no way out. A shorter game also gives the ghosts fewer chances.",
    ),
    "crash": Cause(
        "The function raises an error.",
        "It must give a number for every state, also one with no dots or no capsules left.",
    ),
    "not-a-number": Cause(
        "The function does not return a number.",
        "Every path through it needs a `return` with a number. An infinity less an infinity, or "
        "times 0, gives nan, which is neither more nor less than anything.",
    ),
    "unsteady": Cause(
        "The function gives different values for the same state.",
        "It draws random numbers or remembers earlier calls, which can hide what is wrong. "
        "Make its value depend only on its arguments.",
    ),
}
