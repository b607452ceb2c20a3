"""The test behind every edge: does a column still tell anything about the target, given some others?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from causeboard.progress import Progress
from causeboard.stats.arrays import TINY, Projection
from causeboard.stats.columns import Columns, Rows
from causeboard.stats.controls import Controls
from causeboard.stats.noise import evened
from causeboard.stats.orthogonal import Link, weigh
from causeboard.stats.probe import Probe
from causeboard.stats.rows import Dependence, Filter
from causeboard.stats.tally import Ledger, Tally, model_error, tally
from causeboard.threads import in_threads

Tallies = Iterator[tuple[list[int], Probe, Tally]]

_BATCH_ROWS = 20_000
_LINKS_AT_ONCE = 2000
_SILENT = Progress()


class Test(NamedTuple):
    """Each source is tested on the rows complete in it, the target and the given columns.

    A source that is among the given columns is tested given the rest of them.
    """

    sources: Sequence[int]
    target: int
    given: Sequence[int]


def link_tests(
    columns: Columns, tests: Sequence[Test], progress: Progress = _SILENT, stage: str = "Testing links"
) -> list[list[Link]]:
    """For each test, a link for each of its sources."""
    ends = np.cumsum([0, *(len(test.sources) for test in tests)])
    batches: dict[int, dict[int, Test]] = defaultdict(dict)
    for number, test in enumerate(tests):
        if test.sources:
            batches[ends[number + 1] // _LINKS_AT_ONCE][number] = test
    links: dict[tuple[int, int], Link] = {}
    for batch in batches.values():
        ledger: Ledger[tuple[int, int]] = Ledger()
        stretch = progress.part(ends[min(batch)] / ends[-1], ends[max(batch) + 1] / ends[-1])
        for found in in_threads(partial(_on_rows, columns, batch, stage), columns.split(), stretch, stage):
            for keys, probe, sums in found:
                ledger.add(keys, probe, sums)
        for keys, probe, sums in ledger.totals():
            for (number, source), link in zip(keys, weigh(probe, sums), strict=True):
                links[number, source] = link.in_units(columns.unit(tests[number].target) / columns.unit(source))
    return [[links.get((number, source), Link()) for source in test.sources] for number, test in enumerate(tests)]


def _on_rows(
    columns: Columns, tests: dict[int, Test], stage: str, rows: Rows, progress: Progress
) -> list[tuple[list[tuple[int, int]], Probe, Tally]]:
    part, found = columns.part(rows), []
    done, total = 0, sum(len(test.sources) for test in tests.values())
    for number, test in tests.items():
        for sources, probe, sums in _tallies(part, test):
            found.append(([(number, source) for source in sources], probe, sums))
            done += len(sources)
            progress(done / total, stage)
    return found


def _tallies(columns: Columns, test: Test) -> Tallies:
    sources, target, given = test
    same_rows = defaultdict(list)
    for source in sources:
        same_rows[source if columns.gappy[source] and source not in given else target].append(source)
    for limiting, alike in same_rows.items():
        rows = columns.complete([target, limiting, *given])
        if columns.count(rows) <= len(given) + 4:
            continue
        controls = Controls(columns, target, given, rows, generous=True)
        for dependence, batch in controls.dependences(alike):
            whole = Projection(dependence.filter(controls.values))
            for source in batch:
                if source in given:
                    yield from _beyond(whole.without(controls.terms_of(source)), controls, dependence, [source])
            if outside := [source for source in batch if source not in given]:
                yield from _beyond(whole, controls, dependence, outside)


def _beyond(projection: Projection, controls: Controls, dependence: Dependence, sources: list[int]) -> Tallies:
    columns, target, rows = controls.columns, controls.target, controls.rows
    leading = controls.leading_without(sources[0])
    response = dependence.filter(controls.response)
    signal = residuals = projection.residuals(response)
    if columns.table.columns[target].kind == "number":
        even = evened(residuals, leading, controls.response[0] - residuals[0])
        signal = projection.residuals(Filter(dependence.filter.groups)(even))
    target_left = float(np.vdot(residuals, residuals) / (np.vdot(response, response) + TINY))
    terms, count = projection.terms, response.shape[1]

    same_probe = defaultdict(list)
    for source in sources:
        if width := len(columns.basis(source)):
            probe = Probe.affordable(width, len(leading), columns.is_category(source), dependence.freedom(count, terms))
            same_probe[probe].append(source)
    size = max(1, _BATCH_ROWS // count)
    for probe, alike in same_probe.items():
        for batch in (alike[start : start + size] for start in range(0, len(alike), size)):
            features = dependence.filter(probe.features([columns.block(source)[:, rows] for source in batch], leading))
            novel = projection.residuals(features.reshape(-1, count)).reshape(features.shape)
            slack = model_error(target_left, features[:, 0], novel[:, 0])
            yield batch, probe, tally(residuals[None], signal[None], novel, dependence, terms, slack)
