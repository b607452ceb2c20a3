import io
import json
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.collections import PolyCollection
from PIL import Image

from causeboard import CauseboardError
from causeboard.export.drawing import comparison_drawing, drawing, truth_drawing
from causeboard.export.figure import figure
from causeboard.export.formats import caveats, export
from causeboard.export.layout import layout
from causeboard.export.network import network
from causeboard.export.routing import curve
from causeboard.export.style import box
from causeboard.simulation.random_models import RandomSettings, random_model
from causeboard.simulation.scores import verdicts
from causeboard.simulation.truth import Truth
from causeboard.workbench.compare import compare
from tests.made_results import AWKWARD, OPEN, awkward_graph, made_causes, made_graph, true_graph

GRADED = made_graph(
    "abcd", {("a", "b"): {"strength": 0.8}, ("b", "c"): {"p_value": 0.004}, ("c", "d"): OPEN | {"p_value": 0.04}}
)
TRUTH = Truth(tuple("abcd"), (("a", "b"), ("c", "b"), ("a", "d")))


def svg_texts(result, reading=None, **options):
    root = ElementTree.fromstring(export(result, "svg", reading or {}, **options))
    return ["".join(text.itertext()) for text in root.iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize("columns", [12, 50, 100, 200])
def test_nodes_never_overlap_and_edges_almost_never_pass_under_one(columns):
    drawn = drawing(true_graph(random_model(RandomSettings(columns=columns), 2), 40, 0), {})
    at = {node.name: np.array([node.x, node.y]) for node in drawn.nodes}
    centres, halves = np.array(list(at.values())), np.array([box(name) for name in at]) / 2
    overlaps = (abs(centres[:, None] - centres) < halves[:, None] + halves).all(axis=2)
    assert len(at) == overlaps.sum() == columns
    paths = [curve(at[line.source], at[line.target], line.bend, np.linspace(0, 1, 300)) for line in drawn.lines]
    touched = [(abs(path[:, None] - centres) < halves).all(axis=2).any(axis=0).sum() for path in paths]
    assert np.mean(np.array(touched) > 2) <= (0 if columns < 50 else 0.03)
    assert 0.5 < np.divide(*np.ptp(centres, axis=0)) < 3.5


def test_many_separate_pairs_fill_a_page_and_not_a_strip():
    names = [f"column {number}" for number in range(60)]
    places = layout(made_graph(names, list(zip(names[::2], names[1::2], strict=True))))
    assert 0.7 < np.divide(*np.ptp(list(places.values()), axis=0)) < 3
    assert all(np.hypot(*np.subtract(a, b)) > 40 for a, b in combinations(places.values(), 2))


@pytest.mark.parametrize("alpha", [1e-15, 0.001, 0.05, 0.3])
def test_the_browser_gets_the_edges_of_any_alpha_by_comparing_alone(alpha):
    data = json.loads(json.dumps(network(drawing(GRADED, {}, truth=TRUTH, up_to=0.5)), allow_nan=False))
    shown = {(e["source"], e["target"], e["kind"]) for e in data["edges"] if e["shownFrom"] <= alpha < e["shownBelow"]}
    assert shown == set(verdicts(GRADED.edges(alpha), TRUTH).itertuples(index=False, name=None))
    assert drawing(GRADED, {"alpha": alpha}).nodes == drawing(GRADED, {}).nodes


def test_open_edges_are_dashed_with_no_head_and_width_follows_strength():
    drawn = drawing(GRADED, {"alpha": 0.3})
    strong, _, opened = network(drawn)["edges"]
    assert strong["arrows"]["to"]["enabled"] and not strong["dashes"]
    assert opened["dashes"] and not opened["arrows"]["to"]["enabled"]
    assert strong["width"] > opened["width"]
    heads = figure(drawn).findobj(PolyCollection)[0].get_paths()[:3]
    assert [np.ptp(head.vertices) > 0 and np.ptp(head.vertices, axis=0).any() for head in heads] == [1, 1, 0]


def test_verdicts_and_differences_are_told_apart_without_colour():
    other = made_graph("bacd", {("b", "a"): {}, ("b", "c"): OPEN, ("a", "d"): {}})
    for drawn in (
        drawing(GRADED, {"alpha": 0.3}, truth=TRUTH),
        comparison_drawing(compare(GRADED, other, {"alpha": 0.3})),
    ):
        marks = {edge["kind"]: edge["label"] for edge in network(drawn)["edges"]}
        assert len(set(marks.values())) == len(marks) == 4
        assert set(marks) <= {entry["kind"] for entry in network(drawn)["legend"]}
    assert {(line.source, line.target) for line in truth_drawing(TRUTH).lines} == set(TRUTH.edges)


def test_a_picture_has_every_name_as_typed_with_a_legend_the_method_and_alpha():
    texts = svg_texts(awkward_graph(), {"alpha": 0.01, "correction": "bh"})
    assert {*AWKWARD, "Cause to effect", "Linked, direction open"} <= set(texts)
    assert "KIKO+, α = 0.01, Benjamini–Hochberg correction" in " ".join(texts)
    assert "tab and bell" in svg_texts(made_graph(["tab\tand\abell", "b"], []))


def test_a_character_that_no_font_has_is_reported_in_the_picture():
    result = made_graph(["\U00030edd\U00016fe1", "b"], [])
    assert "install a CJK font" in caveats(result, "png")[0]
    assert "No installed font" in " ".join(svg_texts(result))
    assert caveats(GRADED, "png") == []


def test_moved_nodes_are_drawn_where_they_were_put_and_others_are_left_out():
    made = figure(drawing(GRADED, {}, {"a": (900, 40), "b": (-50, 300)}))
    placed = {text.get_text(): text.get_position() for text in made.axes[0].texts}
    assert (placed["a"], placed["b"]) == ((900, 40), (-50, 300)) and "c" not in placed
    for positions, message in (({"z": (0, 0)}, "no column 'z'"), ({"a": (np.nan, 0)}, "finite"), ({"a": 1}, "two")):
        with pytest.raises(CauseboardError, match=message):
            drawing(GRADED, {}, positions)


@pytest.mark.parametrize("far", [0, 1e7])
def test_a_png_has_a_bounded_size_and_nothing_cut_off(far):
    picture = Image.open(io.BytesIO(export(GRADED, "png", {}, {"a": (0, 0), "b": (far, far), "c": (200, 0)})))
    pixels = np.asarray(picture.convert("L"))
    assert 1000 < picture.width < 5000 and pixels.min() < 250
    assert far or min(pixels[[0, -1]].min(), pixels[:, [0, -1]].min()) == 255


def test_a_pdf_embeds_its_fonts_as_journals_ask():
    pdf = export(GRADED, "pdf", {})
    assert pdf.startswith(b"%PDF") and b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_hundreds_of_unlinked_candidates_are_counted_and_not_drawn():
    drawn = drawing(made_causes("y", {"a": {}} | {f"n{i}": {"p_value": 0.9} for i in range(100)}), {})
    assert {node.name: node.is_outcome for node in drawn.nodes} == {"y": True, "a": False}
    assert "Not drawn: 100 other columns" in drawn.caption
