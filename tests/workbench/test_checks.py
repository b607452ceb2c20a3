import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import causeboard as cb
from causeboard.simulation.equations import parse
from causeboard.workbench.checks import checks
from causeboard.workbench.checks.confounding import confounding, robustness_value
from tests.made_results import made_causes, made_graph

CHAIN = "a = uniform(-2, 2)\nb = a^2 + uniform(-1, 1)\nc = 2*tanh(b - 1) + laplace(0, 0.4)"
FORK = "a = normal(0, 1)\nb = a + normal(0, 1)\nc = a + normal(0, 1)"
HIDDEN = "hidden h = uniform(-2, 2)\na = h + uniform(-0.5, 0.5)\nb = h^2 + uniform(-0.5, 0.5)\nc = normal(0, 1)"
RUNS = 20


def warnings(frames, order, edges, **asked):
    """In how many runs the residual check warns, and in how many the independence check does."""
    statuses = [[check.status for check in checks(made_graph(order, edges, f, **asked), {})] for f in frames]
    return (np.array(statuses) == "warn").sum(axis=0).tolist()


def samples(equations):
    return [parse(equations).sample(500, seed).frame for seed in range(RUNS)]


def test_both_checks_stay_quiet_on_a_right_model():
    assert max(warnings(samples(CHAIN), "abc", [("a", "b"), ("b", "c")])) <= 1
    assert max(warnings(samples(FORK), "abc", [("a", "b"), ("a", "c")])) <= 1


def test_residuals_expose_a_backwards_edge_and_a_hidden_cause():
    assert warnings(samples(CHAIN), "bac", [("b", "a"), ("b", "c")])[0] >= 0.8 * RUNS
    assert warnings(samples(HIDDEN), "abc", [("a", "b")])[0] >= 0.8 * RUNS


def test_independences_expose_a_false_collider_and_a_missing_edge_where_residuals_cannot():
    for order, edges in (("bca", [("b", "a"), ("c", "a")]), ("abc", [("a", "b")])):
        noise, independence = warnings(samples(FORK), order, edges)
        assert noise <= 1 and independence == RUNS


def test_drifting_or_grouped_rows_alone_do_not_set_them_off():
    drifting, grouped, patient = [], [], np.arange(600) // 10
    for seed in range(RUNS):
        random = np.random.default_rng(seed)
        steps = random.normal(size=(600, 3))
        for frames, values in (
            (drifting, steps.cumsum(axis=0)),
            (grouped, steps + 2 * random.normal(size=(60, 3))[patient]),
        ):
            frames.append(pd.DataFrame(values, columns=list("abc")).eval("b = a + b"))
    assert max(warnings(drifting, "abc", [("a", "b")])) <= 2
    assert max(warnings([f.assign(patient=patient) for f in grouped], "abc", [("a", "b")], group="patient")) <= 2


def test_a_warning_names_the_columns_says_what_to_do_and_brings_its_plot():
    frame = parse(CHAIN).sample(8000).frame
    noise, independence = checks(made_graph("bac", [("b", "a")], frame), {})
    assert "noise in 'a'" in noise.verdict and "2,000 of the 8,000 rows" in noise.verdict
    assert "backwards" in noise.advice and (noise.plot.x_label, len(noise.plot.x)) == ("b", len(noise.plot.y))
    assert "'b' and 'c' are still related" in independence.verdict
    assert independence.plot.x[0] > independence.plot.line[0][0]


def test_a_cause_that_knowledge_rules_out_is_exposed():
    frame = parse(FORK).sample(500).frame
    wrong = cb.find_causes(frame, "b", outcome_is_last=True, knowledge=cb.Knowledge(forbidden=[("a", "b")]))
    assert checks(wrong, {})[1].status == "warn"
    assert checks(cb.find_causes(frame, "b", outcome_is_last=True), {})[1].status == "pass"


def test_with_nothing_to_check_each_says_so_and_cancel_is_heard():
    assert [check.status for check in checks(made_causes("y", {"a": {"p_value": 1.0}}), {})] == [
        "skipped",
        "pass",
        "skipped",
    ]
    assert checks(made_graph("ab", [("a", "b")]), {})[1].status == "skipped"
    with pytest.raises(cb.Cancelled):
        checks(made_graph("ab", []), {}, lambda *_: False)


# t, degrees of freedom, and PySensemakr 0.0.8's robustness_value at alpha = 1 and at alpha = 0.05.
@pytest.mark.parametrize(
    ("t", "freedom", "to_zero", "to_alpha"),
    [
        (4.18445, 783, 0.13877635435985322, 0.0762579660459714),
        (2.0, 50, 0.24565713714171403, 0.0),
        (10.0, 30, 0.8053994956985544, 0.7388800762192393),
        (40.0, 10, 0.9938269252663474, 0.9902571738928923),
        (25.0, 2000, 0.4241929881564598, 0.3992765605510001),
    ],
)
def test_the_robustness_value_matches_pysensemakr(t, freedom, to_zero, to_alpha):
    strength = t**2 / (t**2 + freedom)
    assert robustness_value(strength, freedom) == pytest.approx(to_zero)
    assert robustness_value(strength, freedom, 0.05) == pytest.approx(to_alpha)


def test_on_linear_data_the_value_is_that_of_least_squares():
    frame = parse("a = normal(0, 1)\nb = a + normal(0, 1)\ny = a + 0.5*b + normal(0, 1)").sample(2000).frame
    check = confounding(cb.find_causes(frame, "y", outcome_is_last=True), {})
    fit = sm.OLS(frame["y"], sm.add_constant(frame[["a", "b"]])).fit()
    for cause, value in zip(check.table["cause"], check.table["robustness_value"], strict=True):
        t = fit.tvalues[cause]
        assert value == pytest.approx(robustness_value(t**2 / (t**2 + fit.df_resid), fit.df_resid), abs=0.01)
    assert check.status == "info" and len(check.table) == 2


def test_a_cause_made_by_a_weak_hidden_one_is_fragile():
    model = parse("hidden h = normal(0, 1)\na = 0.3*h + normal(0, 1)\ny = 0.3*h + normal(0, 1)")
    check = confounding(cb.find_causes(model.sample(5000).frame, "y", outcome_is_last=True), {})
    assert check.status == "warn" and "'a'" in check.advice
    assert check.table["robustness_value"][0] == pytest.approx(0.09 / 1.09, abs=0.03)
