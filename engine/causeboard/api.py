"""The two questions, from a frame to a result."""

from dataclasses import replace
from typing import Any, cast

import pandas as pd

from causeboard.errors import CauseboardError, listed, unknown
from causeboard.knowledge import Knowledge
from causeboard.methods import method_named, methods
from causeboard.problem import Method
from causeboard.progress import Progress, ProgressCallback
from causeboard.question import Question
from causeboard.results.causes import CausesResult
from causeboard.results.graph import GraphResult
from causeboard.results.result import Reading, Result
from causeboard.settings import Settings
from causeboard.tables.names import labelled
from causeboard.tables.preparation import Preparation
from causeboard.tables.prepare import prepare
from causeboard.tables.table import Table
from causeboard.threads import one_blas_thread
from causeboard.workbench.stability import refit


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
    chosen = method_named("causes", str(method))
    question = Question(
        frame,
        chosen,
        _settings(chosen, settings),
        outcome,
        Knowledge() if knowledge is None else knowledge,
        Preparation() if preparation is None else preparation,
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
    chosen = method_named("graph", str(method))
    question = Question(
        frame,
        chosen,
        _settings(chosen, settings),
        knowledge=Knowledge() if knowledge is None else knowledge,
        preparation=Preparation() if preparation is None else preparation,
        group=group,
        seed=seed,
        resamples=resamples,
    )
    return cast(GraphResult, answer(question, progress))


@one_blas_thread()
def answer(question: Question, callback: ProgressCallback | None = None) -> Result:
    """Prepare the data and fit the method. Every front end goes through here."""
    progress = _progress(callback)
    progress(0, "Preparing the data")
    table = prepare(
        question.frame,
        question.preparation,
        outcome=question.outcome,
        group=question.group,
        environment=question.environment,
    )
    _refuse_unanswerable(question, table)
    table = replace(table, notes=table.notes + _unmet(question.knowledge, table))
    # A refit sees half the rows, so it counts as half a fit.
    first_fit = 1 / (1 + question.resamples / 2)
    findings = question.method.fit(question.problem(table, progress.part(0, first_fit)))
    result = (GraphResult if question.outcome is None else CausesResult)(question, table, findings)
    if question.resamples:
        result = replace(result, refits=refit(result, progress.part(first_fit, 1)))
    progress(1, "Done")
    return result


def with_stability(result: Result, resamples: int, callback: ProgressCallback | None = None) -> Result:
    """The result that `resamples=` would have given, without fitting the whole table again."""
    progress = _progress(callback)
    asked = replace(result, question=replace(result.question, resamples=resamples), refits=None)
    finished = replace(asked, refits=refit(asked, progress)) if resamples else asked
    progress(1, "Done")
    return finished


def _unmet(knowledge: Knowledge, table: Table) -> tuple[str, ...]:
    used = set(table.names)
    edges = [f"{source} → {target}" for source, target in knowledge.required if not {source, target} <= used]
    return (f"You required {listed(edges)}, but a column at one end is not used.",) if edges else ()


def _progress(callback: ProgressCallback | None) -> Progress:
    if callback is not None and not callable(callback):
        raise CauseboardError(f"progress= must be a function of (share done, stage), not {callback!r}.")
    return Progress(callback)


def _settings(method: Method, values: dict[str, Any]) -> Settings:
    for name in values.keys() & Reading.__annotations__.keys() - method.settings.declared().keys():
        reader = "edges" if method.question == "graph" else "table"
        raise CauseboardError(
            f"'{name}' applies when a result is read, not when it is fitted. "
            f"Use result.{reader}({name}={values[name]!r})."
        )
    return method.settings.from_values(values)


def _refuse_unanswerable(question: Question, table: Table) -> None:
    method = question.method
    known = [*table.names, *labelled(question.frame).columns]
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
