"""θ, its interval and a p-value for each candidate, with the other candidates partialled out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import isnan

import numpy as np

from causeboard.causes.crossfit import STAGE
from causeboard.causes.oss import OssSettings
from causeboard.causes.partialling import DRAWS, ON_SHARED_GRAM, Batch, Split, row_weights
from causeboard.causes.screening import SCREEN_ROWS, Lasso, Screen
from causeboard.graphs.sample import signature
from causeboard.progress import Progress
from causeboard.stats.arrays import TINY, Floats
from causeboard.stats.columns import Columns
from causeboard.stats.controls import Controls
from causeboard.stats.orthogonal import Link, weigh
from causeboard.stats.tally import Ledger
from causeboard.threads import in_threads

_ROWS_PER_TERM = 200
"""A part of a long table has at least this many, so that fitting each part anew costs next to no precision."""
_ROWS_PER_SHARED_CONTROL = 40
_MISSED_LEVEL = 0.01


@dataclass(frozen=True)
class Estimate:
    link: Link
    """In the user's units."""
    draws: Floats
    """Re-estimates of θ."""
    largest_effect: float
    """The largest standardised effect that the data allow."""


_NO_ESTIMATE = Estimate(Link(), np.full(DRAWS, np.nan), np.inf)


class Estimator:
    """Estimates for one target. Every candidate is a control for the others."""

    def __init__(
        self,
        columns: Columns,
        target: int,
        candidates: list[int],
        settings: OssSettings,
        seed: int,
        progress: Progress,
        drivers: list[int] | None = None,
    ) -> None:
        self.columns, self.target, self.candidates = columns, target, candidates
        self.settings, self.seed, self.progress = settings, seed, progress
        if drivers is not None:
            self.drivers = drivers
        self.terms = terms = sum(max(len(columns.table.columns[column].levels) - 1, 1) for column in candidates)
        # The linear learner goes on as long as the folds have rows to train on. Curves need more room.
        room = 0.25 if settings.learner == "auto" else 0.9 * (1 - 1 / settings.folds)
        crowded = terms > max(room * columns.count(columns.complete([target])), 5)
        self.sparse = settings.learner == "lasso" or (crowded and settings.learner in ("auto", "linear"))

    @cached_property
    def screen(self) -> Screen:
        return Screen(self.columns, self.target, self.candidates, self.seed, self.progress.at(0))

    @cached_property
    def drivers(self) -> list[int]:
        """The candidates that the target depends on. Only their gaps cost rows, and only they get curves."""
        gappy = any(self.columns.gappy[column] for column in self.candidates)
        if not self.candidates or not (self.settings.learner == "auto" or gappy or self.columns.series):
            return []
        return self.screen.drivers

    def estimates(self, wanted: list[int]) -> dict[int, Estimate]:
        """A weak driver can escape the sample of rows that drivers are chosen on. If so, everything is fitted again."""
        found = self._repeated(wanted)
        if self.columns.table.rows > SCREEN_ROWS and (missed := self._missed(found)):
            self.drivers, self.progress = self.drivers + missed, self.progress.at(1)
            found = self._repeated(wanted)
        return found

    def _missed(self, found: dict[int, Estimate]) -> list[int]:
        """Linked columns that a straight line with filled gaps does not stand for. The rest leaks into others."""
        links = {column: each.link for column, each in found.items() if column not in self.drivers}
        linked = [column for column, link in links.items() if link.p_value < _MISSED_LEVEL / len(self.candidates)]
        missed = [column for column in linked if links[column].curved or self.columns.gappy[column]]
        return sorted(missed, key=lambda column: signature(self.columns.table, column))

    def _repeated(self, wanted: list[int]) -> dict[int, Estimate]:
        found, repeats = defaultdict(list), self.settings.repeats
        for repeat in range(repeats):
            for column, estimate in self._once(
                wanted, repeat, self.progress.part(repeat / repeats, (repeat + 1) / repeats)
            ):
                found[column].append(estimate)
        return {column: _median(found[column]) if found[column] else _NO_ESTIMATE for column in wanted}

    def _once(self, wanted: list[int], repeat: int, progress: Progress) -> Iterator[tuple[int, Estimate]]:
        # Choosing the drivers reports progress, so it is done here and not in a part's thread.
        columns, drivers = self.columns, self.drivers
        shares_gram = self.settings.learner in ON_SHARED_GRAM
        parts = columns.split(_ROWS_PER_TERM * self.terms if shares_gram else columns.table.rows)

        def fit_part(number: int, progress: Progress) -> list[Batch]:
            rng = np.random.default_rng([self.seed, repeat, number])
            return list(self._batches(columns.part(parts[number]), drivers, wanted, rng, progress))

        ledger: Ledger[int] = Ledger()
        resampled: dict[int, Floats] = defaultdict(lambda: np.zeros((2, DRAWS)))
        for batches in in_threads(fit_part, range(len(parts)), progress, STAGE):
            for batch in batches:
                ledger.add(batch.candidates, batch.probe, batch.sums)
                for column, sums in zip(batch.candidates, batch.resampled, strict=True):
                    resampled[column] += sums
        for candidates, probe, total in ledger.totals():
            spreads = np.sqrt(total.residual_squares / (total.rows * total.cross.shape[2]))
            for column, link, spread, freedom in zip(
                candidates, weigh(probe, total), spreads, total.robust_freedom, strict=True
            ):
                unit = columns.unit(self.target) / columns.unit(column)
                largest = max(abs(link.ci_low), abs(link.ci_high))
                if isnan(unit):
                    # With no slope to go by: the partial correlation, plus two standard errors.
                    largest = (np.sqrt(link.strength) + 2 / np.sqrt(freedom)) * spread
                draws = resampled[column][0] / (resampled[column][1] + TINY)
                yield column, Estimate(link.in_units(unit), draws * unit, np.inf if isnan(largest) else largest)

    def _batches(
        self, part: Columns, drivers: list[int], wanted: list[int], rng: np.random.Generator, progress: Progress
    ) -> Iterator[Batch]:
        settings, rows = self.settings, part.complete([self.target, *drivers])
        if part.count(rows) < max(settings.folds, len(drivers)) + 4:
            return
        controls = flexible = Controls(part, self.target, drivers, rows, generous=True)
        if settings.learner != "auto" and drivers:
            controls = Controls(part, self.target, [], rows, generous=False)
        penalty, done = 1.0 if self.sparse else settings.regularisation, 0.0
        weighted = settings.learner == "auto" and part.table.columns[self.target].kind == "number"
        for dependence, alike in flexible.dependences(wanted):
            weights = row_weights(controls, dependence) if weighted else None
            for straight, tested in self._designs(alike, part.count(rows)):
                start, done = done, done + len(tested) / len(wanted)
                split = Split(controls, straight, dependence, weights, settings.folds, rng)
                yield from split.batches(tested, settings, penalty, progress.part(start, done))

    def _designs(self, wanted: list[int], rows: int) -> Iterator[tuple[list[int], list[int]]]:
        """Pairs of the columns in a design and the candidates tested on it."""
        if not self.sparse:
            yield self.candidates, wanted
            return
        # Double selection: control for whatever predicts either the target or the candidate. Further controls do no
        # harm while they are few beside the rows, so several candidates share a design.
        controls: set[int] = set()
        tested: list[int] = []
        for column in sorted(wanted, key=lambda column: signature(self.columns.table, column)):
            own = {column, *self._lasso.predictors(column)}
            if tested and len(controls | own) > rows // _ROWS_PER_SHARED_CONTROL:
                yield sorted({*controls, *self._predictors}), tested
                controls, tested = set(), []
            controls |= own
            tested.append(column)
        yield sorted({*controls, *self._predictors}), tested

    @cached_property
    def _lasso(self) -> Lasso:
        return Lasso(self.columns, self.candidates, self.settings.regularisation)

    @cached_property
    def _predictors(self) -> list[int]:
        return self._lasso.predictors(self.target) + self.drivers


def _median(repeats: list[Estimate]) -> Estimate:
    if len(repeats) == 1:
        return repeats[0]
    *numbers, curved = np.median([each.link for each in repeats], axis=0).tolist()
    draws = np.concatenate([each.draws[start :: len(repeats)] for start, each in enumerate(repeats)])
    largest = float(np.median([each.largest_effect for each in repeats]))
    return Estimate(Link._make([*numbers, curved > 0.5]), draws, largest)
