"""Bytes in any usual encoding as UTF-8, with lines that end in LF or CR LF."""

import codecs
import math
import re

from charset_normalizer import from_bytes

from causeboard.errors import CauseboardError

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
"""The first that decodes the file is taken. Odd symbols are usual in tables, so none counts against it."""


def as_utf8(data: bytes, encoding: str | None = None) -> tuple[bytes, str]:
    """The text, and the name of the encoding that it was in."""
    chosen = encoding or _encoding_of(data)
    try:
        text = data if encoding is None and chosen == "utf-8" else data.decode(chosen).encode()
    except LookupError:
        raise CauseboardError(f"There is no encoding '{chosen}'. Try utf-8, utf-16 or cp1252.") from None
    except UnicodeError as error:
        raise CauseboardError(f"The file is not in {chosen} ({error}). Choose another encoding.") from None
    if b"\0" in text[:100_000].rstrip(b"\0"):
        raise CauseboardError(
            "The file is not text, nor in a known table format. If it is UTF-16 text, set the encoding to utf-16-le."
        )
    if re.search(rb"\r(?!\n|\Z)", text[:100_000]):
        text = re.sub(rb"\r+\n|\r", b"\n", text)
    return text.removeprefix(codecs.BOM_UTF8).rstrip(b"\0\x1a"), chosen


def _encoding_of(data: bytes) -> str:
    # Each try decodes all that it is given, and ASCII says no more at length than in brief.
    evidence = data[:100] if data.isascii() else data
    matches = from_bytes(evidence, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    fitting = (name for match in matches for name in match.could_be_from_charset)
    return min(fitting, key=_ENCODINGS.index).replace("_", "-")
