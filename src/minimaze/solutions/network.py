"""The networks: their weights, the JSON file that holds them, and fitting them to targets."""

import json
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from minimaze.common.files import read_text, write_file
from minimaze.common.stored import Format, reading
from minimaze.errors import MinimazeError
from minimaze.solutions.kernels.features import BASIC_FEATURES, FEATURES
from minimaze.solutions.kernels.jit import Array
from minimaze.solutions.kernels.value import Network

FORMAT = Format("weights", 2, "Make one with `minimaze train`.")
SHIPPED = Path(__file__).with_name("weights.json")
MAX_FILE_BYTES = 10_000_000
DECIMALS = 4


def load_network(role: str, path: Path | None = None) -> Network:
    """Load one of the two networks in a file that `minimaze train` wrote, or in our own."""
    path = path or SHIPPED
    return _parse(read_text(path, MAX_FILE_BYTES), role, path)


@lru_cache(maxsize=4)
def _parse(text: str, role: str, path: Path) -> Network:
    try:
        stored = json.loads(text)
        with reading(path):
            FORMAT.check(stored)
        with np.errstate(over="ignore"):
            network = Network(*(np.array(layer, np.float32) for layer in stored[role]))
        inputs, outputs = (len(FEATURES), 2) if network.knows_risk else (BASIC_FEATURES, 1)
        sizes = [len(layer) - 1 for layer in network] + [outputs]
        fits = network.sizes == sizes and network.inputs == inputs
        sound = all(layer.ndim == 2 and np.isfinite(layer).all() for layer in network)
        if stored["features"][:inputs] == list(FEATURES)[:inputs] and fits and sound:
            return network
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        pass
    raise MinimazeError(f"{path} is not a whole weights file. {FORMAT.fix}")


def save_networks(path: Path, networks: dict[str, Network], method: dict[str, Any]) -> None:
    """Write a weights file. `method` says how they were trained, for people to read."""
    stored = {**FORMAT.header, "method": method, "features": list(FEATURES)}
    for role, network in networks.items():
        stored[role] = [layer.astype(float).round(DECIMALS).tolist() for layer in network]
    write_file(path, json.dumps(stored, separators=(",", ":")).replace("],", "],\n") + "\n")


MOMENTUM, SMOOTHING = 0.9, 0.999
AVERAGING = 0.01  # how far the network moves towards the fitted copy at each step
FIRST_LOG_ODDS = -3  # of dying soon
RIDGE, GAIN = 0.002, 0.3  # bound and scale the whitening


def random_network(sizes: Sequence[int], rng: np.random.Generator) -> Network:
    """Return an untrained network, given its numbers of features, hidden units and outputs."""
    layers: list[Array] = []
    for inputs, outputs in pairwise(sizes):
        spread = (2 / inputs) ** 0.5 if len(layers) < 2 else 0.01
        layers.append(np.vstack([np.zeros(outputs), rng.normal(0, spread, (inputs, outputs))]))
    layers[-1][0, 1:] = FIRST_LOG_ODDS
    return Network(*(layer.astype(np.float32) for layer in layers))


def grown(network: Network, sizes: Sequence[int], rng: np.random.Generator) -> Network:
    """Return a network of at least these sizes, which gives the same values until it is trained."""
    larger = random_network(np.maximum(sizes, network.sizes).tolist(), rng)
    for old, new in zip(network, larger, strict=True):
        rows, columns = old.shape
        new[:rows, :columns] = old
        new[rows:, :columns] = 0
    return larger


def logistic(log_odds: Array) -> Array:
    chances: Array = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
    return chances


def forward(network: Network, features: Array) -> list[Array]:
    """Return each layer's inputs and then the output, for a batch of positions."""
    units = [features]
    for layer in network:
        sums = units[-1] @ layer[1:] + layer[0]
        units.append(sums if layer is network.last else np.maximum(sums, 0))
    return units


def slopes(network: Network, features: Array) -> Array:
    """Return how the output changes with each feature, at one position."""
    _, first, second, _ = forward(network, features)
    through_second = network.second[1:] @ (network.last[1:, 0] * (second > 0))
    through_first: Array = network.first[1:] @ (through_second * (first > 0))
    return through_first


class Learner:
    """Fits a copy of a network, and keeps the network itself at a running average of the copy."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._copy = Network(*(layer.copy() for layer in network))
        self._means = [np.zeros_like(layer) for layer in network]
        self._squares = [np.zeros_like(layer) for layer in network]
        self._steps = 0

    def fit(self, features: Array, targets: Array, batches: Array, rate: float) -> None:
        """Take a step for each row of `batches`, which holds indexes of positions."""
        # Many features are correlated. Whitening removes that, and makes learning much faster.
        sample = features[batches[:16].ravel()]
        inputs = np.column_stack([np.ones(len(sample), np.float32), sample])
        sizes, axes = np.linalg.eigh(inputs.T @ inputs / len(inputs))
        whitening = (axes / np.sqrt(sizes + RIDGE)) @ axes.T * GAIN

        for batch in batches:
            self._steps += 1
            gradients = self._gradients(features[batch], targets[batch])
            gradients[0] = whitening @ gradients[0]
            steps = [self._adam(depth, gradient) for depth, gradient in enumerate(gradients)]
            steps[0] = whitening @ steps[0]
            for layer, average, step in zip(self._copy, self.network, steps, strict=True):
                layer -= rate * step
                average += (layer - average) * AVERAGING

    def _gradients(self, features: Array, targets: Array) -> list[Array]:
        units, gradients = forward(self._copy, features), []
        outputs = units.pop()
        outputs[:, 1:] = logistic(outputs[:, 1:])  # squared error for the value, log loss for risk
        error = (outputs - targets[:, : outputs.shape[1]]) / len(targets)
        for depth, layer in reversed(list(enumerate(self._copy))):
            gradients.append(np.vstack([error.sum(axis=0), units[depth].T @ error]))
            if depth:
                error = (error @ layer[1:].T) * (units[depth] > 0)
        return gradients[::-1]

    def _adam(self, depth: int, gradient: Array) -> Array:
        mean, square = self._means[depth], self._squares[depth]
        # The small constants keep unused weights' averages out of slow subnormal numbers.
        mean += (1 - MOMENTUM) * (gradient - mean + 1e-20)
        square += (1 - SMOOTHING) * (gradient * gradient - square + 1e-20)
        warm_up = (1 - SMOOTHING**self._steps) ** 0.5 / (1 - MOMENTUM**self._steps)
        step: Array = warm_up * mean / (np.sqrt(square) + 1e-8)
        return step
