"""From an order to evidence: a p-value for every pair, and how sure each direction is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import comb
from typing import Any

import pandas as pd

from causeboard.graphs.conflicts import conflict_notes
from causeboard.graphs.direction import FIRM, Edge, Orientation
from causeboard.graphs.family import members
from causeboard.graphs.kiko_plus import SEARCH_ROWS
from causeboard.graphs.reversal import best_guess
from causeboard.graphs.sample import sample_notes
from causeboard.graphs.search import OrderSearch
from causeboard.problem import Findings, Problem
from causeboard.progress import Progress
from causeboard.stats.arrays import Flags
from causeboard.stats.link import Test, link_tests
from causeboard.stats.orthogonal import Link
from causeboard.stats.row_order import SERIES_NOTE

PARENT_LEVEL = 0.01
"""A chosen parent takes part in settling directions when its p-value is below this, whatever α is read later."""
OTHER_LEVEL = 0.05
"""Any other link does when it is below this over the number of pairs."""

_COLUMNS = ["source", "target", "direction", *Link._fields, "reason", "required", "parent"]


@dataclass(frozen=True)
class Scope:
    """The part of a graph that is wanted, in the search's numbering."""

    pairs: Flags
    """The (source, target) that get a row of evidence."""
    untested: Mapping[Edge, Link] = field(default_factory=dict)
    """Those of them whose link is known without a test."""
    focus: int = ~0
    """The columns whose arrows must stand up to rival graphs."""


def assess_order(problem: Problem[Any], order: Sequence[int]) -> Findings:
    """The evidence for an order that another method found.

    Colliders in a poor order prove nothing, so an arrow is firm only if it still is once the order is improved.
    """
    progress = problem.progress
    search = OrderSearch(problem.table, problem.constraints, SEARCH_ROWS, problem.seed, progress.at(0))
    given = [search.places.index(column) for column in order]
    better = best_guess(search, search.climb(given, progress.part(0, 0.5)))
    reasons = Orientation(search, better, search.parents(better)).reasons()
    return assess(search, given, progress.part(0.5, 1), reasons)


def assess(
    search: OrderSearch,
    order: list[int],
    progress: Progress,
    reasons: dict[Edge, str] | None = None,
    scope: Scope | None = None,
) -> Findings:
    """Test each column against every earlier one, given its chosen parents. `order` is in the search's numbering."""
    columns, names, places = search.columns, search.names, search.places
    parents, scope = search.parents(order), scope or Scope(search.constraints.allowed)
    links = dict(scope.untested)
    earlier = {
        target: [source for source in order[:at] if scope.pairs[source, target] and (source, target) not in links]
        for at, target in enumerate(order)
    }
    tests = [
        Test(
            [places[source] for source in sources], places[target], [places[each] for each in members(parents[target])]
        )
        for target, sources in earlier.items()
    ]
    found = link_tests(columns, tests, progress.part(0, 0.8))
    links |= {
        (source, target): link
        for (target, sources), each in zip(earlier.items(), found, strict=True)
        for source, link in zip(sources, each, strict=True)
    }

    search.scores.progress = progress.at(0.8)
    if reasons is None:
        kept = list(search.required)
        for (source, target), link in links.items():
            level = PARENT_LEVEL if parents[target] >> source & 1 else OTHER_LEVEL / comb(len(order), 2)
            kept[target] |= (link.p_value < level) << source
        reasons = Orientation(search, order, kept, scope.focus).reasons()

    rows = []
    for (source, target), link in links.items():
        reason = reasons.get(
            (source, target), "undecided" if search.constraints.allowed[target, source] else "knowledge"
        )
        direction = "firm" if reason in FIRM else "open"
        flags = (bool(masks[target] >> source & 1) for masks in (search.required, parents))
        rows.append((names[source], names[target], direction, *link, reason, *flags))
    evidence = pd.DataFrame(rows, columns=_COLUMNS).astype({"p_value": float, "required": bool, "parent": bool})
    notes = [SERIES_NOTE] * columns.series + conflict_notes(search, order, evidence)
    notes += sample_notes(search.rows, search.table.rows)
    return Findings(evidence, tuple(names[column] for column in order), notes=tuple(notes))
