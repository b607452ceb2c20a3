"""θ, its interval and a p-value for each candidate, with the other candidates partialled out."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from causeboard.causes.oss import OssSettings
from causeboard.causes.partialling import DRAWS, Estimate, Split
from causeboard.causes.screening import Lasso, flexible_drivers
from causeboard.progress import Progress
from causeboard.stats.columns import Columns
from causeboard.stats.controls import Controls
from causeboard.stats.orthogonal import Link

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
        terms = sum(max(len(columns.table.columns[column].levels) - 1, 1) for column in candidates)
        # The linear learner goes on as long as the folds have rows to train on. Curves need more room.
        room = 0.25 if settings.learner == "auto" else 0.9 * (1 - 1 / settings.folds)
        crowded = terms > max(room * columns.count(columns.complete([target])), 5)
        self.sparse = settings.learner == "lasso" or (crowded and settings.learner in ("auto", "linear"))

    @cached_property
    def drivers(self) -> list[int]:
        """The candidates that the target depends on. Only their gaps cost rows, and only they get curves."""
        gappy = any(self.columns.gappy[column] for column in self.candidates)
        if not self.candidates or not (self.settings.learner == "auto" or gappy or self.columns.series):
            return []
        return flexible_drivers(self.columns, self.target, self.candidates, self.seed, self.progress.at(0))

    def estimates(self, wanted: list[int]) -> dict[int, Estimate]:
        settings = self.settings
        rows = self.columns.complete([self.target, *self.drivers])
        found = defaultdict(list)
        if wanted and self.columns.count(rows) >= max(settings.folds, len(self.drivers)) + 4:
            flexible = Controls(self.columns, self.target, self.drivers, rows, generous=True)
            controls = flexible if settings.learner == "auto" else Controls(self.columns, self.target, [], rows, False)
            done = 0.0
            for dependence, alike in flexible.dependences(wanted):
                for straight, tested in self._designs(alike):
                    for repeat in range(settings.repeats):
                        start, done = done, done + len(tested) / (len(wanted) * settings.repeats)
                        split = Split(
                            controls, straight, dependence, settings.folds, np.random.default_rng([self.seed, repeat])
                        )
                        penalty = 1.0 if self.sparse else settings.regularisation
                        for column, estimate in split.estimates(
                            tested, settings, penalty, self.progress.part(start, done)
                        ):
                            found[column].append(estimate)
        return {column: _median(found[column]) if found[column] else _NO_ESTIMATE for column in wanted}

    def _designs(self, wanted: list[int]) -> Iterator[tuple[list[int], list[int]]]:
        """Pairs of the columns in a design and the candidates tested on it."""
        if not self.sparse:
            yield self.candidates, wanted
            return
        # Double selection: control for whatever predicts either the target or the candidate.
        for column in wanted:
            yield sorted({column, *self._predictors, *self._lasso.predictors(column)}), [column]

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
