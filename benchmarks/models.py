"""Simulated tables for the accuracy benchmarks and the statistical tests. `truth[i, j]` means i → j."""

import numpy as np
import pandas as pd

SHAPES = {
    "straight": lambda x: x,
    "saturating": lambda x: np.tanh(2 * x),
    "kinked": lambda x: np.maximum(x, 0),
    "periodic": lambda x: np.sin(2 * x),
    "square": lambda x: x**2,
}
NOISES = {
    "gaussian": lambda rng, rows: rng.normal(size=rows),
    "uniform": lambda rng, rows: rng.uniform(-1, 1, rows),
    "laplace": lambda rng, rows: rng.laplace(size=rows),
    "exponential": lambda rng, rows: rng.exponential(size=rows),
}
KINDS = (
    "mixed",
    "linear-gaussian",
    "linear-nongauss",
    "unequal-noise",
    "post-nonlinear",
    "hubs",
    "rounded",
    "discrete",
    "outliers",
    "precise",
)


def unit(values):
    return (values - values.mean()) / values.std()


def assorted_noise(rng, rows, names=tuple(NOISES)):
    return unit(NOISES[rng.choice(names)](rng, rows))


def random_graph(rng, columns, hubs=False):
    """Twice as many edges as columns, in a hidden order."""
    sources, targets = np.triu_indices(columns, 1)
    weights = 1 / (1 + sources) ** 1.5 if hubs else np.ones(len(sources))
    chosen = rng.choice(len(sources), min(2 * columns, len(sources) // 2), replace=False, p=weights / weights.sum())
    truth = np.zeros((columns, columns), dtype=bool)
    truth[sources[chosen], targets[chosen]] = True
    return truth


def simulate(kind, seed, columns=20, rows=1000):
    """A frame with shuffled, standardised columns named "0", "1", …, and its true graph."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    truth = random_graph(rng, columns, kind == "hubs")
    values = np.zeros((rows, columns))
    for column in range(columns):
        values[:, column] = _column(kind, rng, values[:, truth[:, column]])
    if kind == "rounded":
        values = np.round(values / rng.choice([0.01, 0.1, 0.25, 0.5], columns))
    if kind == "outliers":
        values += (rng.random(values.shape) < 0.005) * rng.normal(0, 6, values.shape)
    order = rng.permutation(columns)
    return pd.DataFrame(values[:, order]).rename(columns=str), truth[np.ix_(order, order)]


def _column(kind, rng, parents):
    rows = len(parents)
    noises = {"linear-gaussian": ["gaussian"], "linear-nongauss": list(NOISES)[1:]}.get(kind, list(NOISES))
    shapes = ["straight"] if kind.startswith("linear") else list(SHAPES)
    noise, signal = assorted_noise(rng, rows, noises), np.zeros(rows)
    for parent in parents.T:
        shape = SHAPES[rng.choice(shapes) if len(np.unique(parent)) > 2 else "straight"]
        signal += rng.choice([-1, 1]) * rng.uniform(0.5, 1.2) * unit(shape(parent))
    if kind == "unequal-noise" and parents.size:
        noise = unit(noise * np.exp(0.7 * np.tanh(parents[:, 0])))
    level = rng.uniform(0.05, 0.2) if kind == "precise" else rng.uniform(0.6, 1.2)
    values = unit(signal + level * noise)
    if kind == "post-nonlinear":
        values = [np.exp(0.7 * values.clip(-4, 4)), np.tanh(values / 1.5), values + 0.3 * values.clip(-3, 3) ** 3][
            rng.integers(3)
        ]
    if kind == "discrete" and rng.random() < 0.35:
        values = np.digitize(values, np.quantile(values, [[0.6], [0.3, 0.7], [0.2, 0.5, 0.8]][rng.integers(3)]))
    return unit(values.astype(float))
