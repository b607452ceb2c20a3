"""`check`, `what-if` and `compare`: further questions about saved results."""

from dataclasses import asdict

import click

from causeboard.errors import CauseboardError
from causeboard.workbench.checks import checks
from causeboard.workbench.compare import compare as compare_results
from causeboard.workbench.what_if import what_if as total_effect
from causeboard_app.cli.files import saved_result
from causeboard_app.cli.options import JSON, READING, Options, command, option, reading, working
from causeboard_app.cli.terminal import say, say_json, say_list, say_table

_SAVED = click.Argument(["result"])


@command(_SAVED, *READING, JSON)
def check(given: Options) -> None:
    """RESULT is a .causeboard file. The checks apply to its graph at this alpha."""
    result = saved_result(given["result"])
    with working(given, "Checking") as callback:
        found = checks(result, reading(given), callback)
    if given["json"]:
        say_json([{key: value for key, value in vars(each).items() if key != "plot"} for each in found])
        return
    say(result.caption(**reading(given)))
    for each in found:
        say()
        say(f"{each.title}: {each.status}")
        for sentence in filter(None, [each.verdict, each.advice]):
            say(sentence, "  ")


@command(
    _SAVED,
    option("--set", nargs=2, required=True, metavar="COLUMN VALUE", help="A number in its units, or a level."),
    option("--target", metavar="COLUMN", help="The column to watch. Default: the result's outcome."),
    *READING,
    JSON,
)
def what_if(given: Options) -> None:
    """RESULT is a .causeboard file. Where the answer depends on an open edge, its range is given."""
    result = saved_result(given["result"])
    if (target := given["target"] or result.question.outcome) is None:
        raise click.UsageError("Name the column to watch with --target.")
    column, value = given["set"]
    if result.data.columns[result.data.index(column)].kind == "number":
        try:
            value = float(value)
        except ValueError:
            raise CauseboardError(f"'{column}' holds numbers, so it cannot be set to '{value}'.") from None
    with working(given, "Estimating the total effect") as callback:
        answer = total_effect(result, column, value, target, reading(given), callback)
    if given["json"]:
        say_json(asdict(answer))
    else:
        say(answer.sentence)


@command(click.Argument(["first"]), click.Argument(["second"]), *READING, JSON)
def compare(given: Options) -> None:
    """FIRST and SECOND are .causeboard files. Both are read at the same alpha."""
    compared = compare_results(saved_result(given["first"]), saved_result(given["second"]), reading(given))
    if given["json"]:
        say_json({key: getattr(compared, key) for key in ("summary", "caption", "changes", "table")})
        return
    say(compared.summary)
    say(compared.caption)
    say_table(compared.table[["first", "second", "status"]])
    say_list("What was changed", compared.changes)
