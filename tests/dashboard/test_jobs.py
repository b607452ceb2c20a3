import os
import time
from functools import partial

import psutil
import pytest

from causeboard.errors import CauseboardError
from causeboard.progress import Progress
from causeboard_app.jobs.job import Job
from causeboard_app.jobs.pool import DIED, Pool

PATIENCE = 90


def own_pid(_callback):
    return os.getpid()


def cooperative(callback):
    while True:
        Progress(callback)(0.5, "Halfway")
        time.sleep(0.02)


def deaf(callback):
    child = psutil.Popen([psutil.Process().exe(), "-c", "import time; time.sleep(600)"])
    callback(0.1, f"{os.getpid()} {child.pid}")
    time.sleep(600)


def raising(error, _callback):
    raise error


def eventually(holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module")
def pool():
    pool = Pool(1)
    yield pool
    pool.close()


def finished(pool, task):
    job = pool.submit(Job(task, "Starting"))
    assert job.ended.wait(PATIENCE)
    return job


def deaf_job(pool):
    """A running job, and the ids of its worker and of the worker's child."""
    job = pool.submit(Job(deaf, "Starting"))
    eventually(lambda: job.stage != "Starting")
    return job, *map(int, job.stage.split())


def test_one_warm_process_runs_job_after_job(pool):
    first, second = finished(pool, own_pid), finished(pool, own_pid)
    assert first.value == second.value != os.getpid()


def test_jobs_queue_in_order_and_a_cancelled_one_gives_up_its_place(pool):
    running = pool.submit(Job(cooperative, "Starting"))
    eventually(lambda: running.stage == "Halfway")
    second, third = (pool.submit(Job(own_pid, "Starting")) for _ in range(2))
    assert [pool.place(job) for job in (running, second, third)] == [None, 1, 2]
    second.cancel()
    assert pool.place(third) == 1
    running.cancel()
    assert third.ended.wait(PATIENCE)
    assert [job.state for job in (running, second, third)] == ["cancelled", "cancelled", "done"]


def test_a_task_that_ignores_cancel_is_ended_with_its_children(pool):
    job, *pids = deaf_job(pool)
    job.cancel()
    eventually(lambda: all(map(is_gone, pids)))
    assert finished(pool, own_pid).state == "done"


def test_a_dead_worker_fails_its_job_leaves_no_child_and_is_replaced(pool):
    job, worker, child = deaf_job(pool)
    psutil.Process(worker).kill()
    assert job.ended.wait(PATIENCE)
    assert job.error == DIED
    eventually(lambda: is_gone(child))
    assert finished(pool, own_pid).state == "done"


def test_bad_input_is_reported_in_its_own_words_and_a_fault_without_its_details(pool):
    assert finished(pool, partial(raising, CauseboardError("Name the outcome."))).error == "Name the outcome."
    fault = finished(pool, partial(raising, KeyError("inner detail"))).error
    assert "fault of its own" in fault
    assert "inner detail" not in fault


def test_the_value_of_a_cancelled_job_is_never_kept():
    kept = []
    job = Job(own_pid, "Starting", kept.append)
    job.cancel()
    job.succeed(1)
    assert (job.state, kept) == ("cancelled", [])
