"""One piece of background work, as the page sees it."""

import logging
import time
from collections.abc import Callable
from threading import Event, Lock, Thread
from typing import Any, Generic, Literal, Self, TypeVar

from causeboard.errors import Cancelled, CauseboardError
from causeboard.progress import ProgressCallback

T = TypeVar("T")
Task = Callable[[ProgressCallback], T]
State = Literal["waiting", "running", "done", "failed", "cancelled"]
PATIENCE_SECONDS = 0.4
"""Work that ends this soon is shown at once, without a progress bar flashing by."""


class Job(Generic[T]):
    """A runner calls `begin`, `report` and then `succeed` or `fail`. Whichever ending comes first stands."""

    def __init__(self, task: Task[T], stage: str, then: Callable[[T], Any] | None = None) -> None:
        """`then` turns the task's value into the job's, even if no page is open by that time."""
        self.task: Task[T] | None = task
        self.stage = stage
        self.share = 0.0
        self.state: State = "waiting"
        self.value: Any = None
        self.error = ""
        self.ended = Event()
        self.created = time.monotonic()
        self._then = then
        self._began = time.monotonic()
        self._lock = Lock()

    @property
    def seconds_left(self) -> float | None:
        """None until enough is done to judge by."""
        spent = time.monotonic() - self._began
        return spent * (1 - self.share) / self.share if self.share >= 0.03 and spent >= 1 else None

    def begin(self) -> Task[T] | None:
        """The task to run, or None if the job was cancelled while it waited."""
        with self._lock:
            if self.state == "waiting":
                self.state, self._began = "running", time.monotonic()
            return self.task

    def report(self, share: float, stage: str) -> bool:
        self.share, self.stage = share, stage
        return not self.ended.is_set()

    def succeed(self, value: T) -> None:
        self._end("done", value=value)

    def fail(self, error: str) -> None:
        self._end("failed", error=error)

    def cancel(self) -> None:
        self._end("cancelled")

    def in_thread(self) -> Self:
        """Run in this process, for work that needs the data at hand more than it needs a core."""
        Thread(target=self._run, daemon=True).start()
        return self

    def _run(self) -> None:
        try:
            if task := self.begin():
                self.succeed(task(self.report))
        except Cancelled:
            self.cancel()
        except Exception as error:
            self.fail(problem(error))

    def _end(self, state: State, value: Any = None, error: str = "") -> None:
        with self._lock:
            if self.ended.is_set():
                return
            if state == "done":
                self.value = self._then(value) if self._then else value
            self.state, self.error, self.task, self._then = state, error, None, None
            self.ended.set()


def problem(error: Exception) -> str:
    """What to tell the user. The traceback of a fault of ours goes to the terminal only."""
    if isinstance(error, CauseboardError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Leave out some columns or filter the rows."
    logging.getLogger("causeboard").error("Unexpected failure", exc_info=error)
    return (
        f"Causeboard met a fault of its own ({type(error).__name__}). Your data and results are kept. "
        "The terminal that started it has the details."
    )
