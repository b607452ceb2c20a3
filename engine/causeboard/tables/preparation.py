"""The analyst's choices about how a frame becomes a table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preparation:
    exclude: tuple[str, ...] = ()
