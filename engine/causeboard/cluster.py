"""Independent fits on a Dask cluster."""

import time
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from causeboard.errors import CauseboardError
from causeboard.progress import Progress
from causeboard.threads import TICK_SECONDS, Item, Outcome

_CONNECT_SECONDS = 5


def on_cluster(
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
    return function(item)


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
