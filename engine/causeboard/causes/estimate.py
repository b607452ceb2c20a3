"""θ, its interval and a p-value for each candidate, with the other candidates partialled out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from causeboard.causes.crossfit import Folds, SharedGram
from causeboard.causes.learners import held_out_residuals, regressor
from causeboard.causes.oss import OssSettings
from causeboard.causes.screening import Lasso, flexible_drivers
from causeboard.parallel import run_each
from causeboard.progress import Progress
from causeboard.stats.arrays import TINY, Floats, Ints
from causeboard.stats.columns import Columns
from causeboard.stats.noise import evened
from causeboard.stats.orthogonal import Link, Probe, weigh
from causeboard.stats.regression import Controls
from causeboard.stats.rows import Dependence

DRAWS = 200
_BOOTSTRAP_BLOCKS = 400
_BATCH_CELLS = 5_000_000


@dataclass(frozen=True)
class Estimate:
    link: Link
    """In the user's units."""
    draws: Floats
    """Re-estimates of θ."""
    largest_effect: float
    """The largest standardised effect that the data allow."""


NO_ESTIMATE = Estimate(Link(), np.full(DRAWS, np.nan), np.inf)


@dataclass(frozen=True)
class _Plan:
    """One design, and the candidates that are left out of it in turn."""

    straight: tuple[int, ...]
    curved: tuple[int, ...]
    within: bool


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
    ) -> None:
        self.columns, self.target, self.candidates = columns, target, candidates
        self.settings, self.seed, self.progress = settings, seed, progress
        self.flexible = settings.learner == "auto"
        features = sum(
            len(columns.table.columns[c].levels) - 1 if columns.is_category(c) else 1 for c in candidates
        )
        room = 0.25 if self.flexible else 0.9 * (1 - 1 / settings.folds)
        crowded = features > max(room * columns.count(columns.complete([target])), 5)
        self.sparse = settings.learner == "lasso" or (crowded and settings.learner in ("auto", "linear"))
        self._lasso = (
            Lasso(columns, candidates, settings.regularisation) if self.sparse and candidates else None
        )
        self._controls: dict[tuple[int, ...], Controls] = {}

    @cached_property
    def drivers(self) -> list[int]:
        """The candidates that the target depends on. Only their gaps cost rows, and only they get curves."""
        gappy = any(self.columns.gappy[column] for column in self.candidates)
        if not self.candidates or not (self.flexible or gappy or self.columns.series):
            return []
        return flexible_drivers(self.columns, self.target, self.candidates, self.seed, self.progress.at(0))

    def estimates(self, wanted: list[int] | None = None) -> dict[int, Estimate]:
        wanted = self.candidates if wanted is None else wanted
        self.rows = self.columns.complete([self.target, *self.drivers])
        if self.columns.count(self.rows) < 2 * self.settings.folds:
            return dict.fromkeys(wanted, NO_ESTIMATE)
        plans = self._plans(wanted)
        found = defaultdict(list)
        done = 0.0
        for repeat in range(self.settings.repeats):
            for plan, tested in plans.items():
                start, done = done, done + len(tested) / (len(wanted) * self.settings.repeats)
                for column, estimate in self._run(plan, tested, repeat, self.progress.part(start, done)):
                    found[column].append(estimate)
        return {column: _median(found[column]) for column in wanted}

    def _plans(self, wanted: list[int]) -> dict[_Plan, list[int]]:
        """Without the lasso, all candidates but the drivers share one design."""
        plans = defaultdict(list)
        of_target = self._lasso.predictors(self.target) if self._lasso else []
        for column in wanted:
            straight = self.candidates
            if self._lasso:
                self.progress(0, "Choosing controls")
                # Double selection: what predicts either the target or the candidate.
                straight = sorted({column, *of_target, *self.drivers, *self._lasso.predictors(column)})
            curved = [driver for driver in self.drivers if driver != column] if self.flexible else []
            within = self.columns.vary_in_groups(column, self.target)
            plans[_Plan(tuple(straight), tuple(curved), within)].append(column)
        return plans

    def _run(
        self, plan: _Plan, tested: list[int], repeat: int, progress: Progress
    ) -> Iterator[tuple[int, Estimate]]:
        columns, rows, settings = self.columns, self.rows, self.settings
        progress(0, "Testing columns")
        if plan.curved not in self._controls:
            self._controls = {plan.curved: Controls(columns, self.target, plan.curved, rows, generous=True)}
        controls = self._controls[plan.curved]
        design, blocks = self._design(plan, controls)
        dependence = Dependence.of(
            controls.response, design, columns.groups(rows), plan.within, columns.series
        )
        rng = np.random.default_rng([self.seed, repeat])
        folds = Folds(design.shape[1], settings.folds, dependence.clusters, rng)
        shuffled = replace(
            dependence, clusters=None if dependence.clusters is None else dependence.clusters[folds.order]
        )
        bootstrap = _Bootstrap(design.shape[1], shuffled.clusters, rng)
        terms, leading = len(design) - 1, controls.leading[..., folds.order]

        def arranged(features: Floats) -> Floats:
            return _reorder(dependence.filter(features), folds.order)

        if settings.learner in ("auto", "linear", "lasso"):
            shared = SharedGram(
                arranged(design),
                arranged(controls.response.copy()),
                folds,
                1.0 if self.sparse else settings.regularisation,
            )
            size = max(1, _BATCH_CELLS // design.shape[1])
            batches = (
                [blocks[c] for c in tested[start : start + size]] for start in range(0, len(tested), size)
            )
            pairs = (pair for batch in batches for pair in shared.leave_out(batch))
        else:
            model = regressor(settings.learner, design.shape[1], settings.regularisation, self.seed)
            fit = partial(
                held_out_residuals,
                model,
                design[:, folds.order],
                controls.response[:, folds.order],
                folds.slices,
            )
            back = np.argsort(folds.order)
            fits = run_each(fit, [blocks[column] for column in tested], progress, "Fitting learners")
            pairs = ((arranged(left[:, back]), arranged(novel[:, back])) for left, novel in fits)
            progress, terms = progress.at(1), 1

        for done, (column, (left, novel)) in enumerate(zip(tested, pairs, strict=True)):
            progress(done / len(tested), "Testing columns")
            probe, signal = Probe(len(novel), 0, columns.is_category(column)), left
            if self.flexible:
                freedom = dependence.freedom(design.shape[1], terms)
                probe = Probe.affordable(
                    len(columns.basis(column)), len(plan.curved), probe.categorical, freedom
                )
                probe = replace(probe, width=max(probe.width, len(novel)))
                shapes = probe.features(columns.block(column)[: probe.width, rows], controls.leading)[
                    len(novel) :
                ]
                novel = np.concatenate([novel, shared.residuals(arranged(shapes.copy()))])
                if columns.table.columns[self.target].kind == "number":
                    signal = evened(left[0], leading, controls.response[0, folds.order] - left[0])[None]
            if columns.gappy[column]:
                novel = novel * ~np.isnan(columns.table.values[rows, column])[folds.order]
            link = weigh(left, signal, novel[None], probe, shuffled, terms)[0]
            unit = columns.unit(self.target) / columns.unit(column)
            largest = max(abs(link.ci_low), abs(link.ci_high))
            if np.isnan(unit * largest):
                largest = (
                    np.sqrt(link.strength) + 2 / np.sqrt(shuffled.units(design.shape[1], terms))
                ) * left.std()
            yield column, Estimate(link.in_units(unit), bootstrap.draws(left[0], novel[0]) * unit, largest)

    def _design(self, plan: _Plan, controls: Controls) -> tuple[Floats, dict[int, slice]]:
        """The flexible terms, then each other column as a straight line, and where each of those lies."""
        plain = [column for column in plan.straight if column not in plan.curved]
        widths = [
            len(self.columns.basis(column)) if self.columns.is_category(column) else 1 for column in plain
        ]
        design = np.empty((len(controls.values) + sum(widths), controls.values.shape[1]))
        design[: len(controls.values)] = controls.values
        stops = len(controls.values) + np.cumsum(widths)
        blocks = {
            column: slice(stop - width, stop)
            for column, width, stop in zip(plain, widths, stops, strict=True)
        }
        for column, block in blocks.items():
            design[block] = self.columns.straight(column)[:, self.rows]
        return design, blocks


def _reorder(features: Floats, order: Ints) -> Floats:
    """In place, so that a long design is never held twice."""
    for feature in features:
        feature[:] = feature[order]
    return features


class _Bootstrap:
    """Re-estimates of θ from resampled clusters, or blocks of shuffled rows, with the learners held fixed."""

    def __init__(self, rows: int, clusters: Ints | None, rng: np.random.Generator) -> None:
        self.blocks = (np.arange(rows) if clusters is None else clusters) % _BOOTSTRAP_BLOCKS
        count = self.blocks.max() + 1
        picks = rng.integers(count, size=(DRAWS, count)) + count * np.arange(DRAWS)[:, None]
        self.weights = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape).astype(float)

    def draws(self, left: Floats, novel: Floats) -> Floats:
        above, below = (self.weights @ np.bincount(self.blocks, novel * other) for other in (left, novel))
        return above / (below + TINY)


def _median(repeats: list[Estimate]) -> Estimate:
    if len(repeats) == 1:
        return repeats[0]
    *numbers, curved = np.median([each.link for each in repeats], axis=0).tolist()
    draws = np.concatenate([each.draws[start :: len(repeats)] for start, each in enumerate(repeats)])
    return Estimate(
        Link._make([*numbers, curved > 0.5]),
        draws,
        float(np.median([each.largest_effect for each in repeats])),
    )
