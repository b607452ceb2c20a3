import numpy as np
import pytest

from causeboard.export.drawing import drawing
from causeboard.export.formats import write
from causeboard.export.routing import curve
from tests.made_results import AWKWARD, awkward_graph


def test_the_report_works_offline_shows_names_as_text_and_curves_edges_as_pictures_do(browser, tmp_path):
    result, path = awkward_graph(), tmp_path / "report.html"
    # In one row, the long edge has to bend round the nodes between its ends.
    positions = {name: (150.0 * index, 0.0) for index, name in enumerate(result.order)}
    write(result, path, {"alpha": 0.01}, positions)
    requests, errors = [], []
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(path.as_uri())
        page.wait_for_selector("#graph canvas")
        assert page.inner_text("h1") == result.summary(alpha=0.01)
        assert {"Evidence", "Checks", "Assumptions", "Settings"} <= set(page.locator("h2").all_inner_texts())
        assert set(AWKWARD) <= set(page.locator("td").all_inner_texts())
        assert page.locator("b").count() == 0
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
        controls = page.evaluate("Object.values(network.body.edges).map(edge => edge.edgeType.getViaNode())")
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert errors == []
    lines = drawing(result, {"alpha": 0.01}, positions).lines
    assert any(line.bend for line in lines)
    for line, control in zip(lines, controls, strict=True):
        start, middle, end = curve(positions[line.source], positions[line.target], line.bend, np.linspace(0, 1, 3))
        ours = dict(zip("xy", 2 * middle - (start + end) / 2, strict=True))
        assert control == (pytest.approx(ours) if line.bend else None)
