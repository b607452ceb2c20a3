import os

import pytest

from benchmarks.browser import NO_BROWSER, browser_path, chromium


@pytest.fixture(scope="module")
def browser():
    if browser_path() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_BROWSER)
    with chromium() as browser:
        yield browser
