import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from causeboard.errors import CauseboardError
from causeboard.simulation.equations import parse
from causeboard.simulation.functions import NOISES


def value(expression):
    return parse(f"x = 3\ny = {expression}").sample(2).frame["y"][0]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1 + 2*x", 7),
        ("10 - x - 2", 5),
        ("12/x/2", 2),
        ("-x^2", -9),
        ("2**x**2", 512),
        ("2^-1", 0.5),
        ("cos(pi*x)", -1),
        ("(1 + x)*.5e1", 20),
        ("2 × x² − 1", 17),
        ("max(x, 1, 5) + clip(x, 0, 2) + step(-x)", 7),
        ("log(exp(x)) # a comment", 3),
    ],
)
def test_arithmetic_follows_the_usual_rules(expression, expected):
    assert value(expression) == pytest.approx(expected)


def test_names_are_the_users_own_and_lines_come_in_any_order():
    text = "\ufeffyield := lambda + `unit price # €`*温度\r\n\r\nlambda = 1\n`unit price # €` = 2\n温度 ~ 3;"
    frame = parse(text).sample(2, shuffle=False).frame
    assert frame.iloc[0].to_dict() == {"yield": 7, "lambda": 1, "unit price # €": 2, "温度": 3}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("y = tahn(x)", "Did you mean 'tanh'"),
        ("y = z", "no column 'z'"),
        ("y = 2x", "operator is missing before 'x'"),
        ("y = 0,5*x", "decimals with a point"),
        ("y = (x", "'\\)' is missing"),
        ("y = x +", "end of the line"),
        ("y = x.real", "'.' is not allowed"),
        ("y = x[0]", "'\\[' is not allowed"),
        ("y = open(x)", "no function 'open'"),
        ("y = normal(0.3)", "normal\\(mean, sd\\)"),
        ("y = gp(x, x)", "whole number"),
        ("y = 1e999", "too large"),
        ("pi = 3", "backticks"),
        ("y", "name = expression"),
        ("x = 2", "already defined on line 1"),
        ("y = y + 1", "cycle"),
        ("[baseline]", "name of its own"),
        pytest.param("y = " + "(" * 500 + "x" + ")" * 500, "nested", id="deep"),
        pytest.param("y = " + "x + " * 6000 + "x", "longer", id="long"),
        ("y = log(-abs(x))", "no finite value"),
        ("y = 9^9^9^9", "no finite value"),
        ("y = normal(0, -1)", "out of its range"),
    ],
)
def test_an_error_names_its_line_and_cause(line, message):
    with pytest.raises(CauseboardError, match=f"^Line 3: .*{message}"):
        parse(f"x = normal()\n# a comment\n{line}").sample(10)


def test_a_cycle_is_spelled_out_even_across_environments():
    with pytest.raises(CauseboardError, match=r"cycle: '.' → '.' → '.'"):
        parse("a = normal()\nb = a\n[other]\na = b")


def test_a_model_with_nothing_to_show_is_refused():
    with pytest.raises(CauseboardError, match="no column"):
        parse("hidden h = normal()")


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"x()+-*/^,.`#= 012", "normal(", "gp(", "poisson(", "clip(", "e9"]), max_size=12))
def test_any_text_gives_finite_data_or_a_plain_error(pieces):
    try:
        frame = parse("x = normal()\ny = " + "".join(pieces)).sample(5).frame
    except CauseboardError as error:
        assert str(error).startswith("Line 2: ")
    else:
        assert np.isfinite(frame.to_numpy()).all()


@pytest.mark.parametrize(
    ("noise", "mean", "variance"),
    [
        ("normal(1, 2)", 1, 4),
        ("uniform(-3, 3)", 0, 3),
        ("laplace(1, 1)", 1, 2),
        ("exponential(2)", 2, 4),
        ("student(10)", 0, 1.25),
        ("poisson(3)", 3, 3),
        ("bernoulli(0.2)", 0.2, 0.16),
    ],
)
def test_each_noise_has_the_moments_that_its_usage_says(noise, mean, variance):
    assert noise.partition("(")[0] in NOISES
    values = parse(f"x = {noise}").sample(50_000).frame["x"]
    assert (values.mean(), values.var()) == pytest.approx((mean, variance), rel=0.04, abs=0.02)


def test_a_model_survives_pickling():
    model = parse("x = normal()\ny = gp(1, x) + mlp(2, x) + bernoulli()")
    assert pickle.loads(pickle.dumps(model)).sample(5).frame.equals(model.sample(5).frame)
