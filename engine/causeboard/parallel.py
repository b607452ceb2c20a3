"""Independent fits on the local cores or on a Dask cluster, with the same numbers either way."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from typing import Any, TypeVar

from causeboard.errors import CauseboardError
from causeboard.progress import Progress

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_TICK_SECONDS = 0.1
_IMPORT_SECONDS = 1.0
"""What the first fit in a process may spend on imports, and so does not foretell of the next."""
_COLD_START_SECONDS, _WARM_START_SECONDS = 2.5, 0.3
_IDLE_SECONDS = 300
"""How long local workers wait for more work before they exit."""
_CONNECT_SECONDS = 5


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
    """Inside this block, use at most `workers` local processes, or the Dask scheduler at an address."""
    if workers is not None and (not isinstance(workers, Integral) or workers < 1):
        raise CauseboardError(f"The number of workers must be a whole number from 1 up, not {workers!r}.")
    token = _WORKERS.set(_Workers(workers, scheduler))
    try:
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
    import joblib

    tasks = [partial(function, item) for item in items]
    chosen = _Workers(1) if _ITEM_PROGRESS.get() else _WORKERS.get() or _Workers()
    if chosen.scheduler and tasks:
        return _on_cluster(tasks, chosen.scheduler, progress, stage)
    outcomes: list[Outcome] = []
    cores, seconds_each = chosen.count or joblib.cpu_count(), 0.0
    with _one_thread():
        for index, task in enumerate(tasks):
            left = len(tasks) - index
            saved = seconds_each * (left - math.ceil(left / cores))
            if saved > _POOL.start_seconds() and _POOL.turn.acquire(blocking=False):
                try:
                    rest = progress.part(index / len(tasks), 1)
                    return outcomes + _on_cores(tasks[index:], cores, rest, stage)
                finally:
                    _POOL.turn.release()
            started = time.monotonic()
            outcomes.append(_here(task, progress.part(index / len(tasks), (index + 1) / len(tasks)), stage))
            seconds_each = time.monotonic() - started - (0 if index else _IMPORT_SECONDS)
    return outcomes


def _here(task: Callable[[], Outcome], progress: Progress, stage: str) -> Outcome:
    progress(0, stage)
    token = _ITEM_PROGRESS.set(Progress(lambda done, _: progress(done, stage)))
    try:
        return task()
    finally:
        _ITEM_PROGRESS.reset(token)


def _in_worker(task: Callable[[], Outcome]) -> Outcome:
    with _one_thread():
        return _here(task, Progress(), "")


def _one_thread() -> Any:
    # SciPy has a BLAS of its own, and the limit reaches only the libraries that are already loaded.
    import scipy.linalg  # noqa: F401
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)


def _on_cores(tasks: list[Any], cores: int, progress: Progress, stage: str) -> list[Any]:
    from concurrent.futures.process import BrokenProcessPool

    _POOL.last_used = -math.inf
    config = {
        "backend": "loky",
        "n_jobs": cores,
        "inner_max_num_threads": 1,
        "idle_worker_timeout": _IDLE_SECONDS,
    }
    try:
        outcomes = _watched(tasks, config, progress, stage)
    except BrokenProcessPool as error:
        raise CauseboardError(
            "A worker process stopped, most likely for lack of memory. Use fewer workers, rows or columns."
        ) from error
    _POOL.last_used = time.monotonic()
    return outcomes


def _on_cluster(tasks: list[Any], address: str, progress: Progress, stage: str) -> list[Any]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise CauseboardError("A scheduler needs Dask. Install it: pip install 'causeboard[dask]'") from None
    progress(0, "Connecting to the cluster")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CauseboardError(
            f"No Dask scheduler answers at '{address}'. Check the address, such as tcp://host:8786."
        ) from error
    with client:
        if not client.nthreads():
            raise CauseboardError(f"The Dask scheduler at '{address}' has no workers. Start one: dask worker")
        try:
            return _watched(tasks, {"backend": "dask", "client": client, "n_jobs": -1}, progress, stage)
        except KilledWorker as error:
            raise CauseboardError(
                "One fit stopped several Dask workers in turn, most likely for lack of memory."
            ) from error


def _watched(tasks: list[Any], config: dict[str, Any], progress: Progress, stage: str) -> list[Any]:
    """Collect in a second thread, so that this one can report progress while every worker is busy."""
    import joblib

    with joblib.parallel_config(**config):
        pool = joblib.Parallel(return_as="generator")
    outcomes: list[Any] = []

    def collect() -> None:
        # Data stays inside each task: as an argument Dask would keep it on one worker, and lose it with it.
        for outcome in pool(joblib.delayed(partial(_in_worker, task))() for task in tasks):
            outcomes.append(outcome)

    with ThreadPoolExecutor(1) as thread:
        collecting = thread.submit(collect)
        try:
            while wait([collecting], _TICK_SECONDS).not_done:
                progress(len(outcomes) / len(tasks), stage)
        except BaseException:
            # joblib has no call to cancel, but it polls its timeout and stops its workers when that passes.
            pool.timeout = 0
            raise
    collecting.result()
    return outcomes
