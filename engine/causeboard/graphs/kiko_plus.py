"""KIKO+, the default graph method: search orders on one shared Gram matrix, then test every pair."""

from dataclasses import dataclass

from causeboard.graphs.sample import SEARCH_ROWS
from causeboard.problem import Findings, Method, Problem
from causeboard.settings import Settings, setting


@dataclass(frozen=True)
class KikoPlusSettings(Settings):
    restarts: int = setting(
        10,
        "Restarts",
        "How often the order is shaken and improved again. More can find a better graph, and takes longer.",
        low=0,
        high=1000,
    )
    search_rows: int = setting(
        SEARCH_ROWS,
        "Rows for the search",
        "The most rows used to find the order and the directions. The p-values always use every row.",
        low=100,
        high=200_000,
    )


def fit(problem: Problem[KikoPlusSettings]) -> Findings:
    from causeboard.graphs.assess import assess
    from causeboard.graphs.search import OrderSearch

    settings, progress = problem.settings, problem.progress
    # On a long table the search sees a sample, and the tests take most of the time.
    split = 0.7 * min(1, 3 * settings.search_rows / problem.table.rows)
    search = OrderSearch(problem.table, problem.constraints, settings.search_rows, problem.seed, progress.at(0))
    return assess(search, search.run(settings.restarts, progress.part(0, split)), progress.part(split, 1))


METHODS = (
    Method(
        "kiko+",
        "KIKO+",
        "This project's extension of KIKO. It handles curves, interactions and uneven noise.",
        "graph",
        KikoPlusSettings,
        fit,
        most_columns=300,
    ),
)
