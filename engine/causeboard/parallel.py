"""Independent fits on the local cores or on a Dask cluster, with the same numbers either way."""

import math
import multiprocessing
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, partial
from numbers import Integral

from causeboard.cluster import on_cluster
from causeboard.errors import CauseboardError
from causeboard.progress import Progress
from causeboard.threads import TICK_SECONDS, Item, Outcome, one_thread, thread_limit

_IMPORT_SECONDS = 1.0
"""What the first fit in a process may spend on imports, and so does not foretell of the next."""
_COLD_START_SECONDS, _WARM_START_SECONDS = 2.5, 0.3
_IDLE_SECONDS = 300
"""How long local workers wait for more work before they exit."""


@dataclass(frozen=True)
class _Workers:
    count: int | None = None
    scheduler: str | None = None


@dataclass
class _LocalPool:
    """joblib keeps one pool for the whole process, and cancelling kills it, so runs take turns."""

    turn: threading.Lock = field(default_factory=threading.Lock)
    last_used: float = -math.inf

    def start_seconds(self) -> float:
        is_warm = time.monotonic() - self.last_used < _IDLE_SECONDS
        return _WARM_START_SECONDS if is_warm else _COLD_START_SECONDS


_POOL = _LocalPool()
_WORKERS: ContextVar[_Workers | None] = ContextVar("workers", default=None)
_ITEM_PROGRESS: ContextVar[Progress | None] = ContextVar("item_progress", default=None)


@contextmanager
def using(workers: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Inside this block, use at most `workers` local cores, or the Dask scheduler at an address."""
    if workers is not None and (not isinstance(workers, Integral) or workers < 1):
        raise CauseboardError(f"The number of workers must be a whole number from 1 up, not {workers!r}.")
    token = _WORKERS.set(_Workers(workers, scheduler))
    try:
        with thread_limit(workers):
            yield
    finally:
        _WORKERS.reset(token)


def item_progress() -> Progress:
    """The progress of the item being run. A long item calls it, so that Cancel reaches it in this process."""
    return _ITEM_PROGRESS.get() or Progress()


def run_each(
    function: Callable[[Item], Outcome], items: Iterable[Item], progress: Progress, stage: str = "Fitting"
) -> list[Outcome]:
    """`function(item)` for every item, in order. Each call gets one BLAS thread, wherever it runs.

    Items run in this process until the work that is left would repay starting workers. Calls made
    from inside an item never start workers of their own.
    """
    items = list(items)
    chosen = _Workers(1) if _ITEM_PROGRESS.get() else _WORKERS.get() or _Workers()
    if chosen.scheduler and items:
        return on_cluster(partial(_in_worker, function), items, chosen.scheduler, progress, stage)
    outcomes: list[Outcome] = []
    # A daemon process may not start others.
    cores = 1 if multiprocessing.current_process().daemon else chosen.count or _core_count()
    seconds_each = 0.0
    with one_thread():
        for index, item in enumerate(items):
            left = len(items) - index
            saved = seconds_each * (left - math.ceil(left / cores))
            if cores > 1 and saved > _POOL.start_seconds() and _POOL.turn.acquire(blocking=False):
                try:
                    rest = progress.part(index / len(items), 1)
                    return outcomes + _on_cores(partial(_in_worker, function), items[index:], cores, rest, stage)
                finally:
                    _POOL.turn.release()
            started = time.monotonic()
            outcomes.append(_here(function, item, progress.part(index / len(items), (index + 1) / len(items)), stage))
            seconds_each = time.monotonic() - started - (0 if index else _IMPORT_SECONDS)
    return outcomes


@cache
def _core_count() -> int:
    import joblib

    return joblib.cpu_count()


def _here(function: Callable[[Item], Outcome], item: Item, progress: Progress, stage: str) -> Outcome:
    progress(0, stage)
    token = _ITEM_PROGRESS.set(Progress(lambda done, _: progress(done, stage)))
    try:
        return function(item)
    finally:
        _ITEM_PROGRESS.reset(token)


def _in_worker(function: Callable[[Item], Outcome], item: Item) -> Outcome:
    with one_thread():
        return _here(function, item, Progress(), "")


def _on_cores(
    function: Callable[[Item], Outcome], items: list[Item], cores: int, progress: Progress, stage: str
) -> list[Outcome]:
    """Collect in a second thread, so that this one can report progress while every worker is busy."""
    import joblib

    with joblib.parallel_config("loky", inner_max_num_threads=1, idle_worker_timeout=_IDLE_SECONDS):
        pool = joblib.Parallel(cores, return_as="generator")
    outcomes: list[Outcome] = []

    def collect() -> None:
        for outcome in pool(map(joblib.delayed(function), items)):
            outcomes.append(outcome)

    _POOL.last_used = -math.inf
    with ThreadPoolExecutor(1) as thread:
        collecting = thread.submit(collect)
        try:
            while wait([collecting], TICK_SECONDS).not_done:
                progress(len(outcomes) / len(items), stage)
        except BaseException:
            # joblib has no call to cancel, but it polls its timeout and stops its workers when that passes.
            pool.timeout = 0
            raise
    try:
        collecting.result()
    except BrokenExecutor as error:
        raise CauseboardError(
            "A worker process stopped, most likely for lack of memory. Use fewer workers, rows or columns."
        ) from error
    _POOL.last_used = time.monotonic()
    return outcomes
