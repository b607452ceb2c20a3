"""Where the data disagree with what the analyst stated. The statement still wins; the result says so."""

import pandas as pd

from causeboard.graphs.direction import FIRM, Orientation
from causeboard.graphs.search import OrderSearch

_UNSUPPORTED = 0.05
_MOST_NAMED = 6


def conflict_notes(search: OrderSearch, order: list[int], evidence: pd.DataFrame) -> list[str]:
    """Climb on from the final order with the knowledge lifted, and see which statements the data then break."""
    if search.constraints.is_empty:
        return []
    allowed, names = search.constraints.allowed, search.names
    free = search.without_knowledge()
    free_order = free.climb(order, search.scores.progress)
    reasons = Orientation(free, free_order, free.parents(free_order)).reasons()
    against, absent, imposed = [], [], []
    for (source, target), reason in reasons.items():
        edge = names[source], names[target]
        if reason in FIRM and not allowed[source, target]:
            against.append(edge)
        elif not allowed[tuple(sorted((source, target), key=order.index))]:
            absent.append(edge)
        elif reason not in FIRM and allowed[source, target] != allowed[target, source]:
            imposed.append(edge if allowed[source, target] else edge[::-1])
    idle = evidence[evidence["required"] & (evidence["p_value"] > _UNSUPPORTED)]
    sentences = (
        ("Conflict with what you stated: the data point to {}, which you ruled out.", against, "→"),
        ("Conflict with what you stated: the data link {}, which you ruled out.", absent, "–"),
        (
            "Conflict with what you stated: the data show no sign of {}, which you required.",
            list(zip(idle["source"], idle["target"], strict=True)),
            "→",
        ),
        ("The data alone would also allow the reverse of {}; what you stated rules that out.", imposed, "→"),
    )
    return [sentence.format(_named(edges, mark)) for sentence, edges, mark in sentences if edges]


def _named(edges: list[tuple[str, str]], mark: str) -> str:
    named = ", ".join(f"'{source}' {mark} '{target}'" for source, target in edges[:_MOST_NAMED])
    return named + (f" and {len(edges) - _MOST_NAMED} more" if len(edges) > _MOST_NAMED else "")
