"""Testing a result against its own assumptions. Each check gives a verdict, a plot and what to do next."""

from causeboard.progress import Progress, ProgressCallback
from causeboard.results.result import Reading, Result
from causeboard.threads import one_blas_thread
from causeboard.workbench.checks.check import Check, Plot
from causeboard.workbench.checks.confounding import confounding
from causeboard.workbench.checks.independences import independences
from causeboard.workbench.checks.residuals import residuals

__all__ = ["Check", "Plot", "checks"]


@one_blas_thread()
def checks(result: Result, reading: Reading, callback: ProgressCallback | None = None) -> list[Check]:
    """Every check that applies to the graph as it is read."""
    progress = Progress(callback)
    found = [residuals(result, reading, progress.part(0, 0.4)), independences(result, reading, progress.part(0.4, 1))]
    return found if result.question.outcome is None else [*found, confounding(result, reading)]
