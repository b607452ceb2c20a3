"""`causes`, `graph` and `show`: from a file to a result, printed and exported."""

import sys
from collections.abc import Sequence

import click

from causeboard.api import answer, with_stability
from causeboard.errors import CauseboardError, listed
from causeboard.export.formats import FORMATS, caveats, export, format_of, write
from causeboard.export.node_link import node_link
from causeboard.methods import method_named, methods
from causeboard.question import Question
from causeboard.results.causes import CausesResult
from causeboard.results.result import Reading, Result
from causeboard.simulation.scores import SCORES, score
from causeboard.simulation.truth import Truth, read_truth
from causeboard.tables.names import labelled
from causeboard_app.cli import data
from causeboard_app.cli.files import check_destinations, is_saved, saved_result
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
from causeboard_app.cli.terminal import progress_bar, say, say_bytes, say_json, say_list, say_table, tell

_ENDINGS = " ".join([*(each.suffix for each in FORMATS.values()), ".causeboard"])
_RESULT = (
    *READING,
    option("--resamples", type=int, metavar="N", help="Refit N times on resampled rows, for stability."),
    option("--truth", metavar="FILE", help="Score against a true graph: a table of cause,effect."),
    JSON,
    option(
        "--out",
        multiple=True,
        metavar="FILE",
        help=f"Also write this file. Repeat it for several: {_ENDINGS}",
    ),
    option(
        "--format",
        type=click.Choice(list(FORMATS)),
        metavar="NAME",
        help=f"Print in one of {', '.join(FORMATS)}.",
    ),
    *WORKERS,
)
_PRINTED = [
    "variable",
    "role",
    "source",
    "target",
    "direction",
    "strength",
    "theta",
    "ci_low",
    "ci_high",
    "p_adjusted",
    "stability",
    "direction_stability",
]


def _fitting(question: str) -> tuple[click.Option, ...]:
    """The options that a saved result has settled already."""
    choices = methods(question)
    about = "; ".join(f"{name}: {method.title}" for name, method in choices.items())
    return (
        option(
            "--method",
            default=next(iter(choices)),
            metavar="NAME",
            help=f"{about}. The first is the default.",
        ),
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
    _check_outputs(given)
    _reopen(saved_result(given["file"]), given)


def _run(question: str, given: Options) -> None:
    _check_outputs(given)
    if is_saved(given["file"]):
        result = saved_result(given["file"])
        if flags := typed_flags(_FIT[question]):
            raise click.UsageError(
                f"A saved result is not refitted, so {listed(flags)} cannot apply. Run it on the table."
            )
        if result.question.method.question != question or given.get("target") not in (
            None,
            result.question.outcome,
        ):
            raise click.UsageError(f"'{given['file']}' answers another question. Open it with 'causeboard show'.")
        _reopen(result, given)
        return
    asked = _question(question, given)
    truth = _truth(given, asked)
    with working(given, "Preparing the data") as callback:
        result = answer(asked, callback)
    _report(result, truth, given)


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
    _report(result, truth, given)


def _truth(given: Options, question: Question) -> Truth | None:
    return read_truth(given["truth"], list(labelled(question.frame).columns)) if given["truth"] else None


def _check_outputs(given: Options) -> None:
    if given["json"] and given["format"]:
        raise click.UsageError("Give --json or --format, not both.")
    if given["format"] in ("png", "pdf") and sys.stdout.isatty():
        raise click.UsageError(f"A terminal cannot show that. Use --out graph.{given['format']}.")
    for path in given["out"]:
        if not is_saved(path):
            format_of(path)
    check_destinations(given["out"], [given["file"], given["truth"], given.get("knowledge")])


def _report(result: Result, truth: Truth | None, given: Options) -> None:
    """Files go first, so that a reader who closes the pipe early does not lose them."""
    read = result.reading(**reading(given))
    scores = score(result, truth, **read) if truth else {}
    failures = _write_files(result, given["out"], read, truth)
    if given["json"]:
        say_json(node_link(result, read) | ({"scores": scores} if scores else {}))
    elif given["format"]:
        say_bytes(export(result, given["format"], read, truth=truth))
        for caveat in caveats(result, given["format"]):
            tell(caveat)
    else:
        _print(result, read, scores)
    if failures:
        raise CauseboardError(" ".join(failures))


def _write_files(result: Result, paths: Sequence[str], read: Reading, truth: Truth | None) -> list[str]:
    """A file that cannot be written costs neither the others nor the printed result."""
    failures = []
    for path in paths:
        try:
            with progress_bar(f"Writing {path}"):
                write(result, path, read, truth=truth)
        except CauseboardError as error:
            failures.append(str(error))
        else:
            tell(" ".join([f"Wrote {path}.", *([] if is_saved(path) else caveats(result, format_of(path)))]))
    return failures


def _print(result: Result, read: Reading, scores: dict[str, float]) -> None:
    say(result.summary(**read))
    say(f"{result.caption(**read)}; {result.data.rows:,} rows, {len(result.data.columns):,} columns.")
    if isinstance(result, CausesResult):
        table = result.table(**read)
        table["role"] = table["role"].mask(table["undecided"], "too little data")
    else:
        table = result.edges(**read)
    say_table(table[[name for name in _PRINTED if name in table]])
    if scores:
        say()
        say("Against the truth: " + ", ".join(f"{SCORES[key][0]} {value:.4g}" for key, value in scores.items()) + ".")
    say_list("Notes", result.notes)
