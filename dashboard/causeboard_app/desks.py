"""What the server keeps for each browser: its last runs and its running job, under an unguessable token."""

import re
import secrets
import time
from collections import deque
from dataclasses import dataclass, field
from itertools import count
from threading import Lock
from typing import Any

from causeboard.question import Question
from causeboard.results.result import Reading, Result
from causeboard_app.datasets import Dataset
from causeboard_app.jobs.job import Job

COOKIE = "causeboard"
MOST_RUNS = 10
IDLE_HOURS = 4
KEEPING = (
    f"Your last {MOST_RUNS} runs are kept for this browser, until {IDLE_HOURS} hours pass without use "
    "or Causeboard stops. Save a run to keep it for good."
)


def new_token() -> str:
    return secrets.token_hex(32)


def is_token(text: object) -> bool:
    return isinstance(text, str) and re.fullmatch("[0-9a-f]{64}", text) is not None


@dataclass(eq=False)
class Run:
    """A result, and how the user last had it on screen."""

    number: int
    dataset: Dataset
    result: Result
    reading: Reading
    moved: dict[str, tuple[float, float]] = field(default_factory=dict)
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def label(self) -> str:
        outcome = self.result.question.outcome
        asked = self.result.title if outcome is None else f"{self.result.title} on {outcome}"
        return f"Run {self.number}: {asked}, {self.dataset.title}"


class Desk:
    def __init__(self) -> None:
        self.job: Job[Any] | None = None
        self.draft: tuple[Dataset, Question] | None = None
        """The sidebar as it last stood, for a reload to start from."""
        self.last_used = time.monotonic()
        self._runs: deque[Run] = deque(maxlen=MOST_RUNS)
        self._numbers = count(1)

    @property
    def runs(self) -> list[Run]:
        """The newest first."""
        return list(self._runs)

    def keep(self, dataset: Dataset, result: Result, reading: Reading | None = None) -> Run:
        run = Run(next(self._numbers), dataset, result, result.reading(**(reading or {})))
        self._runs.appendleft(run)
        self.last_used = time.monotonic()
        return run

    @property
    def is_busy(self) -> bool:
        return self.job is not None and not self.job.ended.is_set()


class Desks:
    def __init__(self) -> None:
        self._desks: dict[str, Desk] = {}
        self._lock = Lock()

    def of(self, token: str) -> Desk:
        with self._lock:
            desk = self._desks.setdefault(token, Desk())
            desk.last_used = time.monotonic()
            return desk

    def drop_idle(self, seconds: float = IDLE_HOURS * 3600) -> None:
        since = time.monotonic() - seconds
        with self._lock:
            self._desks = {token: desk for token, desk in self._desks.items() if desk.last_used > since or desk.is_busy}
