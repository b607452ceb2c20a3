import doubleml
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, Ridge

import causeboard as cb
from causeboard.causes.crossfit import Folds, SharedGram
from causeboard.progress import Progress


def test_one_gram_matrix_gives_every_held_out_ridge_residual():
    rng = np.random.default_rng(0)
    design = np.concatenate([np.ones((1, 120)), rng.normal(size=(6, 120)).cumsum(axis=0)])
    response, features = rng.normal(size=(2, 120)) + design[2], rng.normal(size=(2, 3, 120))
    folds, blocks = Folds(120, 4, None, rng).slices, np.array([[1, 2], [4, 6]])

    def slowly(targets, block):
        others, residuals = np.delete(design, [0, *block], axis=0).T, np.empty_like(targets)
        for fold in folds:
            model = Ridge(alpha=3.0).fit(np.delete(others, fold, axis=0), np.delete(targets.T, fold, axis=0))
            residuals[:, fold] = targets[:, fold] - model.predict(others[fold]).T
        return residuals

    shared = SharedGram(design, response, folds, 3.0, Progress())
    (left, novel), (left_again, new) = shared.leave_out(blocks), shared.leave_out_of(blocks, features)
    for index, block in enumerate(blocks):
        assert left[index] == pytest.approx(slowly(response, block), abs=1e-6)
        assert left_again[index] == pytest.approx(slowly(response, block), abs=1e-6)
        assert novel[index] == pytest.approx(slowly(design[block], block), abs=1e-6)
        assert new[index] == pytest.approx(slowly(features[index], block), abs=1e-6)


def test_theta_and_its_standard_error_agree_with_doubleml_on_the_same_folds():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(2000, 4)).cumsum(axis=1) * [1, 10, 0.1, 3], columns=list("abcd"))
    frame["y"] = frame["a"] - 0.2 * frame["b"] + rng.normal(size=2000) * (1 + frame["a"].abs())
    result = cb.find_causes(frame, "y", learner="linear", outcome_is_last=True, regularisation=1e-6, seed=7)
    ours = result.table().set_index("variable").loc[list("abcd")]

    folds = Folds(2000, 5, None, np.random.default_rng([7, 0]))
    data = doubleml.DoubleMLData(frame, "y", list("abcd"))
    theirs = doubleml.DoubleMLPLR(data, LinearRegression(), LinearRegression(), draw_sample_splitting=False)
    theirs.set_sample_splitting([(np.delete(folds.order, fold), folds.order[fold]) for fold in folds.slices])
    theirs.fit()
    assert ours["theta"].to_numpy() == pytest.approx(theirs.coef, rel=1e-5)
    assert ((ours["ci_high"] - ours["ci_low"]) / (2 * 1.96)).to_numpy() == pytest.approx(theirs.se, rel=3e-3)


def test_folds_keep_clusters_whole():
    clusters = np.repeat(np.arange(20), 7)
    folds = Folds(140, 5, clusters, np.random.default_rng(0))
    assert sorted(folds.order) == list(range(140))
    assert [len(set(clusters[folds.order[fold]])) for fold in folds.slices] == [4] * 5
