"""The test behind every edge: does a column still tell anything about the target, given some others?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from causeboard.progress import Progress
from causeboard.stats.arrays import TINY, Projection
from causeboard.stats.columns import Columns
from causeboard.stats.controls import Controls
from causeboard.stats.noise import evened
from causeboard.stats.orthogonal import Link, Probe, model_error, weigh
from causeboard.stats.rows import Dependence, Filter
from causeboard.tables.table import Table

_BATCH_ROWS = 20_000
_SILENT = Progress()


def link_test(table: Table, source: int, target: int, given: Sequence[int]) -> Link:
    return link_tests(Columns(table), [source], target, given)[0]


def link_tests(
    columns: Columns, sources: Sequence[int], target: int, given: Sequence[int], progress: Progress = _SILENT
) -> list[Link]:
    """Test each source on the rows complete in it, the target and the given columns.

    A source that is among the given columns is tested given the rest of them.
    """
    same_rows = defaultdict(list)
    for source in sources:
        same_rows[source if columns.gappy[source] and source not in given else target].append(source)
    links = dict.fromkeys(sources, Link())
    for limiting, alike in same_rows.items():
        rows = columns.complete([target, limiting, *given])
        if columns.count(rows) > len(given) + 4:
            controls = Controls(columns, target, given, rows, generous=True)
            for dependence, batch in controls.dependences(alike):
                links.update(_tests(controls, dependence, batch, progress))
    return [links[source] for source in sources]


def _tests(
    controls: Controls, dependence: Dependence, sources: list[int], progress: Progress
) -> Iterator[tuple[int, Link]]:
    whole = Projection(dependence.filter(controls.values))
    for source in sources:
        if source in controls.given:
            yield from _tests_beyond(whole.without(controls.terms_of(source)), controls, dependence, [source], progress)
    if outside := [source for source in sources if source not in controls.given]:
        yield from _tests_beyond(whole, controls, dependence, outside, progress)


def _tests_beyond(
    projection: Projection, controls: Controls, dependence: Dependence, sources: list[int], progress: Progress
) -> Iterator[tuple[int, Link]]:
    columns, target, rows = controls.columns, controls.target, controls.rows
    leading = controls.leading_without(sources[0])
    response = dependence.filter(controls.response)
    signal = residuals = projection.residuals(response)
    if columns.table.columns[target].kind == "number":
        even = evened(residuals[0], leading, controls.response[0] - residuals[0])
        signal = projection.residuals(Filter(dependence.filter.groups)(even[None]))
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
            progress(0, "Testing links")
            features = dependence.filter(probe.features([columns.block(source)[:, rows] for source in batch], leading))
            novel = projection.residuals(features.reshape(-1, count)).reshape(features.shape)
            slack = model_error(target_left, features[:, 0], novel[:, 0])
            for source, link in zip(
                batch, weigh(residuals, signal, novel, probe, dependence, terms, slack), strict=True
            ):
                yield source, link.in_units(columns.unit(target) / columns.unit(source))
