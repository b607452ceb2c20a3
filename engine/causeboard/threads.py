"""Keeping BLAS to one thread while a fit runs.

Fits are many small products, and NumPy's and SciPy's thread pools spin against each other between them. That makes
a fit several times slower, and its last digits depend on the core count.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _first_found().limit(limits=1, user_api="blas"):
        yield


def one_thread() -> Any:
    """OpenMP too, for fits that run side by side. It looks again, since a learner may have loaded more libraries."""
    return _loaded_libraries().limit(limits=1)


def _loaded_libraries() -> Any:
    # SciPy has a BLAS of its own, and only the libraries that are already loaded are found.
    import scipy.linalg  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


_first_found = cache(_loaded_libraries)
