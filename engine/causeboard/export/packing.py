"""Arrays and frames inside a zip: `.npy` members, and JSON that refers to them. Nothing is pickled."""

import hashlib
import math
from contextlib import suppress
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
import pandas as pd
from numpy.lib import format as npy
from numpy.typing import NDArray

from causeboard.errors import CauseboardError

MOST_BYTES = 10 * 10**9
"""Everything in a file, unpacked: enough for the largest table as it was read and as it was prepared."""
_PLAIN_KINDS = "biufcmM"


class _Budget:
    def __init__(self, archive: ZipFile) -> None:
        self.archive, self.bytes_left = archive, MOST_BYTES

    def spend(self, size: int) -> None:
        self.bytes_left -= size
        if self.bytes_left < 0:
            raise CauseboardError(
                f"The analysis unpacks to more than the limit of {MOST_BYTES / 1e9:g} GB. "
                "Keep fewer rows, columns or resamples."
            )


class Packer(_Budget):
    """Each method stores its argument and returns the JSON that stands for it."""

    def __init__(self, archive: ZipFile) -> None:
        super().__init__(archive)
        self._members: dict[tuple[Any, ...], str] = {}

    def array(self, values: Any) -> str:
        """Equal arrays are stored once, so a column that preparation left alone takes no more room."""
        array = np.asarray(values, order="C")
        self.spend(array.nbytes)
        key = (array.dtype.str, array.shape, hashlib.sha256(array.reshape(-1).view(np.uint8).data).digest())
        if key not in self._members:
            self._members[key] = f"arrays/{len(self._members)}.npy"
            member = ZipInfo(self._members[key])
            # Deflating a long column of measurements takes far more time than it saves space.
            member.compress_type = ZIP_STORED if array.nbytes > 100_000 else ZIP_DEFLATED
            with self.archive.open(member, "w", force_zip64=array.nbytes > 2**30) as file:
                npy.write_array(file, array, allow_pickle=False)
        return self._members[key]

    def frame(self, frame: pd.DataFrame) -> dict[str, Any]:
        numbered = frame.index.equals(pd.RangeIndex(len(frame))) and frame.index.name is None
        levels = [] if numbered else map(frame.index.get_level_values, range(frame.index.nlevels))
        return {
            "columns": [{"name": _label(name), **self._column(cells)} for name, cells in frame.items()],
            "index": [{"name": _label(level.name), **self._column(pd.Series(level))} for level in levels],
        }

    def _column(self, cells: pd.Series) -> dict[str, Any]:
        dtype = cells.dtype
        if isinstance(dtype, np.dtype) and dtype.kind in _PLAIN_KINDS:
            return {"array": self.array(cells.to_numpy())}
        if isinstance(dtype, pd.DatetimeTZDtype):
            return {"array": self.array(cells.dt.tz_convert(None).to_numpy()), "zone": str(dtype.tz)}
        if isinstance(dtype, pd.CategoricalDtype):
            categories = self._column(pd.Series(dtype.categories))
            return {"codes": self.array(cells.cat.codes), "categories": categories, "ordered": dtype.ordered}
        try:
            codes, distinct = pd.factorize(cells)
        except TypeError:
            codes, distinct = pd.factorize(cells.map(str, na_action="ignore"))
        small = codes.astype(np.min_scalar_type(-len(distinct) - 1))
        return {"codes": self.array(small), "values": list(map(_cell, distinct.tolist())), "dtype": str(dtype)}


class Unpacker(_Budget):
    """The inverse of `Packer`. On a damaged file its methods raise whatever the libraries do."""

    def array(self, name: str) -> NDArray[Any]:
        size = self.archive.getinfo(name).file_size
        self.spend(size)
        with self.archive.open(name) as file:
            npy.read_magic(file)
            shape, _, dtype = npy.read_array_header_1_0(file)
            if dtype.hasobject or file.tell() + math.prod(shape) * dtype.itemsize != size:
                raise ValueError(f"{name} is not the plain array that its header describes")
            file.seek(0)
            return npy.read_array(file, allow_pickle=False)

    def frame(self, packed: dict[str, Any]) -> pd.DataFrame:
        columns = [self._column(column) for column in packed["columns"]]
        levels = [self._column(level) for level in packed["index"]]
        if len({len(cells) for cells in columns + levels}) > 1:
            raise ValueError("its columns differ in length")
        frame = pd.DataFrame(dict(enumerate(columns)), copy=False)
        frame.columns = pd.Index(_labels(packed["columns"]))
        if levels:
            index = pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else pd.Index(levels[0])
            frame.index = index.set_names(_labels(packed["index"]))
        return frame

    def _column(self, packed: dict[str, Any]) -> pd.Series:
        if "array" in packed:
            cells = pd.Series(self.array(packed["array"]), copy=False)
            return cells.dt.tz_localize("UTC").dt.tz_convert(packed["zone"]) if "zone" in packed else cells
        codes = self.array(packed["codes"])
        if "categories" in packed:
            categories = pd.Index(self._column(packed["categories"]))
            return pd.Series(pd.Categorical.from_codes(codes, categories, ordered=packed["ordered"]))
        distinct = pd.Series(packed["values"], dtype=object)
        # A type that cannot be rebuilt from text, such as an interval, stays text.
        with suppress(TypeError, ValueError, NotImplementedError):
            distinct = distinct.astype(packed["dtype"])
        cells = distinct.array.take(codes, allow_fill=True)
        return pd.Series(cells, dtype=distinct.dtype)


def _cell(value: object) -> object:
    plain = value.item() if isinstance(value, np.generic) else value
    is_json = isinstance(plain, str | int | None) or (isinstance(plain, float) and math.isfinite(plain))
    return plain if is_json else str(plain)


def _label(label: object) -> object:
    if isinstance(label, tuple):
        return list(map(_label, label))
    return None if pd.isna(label) is True else _cell(label)


def _labels(packed: list[dict[str, Any]]) -> list[Any]:
    return [tuple(each["name"]) if isinstance(each["name"], list) else each["name"] for each in packed]
