"""`simulate` and `sweep`: data whose true graph is known."""

from pathlib import Path

import click
import pandas as pd

from causeboard.errors import CauseboardError, listed, unknown
from causeboard.export.files import replacing
from causeboard.export.spreadsheet import csv_bytes
from causeboard.simulation.equations import parse
from causeboard.simulation.model import ROWS, Model
from causeboard.simulation.presets import PRESETS
from causeboard.simulation.random_models import RandomSettings, random_model
from causeboard.simulation.scores import SCORES
from causeboard.simulation.sweep import REPEATS, rows_needed
from causeboard.simulation.sweep import sweep as repeat_model
from causeboard.tables.sources import fetch
from causeboard.tables.text import as_utf8
from causeboard_app.cli.data import listed_in
from causeboard_app.cli.files import check_destinations
from causeboard_app.cli.options import (
    JSON,
    READING,
    SEED,
    WORKERS,
    Options,
    command,
    option,
    reading,
    setting_options,
    setting_values,
    typed_flags,
    working,
)
from causeboard_app.cli.terminal import progress_bar, say_bytes, say_json, say_list, say_table, tell

_MODEL = click.Argument(["model"])
_RANDOM = setting_options({"random": RandomSettings})
_MODELS = f"MODEL is 'random', a file of equations such as 'y = 2*x + normal(0, 0.3)', or one of {', '.join(PRESETS)}."
_ENOUGH_F1 = 0.9


@command(
    _MODEL,
    option("--rows", type=int, metavar="N", help=f"Default: what suits the preset, or {ROWS.default:,}."),
    SEED,
    option("--out", metavar="FILE.csv", help="Write the rows here, not to standard output."),
    option("--truth", metavar="FILE.csv", help="Write the true graph here."),
    option("--equations", metavar="FILE", help="Write the model's equations here."),
    option("--set", multiple=True, type=(str, float), metavar="COLUMN VALUE", help="Intervene on a column."),
    option("--standardise", is_flag=True, help="Give every column a variance of 1."),
    *_RANDOM,
    about=_MODELS,
)
def simulate(given: Options) -> None:
    _check_outputs(given, "out", "truth", also="equations")
    model = _model(given)
    usual = PRESETS[given["model"]].rows if given["model"] in PRESETS else int(ROWS.default)
    rows = usual if given["rows"] is None else given["rows"]
    with progress_bar("Drawing rows") as callback:
        drawn = model.sample(
            rows, given["seed"], interventions=dict(given["set"]), standardise=given["standardise"], progress=callback
        )
        content = csv_bytes(drawn.frame)
    _write(given["truth"], csv_bytes(drawn.truth.to_frame()))
    _write(given["equations"], model.equations.encode())
    _write(given["out"], content)
    if not given["out"]:
        say_bytes(content)


@command(
    _MODEL,
    option("--method", multiple=True, default=["kiko+"], metavar="NAMES", help="Default: kiko+."),
    option("--rows", default="100,300,1000,3000", metavar="SIZES", help="Default: 100,300,1000,3000."),
    option("--repeats", type=int, default=REPEATS.default, metavar="N", help=REPEATS.help),
    option("--target", metavar="COLUMN", help="The outcome, for methods that have one. Default: the model's."),
    SEED,
    *READING,
    JSON,
    option("--out", metavar="FILE.csv", help="Write every run's scores here."),
    *WORKERS,
    *_RANDOM,
    about=_MODELS,
)
def sweep(given: Options) -> None:
    _check_outputs(given, "out")
    sizes = [click.INT(size) for size in listed_in(given["rows"])]
    names = [name for text in given["method"] for name in listed_in(text)]
    with working(given, "Repeating the model") as callback:
        runs = repeat_model(
            _model(given),
            names,
            sizes,
            given["repeats"],
            outcome=given["target"],
            seed=given["seed"],
            progress=callback,
            **reading(given),
        )
    _write(given["out"], csv_bytes(runs))
    needed = rows_needed(runs, _ENOUGH_F1)
    if given["json"]:
        say_json({"runs": runs, "rows_needed": needed})
        return
    say_table(_means(runs))
    say_list(
        f"Rows needed for a mean F1 of {_ENOUGH_F1}",
        (f"{method}: {f'{rows:,}' if rows else 'not reached at these sizes'}" for method, rows in needed.items()),
    )
    say_list("Refused", filter(None, runs["refusal"].unique()))


def _means(runs: pd.DataFrame) -> pd.DataFrame:
    means = runs.groupby(["method", "rows"])[[*SCORES, "seconds"]].mean()
    return means.dropna(axis="columns", how="all").reset_index()


def _model(given: Options) -> Model:
    name = given["model"]
    if name == "random":
        return random_model(RandomSettings.from_values(setting_values(given)), given["seed"])
    if flags := typed_flags(_RANDOM):
        raise click.UsageError(f"Only the model 'random' takes {listed(flags)}.")
    if name in PRESETS:
        return PRESETS[name].model(given["seed"])
    if name != "-" and not Path(name).exists():
        raise unknown("model or file", name, ["random", *PRESETS])
    return parse(as_utf8(fetch(name)[0])[0].decode())


def _check_outputs(given: Options, *tables: str, also: str = "") -> None:
    for key in tables:
        if given[key] and Path(given[key]).suffix.lower() != ".csv":
            raise CauseboardError(f"--{key} writes CSV, so '{given[key]}' should end in .csv.")
    check_destinations([given.get(key) for key in (*tables, also)], [given["model"]])


def _write(path: str | None, content: bytes) -> None:
    if path:
        with replacing(path) as file:
            file.write(content)
        tell(f"Wrote {path}.")
