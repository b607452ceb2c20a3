"""Table cells that are more than a word. Plain markup redraws far faster than a chart when α moves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape


@dataclass(frozen=True)
class Markup:
    """HTML in which every word of the user's is already escaped."""

    html: str


def noted(text: str, note: str) -> Markup:
    return Markup(escape(text) + (f"<small>{escape(note)}</small>" if note else ""))


def bars(counts: Sequence[int], labels: Sequence[str]) -> Markup:
    tallest = max([1, *counts])
    drawn = (
        f'<i style="height: {count / tallest:.0%}" title="{escape(label)}: {count:,}"></i>'
        for count, label in zip(counts, labels, strict=True)
    )
    return Markup(f'<span class="bars">{"".join(drawn)}</span>')


@dataclass(frozen=True)
class Forest:
    """The axis that the rows of a forest plot share. It includes zero."""

    low: float
    high: float

    def axis(self, title: str) -> Markup:
        ends = [end for end in (self.low, self.high) if abs(end) > 0.15 * (self.high - self.low)]
        ticks = "".join(f'<b style="left: {self._at(tick)}">{tick:.2g}</b>' for tick in [0.0, *ends])
        return Markup(f'{escape(title)}<span class="forest">{ticks}</span>')

    def row(self, middle: float, low: float, high: float, true: float, *, is_linked: bool) -> Markup:
        """A dot on its interval, hollow where there is no link, and a pointer at the true value if known."""
        parts = f'<i class="zero" style="left: {self._at(0)}"></i>'
        if has_slope := math.isfinite(high - low):
            parts += (
                f'<i class="span" style="left: {self._at(low)}; right: calc(100% - {self._at(high)})"></i>'
                f'<i class="dot" style="left: {self._at(middle)}"></i>'
            )
            parts += "" if math.isnan(true) else f'<b class="true" style="left: {self._at(true)}">▲</b>'
        words = f"{middle:.2g} ({low:.2g} to {high:.2g}) standard deviations" if has_slope else "No slope"
        return Markup(f'<span class="forest {"linked" * is_linked}" role="img" title="{words}">{parts}</span>')

    def _at(self, value: float) -> str:
        return f"{(value - self.low) / (self.high - self.low or 1):.1%}"
