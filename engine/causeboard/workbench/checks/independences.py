"""Do the independences that the graph implies hold in the data?

Each is tested given the fewest columns that the graph says are enough. Given all of a column's
causes, the test would only repeat the one that left the edge out.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from causeboard.errors import counted, listed
from causeboard.knowledge import Edge
from causeboard.progress import Progress
from causeboard.results.result import Reading, Result
from causeboard.stats.columns import Columns
from causeboard.stats.link import Test, link_tests
from causeboard.stats.multiplicity import adjust
from causeboard.workbench.checks.check import LEVEL, Check, Plot, bars
from causeboard.workbench.resampling import at_most
from causeboard.workbench.structure import parents_by_node

TITLE = "Independences that the graph implies"
MOST_ROWS = 5000
MOST_TESTS = 300
_NEGLIGIBLE_STRENGTH = 0.01
"""The partial R² of a standardised effect of 0.1."""


class _Claim(NamedTuple):
    """`first` tells nothing about `second` once `given` is known."""

    first: str
    second: str
    given: tuple[str, ...]


def independences(result: Result, reading: Reading, progress: Progress) -> Check:
    if result.question.method.needs_environment:
        return Check(TITLE, "skipped", f"{result.title} names only some of the causes, so it implies none.")
    claims, family = (_of_graph if result.question.outcome is None else _of_outcome)(result, reading)
    if not claims:
        return Check(TITLE, "skipped", "The columns are all linked, so no independence is implied.")
    table, sampled = at_most(result.data, MOST_ROWS, result.question.seed)
    found = _tested(Columns(table), claims, progress)
    # The pairs were picked by the same data, so the correction counts those that were passed over too.
    found["p_adjusted"] = adjust(found["p_value"].to_numpy(), "holm", family)
    failed = found[(found["p_adjusted"] <= LEVEL) & (found["strength"] > _NEGLIGIBLE_STRENGTH)]
    tested = counted(len(found), "implied independence")
    if len(found) < family:
        tested += f", the most doubtful of {family:,}"
    if failed.empty:
        verdict = f"The data agree with the graph on {tested}.{sampled}"
        return Check(TITLE, "pass", verdict, "Nothing to do.", found, _plot(found, family))
    first, second, given = failed.iloc[0][["first", "second", "given"]]
    return Check(
        TITLE,
        "warn",
        f"The data contradict {len(failed):,} of {tested}. Most clearly, '{first}' and '{second}' are still "
        f"related{f' once {given} is known' if given else ''}.{sampled}",
        "An edge may be missing or backwards, or the two may share an unmeasured cause. See whether what you "
        "stated forbids a real link, try a larger α, or require the edge and run again.",
        found,
        _plot(found, family),
    )


def _of_graph(result: Result, reading: Reading) -> tuple[list[_Claim], int]:
    import networkx as nx

    parents = parents_by_node(result, reading)
    evidence = result.findings.evidence
    p_values = dict(zip(zip(evidence["source"], evidence["target"], strict=True), evidence["p_value"], strict=True))
    near = {name: set(sources) for name, sources in parents.items()}
    for name, sources in parents.items():
        for source in sources:
            near[source].add(name)

    def doubt(pair: tuple[str, str]) -> float:
        """Untested pairs come first. A shared neighbour counts too: its arrows decide what separates them."""
        return p_values.get(pair, 0.0) * (0.02 if near[pair[0]] & near[pair[1]] else 1)

    pairs = [(first, second) for first, second in combinations(parents, 2) if first not in parents[second]]
    graph = nx.DiGraph(parents).reverse()
    claims = [
        _Claim(
            first,
            second,
            tuple(sorted(nx.find_minimal_d_separator(graph, first, second, restricted=set(parents[second])))),
        )
        for first, second in _most_doubtful(result, pairs, doubt)
    ]
    return claims, len(pairs)


def _most_doubtful(result: Result, pairs: list[Edge], doubt: Callable[[Edge], float]) -> list[Edge]:
    """Tiers can leave thousands of pairs untested, and among those the most correlated go first."""
    if len(pairs) <= MOST_TESTS:
        return pairs
    sample = pd.DataFrame(result.data.values[:MOST_ROWS])
    related = sample.corr().abs().fillna(0).to_numpy()
    place = {name: index for index, name in enumerate(result.data.names)}
    return sorted(pairs, key=lambda pair: (doubt(pair), -related[place[pair[0]], place[pair[1]]]))[:MOST_TESTS]


def _of_outcome(result: Result, reading: Reading) -> tuple[list[_Claim], int]:
    """Once the columns linked to the outcome are known, no other should tell anything more about it."""
    outcome, edges = str(result.question.outcome), result.edges(**reading)
    linked = tuple(sorted({*edges["source"], *edges["target"]} - {outcome}))
    # Knowledge rules a link out without a test, which makes it the most doubtful of all.
    evidence = result.findings.evidence
    ranked = evidence["variable"].to_numpy()[np.argsort(evidence["p_value"].where(evidence["role"] != "none", 0))]
    claims = [_Claim(name, outcome, linked) for name in ranked if name not in linked]
    return claims[:MOST_TESTS], len(claims)


def _tested(columns: Columns, claims: list[_Claim], progress: Progress) -> pd.DataFrame:
    # A test looks at the second column's average, which is flat for x given x². With nothing held
    # fixed it is as valid the other way round, so those claims get both.
    turned = [_Claim(claim.second, claim.first, ()) for claim in claims if not claim.given]
    alike = defaultdict(list)
    for claim in claims + turned:
        alike[claim.second, claim.given].append(claim)
    place = {name: index for index, name in enumerate(columns.table.names)}
    tests = [
        Test([place[claim.first] for claim in batch], place[second], [place[name] for name in given])
        for (second, given), batch in alike.items()
    ]
    results = link_tests(columns, tests, progress, "Checking implied independences")
    links = dict(zip(chain(*alike.values()), chain(*results), strict=True))
    rows = []
    for first, second, given in claims:
        both = [links[each] for each in (_Claim(first, second, given), _Claim(second, first, given)) if each in links]
        p_value = min(len(both) * min(link.p_value for link in both), 1)
        rows.append((first, second, listed(given), max(link.strength for link in both), p_value))
    found = pd.DataFrame(rows, columns=["first", "second", "given", "strength", "p_value"])
    return found.sort_values(["p_value", "strength"], ascending=[True, False], ignore_index=True)


def _plot(found: pd.DataFrame, family: int) -> Plot:
    return bars(
        (-np.log10(found["p_value"].clip(lower=1e-30))).tolist(),
        (found["first"] + " and " + found["second"]).tolist(),
        [f"Given {given or 'nothing'}" for given in found["given"]],
        "Evidence that the two are related (−log₁₀ p)",
        -math.log10(LEVEL / family),
        "Chance seldom gets past this line",
    )
