"""The analyst's choices about how a frame becomes a table."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from numbers import Real
from typing import Any, Self

from causeboard.errors import CauseboardError, listed, unknown

KINDS = ("number", "category")
Value = str | float


@dataclass(frozen=True)
class Filter:
    """Keep the rows where `column` is one of `values`, or lies from `low` to `high`, both included."""

    column: str
    values: tuple[Value, ...] = ()
    low: Value | None = None
    high: Value | None = None
    drop: bool = False
    """Keep the other rows instead. A row with a gap in `column` is never kept."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "column", str(self.column))
        object.__setattr__(self, "values", _values(self.values))
        for end in ("low", "high"):
            if getattr(self, end) is not None:
                object.__setattr__(self, end, _value(getattr(self, end)))
        if bool(self.values) == (self.low is not None or self.high is not None):
            raise CauseboardError(f"The filter on '{self.column}' needs either values or a range.")

    def __str__(self) -> str:
        if self.values:
            return f"'{self.column}' is {'not ' * self.drop}{' or '.join(map(repr, self.values))}"
        words, joint = (("below", "above"), " or ") if self.drop else (("at least", "at most"), " and ")
        ends = (f"{word} {end}" for word, end in zip(words, (self.low, self.high), strict=True) if end is not None)
        return f"'{self.column}' is {joint.join(ends)}"


@dataclass(frozen=True)
class Preparation:
    """Lists may be given for tuples, and dicts for filters."""

    kinds: Mapping[str, str] = field(default_factory=dict)
    """For each column whose kind is not to be guessed, "number" or "category"."""
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    """Columns to use although they would be set aside."""
    missing: Mapping[str, tuple[Value, ...]] = field(default_factory=dict)
    """For each column, the codes that stand for a gap, such as -200."""
    missing_everywhere: tuple[Value, ...] = ()
    logarithms: tuple[str, ...] = ()
    filters: tuple[Filter, ...] = ()
    keep_outliers: bool = False

    def __post_init__(self) -> None:
        tidied = {
            "kinds": _by_column(self.kinds, "kinds={'cylinders': 'category'}"),
            "exclude": _names(self.exclude),
            "include": _names(self.include),
            "missing": {
                name: _values(codes) for name, codes in _by_column(self.missing, "missing={'ozone': [-200]}").items()
            },
            "missing_everywhere": _values(self.missing_everywhere),
            "logarithms": _names(self.logarithms),
            "filters": tuple(map(_filter, _several(self.filters))),
            "keep_outliers": bool(self.keep_outliers),
        }
        for name, value in tidied.items():
            object.__setattr__(self, name, value)
        for kind in self.kinds.values():
            if kind not in KINDS:
                raise unknown("kind", kind, KINDS)
        if both := [name for name in self.include if name in self.exclude]:
            raise CauseboardError(f"{listed(both)} cannot be both included and left out. Choose one.")

    def __hash__(self) -> int:
        return hash((self.exclude, self.include, self.logarithms, self.filters))

    @property
    def names(self) -> list[str]:
        """Every column that is mentioned."""
        filtered = (each.column for each in self.filters)
        return [*self.kinds, *self.exclude, *self.include, *self.missing, *self.logarithms, *filtered]

    def to_dict(self) -> dict[str, Any]:
        """The choices that differ from the default, as JSON types."""
        return json.loads(json.dumps({name: value for name, value in asdict(self).items() if value}))

    @classmethod
    def from_dict(cls, choices: Mapping[str, Any]) -> Self:
        known = [each.name for each in fields(cls)]
        for name in choices:
            if name not in known:
                raise unknown("preparation choice", name, known)
        return cls(**choices)


def _several(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else [given]


def _names(given: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, _several(given))))


def _values(given: Any) -> tuple[Value, ...]:
    return tuple(dict.fromkeys(map(_value, _several(given))))


def _value(given: Any) -> Value:
    if not isinstance(given, Real) or isinstance(given, bool) or not math.isfinite(given):
        return str(given)
    return int(float(given)) if float(given).is_integer() else float(given)


def _by_column(given: Any, example: str) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise CauseboardError(f"Give a dict by column, such as {example}, not {given!r}.")
    return {str(name): value for name, value in given.items()}


def _filter(given: Any) -> Filter:
    try:
        return given if isinstance(given, Filter) else Filter(**given)
    except TypeError:
        raise CauseboardError(
            f"A filter looks like {{'column': 'age', 'low': 18}} or "
            f"{{'column': 'region', 'values': ['north']}}, not {given!r}."
        ) from None
