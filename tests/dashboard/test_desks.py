import pytest

import causeboard as cb
from causeboard_app.datasets import example
from causeboard_app.desks import MOST_RUNS, Desks, is_token, new_token
from causeboard_app.jobs.job import Job


@pytest.fixture(scope="module")
def run():
    dataset = example("cars")
    return dataset, cb.find_causes(dataset.frame, "mpg", learner="linear", outcome_is_last=True)


def test_a_desk_keeps_its_last_ten_runs_and_no_other_desk_has_them(run):
    desks = Desks()
    for _ in range(MOST_RUNS + 2):
        desks.of("mine").keep(*run)
    assert [each.number for each in desks.of("mine").runs] == list(range(12, 2, -1))
    assert desks.of("yours").runs == []


def test_idle_desks_are_dropped_unless_a_job_is_running(run):
    desks = Desks()
    for token in ("idle", "busy"):
        desks.of(token).keep(*run)
    desks.of("busy").job = Job(print, "Starting")
    desks.drop_idle()
    assert desks.of("idle").runs
    desks.drop_idle(seconds=-1)
    assert (len(desks.of("idle").runs), len(desks.of("busy").runs)) == (0, 1)


def test_only_a_full_length_token_is_accepted():
    assert is_token(new_token())
    assert not any(map(is_token, [None, "", "1234", new_token() + "\n"]))
