"""Charts of how a result came about and how far it holds: checks, training and sweeps."""

import pandas as pd

from causeboard.workbench.checks import Plot
from causeboard_app.charts.figure import (
    BLUE,
    GREY,
    ORANGE,
    SERIES,
    SYMBOLS,
    Part,
    axis,
    error_bars,
    plain,
    rows_axis,
    show,
    upright,
)

_DASHED = {"color": ORANGE, "dash": "dash", "width": 2}


def check_chart(plot: Plot, key: str) -> None:
    hover = {"hovertext": [plain(label) for label in plot.labels], "hoverinfo": "text"} if len(plot.labels) else {}
    traces: list[Part]
    if plot.kind == "bars":
        traces = [{"type": "bar", "orientation": "h", "x": list(plot.x), "marker": {"color": BLUE}}]
        height, upward = 80 + 26 * len(plot.x), rows_axis(list(plot.y), 30)
    else:
        marker = {"color": BLUE, "size": 5, "opacity": 0.6}
        traces = [{"x": list(plot.x), "y": list(plot.y), "mode": "markers", "marker": marker}]
        height, upward = 250, axis(plot.y_label)
    traces[0] |= hover | {"showlegend": False}
    if plot.line is not None:
        x, y = map(list, plot.line)
        y = [-0.6, len(plot.x) - 0.4] if plot.kind == "bars" else y
        traces.append({"x": x, "y": y, "mode": "lines", "line": _DASHED, "name": plain(plot.line_label)})
    show(
        traces,
        height,
        key=key,
        alt=plot.x_label,
        xaxis=axis(plot.x_label),
        yaxis=upward,
        showlegend=bool(plot.line_label),
    )


def rounds_chart(rounds: pd.DataFrame, order: list[str], score_label: str) -> None:
    """A grid of the score of each column in each round, with a cross on the one that the round removed."""
    grid = rounds.pivot(index="column", columns="round", values="score").reindex(order)
    removed = rounds[rounds["removed"]]
    heat = {
        "type": "heatmap",
        "x": list(grid.columns),
        "z": grid.to_numpy().tolist(),
        "colorscale": "Cividis",
        "colorbar": {"title": {"text": score_label, "side": "right"}, "thickness": 12},
        "hovertemplate": "Round %{x}: %{z:.3g}<extra></extra>",
        "hoverongaps": False,
    }
    crosses = {
        "x": list(removed["round"]),
        "y": [order.index(name) for name in removed["column"]],
        "mode": "markers",
        "marker": {"symbol": "x", "color": "white", "size": 9, "line": {"color": "black", "width": 1}},
        "hoverinfo": "skip",
    }
    height = max(220, 70 + 20 * len(order))
    across = axis("Round", dtick=max(1, len(order) // 12), showgrid=False)
    show([heat, crosses], height, key="rounds", alt="Scores by round", xaxis=across, yaxis=rows_axis(order, 30))


def losses_chart(training: pd.DataFrame, key: str) -> None:
    traces = [
        {
            "x": list(part["epoch"]),
            "y": list(part["loss"]),
            "name": plain(name),
            "mode": "lines",
            "line": {"color": BLUE, "width": 1},
        }
        for name, part in training.groupby("network", sort=False)
    ]
    show(traces, 220, key=key, alt="Training loss by epoch", xaxis=axis("Epoch"), yaxis=axis("Loss"))


def pruning_chart(scores: pd.DataFrame, score_label: str) -> None:
    """One column's candidate causes, from the lowest score up, with the cut as a dashed line."""
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": list(scores["score"]),
        "marker": {"color": [BLUE if kept else GREY for kept in scores["kept"]]},
        "text": ["kept" if kept else "" for kept in scores["kept"]],
        "hoverinfo": "x",
    }
    cuts = [upright(cut, ORANGE, "dash") for cut in scores["threshold"].dropna().head(1)]
    upward = rows_axis(list(scores["source"]), 30)
    show(
        [bars],
        70 + 26 * len(scores),
        key="pruning",
        alt="Sorted pruning scores",
        xaxis=axis(score_label, type="log"),
        yaxis=upward,
        shapes=cuts,
    )


def sweep_chart(averages: pd.DataFrame, titles: dict[str, str], label: str) -> None:
    traces = [
        {
            "name": titles[str(method)],
            "x": list(part["rows"]),
            "y": list(part["mean"]),
            "mode": "lines+markers",
            "line": {"color": SERIES[index % len(SERIES)]},
            "marker": {"symbol": SYMBOLS[index % len(SYMBOLS)], "size": 9},
            "error_y": error_bars(part["mean"], part["low"], part["high"]) | {"thickness": 1},
        }
        for index, (method, part) in enumerate(averages.groupby("method", sort=False))
    ]
    across = axis("Rows", type="log", tickvals=sorted(set(averages["rows"])))
    show(
        traces,
        300,
        key="sweep",
        alt=f"{label} against the number of rows",
        xaxis=across,
        yaxis=axis(label),
        showlegend=True,
    )
