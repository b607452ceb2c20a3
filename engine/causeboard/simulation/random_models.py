"""Random models, written out as equations.

Each equation is scaled on a pilot sample so that its column has mean 0 and variance 1. The share of signal
is then the same at every depth, and variance says nothing about the order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, sqrt

import numpy as np

from causeboard.settings import Settings, setting
from causeboard.simulation.equations import parse
from causeboard.simulation.expression import evaluate
from causeboard.simulation.functions import Values
from causeboard.simulation.model import SEED, Model
from causeboard.simulation.random_graphs import GRAPHS
from causeboard.simulation.syntax import parse_expression

_PILOT_ROWS = 4000
# The square is clipped, because a chain of squares would leave a column of outliers.
_MIXED = ("{x}", "tanh({k}*{x})", "abs({x} - 0.5)", "sin({k}*{x})", "clip({x}, -2.5, 2.5)^2")
_SHAPES = {
    "linear": ("{x}",),
    "tanh": ("tanh({k}*{x})",),
    "gp-additive": ("gp({number}, {x})",),
    "mixed": _MIXED,
    "post-nonlinear": ("tanh({k}*{x})", "sin({k}*{x})", "gp({number}, {x})"),
}
_JOINT = ("gp", "mlp")
_DISTORTIONS = ("tanh(0.8*({}))", "softplus(2*({}))", "sigmoid(1.5*({}) - 1)")
_PLAIN_NOISES = ("gaussian", "uniform", "laplace", "exponential")


@dataclass(frozen=True)
class RandomSettings(Settings):
    columns: int = setting(10, "Columns", "How many columns the data has.", low=2, high=2000)
    density: float = setting(2.0, "Edges per column", "Edges divided by columns.", low=0, high=10)
    graph: str = setting(
        "erdos-renyi",
        "Graph",
        "Erdős–Rényi spreads the edges evenly; a scale-free graph has a few hubs.",
        choices=tuple(GRAPHS),
    )
    link: str = setting(
        "mixed",
        "Links",
        "How a column depends on its causes. gp and mlp act on all of them together; the others add up "
        "one curve each, and post-nonlinear then bends the sum with its noise.",
        choices=(*_SHAPES, *_JOINT),
    )
    noise: str = setting(
        "gaussian",
        "Noise",
        "Assorted picks a kind for each column; growing noise widens with the causes.",
        choices=(*_PLAIN_NOISES, "non-gaussian", "assorted", "growing"),
    )
    noise_level: float = setting(
        0.5, "Noise level", "The spread of the noise over that of the signal.", low=0.01, high=10
    )
    hidden: int = setting(
        0, "Hidden confounders", "Unmeasured columns that each cause two of the others.", low=0, high=100
    )
    environments: int = setting(
        1, "Environments", "Each one after the first shifts and widens some columns.", low=1, high=20
    )


def random_model(settings: RandomSettings, seed: int = 0) -> Model:
    """A model whose names say nothing about the order. No environment changes its `outcome`."""
    generator = np.random.default_rng(SEED.checked("seed", seed))
    names = [f"X{number + 1}" for number in generator.permutation(settings.columns)]
    graph = GRAPHS[settings.graph](settings.columns, round(settings.density * settings.columns), generator)
    parents: dict[str, list[str]] = {f"H{number + 1}": [] for number in range(settings.hidden)}
    hidden = list(parents)
    parents |= {name: [names[index] for index in each] for name, each in zip(names, graph, strict=True)}
    for confounder in hidden:
        for index in generator.choice(len(names), 2, replace=False):
            parents[names[index]].append(confounder)
    writer = _Writer(settings, generator)
    sides = {name: writer.define(name, causes) for name, causes in parents.items()}
    lines = [f"{'hidden ' * (name in hidden)}{name} = {side}" for name, side in sides.items()]
    model = parse("\n".join(lines) + "\n")
    if settings.environments == 1:
        return model
    outcome = model.outcome
    others = [name for name in names if name != outcome]
    for number in range(2, settings.environments + 1):
        lines.append(f"\n[environment {number}]")
        for name in generator.choice(others, min(-(-len(others) // 3), 20), replace=False):
            lines.append(f"{name} = {sides[name]} + normal({generator.choice([-1, 1])}, 0.7)")
    return parse("\n".join(lines) + "\n")


class _Writer:
    """Writes equations causes first, keeping a pilot sample of each column to scale the later ones on."""

    def __init__(self, settings: RandomSettings, generator: np.random.Generator) -> None:
        self._settings = settings
        self._generator = generator
        self._pilot: dict[str, Values] = {}

    def define(self, name: str, causes: Sequence[str]) -> str:
        """The right-hand side for a new column."""
        side = self._effect(causes) if causes else self._noise(1.0, ())
        side = side.replace("+ -", "- ")
        self._pilot[name] = self._values(side)
        return side

    def _effect(self, causes: Sequence[str]) -> str:
        link, level = self._settings.link, self._settings.noise_level
        if link in _JOINT:
            terms = [f"{link}({self._number()}, {', '.join(causes)})"]
        else:
            terms = [self._curve(cause) for cause in causes]
        total = hypot(1, level)
        side = f"{self._scaled(terms, 1 / total)} + {self._noise(level / total, causes)}"
        return self._scaled([self._pick(_DISTORTIONS).format(side)], 1) if link == "post-nonlinear" else side

    def _curve(self, cause: str) -> str:
        steepness = f"{self._generator.uniform(1, 2):.2g}"
        return self._pick(_SHAPES[self._settings.link]).format(x=cause, k=steepness, number=self._number())

    def _scaled(self, terms: Sequence[str], spread: float) -> str:
        """A centred sum of the terms with this spread, in which no term is negligible."""
        values = np.array([self._values(term) for term in terms])
        signs = self._generator.choice([-1, 1], len(terms))
        weights = signs * self._generator.uniform(0.5, 1.5, len(terms)) / values.std(axis=1)
        weights *= spread / (weights @ values).std()
        parts = [f"{weight:.3g}*{term}" for weight, term in zip(weights, terms, strict=True)]
        offset = round(-float((weights @ values).mean()), 2)
        return " + ".join([*parts, f"{offset:g}"] if abs(offset) > 0.05 else parts)

    def _noise(self, spread: float, causes: Sequence[str]) -> str:
        kind = self._settings.noise
        if kind == "growing" and causes:
            width = f"(0.2 + sigmoid({2 / sqrt(len(causes)):.2g}*({' + '.join(causes)})))"
            return f"normal(0, {spread / sqrt(np.mean(self._values(width) ** 2)):.3g}*{width})"
        if kind in ("assorted", "non-gaussian"):
            kind = self._pick(_PLAIN_NOISES if kind == "assorted" else _PLAIN_NOISES[1:])
        return {
            "uniform": f"uniform({-spread * sqrt(3):.3g}, {spread * sqrt(3):.3g})",
            "laplace": f"laplace(0, {spread / sqrt(2):.3g})",
            "exponential": f"exponential({spread:.3g}) - {spread:.3g}",
        }.get(kind, f"normal(0, {spread:.3g})")

    def _values(self, text: str) -> Values:
        return evaluate(parse_expression(text), self._pilot, _PILOT_ROWS, self._generator)

    def _pick(self, options: Sequence[str]) -> str:
        return options[int(self._generator.integers(len(options)))]

    def _number(self) -> int:
        return int(self._generator.integers(100_000))
