"""Reporting progress, and cancelling through the same callback."""

from collections.abc import Callable
from dataclasses import dataclass

from causeboard.errors import Cancelled

ProgressCallback = Callable[[float, str], object]
"""Called with the share done, from 0 to 1, and the stage in words. Returning `False` cancels the run."""


@dataclass(frozen=True)
class Progress:
    """One stretch of a run's progress bar. Long loops call it at least twice a second."""

    callback: ProgressCallback | None = None
    start: float = 0.0
    end: float = 1.0

    def __call__(self, done: float, stage: str) -> None:
        if self.callback is not None and self.callback(self._overall(done), stage) is False:
            raise Cancelled("The run was cancelled.")

    def part(self, start: float, end: float) -> "Progress":
        """The stretch between two shares of this one, for a step that counts from 0 to 1 itself."""
        return Progress(self.callback, self._overall(start), self._overall(end))

    def at(self, done: float) -> "Progress":
        """A stretch of no length, for a step that can be cancelled but cannot tell how far it is."""
        return self.part(done, done)

    def _overall(self, done: float) -> float:
        return self.start + (self.end - self.start) * min(done, 1.0)
