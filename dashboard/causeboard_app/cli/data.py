"""The options that say how a file is read and prepared, and what is known of it."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

import click
import pandas as pd

from causeboard.errors import CauseboardError, unknown
from causeboard.export.tetrad import read_knowledge
from causeboard.knowledge import Knowledge
from causeboard.tables.delimited import RAGGED
from causeboard.tables.dialect import SEPARATORS
from causeboard.tables.preparation import Filter, Preparation
from causeboard.tables.read import read_table
from causeboard.tables.sources import fetch
from causeboard.tables.text import as_utf8
from causeboard_app.cli.options import Options, option
from causeboard_app.cli.terminal import progress_bar

_RULES = "'region=north,east', 'region!=west' or 'age>=18'"

FILE = click.Argument(["file"])
TARGET = option("--target", "--outcome", "target", metavar="COLUMN", help="The column whose causes you want.")
ENVIRONMENT = option("--environment", metavar="COLUMN", help="Names each row's experiment, for --method icp.")
READER = (
    option("--sheet", metavar="NAME", help="The sheet of a workbook, by name or by position from 1."),
    option("--separator", metavar="CHAR", help=f"A character, or one of {', '.join(SEPARATORS)}."),
    option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    option("--header", type=click.IntRange(1), metavar="ROW", help="The row of the column names, from 1."),
    option("--no-header", is_flag=True, help="The file has no row of names."),
    option("--encoding", metavar="NAME", help="Such as utf-8, utf-16 or cp1251."),
    option(
        "--ragged", type=click.Choice(RAGGED), default=RAGGED[0], help="For a line with too few or too many fields."
    ),
)
PREPARATION = (
    option("--exclude", multiple=True, metavar="COLUMNS", help="Leave these columns out."),
    option("--include", multiple=True, metavar="COLUMNS", help="Use columns that would be set aside."),
    option("--number", multiple=True, metavar="COLUMNS", help="Treat these as numbers; words become gaps."),
    option("--category", multiple=True, metavar="COLUMNS", help="Treat each value of these as a level."),
    option("--missing", multiple=True, metavar="[COLUMN=]CODE", help="A code for a gap, such as -200."),
    option("--log", multiple=True, metavar="COLUMNS", help="Take the natural logarithm of these."),
    option("--where", multiple=True, metavar="RULE", help=f"Keep rows by a rule such as {_RULES}."),
    option("--keep-outliers", is_flag=True, help="Keep wild outliers, which otherwise become gaps."),
    option("--group", metavar="COLUMN", help="Rows with the same value here belong together, as a patient's do."),
)
KNOWLEDGE = (
    option("--knowledge", metavar="FILE", help="Tiers and forbidden or required edges, as Tetrad text or JSON."),
    option("--tier", multiple=True, metavar="COLUMNS", help="A time tier. Repeat it, earliest first."),
    option("--forbid", multiple=True, nargs=2, metavar="CAUSE EFFECT", help="Rule an edge out."),
    option("--require", multiple=True, nargs=2, metavar="CAUSE EFFECT", help="Rule an edge in."),
)


def frame_from(given: Options) -> pd.DataFrame:
    if given["no_header"] and given["header"]:
        raise click.UsageError("Give --header or --no-header, not both.")
    choices = {name: given[name] for name in ("sheet", "separator", "decimal", "encoding", "ragged")}
    header = False if given["no_header"] else given["header"]
    if given["file"] == "-":  # A bar would draw over what is being typed or piped.
        return read_table("-", header=header, **choices)
    with progress_bar("Reading the file"):
        return read_table(given["file"], header=header, **choices)


def preparation_from(given: Options, names: Sequence[str]) -> Preparation:
    missing: dict[str, list[str]] = {}
    for text in given["missing"]:
        if "=" in text:
            column, _, code = _split(text, names, "=", "--missing ozone=-200")
            missing.setdefault(column, []).append(code)
    return Preparation(
        kinds={name: kind for kind in ("number", "category") for name in _columns(given[kind], names)},
        exclude=_columns(given["exclude"], names),
        include=_columns(given["include"], names),
        missing={column: tuple(codes) for column, codes in missing.items()},
        missing_everywhere=tuple(code for code in given["missing"] if "=" not in code),
        logarithms=_columns(given["log"], names),
        filters=tuple(_filter(rule, names) for rule in given["where"]),
        keep_outliers=given["keep_outliers"],
    )


def knowledge_from(given: Options, names: Sequence[str]) -> Knowledge:
    stated = _knowledge_file(given["knowledge"], names) if given["knowledge"] else Knowledge()
    if stated.tiers and given["tier"]:
        raise click.UsageError("The knowledge file has tiers already, so --tier has no place among them.")
    return Knowledge(
        stated.tiers or [_columns([tier], names) for tier in given["tier"]],
        [*stated.forbidden, *given["forbid"]],
        [*stated.required, *given["require"]],
    )


def listed_in(text: str) -> list[str]:
    """`a, b` as two items. An item with a comma of its own goes in double quotes."""
    return [
        item.strip() for row in csv.reader(text.splitlines(), skipinitialspace=True) for item in row if item.strip()
    ]


def _columns(texts: Iterable[str], names: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for text in texts for name in ([text] if text in names else listed_in(text)))


def _split(text: str, names: Sequence[str], signs: str, example: str) -> tuple[str, str, str]:
    """Column, sign and value. A name may hold a sign too, so the longest name that fits is taken."""
    splits = [(text[: sign.start()].strip(), sign[0], text[sign.end() :].strip()) for sign in re.finditer(signs, text)]
    if not splits:
        raise CauseboardError(f"Cannot read '{text}'. Write it like {example}.")
    if not (known := [split for split in splits if split[0] in names]):
        raise unknown("column", splits[0][0], names)
    return known[-1]


def _filter(rule: str, names: Sequence[str]) -> Filter:
    column, sign, value = _split(rule, names, "[<>=!]?=|[<>]", _RULES)
    if sign in (">=", "<"):
        return Filter(column, low=value, drop=sign == "<")
    if sign in ("<=", ">"):
        return Filter(column, high=value, drop=sign == ">")
    return Filter(column, tuple(listed_in(value)), drop=sign == "!=")


def _knowledge_file(path: str, names: Sequence[str]) -> Knowledge:
    content = fetch(path)[0]
    text = as_utf8(content)[0]
    if not text.lstrip().startswith(b"{"):
        return read_knowledge(content, names)
    try:
        lists: dict[str, Any] = json.loads(text)
        return Knowledge(**lists)
    except (json.JSONDecodeError, TypeError) as error:
        raise CauseboardError(
            f'\'{path}\' should be JSON with lists under "tiers", "forbidden" or "required" ({error}).'
        ) from None
