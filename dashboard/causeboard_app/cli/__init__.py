"""The command line. Every way that a command can end becomes one line and a status here."""

import os
import sys
from collections.abc import Sequence

import click

from causeboard.errors import Cancelled, CauseboardError
from causeboard_app.cli.commands import causeboard
from causeboard_app.cli.terminal import accept_any_text, plain

_BAD_INPUT, _INTERRUPTED, _FAULT = 1, 130, 70


def main(arguments: Sequence[str] | None = None) -> int:
    accept_any_text()
    try:
        # Click would expand * and ~ on Windows, in column names too. It ends quietly on a closed pipe.
        causeboard.main(arguments, "causeboard", standalone_mode=False, windows_expand_args=False)
    except (click.Abort, KeyboardInterrupt, Cancelled):
        return _fail("Cancelled.", _INTERRUPTED)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "causeboard"
        return _fail(f"{error.format_message()} See '{command} --help'.", error.exit_code)
    except CauseboardError as error:
        return _fail(str(error), _BAD_INPUT)
    except MemoryError:
        return _fail("There is not enough memory. Use fewer rows, columns or workers.", _BAD_INPUT)
    except OSError as error:
        return _fail(str(error), _BAD_INPUT)
    except Exception as error:
        if os.environ.get("CAUSEBOARD_DEBUG"):
            raise
        return _fail(f"This is a fault in Causeboard: {error!r}. Set CAUSEBOARD_DEBUG=1 for details.", _FAULT)
    return 0


def _fail(message: str, status: int) -> int:
    print(f"causeboard: {plain(message)}", file=sys.stderr)
    return status
