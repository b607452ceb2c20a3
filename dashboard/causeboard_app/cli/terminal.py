"""Writing to a console, a pipe or a file. The user's text is never markup or an escape sequence."""

import codecs
import io
import json
import math
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from causeboard.progress import ProgressCallback

if TYPE_CHECKING:
    import pandas as pd

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_SPELLINGS = {"α": "alpha", "θ": "theta", "→": "->", "—": "--", "–": "-", "−": "-", "…": "...", "²": "^2", "×": "x"}
_SPELLINGS |= dict(zip("▁▂▃▄▅▆▇█", "_.:-=+*#", strict=True))


def accept_any_text() -> None:
    """Spell out what the console's encoding lacks, rather than fail on it."""
    codecs.register_error("spelled", _spelled)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spelled")


def _spelled(error: Any) -> tuple[str, int]:
    lacking = error.object[error.start : error.end]
    return "".join(_SPELLINGS.get(each) or ascii(each)[1:-1] for each in lacking), error.end


def plain(text: object) -> str:
    """One line, with control characters written out."""
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], str(text))


def say(text: str = "", indent: str = "") -> None:
    """A paragraph. It is wrapped on a terminal only, so that a pipe gets whole sentences."""
    line = indent + plain(text)
    if sys.stdout.isatty():
        width = min(110, shutil.get_terminal_size().columns)
        line = textwrap.fill(line, width, subsequent_indent=" " * len(indent), break_on_hyphens=False)
    print(line, flush=True)


def say_list(title: str, sentences: Iterable[str]) -> None:
    if sentences := list(sentences):
        say()
        say(f"{title}:")
        for sentence in sentences:
            say(sentence, "- ")


def tell(text: str) -> None:
    """A remark that is no part of the output."""
    print(plain(text), file=sys.stderr)


def say_table(table: "pd.DataFrame") -> None:
    """Aligned columns, with nothing cut or wrapped."""
    from rich.cells import cell_len

    if table.empty:
        return
    columns = []
    for name, values in table.items():
        cells = [plain(name), *map(_cell, values)]
        width = max(map(cell_len, cells))
        pads = (" " * (width - cell_len(cell)) for cell in cells)
        to_right = values.dtype.kind in "fiu"
        columns.append([pad + cell if to_right else cell + pad for cell, pad in zip(cells, pads, strict=True)])
    print("", *("  ".join(row).rstrip() for row in zip(*columns, strict=True)), sep="\n", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"
    return "" if value is None else plain(value)


def say_json(content: Any) -> None:
    """Strict JSON in ASCII. A frame becomes its records, and a missing or infinite number null."""
    print(json.dumps(_jsonable(content), indent=1, allow_nan=False), flush=True)


def _jsonable(content: Any) -> Any:
    if isinstance(content, dict):
        return {key: _jsonable(value) for key, value in content.items()}
    if isinstance(content, list | tuple):
        return [_jsonable(each) for each in content]
    if hasattr(content, "columns"):
        return _jsonable(content.to_dict("records"))
    return None if isinstance(content, float) and not math.isfinite(content) else content


def say_bytes(content: bytes) -> None:
    """A file's exact content, unless it goes to a terminal."""
    if sys.stdout.isatty():
        print(*map(plain, content.decode().splitlines()), sep="\n", flush=True)
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()


@contextmanager
def progress_bar(stage: str) -> Iterator[ProgressCallback | None]:
    """A bar on standard error, if that is a terminal. It leaves nothing behind."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(compact=True),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(plain(stage), total=None)
        yield lambda done, stage: bar.update(task, total=1, completed=done, description=plain(stage))
