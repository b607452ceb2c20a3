"""KIKO (Assaad et al. 2019, Algorithm 1). It assumes additive noise and no hidden common causes.

One autoencoder a round stands in for every regression: knocking a column out of its input gives the
prediction of that column from the others. SKIKO is KIKO with a masking probability of 0.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from causeboard.errors import CauseboardError
from causeboard.graphs.assess import assess_order
from causeboard.graphs.published.design import Design, design
from causeboard.graphs.published.gap import gap_limits
from causeboard.graphs.published.ordering import PRUNINGS, candidate_parents, edge_positions, order_by_elimination
from causeboard.problem import Findings, Method, Problem
from causeboard.progress import Progress
from causeboard.settings import Settings, setting
from causeboard.stats.arrays import Floats
from causeboard.stats.hsic import hsic_batch

if TYPE_CHECKING:
    from causeboard.graphs.published.networks import Networks

_TRAINING_CELLS = 200_000
"""Hidden values in one batch of networks: few enough to stay in the processor's cache."""
_TESTING_ROWS = 50_000
"""Rows times tests in one call of HSIC: few enough to report progress twice a second."""
_NO_ERROR_CONTROL = (
    "The paper's gap rule does not limit false edges: a column whose scores have no gap keeps every earlier "
    "column as a parent, even an unrelated one."
)


@dataclass(frozen=True)
class SkikoSettings(Settings):
    hidden_units: int = setting(10, "Hidden units", "The width of each network's one layer.", low=1, high=200)
    epochs: int = setting(300, "Epochs", "Steps of training for each network.", low=1, high=10_000)
    learning_rate: float = setting(0.01, "Learning rate", "Adam's step size.", low=1e-5, high=1)
    split: bool = setting(True, "Split the rows", "Train on one half and test independence on the other.")
    latent: str = setting(
        "unmasked",
        "Latent for HSIC",
        "Test residuals against the hidden layer of the whole input, as the authors' program does, or of "
        "the input with the column knocked out, as their paper says.",
        choices=("unmasked", "masked"),
    )
    pruning: str = setting(
        "test",
        "Pruning",
        "Keep edges by a test with an α, or by the paper's gap in the sorted scores.",
        choices=PRUNINGS,
    )


@dataclass(frozen=True)
class KikoSettings(SkikoSettings):
    masking: float = setting(
        0.5, "Masking probability", "The chance that a training row has one column set to 0.", low=0, high=1
    )


@dataclass
class Search:
    """Algorithm 1 on one table. It keeps what the networks showed in `details`."""

    problem: Problem[SkikoSettings]
    rectified: bool
    details: dict[str, NDArray[Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._settings = self.problem.settings
        self._generator = np.random.default_rng(self.problem.seed)
        self._design = design(self.problem.table, self._settings.split, self._generator, bounded=True)

    def order(self, progress: Progress) -> list[int]:
        curves: list[NDArray[np.float32]] = []
        order, scores = order_by_elimination(partial(self._round, curves), self.problem.constraints, progress)
        self.details |= {"order_hsic": scores, "order_losses": np.reshape(curves, (-1, self._settings.epochs))}
        return order

    def pruning_scores(self, order: Sequence[int], progress: Progress) -> Floats:
        """[source, target]: how much the target's residual depends on its inputs without the source."""
        parents, data = candidate_parents(order, self.problem.constraints), self._design
        scores = np.full((len(order), len(order)), np.nan)
        curves = np.full((len(order), self._settings.epochs), np.nan, np.float32)
        size = _TRAINING_CELLS // (self._settings.hidden_units * data.fitting.shape[1])
        for targets, part in _batches(data, list(parents), size, progress):
            inputs = data.of([source for target in targets for source in parents[target]])
            wanted = [data.of([target]) for target in targets]
            reads = np.array([np.isin(inputs.owners, parents[target]) for target in targets])
            fitting = np.array([each.fitting for each in wanted])
            networks, curves[targets] = self._train(inputs, reads, fitting, 0, part.part(0, 0.5), "Pruning")
            for number, target in enumerate(targets):
                step = part.part(0.5 + number / len(targets) / 2, 0.5 + (number + 1) / len(targets) / 2)
                for sources, each in _batches(inputs, parents[target], self._tests_at_once, step):
                    each(0, "Pruning")
                    outputs = np.tile(np.arange(fitting.shape[1]), (len(sources), 1))
                    actual = wanted[number].testing
                    scores[sources, target] = self._knock_out(networks, number, inputs, sources, actual, outputs)
        self.details |= {"pruning_hsic": scores, "pruning_losses": curves}
        return scores

    @property
    def _tests_at_once(self) -> int:
        """With the unmasked latent, the tests of a call share their dearer half."""
        shared = self._settings.latent == "unmasked"
        return _TESTING_ROWS * (5 if shared else 1) // self._design.testing.shape[1]

    def _round(self, curves: list[NDArray[np.float32]], remaining: Sequence[int], progress: Progress) -> Floats:
        data = self._design.of(remaining)
        stage = f"Ordering: {len(remaining)} columns left"
        chance = self._settings.masking if isinstance(self._settings, KikoSettings) else 0
        reads = np.ones((1, len(data.owners)), bool)
        autoencoder, losses = self._train(data, reads, data.fitting[None], chance, progress.part(0, 0.7), stage)
        curves.append(losses[0])
        scores = np.empty(max(remaining) + 1)
        for columns, part in _batches(data, remaining, self._tests_at_once, progress.part(0.7, 1)):
            part(0, stage)
            outputs = np.array([np.flatnonzero(data.owners == column) for column in columns])
            scores[columns] = self._knock_out(autoencoder, 0, data, columns, data.testing, outputs)
        return scores[list(remaining)]

    def _train(
        self, data: Design, reads: NDArray[np.bool_], targets: Floats, chance: float, progress: Progress, stage: str
    ) -> tuple["Networks", NDArray[np.float32]]:
        from causeboard.graphs.published.networks import Masking, Networks

        settings, seed = self._settings, int(self._generator.integers(2**63))
        networks = Networks(reads, settings.hidden_units, targets.shape[1], self.rectified, seed)
        report: Callable[[float], None] = partial(progress, stage=stage)
        masking = Masking(chance, data.owners)
        losses = networks.train(data.fitting, targets, settings.epochs, settings.learning_rate, masking, report)
        if not np.isfinite(losses).all():
            raise CauseboardError(f"Training diverged. Lower 'learning_rate' from {settings.learning_rate:g}.")
        return networks, losses

    def _knock_out(
        self,
        networks: "Networks",
        number: int,
        data: Design,
        columns: Sequence[int],
        actual: Floats,
        outputs: NDArray[np.intp],
    ) -> Floats:
        """For each column set to 0, HSIC between the latent and the error in its row of `outputs`."""
        latent, predicted = networks.run(number, data.testing, data.owners != np.array(columns)[:, None], outputs)
        if self._settings.latent == "unmasked":
            latent, _ = networks.run(number, data.testing, np.ones((1, len(data.owners)), bool), outputs[:1])
        return hsic_batch(latent, actual[outputs].mT - predicted).statistic


def _batches(
    data: Design, columns: Sequence[int], size: int, progress: Progress
) -> Iterator[tuple[list[int], Progress]]:
    """The columns in groups of at most `size` with the same number of features, each with its progress."""
    widths, size, done = np.bincount(data.owners)[list(columns)], max(size, 1), 0
    for width in np.unique(widths):
        alike = np.array(columns)[widths == width].tolist()
        for start in range(0, len(alike), size):
            batch = alike[start : start + size]
            yield batch, progress.part(done / len(columns), (done + len(batch)) / len(columns))
            done += len(batch)


def _fit(rectified: bool, problem: Problem[SkikoSettings]) -> Findings:
    progress = problem.progress
    progress(0, "Loading PyTorch")
    search = Search(problem, rectified)
    order = search.order(progress.part(0, 0.5))
    scores = search.pruning_scores(order, progress.part(0.5, 0.75))
    findings = assess_order(replace(problem, progress=progress.part(0.75, 1)), order)
    evidence, notes = findings.evidence, findings.notes
    if problem.settings.pruning == "published":
        limits, largest = np.zeros_like(scores), np.zeros(len(scores))
        for target, sources in candidate_parents(order, problem.constraints).items():
            limits[sources, target], largest[target] = gap_limits(scores[sources, target])
        rows, columns = edge_positions(evidence, problem.table)
        evidence = evidence.assign(gap_limit=limits[rows, columns], gap_none=largest[columns])
        notes += (_NO_ERROR_CONTROL,)
    return replace(findings, evidence=evidence, details={**findings.details, **search.details}, notes=notes)


def _variant(masked: bool, rectified: bool) -> Method:
    name = f"{'' if masked else 's'}kiko-{'rt' if rectified else 'tl'}"
    layers = "leaky ReLU then tanh" if rectified else "tanh then linear"
    return Method(
        name,
        f"{name.upper()} as published",
        f"Orders the columns with a {'denoising' if masked else 'plain'} autoencoder ({layers}) and HSIC. "
        "Reliable on a few columns only.",
        "graph",
        KikoSettings if masked else SkikoSettings,
        partial(_fit, rectified),
        most_columns=200,
        most_rows=100_000,
    )


METHODS = tuple(_variant(masked, rectified) for masked in (True, False) for rectified in (True, False))
