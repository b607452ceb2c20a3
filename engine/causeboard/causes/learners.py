"""Learners with no shared Gram matrix: each is fitted again for every candidate and fold."""

import warnings
from typing import Any

import numpy as np

from causeboard.errors import CauseboardError
from causeboard.parallel import item_progress
from causeboard.stats.arrays import Floats, Ints

_LANDMARKS = 200
"""The rank of the kernel. With no more training rows than this, it is exact."""


def regressor(learner: Any, penalty: float, seed: int) -> Any:
    """The scikit-learn regressor that a `learner` setting stands for, able to fit several targets at once."""
    from sklearn.base import clone
    from sklearn.ensemble import HistGradientBoostingRegressor
    from sklearn.kernel_approximation import Nystroem
    from sklearn.linear_model import Ridge
    from sklearn.multioutput import MultiOutputRegressor
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.preprocessing import FunctionTransformer

    if learner == "kernel-ridge":
        # An RBF kernel alone shrinks straight effects, and what it leaves of them shows up in other columns.
        kernel = make_union(Nystroem(n_components=_LANDMARKS, random_state=seed), FunctionTransformer())
        return make_pipeline(kernel, Ridge(alpha=penalty))
    if learner == "boosting":
        learner = HistGradientBoostingRegressor(
            max_iter=60, learning_rate=0.15, max_depth=3, max_bins=63, l2_regularization=penalty
        )
    model = clone(learner, safe=False)
    parameters = model.get_params() if hasattr(model, "get_params") else {}
    unseeded = {name: seed for name, value in parameters.items() if name.endswith("random_state") and value is None}
    return MultiOutputRegressor(model.set_params(**unseeded) if unseeded else model)


def held_out_residuals(
    model: Any, design: Floats, response: Floats, folds: list[slice], block: Ints
) -> tuple[Floats, Floats]:
    """The outcome's and one block's residuals on the rest of the design, each fold predicted from the others."""
    from sklearn.base import clone

    others = np.delete(design, block, axis=0).T
    targets = np.concatenate([response, design[block]]).T
    residuals = np.empty_like(targets)
    for done, fold in enumerate(folds):
        item_progress()(done / len(folds), "Fitting learners")
        fresh = clone(model)
        try:
            with warnings.catch_warnings(action="ignore"):
                fresh.fit(np.delete(others, fold, axis=0), np.delete(targets, fold, axis=0))
            residuals[fold] = targets[fold] - fresh.predict(others[fold])
        except (ValueError, TypeError) as error:
            reason = " ".join(str(error).split())
            raise CauseboardError(f"The learner could not be fitted ({reason}). Use a regressor, or 'auto'.") from error
    return residuals.T[: len(response)], residuals.T[len(response) :]
