"""The contract between the library and a method: a `Problem` goes in and `Findings` come out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

import pandas as pd
from numpy.typing import NDArray

from causeboard.knowledge import Constraints
from causeboard.progress import Progress
from causeboard.settings import Settings
from causeboard.tables.table import Table

S = TypeVar("S", bound=Settings, covariant=True)
Correction = Literal["holm", "bh", "none"]


@dataclass(frozen=True)
class Problem(Generic[S]):
    table: Table
    constraints: Constraints
    settings: S
    seed: int = 0
    progress: Progress = field(default_factory=Progress)
    outcome: int = -1
    """The outcome's position in the table, for methods that have one."""


@dataclass(frozen=True, eq=False)
class Findings:
    """Evidence for every α.

    For a graph, `evidence` has a row for each allowed pair, `source` before `target` in `order`:

    - `source`, `target`, `p_value`, `strength` (partial R²), `theta`, `ci_low`, `ci_high`
    - `direction`: "firm" or "open"; `reason`: a key of `results.wording.REASONS`
    - `curved`: a straight line misses much of the effect
    - `required`: knowledge keeps the edge at any α
    - `parent`: the source is in the set that the target's other tests are conditioned on

    For an outcome, it has a row for each other column:

    - `variable`, and as above `p_value`, `strength`, `theta`, its interval, `reason`, `curved`, `required`
    - `role`: what the column is if its link is significant; "none" where knowledge rules a link out
    - `via`: for a co-parent, the effect that it shares with the outcome; otherwise ""
    - `largest_effect`: the largest standardised effect inside the 95% interval
    - `parent`: the column is in the set that explains the outcome without its effects
    """

    evidence: pd.DataFrame
    order: tuple[str, ...] = ()
    details: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """Numeric arrays that only some methods have, such as θ re-estimates or training curves."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    help: str
    question: Literal["causes", "graph"]
    settings: type[Settings]
    fit: Callable[[Problem[Any]], Findings]
    most_columns: int
    most_rows: int | None = None
    correction: Correction = "holm"
    """The correction for many tests that a result is read with unless another is named."""
    needs_environment: bool = False
