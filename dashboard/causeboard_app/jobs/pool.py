"""Warm worker processes, and the queue in front of them."""

import gc
import multiprocessing
import time
from collections import deque
from threading import Condition, Thread
from typing import Any

from causeboard_app.jobs.job import Job, Task, problem
from causeboard_app.jobs.worker import STOP, end_process, serve

GRACE_SECONDS = 0.6
"""How long a cancelled task has to stop by itself before its process is replaced."""
DIED = (
    "The process doing this work stopped, most often for lack of memory. Your data and results are kept. "
    "Run it again, or leave out some columns or rows."
)


class Pool:
    """Runs jobs in the order submitted. Each worker process is tended by one thread of the server."""

    def __init__(
        self, size: int, scheduler: str | None = None, warm_up: Task[Any] | None = None, delay: float = 0
    ) -> None:
        """Workers start after `delay` seconds, or as soon as there is a job."""
        self._queue: deque[Job[Any]] = deque()
        self._changed = Condition()
        self._workers: set[_Worker] = set()
        self._closed = False
        self._scheduler = scheduler
        self._warm_up = warm_up
        for _ in range(size):
            Thread(target=self._tend, args=(delay,), daemon=True).start()

    def submit(self, job: Job[Any]) -> Job[Any]:
        with self._changed:
            self._queue.append(job)
            self._changed.notify()
        return job

    def place(self, job: Job[Any]) -> int | None:
        """1 for the next job to start, and None for one that is not waiting."""
        with self._changed:
            waiting = [each for each in self._queue if each.state == "waiting"]
        return waiting.index(job) + 1 if job in waiting else None

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            for worker in self._workers:
                worker.end()

    def _tend(self, delay: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._closed, delay)
        while worker := self._hire():
            if self._warm_up:
                worker.run(Job(self._warm_up, "Warming up"))
            while (job := self._next(worker)) is not None:
                worker.run(job)
                del job
                gc.collect()
            with self._changed:
                self._workers.discard(worker)
                worker.end()
            # A worker that cannot even start must not be replaced in a tight loop.
            time.sleep(0.2)

    def _hire(self) -> "_Worker | None":
        with self._changed:
            if self._closed:
                return None
            self._workers.add(worker := _Worker(self._scheduler))
            return worker

    def _next(self, worker: "_Worker") -> Job[Any] | None:
        """The next job, or None once the worker has died or the pool has closed."""
        with self._changed:
            while worker.alive and not self._closed:
                if self._queue:
                    return self._queue.popleft()
                self._changed.wait(timeout=1)
            self._changed.notify()
            return None


class _Worker:
    def __init__(self, scheduler: str | None) -> None:
        # Forking a server that has threads is unsafe. Not a daemon, since joblib starts processes in it.
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=serve, args=(far_end, scheduler), name="causeboard-worker")
        self._process.start()
        self._pid = self._process.pid
        far_end.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def end(self) -> None:
        # Only once, since the system may give the number to another process later.
        pid, self._pid = self._pid, None
        if pid:
            end_process(pid)
        self._process.join()

    def run(self, job: Job[Any]) -> None:
        try:
            if task := job.begin():
                self._pipe.send(task)
                self._follow(job)
        except (EOFError, OSError):
            self.end()
            job.fail(DIED)
        except Exception as error:
            job.fail(problem(error))

    def _follow(self, job: Job[Any]) -> None:
        deadline = None
        while deadline is None or time.monotonic() < deadline:
            if deadline is None and job.ended.is_set():
                self._pipe.send(STOP)
                deadline = time.monotonic() + GRACE_SECONDS
            if not self._pipe.poll(0.05):
                if not self.alive:
                    raise EOFError
                continue
            match self._pipe.recv():
                case "progress", (share, stage):
                    job.report(share, stage)
                case "done", value:
                    return job.succeed(value)
                case "failed", error:
                    return job.fail(error)
                case _:
                    return job.cancel()
        return self.end()
