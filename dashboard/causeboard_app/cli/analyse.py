"""`causes`, `graph` and `show`: from a file to a result."""

import click

from causeboard.api import answer, with_stability
from causeboard.errors import listed
from causeboard.export.formats import FORMATS
from causeboard.methods import method_named, methods
from causeboard.question import Question
from causeboard.results.result import Result
from causeboard.simulation.truth import Truth, read_truth
from causeboard.tables.names import labelled
from causeboard_app.cli import data
from causeboard_app.cli.files import is_saved, saved_result
from causeboard_app.cli.options import (
    JSON,
    READING,
    SEED,
    WORKERS,
    Options,
    command,
    option,
    setting_options,
    setting_values,
    typed_flags,
    working,
)
from causeboard_app.cli.reporting import check_outputs, report

_ENDINGS = " ".join([*(each.suffix for each in FORMATS.values()), ".causeboard"])
_RESULT = (
    *READING,
    option("--resamples", type=int, metavar="N", help="Refit N times on resampled rows, for stability."),
    option("--truth", metavar="FILE", help="Score against a true graph: a table of cause,effect."),
    JSON,
    option("--out", multiple=True, metavar="FILE", help=f"Also write this file. Repeat it for several: {_ENDINGS}"),
    option("--format", type=click.Choice(list(FORMATS)), metavar="NAME", help=f"Print in one of {', '.join(FORMATS)}."),
    *WORKERS,
)


def _fitting(question: str) -> tuple[click.Option, ...]:
    """The options that a saved result has settled already."""
    choices = methods(question)
    about = "; ".join(f"{name}: {method.title}" for name, method in choices.items())
    return (
        option("--method", default=next(iter(choices)), metavar="NAME", help=f"{about}. The first is the default."),
        SEED,
        *data.KNOWLEDGE,
        *data.PREPARATION,
        *data.READER,
        *setting_options({name: method.settings for name, method in choices.items()}),
    )


_FIT = {"causes": (data.ENVIRONMENT, *_fitting("causes")), "graph": _fitting("graph")}


@command(data.FILE, data.TARGET, *_RESULT, *_FIT["causes"])
def causes(given: Options) -> None:
    """FILE is a table, - for standard input, or a saved result. COLUMNS is a name, or a list with commas."""
    _run("causes", given)


@command(data.FILE, *_RESULT, *_FIT["graph"])
def graph(given: Options) -> None:
    """FILE is a table, - for standard input, or a saved result. COLUMNS is a name, or a list with commas."""
    _run("graph", given)


@command(data.FILE, *_RESULT)
def show(given: Options) -> None:
    """FILE is a .causeboard file, from --out or the dashboard."""
    check_outputs(given)
    _reopen(saved_result(given["file"]), given)


def _run(question: str, given: Options) -> None:
    check_outputs(given)
    if is_saved(given["file"]):
        result = saved_result(given["file"])
        if flags := typed_flags(_FIT[question]):
            raise click.UsageError(
                f"A saved result is not refitted, so {listed(flags)} cannot apply. Run it on the table."
            )
        if result.question.method.question != question or given.get("target") not in (None, result.question.outcome):
            raise click.UsageError(f"'{given['file']}' answers another question. Open it with 'causeboard show'.")
        _reopen(result, given)
        return
    asked = _question(question, given)
    truth = _truth(given, asked)
    with working(given, "Preparing the data") as callback:
        result = answer(asked, callback)
    report(result, truth, given)


def _question(question: str, given: Options) -> Question:
    method = method_named(question, given["method"])
    values = setting_values(given)
    if foreign := [f"--{name.replace('_', '-')}" for name in values if name not in method.settings.declared()]:
        raise click.UsageError(f"The method {method.name} has no setting {listed(foreign)}.")
    settings = method.settings.from_values(values)
    frame = data.frame_from(given)
    names = list(labelled(frame).columns)
    if question == "causes" and given["target"] is None:
        raise click.UsageError(f"Name the outcome with --target. The columns are {listed(names, 20)}.")
    return Question(
        frame,
        method,
        settings,
        given.get("target"),
        data.knowledge_from(given, names),
        data.preparation_from(given, names),
        given["group"],
        given.get("environment"),
        given["seed"],
        given["resamples"] or 0,
    )


def _reopen(result: Result, given: Options) -> None:
    truth = _truth(given, result.question)
    if given["resamples"] not in (None, result.question.resamples):
        with working(given, "Resampling") as callback:
            result = with_stability(result, given["resamples"], callback)
    report(result, truth, given)


def _truth(given: Options, question: Question) -> Truth | None:
    return read_truth(given["truth"], list(labelled(question.frame).columns)) if given["truth"] else None
