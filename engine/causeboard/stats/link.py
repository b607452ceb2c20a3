"""The test behind every edge: does a column still tell anything about the target, given some others?"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from causeboard.progress import Progress
from causeboard.stats.arrays import Projection
from causeboard.stats.columns import Columns
from causeboard.stats.noise import evened
from causeboard.stats.orthogonal import Link, Probe, model_error, weigh
from causeboard.stats.regression import Controls
from causeboard.stats.rows import Dependence, Filter
from causeboard.tables.table import Table

_BATCH_ROWS = 20_000
_SILENT = Progress()


def link_test(table: Table, source: int, target: int, given: Sequence[int]) -> Link:
    return link_tests(Columns(table), [source], target, given)[0]


def link_tests(
    columns: Columns, sources: Sequence[int], target: int, given: Sequence[int], progress: Progress = _SILENT
) -> list[Link]:
    """Test each source on its own, on the rows complete in it, the target and the given columns."""
    alike = defaultdict(list)
    for source in sources:
        alike[source if columns.gappy[source] else target, columns.vary_in_groups(source, target)].append(
            source
        )
    links = dict.fromkeys(sources, Link())
    for (limiting, within), batch in alike.items():
        if columns.count(columns.complete([target, limiting, *given])) > len(given) + 4:
            links.update(_tests_on_shared_rows(columns, batch, target, given, limiting, within, progress))
    return [links[source] for source in sources]


def _tests_on_shared_rows(
    columns: Columns,
    sources: list[int],
    target: int,
    given: Sequence[int],
    limiting: int,
    within: bool,
    progress: Progress,
) -> dict[int, Link]:
    rows = columns.complete([target, limiting, *given])
    controls = Controls(columns, target, given, rows, generous=True)
    dependence = Dependence.of(
        controls.response, controls.values, columns.groups(rows), within, columns.series
    )
    projection = Projection(dependence.filter(controls.values))
    signal = residuals = projection.residuals(dependence.filter(controls.response))
    left = np.vdot(residuals, residuals) / (np.square(dependence.filter(controls.response)).sum() + 1e-12)
    if columns.table.columns[target].kind == "number":
        even = evened(residuals[0], controls.leading, controls.response[0] - residuals[0])
        signal = projection.residuals(Filter(dependence.filter.groups)(even[None]))
    terms, count = controls.values.shape
    freedom = dependence.freedom(count, terms)

    by_probe = defaultdict(list)
    for source in sources:
        if width := len(columns.basis(source)):
            by_probe[Probe.affordable(width, len(given), columns.is_category(source), freedom)].append(source)
    links = {}
    size = max(1, _BATCH_ROWS // count)
    for probe, alike in by_probe.items():
        for batch in (alike[start : start + size] for start in range(0, len(alike), size)):
            progress(0, "Testing links")
            blocks = np.array([columns.block(source)[: probe.width, rows] for source in batch])
            features = dependence.filter(probe.features(blocks, controls.leading))
            novel = projection.residuals(features.reshape(-1, count)).reshape(features.shape)
            slack = model_error(
                left, np.square(novel[:, 0]).sum(axis=1) / (np.square(features[:, 0]).sum(axis=1) + 1e-12)
            )
            for source, link in zip(
                batch, weigh(residuals, signal, novel, probe, dependence, terms, slack), strict=True
            ):
                links[source] = link.in_units(columns.unit(target) / columns.unit(source))
    return links
