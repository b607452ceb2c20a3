import numpy as np
import pytest
from scipy.signal import lfilter

from causeboard.stats.columns import Columns
from causeboard.stats.persistence import design_effects
from causeboard.tables.table import Column, Table

ROWS, COLUMNS = 2000, 40
GROUPS = np.arange(ROWS) % 200


@pytest.mark.parametrize(
    ("draw", "groups"),
    [
        (lambda noise: noise, None),
        (lambda noise: lfilter([1], [1, -0.8], noise, axis=0), None),
        (lambda noise: noise[::-1] + noise[GROUPS] + 0.5 * noise[GROUPS + 200], GROUPS),
    ],
    ids=["independent", "series", "groups"],
)
def test_the_design_effect_is_how_far_unrelated_columns_correlate_beyond_chance(draw, groups):
    values = draw(np.random.default_rng(0).normal(size=(ROWS, COLUMNS)))
    columns = Columns(Table(tuple(Column(str(each)) for each in range(COLUMNS)), values, groups))
    pairs = np.triu_indices(COLUMNS, 1)
    seen = ROWS * np.mean(np.corrcoef(values.T)[pairs] ** 2)
    assert design_effects(columns, ROWS)[pairs].mean() == pytest.approx(seen, rel=0.15)
