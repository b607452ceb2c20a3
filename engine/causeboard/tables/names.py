"""Column labels of any type as distinct, non-empty text."""

from collections.abc import Iterable

import pandas as pd

from causeboard.errors import CauseboardError, listed


def labelled(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame under the names that results use. Named index levels follow as the last columns."""
    if not isinstance(frame, pd.DataFrame):
        raise CauseboardError(
            f"The data must be a pandas DataFrame, not {type(frame).__name__}. "
            "Use read_table(path) for a file, or pandas.DataFrame(values) for an array."
        )
    labels = frame.columns.tolist()
    levels = [at for at, name in enumerate(frame.index.names) if name is not None and name not in labels]
    names = distinct_names([*labels, *(frame.index.names[at] for at in levels)])
    if not levels and all(isinstance(label, str) for label in labels) and names == labels:
        return frame
    renamed = frame.set_axis(names[: len(labels)], axis="columns").reset_index(drop=True)
    for name, level in zip(names[len(labels) :], levels, strict=True):
        renamed[name] = frame.index.get_level_values(level)
    return renamed


def distinct_names(labels: Iterable[object]) -> list[str]:
    """Blank labels are named by position, and a second `x` becomes `x (2)`."""
    typed = [_text(label) or f"column {position}" for position, label in enumerate(labels, 1)]
    taken = set(typed)
    copies: dict[str, int] = {}
    names = []
    for wanted in typed:
        name = wanted
        while wanted in copies and name in taken:
            copies[wanted] += 1
            name = f"{wanted} ({copies[wanted]})"
        copies.setdefault(wanted, 1)
        taken.add(name)
        names.append(name)
    return names


def renaming_notes(labels: Iterable[object], names: Iterable[str]) -> list[str]:
    changed = [name for label, name in zip(labels, names, strict=False) if name != _text(label)]
    return [f"Columns with a repeated or missing name are called {listed(changed)}."] if changed else []


def _text(label: object) -> str:
    if isinstance(label, str):
        return label if label.strip() else ""
    if isinstance(label, tuple):
        return " ".join(filter(None, map(_text, label)))
    return "" if pd.isna(label) is True else str(label)
