"""The answer in one sentence."""

from collections.abc import Sequence

import pandas as pd

from causeboard.errors import counted, listed
from causeboard.tables.table import Table

_NAMES_SHOWN = 5
_SETTLE = "stating what you know would settle"


def causes_summary(table: pd.DataFrame, outcome: str, by_invariance: bool) -> str:
    names, roles = table["variable"].to_numpy(), table["role"].to_numpy()
    causes, effects, opens = (list(names[roles == role]) for role in ("cause", "effect", "open"))
    undecided = list(names[table["undecided"].to_numpy()])
    if not (causes or effects or opens):
        return _nothing_linked(outcome, undecided, by_invariance)
    if causes:
        clauses = [f"{_subject(causes, 'directly causes', 'directly cause')} '{outcome}'"]
    else:
        clauses = [f"No column is a proven direct cause of '{outcome}'"]
    if effects:
        clauses.append(f"{_subject(effects, 'is an effect', 'are effects')} of it")
    if opens:
        clauses.append(
            f"{_subject(opens, 'is', 'are')} linked to it in a direction that the data cannot tell, which {_SETTLE}"
        )
    if undecided:
        lacking = "the environments do not differ enough" if by_invariance else "there is too little data"
        clauses.append(f"{lacking} to rule out {counted(len(undecided), 'other column')}")
    return "; ".join(clauses) + "."


def _nothing_linked(outcome: str, undecided: Sequence[str], by_invariance: bool) -> str:
    if by_invariance:
        return (
            f"The environments do not differ enough to single out a cause of '{outcome}', "
            "which is not to say that it has none."
        )
    if undecided:
        return (
            f"There is too little data to tell what causes '{outcome}': no link is significant, "
            f"but {_subject(undecided, 'could', 'could')} still have a real effect."
        )
    return f"No column that could cause '{outcome}' has more than a negligible direct effect on it."


def no_invariant_subset(outcome: str) -> str:
    return (
        f"No set of columns predicts '{outcome}' alike in every environment, so no cause can be named: "
        "an environment may act on it directly, a cause may be unmeasured, or an effect may be curved."
    )


def graph_summary(edges: pd.DataFrame, table: Table, too_few_rows: bool) -> str:
    among = f"among the {len(table.columns):,} columns"
    if edges.empty and too_few_rows:
        return f"No link is significant {among}, but {table.rows:,} rows are too little data to rule one out."
    if edges.empty:
        return f"No direct link was found {among}."
    found = f"{counted(len(edges), 'direct link')} {'was' if len(edges) == 1 else 'were'} found {among}"
    open_count = int((edges["direction"] == "open").sum())
    firm_count = len(edges) - open_count
    if not open_count:
        return f"{found}, {'with' if firm_count == 1 else 'each with'} a firm direction."
    if not firm_count:
        whose = "its direction" if open_count == 1 else "their directions"
        return f"{found}, but the data cannot tell {whose}, which {_SETTLE}."
    return (
        f"{found}: {firm_count:,} with a firm direction, and {open_count:,} whose direction "
        f"the data cannot tell, which {_SETTLE}."
    )


def _subject(names: Sequence[str], singular: str, plural: str) -> str:
    return f"{listed(names, _NAMES_SHOWN)} {singular if len(names) == 1 else plural}"
