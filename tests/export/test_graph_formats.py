"""Each format is read back by a parser that is not ours."""

import csv
import io
import json
from importlib.resources import files

import jsonschema
import networkx as nx
import pandas as pd
import pydot
import pygraphviz
import pytest

from causeboard import CauseboardError, load
from causeboard.export.formats import FORMATS, caveats, export, write
from causeboard.export.layout import layout
from causeboard.export.spreadsheet import csv_bytes
from causeboard.export.tetrad import tetrad_names
from tests.made_results import AWKWARD, OPEN, awkward_graph, made_causes, made_graph

RESULT = awkward_graph()
NAMES = set(RESULT.order)
CAUSES = made_causes("y", {"a": {}, "b": {"role": "effect"}, "c": {"p_value": 0.7, "theta": float("nan")}})
SCHEMA = json.loads((files("causeboard.export") / "node_link.schema.json").read_text())
each_alpha = pytest.mark.parametrize("alpha", [0.05, 1e-6])


def expected(alpha, result=RESULT):
    return set(result.edges(alpha)[["source", "target", "direction"]].itertuples(index=False, name=None))


def text(format, alpha=0.05, result=RESULT, positions=None):
    return export(result, format, {"alpha": alpha}, positions).decode()


def test_the_two_levels_of_alpha_keep_different_edges():
    assert expected(1e-6) < expected(0.05)


@each_alpha
def test_json_is_strict_node_link_data(alpha):
    data = json.loads(text("json", alpha), parse_constant=pytest.fail)
    graph = nx.node_link_graph(data)
    assert set(graph) == NAMES and set(graph.edges(data="direction")) == expected(alpha)
    assert (graph.graph["method"], graph.graph["alpha"]) == ("kiko+", alpha)


def test_json_follows_its_schema_for_both_questions():
    for result in (RESULT, CAUSES):
        data = json.loads(text("json", result=result, positions=layout(result)))
        jsonschema.validate(data, SCHEMA)
    assert [row["role"] for row in data["table"]] == ["cause", "effect", "none"]
    data["edges"][0]["direction"] = "maybe"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(data, SCHEMA)


@each_alpha
def test_gml_keeps_names_numbers_and_open_edges(alpha):
    graph = nx.parse_gml(text("gml", alpha, positions={"alone": (3, 4)}))
    assert set(graph) == NAMES and set(graph.edges(data="direction")) == expected(alpha)
    assert graph["$a$"]["=1+1"]["p_value"] == pytest.approx(1e-12, abs=0)
    assert graph.nodes["alone"]["graphics"] == {"x": 3, "y": 4}


@each_alpha
def test_dot_is_read_by_graphviz_and_pydot(alpha):
    graph = pygraphviz.AGraph(string=text("dot", alpha, positions={"alone": (3, 4)}))
    edges = {(*edge, "open" if edge.attr["dir"] == "none" else "firm") for edge in graph.edges()}
    assert set(graph.nodes()) == NAMES and edges == expected(alpha)
    assert graph.get_node("alone").attr["pos"] == "3.0,-4.0"
    assert len(pydot.graph_from_dot_data(text("dot", alpha))[0].get_edges()) == len(edges)


def test_graphviz_draws_backslashes_and_entities_as_they_were_typed():
    names = ["a\\", "\\N", "R&amp;D"]
    drawn = pygraphviz.AGraph(string=text("dot", result=made_graph(names, []))).draw(format="svg", prog="dot")
    assert all(f">{name.replace('&', '&amp;')}<" in drawn.decode() for name in names)


def test_dagitty_is_read_by_pgmpy():
    from pgmpy.utils.parser import parse_dagitty

    # pgmpy has no escape for a quote inside a name, and keeps undirected edges only under another heading.
    names = [name for name in AWKWARD if '"' not in name]
    result = made_graph(names, {(names[0], names[1]): {}, (names[2], names[5]): OPEN, (names[3], names[4]): {}})
    written = text("dagitty", result=result, positions=layout(result))
    edges, *_, nodes = parse_dagitty(written.replace("dag {", "mag {").splitlines())
    assert {(a, b, {">": "firm", "-": "open"}[head]) for a, b, _, head in edges} == expected(0.05, result)
    assert set(nodes) == set(names)
    assert '"a\\"b" -> "Größe"' in text("dagitty")
    assert "y [outcome]" in text("dagitty", result=CAUSES)


def test_tetrad_text_is_read_by_causal_learn_and_changed_names_are_reported(tmp_path):
    from causallearn.utils.TXT2GeneralGraph import txt2generalgraph

    names = ["unit price", "unit_price", "a;b", "a,b", "plain"]
    result = made_graph(names, {("unit price", "unit_price"): {}, ("a;b", "plain"): OPEN})
    write(result, tmp_path / "graph.txt", {})
    graph = txt2generalgraph(tmp_path / "graph.txt")
    assert graph.get_node_names() == list(tetrad_names(names).values()) and len(set(graph.get_node_names())) == 5
    assert set(map(str, graph.get_graph_edges())) == {"unit_price_ --> unit_price", "a_b --- plain"}
    assert "'unit price' is written unit_price_" in caveats(result, "tetrad")[0]
    assert caveats(CAUSES, "tetrad") == []


def test_csv_holds_the_table_and_no_formula():
    rows = list(csv.DictReader(io.StringIO(export(RESULT, "csv", {}).decode("utf-8-sig"))))
    assert {row["source"] for row in rows} == {name.replace("=", "'=") for name in AWKWARD[:-1]}
    back = pd.read_csv(io.BytesIO(export(CAUSES, "csv", {})))
    pd.testing.assert_frame_equal(back.iloc[:, :9], CAUSES.table().iloc[:, :9])
    risky = pd.DataFrame({"@a": ["+1", "-x", " =2", "ok"], "b": [-1.5] * 4, "c": pd.Categorical(["=1"] * 4)})
    assert csv_bytes(risky).decode().split("\r\n")[:3] == ["'@a,b,c", "'+1,-1.5,'=1", "'-x,-1.5,'=1"]


@pytest.mark.parametrize("format", FORMATS)
def test_a_result_with_no_edges_exports_in_every_format(format, tmp_path):
    for result in (made_graph(["first", "second"], []), made_causes("first", {"second": {"p_value": 1.0}})):
        write(result, tmp_path / f"OUT{FORMATS[format].suffix.upper()}", {})
        assert next(tmp_path.iterdir()).read_bytes() == export(result, format, {})


def test_a_file_name_chooses_the_format(tmp_path):
    write(RESULT, tmp_path / "a.causeboard", {})
    assert load(tmp_path / "a.causeboard").order == RESULT.order
    with pytest.raises(CauseboardError, match=r"endings are '\.png'"):
        write(RESULT, tmp_path / "a.jpg", {})
    with pytest.raises(CauseboardError, match="folder does not exist"):
        write(RESULT, tmp_path / "missing" / "a.csv", {})
