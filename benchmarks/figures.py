"""The plots of the docs."""

import numpy as np
from matplotlib.figure import Figure


def histograms(panels, folder, name):
    """`panels` maps a title to the θ estimates of each column and the true values."""
    figure, axes = _panels(len(panels), columns=2)
    for axis, (title, (draws, true)) in zip(axes, panels.items(), strict=False):
        bins = np.linspace(draws.min().min(), draws.max().max(), 160)
        for column in draws:
            axis.hist(draws[column], bins, alpha=0.6, label=column)
        for value in set(true):
            axis.axvline(value, color="black", linestyle="--", linewidth=0.8)
        axis.set(title=title, xlabel="θ (dashed: the truth)", ylabel="batches")
        axis.legend(ncols=2, fontsize=8, loc="upper center")
    _save(figure, folder, name)


def curves(times, folder, name):
    """`times` has `varied` ("columns" or "rows"), `columns`, `rows`, and then seconds for each method."""
    figure, axes = _panels(2, columns=2)
    for axis, (varied, part) in zip(axes, times.groupby("varied"), strict=True):
        fixed = "rows" if varied == "columns" else "columns"
        for method in times.columns[3:]:
            axis.loglog(part[varied], part[method], marker="o", label=method)
        axis.set(title=f"{part[fixed].iloc[0]:,} {fixed}", xlabel=varied, ylabel="seconds")
        axis.set_xticks(part[varied], [f"{size:,}" for size in part[varied]])
        axis.set_xticks([], minor=True)
        axis.legend()
    _save(figure, folder, name)


def _panels(count, columns):
    rows = -(-count // columns)
    figure = Figure((5 * columns, 3.2 * rows), layout="constrained")
    return figure, figure.subplots(rows, columns).ravel()


def _save(figure, folder, name):
    if folder is not None:
        folder.mkdir(parents=True, exist_ok=True)
        figure.savefig(folder / f"{name}.png", dpi=90)
