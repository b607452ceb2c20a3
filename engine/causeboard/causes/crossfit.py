"""Cross-fitted ridge regressions that leave out each column in turn, all from one Gram matrix a fold."""

from itertools import pairwise

import numpy as np

from causeboard.stats.arrays import Floats, Ints, cholesky, solve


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

    def __init__(self, design: Floats, response: Floats, folds: list[slice], penalty: float) -> None:
        """Rows are in the folds' order. The design's first term is the constant, which is not penalised."""
        self.design, self.folds = design, folds
        grams = [design[:, fold] @ design[:, fold].T for fold in folds]
        total = sum(grams) + np.diag(np.append(0, np.full(len(design) - 1, penalty)))
        self.precisions = [solve(cholesky(total - gram), np.eye(len(design))) for gram in grams]
        self.response, self.coefficients = response, self._coefficients(response)
        self.left = self._residuals(response, self.coefficients)

    def leave_out_each(self, blocks: Ints) -> tuple[Floats, Floats]:
        """Held-out residuals of the response and of each block, on the terms outside that block.

        `blocks` is (blocks, width); the results are (blocks, targets, rows) and (blocks, width, rows).
        """
        rows = self.design.shape[1]
        left, novel = np.empty((len(blocks), len(self.left), rows)), np.empty((blocks.size, rows))
        for fold, precision, coefficients in zip(self.folds, self.precisions, self.coefficients, strict=True):
            weights = np.linalg.solve(precision[blocks[:, :, None], blocks[:, None]], precision[blocks])
            np.matmul(weights.reshape(blocks.size, -1), self.design[:, fold], out=novel[:, fold])
            own = novel[:, fold].reshape(*blocks.shape, -1)
            np.einsum("tbw,bwr->btr", coefficients[:, blocks], own, out=left[:, :, fold])
        left += self.left
        return left, novel.reshape(*blocks.shape, rows)

    def leave_out(self, block: Ints, features: Floats) -> tuple[Floats, Floats]:
        """Held-out residuals of the response and of any other features, on the terms outside one block."""
        fits = []
        for precision, own, others in zip(
            self.precisions, self.coefficients, self._coefficients(features), strict=True
        ):
            both = np.concatenate([own, others])
            fits.append(both - both[:, block] @ np.linalg.solve(precision[block[:, None], block], precision[block]))
        residuals = self._residuals(np.concatenate([self.response, features]), fits)
        return residuals[: len(self.response)], residuals[len(self.response) :]

    def _coefficients(self, features: Floats) -> list[Floats]:
        crosses = [features[:, fold] @ self.design[:, fold].T for fold in self.folds]
        total = sum(crosses)
        return [(total - cross) @ precision for cross, precision in zip(crosses, self.precisions, strict=True)]

    def _residuals(self, features: Floats, coefficients: list[Floats]) -> Floats:
        fits = np.empty_like(features)
        for each, fold in zip(coefficients, self.folds, strict=True):
            np.matmul(each, self.design[:, fold], out=fits[:, fold])
        return np.subtract(features, fits, out=fits)
