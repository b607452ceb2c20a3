"""The separator of a text file."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from itertools import islice

from causeboard.errors import CauseboardError, listed
from causeboard.tables.outline import Row, filled, numeric_columns

SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "spaces": " ", "wide-spaces": "  "}
"""Of two that fit, the earlier wins: decimal commas split a file as evenly as its semicolons do."""

csv.field_size_limit(max(csv.field_size_limit(), 2**24))


@dataclass(frozen=True)
class Dialect:
    separator: str

    @classmethod
    def named(cls, separator: str) -> "Dialect":
        character = {**SEPARATORS, "\\t": "\t", "space": " "}.get(str(separator).lower(), str(separator))
        if len(character.replace("  ", " ")) != 1 or not character.isascii() or character in '"\r\n\0':
            raise CauseboardError(
                f"The separator must be one character or one of {listed(SEPARATORS)}, not {separator!r}."
            )
        return cls(character)

    @property
    def name(self) -> str:
        return next((name for name, each in SEPARATORS.items() if each == self.separator), self.separator)

    def rows(self, lines: Iterable[str], strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row with the number of its first line, counted from 0."""
        if self.separator == "  ":
            yield from enumerate(re.split(r"\s{2,}", line.strip()) for line in lines)
            return
        if self.separator == " ":
            lines = (line.replace("\t", " ").strip() for line in lines)
        elif strict:
            # Strict reading is for unclosed quotes, and would also refuse a space after a closing one.
            padding = re.compile(f'" +(?={re.escape(self.separator)}|\\r?$)')
            lines = (padding.sub('"', line) if '" ' in line else line for line in lines)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)
        start = 0
        for row in reader:
            yield start, row
            start = reader.line_num


def lines_of(text: bytes) -> Iterator[str]:
    return TextIOWrapper(BytesIO(text), encoding="utf-8", newline="")


def guess_dialect(lines: list[str]) -> Dialect:
    """The separator that splits most lines into the same number of fields, and best uncovers numbers."""
    text = "".join(lines)
    fits = {Dialect(each): _fit(Dialect(each), lines) for each in SEPARATORS.values() if each in text}
    if fits.get(Dialect("  "), 0) > fits.get(Dialect(" "), 0):
        del fits[Dialect(" ")]  # Cells such as New York have a space of their own.
    best = max(fits.values(), default=0)
    if best < 0.45:
        return Dialect("\t")
    return next(dialect for dialect, fit in fits.items() if fit >= best - 0.12)


def usual_width(rows: Iterable[Row]) -> int:
    """The number of fields that accounts for most of the cells."""
    cells: Counter[int] = Counter()
    for row in rows:
        cells[len(row)] += min(filled(row), 3)
    return max(cells, key=lambda width: (cells[width], width), default=0)


def _fit(dialect: Dialect, lines: list[str]) -> float:
    rows = [row for _, row in islice(dialect.rows(lines), 120) if filled(row)]
    rows = rows[len(rows) // 3 :] if len(rows) > 8 else rows
    width = usual_width(row for row in rows if len(row) > 1)
    even = [row for row in rows if len(row) == width]
    if not even:
        return 0
    numeric = len(numeric_columns([row[:12] for row in even[-12:]]))
    return len(even) / len(rows) * (1 + 0.4 * (numeric > 0) + 0.3 * (numeric == min(width, 12)))
