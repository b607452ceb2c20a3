"""Writing a file so that it is either whole or untouched."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from causeboard.errors import CauseboardError

_REMEDIES = {
    errno.ENOSPC: "The disk is full. Free some space, or choose another disk.",
    errno.ENOENT: "Its folder does not exist. Create it, or choose another.",
    errno.EACCES: "It is read-only or open in another program. Close it, or choose another name.",
    errno.EISDIR: "That is a folder. Add a file name.",
}


def as_path(path: str | PathLike[str]) -> Path:
    if not isinstance(path, str | PathLike):
        raise CauseboardError(f"A file's name must be text or a Path, not a {type(path).__name__}.")
    return Path(path).expanduser()


@contextmanager
def replacing(path: str | PathLike[str]) -> Iterator[BinaryIO]:
    """A new file beside `path`, which takes its place only once it is safely on the disk."""
    target = as_path(path).resolve()
    draft = target.parent / f".{secrets.token_hex(8)}.part"
    try:
        with draft.open("xb") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, f"{error.strerror or error}.")
        raise CauseboardError(f"'{path}' was not written, and nothing was changed. {remedy}") from error
    finally:
        with suppress(OSError):
            draft.unlink()
