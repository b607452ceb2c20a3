"""One browser tab: the question being put together, the run on screen, and what can be done to them."""

from collections.abc import Callable, Hashable
from dataclasses import fields, replace
from functools import partial
from typing import Any

import streamlit as st

from causeboard.api import with_stability
from causeboard.errors import CauseboardError
from causeboard.knowledge import Knowledge
from causeboard.question import Question
from causeboard.results.result import Reading, Result
from causeboard_app.datasets import Dataset, Upload
from causeboard_app.desks import COOKIE, Desk, Run, is_token, new_token
from causeboard_app.jobs.job import PATIENCE_SECONDS, Job, problem
from causeboard_app.office import OFFICE
from causeboard_app.tasks import fit

_ASKED = [each.name for each in fields(Question) if each.name not in ("frame", "resamples")]


class Visit:
    def __init__(self, token: str) -> None:
        self._token = token
        desk = self.desk
        if not desk.runs:
            self._start_with_example(desk)
        self.dataset, self.question = desk.draft or _as_asked(desk.runs[0])
        self._shown = next((run.id for run in desk.runs if run.dataset is self.dataset), None)
        self.awaited = desk.job if desk.is_busy else None
        self.earlier_knowledge: list[Knowledge] = []
        self.selected: list[str] = []
        """Nothing, a column, or the two ends of a link."""
        self.near: dict[str, tuple[float, float]] | None = None
        """Where the columns are while the graph shows one neighbourhood only."""
        self.graph_reports = 0
        self.dark = st.context.theme.type == "dark"
        self.unread: Upload | None = None
        """A file that is being read, or that could not be."""
        self.loading: tuple[Job[Any], Callable[[Any], object]] | None = None
        self.side_jobs: dict[str, tuple[Hashable, Job[Any]]] = {}
        self.message = ("", "info")
        """What the last action has to say, and its tone."""

    @property
    def desk(self) -> Desk:
        return OFFICE.desks.of(self._token)

    @property
    def shown(self) -> Run | None:
        return next((run for run in self.desk.runs if run.id == self._shown), None)

    @property
    def is_stale(self) -> bool:
        """Whether the sidebar would give another result than the one on screen."""
        run = self.shown
        return run is not None and (
            run.dataset is not self.dataset
            or any(getattr(run.result.question, name) != getattr(self.question, name) for name in _ASKED)
        )

    def attempt(self, action: Callable[..., object], *arguments: Any) -> None:
        """Do something for the user. If it fails they are told why, and nothing is lost."""
        self.message = ("", "info")
        try:
            action(*arguments)
        except Exception as error:
            self.message = (problem(error), "error")

    def show(self, run: Run | None) -> None:
        self._shown, self.selected, self.near = run.id if run else None, [], None

    def open(self, dataset: Dataset, question: Question | None = None) -> None:
        """Turn to other data. Earlier runs stay within reach."""
        self.dataset, self.earlier_knowledge, self.unread = dataset, [], None
        self._set(question or dataset.question(self.question.method.question))
        self.show(None)

    def load(self, job: Job[Any], arrived: Callable[[Any], object]) -> None:
        """Read or draw data in the background, and hand it to `arrived`."""
        if self.loading:
            self.loading[0].cancel()
        self.loading = (job.in_thread(), arrived)
        job.ended.wait(PATIENCE_SECONDS)

    def edit(self, **changes: Any) -> None:
        self._set(replace(self.question, **changes))

    def ask_for(self, kind: str, outcome: str | None = None) -> None:
        """Change to the "causes" of a column or to the whole "graph", keeping all that they share."""
        usual = self.dataset.question(kind)
        if kind != self.question.method.question:
            self.edit(method=usual.method, settings=usual.settings, outcome=outcome or usual.outcome)
        elif outcome:
            self.edit(outcome=outcome)

    def know(self, knowledge: Knowledge) -> None:
        if knowledge != self.question.knowledge:
            self.earlier_knowledge.append(self.question.knowledge)
            self.edit(knowledge=knowledge)

    def undo(self) -> None:
        if self.earlier_knowledge:
            self.edit(knowledge=self.earlier_knowledge.pop())

    def return_to(self, run: Run) -> None:
        """Put the sidebar back as it was for `run`."""
        known = [*self.earlier_knowledge, self.question.knowledge] if run.dataset is self.dataset else []
        self.open(*_as_asked(run))
        self.earlier_knowledge = known[:-1] if known[-1:] == [self.question.knowledge] else known
        self.show(run)

    def run(self) -> None:
        desk, dataset, question, before = self.desk, self.dataset, self.question, self.shown
        reading: Reading = {}
        if before is not None:
            same_correction = before.result.question.method.correction == question.method.correction
            reading = before.reading if same_correction else {"alpha": before.reading["alpha"]}

        def keep(result: Result) -> Run:
            # The worker sent back a copy of the frame, and one is enough.
            object.__setattr__(result, "question", question)
            return desk.keep(dataset, result, reading)

        self._submit(Job(partial(fit, question), "Starting", keep))

    def resample(self, run: Run, resamples: int) -> None:
        def keep(result: Result) -> Run:
            question = replace(run.result.question, resamples=resamples)
            run.result = replace(run.result, question=question, refits=result.refits)
            return run

        self._submit(Job(partial(with_stability, run.result, resamples), "Starting", keep))

    def collect(self) -> None:
        """Take in the endings of the jobs that this tab waits for."""
        if self.loading and self.loading[0].ended.is_set():
            (job, arrived), self.loading = self.loading, None
            if self._succeeded(job):
                self.attempt(arrived, job.value)
        if self.awaited and self.awaited.ended.is_set():
            job, self.awaited = self.awaited, None
            if self._succeeded(job) and job.value is not self.shown and job.value.dataset is self.dataset:
                self.show(job.value)

    def _succeeded(self, job: Job[Any]) -> bool:
        if job.state == "failed":
            self.message = (job.error, "error")
        elif job.state == "cancelled":
            self.message = ("Cancelled. Nothing has changed.", "info")
        return job.state == "done"

    def _set(self, question: Question) -> None:
        self.question = question
        self.desk.draft = (self.dataset, question)

    def _submit(self, job: Job[Any]) -> None:
        desk = self.desk
        if desk.job is not None:
            desk.job.cancel()
        self.awaited = desk.job = OFFICE.pool.submit(job)

    @staticmethod
    def _start_with_example(desk: Desk) -> None:
        OFFICE.opening.ended.wait()
        if OFFICE.opening.error:
            raise CauseboardError(OFFICE.opening.error)
        dataset, result = OFFICE.opening.value
        desk.keep(replace(dataset), result)


def current() -> Visit:
    if "visit" not in st.session_state:
        token = st.context.cookies.get(COOKIE)
        st.session_state["visit"] = Visit(str(token) if is_token(token) else new_token())
    return st.session_state["visit"]


def _as_asked(run: Run) -> tuple[Dataset, Question]:
    return run.dataset, replace(run.result.question, resamples=0)
