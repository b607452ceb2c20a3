"""Gaps, drifting columns and grouped rows: false and true edges under the default settings.

python -m benchmarks.rows [--runs 100]
"""

import argparse

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import causeboard as cb
from benchmarks.models import random_graph, unit
from causeboard.parallel import run_each
from causeboard.progress import Progress


def drift(rng, rows=800, autocorrelation=0.97):
    return unit(lfilter([1], [1, -autocorrelation], rng.normal(size=rows + 200))[200:])


def patients(rng, count=60, visits=10):
    """A column whose level is mostly its patient's."""
    return np.repeat(rng.normal(0, 2, count), visits) + rng.normal(size=count * visits)


def linked(frame, **options):
    """Whether each method links x and y."""
    edges = cb.find_graph(frame, **options).edges()
    roles = cb.find_causes(frame, "y", **options).table().set_index("variable")["role"]
    return {"kiko+": ({"x", "y"} <= {*edges["source"], *edges["target"]}), "oss": roles["x"] != "none"}


def dependent_rows(seed):
    rng = np.random.default_rng(seed)
    x, y = drift(rng), drift(rng)
    a, b, ids = patients(rng), patients(rng), np.repeat(np.arange(60), 10)
    found = {
        "unrelated drifting columns": linked(pd.DataFrame({"x": x, "y": y})),
        "linked drifting columns": linked(pd.DataFrame({"x": x, "y": 0.3 * x + y})),
        "unrelated columns of 60 patients": linked(pd.DataFrame({"x": a, "y": b, "id": ids}), group="id"),
        "linked columns of 60 patients": linked(pd.DataFrame({"x": a, "y": 0.3 * a + b, "id": ids}), group="id"),
    }
    return {f"{case}, {method}: linked": value for case, each in found.items() for method, value in each.items()}


def gaps(seed, columns=30, rows=500):
    """Modest effects, so that the rows lost to gaps matter."""
    rng = np.random.default_rng(seed)
    truth, values = random_graph(rng, columns), np.zeros((rows, columns))
    for column in range(columns):
        weights = truth[:, column] * rng.choice([-1, 1], columns) * rng.uniform(0.25, 0.8, columns)
        values[:, column] = unit(values @ weights + unit(rng.laplace(size=rows)))
    whole = pd.DataFrame(values).rename(columns=str)
    gappy = whole.mask(rng.random(values.shape) < 0.03)
    found = {}
    for name, frame in {"no gaps": whole, "3% gaps": gappy, "rows with a gap dropped": gappy.dropna()}.items():
        edges = cb.find_graph(frame).edges()
        true = (truth | truth.T)[edges["source"].astype(int), edges["target"].astype(int)]
        causes = {int(cause) for cause in cb.find_causes(frame, str(columns - 1), outcome_is_last=True).parents()}
        parents = set(np.flatnonzero(truth[:, -1]))
        found |= {
            f"{name}, kiko+: recall": true.sum() / truth.sum(),
            f"{name}, kiko+: false edges a table": (~true).sum(),
            f"{name}, oss: recall": len(causes & parents) / len(parents) if parents else np.nan,
            f"{name}, oss: any false cause": bool(causes - parents),
        }
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    runs = parser.parse_args().runs
    for case in (dependent_rows, gaps):
        print(pd.DataFrame(run_each(case, range(1000, 1000 + runs), Progress())).mean().round(3).to_string())


if __name__ == "__main__":
    main()
