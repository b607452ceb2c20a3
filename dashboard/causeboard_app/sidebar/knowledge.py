"""The editor for what the analyst knows: time tiers, and links that are ruled in or out."""

from functools import partial

import streamlit as st

from causeboard.errors import counted
from causeboard.export.tetrad import read_knowledge, write_knowledge
from causeboard.knowledge import Edge, Knowledge
from causeboard_app.controls import action, bound, file_drop
from causeboard_app.text import aside
from causeboard_app.visit import Visit

_MOST_LISTED = 30


def knowledge_section(visit: Visit) -> None:
    known = visit.question.knowledge
    section = st.expander("3 · What you know", key="knowledge", on_change="rerun")
    if not section.open:
        if known:
            stated = {"time tier": known.tiers, "required link": known.required, "forbidden link": known.forbidden}
            aside("Stated: " + ", ".join(counted(len(each), noun) for noun, each in stated.items() if each))
        return
    with section, st.container(gap="xsmall"):
        _tiers(visit)
        _new_statement(visit)
        _statements(visit)
        with st.container(horizontal=True, gap="xsmall"):
            action("Undo", visit.undo, icon=":material/undo:", disabled=not visit.earlier_knowledge, key="undo")
            action("Clear", lambda: visit.know(Knowledge()), disabled=not known)
        _tetrad_file(visit)


def _tiers(visit: Visit) -> None:
    tiers = visit.question.knowledge.tiers
    aside("Order in time. A column cannot cause one in an earlier tier.")
    for level, members in enumerate([*tiers, ()]):
        bound(
            st.multiselect,
            f"Tier {level + 1}" + (", the earliest" if level == 0 else ""),
            list(members),
            partial(_fill_tier, visit, level),
            key=f"tier-{level}",
            options=visit.dataset.names,
            placeholder="Add columns",
            wrap=True,
        )


def _fill_tier(visit: Visit, level: int, members: list[str]) -> None:
    """A column that was in another tier moves to this one."""
    known = visit.question.knowledge
    tiers = [[name for name in tier if name not in members] for tier in [*known.tiers, ()]]
    tiers[level] = members
    visit.know(Knowledge(tiers, known.forbidden, known.required))


def _new_statement(visit: Visit) -> None:
    known, names = visit.question.knowledge, visit.dataset.names
    aside("One link. You can also click a link in the graph.")
    cause = st.selectbox("Cause", names, index=None, key="stated-cause", placeholder="Choose a column")
    effect = st.selectbox("Effect", names, index=None, key="stated-effect", placeholder="Choose a column")
    edge, incomplete = (str(cause), str(effect)), cause is None or effect is None or cause == effect
    with st.container(horizontal=True, gap="xsmall"):
        action("Require", lambda: visit.know(known.requiring(edge)), disabled=incomplete)
        action("Forbid", lambda: visit.know(known.forbidding(edge)), disabled=incomplete)


def _statements(visit: Visit) -> None:
    known = visit.question.knowledge
    stated = [(kind, edge) for kind in ("required", "forbidden") for edge in getattr(known, kind)]
    for index, (kind, edge) in enumerate(stated[-_MOST_LISTED:]):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
            with st.container():
                aside(f"{kind.capitalize()}: {edge[0]} → {edge[1]}")
            action("Remove", partial(_withdraw, visit, kind, edge), key=f"withdraw-{index}", type="tertiary")
    if len(stated) > _MOST_LISTED:
        aside(f"These are the last {_MOST_LISTED} of {len(stated):,}. The Tetrad file lists them all.")


def _withdraw(visit: Visit, kind: str, edge: Edge) -> None:
    known = visit.question.knowledge
    rest = [each for each in getattr(known, kind) if each != edge]
    visit.know(Knowledge(**known.to_dict() | {kind: rest}))


def _tetrad_file(visit: Visit) -> None:
    known = visit.question.knowledge
    file_drop(
        "Open a Tetrad knowledge file",
        lambda _name, content: visit.know(read_knowledge(content, visit.dataset.names)),
        key="knowledge-file",
        max_upload_size=10,
    )
    st.download_button(
        "Save as a Tetrad file",
        partial(write_knowledge, known, visit.dataset.names),
        "knowledge.txt",
        "text/plain",
        on_click="ignore",
        disabled=not known,
    )
