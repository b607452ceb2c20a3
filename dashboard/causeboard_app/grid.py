"""A table whose cells wrap, so that no reason is cut off, and which screen readers can read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import streamlit as st

from causeboard_app.cells import Markup

_PAGE = 25


@dataclass(frozen=True)
class Field:
    label: str | Markup
    cell: Callable[[Any], str | Markup]
    help: str = ""
    is_number: bool = False


def grid(rows: Sequence[Any], fields: Sequence[Field], key: str) -> None:
    first = 0
    if len(rows) > _PAGE:
        first = st.selectbox(
            "Rows of the table",
            range(0, len(rows), _PAGE),
            format_func=lambda start: f"{start + 1:,} to {min(start + _PAGE, len(rows)):,} of {len(rows):,}",
            key=f"{key}-page",
            label_visibility="collapsed",
            width=220,
        )
    sides = [' class="number"' if field.is_number else "" for field in fields]
    head = "".join(
        f'<th scope="col"{side} title="{escape(field.help)}">{_html(field.label)}</th>'
        for field, side in zip(fields, sides, strict=True)
    )
    body = (
        "".join(f"<td{side}>{_html(field.cell(row))}</td>" for field, side in zip(fields, sides, strict=True))
        for row in rows[first : first + _PAGE]
    )
    table = f"<table><thead><tr>{head}</tr></thead><tbody><tr>{'</tr><tr>'.join(body)}</tr></tbody></table>"
    st.html(f'<div class="grid {key}" tabindex="0">{table}</div>')


def _html(cell: str | Markup) -> str:
    return escape(cell) if isinstance(cell, str) else cell.html
