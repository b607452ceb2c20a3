"""The page in a real browser. Expected numbers come from the library, so they follow the methods."""

import io
import json

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import causeboard as cb
from benchmarks.browser import Analyst
from causeboard_app.text import clauses
from causeboard_assets import EXAMPLES

SACHS = EXAMPLES["sachs"].path


def pairs(edges):
    rows = edges.to_dict("records") if isinstance(edges, pd.DataFrame) else edges
    return {(row["source"], row["target"]) for row in rows}


def said(result, **reading):
    return " ".join(clauses(result.summary(**reading)))


def test_from_an_uploaded_file_to_an_exported_graph(analyst):
    frame, page = cb.read_table(SACHS), analyst.page
    expect(analyst.answer).to_contain_text("body_mass_g")
    analyst.upload("sachs.csv", SACHS.read_bytes())
    expect(analyst.answer).to_contain_text("853 rows and 11 columns")

    analyst.choose("Outcome", "Erk")
    analyst.run()
    expect(analyst.answer).to_have_text(said(cb.find_causes(frame, "Erk")))
    expect(page.locator(".grid.evidence tbody tr")).to_have_count(10)
    analyst.tab("θ distributions")
    expect(page.locator(".st-key-theta-0 .barlayer .point").first).to_be_attached()

    analyst.click_text("Whole graph (KIKO)")
    expect(analyst.notices).to_contain_text("no longer matches")
    analyst.run()
    graph = cb.find_graph(frame)
    expect(analyst.answer).to_have_text(said(graph))
    places = analyst.places()
    assert pairs(analyst.links()) == pairs(graph.edges())

    analyst.graph.locator(".correction").select_option("none")
    expect(page.get_by_text("no correction").first).to_be_visible()
    analyst.settle()
    turn = analyst.graph.evaluate("root => root.graph.turn")
    analyst.slide(0.5, release=False)
    loose = graph.edges(alpha=0.5, correction="none")
    assert pairs(analyst.links()) == pairs(loose) > pairs(graph.edges())
    assert analyst.graph.evaluate("root => root.graph.turn") == turn
    assert analyst.places() == places

    analyst.slide(0.5)
    expect(analyst.answer).to_have_text(said(graph, alpha=0.5, correction="none"))
    analyst.tab("Export")
    assert pairs(json.loads(analyst.download("export-json"))["edges"]) == pairs(loose)
    exported = pd.read_csv(io.BytesIO(analyst.download("export-csv")))
    np.testing.assert_allclose(exported["p_value"], loose["p_value"], rtol=1e-4)
    assert analyst.download("export-png").startswith(b"\x89PNG")
    assert "α = 0.5" in analyst.download("export-svg").decode()

    analyst.upload("ragged.csv", b"a,b,c\n" + b"1,2,3\n" * 5 + b"1,2,3,4,5\n" + b"4,5,6\n" * 20)
    expect(analyst.notices).to_contain_text("ragged.csv was not opened. Line 7")
    assert pairs(analyst.links()) == pairs(loose)
    analyst.choose("Ragged lines", "Skip")
    expect(analyst.answer).to_contain_text("25 rows and 3 columns")


def test_correct_an_edge_then_check_save_reopen_and_export(analyst, browser, server, tmp_path):
    page = analyst.page
    analyst.click_text("Whole graph (KIKO)")
    analyst.click_text("Example")
    before = analyst.subject()
    analyst.choose("Example", "Protein signalling")
    analyst.await_result(before)

    source, target = min(pairs(analyst.links()))
    analyst.click_graph(source, target)
    expect(analyst.panel).to_contain_text("Adjusted p")
    expect(analyst.panel.locator(".js-plotly-plot")).to_be_visible()
    analyst.press("Impossible")
    analyst.press("Undo")
    expect(page.get_by_text("no longer matches")).to_have_count(0)
    analyst.panel.locator(".st-key-backwards button:visible").click()
    analyst.run("Run again")
    assert {"source": target, "target": source, "kind": "firm"} in analyst.links()
    expect(analyst.panel).to_contain_text("What changed")
    analyst.tab("Compare")
    expect(page.get_by_text(f"Now required: '{target} → {source}'")).to_be_visible()

    analyst.tab("Evidence")
    analyst.fill("Refits", 3)
    analyst.press("Measure stability")
    expect(page.get_by_role("columnheader", name="Stability")).to_be_visible()
    analyst.tab("Checks")
    expect(page.locator(".st-key-check-1 .notice")).to_be_visible()
    analyst.tab("What if")
    expect(page.locator(".st-key-detail .notice")).to_contain_text("setting", ignore_case=True)

    x, y = analyst.point(source)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 35, y + 15, steps=6)
    page.mouse.up()
    analyst.settle()
    analyst.tab("Export")
    nodes = {node["id"]: [node["x"], node["y"]] for node in json.loads(analyst.download("export-json"))["nodes"]}
    assert dict(analyst.graph.evaluate("root => [...root.graph.moved]")).keys() == {source}
    np.testing.assert_allclose(nodes[source], analyst.places()[source], atol=1)
    saved = tmp_path / "sachs.causeboard"
    saved.write_bytes(analyst.download("export-archive"))
    assert "stability" in cb.load(saved).edges()

    colleague = Analyst(browser, server.address).arrive()
    assert "Protein" not in colleague.page.content()
    colleague.upload(saved.name, saved.read_bytes())
    expect(colleague.answer).to_have_text(analyst.answer.inner_text())
    assert colleague.links() == analyst.links()
    colleague.tab("Export")
    colleague.press("Write the report")
    assert b"Assumptions" in colleague.download("export-html")
    colleague.context.close()


def test_a_reload_rejoins_a_running_job_and_cancel_keeps_the_result(analyst):
    analyst.slide(0.001)
    expect(analyst.page.get_by_text("α = 0.001,").first).to_be_visible()
    answer = analyst.answer.inner_text()
    analyst.fill("Refits", 1000)
    analyst.button("Measure stability").click()
    expect(analyst.sidebar).to_contain_text("Refitting")
    analyst.page.reload()
    expect(analyst.sidebar).to_contain_text("Refitting")
    analyst.button("Cancel").click()
    expect(analyst.notices).to_contain_text("Cancelled")
    expect(analyst.answer).to_have_text(answer)
    expect(analyst.graph.locator("output")).to_have_text("0.001")


def test_column_names_stay_text_and_can_be_reached_by_keyboard(analyst):
    names = ["<img src=x onerror=alert(1)>", "$a$ *b* `c`", "[d](e) :red[f]", "温度"]
    steps = np.random.default_rng(0).uniform(-1, 1, (400, 4))
    content = pd.DataFrame(steps.cumsum(axis=1), columns=names).to_csv(index=False).encode()
    analyst.click_text("Whole graph (KIKO)")
    analyst.upload("<b>odd.csv", content)
    analyst.run()
    assert set(analyst.places()) == set(names)
    expect(analyst.page.locator(".grid.evidence")).to_contain_text(names[0])

    analyst.graph.locator(".search").fill("$A$")
    analyst.page.keyboard.press("Enter")
    expect(analyst.panel.locator(".heading")).to_have_text(names[1])
    for neighbour in (names[0], names[2]):
        expect(analyst.panel.get_by_role("button", name=neighbour, exact=True)).to_be_visible()
    analyst.panel.get_by_role("button", name=names[0], exact=True).click()
    expect(analyst.panel.locator(".js-plotly-plot")).to_contain_text("<img src=x")
    analyst.graph.locator(".search").fill("*b*")
    analyst.page.keyboard.press("Enter")
    analyst.press("Neighbours")
    assert set(analyst.places()) >= set(names[:3])
    analyst.press("Matrix")
    expect(analyst.graph.locator(".name.row", has_text=names[0])).to_be_visible()
    analyst.graph.locator(".stage").press("ArrowDown")
    expect(analyst.panel).to_contain_text("Adjusted p")
    assert analyst.page.locator("img[src=x]").count() == 0


def test_typed_equations_are_simulated_and_scored(analyst):
    analyst.click_text("Simulate")
    analyst.choose("Model", "Your own equations")
    analyst.fill("Equations", "x = uniform(-2, 2)\ny = open(x)")
    analyst.press("Simulate and run")
    expect(analyst.notices).to_contain_text("Line 2")
    analyst.fill("Equations", "x = uniform(-2, 2)\ny = 2*x + uniform(-1, 1)")
    analyst.click_text("The outcome came last: it cannot have caused any other column")
    analyst.run("Simulate and run")
    assert analyst.links() == [{"source": "x", "target": "y", "kind": "correct"}]
    analyst.tab("Truth")
    expect(analyst.page.get_by_test_id("stMetric").filter(has_text="Recall")).to_contain_text("1.00")


def test_choices_in_the_data_view_reach_the_result(analyst):
    frame = cb.read_table(EXAMPLES["cars"].path)
    frame.loc[::10, "weight"] = -200
    analyst.upload("cars.csv", frame.to_csv(index=False).encode())
    analyst.page.locator(".st-key-suggestion-0 button").click()
    analyst.settle()
    analyst.click_text("Change a column")
    analyst.choose("Column", "acceleration")
    analyst.click_text("Use this column")
    analyst.choose("Column", "model_year")
    analyst.fill("Rows from", 1975)
    analyst.press("Filter the rows")
    analyst.run()
    preparation = cb.Preparation(
        missing={"weight": [-200]}, exclude=["acceleration"], filters=[{"column": "model_year", "low": 1975}]
    )
    expected = cb.find_causes(frame, "mpg", preparation=preparation)
    analyst.tab("Export")
    exported = pd.read_csv(io.BytesIO(analyst.download("export-csv")))
    assert list(exported["variable"]) == list(expected.table()["variable"])
    np.testing.assert_allclose(exported["p_value"], expected.table()["p_value"], rtol=1e-4)


def test_what_if_offers_a_logged_column_in_its_own_units(analyst):
    log_dose, noise = np.random.default_rng(0).uniform(-1, 1, (2, 400))
    frame = pd.DataFrame({"dose": np.exp(log_dose) / 1000, "response": 2 * log_dose + noise})
    analyst.upload("doses.csv", frame.to_csv(index=False).encode())
    analyst.click_text("Change a column")
    analyst.click_text("Take its logarithm")
    analyst.run()
    analyst.tab("What if")
    expect(analyst.page.locator(".st-key-detail .notice")).to_contain_text("Setting 'dose' to 0.002")
