"""Learners with no Gram matrix to share: each is fitted again for every candidate."""

import warnings
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from causeboard.causes.crossfit import STAGE, SharedGram
from causeboard.errors import CauseboardError
from causeboard.parallel import item_progress
from causeboard.progress import Progress
from causeboard.stats.arrays import Floats, Ints

_LANDMARKS = 200
"""The rank of the kernel."""
_ROWS_AT_ONCE = 5000

Learner = Callable[[Floats, Floats, list[slice], Progress], Floats]
"""From inputs and targets, each (features, rows), to the targets' residuals, each fold predicted from the others."""


def learner_of(chosen: Any, penalty: float, seed: int) -> Learner:
    """What a `learner` setting stands for."""
    from sklearn.base import clone

    if chosen == "kernel-ridge":
        return partial(_kernel_ridge, penalty, seed)
    if chosen == "boosting":
        from sklearn.ensemble import HistGradientBoostingRegressor

        chosen = HistGradientBoostingRegressor(
            max_iter=60, learning_rate=0.15, max_depth=3, max_bins=63, l2_regularization=penalty
        )
    model = clone(chosen, safe=False)
    parameters = model.get_params() if hasattr(model, "get_params") else {}
    unseeded = {name: seed for name, value in parameters.items() if name.endswith("random_state") and value is None}
    return partial(_regressor, model.set_params(**unseeded) if unseeded else model)


def held_out_residuals(
    learner: Learner, design: Floats, response: Floats, folds: list[slice], block: Ints
) -> tuple[Floats, Floats]:
    """The outcome's and one block's residuals on the rest of the design."""
    targets = np.concatenate([response, design[block]])
    with warnings.catch_warnings(action="ignore"):
        residuals = learner(np.delete(design, block, axis=0), targets, folds, item_progress())
    return residuals[: len(response)], residuals[len(response) :]


def _kernel_ridge(
    penalty: float, seed: int, inputs: Floats, targets: Floats, folds: list[slice], progress: Progress
) -> Floats:
    """The inputs enter too. An RBF kernel alone shrinks straight effects, which then show up in other columns."""
    from sklearn.kernel_approximation import Nystroem

    count, rows = inputs.shape
    kernel = Nystroem(n_components=_LANDMARKS, random_state=seed).fit(inputs.T)
    design = np.empty((count + len(kernel.components_), rows))
    design[:count] = inputs
    for start in range(0, rows, _ROWS_AT_ONCE):
        progress(0.7 * start / rows, STAGE)
        some = slice(start, start + _ROWS_AT_ONCE)
        design[count:, some] = kernel.transform(inputs[:, some].T).T
    return SharedGram(design, targets, folds, penalty, progress.at(0.7)).left


def _regressor(model: Any, inputs: Floats, targets: Floats, folds: list[slice], progress: Progress) -> Floats:
    from sklearn.base import clone

    residuals, fits = np.empty_like(targets), list(product(folds, range(len(targets))))
    for done, (fold, target) in enumerate(fits):
        progress(done / len(fits), STAGE)
        fresh = clone(model)
        try:
            fresh.fit(np.delete(inputs.T, fold, axis=0), np.delete(targets[target], fold))
            residuals[target, fold] = targets[target, fold] - np.ravel(fresh.predict(inputs.T[fold]))
        except (ValueError, TypeError) as error:
            reason = " ".join(str(error).split())
            raise CauseboardError(f"The learner could not be fitted ({reason}). Use a regressor, or 'auto'.") from error
    return residuals
