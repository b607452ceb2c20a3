"""The simulation lab's form: a preset, a random model or typed equations."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import streamlit as st

from causeboard.progress import ProgressCallback
from causeboard.simulation.equations import SYNTAX, parse
from causeboard.simulation.model import ROWS, SEED, Model
from causeboard.simulation.presets import PRESETS
from causeboard.simulation.random_models import RandomSettings, random_model
from causeboard_app.controls import action, bound, setting_input, settings_form
from causeboard_app.datasets import Dataset
from causeboard_app.jobs.job import Job
from causeboard_app.text import aside
from causeboard_app.visit import Visit

RANDOM, TYPED = "random", "typed"
_TITLES = {key: preset.title for key, preset in PRESETS.items()} | {
    RANDOM: "A random model",
    TYPED: "Your own equations",
}


@dataclass
class Lab:
    choice: str = "tanh"
    rows: int = PRESETS["tanh"].rows
    seed: int = 0
    standardise: bool = False
    random: RandomSettings = field(default_factory=RandomSettings)
    equations: str = "x = uniform(-2, 2)\nz = normal(0, 1)\ny = 2*x + tanh(z) + normal(0, 0.3)\n"

    def model(self) -> Model:
        if self.choice == TYPED:
            return parse(self.equations)
        return random_model(self.random, self.seed) if self.choice == RANDOM else PRESETS[self.choice].model(self.seed)


def simulation_form(visit: Visit) -> None:
    lab = _lab()
    bound(
        st.selectbox,
        "Model",
        lab.choice,
        partial(_choose, visit, lab),
        key="model",
        options=list(_TITLES),
        format_func=_TITLES.get,
    )
    if lab.choice == TYPED:
        typed = partial(setattr, lab, "equations")
        bound(st.text_area, "Equations", lab.equations, typed, key="equations", help=SYNTAX, height=180)
    elif lab.choice == RANDOM:

        def change(changed: Callable[[RandomSettings], RandomSettings]) -> None:
            lab.random = changed(lab.random)

        settings_form(lab.random, change, list(lab.random.declared()), "random")
    else:
        aside(PRESETS[lab.choice].help)
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        setting_input(ROWS, lab.rows, partial(setattr, lab, "rows"), key="simulated-rows")
        setting_input(SEED, lab.seed, partial(setattr, lab, "seed"), key="simulated-seed")
    bound(
        st.checkbox,
        "Standardise the columns",
        lab.standardise,
        partial(setattr, lab, "standardise"),
        key="standardise",
        help="Give every column the same variance, so that variance cannot give the order away.",
    )
    action("Simulate and run", partial(_simulate, visit, lab), width="stretch")


def edit_equations(equations: str) -> None:
    """Open the form with these equations in its editor."""
    lab = _lab()
    lab.choice, lab.equations = TYPED, equations
    st.session_state["source"] = "Simulate"


def _lab() -> Lab:
    return st.session_state.setdefault("lab", Lab())


def _choose(visit: Visit, lab: Lab, choice: str) -> None:
    """A preset brings the size and the question that show it best."""
    lab.choice = choice
    if choice in PRESETS:
        lab.rows = PRESETS[choice].rows
        visit.ask_for(PRESETS[choice].question)


def _simulate(visit: Visit, lab: Lab) -> None:
    model, preset = lab.model(), PRESETS.get(lab.choice)
    title, rows, seed, standardise = _TITLES[lab.choice], lab.rows, lab.seed, lab.standardise

    def draw(_callback: ProgressCallback) -> Dataset:
        drawn = model.sample(rows, seed, standardise=standardise)
        made = {"equations": model.equations, "rows": rows, "seed": seed, "standardise": standardise}
        drawn.frame.attrs["simulation"] = made
        about = f"Simulated with seed {seed}. {preset.help if preset else ''}"
        return Dataset(title, drawn.frame, about, model.outcome, drawn.environment, drawn.truth, model)

    def open_and_run(dataset: Dataset) -> None:
        method, settings = visit.question.method, visit.question.settings
        visit.open(dataset, replace(dataset.question(method.question), method=method, settings=settings))
        visit.run()

    visit.load(Job(draw, "Drawing the rows"), open_and_run)
