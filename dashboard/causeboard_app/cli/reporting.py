"""A result, printed and exported as the options ask."""

import sys
from collections.abc import Sequence

import click

from causeboard.errors import CauseboardError
from causeboard.export.formats import caveats, export, format_of, write
from causeboard.export.node_link import node_link
from causeboard.results.result import Reading, Result
from causeboard.simulation.scores import SCORES, score
from causeboard.simulation.truth import Truth
from causeboard_app.cli.files import check_destinations, is_saved
from causeboard_app.cli.options import Options, reading
from causeboard_app.cli.terminal import progress_bar, say, say_bytes, say_json, say_list, say_table, tell

_PRINTED = [
    *("variable", "role", "source", "target", "direction", "strength"),
    *("theta", "ci_low", "ci_high", "p_adjusted", "stability", "direction_stability"),
]


def check_outputs(given: Options) -> None:
    if given["json"] and given["format"]:
        raise click.UsageError("Give --json or --format, not both.")
    if given["format"] in ("png", "pdf") and sys.stdout.isatty():
        raise click.UsageError(f"A terminal cannot show that. Use --out graph.{given['format']}.")
    for path in given["out"]:
        if not is_saved(path):
            format_of(path)
    check_destinations(given["out"], [given["file"], given["truth"], given.get("knowledge")])


def report(result: Result, truth: Truth | None, given: Options) -> None:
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
    table = result.listing(**read)
    if "role" in table:
        table["role"] = table["role"].mask(table["undecided"], "too little data")
    say_table(table[[name for name in _PRINTED if name in table]])
    if scores:
        say()
        say("Against the truth: " + ", ".join(f"{SCORES[key][0]} {value:.4g}" for key, value in scores.items()) + ".")
    say_list("Notes", result.notes)
