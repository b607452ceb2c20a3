"""One split into folds: held-out residuals for each candidate, and the sums that its estimate follows from."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from causeboard.causes.crossfit import STAGE, Folds, SharedGram
from causeboard.causes.learners import held_out_residuals, learner_of
from causeboard.causes.oss import OssSettings
from causeboard.parallel import run_each
from causeboard.progress import Progress
from causeboard.stats.arrays import TINY, Floats, Projection
from causeboard.stats.controls import Controls
from causeboard.stats.noise import evened, log_spread
from causeboard.stats.probe import Probe
from causeboard.stats.rows import Dependence, group_sums
from causeboard.stats.tally import Tally, model_error, tally

DRAWS = 200
ON_SHARED_GRAM = ("auto", "linear", "lasso")
_BOOTSTRAP_BLOCKS = 200
_BATCH_CELLS = 100_000
_FEATURES_AT_ONCE = 16
"""Fewer would leave the matrix products waiting for memory."""
_MOST_LOG_WEIGHT = 1.5


class Batch(NamedTuple):
    candidates: list[int]
    probe: Probe
    sums: Tally
    resampled: Floats
    """(candidates, 2, draws): the numerator and denominator of θ in each bootstrap resample."""


def row_weights(controls: Controls, dependence: Dependence) -> Floats | None:
    """Weights that even out the noise. Unweighted, the noisy rows spoil the fit where the quiet ones show it."""
    residuals = Projection(dependence.filter(controls.values)).residuals(dependence.filter(controls.response))[0]
    spread, _ = log_spread(residuals, controls.leading, controls.response[0] - residuals)
    return None if spread is None else np.exp(-spread.clip(-_MOST_LOG_WEIGHT, _MOST_LOG_WEIGHT))


class Split:
    """The design is the controls' flexible terms, then each `straight` column that is not among them."""

    def __init__(
        self,
        controls: Controls,
        straight: list[int],
        dependence: Dependence,
        weights: Floats | None,
        folds: int,
        rng: np.random.Generator,
    ) -> None:
        self.controls, self.columns, self.filter, self.rng = controls, controls.columns, dependence.filter, rng
        self.rows = controls.response.shape[1]
        self.folds = Folds(self.rows, folds, dependence.clusters, rng)
        clusters = None if dependence.clusters is None else dependence.clusters[self.folds.order]
        self.dependence = Dependence(dependence.filter, clusters)
        self.weights = weights
        self.blocks = {column: controls.terms_of(column) for column in controls.given}
        self.terms = len(controls.values)
        for column in straight:
            if column not in self.blocks:
                width = len(self.columns.basis(column)) if self.columns.is_category(column) else 1
                self.blocks[column], self.terms = np.arange(self.terms, self.terms + width), self.terms + width
        count = min(_BOOTSTRAP_BLOCKS, self.rows if clusters is None else clusters.max() + 1)
        drawn = rng.integers(count, size=(count, DRAWS)) * DRAWS + np.arange(DRAWS)
        self._times_drawn = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)

    def batches(self, tested: list[int], settings: OssSettings, penalty: float, progress: Progress) -> Iterator[Batch]:
        if settings.learner not in ON_SHARED_GRAM:
            yield from self._by_regressor(tested, settings, progress)
            return
        response = self._arranged(self.controls.response)
        shared = SharedGram(self._design(filtered=True), response, self.folds.slices, penalty, progress.at(0))
        curves, done = settings.learner == "auto", 0
        for probe, batch in self._alike(tested, curves):
            progress(done / len(tested), STAGE)
            yield (self._any_shape if curves else self._slopes)(shared, batch, probe)
            done += len(batch)

    def _alike(self, tested: list[int], curves: bool) -> Iterator[tuple[Probe, list[int]]]:
        """Batches of candidates that have the same probe, the same moderators and as many terms."""
        columns, given, alike = self.columns, self.controls.given, defaultdict(list)
        for column in tested:
            terms, categorical = len(self.blocks[column]), columns.is_category(column)
            probe = Probe(terms, 0, categorical)
            if curves:
                freedom = self.dependence.freedom(self.rows, self.terms - terms)
                probe = Probe.affordable(
                    len(columns.basis(column)), len(given) - (column in given), categorical, freedom
                )
            alike[probe, terms, column if column in given else None].append(column)
        for (probe, *_), some in alike.items():
            size = -(-max(_BATCH_CELLS // self.rows, _FEATURES_AT_ONCE, self.terms // 2) // probe.size)
            yield from ((probe, some[start : start + size]) for start in range(0, len(some), size))

    def _slopes(self, shared: SharedGram, batch: list[int], probe: Probe) -> Batch:
        left, novel = shared.leave_out(np.array([self.blocks[column] for column in batch]))
        return self._summed(batch, probe, left, left, novel, self.terms - 1)

    def _any_shape(self, shared: SharedGram, batch: list[int], probe: Probe) -> Batch:
        """Test each candidate's curves, and its products with the given columns, as well as its slope."""
        columns, controls = self.columns, self.controls
        blocks, leading = np.array([self.blocks[column] for column in batch]), controls.leading_without(batch[0])
        features = self._arranged(probe.features([columns.block(each)[:, controls.rows] for each in batch], leading))
        left, novel = shared.leave_out_of(blocks, features)
        signal = left = left * shared.trust
        novel *= shared.trust
        if columns.table.columns[controls.target].kind == "number":
            # A candidate that is no driver hardly changes the fit, so one model of the spread serves them all.
            typical = left[0, 0] if batch[0] in controls.given else shared.left[0] * shared.trust
            leading = np.take(leading, self.folds.order, axis=-1)
            signal = evened(left[:, 0], leading, shared.response[0] - typical, typical)[:, None]
        target_left = np.vecdot(left, left).sum(axis=1) / (np.vdot(shared.response, shared.response) + TINY)
        slack = model_error(target_left, features[:, 0], novel[:, 0])
        return self._summed(batch, probe, left, signal, novel, self.terms - blocks.shape[1], slack)

    def _by_regressor(self, tested: list[int], settings: OssSettings, progress: Progress) -> Iterator[Batch]:
        """A learner must see the columns as they are, so here the filter applies to its residuals."""
        learner = learner_of(settings.learner, settings.regularisation, int(self.rng.integers(2**31)))
        response = self.controls.response[:, self.folds.order]
        fit = partial(held_out_residuals, learner, self._design(filtered=False), response, self.folds.slices)
        fits = run_each(fit, [self.blocks[column] for column in tested], progress, STAGE)
        back = np.argsort(self.folds.order)
        for column, residuals in zip(tested, fits, strict=True):
            left, novel = (self._arranged(each[:, back])[None] for each in residuals)
            probe = Probe(novel.shape[1], 0, self.columns.is_category(column))
            yield self._summed([column], probe, left, left, novel, self.terms - 1)

    def _summed(
        self,
        batch: list[int],
        probe: Probe,
        left: Floats,
        signal: Floats,
        novel: Floats,
        terms: int,
        slack: Floats | float = 0.0,
    ) -> Batch:
        for own, column in zip(novel, batch, strict=True):
            if self.columns.gappy[column]:
                own[:, np.isnan(self.columns.table.values[self.controls.rows, column])[self.folds.order]] = 0
        resampled = [self._block_sums(novel[:, 0], each[:, 0]) @ self._times_drawn for each in (left, novel)]
        sums = tally(left, signal, novel, self.dependence, terms, slack)
        return Batch(batch, probe, sums, np.stack(resampled, axis=1))

    def _block_sums(self, first: Floats, second: Floats) -> Floats:
        """Σ first × second over what the bootstrap draws: clusters, or blocks of the shuffled rows."""
        count, clusters = len(self._times_drawn), self.dependence.clusters
        if clusters is not None:
            return group_sums(first * second, clusters % count)
        whole = self.rows - self.rows % count
        sums = np.vecdot(*(each[:, :whole].reshape(len(each), count, -1) for each in (first, second)))
        sums[:, : self.rows - whole] += first[:, whole:] * second[:, whole:]
        return sums

    def _arranged(self, features: Floats) -> Floats:
        return np.take(self._whitened(features), self.folds.order, axis=-1, mode="clip")

    def _whitened(self, features: Floats) -> Floats:
        return self.filter(features) if self.weights is None else self.filter(features) * self.weights

    def _design(self, filtered: bool) -> Floats:
        """Filled a column at a time, so that a long design is never held twice."""
        design = np.empty((self.terms, self.rows))
        for term, values in enumerate(self._term_values()):
            (self._whitened(values) if filtered else values).take(self.folds.order, out=design[term], mode="clip")
        return design

    def _term_values(self) -> Iterator[Floats]:
        yield from self.controls.values
        for column in self.blocks:
            if column not in self.controls.given:
                yield from self.columns.straight(column)[:, self.controls.rows]
