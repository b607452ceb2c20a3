"""Text that may hold the user's words. Streamlit reads most strings as Markdown, so these go around it."""

import math
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from html import escape

import streamlit as st


def headline(first: str, rest: str) -> None:
    st.html(f'<h1 class="answer" aria-live="polite">{escape(first)} <span>{escape(rest)}</span></h1>')


def clauses(sentence: str) -> tuple[str, str]:
    """The first clause, to stand alone as a headline, and the rest. A quoted name is never split."""
    found = re.fullmatch(r"((?:(?<!\w)'.*?'(?!\w)|[^;:])*+)[;:] (.+)", sentence, re.DOTALL)
    return (f"{found[1]}.", found[2][0].upper() + found[2][1:]) if found else (sentence, "")


def heading(text: str, *asides: str) -> None:
    st.html(f'<h2 class="heading">{escape(text)}</h2>{"".join(map(_aside, asides))}')


def line(text: str) -> None:
    st.html(f'<p class="line">{escape(text)}</p>')


def aside(text: str) -> None:
    st.html(_aside(text))


def notice(text: str, tone: str = "info") -> None:
    """`tone` is "info", "good", "warning" or "error"."""
    role = "alert" if tone == "error" else "status"
    st.html(f'<p class="notice {tone}" role="{role}">{escape(text)}</p>')


def bullets(texts: Iterable[str]) -> None:
    st.html(_bullets(texts))


def folded(lists: Mapping[str, Sequence[str]], opened: Container[str] = ()) -> None:
    """Lists that open under their titles. One element, since the browser redraws each on every rerun."""
    st.html(
        "".join(
            f'<details class="folded"{" open" * (title in opened)}>'
            f"<summary>{escape(title)}</summary>{_bullets(texts)}</details>"
            for title, texts in lists.items()
            if texts
        )
    )


def facts(rows: Iterable[tuple[str, str, str]]) -> None:
    """Rows of a name, its value and a tooltip."""
    cells = (f'<dt title="{escape(tip)}">{escape(name)}</dt><dd>{escape(value)}</dd>' for name, value, tip in rows)
    st.html(f'<dl class="facts">{"".join(cells)}</dl>')


def code_span(name: str) -> str:
    """A name for a Markdown label. Only a code span keeps every character as typed."""
    fence = "`" * (1 + max(map(len, re.findall("`+", name)), default=0))
    return f"{fence} {' '.join(name.split())} {fence}"


def number(value: float, digits: int = 3) -> str:
    """Without an exponent at everyday sizes, and without a comma in what may be a year."""
    if math.isnan(value):
        return "–"
    if 10**digits <= abs(value) < 1e9:
        return f"{value:.0f}" if abs(value) < 10_000 else f"{value:,.0f}"
    return f"{value + 0.0:.{digits}g}"


def interval(middle: float, low: float, high: float) -> str:
    """With enough digits to tell the three apart."""
    sizes = abs(middle) / (high - low) if high > low else 0
    digits = min(max(3, math.ceil(math.log10(sizes or 1)) + 2), 9)
    return f"{number(middle, digits)} ({number(low, digits)} to {number(high, digits)})"


def p_value(value: float) -> str:
    return "< 1e-300" if value < 1e-300 else f"{value:.2g}"


def _aside(text: str) -> str:
    return f'<p class="line aside">{escape(text)}</p>'


def _bullets(texts: Iterable[str]) -> str:
    return f'<ul class="bullets">{"".join(f"<li>{escape(text)}</li>" for text in texts)}</ul>'
