"""Formats that carry their own column names and types."""

import json
from io import BytesIO
from typing import Any

import pandas as pd
import pyarrow as pa

from causeboard.errors import CauseboardError
from causeboard.tables import limits


def read_parquet(data: bytes) -> pd.DataFrame:
    from pyarrow import parquet

    file = parquet.ParquetFile(pa.BufferReader(data))
    limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
    return file.read(use_pandas_metadata=True).to_pandas()


def read_feather(data: bytes) -> pd.DataFrame:
    file = pa.ipc.open_file(pa.BufferReader(data))
    batches, rows = [], 0
    for at in range(file.num_record_batches):
        batches.append(file.get_batch(at))
        rows += len(batches[-1])
        limits.check_shape(rows, len(file.schema))
    return pa.Table.from_batches(batches, file.schema).to_pandas()


def read_stata(data: bytes) -> pd.DataFrame:
    import pyreadstat

    return _with_labels(pyreadstat.read_dta, data)


def read_spss(data: bytes) -> pd.DataFrame:
    import pyreadstat

    return _with_labels(pyreadstat.read_sav, data)


def _with_labels(read: Any, data: bytes) -> pd.DataFrame:
    """Codes become labels where every code has one. A scale with only its ends labelled stays numeric."""
    _, described = read(BytesIO(data), metadataonly=True)
    limits.check_shape(described.number_rows or 0, described.number_columns)
    frame, described = read(BytesIO(data))
    for name, labels in described.variable_value_labels.items():
        if frame[name].dropna().isin(list(labels)).all():
            levels = list(
                dict.fromkeys(labels[code] for code in sorted(labels, key=lambda code: (isinstance(code, str), code)))
            )
            frame[name] = pd.Categorical(frame[name].map(labels), levels)
    return frame


def read_json(text: bytes) -> pd.DataFrame:
    """Records, one record a line, columns by name, or pandas' split and table layouts."""
    content = _parsed(text)
    if isinstance(content, dict) and isinstance(content.get("data"), list) and "columns" in content:
        return pd.DataFrame(content["data"], columns=content["columns"])
    if isinstance(content, dict):
        tables = [each for each in content.values() if _are_records(each)]
        if len(tables) == 1:
            content = tables[0]
        elif content and all(isinstance(each, list | dict) for each in content.values()):
            frame = pd.DataFrame(content)
            # Keys 0, 1, 2, … are rows, whichever way the file nests them.
            return (
                frame.T.infer_objects()
                if all(map(str.isdigit, content)) and not str(frame.index[0]).isdigit()
                else frame
            )
    if _are_records(content):
        limits.check_shape(len(content), len(set().union(*content)))
        nested = any(isinstance(cell, dict) for record in content[:100] for cell in record.values())
        return pd.json_normalize(content) if nested else pd.DataFrame(content)
    if (
        isinstance(content, list)
        and content
        and all(isinstance(row, list) and len(row) == len(content[0]) for row in content)
    ):
        has_names = all(isinstance(cell, str) for cell in content[0])
        return pd.DataFrame(content[has_names:], columns=content[0] if has_names else [""] * len(content[0]))
    raise CauseboardError('The JSON holds no table. It should be a list of records, such as [{"x": 1, "y": 2}, …].')


def _are_records(content: Any) -> bool:
    return isinstance(content, list) and bool(content) and all(isinstance(each, dict) for each in content)


def _parsed(text: bytes) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise CauseboardError(f"Line {error.lineno:,} is not valid JSON: {error.msg}.") from None
    records = []
    for number, line in enumerate(text.split(b"\n"), 1):
        try:
            records += [json.loads(line)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise CauseboardError(f"Line {number:,} is not valid JSON: {error.msg}.") from None
    return records
