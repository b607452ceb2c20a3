"""What a published method saw on its way, as tables with names, ready to plot."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causeboard.graphs.published.gap import gap_limits
from causeboard.results.refits import survives

if TYPE_CHECKING:
    from causeboard.results.result import Result


@dataclass(frozen=True, eq=False)
class Diagnostics:
    score_label: str
    """What `score` is in both tables: HSIC for KIKO, −log₁₀ p of HSIC for ANM-pHSIC."""
    rounds: pd.DataFrame
    """`round` from 1, `column`, `score`, and `removed` for the column that the round put last."""
    pruning: pd.DataFrame
    """`target`, `source`, `score`, rising within each target, and `kept` by the published rule.

    For KIKO, `threshold` is a score inside the target's gap, or NaN if it has none at this factor. ANM-pHSIC
    has rows only with `pruning="published"`, and its `threshold` is the level of its tests.
    """
    training: pd.DataFrame
    """`step` ("ordering" or "pruning"), `network`, `epoch` from 1 and `loss`. Empty for ANM-pHSIC."""


def diagnostics(result: "Result", gap: float = 2.0) -> Diagnostics | None:
    """The diagnostics of a published graph method, and `None` for any other."""
    details, names, order = result.findings.details, result.data.names, result.findings.order
    if "order_hsic" in details:
        rounds = [f"Round {number}" for number in range(1, len(names))]
        curves = [
            _curves("ordering", rounds, details["order_losses"]),
            _curves("pruning", names, details["pruning_losses"]),
        ]
        pruning = _with_gaps(_pruning(details["pruning_hsic"], names, order), gap)
        training = pd.concat(curves, ignore_index=True)
        return Diagnostics("HSIC", _rounds(details["order_hsic"], names, order), pruning, training)
    if "order_surprise" in details:
        threshold = -np.log10(result.question.settings.values()["level"])
        pruning = _pruning(details.get("pruning_surprise", np.empty((0, 0))), names, order)
        return Diagnostics(
            "−log₁₀ p of HSIC",
            _rounds(details["order_surprise"], names, order),
            pruning.assign(kept=pruning["score"] > threshold, threshold=threshold),
            _curves("ordering", [], np.empty((0, 0))),
        )
    return None


def _cells(matrix: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[Any]]:
    rows, columns = np.nonzero(~np.isnan(matrix))
    return rows, columns, matrix[rows, columns]


def _rounds(scores: NDArray[Any], names: list[str], order: tuple[str, ...]) -> pd.DataFrame:
    rounds, columns, values = _cells(scores)
    labels = np.array(names, object)[columns]
    removed = labels == np.array(order[::-1], object)[rounds]
    return pd.DataFrame({"round": rounds + 1, "column": labels, "score": values, "removed": removed})


def _curves(step: str, networks: list[str], losses: NDArray[Any]) -> pd.DataFrame:
    numbers, epochs, values = _cells(losses)
    labels = np.array(networks, object)[numbers]
    return pd.DataFrame({"step": step, "network": labels, "epoch": epochs + 1, "loss": values})


def _pruning(scores: NDArray[Any], names: list[str], order: tuple[str, ...]) -> pd.DataFrame:
    sources, targets, values = _cells(scores)
    labels = np.array(names, object)
    table = pd.DataFrame({"target": labels[targets], "source": labels[sources], "score": values})
    return table.iloc[np.lexsort((values, pd.Index(order).get_indexer(labels[targets])))].reset_index(drop=True)


def _with_gaps(pruning: pd.DataFrame, gap: float) -> pd.DataFrame:
    limits = pruning.groupby("target")["score"].transform(lambda scores: gap_limits(scores.to_numpy())[0])
    largest = limits.groupby(pruning["target"]).transform("max")
    keeps = survives(gap, limits, largest)
    above = pruning["score"].where(keeps).groupby(pruning["target"]).transform("min")
    below = pruning["score"].mask(keeps).groupby(pruning["target"]).transform("max")
    return pruning.assign(kept=keeps, threshold=np.sqrt(above * below))
