"""Where the data come from: a file, an example or a simulated model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from causeboard.errors import CauseboardError
from causeboard.export.archive import loads
from causeboard.export.layout import layout
from causeboard.progress import ProgressCallback
from causeboard.results.result import Result
from causeboard.tables.dialect import SEPARATORS
from causeboard.tables.origin import Origin, origin
from causeboard_app.controls import bound, file_drop
from causeboard_app.datasets import Dataset, Upload, example, uploaded
from causeboard_app.jobs.job import Job
from causeboard_app.sidebar.simulate import simulation_form
from causeboard_app.text import aside, heading
from causeboard_app.visit import Visit
from causeboard_app.waiting import follow
from causeboard_assets import EXAMPLES

_FORMATS = "CSV or other text, Excel, ODS, Parquet, Feather, JSON, Stata or SPSS, also zipped; or a saved analysis."
_READER_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "separator": ("Separator", {name: name.capitalize() for name in SEPARATORS}),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "encoding": ("Encoding", {name: name.upper() for name in ("utf-8", "utf-16", "utf-16-le", "cp1252", "latin-1")}),
    "ragged": ("Ragged lines", {"pad": "Pad with gaps", "skip": "Skip"}),
    "header": ("Column names", {False: "None"} | {row: f"In row {row}" for row in range(1, 101)}),
}


def data_section(visit: Visit) -> None:
    heading("1 · Data")
    st.session_state.setdefault("source", "Upload")
    source = st.segmented_control(
        "Source",
        ["Upload", "Example", "Simulate"],
        key="source",
        required=True,
        label_visibility="collapsed",
        width="stretch",
    )
    if source == "Upload":
        file_drop("Drop a table or a saved analysis", partial(_take, visit), key="data-file", help=_FORMATS)
        if visit.unread and not visit.loading:
            with st.expander("Try reading it another way", expanded=True):
                aside(visit.unread.name)
                reader_options(visit, visit.unread, "unread")
        elif visit.dataset.upload:
            _sheet_picker(visit, visit.dataset.upload, origin(visit.dataset.frame))
    elif source == "Example":
        bound(
            st.selectbox,
            "Example",
            visit.dataset.example,
            partial(_open_example, visit),
            key="example",
            options=list(EXAMPLES),
            format_func=lambda key: EXAMPLES[key].title,
            placeholder="Choose an example",
            label_visibility="collapsed",
        )
    else:
        simulation_form(visit)
    if visit.loading:
        follow(visit.loading[0], "loading")


def reader_options(visit: Visit, upload: Upload, key: str) -> None:
    """Overrides for the reader's guesses. Changing one reads the file again."""

    def change(option: str, value: Any) -> None:
        options = {name: chosen for name, chosen in (upload.options | {option: value}).items() if chosen is not None}
        _read(visit, replace(upload, options=options))

    with st.container(horizontal=True, gap="xsmall"):
        for option, (label, texts) in _READER_CHOICES.items():
            bound(
                st.selectbox,
                label,
                upload.options.get(option),
                partial(change, option),
                key=f"{key}-{option}",
                options=list(texts),
                index=None,
                format_func=texts.get,
                placeholder="Refuse the file" if option == "ragged" else "Guess",
                width=200,
            )


def _sheet_picker(visit: Visit, upload: Upload, read: Origin) -> None:
    def change(sheet: str) -> None:
        _read(visit, replace(upload, options={"sheet": sheet}))

    if len(read.sheets) > 1:
        bound(st.selectbox, "Sheet", read.options["sheet"], change, key="sheet", options=read.sheets)


def _take(visit: Visit, name: str, content: bytes) -> None:
    if name.lower().endswith(".causeboard"):
        visit.unread = None
        visit.load(Job(partial(_load, name, content), "Opening the analysis"), partial(_reopen, visit, name))
    else:
        _read(visit, Upload(name, content))


def _read(visit: Visit, upload: Upload) -> None:
    def read(_callback: ProgressCallback) -> Dataset:
        with _opening(upload.name):
            return uploaded(upload)

    def arrived(dataset: Dataset) -> None:
        # A corrected or longer file with the same columns is asked the same question.
        same_columns = visit.dataset.upload is not None and dataset.names == visit.dataset.names
        visit.open(dataset, replace(visit.question, frame=dataset.frame) if same_columns else None)

    visit.unread = upload
    visit.load(Job(read, "Reading the file"), arrived)


def _load(name: str, content: bytes, _callback: ProgressCallback) -> Result:
    with _opening(name):
        result = loads(content)
    layout(result)
    return result


@contextmanager
def _opening(name: str) -> Iterator[None]:
    """A refusal names its file, since the result on screen is of another."""
    try:
        yield
    except CauseboardError as error:
        raise CauseboardError(f"{name} was not opened. {error}") from error


def _reopen(visit: Visit, name: str, result: Result) -> None:
    question = result.question
    dataset = Dataset(name, question.frame, outcome=question.outcome)
    visit.return_to(visit.desk.keep(dataset, result))


def _open_example(visit: Visit, key: str | None) -> None:
    if key is not None:
        visit.open(example(key))
        visit.run()
