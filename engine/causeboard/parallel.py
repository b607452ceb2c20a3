"""Independent fits on the local cores or on a Dask cluster, with the same numbers either way."""

import math
import multiprocessing
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, partial
from numbers import Integral
from typing import Any

from causeboard.errors import CauseboardError
from causeboard.progress import Progress
from causeboard.threads import TICK_SECONDS, Item, Outcome, at_most, one_thread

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
    """Inside this block, use at most `workers` local cores, or the Dask scheduler at an address."""
    if workers is not None and (not isinstance(workers, Integral) or workers < 1):
        raise CauseboardError(f"The number of workers must be a whole number from 1 up, not {workers!r}.")
    token = _WORKERS.set(_Workers(workers, scheduler))
    try:
        with at_most(workers):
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
    tasks = [partial(function, item) for item in items]
    chosen = _Workers(1) if _ITEM_PROGRESS.get() else _WORKERS.get() or _Workers()
    if chosen.scheduler and tasks:
        return _on_cluster(function, items, chosen.scheduler, progress, stage)
    outcomes: list[Outcome] = []
    # A daemon process may not start others.
    cores = 1 if multiprocessing.current_process().daemon else chosen.count or _core_count()
    seconds_each = 0.0
    with one_thread():
        for index, task in enumerate(tasks):
            left = len(tasks) - index
            saved = seconds_each * (left - math.ceil(left / cores))
            if cores > 1 and saved > _POOL.start_seconds() and _POOL.turn.acquire(blocking=False):
                try:
                    rest = progress.part(index / len(tasks), 1)
                    return outcomes + _on_cores(tasks[index:], cores, rest, stage)
                finally:
                    _POOL.turn.release()
            started = time.monotonic()
            outcomes.append(_here(task, progress.part(index / len(tasks), (index + 1) / len(tasks)), stage))
            seconds_each = time.monotonic() - started - (0 if index else _IMPORT_SECONDS)
    return outcomes


@cache
def _core_count() -> int:
    import joblib

    return joblib.cpu_count()


def _here(task: Callable[[], Outcome], progress: Progress, stage: str) -> Outcome:
    progress(0, stage)
    token = _ITEM_PROGRESS.set(Progress(lambda done, _: progress(done, stage)))
    try:
        return task()
    finally:
        _ITEM_PROGRESS.reset(token)


def _in_worker(task: Callable[[], Outcome]) -> Outcome:
    with one_thread():
        return _here(task, Progress(), "")


def _on_cores(tasks: list[Any], cores: int, progress: Progress, stage: str) -> list[Any]:
    """Collect in a second thread, so that this one can report progress while every worker is busy."""
    import joblib

    with joblib.parallel_config("loky", inner_max_num_threads=1, idle_worker_timeout=_IDLE_SECONDS):
        pool = joblib.Parallel(cores, return_as="generator")
    outcomes: list[Any] = []

    def collect() -> None:
        for outcome in pool(map(joblib.delayed(_in_worker), tasks)):
            outcomes.append(outcome)

    _POOL.last_used = -math.inf
    with ThreadPoolExecutor(1) as thread:
        collecting = thread.submit(collect)
        try:
            while wait([collecting], TICK_SECONDS).not_done:
                progress(len(outcomes) / len(tasks), stage)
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


def _on_cluster(
    function: Callable[[Item], Outcome], items: list[Item], address: str, progress: Progress, stage: str
) -> list[Outcome]:
    """joblib's Dask backend is no use here: it cannot cancel, and leaves a one-thread cluster idle."""
    progress(0, "Connecting to the cluster")
    with _client(address) as client, warnings.catch_warnings():
        from distributed import KilledWorker

        # As a task the data is sent once, and again if its worker dies. Scattered, it would be lost.
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(lambda: function, pure=False)
        futures = [client.submit(partial(_apply, item), shared, pure=False) for item in items]
        try:
            while not all(future.done() for future in futures):
                for future in futures:
                    if future.status in ("error", "cancelled"):
                        future.result()
                progress(sum(future.done() for future in futures) / len(futures), stage)
                time.sleep(TICK_SECONDS)
            return client.gather(futures)
        except KilledWorker as error:
            raise CauseboardError(
                "One fit stopped several Dask workers in turn, most likely for lack of memory."
            ) from error
        except CancelledError as error:
            raise CauseboardError(f"The Dask scheduler at '{address}' stopped answering. Run again.") from error


def _apply(item: Item, function: Callable[[Item], Outcome]) -> Outcome:
    return _in_worker(partial(function, item))


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise CauseboardError("A scheduler needs Dask. Install it: pip install 'causeboard[dask]'") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CauseboardError(
            f"No Dask scheduler answers at '{address}'. Check the address, such as tcp://host:8786."
        ) from error
    if not client.nthreads():
        client.close()
        raise CauseboardError(f"The Dask scheduler at '{address}' has no workers. Start one: dask worker")
    return client
