"""Bytes in any usual encoding as UTF-8 with LF line ends."""

import math

from charset_normalizer import from_bytes

from causeboard.errors import CauseboardError

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
"""The first of these that decodes the file is taken. Odd symbols are usual in tables, so none is penalised."""


def as_utf8(data: bytes, encoding: str | None = None) -> tuple[bytes, str]:
    """The text, and the name of the encoding that it was in."""
    if encoding is None:
        matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
        encoding = min(
            (name for each in matches for name in each.could_be_from_charset), key=_ENCODINGS.index
        )
    try:
        text = data.decode(encoding).lstrip("\ufeff").encode()
    except LookupError:
        raise CauseboardError(
            f"There is no encoding '{encoding}'. Usual ones are utf-8, utf-16 and cp1252."
        ) from None
    except UnicodeError as error:
        raise CauseboardError(f"The file is not in {encoding} ({error}). Choose another encoding.") from None
    if b"\0" in text[:100_000].rstrip(b"\0"):
        raise CauseboardError(
            "The file is not text, nor in a known table format. If it is UTF-16 text, set the encoding to utf-16-le."
        )
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text.rstrip(b"\0\x1a"), encoding.replace("_", "-")
