import threading
import time

import pytest
from threadpoolctl import threadpool_limits

import causeboard as cb
from benchmarks.models import simulate
from causeboard.progress import Progress
from causeboard.stats import columns
from causeboard.threads import in_threads, one_blas_thread, thread_limit


def threads_used():
    with one_blas_thread():
        return set(in_threads(lambda *_: time.sleep(0.02) or threading.get_ident(), range(6), Progress(), ""))


def test_parts_get_the_threads_that_blas_was_allowed():
    with threadpool_limits(2):
        assert len(threads_used()) == 2
        with thread_limit(1):
            assert threads_used() == {threading.get_ident()}
    with threadpool_limits(1):
        assert threads_used() == {threading.get_ident()}


def test_cancel_is_asked_in_the_calling_thread_and_stops_every_part():
    def endless(_, progress):
        while True:
            progress(0, "")
            time.sleep(0.01)

    callers, before = [], threading.active_count()
    cancel_soon = Progress(lambda *_: callers.append(threading.get_ident()) or len(callers) < 2)
    with thread_limit(2), pytest.raises(cb.Cancelled):
        list(in_threads(endless, range(5), cancel_soon, ""))
    assert set(callers) == {threading.get_ident()}
    assert threading.active_count() == before


@pytest.mark.parametrize("ask", [cb.find_graph, lambda frame: cb.find_causes(frame, "0")], ids=["graph", "causes"])
def test_any_number_of_threads_gives_the_same_numbers(monkeypatch, ask):
    monkeypatch.setattr(columns, "_PART_ROWS", 1000)
    frame, _ = simulate("mixed", 0, 5, 5000)
    with threadpool_limits(1):
        alone = ask(frame)
    with threadpool_limits(2):
        assert ask(frame).findings.evidence.equals(alone.findings.evidence)
