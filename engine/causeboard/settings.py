"""A setting is declared once, with its range and its help. Forms, flags and saved files follow from that."""

from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Self

from causeboard.errors import CauseboardError, listed, unknown


@dataclass(frozen=True)
class Setting:
    """How one setting is shown and checked. Its type is that of its default."""

    default: bool | int | float | str
    label: str
    help: str
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()
    takes_regressor: bool = False
    """From Python, a scikit-learn regressor may stand in for one of the choices."""

    def checked(self, name: str, value: Any) -> Any:
        """`value` as a plain Python value, or an error that gives the rule."""
        if self.takes_regressor and hasattr(value, "fit") and hasattr(value, "predict"):
            return value
        if isinstance(self.default, str):
            valid, rule = isinstance(value, str) and value in self.choices, f"one of {listed(self.choices)}"
        elif isinstance(self.default, bool):
            valid, rule = isinstance(value, bool), "True or False"
        else:
            kind, noun = (Integral, "whole number") if isinstance(self.default, int) else (Real, "number")
            is_number = isinstance(value, kind) and not isinstance(value, bool)
            valid = is_number and self.low <= value <= self.high
            rule = f"a {noun} from {self.low:g} to {self.high:g}"
        if not valid:
            raise CauseboardError(f"The setting '{name}' must be {rule}, not {value!r}.")
        return type(self.default)(value)


def setting(default: Any, label: str, help: str, **limits: Any) -> Any:
    """Declare a field of a `Settings` class. A number needs `low` and `high`, a word needs `choices`."""
    return field(default=default, metadata={"setting": Setting(default, label, help, **limits)})


@dataclass(frozen=True)
class Settings:
    """Base of the frozen dataclasses whose fields are declared with `setting`."""

    def __post_init__(self) -> None:
        for name, declared in self.declared().items():
            object.__setattr__(self, name, declared.checked(name, getattr(self, name)))

    @classmethod
    def declared(cls) -> dict[str, Setting]:
        return {each.name: each.metadata["setting"] for each in fields(cls)}

    @classmethod
    def from_values(cls, values: dict[str, Any]) -> Self:
        for name in values:
            if name not in cls.declared():
                raise unknown("setting", name, cls.declared())
        return cls(**values)

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.declared()}
