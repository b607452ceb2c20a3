"""One HTML file with the answer and all its evidence. It asks no host for anything."""

from importlib.resources import files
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
from causeboard.results.result import Reading, Result
from causeboard.results.wording import COLUMN_HELP, REASONS
from causeboard.simulation.truth import Truth
from causeboard.tables.origin import origin
from causeboard.workbench.checks import Plot, checks

_MOST_CHECK_ROWS = 20
_OFTEN_EMPTY = ("required", "via")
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
    table = result.listing(**reading)
    return environment.from_string(template).render(
        summary=result.summary(**reading),
        caption=result.caption(**reading),
        source=origin(result.question.frame).name,
        result=result,
        graph=network(drawing(result, reading, positions, truth)),
        table=table.drop(columns=[name for name in _OFTEN_EMPTY if name in table and not table[name].any()]),
        reasons={key: text for key, text in REASONS.items() if key in set(table["reason"])},
        checks=[
            (check, _STATUSES[check.status], check.table.head(_MOST_CHECK_ROWS), check.plot and _picture(check.plot))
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
    names = list(dict.fromkeys(each for each in (*plot.x, *plot.y) if isinstance(each, str)))
    plain: dict[str, Any] = {
        "parse_math": False,
        "family": [*fonts_for([plot.x_label, plot.y_label, *names])[0], "sans-serif"],
    }
    dashed: dict[str, Any] = {"color": colours["red"], "linestyle": "--", "label": plot.line_label}
    if is_bars:
        axes.barh(range(len(plot.y)), plot.x, color=colours["blue"])
        axes.set_yticks(range(len(plot.y)), list(map(_one_line, plot.y)), **plain)
        axes.invert_yaxis()
    else:
        x = list(map(names.index, plot.x)) if names else plot.x
        axes.scatter(x, plot.y, s=8, alpha=0.5, linewidths=0, color=colours["blue"])
        if names:
            axes.set_xticks(range(len(names)), list(map(_one_line, names)), rotation=90 * (len(names) > 5), **plain)
    if plot.line:
        (axes.axvline if is_bars else axes.axhline)(plot.line[0 if is_bars else 1][0], **dashed)
        made.legend(loc="outside upper right", frameon=False)
    axes.set_xlabel(_one_line(plot.x_label, 70), **plain)
    axes.set_ylabel(style.label(plot.y_label), **plain)
    axes.spines[["top", "right"]].set_visible(False)
    return data_url(made)


def _one_line(text: str, most: int = 40) -> str:
    line = style.label(text).replace("\n", " ")
    return line if len(line) <= most else line[:most] + "…"
