import os
import socket
import time
from functools import partial

import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_info

import causeboard as cb
from benchmarks.models import simulate
from causeboard import Cancelled, CauseboardError, cluster, parallel
from causeboard.parallel import item_progress, run_each, using
from causeboard.progress import Progress


@pytest.fixture
def eager(monkeypatch):
    """Start workers after the first item, however quick it was."""
    monkeypatch.setattr(parallel._POOL, "start_seconds", lambda: -1e9)


# Workers cannot import this module, so what they run is made here and travels by value.
def fit():
    def seeded(seed):
        design = np.random.default_rng(seed).normal(size=(400, 60))
        return np.linalg.solve(design.T @ design, design[0]).tolist(), os.getpid()

    return seeded


def test_any_number_of_workers_gives_the_same_numbers_in_order(eager):
    with using(workers=1):
        alone, here = zip(*run_each(fit(), range(8), Progress()), strict=True)
    with using(workers=2):
        shared, there = zip(*run_each(fit(), range(8), Progress()), strict=True)
    assert shared == alone
    assert set(here) == {os.getpid()}
    assert set(there) - {os.getpid()}


def test_restarts_give_the_same_graph_on_any_number_of_workers(eager):
    frame, _ = simulate("linear-gaussian", 0, 10, 300)
    with using(workers=1):
        alone = cb.find_graph(frame, restarts=20)
    with using(workers=2):
        shared = cb.find_graph(frame, restarts=20)
    assert shared.findings.evidence.equals(alone.findings.evidence)


def test_a_small_job_starts_no_workers():
    with using(workers=2):
        assert set(run_each(lambda _: os.getpid(), range(50), Progress())) == {os.getpid()}
    assert run_each(abs, [], Progress()) == []


def test_workers_have_one_blas_thread_and_start_no_pool_of_their_own(eager):
    def nested(_):
        with using(workers=2):
            inner = run_each(lambda _: os.getpid(), range(4), Progress())
        return set(inner) == {os.getpid()}, {pool["num_threads"] for pool in threadpool_info()}

    with using(workers=2):
        assert run_each(nested, range(4), Progress()) == [(True, {1})] * 4


def test_an_error_in_a_worker_keeps_its_type_and_message(eager):
    def refuse(item):
        if item == 2:
            raise CauseboardError("Column 'a' is empty.")

    with using(workers=2), pytest.raises(CauseboardError, match="'a' is empty"):
        run_each(refuse, range(4), Progress())


def test_a_worker_that_dies_gives_a_message(eager):
    with using(workers=2), pytest.raises(CauseboardError, match="worker process stopped"):
        run_each(lambda item: item and os._exit(1), range(3), Progress())


def test_cancel_stops_busy_workers_and_the_next_run_works(eager, tmp_path):
    def endless(item):
        if item:
            (tmp_path / str(os.getpid())).touch()
            time.sleep(600)

    with using(workers=2):
        with pytest.raises(Cancelled):
            run_each(endless, range(6), Progress(lambda *_: not any(tmp_path.iterdir())))
        workers = [int(path.name) for path in tmp_path.iterdir()]
        assert workers and not any(map(psutil.pid_exists, workers))
        assert run_each(abs, [-1, -2, -3], Progress()) == [1, 2, 3]


def test_a_long_item_in_this_process_reports_progress_and_can_be_cancelled():
    seen = []

    def long(_):
        for step in range(10):
            item_progress()(step / 10, "inner")

    with using(workers=1), pytest.raises(Cancelled):
        run_each(long, range(2), Progress(lambda *call: seen.append(call) or call[0] < 0.7), "outer")
    assert seen[-1] == (pytest.approx(0.7), "outer")
    assert [done for done, _ in seen] == sorted(done for done, _ in seen)


def test_a_second_run_stays_in_its_process_while_the_pool_is_busy(eager):
    with parallel._POOL.turn, using(workers=2):
        assert set(run_each(lambda _: os.getpid(), range(4), Progress())) == {os.getpid()}


def test_a_cluster_finishes_with_the_same_numbers_when_a_worker_is_killed(tmp_path):
    from distributed import LocalCluster

    seeded = fit()

    def slow(ballast, seed):
        time.sleep(0.05)
        if seed == 5 and not (tmp_path / "victim").exists():
            (tmp_path / "victim").touch()
            psutil.Process().kill()
        return seeded(seed + len(ballast))

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(scheduler_port=0, **options) as local, using(scheduler=local.scheduler_address):
        numbers, pids = zip(*run_each(partial(slow, np.zeros(5000)), range(16), Progress()), strict=True)
        with pytest.raises(Cancelled):
            run_each(time.sleep, [0.5] * 40, Progress(lambda _, stage: stage != "Fitting"))
    assert (tmp_path / "victim").exists()
    assert list(numbers) == [seeded(seed + 5000)[0] for seed in range(16)]
    assert os.getpid() not in pids


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with using(scheduler=address), pytest.raises(CauseboardError, match=f"answers at '{address}'"):
            run_each(abs, [1], Progress())


def test_no_workers_is_refused():
    with pytest.raises(CauseboardError, match="from 1 up"), using(workers=0):
        pass
