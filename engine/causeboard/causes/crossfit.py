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
    """With P the inverse of a training Gram matrix, a block B's residual on the other features is P_BB⁻¹ P_B X.

    The outcome's residual without B is its residual on everything plus B's coefficients times that. So one
    inverse serves every column: O(n d² + d³) in place of O(n d³).
    """

    def __init__(self, design: Floats, response: Floats, folds: Folds, penalty: float) -> None:
        """Rows are in the folds' order. The design's first feature is the constant, which is not penalised."""
        self.design, self.slices = design, folds.slices
        grams = [design[:, fold] @ design[:, fold].T for fold in self.slices]
        total = sum(grams) + np.diag(np.append(0, np.full(len(design) - 1, penalty)))
        self.precisions = [solve(cholesky(total - gram), np.eye(len(design))) for gram in grams]
        self.coefficients = self._coefficients(response)
        self.left = self._subtract(response, self.coefficients)

    def residuals(self, features: Floats) -> Floats:
        """Held-out residuals of other features on the whole design."""
        return self._subtract(features, self._coefficients(features))

    def leave_out(self, blocks: list[slice]) -> list[tuple[Floats, Floats]]:
        """For each block of the design, the outcome's and the block's held-out residuals on the rest."""
        edges = np.cumsum([0, *(block.stop - block.start for block in blocks)])
        novel = np.empty((edges[-1], self.design.shape[1]))
        for fold, precision in zip(self.slices, self.precisions, strict=True):
            weights = [_own_solve(precision[block, block], precision[block]) for block in blocks]
            np.matmul(np.concatenate(weights), self.design[:, fold], out=novel[:, fold])
        pairs = []
        for block, (start, stop) in zip(blocks, pairwise(edges), strict=True):
            outcome = self.left.copy()
            for fold, coefficients in zip(self.slices, self.coefficients, strict=True):
                outcome[:, fold] += np.dot(coefficients[:, block], novel[start:stop, fold])
            pairs.append((outcome, novel[start:stop]))
        return pairs

    def _coefficients(self, features: Floats) -> list[Floats]:
        crosses = [features[:, fold] @ self.design[:, fold].T for fold in self.slices]
        total = sum(crosses)
        return [
            (total - cross) @ precision for cross, precision in zip(crosses, self.precisions, strict=True)
        ]

    def _subtract(self, features: Floats, coefficients: list[Floats]) -> Floats:
        fits = [each @ self.design[:, fold] for each, fold in zip(coefficients, self.slices, strict=True)]
        return features - np.concatenate(fits, axis=1)


def _own_solve(corner: Floats, rows: Floats) -> Floats:
    return rows / corner if len(corner) == 1 else np.linalg.solve(corner, rows)
