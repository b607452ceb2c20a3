"""KIKO+, the default graph method: search orders on one shared Gram matrix, then test every pair."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from causeboard.problem import Findings, Method, Problem
from causeboard.progress import Progress
from causeboard.settings import Settings, setting

if TYPE_CHECKING:
    from causeboard.graphs.search import OrderSearch

SEARCH_ROWS = 10_000
_EXPLORING_ROWS = 1500


@dataclass(frozen=True)
class KikoPlusSettings(Settings):
    restarts: int = setting(
        4,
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

    # On a long table the search sees a sample, and the tests take most of the time.
    split = 0.7 * min(1, 3 * problem.settings.search_rows / problem.table.rows)
    search, order = find_order(problem, problem.progress.part(0, split))
    return assess(search, order, problem.progress.part(split, 1))


def find_order(problem: Problem[KikoPlusSettings], progress: Progress) -> tuple["OrderSearch", list[int]]:
    """With many rows, restarts explore on a few of them, and one climb on the rest refines the best."""
    from causeboard.graphs.reversal import best_guess
    from causeboard.graphs.search import OrderSearch

    settings = problem.settings
    rows = min(problem.table.rows, settings.search_rows)
    in_two_steps = rows > 2 * _EXPLORING_ROWS
    search = OrderSearch(
        problem.table, problem.constraints, _EXPLORING_ROWS if in_two_steps else rows, problem.seed, progress.at(0)
    )
    order = search.run(settings.restarts, progress.part(0, 0.5 if in_two_steps else 1))
    if in_two_steps:
        search = OrderSearch(problem.table, problem.constraints, rows, problem.seed, progress.at(0.5))
        order = search.climb(order, progress.part(0.5, 1))
    return search, best_guess(search, order)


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
