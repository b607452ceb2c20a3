"""Opening saved results, and checking where output goes before any work is done."""

from collections.abc import Iterable
from pathlib import Path

from causeboard.errors import CauseboardError
from causeboard.export import archive
from causeboard.export.files import as_path
from causeboard.results.result import Result


def is_saved(path: str) -> bool:
    return Path(path).suffix.lower() == archive.SUFFIX


def saved_result(path: str) -> Result:
    if not is_saved(path):
        raise CauseboardError(
            f"'{path}' is not a saved result. Make one with: causeboard graph FILE --out result{archive.SUFFIX}"
        )
    return archive.load(path)


def check_destinations(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """No output may replace an input or another output, or go to a folder that is not there."""
    sources = [as_path(source) for source in filter(None, inputs)]
    seen = set()
    for output in filter(None, outputs):
        path = as_path(output).resolve()
        if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
            raise CauseboardError(f"Writing '{output}' would replace a file that is being read. Choose another name.")
        if path in seen:
            raise CauseboardError(f"'{output}' is named for two outputs. Choose another name for one.")
        if path.is_dir() or not path.parent.is_dir():
            raise CauseboardError(f"Cannot write '{output}'. Name a file in a folder that exists.")
        seen.add(path)
