"""Pacman for reinforcement learning. Importing this registers `minimaze/Pacman-v0`."""

try:
    import gymnasium
except ModuleNotFoundError as error:
    error.msg = 'minimaze.envs needs the extra "rl": python -m pip install "minimaze[rl]"'
    raise

from minimaze.envs import pacman_v0
from minimaze.envs.observations import PLANES, AsImage, observe
from minimaze.envs.single import PolicyAgent
from minimaze.pacman.directions import ACTIONS

__all__ = ["ACTIONS", "PLANES", "AsImage", "PolicyAgent", "observe", "pacman_v0"]

gymnasium.register(
    "minimaze/Pacman-v0",
    entry_point="minimaze.envs.single:PacmanEnv",
    vector_entry_point="minimaze.envs.vector:PacmanVectorEnv",
)
