"""What a column is: a variable of some kind, or an id, a date or free text."""

import re

import numpy as np

from causeboard.errors import CauseboardError
from causeboard.tables.draft import Draft
from causeboard.tables.limits import MOST_LEVELS
from causeboard.tables.numerals import is_number

FEWEST_GROUPS = 10
"""With fewer ids than this, errors cannot be clustered well, and the id serves better as a category."""
_MOST_GUESSED_LEVELS = 60
_UNITS = (
    "patient|subject|participant|person|individual|respondent|customer|client|user|employee|student"
    "|animal|mouse|household|store|shop|firm|company|school|hospital|clinic|site|cluster|group|device"
    "|machine|account|batch|unit"
)
_NUMBERED = rf"(?:{_UNITS}|row|record|case|serial|order) ?(?:id|no|nr|num|number|code|key)"
_ID_NAME = re.compile(
    rf"(?:^| )(?:id|uuid|identifier|{_NUMBERED})$|^id "
    rf"|^(?:{_UNITS}|subj|proband|seqn|(?:[epsu]|pt|pat|hh|emp|cust|u?subj)id)$"
    r"|^(?:unnamed \d+|zip|zip ?code|post(?:al)? ?code)$"
)
_DATE_NAME = re.compile(r"(?:^| )(?:date|datetime|timestamp)$")


def classify(draft: Draft, stated: str | None, wanted: bool) -> None:
    """Set the kind, and the reason if it rules the column out. A `wanted` column is never an id or text."""
    if not draft.filled:
        draft.kind, draft.why = "empty", "it holds no numbers" if stated == "number" else "it is empty"
    elif draft.low == draft.high or (not draft.levels and _constant_but_for_rounding(draft)):
        draft.why = "it is constant"
        draft.kind = "category" if draft.levels else "number"
    elif draft.kind == "date":
        draft.why = "" if wanted else "it holds dates or times"
    elif draft.levels:
        _classify_words(draft, wanted)
    else:
        _classify_numbers(draft, stated, wanted)


def as_levels(draft: Draft) -> None:
    """Recode to 0, 1, … over the values that occur."""
    seen = ~np.isnan(draft.values)
    if draft.levels:
        occurs = np.bincount(draft.present.astype(np.intp), minlength=len(draft.levels)) > 0
        if occurs.all():
            return
        codes = (np.cumsum(occurs) - 1)[draft.present.astype(np.intp)]
        draft.levels = tuple(level for level, kept in zip(draft.levels, occurs, strict=True) if kept)
    else:
        found, codes = np.unique(draft.present, return_inverse=True)
        draft.levels = tuple(map(number_label, found))
    draft.values = np.full(len(seen), np.nan)
    draft.values[seen] = codes
    draft.measure()


def number_label(value: float) -> str:
    return f"{value:.15g}"


def repeats(draft: Draft) -> bool:
    """Does this column of levels split the rows into many groups, none of them dominant?"""
    sizes = np.bincount(draft.present.astype(np.intp))
    shared = sizes[sizes > 1].sum() / len(draft.values)
    return (
        len(sizes) >= FEWEST_GROUPS
        and shared >= (0.1 if _named(_ID_NAME, draft) else 0.6)
        and sizes.max() <= 0.3 * draft.filled
    )


def _named(pattern: re.Pattern[str], draft: Draft) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", draft.name)
    return bool(pattern.search(spaced.lower().strip()))


def _constant_but_for_rounding(draft: Draft) -> bool:
    """As for 0.1 + 0.2 beside 0.3."""
    return draft.high - draft.low <= 4 * np.spacing(abs(draft.high))


def _classify_numbers(draft: Draft, stated: str | None, wanted: bool) -> None:
    if _two_valued(draft):
        draft.kind = "binary"
    elif stated == "category":
        _classify_words(draft, wanted)
    elif wanted or not _whole(draft):
        draft.kind = "number"
    elif _named(_DATE_NAME, draft):
        draft.kind, draft.why = "date", "it holds dates or times"
    elif _named(_ID_NAME, draft):
        _classify_words(draft, wanted)
    elif _counts_rows(draft):
        draft.kind, draft.why = "id", "it numbers the rows"


def _two_valued(draft: Draft) -> bool:
    return all(
        ((values == draft.low) | (values == draft.high) | np.isnan(values)).all()
        for values in (draft.sample, draft.values)
    )


def _whole(draft: Draft) -> bool:
    if not (float(draft.low).is_integer() and float(draft.high).is_integer()):
        return False
    return bool((draft.present == np.rint(draft.present)).all())


def _counts_rows(draft: Draft) -> bool:
    """Distinct whole numbers, packed so tightly that measurements would have repeated."""
    span = draft.high - draft.low + 1
    dense = span == draft.filled or (draft.filled >= 50 and draft.filled <= span <= 2 * draft.filled)
    return dense and len(np.unique(draft.present)) == draft.filled


def _classify_words(draft: Draft, wanted: bool) -> None:
    as_levels(draft)
    count = len(draft.levels)
    draft.kind = "binary" if count == 2 else "category"
    if wanted:
        if count > min(MOST_LEVELS, max(2, draft.filled // 2)):
            raise CauseboardError(
                f"'{draft.name}' has {count:,} different values in {draft.filled:,} rows. "
                f"A category can have at most {MOST_LEVELS} levels, with two rows each on average. "
                "Merge levels, or use it as the group."
            )
        return
    few = count <= min(_MOST_GUESSED_LEVELS, max(12, draft.filled // 10), max(2, draft.filled // 2))
    if (_named(_ID_NAME, draft) or _serial_codes(draft.levels)) and (not few or repeats(draft)):
        draft.kind, draft.why = "id", "it is an id"
    elif few:
        return
    elif 2 * sum(map(is_number, draft.levels[:200])) > len(draft.levels[:200]):
        stray = next((level for level in draft.levels if not is_number(level)), draft.levels[-1])
        draft.kind, draft.why = "text", f"it mixes numbers with cells such as '{stray[:40]}'"
    else:
        draft.kind = "id" if repeats(draft) else "text"
        draft.why = "it has too many different words for a category"


def _serial_codes(levels: tuple[str, ...]) -> bool:
    """Are these P001, P002, … or the like?"""
    stems = {re.sub(r"\d+$", "#", level) for level in levels[:200]}
    return len(levels) >= 2 * FEWEST_GROUPS and len(stems) == 1 and stems != {"#"}
