"""`inspect`: how a file is read, and what becomes of each column."""

from dataclasses import asdict

import pandas as pd

from causeboard.errors import counted
from causeboard.tables.inspect import ColumnReport
from causeboard.tables.inspect import inspect as inspect_frame
from causeboard.tables.names import labelled
from causeboard.tables.origin import origin
from causeboard.tables.preparation import Preparation
from causeboard_app.cli import data
from causeboard_app.cli.options import JSON, Options, command
from causeboard_app.cli.terminal import progress_bar, say, say_json, say_list, say_table

_BLOCKS = " ▁▂▃▄▅▆▇█"


@command(data.FILE, JSON, data.TARGET, data.ENVIRONMENT, *data.PREPARATION, *data.READER)
def inspect(given: Options) -> None:
    """FILE is a table, or - for standard input. It takes the same choices about the data as an analysis."""
    frame = data.frame_from(given)
    preparation = data.preparation_from(given, list(labelled(frame).columns))
    with progress_bar("Looking at the columns"):
        seen = inspect_frame(
            frame, preparation, outcome=given["target"], group=given["group"], environment=given["environment"]
        )
    read = origin(frame)
    if given["json"]:
        file = {key: value for key, value in asdict(read).items() if key != "notes"}
        say_json({"file": file, **vars(seen), "columns": seen.to_frame()})
        return
    filtered = f" {seen.rows_used:,} rows are used." if seen.rows_used < seen.rows else ""
    say(f"{read.name}: {counted(seen.rows, 'row')}, {counted(len(seen.columns), 'column')}.{filtered}")
    say(read.sentence)
    say_table(pd.DataFrame(map(_row, seen.columns)))
    say_list("Notes", seen.notes)
    say_list(
        "Suggestions",
        (
            f"'{column.name}': {each.text} ({_flag(each.preparation, preparation, column.name)})"
            for column in seen.columns
            for each in column.suggestions
        ),
    )
    say_list("It cannot be analysed yet", filter(None, [seen.problem]))


def _row(column: ColumnReport) -> dict[str, object]:
    tallest = max(column.histogram, default=1)
    bars = "".join(_BLOCKS[-(-count * (len(_BLOCKS) - 1) // tallest)] for count in column.histogram)
    if column.kind in ("binary", "category"):
        values = ", ".join(label[:16] for label in column.labels[:3]) + ", …" * (column.distinct > 3)
    else:
        values = "" if column.low is None else f"{column.low:.6g} to {column.high:.6g}"
    return {
        "column": column.name,
        "kind": column.kind,
        "gaps": column.gaps,
        "distinct": column.distinct,
        "histogram": bars,
        "values": values,
        "used": "yes" if column.used else f"no. {column.why}",
    }


def _flag(suggested: Preparation, now: Preparation, name: str) -> str:
    """The option that takes a suggestion up. The name is left out, as no quoting suits every shell."""
    if suggested.missing != now.missing:
        return f"--missing [COLUMN=]{suggested.missing[name][-1]}"
    return "--category COLUMN" if suggested.kinds != now.kinds else "--log COLUMN"
