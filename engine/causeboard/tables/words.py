"""Columns of words: their levels, whatever the case and spacing."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causeboard.tables.numerals import GAP_WORDS

_ANSWERS = dict.fromkeys(["no", "n", "false", "f", "0", "nein", "falsch", "non", "faux"], "no")
_ANSWERS |= dict.fromkeys(["yes", "y", "true", "t", "1", "ja", "wahr", "oui", "vrai"], "yes")
_MOST_TIDIED = 50_000
"""More distinct cells than this are ids or free text, whose spelling does not matter."""


@dataclass(frozen=True)
class Words:
    codes: NDArray[np.float64]
    levels: tuple[str, ...]
    merged: tuple[str, ...] = ()
    """The spellings of one level that was written in several ways."""


def read_words(cells: pd.Series) -> Words:
    """Levels come in alphabetical order, no before yes, or in the order of a pandas categorical."""
    if cells.dtype == object:
        cells = cells.map(str, na_action="ignore")
    is_categorical = isinstance(cells.dtype, pd.CategoricalDtype)
    codes, found = pd.factorize(cells, sort=is_categorical)
    spellings = [str(each) for each in found.tolist()]
    if len(spellings) > _MOST_TIDIED:
        return Words(np.where(codes < 0, np.nan, codes), tuple(spellings))
    counts = np.bincount(codes[codes >= 0], minlength=len(spellings))
    members = defaultdict(list)
    for position, key in enumerate(_keys(spellings)):
        if key is not None:
            members[key].append(position)
    recode = np.full(len(spellings) + 1, np.nan)
    levels: list[str] = []
    merged: tuple[str, ...] = ()
    for key in members if is_categorical else sorted(members):
        recode[members[key]] = len(levels)
        usual = min(members[key], key=lambda position: (-counts[position], spellings[position]))
        levels.append(spellings[usual].strip())
        if len(members[key]) > 1:
            merged = tuple(sorted(spellings[position] for position in members[key]))
    return Words(recode[codes], tuple(levels), merged)


def folded(word: str) -> str:
    """Without the differences of case, spacing, letter form and a closing full stop."""
    return re.sub(r"(?<=\w\w)\.$", "", unicodedata.normalize("NFKC", " ".join(word.split())).casefold())


def _keys(spellings: list[str]) -> list[str | None]:
    """What each spelling means: the same key for the same level, and None for a gap."""
    keys = [folded(word) for word in spellings]
    gaps = set(GAP_WORDS)
    words = {word.strip() for word, key in zip(spellings, keys, strict=True) if key not in gaps}
    if all(folded(word) in _ANSWERS for word in words):
        return [_ANSWERS.get(key) for key in keys]
    if any(re.fullmatch("[A-Z]{2}", word) for word in words) and all(map(str.isupper, words)):
        gaps.discard("na")  # North America or Namibia, beside EU or DE.
    if "+" in words:
        gaps -= {"-", "--"}
    if any(len(word) == 2 and word == word[0].upper() + word[0].lower() != word.upper() for word in words):
        # Genotypes: AA, Aa and aa differ by case alone.
        return [None if key in gaps else word.strip() for word, key in zip(spellings, keys, strict=True)]
    return [None if key in gaps else key for key in keys]
