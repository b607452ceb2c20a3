"""Run time: Figure 7 of the OSS paper, Figures 1 and 2 of the KIKO paper, and KIKO against plain autograd."""

from functools import partial
from time import process_time
from unittest.mock import patch

import numpy as np
import pandas as pd

import causeboard as cb
from benchmarks import figures
from benchmarks.papers.oss import ROWS, published_icp, published_oss
from causeboard.simulation.equations import parse
from causeboard.simulation.presets import oss_random_graph
from causeboard.simulation.random_models import RandomSettings, random_model


def _seconds(function, *arguments):
    start = process_time()
    function(*arguments)
    return process_time() - start


def _curves(methods, simulate, sizes):
    """Each method first runs once untimed, so that no time is that of an import."""
    for method in methods.values():
        method(simulate(*min(size[1:] for size in sizes)))
    rows = []
    for varied, columns, count in sizes:
        simulation = simulate(columns, count)
        times = {name: _seconds_unless_refused(method, simulation) for name, method in methods.items()}
        rows.append({"varied": varied, "columns": columns, "rows": count} | times)
    return pd.DataFrame(rows)


def _seconds_unless_refused(method, simulation):
    try:
        return _seconds(method, simulation)
    except cb.CauseboardError as refusal:
        print(refusal)
        return np.nan


def oss_curves(options):
    def simulate(columns, rows):
        return parse(oss_random_graph(columns, 0) + "[changed]\nX1 = normal(0, 0.5)").sample(rows)

    sizes = [("columns", columns, ROWS) for columns in (5, 10, 20, 40, 60)]
    sizes += [("rows", 10, rows) for rows in (10_000, 100_000, 1_000_000)]
    times = _curves({"oss-published": published_oss, "icp": published_icp}, simulate, sizes)
    figures.curves(times, options.figures, "papers-oss-time")
    return times


def kiko_curves(options):
    """Whole calls with the published pruning, so with HSIC, as in the paper's Figure 2."""

    def fit(method, simulation):
        cb.find_graph(simulation.frame, method=method, pruning="published")

    def simulate(columns, rows):
        return random_model(RandomSettings(columns, link="gp-additive")).sample(rows)

    sizes = [("columns", columns, 1000) for columns in (5, 10, 20)]
    sizes += [("rows", 8, rows) for rows in (500, 1000, 3000, 10_000)]
    times = _curves({name: partial(fit, name) for name in ("kiko-tl", "anm-phsic")}, simulate, sizes)
    figures.curves(times, options.figures, "papers-kiko-time")
    return times.assign(ratio=times["anm-phsic"] / times["kiko-tl"])


def against_autograd(options):
    """`kiko-tl` at 1,000 × 20, against training its 38 networks one by one and doing nothing else."""
    import torch

    from causeboard.graphs.published.networks import Networks

    torch.set_num_threads(1)
    frame = random_model(RandomSettings(20)).sample(1000).frame
    half = torch.tensor((2 * (frame - frame.min()) / (frame.max() - frame.min()) - 1).to_numpy()[:500]).float()

    def plain(columns):
        for count in range(columns, 1, -1):
            _train_plainly(half[:, :count].contiguous(), half[:, :count].contiguous(), masked=True)
            _train_plainly(half[:, : count - 1].contiguous(), half[:, count - 1 : count], masked=False)

    train, spent = Networks.train, []

    def timed_train(*arguments):
        start = process_time()
        losses = train(*arguments)
        spent.append(process_time() - start)
        return losses

    def run(columns):
        spent.clear()
        with patch.object(Networks, "train", timed_train):
            whole = _seconds(partial(cb.find_graph, method="kiko-tl"), frame.iloc[:, :columns])
        return whole, sum(spent), _seconds(plain, columns)

    run(2)
    whole, training, autograd = np.median([run(20) for _ in range(options.runs or 3)], axis=0)
    times = pd.DataFrame({"kiko-tl": ["training", "whole call"], "seconds": [training, whole]})
    return times.assign(autograd=autograd, ratio=autograd / times["seconds"])


def _train_plainly(inputs, targets, masked):
    import torch
    from torch import nn

    rows, width = inputs.shape
    network = nn.Sequential(nn.Linear(width, 10), nn.Tanh(), nn.Linear(10, targets.shape[1]))
    optimiser = torch.optim.Adam(network.parameters(), lr=0.01)
    for _ in range(300):
        batch = inputs * (torch.randint(2 * width, (rows, 1)) != torch.arange(width)) if masked else inputs
        optimiser.zero_grad()
        nn.functional.mse_loss(network(batch), targets).backward()
        optimiser.step()
