"""Learners with no shared Gram matrix: each is fitted again for every candidate and fold."""

import warnings
from typing import Any

import numpy as np

from causeboard.errors import CauseboardError
from causeboard.parallel import item_progress
from causeboard.stats.arrays import Floats

_EXACT_KERNEL_ROWS = 600
_LANDMARKS = 300


def regressor(learner: Any, rows: int, penalty: float, seed: int) -> Any:
    """The scikit-learn regressor that a `learner` setting stands for, able to fit several targets at once."""
    from sklearn.base import clone
    from sklearn.ensemble import HistGradientBoostingRegressor
    from sklearn.kernel_approximation import Nystroem
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.linear_model import Ridge
    from sklearn.multioutput import MultiOutputRegressor
    from sklearn.pipeline import make_pipeline

    if not isinstance(learner, str):
        model = clone(learner, safe=False)
        parameters = model.get_params() if hasattr(model, "get_params") else {}
        unseeded = {
            name: seed
            for name, value in parameters.items()
            if name.endswith("random_state") and value is None
        }
        return MultiOutputRegressor(model.set_params(**unseeded) if unseeded else model)
    if learner == "boosting":
        trees = HistGradientBoostingRegressor(
            max_iter=60,
            learning_rate=0.15,
            max_depth=3,
            max_bins=63,
            l2_regularization=penalty,
            random_state=seed,
        )
        return MultiOutputRegressor(trees)
    if rows <= _EXACT_KERNEL_ROWS:
        return KernelRidge(kernel="rbf", alpha=penalty)
    return make_pipeline(Nystroem(n_components=_LANDMARKS, random_state=seed), Ridge(alpha=penalty))


def held_out_residuals(
    model: Any, design: Floats, response: Floats, folds: list[slice], block: slice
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
            raise CauseboardError(
                f"The learner could not be fitted ({reason}). Use a regressor, or 'auto'."
            ) from error
    return residuals.T[: len(response)], residuals.T[len(response) :]
