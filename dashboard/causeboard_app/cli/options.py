"""Groups of options that several commands share. A command gets their values as one mapping."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

import click

from causeboard.parallel import using
from causeboard.progress import ProgressCallback
from causeboard.results.result import ALPHA, GAP, Reading
from causeboard.settings import Setting, Settings
from causeboard.stats.multiplicity import CORRECTIONS
from causeboard_app.cli.terminal import progress_bar

Options = Mapping[str, Any]
_SETTING = "setting_"


def option(*names: str, **details: Any) -> click.Option:
    return click.Option(names, **details)


def command(*parameters: click.Parameter, about: str = "") -> Callable[[Callable[[Options], None]], click.Command]:
    """A command whose help is `about`, or else the function's docstring."""
    return lambda run: click.Command(
        None, callback=lambda **given: run(given), params=list(parameters), help=about or run.__doc__
    )


JSON = option("--json", is_flag=True, help="Print JSON, and nothing else, on standard output.")
SEED = option("--seed", type=int, default=0, metavar="N", help="The same seed gives the same numbers.")
READING = (
    option(
        "--alpha",
        type=click.FloatRange(0, 1, min_open=True),
        default=ALPHA,
        metavar="P",
        help=f"Show the links whose adjusted p-value is at most this. Default: {ALPHA}.",
    ),
    option(
        "--correction",
        type=click.Choice(list(CORRECTIONS), case_sensitive=False),
        help="For many tests. Default: the method's own, usually holm.",
    ),
    option(
        "--gap",
        type=click.FloatRange(0, min_open=True),
        default=GAP,
        metavar="FACTOR",
        help=f"Takes the place of alpha for KIKO with --pruning published. Default: {GAP:g}.",
    ),
)
WORKERS = (
    option("--workers", type=int, metavar="N", help="Use at most so many local cores. Default: all cores."),
    option("--scheduler", metavar="ADDRESS", help="Run independent fits on this Dask cluster."),
)


def reading(given: Options) -> Reading:
    return cast(Reading, {name: given[name] for name in ("alpha", "correction", "gap")})


@contextmanager
def working(given: Options, stage: str) -> Iterator[ProgressCallback | None]:
    """A progress bar, and the workers that the options ask for."""
    scheduler = given.get("scheduler") or click.get_current_context().find_root().params.get("scheduler")
    with using(given.get("workers"), scheduler), progress_bar(stage) as callback:
        yield callback


def typed_flags(parameters: tuple[click.Parameter, ...]) -> list[str]:
    """Those of the options that the user gave, as flags."""
    source = click.get_current_context().get_parameter_source
    return [each.opts[0] for each in parameters if source(str(each.name)) == click.core.ParameterSource.COMMANDLINE]


def setting_options(owners: Mapping[str, type[Settings]]) -> tuple[click.Option, ...]:
    """One flag for each setting that any of `owners` declares. The settings check their own values."""
    options = []
    for name in dict.fromkeys(name for owner in owners.values() for name in owner.declared()):
        declared = {key: owner.declared()[name] for key, owner in owners.items() if name in owner.declared()}
        first = next(iter(declared.values()))
        flag, kind = name.replace("_", "-"), type(first.default)
        others = (f"{each.default} for {key}" for key, each in declared.items() if each.default != first.default)
        scope = "" if len(declared) == len(owners) else f"({', '.join(declared)}) "
        options.append(
            option(
                f"--{flag}/--no-{flag}" if kind is bool else f"--{flag}",
                _SETTING + name,
                type=kind,
                default=None,
                metavar=None if kind is bool else _allowed(first),
                help=f"{scope}{first.help} Default: {'; '.join([str(first.default), *others])}.",
            )
        )
    return tuple(options)


def _allowed(declared: Setting) -> str:
    return f"[{'|'.join(declared.choices)}]" if declared.choices else f"{declared.low:.10g}..{declared.high:.10g}"


def setting_values(given: Options) -> dict[str, Any]:
    """The settings that the user gave."""
    return {
        key.removeprefix(_SETTING): value
        for key, value in given.items()
        if key.startswith(_SETTING) and value is not None
    }
