"""Cross-fitted ridge regressions that leave out each column in turn, all from one Gram matrix a fold."""

from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from causeboard.progress import Progress
from causeboard.stats.arrays import Floats, Ints, cholesky, solve

STAGE = "Testing columns"


class Folds:
    """A random split of the rows that keeps clusters whole. Fold k is `order[slices[k]]`."""

    def __init__(self, rows: int, count: int, clusters: Ints | None, rng: np.random.Generator) -> None:
        if clusters is None:
            self.order = rng.permutation(rows)
            edges = np.linspace(0, rows, min(count, rows) + 1).astype(int)
        else:
            fold = (rng.permutation(clusters.max() + 1) % count)[clusters]
            self.order = np.argsort(fold, kind="stable")
            edges = np.append(0, np.bincount(fold).cumsum())
        self.slices = [slice(start, stop) for start, stop in pairwise(edges)]


class SharedGram:
    """With P the inverse of a training Gram matrix, a block B's residual on the other terms is P_BB⁻¹ P_B X.

    Anything else's residual without B is its residual on everything, plus its coefficients on B times that.
    So one inverse serves every column: O(n d² + d³) in place of O(n d³).
    """

    def __init__(
        self, design: Floats, response: Floats, folds: list[slice], penalty: float, progress: Progress
    ) -> None:
        """Rows are in the folds' order. The design's first term is the constant, which is not penalised."""
        self.design, self.folds = design, folds
        grams = []
        for fold in folds:
            progress(0, STAGE)
            grams.append(design[:, fold] @ design[:, fold].T)
        total = sum(grams) + np.diag(np.append(0, np.full(len(design) - 1, penalty)))
        self.precisions = []
        for gram in grams:
            progress(0, STAGE)
            self.precisions.append(solve(cholesky(total - gram), np.eye(len(design))))
        self.response, self.coefficients = response, self._coefficients(response)
        self.left = self._residuals(response, self.coefficients)

    def leave_out(self, blocks: Ints) -> tuple[Floats, Floats]:
        """Held-out residuals of the response and of each block, on the terms outside that block.

        `blocks` is (blocks, width); the results are (blocks, targets, rows) and (blocks, width, rows).
        """
        rows = self.design.shape[1]
        left, novel = np.empty((len(blocks), len(self.left), rows)), np.empty((blocks.size, rows))
        for fold, weights, coefficients in zip(self.folds, self._weights(blocks), self.coefficients, strict=True):
            np.matmul(weights.reshape(blocks.size, -1), self.design[:, fold], out=novel[:, fold])
            own = novel[:, fold].reshape(*blocks.shape, -1)
            np.einsum("tbw,bwr->btr", coefficients[:, blocks], own, out=left[:, :, fold])
        left += self.left
        return left, novel.reshape(*blocks.shape, rows)

    def leave_out_of(self, blocks: Ints, features: Floats) -> tuple[Floats, Floats]:
        """Likewise, with (blocks, features, rows) in place of the blocks' own terms."""
        flat = features.reshape(-1, features.shape[-1])
        fits: list[Floats] = []
        own_fits: list[Floats] = []
        for weights, own, others in zip(
            self._weights(blocks), self.coefficients, self._coefficients(flat), strict=True
        ):
            for found, each in ((own_fits, own[None]), (fits, others.reshape(*features.shape[:2], -1))):
                fit = each - np.take_along_axis(each, blocks[:, None], axis=2) @ weights
                found.append(fit.reshape(-1, len(self.design)))
        left = self._residuals(np.tile(self.response, (len(blocks), 1)), own_fits)
        return left.reshape(len(blocks), *self.response.shape), self._residuals(flat, fits).reshape(features.shape)

    @cached_property
    def trust(self) -> Floats:
        """1 / √(1 + leverage): what evens out held-out residuals, which are wild where a fit has to extrapolate."""
        folds = (self.design[:, fold] for fold in self.folds)
        leverages = [
            np.einsum("tr,tr->r", each @ rows, rows) for each, rows in zip(self.precisions, folds, strict=True)
        ]
        return 1 / np.sqrt(1 + np.maximum(np.concatenate(leverages), 0))

    def _weights(self, blocks: Ints) -> list[NDArray[np.floating]]:
        """For each fold, P_BB⁻¹ P_B of each block."""
        return [np.linalg.solve(each[blocks[:, :, None], blocks[:, None]], each[blocks]) for each in self.precisions]

    def _coefficients(self, features: Floats) -> list[Floats]:
        crosses = [features[:, fold] @ self.design[:, fold].T for fold in self.folds]
        total = sum(crosses)
        return [(total - cross) @ precision for cross, precision in zip(crosses, self.precisions, strict=True)]

    def _residuals(self, features: Floats, coefficients: list[Floats]) -> Floats:
        fits = np.empty_like(features)
        for each, fold in zip(coefficients, self.folds, strict=True):
            np.matmul(each, self.design[:, fold], out=fits[:, fold])
        return np.subtract(features, fits, out=fits)
