import pytest

from benchmarks.browser import Analyst, serving


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "errors.txt"
    with log.open("w") as errors, serving(stderr=errors) as server:
        yield server
    assert "Traceback" not in log.read_text(), log.read_text()


@pytest.fixture
def analyst(browser, server):
    analyst = Analyst(browser, server.address)
    yield analyst.arrive()
    analyst.context.close()
    assert analyst.script_errors == []
    assert analyst.outside_requests == []
