"""Showing background work: its stage, its place in the queue, the time left, and Cancel."""

import time
from collections.abc import Hashable
from typing import Any, TypeVar

import streamlit as st

from causeboard.errors import counted
from causeboard_app.controls import action
from causeboard_app.jobs.job import PATIENCE_SECONDS, Job, Task
from causeboard_app.office import OFFICE
from causeboard_app.text import aside, notice
from causeboard_app.visit import Visit

T = TypeVar("T")
_QUICK_POLL, _SLOW_POLL, _LONG_JOB = 0.3, 1.5, 5.0
"""Seconds. Each poll makes the browser redraw the page, so a long job is asked less often."""


def follow(job: Job[Any], key: str) -> None:
    """Progress and Cancel, until the job ends and the page is drawn again."""
    pace = _pace(job)

    @st.fragment(run_every=pace)
    def poll() -> None:
        if job.ended.is_set() or _pace(job) != pace:
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"progress-{key}"):
            with st.container(gap="xxsmall"):
                st.progress(min(max(float(job.share), 0.0), 1.0))
                aside(_status(job))
            st.button("Cancel", key=f"cancel-{key}", on_click=job.cancel)

    poll()


def computed(visit: Visit, slot: str, inputs: Hashable, task: Task[T], stage: str, heavy: bool = False) -> T | None:
    """The value of `task`, or None after showing its progress or why it has none.

    A slot remembers one job, for as long as `inputs` stay the same. A heavy task goes to a worker process.
    """
    known, job = visit.side_jobs.get(slot, (None, None))
    if job is None or known != inputs:
        if job is not None:
            job.cancel()
        job = OFFICE.pool.submit(Job(task, stage)) if heavy else Job(task, stage).in_thread()
        visit.side_jobs[slot] = (inputs, job)
        job.ended.wait(PATIENCE_SECONDS)
    if job.state == "done":
        return job.value
    if job.state == "failed":
        notice(job.error, "error")
    elif job.state == "cancelled":
        aside("Cancelled.")
        action("Start again", lambda: visit.side_jobs.pop(slot, None), key=f"again-{slot}")
    else:
        follow(job, slot)
    return None


def _pace(job: Job[Any]) -> float:
    return _QUICK_POLL if time.monotonic() - job.created < _LONG_JOB else _SLOW_POLL


def _status(job: Job[Any]) -> str:
    if place := OFFICE.pool.place(job):
        return f"Waiting for a free worker: number {place} in the queue"
    seconds = job.seconds_left
    if seconds is None:
        return job.stage
    left = counted(max(round(seconds), 1), "second") if seconds < 90 else f"{seconds / 60:.0f} minutes"
    return f"{job.stage}, about {left} left"
