"""Node-link JSON. `node_link.schema.json`, beside this file, describes it."""

import math
from typing import Any

import pandas as pd

from causeboard.export.layout import Positions, checked
from causeboard.results.causes import CausesResult
from causeboard.results.result import Reading, Result


def node_link(result: Result, reading: Reading, positions: Positions | None = None) -> dict[str, Any]:
    """Plain JSON types only: a missing number is `None`."""
    question = result.question
    places = checked(positions or {}, result.data.names)
    kinds = {column.name: column.kind for column in result.data.columns}
    data = {
        "directed": True,
        "multigraph": False,
        "graph": {
            "method": result.method,
            **result.reading(**reading),
            "summary": result.summary(**reading),
            **({"order": list(result.findings.order)} if question.outcome is None else {"outcome": question.outcome}),
            "rows": result.data.rows,
            "seed": question.seed,
            "resamples": question.resamples,
            "settings": {name: _plain(value) for name, value in result.settings.items()},
            "knowledge": question.knowledge.to_dict(),
            "notes": list(result.notes),
        },
        "nodes": [
            {"id": name, "kind": kinds[name], **dict(zip("xy", places.get(name, ()), strict=False))}
            for name in result.findings.order or result.data.names
        ],
        "edges": _records(result.edges(**reading)),
    }
    if isinstance(result, CausesResult):
        data["table"] = _records(result.table(**reading))
    return data


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return [{str(name): _plain(value) for name, value in row.items()} for row in table.to_dict("records")]


def _plain(value: object) -> object:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else repr(value)
