"""How far every subset of columns is from invariance, from one Gram matrix an environment."""

from collections.abc import Iterator, Sequence

import numpy as np

from causeboard.progress import Progress
from causeboard.stats.arrays import TINY, Floats, Ints

_BATCH_CELLS = 500_000


def screen(grams: Floats, widths: Sequence[int], with_variances: bool, progress: Progress) -> tuple[Floats, Floats]:
    """For each subset, by its bit mask: its largest z-score against invariance, and its squared error.

    `grams` is (environments, features, features), over the constant 1, the columns, which have `widths`
    features each, and the outcome.
    """
    pooled, counts = grams.sum(axis=0), grams[:, 0, 0]
    distances, errors = np.empty((2, 2 ** len(widths)))
    centred = _partial_out(np.eye(len(pooled))[None], pooled)
    done = 0
    for masks, weights in _residuals(np.zeros(1, np.intp), centred, widths, 1, pooled):
        sums = weights @ grams[:, 0].T
        squares = np.column_stack([np.einsum("sf,sf->s", weights @ gram, weights) for gram in grams])
        errors[masks] = squares.sum(axis=1)
        mean, variance = _moments(sums, squares, counts)
        rest = counts.sum() - counts
        rest_mean, rest_variance = _moments(-sums, errors[masks, None] - squares, rest)
        scores = np.abs(mean - rest_mean) / np.sqrt(variance / counts + rest_variance / rest)
        if with_variances:
            spread = np.sqrt(2 / (counts - 1) + 2 / (rest - 1))
            scores = np.maximum(scores, np.abs(np.log(variance / rest_variance)) / spread)
        distances[masks] = scores.max(axis=1)
        done += len(masks)
        progress(done / len(errors), f"Searching {len(errors):,} subsets")
    return distances, np.maximum(errors, TINY)


def _moments(sums: Floats, squares: Floats, counts: Floats) -> tuple[Floats, Floats]:
    return sums / counts, np.maximum((squares - sums**2 / counts) / (counts - 1), TINY)


def _residuals(
    masks: Ints, rest: Floats, widths: Sequence[int], bit: int, gram: Floats
) -> Iterator[tuple[Ints, Floats]]:
    """Batches of subsets, each with the weights on the features that make up the outcome's residual.

    `rest[s]` holds such weights for the residual, given subset s, of each feature not yet decided. Each
    column doubles the batch by one Gram-Schmidt step, which is far cheaper than a regression a subset.
    """
    if not widths:
        yield masks, rest[:, 0]
    elif rest.size > _BATCH_CELLS and len(rest) > 1:
        for half in (slice(len(rest) // 2), slice(len(rest) // 2, None)):
            yield from _residuals(masks[half], rest[half], widths, bit, gram)
    else:
        including = rest
        for _ in range(widths[0]):
            including = _partial_out(including, gram)
        both = np.concatenate([rest[:, widths[0] :], including])
        yield from _residuals(np.concatenate([masks, masks | bit]), both, widths[1:], 2 * bit, gram)


def _partial_out(rest: Floats, gram: Floats) -> Floats:
    """The other features without what the first explains. A redundant first feature explains nothing."""
    first, others = rest[:, 0], rest[:, 1:]
    products = np.einsum("srf,sf->sr", rest, first @ gram)
    norms = np.where(products[:, :1] > 1e-10 * gram[0, 0], products[:, :1], np.inf)
    return others - (products[:, 1:] / norms)[:, :, None] * first[:, None]
