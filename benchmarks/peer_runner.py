"""Runs in the peers' own environment: python peer_runner.py TOOL DATA.npy RESULT.npz

The result holds `graph[i, j]`, true for a directed edge i → j, `linked` for any edge, and the seconds of the fit.
"""

import sys
import time

import numpy as np
import pandas as pd


def topic(values):
    import networkx as nx
    from causalchange import Topic

    def fit():
        frame = pd.DataFrame(values).rename(columns=str)
        return nx.to_numpy_array(Topic().fit(frame).graph_, nodelist=list(frame.columns))

    return fit


def flop(values):
    from flopsearch import flop

    return lambda: flop(values, 2.0, restarts=20)


def directlingam(values):
    from lingam import DirectLiNGAM

    return lambda: DirectLiNGAM().fit(values).adjacency_matrix_.T


if __name__ == "__main__":
    tool, source, destination = sys.argv[1:]
    fit = {"topic": topic, "flop": flop, "directlingam": directlingam}[tool](np.load(source))
    start = time.perf_counter()
    linked = np.asarray(fit()) != 0
    np.savez(destination, graph=linked & ~linked.T, linked=linked | linked.T, seconds=time.perf_counter() - start)
