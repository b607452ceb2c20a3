"""The two questions, from a frame to a result."""

from numbers import Integral
from typing import Any, cast

import pandas as pd

from causeboard.errors import CauseboardError, listed, unknown
from causeboard.knowledge import Knowledge
from causeboard.methods import method_named, methods
from causeboard.problem import Problem
from causeboard.progress import Progress, ProgressCallback
from causeboard.question import Question
from causeboard.results.causes import CausesResult
from causeboard.results.graph import GraphResult
from causeboard.results.result import Result
from causeboard.tables.preparation import Preparation
from causeboard.tables.prepare import prepare
from causeboard.tables.table import Table


def find_causes(
    frame: pd.DataFrame,
    outcome: str,
    *,
    method: str = "oss",
    knowledge: Knowledge | None = None,
    preparation: Preparation | None = None,
    group: str | None = None,
    environment: str | None = None,
    seed: int = 0,
    resamples: int = 0,
    progress: ProgressCallback | None = None,
    **settings: Any,
) -> CausesResult:
    """What directly causes the column `outcome`? Other keywords are the method's settings."""
    chosen = method_named("causes", method)
    question = Question(
        frame,
        chosen,
        chosen.settings.from_values(settings),
        str(outcome),
        knowledge or Knowledge(),
        preparation or Preparation(),
        group,
        environment,
        seed,
        resamples,
    )
    return cast(CausesResult, answer(question, progress))


def find_graph(
    frame: pd.DataFrame,
    *,
    method: str = "kiko+",
    knowledge: Knowledge | None = None,
    preparation: Preparation | None = None,
    group: str | None = None,
    seed: int = 0,
    resamples: int = 0,
    progress: ProgressCallback | None = None,
    **settings: Any,
) -> GraphResult:
    """How do all the columns cause each other? Other keywords are the method's settings."""
    chosen = method_named("graph", method)
    question = Question(
        frame,
        chosen,
        chosen.settings.from_values(settings),
        knowledge=knowledge or Knowledge(),
        preparation=preparation or Preparation(),
        group=group,
        seed=seed,
        resamples=resamples,
    )
    return cast(GraphResult, answer(question, progress))


def answer(question: Question, callback: ProgressCallback | None = None) -> Result:
    """Prepare the data and fit the method. Every front end goes through here."""
    progress = Progress(callback)
    progress(0, "Preparing the data")
    table = prepare(
        question.frame,
        question.preparation,
        outcome=question.outcome,
        group=question.group,
        environment=question.environment,
    )
    _refuse_unanswerable(question, table)
    problem = Problem(
        table,
        question.knowledge.constraints(table.names),
        question.settings,
        question.seed,
        progress,
        -1 if question.outcome is None else table.index(question.outcome),
    )
    findings = question.method.fit(problem)
    progress(1, "Done")
    return (GraphResult if question.outcome is None else CausesResult)(question, table, findings)


def _refuse_unanswerable(question: Question, table: Table) -> None:
    method = question.method
    if not isinstance(question.seed, Integral) or question.seed < 0:
        raise CauseboardError(f"The seed must be a whole number from 0 up, not {question.seed!r}.")
    known = [*table.names, *map(str, question.frame.columns)]
    for name in question.knowledge.names:
        if name not in known:
            raise unknown("column", name, known)
    if method.needs_environment and table.environments is None:
        raise CauseboardError(f"{method.title} needs a column that names each row's environment.")
    if len(table.columns) > method.most_columns:
        wider = [m.name for m in methods(method.question).values() if m.most_columns >= len(table.columns)]
        raise CauseboardError(
            f"{method.title} takes at most {method.most_columns:,} columns, and this table has "
            f"{len(table.columns):,}. Leave some out, or use {listed(wider[:1] or ['oss'])}."
        )
    if method.most_rows is not None and table.rows > method.most_rows:
        raise CauseboardError(
            f"{method.title} takes at most {method.most_rows:,} rows, and this table has {table.rows:,}. "
            f"Filter the rows, or use '{next(iter(methods(method.question)))}'."
        )
