"""How many rows do I need? One model, repeated over sample sizes and seeds."""

from collections.abc import Mapping, Sequence
from functools import partial
from time import process_time
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from causeboard.api import answer
from causeboard.errors import Cancelled, CauseboardError, unknown
from causeboard.methods import method_named, methods
from causeboard.parallel import item_progress, run_each
from causeboard.problem import Method
from causeboard.progress import Progress, ProgressCallback
from causeboard.question import Question
from causeboard.settings import Setting, Settings
from causeboard.simulation.model import ROWS, SEED, Model
from causeboard.simulation.scores import SCORES, score
from causeboard.tables.preparation import Preparation

if TYPE_CHECKING:
    from causeboard.results.result import Reading

REPEATS = Setting(5, "Repeats", "How many data sets to draw at each size.", low=1, high=1000)
MOST_RUNS = 20_000


def sweep(
    model: Model,
    method_names: Sequence[str],
    sizes: Sequence[int] = (100, 300, 1000, 3000),
    repeats: int = 5,
    *,
    outcome: str | None = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    seed: int = 0,
    progress: ProgressCallback | None = None,
    **reading: "Unpack[Reading]",
) -> pd.DataFrame:
    """One row a run: `method`, `rows`, `seed`, each score, `seconds` of CPU time and `refusal`.

    Every method sees the same data sets. Those that have an outcome use `outcome`, or else the model's own.
    `settings` is by method name. A run that a method refuses has no scores, and its message in `refusal`.
    """
    chosen = [_method(name) for name in ([method_names] if isinstance(method_names, str) else method_names)]
    sizes = sorted({ROWS.checked("rows", size) for size in sizes})
    seeds = range(SEED.checked("seed", seed), seed + REPEATS.checked("repeats", repeats))
    if not 0 < len(chosen) * len(sizes) * len(seeds) <= MOST_RUNS:
        raise CauseboardError(f"A sweep needs a method and a size, and makes at most {MOST_RUNS:,} runs.")
    if outcome is not None and outcome not in model.names:
        raise unknown("column", outcome, model.names)
    tuned = [(each, each.settings.from_values(dict((settings or {}).get(each.name, {})))) for each in chosen]
    # Seeds go outermost, so that cheap and dear runs alternate and the time left can be foreseen.
    runs = [(*pair, rows, each) for each in seeds for rows in sizes for pair in tuned]
    run = partial(_run, model, outcome or model.outcome, reading)
    records = run_each(run, runs, Progress(progress), "Repeating the model")
    frame = pd.DataFrame(records, columns=["method", "rows", "seed", *SCORES, "seconds", "refusal"])
    if frame["refusal"].all():
        raise CauseboardError(frame["refusal"].iloc[-1])
    return frame.sort_values(["rows", "seed"], kind="stable", ignore_index=True)


def averages(runs: pd.DataFrame, measure: str = "f1") -> pd.DataFrame:
    """For each method and size, the `mean` of a score over `runs`, and its 10th and 90th percentiles."""
    if measure not in (*SCORES, "seconds"):
        raise unknown("score", measure, [*SCORES, "seconds"])
    groups = runs.dropna(subset=measure).groupby(["method", "rows"], sort=False)[measure]
    spread = {"low": groups.quantile(0.1), "high": groups.quantile(0.9), "runs": groups.size()}
    return pd.DataFrame({"mean": groups.mean(), **spread}).reset_index()


def rows_needed(runs: pd.DataFrame, f1: float = 0.9) -> dict[str, int | None]:
    """For each method, the smallest size from which the mean F1 stays at or above `f1`, if there is one."""
    means = averages(runs)
    needed: dict[str, int | None] = dict.fromkeys(runs["method"])
    for method, rows, mean in zip(means["method"], means["rows"], means["mean"], strict=True):
        needed[method] = (needed[method] or int(rows)) if mean >= f1 else None
    return needed


def _method(name: str) -> Method:
    if name not in methods("causes") and name not in methods("graph"):
        raise unknown("method", name, [*methods("causes"), *methods("graph")])
    return method_named("causes" if name in methods("causes") else "graph", name)


def _run(model: Model, outcome: str, reading: "Reading", run: tuple[Method, Settings, int, int]) -> dict[str, Any]:
    method, settings, rows, seed = run
    simulation = model.sample(rows, seed)
    environment = simulation.environment
    question = Question(
        simulation.frame,
        method,
        settings,
        outcome if method.question == "causes" else None,
        preparation=Preparation(exclude=(environment,) if environment and not method.needs_environment else ()),
        environment=environment if method.needs_environment else None,
        seed=seed,
    )
    record = {"method": method.name, "rows": rows, "seed": seed}
    start = process_time()
    try:
        result = answer(question, item_progress().callback)
    except Cancelled:
        raise
    except CauseboardError as refusal:
        return record | {"refusal": str(refusal)}
    seconds = process_time() - start
    return record | score(result, simulation.truth, **reading) | {"seconds": seconds, "refusal": ""}
