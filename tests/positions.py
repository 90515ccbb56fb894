"""Positions from random play, for the property tests."""

import random

from hypothesis import strategies as st

from minimaze.pacman import PacmanState, generate_maze


def random_line(state, dice, plies):
    """Yield (agent, action, successor) for random moves that do not end the game early."""
    for ply in range(plies):
        agent = ply % state.num_agents
        children = {action: state.successor(agent, action) for action in state.legal_actions(agent)}
        alive = [action for action, child in children.items() if not child.is_over()]
        action = dice.choice(alive or list(children))
        state = children[action]
        yield agent, action, state
        if state.is_over():
            return


@st.composite
def starts(draw):
    """Small mazes, thick with capsules so that ghosts are often scared, and some of many dots."""
    width, height = draw(st.sampled_from([(9, 7), (11, 7), (24, 13)]))
    ghosts, capsules = draw(st.integers(0, 5)), draw(st.sampled_from([0, 6, 12]))
    maze = generate_maze(draw(st.integers(0, 999)), width, height, ghosts, capsules, 0.5)
    return PacmanState(maze, ghosts)


@st.composite
def midgames(draw):
    """A game in progress, with Pacman to move."""
    state = latest = draw(starts())
    dice, rounds = random.Random(draw(st.integers(0, 999))), draw(st.integers(0, 120))
    for agent, _, after in random_line(state, dice, rounds * state.num_agents):
        if agent == state.num_agents - 1 and not after.is_over():
            latest = after
    return latest
