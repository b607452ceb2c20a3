"""A path, bytes or a stream as the bytes of one unpacked file."""

import bz2
import gzip
import lzma
import os
import re
import sys
import zipfile
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from causeboard.errors import CauseboardError, listed
from causeboard.tables import limits
from causeboard.tables.retyping import clipped

Source = str | os.PathLike[str] | bytes | IO[Any]

_COMPRESSIONS: dict[bytes, Callable[[BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_TRUSTED_BYTES = 256 * 2**20
"""So much is unpacked without measuring it first."""


def fetch(source: Source) -> tuple[bytes, str]:
    """The content, and the file's name where it has one."""
    if isinstance(source, str) and source == "-":
        return _drained(sys.stdin.buffer), "standard input"
    if isinstance(source, bytes | bytearray | memoryview):
        limits.check_bytes(len(source))
        return bytes(source), ""
    if isinstance(source, str | os.PathLike):
        return _read_path(Path(source)), Path(source).name
    if hasattr(source, "read"):
        return _drained(source), Path(str(getattr(source, "name", ""))).name
    raise CauseboardError(f"read_table needs a path, bytes or an open file, not {type(source).__name__}.")


def unpack(data: bytes) -> bytes:
    """The one file inside gzip, bzip2, xz or zip. Anything else is returned as it is."""
    for signature, opener in _COMPRESSIONS.items():
        if re.match(signature, data):
            with opener(BytesIO(data)) as stream:
                data = _measured(stream)
            break
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(BytesIO(data)) as archive:
            _check_archive(archive)
            if not _WORKBOOK_PARTS & set(archive.namelist()):
                data = archive.read(_only_table(archive))
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(BytesIO(data)) as workbook:
            _check_archive(workbook)
    return data


def _check_archive(archive: zipfile.ZipFile) -> None:
    # zipfile never reads past the size that a member declares.
    limits.check_bytes(sum(member.file_size for member in archive.infolist()), "Unpacked, the file")


def _only_table(archive: zipfile.ZipFile) -> str:
    clutter = r"(^|/)(\.|__MACOSX/|(readme|licen[cs]e)[^/]*$)|/$|\.(md|pdf|docx?|png|jpe?g|names)$"
    members = [name for name in archive.namelist() if not re.search(clutter, name, re.IGNORECASE)]
    if len(members) != 1:
        raise CauseboardError(
            f"The zip file holds {listed(members) or 'no table'}. Unpack it and open the one file that you want."
        )
    return members[0]


def _read_path(path: Path) -> bytes:
    try:
        path = path.expanduser()
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            return file.read() if path.is_file() else _drained(file)
    except CauseboardError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise CauseboardError(f"Cannot open '{clipped(str(path), 300)}': {reason}.") from None


def _drained(stream: IO[Any]) -> bytes:
    parts, size = [], 0
    while part := stream.read(2**24):
        parts.append(part.encode("utf-8", "replace") if isinstance(part, str) else part)
        size += len(part)
        limits.check_bytes(size)
    return b"".join(parts)


def _measured(stream: Any) -> bytes:
    trusted = min(_TRUSTED_BYTES, limits.MOST_BYTES)
    if len(data := stream.read(trusted)) < trusted:
        return data
    del data
    # Seeking unpacks and discards, so a file past the limit is refused without taking the memory.
    limits.check_bytes(stream.seek(limits.MOST_BYTES + 1), "Unpacked, the file")
    stream.seek(0)
    return stream.read()
