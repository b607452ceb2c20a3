"""Cause-effect pairs: the Tübingen layout on disk, and variants of the simulation of Mooij et al. (2016)."""

from pathlib import Path
from typing import NamedTuple

import numpy as np


class Pair(NamedTuple):
    number: int
    cause: np.ndarray
    effect: np.ndarray
    weight: float


def read_pairs(folder):
    """The pairs of one column on each side."""
    pairs = []
    for number, cause, cause_end, effect, effect_end, weight in np.loadtxt(Path(folder) / "pairmeta.txt"):
        if cause == cause_end and effect == effect_end and weight > 0:
            columns = (int(cause) - 1, int(effect) - 1)
            values = np.loadtxt(Path(folder) / f"pair{int(number):04}.txt", usecols=columns)
            pairs.append(Pair(int(number), *values.T, weight))
    return pairs


def simulate_pairs(variant, count=100, rows=1000, seed=0):
    """Pairs after the paper's recipe, for "confounded", "low-noise" or "near-gaussian"."""
    rng = np.random.default_rng([seed, len(variant)])
    blur = 0.01 if variant == "low-noise" else 0.1
    pairs = []
    for number in range(count):
        hidden = [(_random_noise(rng, rows), rng.gamma(2, 15))] if variant == "confounded" else []
        if variant == "near-gaussian":
            cause, noise = rng.normal(size=(2, rows))
        else:
            cause = _random_function(rng, [(_random_noise(rng, rows), rng.gamma(2, 1.5)), *hidden])
            noise = _random_noise(rng, rows)
        noise_width = rng.gamma(2, 300 if variant == "low-noise" else 15)
        effect = _random_function(rng, [(cause, rng.gamma(2, 1.5)), (noise, noise_width), *hidden])
        measured = (column + rng.normal(0, rng.gamma(2, blur), rows) for column in (cause, effect))
        pairs.append(Pair(number, *measured, 1.0))
    return pairs


def _gaussian_process(rng, inputs, waves=300):
    """A draw with an RBF kernel, by random Fourier features. `inputs` holds (values, length scale) pairs."""
    phase = sum(np.outer(values / width, rng.normal(size=waves)) for values, width in inputs)
    return np.cos(phase + rng.uniform(0, 2 * np.pi, waves)) @ rng.normal(size=waves) * np.sqrt(2 / waves)


def _random_function(rng, inputs):
    return _standardised(_gaussian_process(rng, inputs))


def _random_noise(rng, rows):
    """Normal draws through a random increasing function."""
    draws = np.sort(rng.normal(size=rows))
    slope = np.exp(_gaussian_process(rng, [(draws, rng.gamma(5, 0.1))]))
    return _standardised(rng.permutation(np.cumsum(slope * np.diff(draws, prepend=draws[0]))))


def _standardised(values):
    return (values - values.mean()) / values.std()
