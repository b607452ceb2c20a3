"""A worker process, from the inside. It takes tasks from a pipe and sends back progress and an ending."""

import gc
import multiprocessing
import os
import signal
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Lock, Thread
from typing import Any

import psutil

from causeboard.errors import Cancelled
from causeboard_app.jobs.job import Task, problem

STOP = None
"""Sent in place of a task, it cancels the running one."""
REPORT_SECONDS = 0.1


def serve(pipe: Connection, scheduler: str | None) -> None:
    if sys.platform != "win32":
        # The processes that this one starts join its group, by which they can be found after its death.
        os.setsid()
    # joblib's tracker tidies up after a worker that was ended, and need not say so.
    os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"
    # Ctrl-C reaches every process of a console. The server ends its workers itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_server, daemon=True).start()
    # A lower priority keeps the page quick while every core is fitting.
    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", None) or _nicer())

    with suppress(EOFError, OSError):
        while True:
            if (task := pipe.recv()) is not STOP:
                pipe.send(_ending(task, pipe, scheduler))
                del task
                gc.collect()


def end_process(pid: int) -> None:
    """End a worker, dead or alive, and the processes that it started, which would otherwise live on.

    joblib's tracker outlasts a termination just long enough to delete its temporary files.
    """
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGTERM)
            return
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        for each in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                each.terminate()


def _ending(task: Task[Any], pipe: Connection, scheduler: str | None) -> tuple[str, Any]:
    from causeboard import parallel

    lock = Lock()
    reported = 0.0

    def report(share: float, stage: str) -> bool:
        nonlocal reported
        with lock:
            if time.monotonic() - reported >= REPORT_SECONDS:
                reported = time.monotonic()
                pipe.send(("progress", (share, stage)))
            return not pipe.poll()

    try:
        with parallel.using(scheduler=scheduler):
            return "done", task(report)
    except Cancelled:
        return "cancelled", None
    except Exception as error:
        return "failed", problem(error)


def _nicer() -> int:
    return min(psutil.Process().nice() + 10, 19)


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        end_process(os.getpid())
