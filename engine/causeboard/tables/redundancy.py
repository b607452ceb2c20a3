"""Columns that others determine exactly: a total beside its parts, or one quantity in two units."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causeboard.tables.draft import Draft
from causeboard.tables.exactness import EXACTLY, NEARLY, SPARE_ROWS, Matrix, coarsest_step, complete_rows, is_exact

_RIDGE = 1e-11
_STEPS_COMPARED, _MOST_ALIKE = 32, 6


@dataclass(frozen=True)
class Relation:
    column: Draft
    sources: tuple[Draft, ...]
    rescaled: bool = False
    """The one is the other's square, root or logarithm."""


def relations(drafts: Sequence[Draft], kept: Sequence[str], outcome: str | None) -> list[Relation]:
    """The columns to set aside, each with those that determine it. `kept` go last, the outcome never.

    Nothing depends on position. Of a total and its parts the total goes, as that leaves the least
    correlated columns. Between equals, the one with more gaps goes, then the one with the longer name.
    """
    ranked = sorted(
        drafts, key=lambda each: (each.name != outcome, each.name not in kept, each.gaps, len(each.name), each.name)
    )
    found = list(_recodings(ranked))
    while True:
        gone = {relation.column for relation in found}
        numeric = [draft for draft in ranked if draft.kind != "category" and draft not in gone]
        more = list(_linear(_suspects(numeric), kept))
        if not more:
            return found + list(_rescalings([draft for draft in numeric if draft.kind == "number"]))
        found += more


def _recodings(ranked: list[Draft]) -> Iterator[Relation]:
    """A category under two sets of labels, such as a region's name and its number."""
    if not any(draft.kind == "category" for draft in ranked):
        return
    few = {draft: len(np.unique(draft.sample)) for draft in ranked}
    gone: set[Draft] = set()
    for at, first in enumerate(ranked):
        for second in ranked[at + 1 :]:
            category, other = (first, second) if first.kind == "category" else (second, first)
            if category.kind != "category" or few[other] > len(category.levels) or gone & {first, second}:
                continue
            if _one_to_one(category, other, 200) and _one_to_one(category, other, None):
                gone.add(second)
                yield Relation(second, (first,))


def _one_to_one(category: Draft, other: Draft, rows: int | None) -> bool:
    both = ~np.isnan(category.values[:rows] + other.values[:rows])
    codes, values = category.values[:rows][both].astype(np.intp), other.values[:rows][both]
    meaning = np.full(len(category.levels), np.nan)
    meaning[codes] = values
    if not (meaning[codes] == values).all():
        return False
    return rows is not None or (len(np.unique(meaning[~np.isnan(meaning)])) == len(meaning) <= len(codes) - SPARE_ROWS)


def _rescalings(ranked: list[Draft]) -> Iterator[Relation]:
    """A column beside its own square, root or logarithm. A fit that follows curves lets each hide the other."""
    alike = defaultdict(list)
    for draft in ranked:
        spaced = draft.values[:: 1 + len(draft.values) // _STEPS_COMPARED]
        alike[(spaced[1:] > spaced[:-1]).tobytes()].append(draft)
    for drafts in alike.values():
        gone: set[Draft] = set()
        for first, second in combinations(drafts[:_MOST_ALIKE], 2):
            if not gone & {first, second} and (_is_rescaled(first, second) or _is_rescaled(second, first)):
                gone.add(second)
                yield Relation(second, (first,), rescaled=True)


def _is_rescaled(column: Draft, source: Draft) -> bool:
    if source.low < 0 or len(np.unique(source.sample)) < 2 * SPARE_ROWS:
        return False
    for scale in (np.square, np.sqrt, np.log1p, *[np.log] * bool(source.low > 0)):
        rescaled = Draft(source.name, scale(source.values))
        rescaled.measure()
        if any(_linear(_suspects([rescaled, column]), kept=())):
            return True
    return False


def _suspects(drafts: list[Draft]) -> list[Draft]:
    """The columns that the others nearly determine in a sample of the rows."""
    if len(drafts) < 2:
        return []
    rows = len(drafts[0].values)
    gappy = any(draft.gaps for draft in drafts)
    step = max(1, rows // (2 * len(drafts) + (4000 if gappy else 400)))
    sample = np.array([draft.values[::step] for draft in drafts])
    if gappy or sample.shape[1] < len(drafts) + SPARE_ROWS:
        chosen = _testable_together(sample)
        drafts, sample = [drafts[at] for at in chosen], complete_rows(sample[chosen])
    if len(drafts) < 2:
        return []
    return [draft for draft, share in zip(drafts, _unexplained(_correlation(sample)), strict=True) if share < NEARLY]


def _testable_together(sample: Matrix) -> list[int]:
    """As many columns as the complete rows can bear, the most predictable first."""
    seen = ~np.isnan(sample)
    means = np.nansum(sample, axis=1) / np.maximum(seen.sum(axis=1), 1)
    correlation = _correlation(np.where(seen, sample, means[:, None]))
    if sample.shape[1] >= 1.2 * len(sample) + SPARE_ROWS:
        looseness = _unexplained(correlation)
    else:
        np.fill_diagonal(correlation, 0)
        looseness = -np.abs(correlation).max(axis=1)
    chosen: list[int] = []
    complete = np.ones(sample.shape[1], bool)
    for at in np.argsort(looseness, kind="stable").tolist():
        if (complete & seen[at]).sum() >= 2 * len(chosen) + SPARE_ROWS:
            chosen.append(at)
            complete &= seen[at]
    return sorted(chosen)


def _linear(suspects: list[Draft], kept: Sequence[str]) -> Iterator[Relation]:
    if len(suspects) < 2:
        return
    correlation = _correlation_of(suspects)
    basis, rest, weights = _basis(correlation, [draft.name in kept for draft in suspects])
    coarsest = np.array([coarsest_step(draft) for draft in suspects])
    for column, row in zip(rest, weights, strict=True):
        left = max(correlation[column, column] - row @ correlation[basis, column], _RIDGE)
        if left > EXACTLY**2 + coarsest[column] ** 2 + row**2 @ coarsest[basis] ** 2:
            continue  # Far more is left over than any rounding could explain.
        # A source counts if it explains far more than is left over.
        sources = tuple(suspects[basis[at]] for at in np.flatnonzero(row**2 > 4 * left))
        if sources and is_exact(suspects[column], sources):
            yield Relation(suspects[column], sources)


def _basis(correlation: Matrix, pinned: list[bool]) -> tuple[list[int], list[int], Matrix]:
    """Columns that span the rest, the rest, and the standardised weights (rest, basis) that give them."""
    basis: list[int] = []
    factor = np.zeros_like(correlation)
    for at in range(len(correlation)):
        left = correlation[at] - factor[: len(basis), at] @ factor[: len(basis)]
        if left[at] >= NEARLY:
            factor[len(basis)] = left / np.sqrt(left[at])
            basis.append(at)
    rest = sorted(set(range(len(correlation))) - set(basis))
    weights: NDArray[Any] = np.linalg.solve(correlation[np.ix_(basis, basis)], correlation[np.ix_(basis, rest)]).T
    # Exchanging across a weight w multiplies the basis's determinant by w², so this ends.
    while weights.size:
        gains = np.abs(weights) * ~np.array([pinned[at] for at in basis])
        row, place = np.unravel_index(gains.argmax(), gains.shape)
        if gains[row, place] < 1.002:
            break
        exchanged = -weights[row] / weights[row, place]
        exchanged[place] = 1 / weights[row, place]
        through, weights[:, place] = weights[:, place].copy(), 0
        weights += np.outer(through, exchanged)
        weights[row] = exchanged
        basis[place], rest[row] = rest[row], basis[place]
    return basis, rest, weights


def _correlation_of(drafts: list[Draft]) -> Matrix:
    """Over all complete rows, a block at a time, so that the columns are never copied whole."""
    rows = len(drafts[0].values)
    centres = np.array([[draft.present.mean()] for draft in drafts])
    products, sums, count = np.zeros((len(drafts), len(drafts))), np.zeros(len(drafts)), 0
    for start in range(0, rows, 8192):
        block = complete_rows(np.array([draft.values[start : start + 8192] for draft in drafts]) - centres)
        products += block @ block.T
        sums += block.sum(axis=1)
        count += block.shape[1]
    return _scaled(products - np.outer(sums, sums) / count)


def _correlation(values: Matrix) -> Matrix:
    """Of the rows of `values`. A constant one gets zeros, on the diagonal too."""
    centred = values - values[:, :1]
    centred -= centred.mean(axis=1, keepdims=True)
    return _scaled(centred @ centred.T)


def _scaled(products: Matrix) -> Matrix:
    scales = np.sqrt(np.maximum(products.diagonal(), 0))
    scales[scales == 0] = np.inf
    return products / scales / scales[:, None]


def _unexplained(correlation: Matrix) -> NDArray[np.float64]:
    """For each column, 1 − R² on all the others."""
    return 1 / np.linalg.inv(correlation + _RIDGE * np.eye(len(correlation))).diagonal()
