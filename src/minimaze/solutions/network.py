"""The networks' weights, and the plain JSON file that holds them."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from minimaze.common.files import read_text, write_file
from minimaze.common.stored import Format, reading
from minimaze.errors import MinimazeError
from minimaze.solutions.kernels.features import BASIC_FEATURES, FEATURES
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
        sizes = [inputs, *(layer.shape[1] for layer in network)]
        fits = [len(layer) - 1 for layer in network] + [outputs] == sizes
        sound = all(layer.ndim == 2 and np.isfinite(layer).all() for layer in network)
        if stored["features"][:inputs] == list(FEATURES)[:inputs] and fits and sound:
            return network
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        pass
    raise MinimazeError(f"{path} is not a whole weights file. {FORMAT.mend}")


def save_networks(path: Path, networks: dict[str, Network], method: dict[str, Any]) -> None:
    """Write a weights file. `method` says how they were trained, for people to read."""
    stored = {**FORMAT.header, "method": method, "features": list(FEATURES)}
    for role, network in networks.items():
        stored[role] = [layer.astype(float).round(DECIMALS).tolist() for layer in network]
    write_file(path, json.dumps(stored, separators=(",", ":")).replace("],", "],\n") + "\n")
