"""ANM-pHSIC (Mooij et al. 2009), the baseline of the KIKO paper. It assumes what KIKO does.

Each regression is a Gaussian process of its own, and dependence is the p-value of HSIC.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causeboard.graphs.assess import assess_order
from causeboard.graphs.published.design import design
from causeboard.graphs.published.gaussian_process import predict
from causeboard.graphs.published.ordering import PRUNINGS, candidate_parents, edge_positions, order_by_elimination
from causeboard.problem import Findings, Method, Problem
from causeboard.progress import Progress
from causeboard.settings import Settings, setting
from causeboard.stats.arrays import Floats
from causeboard.stats.hsic import hsic_test


@dataclass(frozen=True)
class AnmSettings(Settings):
    pruning: str = setting(
        "test",
        "Pruning",
        "Keep edges by a test with a live α, or by the published rule: drop each parent without which the "
        "residual is still independent.",
        choices=PRUNINGS,
    )
    level: float = setting(
        0.05, "Independence level", "The level of the HSIC tests in the published rule.", low=1e-10, high=0.5
    )


@dataclass
class Search:
    """Both steps on one table. It keeps the tests' results in `details`."""

    problem: Problem[AnmSettings]
    split: bool
    details: dict[str, NDArray[Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        generator = np.random.default_rng(self.problem.seed)
        self._design = design(self.problem.table, self.split, generator, bounded=False)

    def order(self, progress: Progress) -> list[int]:
        order, self.details["order_surprise"] = order_by_elimination(self._round, self.problem.constraints, progress)
        return order

    def pruning_scores(self, order: Sequence[int], progress: Progress) -> Floats:
        """[source, target]: −log₁₀ p of the residual without the source, against the parents still kept."""
        scores = np.full((len(order), len(order)), np.nan)
        candidates = candidate_parents(order, self.problem.constraints)
        done, total = 0, sum(map(len, candidates.values()))
        for target, parents in candidates.items():
            for source in tuple(parents):
                others = [parent for parent in parents if parent != source]
                scores[source, target] = self._surprise(target, others, parents, progress, done / total, "Pruning")
                if not self.keeps(scores[source, target]) and not self.problem.constraints.required[source, target]:
                    parents.remove(source)
                done += 1
        self.details["pruning_surprise"] = scores
        return scores

    def keeps(self, scores: Any) -> Any:
        return scores > -log(self.problem.settings.level, 10)

    def _round(self, remaining: Sequence[int], progress: Progress) -> Floats:
        stage, scores = f"Ordering: {len(remaining)} columns left", np.empty(len(remaining))
        for number, target in enumerate(remaining):
            others = [column for column in remaining if column != target]
            scores[number] = self._surprise(target, others, others, progress, number / len(remaining), stage)
        return scores

    def _surprise(
        self, target: int, inputs: list[int], against: list[int], progress: Progress, done: float, stage: str
    ) -> float:
        """−log₁₀ p of the test that the residual of `target` on `inputs` is independent of `against`."""
        progress(done, stage)
        given, wanted = self._design.of(inputs), self._design.of([target])
        predicted = predict(given.fitting.T, wanted.fitting.T, given.testing.T, partial(progress, done, stage))
        return -hsic_test(self._design.of(against).testing.T, wanted.testing.T - predicted).log_p / log(10)


def _fit(split: bool, problem: Problem[AnmSettings]) -> Findings:
    progress, published = problem.progress, problem.settings.pruning == "published"
    search = Search(problem, split)
    order = search.order(progress.part(0, 0.5 if published else 0.95))
    scores = search.pruning_scores(order, progress.part(0.5, 0.95)) if published else None
    findings = assess_order(replace(problem, progress=progress.part(0.95, 1)), order)
    evidence = findings.evidence
    if scores is not None:
        evidence = evidence.assign(published_kept=search.keeps(scores[edge_positions(evidence, problem.table)]))
    return replace(findings, evidence=evidence, details={**findings.details, **search.details})


METHODS = tuple(
    Method(
        name,
        title,
        f"The KIKO paper's baseline: a Gaussian process for every regression, {rows}. Slow on many columns.",
        "graph",
        AnmSettings,
        partial(_fit, split),
        most_columns=30,
        most_rows=10_000,
    )
    for name, title, rows, split in (
        ("anm-phsic", "ANM-pHSIC", "fitted on one half of the rows and tested on the other", True),
        ("anm-phsic-r", "ANM-pHSIC(R)", "fitted and tested on the same rows", False),
    )
)
