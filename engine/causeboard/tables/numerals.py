"""Numbers as people write them: `1.234,5`, `$1,200`, `12 %`, `(40)`, and the marks that stand for a gap."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

GAP_WORDS = frozenset(
    {"", "?", "-", "--", "---", "–", "—", ".", "..", "...", "na", "n/a", "n.a.", "nan", "<na>", "null", "\\n"}
    | {"#n/a", "#na", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#nv", "#wert!"}
)
"""In lower case. Among numbers a few more words are gaps, which among words would be levels."""
GAPS = GAP_WORDS | {"none", "missing", "unknown", "nd", "n.d.", "*", ":", "nat", "-nan"}
GAPS |= {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")}

# These patterns are run by both `re` and Arrow's RE2.
_UNIT = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪%‰]|USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|kr\.?|zł|Kč)"
_SPACE = "[ \u00a0\u202f\u2009]"
_GROUPING = "[ \u00a0\u202f\u2009'’]"
_SIGN = "[-+−–]"


def _number_pattern(decimal: str) -> str:
    thousands = "," if decimal == "." else r"\."
    grouped = rf"[1-9][0-9]{{0,2}}(?:(?:(?:{thousands}|{_GROUPING})[0-9]{{3}})+|(?:,[0-9]{{2}})+,[0-9]{{3}})"
    digits = rf"(?:(?:{grouped}|[0-9]+)(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    before, after = f"(?:{_UNIT}{_SPACE}*)", f"(?:{_SPACE}*{_UNIT})?"
    signed = f"(?:{_SIGN}?{before}?|{before}{_SIGN}){digits}{after}"
    return rf"^(?:{signed}|{before}?\({before}?{digits}{after}\){after}|{digits}-)$"


_NUMBER = {decimal: re.compile(_number_pattern(decimal)) for decimal in ".,"}
_WHOLE = re.compile("-?[0-9]{1,18}$")
_PLAIN = {mark: rf"^[-+]?(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?$" for mark in ".,"}


@dataclass
class Numbers:
    """A column of text, read as numbers."""

    values: NDArray[Any]
    marks: Counter[str] = field(default_factory=Counter)
    """How often each mark for a gap, other than a blank, occurs."""
    strays: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    """The rows that hold neither a number nor a gap."""
    units: set[str] = field(default_factory=set)
    restyled: str = ""
    """A cell that needed more than its decimal mark changed."""

    @property
    def convincing(self) -> bool:
        """Is this a column of numbers with a few slips, rather than of levels such as 1, 2 and 3+?"""
        if len(self.units) > 1:
            return False
        if not len(self.strays):
            return True
        read = self.values[~np.isnan(self.values)]
        allowed = len(read) / (5 if len(np.unique(read)) > 10 else 100)
        return len(read) >= 2 and len(self.strays) <= max(1, allowed)


def is_text(cells: pa.ChunkedArray) -> bool:
    return cells.type in (pa.string(), pa.large_string())


def is_gap(cell: str) -> bool:
    return cell.strip().lower() in GAPS


def is_number(cell: str) -> bool:
    return any(pattern.match(cell.strip()) for pattern in _NUMBER.values())


def decimal_votes(cells: Iterable[str]) -> Counter[str]:
    """For each decimal mark, how many cells are numbers with that mark only."""
    votes: Counter[str] = Counter()
    for cell in cells:
        marks = [mark for mark, pattern in _NUMBER.items() if pattern.match(cell.strip())]
        if len(marks) == 1:
            votes[marks[0]] += 1
    return votes


def winner(votes: Counter[str]) -> str:
    """The decimal mark with most votes. Blank where there are none."""
    return "" if not votes else "," if votes[","] > votes["."] else "."


def bare_type(cells: Iterable[str], decimal: str) -> pa.DataType:
    """What Arrow can parse these cells as. With no `decimal` mark to go by, only whole numbers qualify."""
    written = [cell.strip() for cell in cells if not is_gap(cell)]
    if written and all(map(_WHOLE.match, written)):
        return pa.int64()
    return pa.float64() if written and decimal and all(map(re.compile(_PLAIN[decimal]).match, written)) else pa.string()


def read_numbers(cells: pa.ChunkedArray, decimal: str) -> Numbers:
    """Each pass takes what it can, so only the odd cells of a long column meet the full pattern."""
    if not is_text(cells):
        return Numbers(_owned(cells))
    if (plain := _all_plain(cells, decimal)) is not None:
        return plain
    cells = pc.utf8_trim_whitespace(cells.fill_null(""))
    if (plain := _all_plain(cells, decimal)) is not None:
        return plain
    simple = pc.match_substring_regex(cells, _PLAIN[decimal]).to_numpy()
    numbers = Numbers(np.full(len(cells), np.nan))
    numbers.values[simple] = _pointed(cells.filter(simple), decimal).cast(pa.float64()).to_numpy()
    rows, odd = np.flatnonzero(~simple), cells.filter(~simple)
    if pc.any(pc.match_substring_regex(odd, "[０-９]")).as_py():
        odd = pc.utf8_normalize(odd, "NFKC")
    gaps = pc.is_in(pc.utf8_lower(odd), pa.array(GAPS, odd.type)).to_numpy()
    styled = pc.match_substring_regex(odd, _NUMBER[decimal].pattern).to_numpy()
    numbers.strays = rows[~gaps & ~styled]
    numbers.marks = _counted(odd.filter(gaps))
    if styled.any():
        written = odd.filter(styled)
        numbers.values[rows[styled]] = _unstyled(written, decimal)
        numbers.restyled = written[0].as_py()
        units = pc.struct_field(pc.extract_regex(written, f"(?P<unit>{_UNIT})"), "unit")
        numbers.units = set(units.drop_null().unique().to_pylist())
    numbers.values[np.isinf(numbers.values)] = np.nan
    return numbers


def _all_plain(cells: pa.ChunkedArray, decimal: str) -> Numbers | None:
    """The common case: bare numbers and blanks."""
    if decimal == "," and pc.any(pc.match_substring(cells, ".")).as_py():
        return None
    cells = _pointed(cells, decimal)
    for kind in (pa.int64(), pa.float64()):
        with suppress(pa.ArrowInvalid):
            # A cast that fails is slow, so the first cells go ahead.
            cells[:20].cast(kind)
            cells[:1000].cast(kind)
            read = cells.cast(kind)
            values = _owned(read)
            if np.isfinite(values).sum() + read.null_count == len(values):
                return Numbers(values)
    return None


def _owned(numbers: pa.ChunkedArray) -> NDArray[Any]:
    """Arrow's own arrays are read-only."""
    return np.concatenate([chunk.to_numpy(zero_copy_only=False) for chunk in numbers.chunks] or [np.empty(0)])


def _pointed(cells: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray:
    return cells if decimal == "." else pc.replace_substring(cells, ",", ".")


def _unstyled(cells: pa.ChunkedArray, decimal: str) -> NDArray[np.float64]:
    negative = pc.match_substring_regex(cells, r"^[^0-9]*[-−–(]|-$").to_numpy()
    bare = pc.replace_substring_regex(cells, rf"{_UNIT}|{_GROUPING}|[()]|[{',' if decimal == '.' else '.'}]", "")
    size = _pointed(pc.utf8_trim(bare, "-+−–"), decimal).cast(pa.float64()).to_numpy()
    return np.where(negative, -size, size)


def _counted(cells: pa.ChunkedArray) -> Counter[str]:
    return Counter({each["values"]: each["counts"] for each in cells.value_counts().to_pylist() if each["values"]})
