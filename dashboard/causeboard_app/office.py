"""What all browsers share: the worker processes, the desks and the opening example."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

import joblib

from causeboard.progress import ProgressCallback
from causeboard.results.result import Result
from causeboard_app.datasets import Dataset, example
from causeboard_app.desks import Desks
from causeboard_app.jobs.job import Job
from causeboard_app.jobs.pool import Pool
from causeboard_app.tasks import OPENING_EXAMPLE, OPENING_QUESTION, fit, warm_up

# At least two, so that one long run does not hold up every short one. Each uses all the cores that it can.
WORKERS = max(2, min(joblib.cpu_count() // 4, 8))
_FIRST_PAGE_SECONDS = 2.5
"""Workers wait this long to load their libraries, which on a small machine would hold up the first page."""


class Office:
    pool: Pool
    desks: Desks
    opening: Job[tuple[Dataset, Result]]

    @contextmanager
    def opened(self, scheduler: str | None) -> Iterator[None]:
        closed = Event()
        self.desks = Desks()
        self.opening = Job(_opening, "Working out the example").in_thread()
        self.pool = Pool(WORKERS, scheduler, warm_up, _FIRST_PAGE_SECONDS)
        Thread(target=self._tidy, args=(closed,), daemon=True).start()
        try:
            yield
        finally:
            closed.set()
            self.pool.close()

    def _tidy(self, closed: Event) -> None:
        while not closed.wait(60):
            self.desks.drop_idle()


def _opening(callback: ProgressCallback) -> tuple[Dataset, Result]:
    dataset = example(OPENING_EXAMPLE)
    result = fit(dataset.question(OPENING_QUESTION), callback)
    # Most of what is loaded by now is libraries. Each full collection would hold up the page to look through them.
    gc.freeze()
    return dataset, result


OFFICE = Office()
