"""The one step from a frame to a table."""

import numpy as np
import pandas as pd

from causeboard.tables.preparation import Preparation
from causeboard.tables.table import Column, Table


def prepare(
    frame: pd.DataFrame,
    preparation: Preparation,
    *,
    outcome: str | None = None,
    group: str | None = None,
    environment: str | None = None,
) -> Table:
    columns, values = [], []
    for name, cells in frame.items():
        if name in (group, environment, *preparation.exclude):
            continue
        codes, levels = pd.factorize(cells, sort=True)
        numeric = pd.api.types.is_numeric_dtype(cells)
        values.append(cells.to_numpy(float) if numeric else np.where(codes < 0, np.nan, codes))
        if numeric and len(levels) > 2:
            columns.append(Column(str(name)))
        else:
            columns.append(
                Column(str(name), "binary" if len(levels) == 2 else "category", tuple(map(str, levels)))
            )
    groups, environments = (None if by is None else pd.factorize(frame[by])[0] for by in (group, environment))
    return Table(tuple(columns), np.array(values).T, groups, environments)
