"""The `.causeboard` file: a zip of `analysis.json` and the arrays that it names. See docs/file-formats.md."""

import io
import json
from dataclasses import asdict, dataclass, fields
from os import PathLike
from typing import Any, BinaryIO, NoReturn
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

from causeboard.errors import CauseboardError
from causeboard.export.files import as_path, replacing
from causeboard.export.packing import Packer, Unpacker
from causeboard.knowledge import Knowledge
from causeboard.methods import method_named
from causeboard.problem import Findings
from causeboard.question import Question
from causeboard.results.causes import CausesResult
from causeboard.results.graph import GraphResult
from causeboard.results.refits import Refits
from causeboard.results.result import Result
from causeboard.tables.preparation import Preparation
from causeboard.tables.table import Column, Table

VERSION = 1
SUFFIX = ".causeboard"
MOST_MANIFEST_BYTES = 10**9
_MANIFEST = "analysis.json"
_ASKED = ("outcome", "group", "environment", "seed", "resamples")


@dataclass(frozen=True, repr=False)
class SavedRegressor:
    """Stands for the caller's own regressor, of which a file keeps the description and no code."""

    description: str

    def __repr__(self) -> str:
        return self.description

    def fit(self, *_: Any, **__: Any) -> NoReturn:
        raise CauseboardError(f"A saved file holds no code. To fit again, pass the learner {self} from Python.")

    predict = __sklearn_clone__ = fit


def save(result: Result, path: str | PathLike[str]) -> None:
    with replacing(path) as file:
        _write(result, file)


def dumps(result: Result) -> bytes:
    file = io.BytesIO()
    _write(result, file)
    return file.getvalue()


def load(path: str | PathLike[str]) -> Result:
    """The result that `result.save(path)` wrote. Nothing is refitted, and no code in the file is run."""
    try:
        with as_path(path).open("rb") as file:
            return _read(file, f"'{path}'")
    except OSError as error:
        raise CauseboardError(f"'{path}' cannot be opened: {error.strerror}. Check the name.") from error


def loads(content: bytes) -> Result:
    return _read(io.BytesIO(content), "The file")


def _write(result: Result, file: BinaryIO) -> None:
    findings, refits = result.findings, result.refits
    with ZipFile(file, "w") as archive:
        pack = Packer(archive)
        manifest = {
            "format": "causeboard",
            "version": VERSION,
            "question": _packed_question(result.question, pack),
            "table": _packed_table(result.data, pack),
            "findings": {
                "evidence": pack.frame(findings.evidence),
                "order": findings.order,
                "details": {name: pack.array(array) for name, array in findings.details.items()},
                "notes": findings.notes,
            },
            "refits": refits and {name: pack.array(array) for name, array in vars(refits).items()},
        }
        text = json.dumps(manifest, allow_nan=False)
        _check_manifest_size(len(text))
        archive.writestr(ZipInfo(_MANIFEST), text, ZIP_DEFLATED, compresslevel=1)


def _read(file: BinaryIO, name: str) -> Result:
    try:
        with ZipFile(file) as archive:
            _check_manifest_size(archive.getinfo(_MANIFEST).file_size)
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] != "causeboard" or manifest["version"] < 1:
                raise ValueError("its format is another")
            if manifest["version"] > VERSION:
                raise CauseboardError(
                    f"It was saved by a newer Causeboard, in format {manifest['version']}, and this one "
                    f"reads format {VERSION}. Upgrade with: pip install --upgrade causeboard"
                )
            return _result(manifest, Unpacker(archive))
    except CauseboardError as error:
        raise CauseboardError(f"{name} cannot be opened. {error}") from None
    except MemoryError:
        raise CauseboardError(f"{name} needs more memory than is free. Close other programs.") from None
    # zipfile, zlib, json, numpy and pandas each have errors of their own for a changed byte.
    except Exception as error:
        raise CauseboardError(
            f"{name} is damaged, or is not a saved Causeboard analysis. Use another copy, or save it again."
        ) from error


def _check_manifest_size(size: int) -> None:
    if size > MOST_MANIFEST_BYTES:
        raise CauseboardError(
            f"The analysis holds more than the limit of {MOST_MANIFEST_BYTES / 1e9:g} GB of text. "
            "Drop the columns of free text."
        )


def _result(manifest: dict[str, Any], unpack: Unpacker) -> Result:
    question, found, refits = (_question(manifest["question"], unpack), manifest["findings"], manifest["refits"])
    details = {name: unpack.array(member) for name, member in found["details"].items()}
    result = (GraphResult if question.outcome is None else CausesResult)(
        question,
        _table(manifest["table"], unpack),
        Findings(unpack.frame(found["evidence"]), tuple(found["order"]), details, tuple(found["notes"])),
        refits and Refits(**{each.name: unpack.array(refits[each.name]) for each in fields(Refits)}),
    )
    # Reading it once here turns evidence that does not fit its table into a message, not a later crash.
    result.summary()
    links, names = result.links(), set(result.data.names)
    if not {*links["source"], *links["target"]} <= names or set(result.findings.order or names) != names:
        raise ValueError("its evidence is about other columns")
    return result


def _packed_question(question: Question, pack: Packer) -> dict[str, Any]:
    return {
        "method": question.method.name,
        "settings": {
            name: {"regressor": repr(value)} if hasattr(value, "fit") else value
            for name, value in question.settings.values().items()
        },
        "knowledge": question.knowledge.to_dict(),
        "preparation": question.preparation.to_dict(),
        **{name: getattr(question, name) for name in _ASKED},
        "frame": pack.frame(question.frame),
        "attrs": {key: value for key, value in question.frame.attrs.items() if _is_json({key: value})},
    }


def _question(packed: dict[str, Any], unpack: Unpacker) -> Question:
    method = method_named("graph" if packed["outcome"] is None else "causes", packed["method"])
    settings = {
        name: SavedRegressor(str(value["regressor"])) if isinstance(value, dict) else value
        for name, value in packed["settings"].items()
    }
    frame = unpack.frame(packed["frame"])
    frame.attrs = packed["attrs"]
    return Question(
        frame,
        method,
        method.settings.from_values(settings),
        knowledge=Knowledge(**packed["knowledge"]),
        preparation=Preparation.from_dict(packed["preparation"]),
        **{name: packed[name] for name in _ASKED},
    )


def _packed_table(table: Table, pack: Packer) -> dict[str, Any]:
    return {
        "columns": [asdict(column) for column in table.columns],
        "values": [pack.array(values) for values in table.values.T],
        "groups": None if table.groups is None else pack.array(table.groups),
        "environments": None if table.environments is None else pack.array(table.environments),
        "group": table.group,
        "notes": table.notes,
    }


def _table(packed: dict[str, Any], unpack: Unpacker) -> Table:
    columns = tuple(Column(**each | {"levels": tuple(each["levels"])}) for each in packed["columns"])
    values = np.array([unpack.array(member) for member in packed["values"]], float).T
    groups, environments = (packed[key] and unpack.array(packed[key]) for key in ("groups", "environments"))
    if values.shape[1] != len(columns) or any(len(c) != len(values) for c in (groups, environments) if c is not None):
        raise ValueError("the parts of its table differ in size")
    return Table(columns, values, groups, environments, tuple(packed["notes"]), packed["group"])


def _is_json(value: object) -> bool:
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return True
