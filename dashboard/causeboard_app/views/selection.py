"""The panel beside the graph: the selected link or column, or else notes on the whole result."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from causeboard.errors import listed
from causeboard.knowledge import Knowledge
from causeboard.results.wording import COLUMN_HELP, REASONS
from causeboard.workbench.compare import compare
from causeboard.workbench.effects import effect_curve
from causeboard.workbench.structure import neighbours
from causeboard_app.charts.estimates import effect_chart
from causeboard_app.controls import action
from causeboard_app.desks import Run
from causeboard_app.text import aside, code_span, facts, folded, heading, line, notice, number, p_value
from causeboard_app.views.slopes import slope_text, true_slope
from causeboard_app.visit import Visit
from causeboard_app.waiting import computed

_CROWDED = 25


def selection_view(visit: Visit, run: Run) -> None:
    match visit.selected:
        case [name]:
            _column(visit, run, name)
        case [first, second]:
            _link(visit, run, first, second)
        case _:
            _overview(visit, run)


def _overview(visit: Visit, run: Run) -> None:
    before = next((each for each in visit.desk.runs if each.number == run.number - 1), None)
    if before and before.dataset is run.dataset and before.result.question.outcome == run.result.question.outcome:
        changes = compare(before.result, run.result, run.reading).summary
        heading(f"What changed since run {before.number}", f"{changes} The first is run {before.number}.")
    hints = ["Its evidence appears here, and you can correct it. Drag columns to move them."]
    if len(run.result.data.columns) > _CROWDED:
        hints.append("In a graph this large, find a column by name and show its Neighbours, or switch to the Matrix.")
    heading("Click a link or a column", *hints)
    if run.dataset.about:
        heading("The data", run.dataset.about)
    known = run.result.question.knowledge
    notes = {"Worth knowing": run.result.findings.notes, "What was done to the data": run.result.data.notes}
    premises = {"What was stated beforehand": _statements(known), "What this assumes": run.result.assumptions}
    is_plain_example = run.dataset.example and known == run.dataset.knowledge
    folded({**notes, **premises}, opened=() if is_plain_example else notes)


def _statements(known: Knowledge) -> list[str]:
    tiers = [f"Tier {level}: {listed(tier)}" for level, tier in enumerate(known.tiers, 1)]
    kinds = {"Required": known.required, "Forbidden": known.forbidden}
    return tiers + [f"{kind}: {listed(map(' → '.join, edges))}" for kind, edges in kinds.items() if edges]


def _column(visit: Visit, run: Run, name: str) -> None:
    heading(name)
    linked = neighbours(run.result, name, run.reading)
    for title, kind in (("Direct causes", "causes"), ("Direct effects", "effects"), ("Linked, direction open", "open")):
        if linked[kind]:
            aside(title)
            with st.container(horizontal=True, gap="xxsmall"):
                for index, other in enumerate(linked[kind]):
                    choose = partial(setattr, visit, "selected", [name, other])
                    st.button(code_span(other), key=f"{kind}-{index}", on_click=choose, wrap=True)
    if not any(linked.values()):
        line("No link reaches it at this α.")
    if name != run.result.question.outcome:
        action(
            "Find its causes with OSS",
            partial(_ask_for_causes, visit, run, name),
            type="primary",
            help="Run the one-outcome method with this column as the outcome.",
        )


def _ask_for_causes(visit: Visit, run: Run, outcome: str) -> None:
    if run.dataset is not visit.dataset:
        visit.return_to(run)
    visit.ask_for("causes", outcome)
    visit.run()


def _link(visit: Visit, run: Run, first: str, second: str) -> None:
    result, reading = run.result, run.reading
    edges = result.edges(**reading)
    shown = _between(edges, first, second)
    edge = shown if shown is not None else _between(result.links(reading["correction"], reading["gap"]), first, second)
    source, target = (first, second) if edge is None else (edge["source"], edge["target"])
    is_firm = shown is not None and shown["direction"] == "firm"
    heading(f"{source} {'→' if is_firm else '–'} {target}")
    if shown is None:
        line("The graph does not hold this link at this α.")
    else:
        line(REASONS.get(shown["reason"], ""))
        inputs = (run.id, source, target, tuple(edges["source"]), tuple(edges["target"]))
        if effect := computed(
            visit, "effect", inputs, lambda _: effect_curve(result, source, target, reading), "Fitting the curve"
        ):
            effect_chart(effect)
    if edge is not None:
        facts(_facts(edge, run))
    if run.dataset is visit.dataset:
        _corrections(visit, source, target, is_firm)
    if shown is not None and effect:
        folded({"What the plot shows": [effect.description]})


def _between(edges: pd.DataFrame, first: str, second: str) -> pd.Series | None:
    found = edges[edges["source"].isin([first, second]) & edges["target"].isin([first, second])]
    return found.iloc[0] if len(found) else None


def _facts(edge: pd.Series, run: Run) -> list[tuple[str, str, str]]:
    rows = []
    if edge["curved"]:
        rows.append(("Shape", "Curved: read the curve, not θ", COLUMN_HELP["curved"]))
    if pd.notna(edge["theta"]):
        rows.append(("Slope θ", slope_text(edge.to_dict()), f"{COLUMN_HELP['theta']} Its 95% interval is in brackets."))
    true = true_slope(run.dataset.truth, (edge["source"], edge["target"]))
    if true is not None:
        rows.append(("True θ", number(true), "The slope in the true graph."))
    rows.append(("Strength", f"{edge['strength']:.1%}", COLUMN_HELP["strength"]))
    rows.append(("Adjusted p", p_value(edge["p_adjusted"]), COLUMN_HELP["p_adjusted"]))
    for name, label in (("stability", "Stability"), ("direction_stability", "Of its direction")):
        if name in edge:
            rows.append((label, f"{edge[name]:.0%}", COLUMN_HELP[name]))
    return rows


def _corrections(visit: Visit, source: str, target: str, is_firm: bool) -> None:
    forward, backward = (source, target), (target, source)
    known = visit.question.knowledge

    def offer(label: str, change: Callable[[], Knowledge], key: str, help: str) -> None:
        action(label, lambda: visit.know(change()), key=key, help=help, wrap=True)

    if stated := _stated(known, source, target):
        notice(stated)
        action("Undo", visit.undo, icon=":material/undo:", disabled=not visit.earlier_knowledge, key="undo-link")
        return
    with st.container(horizontal=True, gap="xxsmall"):
        if is_firm:
            offer("This is backwards", partial(known.requiring, backward), "backwards", "Require the opposite arrow.")
        else:
            for key, edge in (("forwards", forward), ("backwards", backward)):
                label = f"{code_span(edge[0])} is the cause"
                offer(label, partial(known.requiring, edge), key, "Require the arrow from this column.")
        offer("Impossible", partial(known.forbidding, forward, backward), "impossible", "Forbid it both ways.")


def _stated(known: Knowledge, first: str, second: str) -> str:
    for source, target in ((first, second), (second, first)):
        if (source, target) in known.required:
            return f"You stated that {source} causes {target}."
    if {(first, second), (second, first)} <= set(known.forbidden):
        return "You stated that this link is impossible."
    return ""
