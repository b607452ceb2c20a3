"""A structural equation model, and drawing rows from it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from math import isfinite, nan
from numbers import Real

import numpy as np
import pandas as pd

from causeboard.errors import CauseboardError, unknown
from causeboard.progress import Progress, ProgressCallback
from causeboard.settings import Setting
from causeboard.simulation.expression import Expression, evaluate, slopes
from causeboard.simulation.functions import Values
from causeboard.simulation.truth import Truth

BASELINE = "baseline"
ENVIRONMENT = "environment"
"""The column that names each row's environment, in the data of a model that has several."""
MOST_CELLS = 100_000_000
ROWS = Setting(1000, "Rows", "How many rows to draw.", low=2, high=10_000_000)
SEED = Setting(0, "Seed", "The same seed draws the same rows.", low=0, high=2**63)


@contextmanager
def on_line(number: int) -> Iterator[None]:
    """Start the message of any error inside with the line that it is about."""
    try:
        yield
    except CauseboardError as error:
        raise CauseboardError(f"Line {number}: {error}") from None


@dataclass(frozen=True)
class Equation:
    expression: Expression
    line: int


@dataclass(frozen=True, eq=False)
class Simulation:
    frame: pd.DataFrame
    truth: Truth
    environment: str | None = None
    """The name of the frame's environment column, if it has one."""


@dataclass(frozen=True)
class Model:
    """Made by `equations.parse`."""

    equations: str
    environments: Mapping[str, Mapping[str, Equation]] = field(repr=False, compare=False)
    """Every equation under `BASELINE`, and under each other name those that it replaces."""
    hidden: frozenset[str] = field(repr=False, compare=False)
    order: tuple[str, ...] = field(repr=False, compare=False)
    """Causes first, hidden columns included."""

    @property
    def names(self) -> list[str]:
        """The columns of the data, as they were written."""
        return [name for name in self.environments[BASELINE] if name not in self.hidden]

    @cached_property
    def truth(self) -> Truth:
        return self._truth({})

    @property
    def outcome(self) -> str:
        """A column worth asking about: of those that cause nothing, the one with the most causes."""
        causes = {source for source, _ in self.truth.edges}
        last = [name for name in reversed(self.names) if name not in causes]
        return max(last, key=Counter(target for _, target in self.truth.edges).__getitem__)

    def sample(
        self,
        rows: int,
        seed: int = 0,
        *,
        interventions: Mapping[str, float] | None = None,
        shuffle: bool = True,
        standardise: bool = False,
        progress: ProgressCallback | None = None,
    ) -> Simulation:
        """Draw `rows` rows, shared evenly among the environments.

        `interventions` sets columns to values, in the model's own units. Each column has its own stream of
        noise, so the same seed with and without an intervention gives the same individuals.
        """
        rows, seed = ROWS.checked("rows", rows), SEED.checked("seed", seed)
        fixed = self._checked(interventions or {})
        if rows * len(self.order) > MOST_CELLS:
            most = MOST_CELLS // len(self.order)
            raise CauseboardError(f"A model of {len(self.order):,} columns gives at most {most:,} rows.")
        names = self.names
        if shuffle:
            names = [names[index] for index in np.random.default_rng(seed).permutation(len(names))]
        environments = np.arange(rows) * len(self.environments) // rows
        values = np.empty((rows, len(names)), order="F")
        for index in range(len(self.environments)):
            start, stop = np.searchsorted(environments, [index, index + 1])
            part = Progress(progress, start / rows, stop / rows)
            columns = self._draw(index, int(stop - start), seed, fixed, part)
            for position, name in enumerate(names):
                values[start:stop, position] = columns.pop(name)
        truth = self._truth(fixed) if fixed else self.truth
        if standardise:
            truth = truth.in_units(dict(zip(names, _standardise(values), strict=True)))
        frame = pd.DataFrame(values, columns=names, copy=False)
        if len(self.environments) == 1:
            return Simulation(frame, truth)
        frame[ENVIRONMENT] = pd.Categorical.from_codes(environments, pd.Index(list(self.environments)))
        return Simulation(frame, truth, ENVIRONMENT)

    def _checked(self, interventions: Mapping[str, float]) -> dict[str, float]:
        for name, value in interventions.items():
            if name not in self.order:
                raise unknown("column", name, self.order)
            if not isinstance(value, Real) or not isfinite(value):
                raise CauseboardError(f"'{name}' can only be set to a number, not to {value!r}.")
        return {name: float(value) for name, value in interventions.items()}

    def _draw(
        self, environment: int, rows: int, seed: int, fixed: dict[str, float], progress: Progress
    ) -> dict[str, Values]:
        equations = {**self.environments[BASELINE], **list(self.environments.values())[environment]}
        streams = {name: index for index, name in enumerate(equations)}
        columns: dict[str, Values] = {}
        for done, name in enumerate(self.order):
            progress(done / len(self.order), "Drawing the rows")
            generator = np.random.default_rng([seed, 1 + environment, streams[name]])
            with on_line(equations[name].line):
                expression = fixed.get(name, equations[name].expression)
                columns[name] = evaluate(expression, columns, rows, generator)
                if not np.isfinite(columns[name]).all():
                    raise CauseboardError(
                        f"'{name}' has no finite value in some rows. Look for a division by zero, a huge "
                        "power, or the root or logarithm of a negative number."
                    )
        return columns

    def _slopes(self, name: str) -> dict[str, float]:
        """The slope on each direct cause; NaN if it is curved or differs between environments."""
        versions = [slopes(each[name].expression) for each in self.environments.values() if name in each]
        causes = dict.fromkeys(cause for version in versions for cause in version)
        found = {cause: {version.get(cause, 0.0) for version in versions} for cause in causes}
        return {cause: values.pop() if len(values) == 1 else nan for cause, values in found.items()}

    def _truth(self, fixed: Mapping[str, float]) -> Truth:
        """The graph among the visible columns. A path through hidden columns alone is an edge."""
        visible: dict[str, dict[str, float]] = {}
        unseen: dict[str, set[str]] = {}
        for name in self.order:
            visible[name], unseen[name] = {}, set()
            for cause, theta in ({} if name in fixed else self._slopes(name)).items():
                if cause in self.hidden and cause not in fixed:
                    unseen[name] |= {cause, *unseen[cause]}
                for source, step in (visible[cause] if cause in self.hidden else {cause: 1.0}).items():
                    visible[name][source] = visible[name].get(source, 0.0) + step * theta
        names = self.names
        edges = {(source, name): theta for name in names for source, theta in visible[name].items()}
        exposed = [name for name in names if unseen[name]]
        return Truth(
            tuple(names),
            tuple(edges),
            {edge: theta for edge, theta in edges.items() if isfinite(theta)},
            tuple((one, other) for one, other in combinations(exposed, 2) if unseen[one] & unseen[other]),
        )


def _standardise(values: Values) -> list[float]:
    """Give each column that varies mean 0 and spread 1, in place, and return the old spreads."""
    spreads = []
    for column in values.T:
        spreads.append(float(column.std()) if np.ptp(column) else 1.0)
        if np.ptp(column):
            column -= column.mean()
            column /= spreads[-1]
    return spreads
