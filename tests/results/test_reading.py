import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from causeboard import CauseboardError, Knowledge
from causeboard.stats.multiplicity import adjust
from tests.made_results import OPEN, made_causes, made_graph, noise

WEAK = {"p_value": 0.6, "largest_effect": 0.05}
UNSURE = {"p_value": 0.3, "largest_effect": 0.4}


@pytest.mark.parametrize(("correction", "theirs"), [("holm", "holm"), ("bh", "fdr_bh")])
def test_adjusted_p_values_match_statsmodels_with_untested_pairs_counted(correction, theirs):
    p_values = np.random.default_rng(0).random(40).round(2) ** 4
    expected = multipletests([*p_values, *[1] * 15], method=theirs)[1][:40]
    assert adjust(p_values, correction, 55) == pytest.approx(expected)


def test_tables_start_with_the_documented_columns():
    causes = made_causes("y", {"a": {}})
    documented = "variable role undecided strength theta ci_low ci_high p_value p_adjusted"
    assert " ".join(causes.table().columns).startswith(documented)
    for result in (causes, made_graph("ab", [("a", "b")]), made_graph("ab", [])):
        assert " ".join(result.edges().columns).startswith("source target direction strength theta p_value p_adj")


def test_alpha_and_the_correction_apply_on_reading_over_all_pairs():
    result = made_graph("abcd", {("a", "b"): {"p_value": 0.02}, ("c", "d"): {"p_value": 0.8, "required": True}})
    assert list(result.edges()["source"]) == ["c"]
    assert list(result.edges(correction="none")["source"]) == ["a", "c"]
    assert result.edges(alpha=0.2)["p_adjusted"][0] == pytest.approx(6 * 0.02)
    assert set(result.to_networkx(alpha=0.2).edges) == {("a", "b"), ("c", "d")}


@pytest.mark.parametrize(
    "reading", [{"alpha": 0}, {"alpha": 5}, {"alpha": "0.05"}, {"alpha": np.nan}, {"correction": "Holm!"}, {"gap": -1}]
)
def test_a_bad_reading_is_refused(reading):
    for read in (made_graph("ab", []).edges, made_causes("y", {"a": {}}).table):
        with pytest.raises(CauseboardError, match=next(iter(reading))):
            read(**reading)


def test_roles_become_edges_around_the_outcome():
    roles = {
        "a": {},
        "b": {"role": "effect"},
        "c": {"role": "co-parent", "via": "b"},
        "d": {"role": "open", "reason": "undecided"},
        "e": WEAK,
    }
    result = made_causes("y", roles)
    edges = result.edges()[["source", "target", "direction"]].to_numpy().tolist()
    assert edges == [["a", "y", "firm"], ["y", "b", "firm"], ["c", "b", "firm"], ["d", "y", "open"]]
    assert result.parents() == ["a"]


@pytest.mark.parametrize("alpha", [1e-6, 0.01, 0.05, 0.5])
def test_a_co_parent_appears_only_with_the_effect_that_it_shares(alpha):
    result = made_causes("y", {"b": {"role": "effect", "p_value": 0.02}, "c": {"role": "co-parent", "via": "b"}})
    table = result.table(alpha)
    assert len(result.edges(alpha)) == (2 if alpha >= 0.02 else 0)
    assert ((table["role"] == "none") == (table["p_adjusted"] > alpha)).all()


def test_only_a_possible_link_with_a_wide_interval_is_undecided():
    table = made_causes("y", {"a": WEAK, "b": UNSURE, "c": UNSURE | {"role": "none"}, "d": {}}).table()
    assert list(table["variable"][table["undecided"]]) == ["b"]


def test_published_pruning_follows_the_gap_and_not_alpha():
    result = made_graph("abc", [])
    result.findings.evidence["gap_limit"], result.findings.evidence["gap_none"] = [5.0, 3.0, 0.0], 9.0
    assert [len(result.edges(alpha=1e-9, gap=gap)) for gap in (2, 4, 6, 10)] == [2, 1, 0, 3]
    assert result.caption(gap=3) == "KIKO+, published pruning, gap = 3"


@pytest.mark.parametrize(
    ("candidates", "sentence"),
    [
        ({"a": {}, "b": {}, "c": {"role": "effect"}}, "'a' and 'b' directly cause 'y'; 'c' is an effect of it."),
        ({"a": {}, "b": UNSURE}, "'a' directly causes 'y'; there is too little data to rule out 1 other column."),
        ({"a": {"role": "open"}}, "'a' is linked to it in a direction that the data cannot tell, which stating"),
        ({"a": UNSURE, "b": WEAK}, "too little data to tell what causes 'y': no link is significant, but 'a' could"),
        ({"a": WEAK}, "has more than a negligible direct effect"),
    ],
)
def test_the_summary_of_causes_tells_each_kind_of_answer_apart(candidates, sentence):
    assert sentence in made_causes("y", candidates).summary()


def test_icp_names_no_cause_once_every_subset_is_rejected():
    details = {"invariance_p": np.array(0.02)}
    result = made_causes("y", {"a": {"p_value": 1e-4}}, details=details, method="icp")
    assert result.parents(alpha=0.01) == ["a"]
    assert result.parents(alpha=0.05) == [] and result.edges(alpha=0.05).empty
    assert result.summary(alpha=0.05).startswith("No set of columns predicts 'y' alike")
    assert "do not differ enough" in result.summary(alpha=1e-6)


def test_the_summary_of_a_graph_counts_open_links_and_tells_few_rows_from_no_link():
    mixed = made_graph("abc", {("a", "b"): {}, ("b", "c"): OPEN}).summary()
    assert mixed.startswith("2 direct links were found among the 3 columns: 1 with a firm direction, and 1 whose")
    assert "25 rows are too little data" in made_graph("ab", [], noise("ab", 25)).summary()
    assert made_graph("ab", [], noise("ab", 5000)).summary() == "No direct link was found among the 2 columns."


def test_assumptions_follow_the_question():
    plain, informed = made_graph("ab", []), made_graph("ab", [], knowledge=Knowledge(tiers=[["a"], ["b"]]))
    assert "common cause" in plain.assumptions[0]
    assert [each for each in informed.assumptions if each not in plain.assumptions] == [informed.assumptions[-1]]
    assert "environments" in made_causes("y", {"a": {}}, method="icp").assumptions[0]


def test_a_notebook_shows_the_summary_as_text_and_the_graph_as_a_picture():
    result = made_causes("y", {"<b>x</b>": {}})
    assert "&lt;b&gt;x&lt;/b&gt;" in result._repr_html_() and "<img" in result._repr_html_()
    assert result.summary() in repr(result)
    assert result.plot()._repr_png_().startswith(b"\x89PNG")
