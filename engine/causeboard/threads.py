"""Where a fit's threads go: to the parts of a long table, and not to BLAS.

Fits are many small products, and NumPy's and SciPy's thread pools spin against each other between them. That makes
a fit several times slower, and its last digits depend on the core count.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from threading import Event
from typing import Any, TypeVar

from causeboard.progress import Progress

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

TICK_SECONDS = 0.1
_MOST_THREADS = 8
"""More would wait for Python's lock, and each holds a part in memory."""
_THREADS: ContextVar[int | None] = ContextVar("threads", default=None)


@contextmanager
def thread_limit(threads: int | None) -> Iterator[None]:
    token = _THREADS.set(min(filter(None, (threads, _THREADS.get())), default=None))
    try:
        yield
    finally:
        _THREADS.reset(token)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """`in_threads` gets the threads that BLAS had, so OMP_NUM_THREADS and the like still hold."""
    blas = _first_found().select(user_api="blas")
    allowed = min((library["num_threads"] for library in blas.info()), default=os.cpu_count())
    with blas.limit(limits=1), thread_limit(allowed):
        yield


def one_thread() -> Any:
    """OpenMP too, for fits that run side by side. It looks again, since a learner may have loaded more libraries."""
    return _loaded_libraries().limit(limits=1)


def in_threads(
    work: Callable[[Item, Progress], Outcome], items: Sequence[Item], progress: Progress, stage: str
) -> Iterator[Outcome]:
    """`work(item, its progress)` for every item, in order. The callback is only ever called from this thread."""
    count = min(_THREADS.get() or 1, len(items), _MOST_THREADS)
    if count < 2:
        for done, item in enumerate(items):
            yield work(item, progress.part(done / len(items), (done + 1) / len(items)))
        return
    stopped = Event()
    with ThreadPoolExecutor(count) as pool:
        waiting = [pool.submit(work, item, Progress(lambda *_: not stopped.is_set())) for item in items]
        try:
            while waiting:
                progress(1 - len(waiting) / len(items), stage)
                if wait(waiting[:1], TICK_SECONDS).done:
                    yield waiting.pop(0).result()
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)


def _loaded_libraries() -> Any:
    # SciPy has a BLAS of its own, and only the libraries that are already loaded are found.
    import scipy.linalg  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


_first_found = cache(_loaded_libraries)
