"""Charts of effects: θ histograms and effect curves."""

import numpy as np
import pandas as pd

from causeboard.workbench.effects import Effect
from causeboard_app.charts.figure import BAND, BLUE, GREY, ORANGE, Part, axis, error_bars, named_axis, show, upright

_MOST_WIDTHS = 5
"""A histogram's axis stretches at most this many times its width to take in zero."""


def theta_histogram(draws: pd.Series, true: float | None, key: str) -> None:
    """Zero is a solid line and the true θ a dashed one. A line far from the draws becomes a pointer."""
    low, high = draws.min(), draws.max()
    reach = _MOST_WIDTHS * (high - low)
    marks = [(0.0, "0", GREY, "solid"), *([] if true is None else [(true, f"true {true:.3g}", ORANGE, "dash")])]
    near = [mark for mark in marks if low - reach <= mark[0] <= high + reach]
    pointers = [
        {"text": f"← {text}" if at < low else f"{text} →", "x": int(at > high), "y": 1 - 0.2 * index}
        | {"xref": "paper", "yref": "paper", "showarrow": False, "font": {"color": colour}}
        for index, (at, text, colour, _) in enumerate(mark for mark in marks if mark not in near)
    ]
    ends = [low, high, *(mark[0] for mark in near)]
    margin = (0.3 if pointers else 0.08) * (max(ends) - min(ends))
    bars = {"type": "histogram", "x": list(draws), "nbinsx": 20, "marker": {"color": BLUE}, "hoverinfo": "x+y"}
    show(
        [bars],
        150,
        key=key,
        alt="Histogram of re-estimates of θ",
        xaxis=axis("θ", range=[min(ends) - margin, max(ends) + margin], zeroline=False),
        yaxis={"visible": False},
        shapes=[upright(at, colour, dash) for at, _, colour, dash in near],
        annotations=pointers,
    )


def effect_chart(effect: Effect) -> None:
    curve, points = effect.curve, effect.points
    traces: list[Part]
    if effect.categorical:
        bars = error_bars(curve["effect"], curve["low"], curve["high"])
        marker = {"color": BLUE, "size": 9}
        traces = [{"y": list(curve["effect"]), "mode": "markers", "marker": marker, "error_y": bars, "hoverinfo": "y"}]
        across = named_axis(curve["value"], 14, title=effect.source, range=[-0.5, len(curve) - 0.5])
    else:
        x = list(curve["value"])
        dots = {"color": GREY, "size": 3, "opacity": 0.45}
        traces = [
            {"x": list(points["value"]), "y": list(points["effect"]), "mode": "markers", "marker": dots},
            {
                "x": x + x[::-1],
                "y": list(np.r_[curve["high"], curve["low"][::-1]]),
                "mode": "none",
                "fill": "toself",
                "fillcolor": BAND,
            },
        ]
        traces = [trace | {"hoverinfo": "skip"} for trace in traces]
        traces.append(
            {"x": x, "y": list(curve["effect"]), "mode": "lines", "line": {"color": BLUE}, "hoverinfo": "x+y"}
        )
        across = axis(effect.source)
    show(
        traces,
        190,
        key="effect",
        alt="The effect curve with its 95% band",
        xaxis=across,
        yaxis=axis(effect.y_label, 28),
    )
