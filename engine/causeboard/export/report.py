"""One HTML file with the answer and all its evidence. It asks no host for anything."""

from importlib.resources import files
from textwrap import shorten
from typing import Any

import pandas as pd
from jinja2 import Environment, StrictUndefined

from causeboard.export import style
from causeboard.export.drawing import drawing
from causeboard.export.figure import NotebookFigure, data_url
from causeboard.export.fonts import fonts_for
from causeboard.export.layout import Positions
from causeboard.export.network import library, network
from causeboard.export.script import script
from causeboard.progress import ProgressCallback
from causeboard.results.causes import CausesResult
from causeboard.results.result import Reading, Result
from causeboard.results.wording import COLUMN_HELP, REASONS
from causeboard.simulation.truth import Truth
from causeboard.tables.origin import origin
from causeboard.workbench.checks import Plot, checks

_MOST_CHECK_ROWS = 20
_STATUSES = {"pass": "Passed", "warn": "Look at this", "info": "For your judgement", "skipped": "Not checked"}


def report(
    result: Result,
    reading: Reading,
    positions: Positions | None = None,
    truth: Truth | None = None,
    callback: ProgressCallback | None = None,
) -> str:
    template = (files(__package__) / "report.html.jinja").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["cell"] = _cell
    table = (result.table if isinstance(result, CausesResult) else result.edges)(**reading)
    return environment.from_string(template).render(
        summary=result.summary(**reading),
        caption=result.caption(**reading),
        source=origin(result.question.frame).name,
        result=result,
        graph=network(drawing(result, reading, positions, truth)),
        table=table,
        reasons={key: text for key, text in REASONS.items() if key in set(table["reason"])},
        checks=[
            (
                check,
                _STATUSES[check.status],
                check.table.head(_MOST_CHECK_ROWS),
                check.plot and _picture(check.plot),
            )
            for check in checks(result, reading, callback)
        ],
        settings=_settings(result),
        script=script(result, reading),
        help=COLUMN_HELP,
        colours=style.palette(),
        library=library(),
    )


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"
    return str(value)


def _settings(result: Result) -> list[tuple[str, Any]]:
    question, knowledge = result.question, result.question.knowledge
    declared = question.settings.declared()
    stated = {
        "Outcome": question.outcome,
        "Group": result.data.group,
        "Environment": question.environment,
        "Resamples": question.resamples,
        "Time tiers": " → ".join(f"[{', '.join(tier)}]" for tier in knowledge.tiers),
        "Forbidden edges": "; ".join(map(" → ".join, knowledge.forbidden)),
        "Required edges": "; ".join(map(" → ".join, knowledge.required)),
    }
    return [
        ("Method", result.title),
        *((declared[name].label, value) for name, value in result.settings.items()),
        ("Seed", question.seed),
        *((label, value) for label, value in stated.items() if value),
    ]


def _picture(plot: Plot) -> str:
    colours, is_bars = style.palette(), plot.kind == "bars"
    made = NotebookFigure((7, 1.2 + 0.25 * len(plot.y) if is_bars else 3.2), layout="constrained")
    axes = made.subplots()
    families, _ = fonts_for([plot.x_label, plot.y_label, *(plot.y if is_bars else ())])
    plain: dict[str, Any] = {"parse_math": False, "family": [*families, "sans-serif"]}
    dashed: dict[str, Any] = {"color": colours["red"], "linestyle": "--", "label": plot.line_label}
    if is_bars:
        axes.barh(range(len(plot.y)), plot.x, color=colours["blue"])
        axes.set_yticks(
            range(len(plot.y)), [shorten(style.label(name), 40, placeholder="…") for name in plot.y], **plain
        )
        axes.invert_yaxis()
    else:
        axes.scatter(plot.x, plot.y, s=8, alpha=0.5, linewidths=0, color=colours["blue"])
    if plot.line:
        axes.axvline(plot.line[0][0], **dashed) if is_bars else axes.plot(*plot.line, **dashed)
        made.legend(loc="outside upper right", frameon=False)
    axes.set_xlabel(" ".join(style.label(plot.x_label).split()), **plain)
    axes.set_ylabel(style.label(plot.y_label), **plain)
    axes.spines[["top", "right"]].set_visible(False)
    return data_url(made)
