"""`causeboard` itself, and the list of its commands. None is imported until it is run."""

from importlib import import_module

import click

from causeboard.errors import unknown

COMMANDS = {
    "causes": ("analyse", "Find what directly causes one column."),
    "graph": ("analyse", "Find how all the columns cause each other."),
    "inspect": ("inspection", "Show how a file is read and which columns are used."),
    "show": ("analyse", "Read or export a saved result at any alpha, with no refit."),
    "check": ("workbench", "Test a saved result against its own assumptions."),
    "what-if": ("workbench", "Estimate the total effect of setting a column to a value."),
    "compare": ("workbench", "Show where two saved results agree and differ."),
    "simulate": ("lab", "Draw a table from a model whose true graph is known."),
    "sweep": ("lab", "Score methods on a model at several numbers of rows."),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            raise click.UsageError(str(unknown("command", cmd_name, COMMANDS)), ctx)
        module, purpose = COMMANDS[cmd_name]
        command = getattr(import_module(f"causeboard_app.cli.{module}"), cmd_name.replace("-", "_"))
        return click.Command(
            cmd_name, callback=command.callback, params=command.params, help=f"{purpose}\n\n{command.help}"
        )

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, purpose) for name, (_, purpose) in COMMANDS.items()])


@click.group(
    cls=_LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="By default, the first free from 8501.")
@click.option("--no-browser", is_flag=True, help="Print the dashboard's address without opening it.")
@click.option("--scheduler", metavar="ADDRESS", help="Run independent fits on this Dask cluster.")
@click.version_option(package_name="causeboard", message="%(prog)s %(version)s")
@click.pass_context
def causeboard(context: click.Context, port: int | None, no_browser: bool, scheduler: str | None) -> None:
    """Causal discovery for tables. With no command, open the dashboard."""
    if context.invoked_subcommand is None:
        from causeboard_app.launch import launch

        launch(port, not no_browser, scheduler)
