"""Other tools, in an environment of their own because their pins conflict with ours. `make .venv-peers` builds it."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

PEERS = ("topic", "flop", "directlingam")


def run_peer(python, tool, values):
    """The directed edges, every linked pair, and the seconds that the fit took."""
    with tempfile.TemporaryDirectory() as folder:
        source, destination = Path(folder, "data.npy"), Path(folder, "result.npz")
        np.save(source, np.ascontiguousarray(values, dtype=float))
        runner = Path(__file__).with_name("peer_runner.py")
        subprocess.run([python, "-P", runner, tool, source, destination], check=True, capture_output=True)
        with np.load(destination) as result:
            return result["graph"], result["linked"], float(result["seconds"])
