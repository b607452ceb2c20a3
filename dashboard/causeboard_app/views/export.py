"""Downloads, all as on screen: this α, this correction, and the columns where the user left them."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from causeboard.export.archive import dumps
from causeboard.export.formats import FORMATS, caveats, export
from causeboard.export.layout import layout
from causeboard.export.script import script
from causeboard_app.desks import KEEPING, Run
from causeboard_app.text import aside, bullets, heading
from causeboard_app.visit import Visit
from causeboard_app.waiting import computed

_GROUPS = {
    "Picture": ["png", "svg", "pdf"],
    "Table and graph files": ["csv", "json", "gml", "dot", "dagitty", "tetrad"],
}


def export_view(visit: Visit, run: Run) -> None:
    result, reading, truth = run.result, run.reading, run.dataset.truth
    positions = visit.near or layout(result) | run.moved
    stem = PurePath(run.dataset.title).stem.lower().replace(" ", "-") or "causeboard"
    download = partial(st.download_button, on_click="ignore", icon=":material/download:")
    aside(f"Everything is as on screen: {result.caption(**reading)}.")
    for title, keys in _GROUPS.items():
        heading(title)
        with st.container(horizontal=True, gap="xsmall"):
            for key in keys:
                form, content = FORMATS[key], partial(export, result, key, reading, positions, truth)
                download(form.title, content, stem + form.suffix, form.mime, help=form.help, key=f"export-{key}")
        if warnings := dict.fromkeys(caveat for key in keys for caveat in caveats(result, key)):
            bullets(warnings)

    heading("Report")
    aside(FORMATS["html"].help)
    inputs = (run.id, id(result), str(truth), *reading.values(), *positions.items())
    if visit.side_jobs.get("report", (None,))[0] == inputs or st.button("Write the report", key="write-report"):
        task = partial(export, result, "html", reading, positions, truth)
        if report := computed(visit, "report", inputs, task, "Writing the report", heavy=True):
            download("HTML report", report, f"{stem}.html", "text/html", key="export-html", type="primary")

    heading("Save this analysis")
    aside(f"One file with the data, settings and evidence. Drop it on Upload to reopen it at any α. {KEEPING}")
    download("Save", partial(dumps, result), f"{stem}.causeboard", "application/zip", key="export-archive")

    heading("Copy as Python")
    st.code(script(result, reading), wrap_lines=True)
