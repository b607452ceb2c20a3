"""Two runs side by side: where they agree, where they differ, and what was changed between them."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from causeboard.errors import counted, listed
from causeboard.question import Question
from causeboard.results.result import Reading, Result

_STATUSES = {
    "reversed": "reversed",
    "firmness": "firm in one and open in the other",
    "first only": "in the first only",
    "second only": "in the second only",
    "same": "the same",
}
_COLUMNS = ["source", "target", "status", "first", "second", "direction", "strength"]


@dataclass(frozen=True, eq=False)
class Comparison:
    first: Result
    second: Result
    table: pd.DataFrame
    """A row for each pair that either run links, differences first. Its edge is the second's, if any."""
    summary: str
    changes: tuple[str, ...]
    """How the second question differs from the first."""
    caption: str


def compare(first: Result, second: Result, first_reading: Reading, second_reading: Reading | None = None) -> Comparison:
    """Beside a result for one outcome, only the pairs that both runs could have linked are compared."""
    second_reading = first_reading if second_reading is None else second_reading
    before, after = _by_pair(first, first_reading), _by_pair(second, second_reading)
    outcomes = {first.question.outcome, second.question.outcome}
    rows = [
        _row(before.get(pair), after.get(pair))
        for pair in before | after
        if len(outcomes) == 1 or outcomes - {None} <= pair
    ]
    rows.sort(key=lambda row: list(_STATUSES).index(row["status"]))
    table = pd.DataFrame(rows, columns=_COLUMNS)
    caption = f"First: {first.caption(**first_reading)}. Second: {second.caption(**second_reading)}."
    return Comparison(first, second, table, _summary(table), _changes(first.question, second.question), caption)


def _by_pair(result: Result, reading: Reading) -> dict[frozenset[str], dict[Any, Any]]:
    edges = result.edges(**reading).to_dict("records")
    return {frozenset((edge["source"], edge["target"])): edge for edge in edges}


def _row(before: dict[Any, Any] | None, after: dict[Any, Any] | None) -> dict[str, Any]:
    if before is None or after is None:
        status = "second only" if before is None else "first only"
    elif before["direction"] != after["direction"]:
        status = "firmness"
    else:
        status = "same" if after["direction"] == "open" or before["source"] == after["source"] else "reversed"
    return (after or before or {}) | {"status": status, "first": _written(before), "second": _written(after)}


def _written(edge: dict[Any, Any] | None) -> str:
    if edge is None:
        return "no link"
    return f"{edge['source']} {'→' if edge['direction'] == 'firm' else '—'} {edge['target']}"


def _summary(table: pd.DataFrame) -> str:
    counts = table["status"].value_counts()
    same = counts.get("same", 0)
    if table.empty:
        return "Neither run has a link to compare."
    if same == len(table):
        return f"The two runs agree on {'their only link' if same == 1 else f'all {same:,} links'}."
    differences = [f"{counts[key]:,} {words}" for key, words in _STATUSES.items() if key in counts and key != "same"]
    agreement = f"The two runs agree on {counted(same, 'link')} and differ on {len(table) - same:,}"
    return f"{agreement}: {', '.join(differences)}."


def _changes(first: Question, second: Question) -> tuple[str, ...]:
    before, after = _choices(first), _choices(second)
    changes = [
        f"{name} changed from {before[name]} to {after[name]}."
        for name in before
        if after.get(name, before[name]) != before[name]
    ]
    if not first.frame.equals(second.frame):
        changes.append("The data differ.")
    if first.preparation != second.preparation:
        changes.append("The data were prepared differently.")
    if first.knowledge.tiers != second.knowledge.tiers:
        changes.append("The time tiers differ.")
    for kind in ("forbidden", "required"):
        old, new = getattr(first.knowledge, kind), getattr(second.knowledge, kind)
        for words, edges in (("Now", set(new) - set(old)), ("No longer", set(old) - set(new))):
            if edges:
                changes.append(f"{words} {kind}: {listed(f'{a} → {b}' for a, b in sorted(edges))}.")
    return tuple(changes)


def _choices(question: Question) -> dict[str, str]:
    columns = {"The outcome": question.outcome, "The group": question.group, "The environment": question.environment}
    declared = question.settings.declared()
    return {
        "The method": question.method.title,
        **{what: "none" if name is None else f"'{name}'" for what, name in columns.items()},
        "The seed": str(question.seed),
        **{declared[name].label: str(value) for name, value in question.settings.values().items()},
    }
