"""One split into folds: held-out residuals for each candidate, and the estimate that follows from them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from causeboard.causes.crossfit import Folds, SharedGram
from causeboard.causes.learners import held_out_residuals, regressor
from causeboard.causes.oss import OssSettings
from causeboard.parallel import run_each
from causeboard.progress import Progress
from causeboard.stats.arrays import TINY, Floats
from causeboard.stats.controls import Controls
from causeboard.stats.noise import evened
from causeboard.stats.orthogonal import Link, Probe, model_error, weigh
from causeboard.stats.rows import Dependence, group_sums

DRAWS = 200
_BOOTSTRAP_BLOCKS = 200
_BATCH_CELLS = 3_000_000
_STAGE = "Testing columns"


@dataclass(frozen=True)
class Estimate:
    link: Link
    """In the user's units."""
    draws: Floats
    """Re-estimates of θ."""
    largest_effect: float
    """The largest standardised effect that the data allow."""


Estimates = Iterator[tuple[int, Estimate]]


class Split:
    """The design is the controls' flexible terms, then each `straight` column that is not among them."""

    def __init__(
        self, controls: Controls, straight: list[int], dependence: Dependence, folds: int, rng: np.random.Generator
    ) -> None:
        self.controls, self.columns, self.filter, self.rng = (controls, controls.columns, dependence.filter, rng)
        self.rows = controls.response.shape[1]
        self.folds = Folds(self.rows, folds, dependence.clusters, rng)
        clusters = None if dependence.clusters is None else dependence.clusters[self.folds.order]
        self.dependence = Dependence(dependence.filter, clusters)
        self.blocks = {column: controls.terms_of(column) for column in controls.given}
        self.terms = len(controls.values)
        for column in straight:
            if column not in self.blocks:
                width = len(self.columns.basis(column)) if self.columns.is_category(column) else 1
                self.blocks[column], self.terms = self.terms + np.arange(width), self.terms + width
        count = min(_BOOTSTRAP_BLOCKS, self.rows if clusters is None else clusters.max() + 1)
        self._resampled = rng.multinomial(count, np.full(count, 1 / count), DRAWS).T.astype(float)

    def estimates(self, tested: list[int], settings: OssSettings, penalty: float, progress: Progress) -> Estimates:
        if settings.learner not in ("auto", "linear", "lasso"):
            return self._by_regressor(tested, settings, progress)
        response = self._arranged(self.controls.response)
        shared = SharedGram(self._design(filtered=True), response, self.folds.slices, penalty)
        return (self._any_shape if settings.learner == "auto" else self._slopes)(shared, tested, progress)

    def _slopes(self, shared: SharedGram, tested: list[int], progress: Progress) -> Estimates:
        alike = defaultdict(list)
        for column in tested:
            alike[Probe(len(self.blocks[column]), 0, self.columns.is_category(column))].append(column)
        for probe, columns in alike.items():
            size = max(1, _BATCH_CELLS // (self.rows * probe.width))
            for start in range(0, len(columns), size):
                progress(start / len(tested), _STAGE)
                batch = columns[start : start + size]
                left, novel = shared.leave_out_each(np.array([self.blocks[column] for column in batch]))
                yield from self._weighed(batch, left, left, novel, probe, self.terms - 1)

    def _any_shape(self, shared: SharedGram, tested: list[int], progress: Progress) -> Estimates:
        """Test each candidate's curves, and its products with the given columns, as well as its slope."""
        columns, controls = self.columns, self.controls
        everyone = np.take(controls.leading, self.folds.order, axis=-1)
        for done, column in enumerate(tested):
            progress(done / len(tested), _STAGE)
            block, leading = self.blocks[column], controls.leading_without(column)
            terms = self.terms - len(block)
            freedom = self.dependence.freedom(self.rows, terms)
            probe = Probe.affordable(len(columns.basis(column)), len(leading), columns.is_category(column), freedom)
            features = self._arranged(probe.features([columns.block(column)[:, controls.rows]], leading)[0])
            left, novel = shared.leave_out(block, features)
            signal = left
            if columns.table.columns[controls.target].kind == "number":
                others = np.delete(everyone, controls.given.index(column), 0) if column in controls.given else everyone
                signal = evened(left[0], others, shared.response[0] - left[0])[None]
            slack = model_error(
                float(np.vdot(left, left) / (np.vdot(shared.response, shared.response) + TINY)), features[:1], novel[:1]
            )
            yield from self._weighed([column], left[None], signal[None], novel[None], probe, terms, slack)

    def _by_regressor(self, tested: list[int], settings: OssSettings, progress: Progress) -> Estimates:
        """A learner must see the columns as they are, so here the filter applies to its residuals."""
        model = regressor(settings.learner, settings.regularisation, int(self.rng.integers(2**31)))
        response = self.controls.response[:, self.folds.order]
        fit = partial(held_out_residuals, model, self._design(filtered=False), response, self.folds.slices)
        fits = run_each(fit, [self.blocks[column] for column in tested], progress, "Fitting learners")
        back = np.argsort(self.folds.order)
        for column, residuals in zip(tested, fits, strict=True):
            left, novel = (self._arranged(each[:, back])[None] for each in residuals)
            probe = Probe(novel.shape[1], 0, self.columns.is_category(column))
            yield from self._weighed([column], left, left, novel, probe, self.terms - 1)

    def _weighed(
        self,
        batch: list[int],
        left: Floats,
        signal: Floats,
        novel: Floats,
        probe: Probe,
        terms: int,
        slack: Floats | float = 0.0,
    ) -> Estimates:
        columns = self.columns
        for own, column in zip(novel, batch, strict=True):
            if columns.gappy[column]:
                own[:, np.isnan(columns.table.values[self.controls.rows, column])[self.folds.order]] = 0
        links = weigh(left, signal, novel, probe, self.dependence, terms, slack)
        draws = self._resampled_sums(novel[:, 0], left[:, 0]) / (self._resampled_sums(novel[:, 0], novel[:, 0]) + TINY)
        for column, link, own_left, own_draws in zip(batch, links, left, draws, strict=True):
            unit = columns.unit(self.controls.target) / columns.unit(column)
            largest = max(abs(link.ci_low), abs(link.ci_high))
            if np.isnan(unit):
                # With no slope to go by: the partial correlation, plus two standard errors.
                largest = (
                    np.sqrt(link.strength) + 2 / np.sqrt(self.dependence.units(self.rows, terms))
                ) * own_left.std()
            yield (column, Estimate(link.in_units(unit), own_draws * unit, np.inf if np.isnan(largest) else largest))

    def _resampled_sums(self, first: Floats, second: Floats) -> Floats:
        """Σ first × second over each bootstrap resample of the clusters, or of blocks of the shuffled rows."""
        count, clusters = len(self._resampled), self.dependence.clusters
        if clusters is not None:
            return group_sums(first * second, clusters % count) @ self._resampled
        whole = self.rows - self.rows % count
        sums = np.einsum("sbr,sbr->sb", *(each[:, :whole].reshape(len(each), count, -1) for each in (first, second)))
        sums[:, : self.rows - whole] += first[:, whole:] * second[:, whole:]
        return sums @ self._resampled

    def _arranged(self, features: Floats) -> Floats:
        return np.take(self.filter(features), self.folds.order, axis=-1)

    def _design(self, filtered: bool) -> Floats:
        """Filled a column at a time, so that a long design is never held twice."""
        design = np.empty((self.terms, self.rows))
        for term, values in enumerate(self._term_values()):
            np.take(self.filter(values) if filtered else values, self.folds.order, out=design[term], mode="clip")
        return design

    def _term_values(self) -> Iterator[Floats]:
        yield from self.controls.values
        for column in self.blocks:
            if column not in self.controls.given:
                yield from self.columns.straight(column)[:, self.controls.rows]
