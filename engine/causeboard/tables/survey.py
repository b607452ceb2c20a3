"""Deciding what becomes of each column of a frame. `prepare` and `inspect` both start here."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causeboard.errors import CauseboardError, counted, listed, unknown
from causeboard.tables.choices import blank_codes, passing, take_logarithm
from causeboard.tables.draft import Draft, draft_of
from causeboard.tables.extremes import gap_code, wild_code, wild_rows
from causeboard.tables.kinds import as_levels, classify, repeats
from causeboard.tables.limits import FEWEST_ROWS, check_shape
from causeboard.tables.names import labelled, renaming_notes
from causeboard.tables.origin import origin
from causeboard.tables.preparation import Preparation
from causeboard.tables.redundancy import relations
from causeboard.tables.retyping import Retyper

LEFT_OUT = "you left it out"


@dataclass(frozen=True)
class Survey:
    drafts: dict[str, Draft]
    rows: int
    filtered: bool
    group: str | None
    notes: list[str]
    room: NDArray[np.float64]
    """(columns, rows) of the frame. Some drafts keep their values here, each at its own position."""

    @property
    def used(self) -> list[Draft]:
        return [draft for draft in self.drafts.values() if not draft.why]


def survey(
    frame: pd.DataFrame, preparation: Preparation, outcome: str | None, group: str | None, environment: str | None
) -> Survey:
    named = labelled(frame)
    check_shape(*named.shape)
    names = named.columns.tolist()
    roles = {"outcome": outcome, "group": group, "environment": environment}
    _check_names(names, preparation, roles)
    notes = [*origin(frame).notes, *renaming_notes(frame.columns.tolist(), names)]
    wanted = {*preparation.include, *preparation.kinds, *preparation.logarithms}

    retyper = Retyper()
    needed = (wanted - set(preparation.exclude)) | {rule.column for rule in preparation.filters}
    room = np.empty(named.shape[::-1])
    drafts = {
        name: draft_of(name, cells, preparation.kinds.get(name), retyper, name in needed, room[at])
        for at, (name, cells) in enumerate(named.items())
    }
    notes += retyper.notes + blank_codes(list(drafts.values()), preparation)
    rows = _filter_rows(drafts, len(frame), preparation, environment, notes)

    indexes = [name for name in names[frame.shape[1] :] if name not in wanted and name != outcome]
    reasons = _ruled_out(indexes, preparation, group, environment)
    for name, draft in drafts.items():
        if name in reasons:
            draft.measure()
            classify(draft, None, wanted=False)
            draft.why = reasons[name]
        else:
            _examine(draft, preparation, name in wanted or (name == outcome and _is_numeric(draft)), rows)

    columns = list(drafts.values())
    _set_aside_sparse(columns, {*wanted, outcome})
    _set_aside_redundant(columns, [*wanted, *filter(None, [outcome])], outcome)
    group = group or _find_group(columns, environment)
    notes += _column_notes(columns, group, environment)
    return Survey(drafts, len(rows), len(rows) < len(frame), group, notes, room)


def _ruled_out(
    indexes: list[str], preparation: Preparation, group: str | None, environment: str | None
) -> dict[str, str]:
    """The columns that are no variables whatever they hold, each with its reason."""
    reasons = dict.fromkeys(indexes, "it is the frame's index") | dict.fromkeys(preparation.exclude, LEFT_OUT)
    for role, name in (("group", group), ("environment", environment)):
        if name is not None:
            reasons[name] = f"it names each row's {role}"
    return reasons


def _check_names(names: list[str], preparation: Preparation, roles: dict[str, str | None]) -> None:
    if not isinstance(preparation, Preparation):
        raise CauseboardError(f"preparation must be a Preparation, not {type(preparation).__name__}.")
    known = set(names)
    for name in (*roles.values(), *preparation.names):
        if name is not None and name not in known:
            raise unknown("column", name, names)
    for role in ("group", "environment"):
        if roles[role] is not None and roles[role] == roles["outcome"]:
            raise CauseboardError(f"'{roles[role]}' cannot be both the outcome and the {role}. Choose another.")


def _is_numeric(draft: Draft) -> bool:
    return not draft.levels and draft.kind != "date"


def _filter_rows(
    drafts: dict[str, Draft], rows: int, preparation: Preparation, environment: str | None, notes: list[str]
) -> NDArray[np.intp]:
    """Drop rows from every draft, and give the positions of those that stay."""
    keep = np.ones(rows, bool)
    for rule in preparation.filters:
        keep &= passing(drafts[rule.column], rule)
    if preparation.filters:
        notes.append(f"Kept {keep.sum():,} of {rows:,} rows, where {' and '.join(map(str, preparation.filters))}.")
    if environment is not None and (lost := keep & np.isnan(drafts[environment].values)).any():
        notes.append(f"Left out {counted(int(lost.sum()), 'row')} with no '{environment}'.")
        keep &= ~lost
    if not keep.all():
        for draft in drafts.values():
            draft.values = draft.values[keep]
    return np.flatnonzero(keep)


def _examine(draft: Draft, preparation: Preparation, wanted: bool, rows: NDArray[np.intp]) -> None:
    stated = preparation.kinds.get(draft.name)
    if draft.name in preparation.logarithms:
        take_logarithm(draft)
    draft.measure()
    classify(draft, stated, wanted)
    if draft.why:
        return
    if draft.kind == "number" and not preparation.keep_outliers and _blank_wild_cells(draft, rows):
        classify(draft, stated, wanted=True)
    if max(abs(draft.low), abs(draft.high)) > 1e100 or draft.high - draft.low < 1e-100:
        draft.why = "its values are too large or too small to compute with, so change its unit"


def _blank_wild_cells(draft: Draft, rows: NDArray[np.intp]) -> bool:
    """Whether there were any."""
    gaps = draft.gaps
    if (code := wild_code(draft)) is not None:
        coded = np.flatnonzero(draft.values == code)
        draft.blank(coded, f"{code} is taken as a code for a gap, in {counted(len(coded), 'cell')}")
    if len(wild := wild_rows(draft)):
        cells = ", ".join(f"{draft.values[row]:.6g} in row {rows[row] + 1:,}" for row in wild)
        what = "a wild outlier counts as a gap" if len(wild) == 1 else "wild outliers count as gaps"
        draft.blank(wild, f"{what}: {cells}")
    return draft.gaps > gaps


def _set_aside_sparse(drafts: list[Draft], wanted: set[str | None]) -> None:
    fullest = max((draft.filled for draft in drafts if not draft.why), default=0)
    for draft in drafts:
        if draft.why:
            continue
        if draft.filled < FEWEST_ROWS <= fullest:
            draft.why = f"it has fewer than {FEWEST_ROWS} values"
        elif 2 * draft.filled < fullest and draft.name not in wanted:
            draft.why = "it is more than half empty"


def _set_aside_redundant(drafts: list[Draft], kept: list[str], outcome: str | None) -> None:
    for relation in relations([draft for draft in drafts if not draft.why], kept, outcome):
        names = sorted(source.name for source in relation.sources)
        if len(names) == 1:
            how = "on another scale" if relation.rescaled else "in other units or labels"
            relation.column.why = f"it repeats {listed(names)} {how}"
            continue
        relation.column.why = f"it follows exactly from {listed(names)}"
        if outcome in names:
            parts = sorted({relation.column.name, *names} - {outcome})
            relation.sources[0].notes.append(
                f"The outcome '{outcome}' is an exact formula of {listed(parts)}, so its links to them are "
                "arithmetic, not findings. Leave them out to see what else drives it."
            )


def _find_group(drafts: list[Draft], environment: str | None) -> str | None:
    """The repeating id with the fewest values, as it allows for the widest dependence."""
    ids = [
        draft
        for draft in drafts
        if draft.kind == "id"
        and draft.levels
        and draft.why != LEFT_OUT
        and draft.name != environment
        and repeats(draft)
    ]
    if not ids:
        return None
    chosen = min(ids, key=lambda draft: (len(draft.levels), draft.name))
    chosen.why = "it is an id that repeats, so it names each row's group"
    return chosen.name


def _column_notes(drafts: list[Draft], group: str | None, environment: str | None) -> list[str]:
    aside: dict[str, list[str]] = {}
    coded: dict[int, list[str]] = {}
    notes = []
    for draft in drafts:
        if draft.name == group and draft.filled:
            as_levels(draft)
            notes.append(
                f"Rows with the same '{group}' are treated as a group, not as independent: "
                f"{counted(len(draft.levels), 'group')} in {counted(len(draft.values), 'row')}."
            )
        elif draft.why:
            if draft.name != environment:
                aside.setdefault(draft.why, []).append(draft.name)
        else:
            notes += draft.notes
            if draft.kind == "date":
                notes.append(f"The dates or times in '{draft.name}' are used as a number, and its θ is per day.")
            elif draft.kind == "number" and (code := gap_code(draft)) is not None:
                coded.setdefault(code, []).append(draft.name)
    for why, names in aside.items():
        notes.append(f"Set aside {listed(names, 20)}{', each because' if len(names) > 1 else ' because'} {why}.")
    for code, names in coded.items():
        notes.append(
            f"{code} stands apart from the other values in {listed(names)}, and is used as a number. "
            'If it means "missing", name it as a missing-value code, or it will create false links.'
        )
    return notes
