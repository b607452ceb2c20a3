"""The exceptions that callers are meant to catch, and the wording that their messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


class CauseboardError(ValueError):
    """Bad input. The message is one line that names the column, the value and the remedy."""


class Cancelled(CauseboardError):
    """The progress callback asked the run to stop."""


def listed(names: Iterable[object], most: int = 8) -> str:
    """Quote names for a sentence: `'a', 'b' and 3 more`."""
    quoted = [f"'{name}'" for name in names]
    if len(quoted) > most:
        quoted[most:] = [f"{len(quoted) - most} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def counted(count: int, noun: str) -> str:
    """`1 link`, `1,200 links`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def unknown(kind: str, name: object, known: Iterable[str]) -> CauseboardError:
    """The error for a name that is not among `known`, with the nearest one where there is any."""
    folded = {choice.casefold(): choice for choice in known}
    near = get_close_matches(str(name).casefold(), folded, n=1)
    remedy = f"Did you mean '{folded[near[0]]}'?" if near else f"The choices are {listed(folded.values(), 20)}."
    return CauseboardError(f"There is no {kind} '{name}'. {remedy}")
